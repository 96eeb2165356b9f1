//! A rehearsal runs a loop in the IR's interpreter, on copies, to see which elements it really
//! touches.

use super::suspect::{Finding, Suspect};
use crate::check::{Mistake, Touch};
use crate::data::{Audit, LoopArray};
use crate::launch::{Launch, device, kernel};
use omp_ir::{Access, Grid, Memory, interpret_watched};
use omp_lower::{BufferRole, Lowered, Numbers, PRINT_BUFFER_WORDS, Stage, claims};

const WORD: usize = size_of::<u64>();
/// The most memory that giving each iteration a team of its own may take.
const MAX_TEAM_BYTES: u64 = 1 << 30;

pub(super) struct Rehearsal<'a> {
    pub(super) launch: &'a Launch<'a>,
    pub(super) words: &'a [u64],
    pub(super) originals: &'a [u64],
    /// Whether to look for conflicts. Each iteration is then a team, so that an access's team
    /// number identifies its iteration.
    pub(super) may_conflict: bool,
}

pub(super) struct RehearsalResult {
    pub(super) conflicts: bool,
    /// Whether the loop reads or writes any scalar that may be stale.
    pub(super) touches_doubts: bool,
}

/// The interpreter's memory for one of the kernels' buffers.
struct InterpreterBuffer<'a> {
    role: &'a BufferRole,
    bytes: Vec<u8>,
    base: i64,
}

impl Rehearsal<'_> {
    /// Reports the loop's mistakes, and tells the audits what it writes. An error says why the
    /// loop can't be rehearsed.
    pub(super) fn run(
        &self,
        lowered: &Lowered,
        arrays: &[LoopArray<'_>],
        audits: &[Option<Audit>],
    ) -> Result<RehearsalResult, String> {
        let lengths: &Vec<_> = &arrays.iter().map(LoopArray::len).collect();
        let (axes, teams) = (&kernel::axes(self.launch), self.teams(lowered, lengths)?);
        let numbers =
            Numbers { axes, words: self.words, lengths, originals: self.originals, teams };
        let mut suspects: Vec<_> = (arrays.iter().zip(audits))
            .map(|(array, audit)| Some(Suspect::new(array, audit.as_ref()?, self.may_conflict)))
            .collect();

        let mut buffers: Vec<InterpreterBuffer<'_>> = Vec::new();
        for role in lowered.buffers() {
            if buffers.iter().all(|known| known.role != role) {
                buffers.push(InterpreterBuffer::new(role, lowered, &numbers, &suspects)?);
            }
        }
        // The first two kernels of a scan run only a part of the body, which the third runs again.
        let scans = self.launch.site.scanned.contains(&true) && !lowered.is_in_order();
        for (position, stage) in lowered.stages.iter().enumerate() {
            let is_watched = !scans || position >= 2;
            run_stage(stage, &numbers, &mut buffers, &mut |access| {
                if let BufferRole::Array(number) = stage.buffers[access.buffer.index()]
                    && let Some(suspect) = suspects[number].as_mut().filter(|_| is_watched)
                {
                    suspect.watch(access);
                }
            })?;
        }

        let touches_doubts = suspects.iter().flatten().any(|suspect| suspect.touches_doubts);
        let mut conflicts = false;
        for finding in suspects.into_iter().flatten().flat_map(Suspect::finish) {
            conflicts |= matches!(finding, Finding::Conflict { .. });
            self.mistake(finding).report();
        }
        Ok(RehearsalResult { conflicts, touches_doubts })
    }

    fn teams(&self, lowered: &Lowered, lengths: &[usize]) -> Result<u32, String> {
        if !self.may_conflict {
            return Ok(1);
        }
        let workspaces = device::bytes_per_team(lowered.workspaces().into_iter(), lengths);
        let each = workspaces.saturating_add((lowered.partial_words() * WORD) as u64);
        let teams = u32::try_from(self.launch.iterations()).ok();
        let teams = teams.filter(|&teams| each.saturating_mul(teams.into()) <= MAX_TEAM_BYTES);
        teams.ok_or_else(|| "it has too many iterations; try a smaller problem".into())
    }

    fn mistake(&self, finding: Finding) -> Mistake {
        let site = self.launch.site;
        match finding {
            Finding::Read { element, mapping } => Mistake::Read { site, element, mapping },
            Finding::Conflict { element, touches } => {
                let [first, second] =
                    touches.map(|(team, writes)| Touch { iteration: self.values(team), writes });
                Mistake::Conflict { site, element, first, second }
            }
        }
    }

    /// The loops' variables in the iteration with this number.
    fn values(&self, iteration: u32) -> Vec<i128> {
        let (mut rest, mut values) = (u64::from(iteration), Vec::new());
        for axis in self.launch.numbers.axes.iter().rev() {
            values.insert(0, axis.start + i128::from(rest % axis.count) * axis.step);
            rest /= axis.count;
        }
        values
    }
}

impl<'a> InterpreterBuffer<'a> {
    fn new(
        role: &'a BufferRole,
        lowered: &Lowered,
        numbers: &Numbers<'_>,
        suspects: &[Option<Suspect<'_>>],
    ) -> Result<Self, String> {
        let (teams, mut base) = (numbers.teams as usize, 0);
        let bytes = match role {
            BufferRole::Array(number) => match &suspects[*number] {
                Some(suspect) => {
                    base = suspect.base();
                    suspect.contents().map_err(|error| error.to_string())?
                }
                None => Vec::new(),
            },
            BufferRole::Constant(table) => table.to_vec(),
            BufferRole::Status => vec![0xFF; lowered.status_bytes()],
            BufferRole::Claims(array) => {
                vec![0; WORD * claims::cells(numbers.lengths[*array]).div_ceil(2)]
            }
            BufferRole::Alarm => vec![0xFF; WORD],
            BufferRole::Partials => vec![0; lowered.partial_words() * teams * WORD],
            BufferRole::Prints => vec![0; PRINT_BUFFER_WORDS * WORD],
            BufferRole::Lanes(_) | BufferRole::Running(_) | BufferRole::Scratch { .. } => {
                unreachable!("a rehearsal has a grid")
            }
            BufferRole::Workspace(workspace) => {
                vec![0; (workspace.bytes_per_team(numbers.lengths) * teams).next_multiple_of(WORD)]
            }
        };
        Ok(Self { role, bytes, base })
    }
}

fn run_stage(
    stage: &Stage,
    numbers: &Numbers<'_>,
    buffers: &mut [InterpreterBuffer<'_>],
    watch: &mut dyn FnMut(Access),
) -> Result<(), String> {
    let position =
        |buffer: &InterpreterBuffer<'_>| stage.buffers.iter().position(|role| role == buffer.role);
    let mut used: Vec<_> = buffers.iter_mut().filter(|it| position(it).is_some()).collect();
    used.sort_by_key(|buffer| position(buffer));
    let mut memories: Vec<_> =
        used.into_iter().map(|it| Memory { bytes: &mut it.bytes, base: it.base }).collect();
    let teams = stage.teams(numbers).min(u32::MAX.into()) as u32;
    let grid = Grid { step_limit: u64::MAX, ..Grid::new(teams) };
    interpret_watched(&stage.kernel, &grid, &mut memories, &stage.arguments(numbers), watch)
        .map_err(|error| error.to_string())
}
