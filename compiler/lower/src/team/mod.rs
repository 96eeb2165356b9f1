//! What the threads of one team do together.

mod collective;
mod faults;
mod independence;
mod inner_loop;
mod lanes;
mod locals;
mod shares;

pub use lanes::{Lanes, Order};

use crate::Request;
use crate::code::{Code, Register};
use crate::language::Reports;
use crate::memory::Inputs;
use crate::number::{U32, U64};
use omp_ir::Query;
use shares::InnerShare;
use std::cell::{Cell, OnceCell, RefCell};

pub struct Team<'a> {
    code: &'a Code,
    inputs: &'a Inputs<'a>,
    reports: &'a Reports<'a>,
    /// The threads that are launched. They all meet at barriers.
    size: u32,
    /// The threads that get work.
    pub threads: u32,
    /// The least and the greatest size of a subgroup, if the kernel may use them.
    subgroup_sizes: Option<[u32; 2]>,
    /// The words through which threads hand values to each other.
    exchange: OnceCell<omp_ir::Array>,
    /// The bytes of team memory that are left for locals.
    budget: Cell<usize>,
    /// How many locals have found no room.
    spills: Cell<usize>,
    /// Those of the inner loop that comes next.
    shares: RefCell<Vec<InnerShare<'a>>>,
    /// The iteration of an inner loop in which this thread failed, or else the greatest number.
    failed_at: Register<'a>,
}

impl<'a> Team<'a> {
    pub fn new(
        inputs: &'a Inputs<'a>,
        reports: &'a Reports<'a>,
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

    /// All the threads, in the order that the collective operations keep.
    pub fn all(&self) -> Lanes<'a> {
        let rank = match self.subgroup() {
            Some(lanes) => self.code.query(Query::Subgroup) * lanes.width + lanes.rank,
            None => self.code.query(Query::Thread),
        };
        Lanes { rank, ..self.by_number() }
    }

    /// All the threads, in the order of their numbers.
    pub fn by_number(&self) -> Lanes<'a> {
        let width = self.code.constant(U32, self.threads.into());
        Lanes { rank: self.code.query(Query::Thread), width, has_idlers: self.threads < self.size }
    }

    /// This thread's subgroup, if the kernel may use it.
    pub fn subgroup(&self) -> Option<Lanes<'a>> {
        let width = match self.subgroup_sizes? {
            [least, most] if least == most => self.code.constant(U32, most.into()),
            _ => self.code.query(Query::SubgroupSize),
        };
        Some(Lanes { rank: self.code.query(Query::Lane), width, has_idlers: false })
    }

    /// The most subgroups that the team may turn out to have, or 1 if it uses none.
    pub fn most_subgroups(&self) -> u32 {
        self.subgroup_sizes.map_or(1, |[least, _]| self.size / least)
    }
}
