//! What lowering is told about a marked loop.

use omp_front::{Describe, Primitive, Type};
use omp_ir::Capabilities;

/// A marked loop, and the device that it is for.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The kernel's symbol.
    pub name: &'a str,
    /// The body, as a function of the axes' values.
    pub body: Describe,
    /// The collapsed loops, outermost first.
    pub axes: &'a [AxisType],
    /// What `Expr::Capture` refers to.
    pub captures: &'a [Captured],
    /// What `Expr::Accumulator` refers to.
    pub reductions: &'a [Reduction],
    /// How freely floats may be rounded.
    pub floats: FloatMode,
    /// What this launch lets the kernel assume.
    pub variant: Variant,
    /// What the device can do.
    pub capabilities: Capabilities,
    /// Finds a math function for a float type, by std's name, `divide` or `remainder`.
    pub library: fn(&str, Primitive) -> Option<Describe>,
}

impl Request<'_> {
    /// The number of threads in a team: 256, or the most that the device allows if that is less.
    pub(crate) fn team_size(&self) -> u32 {
        1 << self.capabilities.max_team_size.min(256).ilog2()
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
    /// As the user wrote it.
    pub name: &'static str,
    /// Its type.
    pub ty: Type,
    /// Whether the body may write to it. It is then one array, perhaps behind references.
    pub writable: bool,
}

/// One variable of a `reduction` clause.
#[derive(Clone, Debug)]
pub struct Reduction {
    /// The variable's type.
    pub ty: Type,
    /// Its operator.
    pub combiner: Combiner,
}

/// The operator of a [`Reduction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Combiner {
    Sum,
    /// A sum in a loop that also subtracts. A thread's share may leave the type's range while the
    /// total doesn't, so every update of it wraps.
    WrappingSum,
    Product,
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
    All,
    Any,
    /// The type's own `Reduce::combine`.
    User,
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
    /// Whether there are fewer than 2^31 iterations, so that counters can have 32 bits.
    pub short: bool,
}

/// Which of the subscripts that the launch's plan covers still need their bounds check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Checks {
    /// None do.
    None,
    /// The conditional ones do.
    Conditional,
    /// All do.
    All,
}
