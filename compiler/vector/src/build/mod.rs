//! Writes functions of the vector IR.
//!
//! The builder does most of the optimizing as it goes. It reuses equal values, and puts each pure
//! one outside all loops that it doesn't depend on. `control` turns variables into merges,
//! `arithmetic` and `logic` simplify, and `expand` and `divide` spell out what the processor lacks.

mod address;
mod arithmetic;
mod control;
mod divide;
mod expand;
mod logic;

pub use address::Sum;
pub use control::Variable;
pub use divide::Dividend;

use crate::InstructionSet;
use crate::ir::*;
use control::OpenBlock;
use omp_ir::{Constant, Type};
use rustc_hash::FxHashMap;

pub struct Builder {
    pub function: Function,
    pub instructions: InstructionSet,
    /// The lane width of masks where nothing else decides it.
    pub mask_bits: u8,
    /// The regions that are being written, outermost first.
    scopes: Vec<Scope>,
    /// For each open loop, the position in `scopes` of the region around it.
    loops: Vec<usize>,
    /// Values aren't moved out of this many of the open loops.
    fence: usize,
    places: Vec<Visibility>,
    /// The latest value of each pure definition. It may no longer be visible.
    known: FxHashMap<Definition, Value>,
    /// What each variable holds, unless nothing has been assigned yet.
    variables: Vec<Option<Value>>,
    blocks: Vec<OpenBlock>,
}

#[derive(Default)]
struct Scope {
    nodes: Region,
    defined: Vec<Value>,
}

#[derive(Clone, Copy)]
struct Visibility {
    /// The number of loops around the value's definition.
    depth: usize,
    is_visible: bool,
}

impl std::ops::Deref for Builder {
    type Target = Function;

    fn deref(&self) -> &Function {
        &self.function
    }
}

impl Builder {
    pub fn new(instructions: InstructionSet) -> Self {
        Self {
            function: Function::default(),
            instructions,
            mask_bits: 32,
            scopes: vec![Scope::default()],
            loops: Vec::new(),
            fence: 0,
            places: Vec::new(),
            known: FxHashMap::default(),
            variables: Vec::new(),
            blocks: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Function {
        self.function.body = self.close_scope();
        self.function.remove_dead_code();
        self.function
    }

    /// Whether control can get to where the next node would go.
    pub fn is_reachable(&self) -> bool {
        self.scopes.last().is_some_and(|scope| !scope.nodes.last().is_some_and(Node::ends_region))
    }

    pub fn is_visible(&self, value: Value) -> bool {
        self.places[value.index()].is_visible
    }

    /// Appends a node, unless it would be unreachable.
    pub fn push(&mut self, node: Node) {
        if self.is_reachable() {
            self.scope().nodes.push(node);
        }
    }

    /// Appends an operation as it is.
    pub fn define(&mut self, ty: Ty, op: Op) -> Value {
        let value = self.declare(ty, op);
        self.push(Node::Let(value));
        value
    }

    /// A value of the current region that has no node of its own.
    pub fn declare(&mut self, ty: Ty, op: Op) -> Value {
        let value = self.create(Definition { ty, op }, self.loops.len());
        self.scope().defined.push(value);
        value
    }

    /// The value of a pure operation, which is computed once, and outside as many loops as it can.
    pub fn pure(&mut self, ty: Ty, op: Op) -> Value {
        let definition = Definition { ty, op };
        if let Some(&value) = self.known.get(&definition).filter(|&&it| self.is_visible(it)) {
            return value;
        }
        let value = if matches!(op, Op::Constant(_) | Op::Series(_) | Op::Frame) {
            self.create(definition, 0)
        } else {
            let depth = op.operands().map(|it| self.depth(it)).fold(self.fence, usize::max);
            match self.loops.get(depth) {
                Some(&around) => {
                    let value = self.create(definition, depth);
                    self.scopes[around].nodes.push(Node::Let(value));
                    self.scopes[around].defined.push(value);
                    value
                }
                None => self.define(ty, op),
            }
        };
        self.known.insert(definition, value);
        value
    }

    /// Keeps new values inside the loops that are open now, and gives what [`Self::restore_fence`]
    /// takes. Code that seldom runs then holds no registers around those loops.
    pub fn fence(&mut self) -> usize {
        std::mem::replace(&mut self.fence, self.loops.len())
    }

    pub fn restore_fence(&mut self, fence: usize) {
        self.fence = fence;
    }

    /// The low bits of `bits` in every lane.
    pub fn literal(&mut self, ty: Ty, bits: u64) -> Value {
        self.pure(ty, Op::Constant(Constant::new(ty.element, bits).bits))
    }

    /// A constant of the type of `model`.
    pub fn like(&mut self, model: Value, bits: u64) -> Value {
        self.literal(self.ty(model), bits)
    }

    pub fn float_like(&mut self, model: Value, number: f64) -> Value {
        self.like(model, Constant::from_float(self.element(model), number).bits)
    }

    pub fn i64(&mut self, bits: u64) -> Value {
        self.literal(Ty::scalar(Type::I64), bits)
    }

    pub fn word(&mut self, position: usize) -> Value {
        self.pure(Ty::scalar(Type::I64), Op::Word(position as u32))
    }

    /// The address of a byte of the frame.
    pub fn frame(&mut self, offset: usize) -> Address {
        Address::at(self.pure(Ty::scalar(Type::I64), Op::Frame), offset as i32)
    }

    pub fn load(&mut self, ty: Ty, access: Access) -> Value {
        self.define(ty, Op::Load(access))
    }

    pub fn store(&mut self, access: Access, value: Value) {
        self.push(Node::Store(Store { access, fields: vec![value] }));
    }

    fn depth(&self, value: Value) -> usize {
        self.places[value.index()].depth
    }

    fn create(&mut self, definition: Definition, depth: usize) -> Value {
        self.places.push(Visibility { depth, is_visible: true });
        self.function.values.push(definition)
    }

    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the function's body is open")
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(Scope::default());
    }

    pub fn close_scope(&mut self) -> Region {
        let Scope { nodes, defined } = self.scopes.pop().expect("a region is open");
        defined.iter().for_each(|value| self.places[value.index()].is_visible = false);
        nodes
    }
}
