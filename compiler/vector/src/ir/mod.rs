//! The vector IR: structured control flow in SSA form, over scalars and vectors of any length.
//!
//! It serves twice. A kernel is imported as a *source* function, in which all values are scalars
//! and a [`LaneLoop`] marks the iterations that may run side by side. The vectorizer turns that
//! into a *target* function, with vectors, masks and addresses. Neither knows an instruction set.

mod dead_code;
mod op;
mod print;

pub use op::*;

use omp_ir::{Arena, Handle, Type};

/// A value, which is defined once.
pub type Value = Handle<Definition>;
/// The name of a [`Node::Block`] or a [`Loop`].
pub type Label = Handle<Merges>;
/// One [`Node::Jump`].
pub type Edge = Handle<Jump>;
/// Nodes that run in order. Only a loop's body and the function's can reach their end.
pub type Region = Vec<Node>;

#[derive(Clone, Default)]
pub struct Function {
    pub values: Arena<Definition>,
    pub labels: Arena<Merges>,
    pub jumps: Arena<Jump>,
    pub body: Region,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub ty: Ty,
    pub op: Op,
}

/// A scalar or a vector. A vector of `Bool`s is a *mask*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub element: Type,
    /// 1 for a scalar.
    pub lanes: u8,
    /// The width of a lane. A mask has that of the vectors that it selects from.
    pub bits: u8,
}

/// The [`Op::Merge`] values of a label: a block's results, or a loop's parameters.
#[derive(Clone, Default)]
pub struct Merges(pub Vec<Value>);

/// Leaves a block, with a value for each of its results.
#[derive(Clone)]
pub struct Jump {
    pub label: Label,
    pub arguments: Vec<Value>,
}

#[derive(Clone)]
pub enum Node {
    /// Computes a value. Constants have no such node.
    Let(Value),
    /// Runs the region if the scalar holds. The region never comes back.
    If(Value, Region),
    /// Goes on after the region when that jumps to the label.
    Block(Label, Region),
    /// It is the last node of its region, since only a jump ends it.
    Loop(Loop),
    Jump(Edge),
    /// All lanes make their earlier accesses before any makes a later one.
    Barrier,
    /// In a target function.
    Store(Store),

    // The rest are in source functions.
    Lanes(LaneLoop),
    Write(Location, Value),
    /// What follows may have effects that can't be repeated.
    Commit,
    /// The rest of the region seldom runs.
    Rare,
    /// A fault that running the iteration again would raise, with no effect repeated.
    Replay,
    /// A later fault, with the byte offset and the value of each word of its report.
    Report(Vec<(u32, Value)>),
}

#[derive(Clone)]
pub struct Loop {
    pub label: Label,
    /// The parameters of the first iteration.
    pub first: Vec<Value>,
    /// Those of the next iteration, if the body reaches its end.
    pub next: Option<Vec<Value>>,
    pub body: Region,
}

/// A loop whose iterations are independent.
#[derive(Clone)]
pub struct LaneLoop {
    /// An `I32` that goes from `begin` up to `end`, which is at most [`MAX_TEAMS`](crate::MAX_TEAMS).
    pub counter: Value,
    pub begin: Value,
    pub end: Value,
    pub body: Region,
}

/// Writes adjacent fields for each lane.
#[derive(Clone)]
pub struct Store {
    pub access: Access,
    pub fields: Vec<Value>,
}

impl Ty {
    pub fn scalar(element: Type) -> Self {
        Self { element, lanes: 1, bits: element.bits() as u8 }
    }

    /// As many lanes of another number type.
    pub fn of(self, element: Type) -> Self {
        Self { lanes: self.lanes, ..Self::scalar(element) }
    }

