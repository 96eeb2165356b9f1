//! The access table: a loop's array accesses, which the macro emits as constant data.

/// The accesses of one marked loop.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    /// How many loops are collapsed into the parallel one, at most [`MAX_AXES`].
    pub axes: usize,
    /// Index expressions. A node refers only to earlier nodes, and equal expressions are one node.
    pub nodes: &'a [Node],
    /// The serial `for` loops in the body whose variables appear in `nodes`.
    pub inner_loops: &'a [InnerLoop],
    /// Every access to a captured array.
    pub accesses: &'a [Access<'a>],
}

/// The most loops that `collapse` fuses.
pub const MAX_AXES: usize = 6;

/// An index into [`Table::nodes`].
pub type NodeId = u16;

/// An integer expression, as the user wrote it.
///
/// A subscript is a `usize`, and types flow down from it: operands have their parent's type, except
/// for a cast's operand and a shift's count. An inner loop's bounds have the type that its variable
/// has where it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Node {
    Literal(i128),
    /// A captured integer, a constant or a length, from [`Numbers`](crate::Numbers).
    Parameter(u16),
    /// The variable of one of the parallel loops, outermost first.
    Axis(u8),
    /// The variable of one of [`Table::inner_loops`].
    Inner(u16),
    Binary(Operator, NodeId, NodeId),
    /// `operand as _`. `source` is the index of the operand's type in `Numbers::cast_sources`.
    Cast {
        operand: NodeId,
        source: u16,
    },
}

/// An operator of index expressions. The count of a shift is a literal or a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Min,
    Max,
}

/// A serial `for` over a range, in either direction. Its bounds may depend on other variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InnerLoop {
    /// The lower bound.
    pub start: NodeId,
    /// The upper bound.
    pub end: NodeId,
    /// Whether the range is `start..=end`.
    pub inclusive: bool,
    /// The distance between values, counted from `start`, if it is not 1.
    pub step: Option<NodeId>,
}

/// One place in the source that touches a captured array.
#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    /// The array's index in `Numbers::shapes`.
    pub array: u16,
    /// The subscripts and fields that lead to the touched part. Empty if that could be any part.
    pub path: &'a [Step<'a>],
    /// What happens to that part.
    pub kind: AccessKind,
    /// Whether some iteration might skip it. If not, it runs for every value of the axes and of
    /// the inner loops that its path mentions.
    pub conditional: bool,
    /// The access as the user wrote it, for messages.
    pub text: &'a str,
    /// Its line, for messages.
    pub line: u32,
}

/// One step from an array towards a part of it. Only the last step can be a range or a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Step<'a> {
    /// `[index]`.
    Index(NodeId),
    /// `[start..end]`, or `[start..]`. For `[start..=last]`, `end` is the node `last + 1`.
    Range { start: NodeId, end: Option<NodeId> },
    /// At most `len` elements from `start`, cut off at the array's end, as `chunks` yields them.
    Chunk { start: NodeId, len: NodeId },
    /// `.name`. Different fields overlap only in an array that [`Numbers`](crate::Numbers) marks as
    /// opaque.
    Field(&'a str),
    /// A subscript that is not a [`Node`], such as `[order[i]]`.
    Unknown,
}

/// What an access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    /// Only reads.
    Read,
    /// Replaces the whole part without reading it.
    Write,
    /// May read and may write, as `+=` and `&mut` do.
    Update,
    /// Like `Update`, but under `#[atomic]`, so it doesn't conflict with another atomic access.
    Atomic,
}
