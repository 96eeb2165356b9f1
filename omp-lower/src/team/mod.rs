//! What the threads of one team do together.

mod collective;
mod faults;
mod lanes;
mod locals;

pub use lanes::{Lanes, Order};

use crate::Request;
use crate::code::{Code, Flow, Register};
use crate::language::Reports;
use crate::memory::{Inputs, Memory};
use crate::number::{Scalar, U32, U64};
use omp_ir::Query;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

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
    room: Cell<usize>,
    /// By the address of their `let`, which may be lowered more than once, and their binding.
    locals: RefCell<HashMap<(usize, omp_syntax::Local), Memory<'a>>>,
    /// The iteration of an inner loop in which this thread failed, or else the greatest number.
    failed_at: Register<'a>,
}

impl<'a> Team<'a> {
    pub fn new(
        inputs: &'a Inputs<'a>,
        reports: &'a Reports<'a>,
        request: &Request<'_>,
        room: usize,
    ) -> Self {
        let (code, size, threads) = (inputs.code, request.team_size(), request.threads());
        let sizes = request.capabilities.subgroup_sizes;
        let has_subgroups = request.capabilities.subgroups && threads == size && sizes[1] <= size;
        Self {
            code,
            inputs,
            reports,
            size,
            threads,
            subgroup_sizes: has_subgroups.then_some(sizes),
            exchange: OnceCell::new(),
            room: Cell::new(room),
            locals: RefCell::default(),
            failed_at: Register::holding(code.constant(U64, u64::MAX)),
        }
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

    /// An inner parallel loop. Unless `parallel`, one thread runs all of it.
    pub fn share_loop(
        &self,
        count: Scalar<'a>,
        parallel: Scalar<'a>,
        order: Order,
        body: impl Fn(Scalar<'a>) -> Flow<()>,
    ) -> Flow<()> {
        let code = self.code;
        let (iteration, prints) = (code.register(U64), code.register(parallel.ty));
        let body = |number| {
            iteration.set(number);
            body(number)
        };
        let lanes = if order == Order::Contiguous { self.all() } else { self.by_number() };
        let (printed_before, is_shared) = (self.reports.print_sites(), parallel & !prints.get());
        let alarm = self.alarm()?;
        code.barrier();
        self.watch(
            &alarm,
            || iteration.get(),
            || {
                code.when(is_shared, || lanes.share(count, order, body))?;
                let must_be_serial = self.reports.print_sites() > printed_before;
                if must_be_serial {
                    code.in_prologue(|| prints.set(code.bool(true)));
                } else if code.known(parallel) == Some(1) {
                    return Ok(());
                }
                // The remainder changes nothing, but shows the optimizer the number's range.
                let body = |number: Scalar<'a>| body(number.divided_by(count).1);
                code.when(!is_shared & lanes.rank.equals(0), || {
                    code.count(count.like(0), count, body)
                })
            },
        )?;
        self.heed(&alarm)
    }
}