    /// The result of comparing two of these.
    pub fn truth(self) -> Self {
        if self.is_vector() { Self { element: Type::Bool, ..self } } else { self.of(Type::Bool) }
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub fn is_mask(self) -> bool {
        self.is_vector() && self.element == Type::Bool
    }
}

impl Function {
    pub fn op(&self, value: Value) -> Op {
        self.values[value].op
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.values[value].ty
    }

    pub fn element(&self, value: Value) -> Type {
        self.ty(value).element
    }

    /// The constant in all of a value's lanes, if it is one.
    pub fn constant(&self, value: Value) -> Option<omp_ir::Constant> {
        let Op::Constant(bits) = self.op(value) else { return None };
        Some(omp_ir::Constant::new(self.element(value), bits))
    }

    /// A new scalar, for a pass to place.
    pub fn add(&mut self, element: Type, op: Op) -> Value {
        self.values.push(Definition { ty: Ty::scalar(element), op })
    }

    pub fn jump(&mut self, label: Label, arguments: Vec<Value>) -> Node {
        Node::Jump(self.jumps.push(Jump { label, arguments }))
    }

    pub fn has_lanes(&self) -> bool {
        let mut has_lanes = false;
        visit(&self.body, &mut |node| has_lanes |= matches!(node, Node::Lanes(_)));
        has_lanes
    }

    pub fn lane_loop(&self, counter: Value) -> &LaneLoop {
        let mut found = None;
        visit(&self.body, &mut |node| match node {
            Node::Lanes(it) if it.counter == counter => found = Some(it),
            _ => {}
        });
        found.expect("a lane loop has this counter")
    }

    pub fn merges(&self, label: Label) -> &[Value] {
        &self.labels[label].0
    }

    /// Calls `visitor` on each value that `node` itself reads, but not on what it passes to merges.
    pub fn for_each_operand(&self, node: &Node, mut visitor: impl FnMut(Value)) {
        match node {
            Node::Let(value) => self.op(*value).operands().for_each(visitor),
            Node::If(condition, _) => visitor(*condition),
            Node::Store(Store { access, fields }) => {
                access.operands().into_iter().flatten().chain(fields.clone()).for_each(visitor);
            }
            Node::Lanes(lanes) => [lanes.begin, lanes.end].into_iter().for_each(visitor),
            Node::Write(location, value) => [location.offset, *value].into_iter().for_each(visitor),
            Node::Report(words) => words.iter().for_each(|&(_, word)| visitor(word)),
            Node::Block(..) | Node::Loop(_) | Node::Jump(_) => {}
            Node::Commit | Node::Replay | Node::Rare | Node::Barrier => {}
        }
    }
}

impl Node {
    pub fn region(&self) -> Option<&Region> {
        match self {
            Self::If(_, body)
            | Self::Block(_, body)
            | Self::Loop(Loop { body, .. })
            | Self::Lanes(LaneLoop { body, .. }) => Some(body),
            _ => None,
        }
    }

    pub fn region_mut(&mut self) -> Option<&mut Region> {
        match self {
            Self::If(_, body)
            | Self::Block(_, body)
            | Self::Loop(Loop { body, .. })
            | Self::Lanes(LaneLoop { body, .. }) => Some(body),
            _ => None,
        }
    }

    /// Whether the next node would be unreachable.
    pub fn ends_region(&self) -> bool {
        matches!(self, Self::Loop(_) | Self::Jump(_) | Self::Replay)
    }
}

/// Calls `visitor` on every node at any depth, each before those nested in it.
pub fn visit<'a>(region: &'a [Node], visitor: &mut impl FnMut(&'a Node)) {
    for node in region {
        visitor(node);
        if let Some(inner) = node.region() {
            visit(inner, visitor);
        }
    }
}

/// Calls `visitor` on every region at any depth, each after those nested in it.
pub fn visit_regions(region: &mut Region, visitor: &mut impl FnMut(&mut Region)) {
    region.iter_mut().filter_map(Node::region_mut).for_each(|inner| visit_regions(inner, visitor));
    visitor(region);
}
