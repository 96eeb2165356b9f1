//! The static description of a marked loop, and the caches that its launches share.

use super::kernel::{LoopInstance, LoopInstances};
use super::plan::InnerLoopSite;
use omp_backend::Mutex;
use omp_host::History;
use omp_lower::{Combiner, FloatMode};
use omp_plan::{FootprintMemo, Memo, Table};
use std::fmt;
use std::sync::atomic::AtomicPtr;

/// A marked loop in the source. Generated code keeps one in a `static`.
pub struct Site {
    pub module: &'static str,
    pub function: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub table: Table<'static>,
    /// How many of the table's accesses, from the first, the plan checks for races. The others take
    /// claims, or are vouched for.
    pub raced: usize,
    /// Whether iterations are declared not to conflict, by `unsafe(independent)` or `#[serial]`.
    pub is_vouched: bool,
    /// For each axis, whether its step is always 1.
    pub unit_steps: &'static [bool],
    pub captures: &'static [CaptureSite],
    /// For each scalar in a `reduction` or `scan` clause, its operator.
    pub combiners: &'static [Combiner],
    /// For each of those scalars, whether its clause is `scan`.
    pub scanned: &'static [bool],
    /// Whether each iteration is a team's, as under `#[teams_distribute]`.
    pub teams: bool,
    /// The loops inside a team.
    pub inner_loops: &'static [InnerLoopSite],
    pub nowait: bool,
    pub floats: FloatMode,
    pub memory: SiteMemory,
}

/// A place that a marked loop captures.
pub struct CaptureSite {
    /// The place as the user wrote it.
    pub name: &'static str,
    /// Its number in the access table, if the loop indexes it.
    pub array: Option<usize>,
    pub written: bool,
    /// The operator, if it is an array in a `reduction` clause. It is then also written.
    pub reduced: Option<Combiner>,
}

/// What a loop remembers from one launch to the next.
#[derive(Default)]
pub struct SiteMemory {
    pub(super) plan: Memo,
    pub(super) footprints: Mutex<FootprintMemo>,
    /// An instance that may take the host's fast path, or null.
    pub(super) plain: AtomicPtr<LoopInstance>,
    pub(super) history: History,
    /// The history of a scan's first pass.
    pub(super) first_pass: History,
    pub(super) instances: LoopInstances,
}

impl SiteMemory {
    pub const fn new() -> Self {
        Self {
            plan: Memo::new(),
            footprints: Mutex::new(FootprintMemo::new()),
            plain: AtomicPtr::new(std::ptr::null_mut()),
            history: History::new(),
            first_pass: History::new(),
            instances: LoopInstances::new(),
        }
    }
}

impl Site {
    /// Whether one array is all that the loop reduces.
    pub(super) fn reduces_one_array(&self) -> bool {
        let arrays = self.captures.iter().filter(|capture| capture.reduced.is_some());
        arrays.count() == 1 && self.combiners.is_empty()
    }

    /// A key for this loop, for warnings that are given only once.
    pub(super) fn identity(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the loop at {}:{}", self.file, self.line)
    }
}
