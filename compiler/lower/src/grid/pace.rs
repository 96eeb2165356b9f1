//! How many iterations a thread or a team takes at a time.

use crate::{BufferRole, GridSize, Request, Stage};
use omp_ir::{Op, Statement, visit};

/// The iterations in a batch. Their loads are in flight together, as those of a 16-byte access are.
const BATCH: u32 = 4;
/// The most statements in a body that costs less than the wait for its memory.
const BRIEF: usize = 40;

/// The shape of the code around the body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// A loop with the whole grid as its stride, which suits any number of teams.
    Strided,
    /// The same, over batches. A second loop takes what is left.
    Batched,
    /// No loop, and so no barrier between iterations: there is a thread or a team for each.
    Once,
}

impl Pace {
    /// The one to try first.
    pub fn first(request: &Request<'_>) -> Self {
        let reduces = !request.reductions.is_empty() || reduces_arrays(request);
        if request.variant.grid_size == GridSize::Full && !reduces {
            Self::Once
        } else {
            Self::Strided
        }
    }

    /// A better one, now that this one has given the body's kernel.
    pub fn revised(self, request: &Request<'_>, stage: &Stage) -> Option<Self> {
        let has = |role: fn(&BufferRole) -> bool| stage.buffers.iter().any(role);
        // Workspace limits the number of teams.
        if has(|it| matches!(it, BufferRole::Workspace(_))) {
            return (self == Self::Once).then_some(Self::Strided);
        }
        let may_batch = self != Self::Batched
            && request.variant.grid_size != GridSize::Chosen
            && !request.teams
            && !request.keeps_order()
            && !reduces_arrays(request)
            // No load could start before the checks of earlier iterations.
            && !has(|it| matches!(it, BufferRole::Status | BufferRole::Prints));
        (may_batch && is_brief(self.iteration(&stage.kernel.body))).then_some(Self::Batched)
    }

    /// The code that a kernel runs for each iteration.
    fn iteration(self, kernel: &[Statement]) -> &[Statement] {
        let mut first_loop = None;
        visit(kernel, &mut |statement| {
            if let (Statement::Loop(_, body), Self::Strided) = (statement, self) {
                first_loop.get_or_insert(body);
            }
        });
        first_loop.map_or(kernel, |body| body)
    }

    pub fn batch(self) -> u32 {
        if self == Self::Batched { BATCH } else { 1 }
    }

    /// How many loops it takes.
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

/// Whether it is a few statements with a plain access among them.
fn is_brief(code: &[Statement]) -> bool {
    let (mut size, mut accesses, mut is_slow) = (0, false, false);
    visit(code, &mut |statement| {
        size +=
            usize::from(!matches!(statement, Statement::Let(_, Op::Constant(_) | Op::Argument(_))));
        accesses |= statement.address().is_some();
        is_slow |= matches!(statement, Statement::Loop(..) | Statement::Let(_, Op::Atomic(..)));
    });
    size <= BRIEF && accesses && !is_slow
}
