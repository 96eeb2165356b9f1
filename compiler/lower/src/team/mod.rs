//! What the threads of one team do together.

mod collective;
mod faults;
mod independence;
mod inner_loop;
mod locals;
mod shares;
mod thread_group;

pub use independence::{OffsetArray, Scope, are_independent};
pub use thread_group::{IterationOrder, ThreadGroup};

use crate::Request;
use crate::code::{Code, Register};
use crate::language::ReportWriter;
use crate::memory::Inputs;
use crate::number::{U32, U64};
use omp_ir::Query;
use shares::InnerShare;
use std::cell::{Cell, OnceCell, RefCell};

/// The state of lowering for one kernel's teams.
pub struct Team<'a> {
    code: &'a Code,
    inputs: &'a Inputs<'a>,
    reports: &'a ReportWriter<'a>,
    /// The threads that are launched. They all meet at barriers.
    size: u32,
    /// The threads that get work.
    pub threads: u32,
    /// The least and the greatest size of a subgroup, if the kernel may use them.
    subgroup_sizes: Option<[u32; 2]>,
    /// The team array through which threads exchange values in reductions and scans.
    exchange: OnceCell<omp_ir::Array>,
    /// The bytes of team memory that are left for locals and caches.
    budget: Cell<usize>,
    /// How many locals have spilled to a workspace.
    spills: Cell<usize>,
    /// The reduction and scan variables of the next inner loop, whose `let`s come before it.
    shares: RefCell<Vec<InnerShare<'a>>>,
    /// The iteration of an inner loop in which this thread panicked, or else `u64::MAX`.
    failed_at: Register<'a>,
}

impl<'a> Team<'a> {
    pub fn new(
        inputs: &'a Inputs<'a>,
        reports: &'a ReportWriter<'a>,
        request: &Request<'_>,
        budget: usize,
    ) -> Self {
        let (code, size, threads) = (inputs.code, request.team_size(), request.threads());
        let sizes = request.capabilities.subgroup_sizes;
        let has_subgroups = request.capabilities.subgroups && threads == size && sizes[1] <= size;
        let team = Self {
            code,
            inputs,
            reports,
            size,
            threads,
            subgroup_sizes: has_subgroups.then_some(sizes),
            exchange: OnceCell::new(),
            budget: Cell::new(budget),
            spills: Cell::new(0),
            shares: RefCell::default(),
            failed_at: Register::holding(code.constant(U64, u64::MAX)),
        };
        team.place_arrays();
        team
    }

    /// All the threads, ranked in the order that reductions and scans keep: by subgroup, then by
    /// lane.
    pub fn all(&self) -> ThreadGroup<'a> {
        let rank = match self.subgroup() {
            Some(lanes) => self.code.query(Query::Subgroup) * lanes.width + lanes.rank,
            None => self.code.query(Query::Thread),
        };
        ThreadGroup { rank, ..self.by_number() }
    }

    /// All the threads, ranked by their thread numbers.
    pub fn by_number(&self) -> ThreadGroup<'a> {
        let width = self.code.constant(U32, self.threads.into());
        ThreadGroup {
            rank: self.code.query(Query::Thread),
            width,
            has_idlers: self.threads < self.size,
        }
    }

    /// This thread's subgroup, if the kernel may use it.
    pub fn subgroup(&self) -> Option<ThreadGroup<'a>> {
        let width = match self.subgroup_sizes? {
            [least, most] if least == most => self.code.constant(U32, most.into()),
            _ => self.code.query(Query::SubgroupSize),
        };
        Some(ThreadGroup { rank: self.code.query(Query::Lane), width, has_idlers: false })
    }

    /// The most subgroups that the team may turn out to have, or 1 if it uses none.
    pub fn most_subgroups(&self) -> u32 {
        self.subgroup_sizes.map_or(1, |[least, _]| self.size / least)
    }
}
