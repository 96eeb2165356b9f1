//! Runs any range of a kernel's teams in the IR's interpreter.

use omp_ir::*;
use std::ops::Range;

/// How the message starts if a panic is the kernel's fault, and not the compiler's.
pub const UNDEFINED: &str = "the kernel is not defined";

/// What a run has done.
pub struct Trace {
    pub buffers: Vec<Vec<u8>>,
    /// For each buffer, the end of the last byte that was touched, aligned as its widest cell is.
    pub extents: Vec<usize>,
    /// The bytes that were stored, each with its buffer.
    pub stores: Vec<(usize, Range<usize>)>,
    /// The teams that reported a fault, in order. Those after them have run too.
    pub faults: Vec<u32>,
}

/// The first buffer is the one for faults.
pub fn run(kernel: &Kernel, teams: Range<u32>, arguments: &[u64], buffers: &[Vec<u8>]) -> Trace {
    let (mut buffers, mut extents) = (buffers.to_vec(), vec![0; buffers.len()]);
    let (mut stores, mut faults, mut alignments) = (Vec::new(), Vec::new(), vec![1; buffers.len()]);
    let mut watch = |Access { team, buffer, position, len, effect }| match buffer.index() {
        0 => faults.extend(((position, len) == (0, 8)).then_some(teams.start + team)),
        buffer => {
            alignments[buffer] = len.max(alignments[buffer]);
            extents[buffer] =
                extents[buffer].max(position + len).next_multiple_of(alignments[buffer]);
            stores.extend((effect == Effect::Store).then_some((buffer, position..position + len)));
        }
    };
    let mut memory: Vec<_> = buffers.iter_mut().map(|bytes| Memory { bytes, base: 0 }).collect();
    let (kernel, grid) = (
        starting_at(kernel, teams.start),
        Grid { step_limit: 1 << 20, ..Grid::new(teams.end - teams.start) },
    );
    interpret_watched(&kernel, &grid, &mut memory, arguments, &mut watch)
        .unwrap_or_else(|error| panic!("{UNDEFINED}: {error}"));
    Trace { buffers, extents, stores, faults }
}

impl Trace {
    /// The words that the last fault reported.
    pub fn report(&self) -> Vec<u64> {
        self.buffers[0].as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
    }
}

/// The kernel in which team 0 has the number `first`.
fn starting_at(kernel: &Kernel, first: u32) -> Kernel {
    let mut out = Builder::resume(kernel.clone());
    let mut body = std::mem::take(&mut out.kernel.body);
    let (team, first) = (out.op(Op::Query(Query::Team)), out.i32(first));
    visit_mut(&mut body, &mut |statement| {
        if let Statement::Let(_, op @ Op::Query(Query::Team)) = statement {
            *op = Op::Binary(Binary::Add, team, first);
        }
    });
    out.kernel.body.append(&mut body);
    out.finish()
}
