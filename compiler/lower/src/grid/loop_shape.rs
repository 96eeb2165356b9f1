//! Chooses the shape of the loop around the body: strided, batched, or no loop at all.

use crate::{BufferRole, GridSize, Request, Stage};
use omp_ir::Convert::{Truncate, ZeroExtend};
use omp_ir::{Address, Op, Statement, visit};

/// The iterations in a batch. Their loads are in flight together, like the parts of one 16-byte
/// access.
const BATCH: u32 = 4;
/// A body with at most this many statements spends most of its time waiting for memory, and gains
/// from batching.
const BRIEF: usize = 40;

/// The shape of the code around the body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoopShape {
    /// A loop with the whole grid as its stride, which suits any number of teams.
    Strided,
    /// A grid-stride loop over batches of iterations, and a second loop for the remainder.
    Batched,
    /// No loop, and so no barrier between iterations: each iteration has its own thread or team.
    Once,
}

impl LoopShape {
    /// The shape to try first, judged from the request alone.
    pub fn first(request: &Request<'_>) -> Self {
        let reduces = !request.reductions.is_empty() || reduces_arrays(request);
        if request.is_for_lanes() || (request.variant.grid_size == GridSize::Full && !reduces) {
            Self::Once
        } else {
            Self::Strided
        }
    }

    /// A better shape, if the optimized kernel in `stage` shows that there is one.
    pub fn revised(self, request: &Request<'_>, stage: &Stage) -> Option<Self> {
        let has = |role: fn(&BufferRole) -> bool| stage.buffers.iter().any(role);
        if request.is_for_lanes() {
            return None;
        }
        // A workspace takes memory for each team, so there may be fewer teams than iterations.
        if has(|it| matches!(it, BufferRole::Workspace(_))) {
            return (self == Self::Once).then_some(Self::Strided);
        }
        let may_batch = self != Self::Batched
            && request.variant.grid_size != GridSize::Chosen
            && !request.teams
            && !request.keeps_order()
            // A load can't start before the checks and prints of earlier iterations, so a batch
            // would gain nothing.
            && !has(|it| matches!(it, BufferRole::Status | BufferRole::Prints));
        (may_batch && is_brief(self.iteration(&stage.kernel.body))).then_some(Self::Batched)
    }

    /// The code that a kernel runs for each iteration.
    fn iteration(self, kernel: &[Statement]) -> &[Statement] {
        // An earlier loop may clear a team's cache, but that touches no buffer.
        let touches_a_buffer = |body| {
            let mut found = false;
            visit(body, &mut |it| found |= matches!(it.address(), Some(Address::Buffer { .. })));
            found
        };
        let mut first_loop = None;
        visit(kernel, &mut |statement| {
            if let (Statement::Loop(_, body), Self::Strided) = (statement, self)
                && first_loop.is_none()
                && touches_a_buffer(body)
            {
                first_loop = Some(body);
            }
        });
        first_loop.map_or(kernel, |body| body)
    }

    pub fn batch(self) -> u32 {
        if self == Self::Batched { BATCH } else { 1 }
    }

    /// How many loops this shape adds to the kernel.
    pub fn loops(self) -> usize {
        match self {
            Self::Once => 0,
            Self::Strided => 1,
            Self::Batched => 2,
        }
    }
}

fn reduces_arrays(request: &Request<'_>) -> bool {
    request.captures.iter().any(|capture| capture.reduced.is_some())
}

/// Whether `code` is a few statements that access memory, with no loop, and with atomics only on
/// team memory.
fn is_brief(code: &[Statement]) -> bool {
    let (mut size, mut accesses, mut is_slow) = (0, false, false);
    visit(code, &mut |statement| {
        size += usize::from(!matches!(
            statement,
            Statement::Let(
                _,
                Op::Constant(_) | Op::Argument(_) | Op::Convert(Truncate | ZeroExtend, ..)
            )
        ));
        accesses |= statement.address().is_some();
        is_slow |= matches!(
            statement,
            Statement::Loop(..) | Statement::Let(_, Op::Atomic(_, Address::Buffer { .. }, _))
        );
    });
    size <= BRIEF && accesses && !is_slow
}
