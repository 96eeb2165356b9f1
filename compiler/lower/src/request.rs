//! The input of lowering: a marked loop, its device, and what the launch lets a kernel assume.

use crate::Assumptions;
use crate::memory::primitives;
use omp_front::{Describe, Primitive, Type};
use omp_ir::Capabilities;
pub use omp_plan::Checks;
pub use omp_syntax::Combiner;

/// A marked loop, and the device that it is for.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The kernel's symbol.
    pub name: &'a str,
    /// The body, as a function of the axes' values.
    pub body: Describe,
    /// The collapsed loops, outermost first.
    pub axes: &'a [AxisType],
    /// The captured places, indexed by `Expr::Capture`.
    pub captures: &'a [Captured],
    /// The reduction variables, indexed by `Expr::Accumulator`.
    pub reductions: &'a [Reduction],
    /// The user's `combine` and identities, if a reduction's operator is [`Combiner::User`].
    pub user: Option<UserOperators<'a>>,
    /// Whether a whole team runs each iteration, as in `#[teams_distribute]`. Such a loop has no
    /// `scan` clause.
    pub teams: bool,
    /// How freely floats may be rounded.
    pub floats: FloatMode,
    /// What this launch lets the kernel assume.
    pub variant: Variant,
    /// The ranges of the launch's numbers. [`Lowered::assumptions`](crate::Lowered::assumptions)
    /// has those that the kernels may rely on.
    pub assumptions: &'a Assumptions,
    /// What the device can do.
    pub capabilities: Capabilities,
    /// Finds a math function for a float type, by std's name, `divide` or `remainder`. With
    /// [`FloatMode::Fast`], it may find a less exact one.
    pub library: fn(&str, Primitive, FloatMode) -> Option<Describe>,
}

impl Request<'_> {
    /// How many threads of a team get work.
    pub(crate) fn threads(&self) -> u32 {
        if self.is_for_lanes() {
            return if self.teams { crate::TEAM_LANES } else { 1 };
        }
        let most =
            if self.is_in_order() { 1 } else { 1 << self.capabilities.max_team_size.ilog2() };
        self.variant.thread_limit.clamp(1, most)
    }

    /// How many threads of a team are launched.
    pub(crate) fn team_size(&self) -> u32 {
        self.threads().next_power_of_two()
    }

    /// Whether the loop needs a scan's three kernels.
    pub(crate) fn scans(&self) -> bool {
        !self.is_in_order()
            && !self.is_for_lanes()
            && self.reductions.iter().any(|reduction| reduction.scanned)
    }

    pub(crate) fn is_in_order(&self) -> bool {
        self.variant.grid_size == GridSize::InOrder
    }

    pub(crate) fn is_for_lanes(&self) -> bool {
        self.variant.grid_size == GridSize::Lanes
    }

    /// Whether the operands of a reduction must keep their order. A user's operator may not
    /// commute.
    pub(crate) fn keeps_order(&self) -> bool {
        self.reductions.iter().any(|reduction| reduction.combiner == Combiner::User)
    }

    /// The number of primitives in all the accumulators.
    pub(crate) fn partial_words(&self) -> usize {
        self.reductions.iter().map(|reduction| primitives(&reduction.ty)).sum()
    }
}

/// What is known of one collapsed loop before any launch.
#[derive(Clone, Copy, Debug)]
pub struct AxisType {
    /// The type of its variable.
    pub ty: Primitive,
    /// Whether its step is always 1.
    pub unit_step: bool,
}

/// A place outside the loop that the body uses.
#[derive(Clone, Debug)]
pub struct Captured {
    /// The place, as the user spelled it.
    pub name: &'static str,
    /// Its type.
    pub ty: Type,
    /// Whether the body may write to it. A writable capture is one array or one
    /// `DeviceView` struct, perhaps behind references.
    pub writable: bool,
    /// Its operator, if it is an array in a `reduction` clause.
    pub reduced: Option<Combiner>,
}

impl Captured {
    /// Whether it is a struct of the user's whose arrays the body writes.
    pub fn is_held(&self) -> bool {
        let ty = if let Type::Reference(pointee) = &self.ty { pointee } else { &self.ty };
        self.writable && matches!(ty, Type::Record(record) if !record.stands_for_foreign())
    }
}

/// One variable of a `reduction` or `scan` clause.
#[derive(Clone, Debug)]
pub struct Reduction {
    /// The variable's type.
    pub ty: Type,
    /// Its operator.
    pub combiner: Combiner,
    /// Whether it is in a `scan` clause, so that each iteration sees the running total.
    pub scanned: bool,
}

/// The operators that users have declared for their own types.
#[derive(Clone, Copy, Debug)]
pub struct UserOperators<'a> {
    /// Combines two sets of accumulators, each passed as nested pairs: `(A0, (A1, ()))`.
    pub combine: Describe,
    /// The words of all the accumulators' identities.
    pub identity: &'a [u64],
}

/// How freely floats may be rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatMode {
    /// As on the host.
    Exact,
    /// A product and a sum may be fused.
    Contract,
    /// Functions of `f32` may also be the hardware's approximations.
    Fast,
}

/// What a launch lets its kernel assume. A loop has one kernel for each variant that it meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The planned subscripts that keep their bounds check.
    pub checks: Checks,
    /// Whether there are fewer than 2^31 iterations, and the user asks for fewer than 2^20 teams,
    /// so that counters can have 32 bits.
    pub short: bool,
    /// Whether the loops' variables stay within 32 bits of their own signedness.
    pub small_axes: bool,
    /// Whether no array has over 2^32 bytes, so that offsets can have 32 bits.
    pub small_arrays: bool,
    /// How many teams the launch can have.
    pub grid_size: GridSize,
    /// The most threads in a team, from 1 to [`MAX_THREADS`].
    pub thread_limit: u32,
}

impl Variant {
    /// One thread, with nothing assumed.
    pub(crate) const ALONE: Self = Self {
        checks: Checks::All,
        short: false,
        small_axes: false,
        small_arrays: false,
        grid_size: GridSize::InOrder,
        thread_limit: 1,
    };
}

/// How many teams a launch can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GridSize {
    /// The user has chosen the number of teams, or of their threads.
    Chosen,
    /// The runtime chooses the number, but a thread or a team may have to run several iterations.
    Limited,
    /// There can be one thread for each iteration, or one team under `#[teams_distribute]`.
    Full,
    /// One thread runs all iterations in order, from the accumulators' original values.
    InOrder,
    /// For the host's vector code: each iteration is a team, which finds its shares in
    /// [`BufferRole::Lanes`](crate::BufferRole::Lanes) or [`Running`](crate::BufferRole::Running),
    /// and reports a panic where it happens. Neighbouring teams must run in lockstep.
    Lanes,
}

/// The threads in a team, where neither the user nor the device wants fewer.
pub const MAX_THREADS: u32 = 256;
