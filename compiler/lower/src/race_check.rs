//! The race check of a whole loop on its IR, for subscripts that the plan can't follow.
//!
//! It is the check of a team's inner loop, written as a kernel of its own, which the host
//! interprets with a launch's numbers.

use crate::code::Flow;
use crate::grid::GridLoop;
use crate::language::Frame;
use crate::lowered::Argument;
use crate::memory::{MemoryPlace, MemoryRegion};
use crate::number::U64;
use crate::team::{OffsetArray, Scope, are_independent};
use crate::{BufferRole, Numbers};
use omp_front::Type;
use omp_ir::{Grid, Kernel, Memory, interpret};

/// The most offset arrays that a verdict may rest on.
const MAX_RUNS: usize = 16;
/// The words in which the kernel gives an [`OffsetRun`].
const RUN_WORDS: usize = 7;

/// What a race check lets run in parallel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    /// The host's closure, which must not even borrow what another thread writes.
    Closure,
    /// A device's kernel or the host's vector code, which touches only the fields that it uses of a borrowed element.
    Kernel,
}

/// A loop's race check.
#[derive(Debug)]
pub struct RaceCheck {
    /// The positions of the captured arrays that the loop may write.
    pub written: Vec<usize>,
    pub(crate) kernel: Kernel,
    pub(crate) arguments: Vec<Argument>,
}

/// Integers in a captured array that bound the iterations' segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OffsetRun {
    /// The array's position, in the order of the captures' `visit_parts`.
    pub array: usize,
    /// The byte at which the first segment's lower bound starts.
    pub start: usize,
    /// The bytes from each lower bound to the next.
    pub step: usize,
    /// The bytes from a lower bound to its upper bound.
    pub gap: isize,
    /// The bytes of each integer.
    pub width: usize,
    /// How many segments there are.
    pub count: usize,
    /// What none may exceed.
    pub most: u64,
}

impl RaceCheck {
    /// All that a verdict depends on.
    pub fn arguments(&self, numbers: &Numbers<'_>) -> Vec<u64> {
        self.arguments.iter().map(|&argument| numbers.word(argument)).collect()
    }

    /// `None` if iterations may conflict. Otherwise they don't, provided that each run ascends.
    pub fn run(&self, arguments: &[u64]) -> Option<Vec<OffsetRun>> {
        let mut bytes = [0; size_of::<u64>() * (2 + MAX_RUNS * RUN_WORDS)];
        let memories = &mut [Memory { bytes: &mut bytes, base: 0 }];
        interpret(&self.kernel, &Grid::new(1), memories, arguments).ok()?;
        let words: Vec<_> = bytes.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it)).collect();
        let runs = words[2..].as_chunks::<RUN_WORDS>().0.iter().take(words[1] as usize);
        let run = |&[array, start, step, gap, width, count, most]: &[u64; RUN_WORDS]| {
            let [array, start, step, width, count] =
                [array, start, step, width, count].map(|it| it as usize);
            OffsetRun { array, start, step, gap: gap as isize, width, count, most }
        };
        (words[0] != 0).then(|| runs.map(run).collect())
    }
}

/// Writes the kernel's body, which stores the verdict, the number of runs, and each run. Gives
/// [`RaceCheck::written`].
pub(crate) fn write<'a>(frame: &Frame<'a>, grid_loop: &GridLoop<'a>) -> Flow<Vec<usize>> {
    let (code, inputs, reports) = (frame.code, frame.kernel.inputs, frame.kernel.reports);
    let iterate = || reports.catch(|| grid_loop.iterate_marked(frame), || Ok(()));
    let (iteration, marks) = code.marked(reports.status, iterate)?;
    let (mut verdict, arrays) =
        are_independent(code, iteration, &marks, &grid_loop.counts(), Scope::Loop)?;
    let mut words = Vec::new();
    for &OffsetArray { buffer, start, step, gap, width, count, most } in &arrays {
        match inputs.array_number(&MemoryRegion::Buffer(buffer)) {
            Some(array) if words.len() < MAX_RUNS => words.push([
                code.usize(array),
                start,
                step,
                gap,
                code.usize(width),
                count,
                code.constant(U64, most),
            ]),
            _ => verdict = code.bool(false),
        }
    }
    let results = MemoryRegion::Buffer(inputs.buffer(BufferRole::Partials, "verdict", true));
    let words = [&[verdict, code.usize(words.len())], words.as_flattened()].concat();
    MemoryPlace::start(code, results, Type::Primitive(U64)).write_words(&words)?;
    Ok(marks.written().filter_map(|it| inputs.array_number(&MemoryRegion::Buffer(it))).collect())
}
