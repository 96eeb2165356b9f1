//! One iteration of an inner loop, optimized on its own, and its accesses to shared memory.

use crate::code::{Code, Mark, Marks, MemoryId};
use crate::number::{Scalar, U32, U64};
use omp_front::Primitive;
use omp_ir::{
    Address, Atomic, Binary, Block, Buffer, Builder, Compare, Convert, Kernel, Op, Query,
    Statement, Type, Value, Variable,
};
use omp_ir::{passes, visit};
use omp_plan::AccessKind;
use std::collections::{HashMap, HashSet};

pub struct MarkedIteration<'m, 'a> {
    pub kernel: Kernel,
    marks: &'m Marks,
    /// The value in the team's code of each of `kernel`'s arguments. All threads have the same
    /// values.
    pub inputs: Vec<Scalar<'a>>,
    definitions: HashMap<Value, Op>,
    assignments: HashMap<Variable, Vec<Value>>,
}

pub struct MarkedAccess {
    pub offset: Value,
    pub size: usize,
    /// `Read`, `Write` or `Atomic`.
    pub kind: AccessKind,
    /// The conditions of the enclosing `If`s, and whether each must be true or false.
    pub guards: Vec<(Value, bool)>,
}

impl<'m, 'a> MarkedIteration<'m, 'a> {
    pub fn new(code: &'a Code, block: Block, marks: &'m Marks) -> Self {
        let (mut kernel, inputs) = on_its_own(code, block, marks);
        passes::optimize(&mut kernel);
        let (mut definitions, mut assignments) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        visit(&kernel.body, &mut |statement| match *statement {
            Statement::Let(value, op) => _ = definitions.insert(value, op),
            Statement::Set(variable, value) => assignments.entry(variable).or_default().push(value),
            _ => {}
        });
        Self { kernel, marks, inputs, definitions, assignments }
    }

    pub fn op(&self, value: Value) -> Op {
        self.definitions[&value]
    }

    pub fn constant(&self, value: Value) -> Option<i64> {
        if let Op::Constant(constant) = self.op(value) { Some(constant.signed()) } else { None }
    }

    pub fn mark(&self, value: Value) -> Option<(Mark, [Value; 3])> {
        self.marks.read(self.op(value), |value| self.op(value))
    }

    /// Whether `op` can be evaluated before the loop, once its operands can.
    pub fn can_move(&self, op: Op) -> bool {
        match op {
            Op::Binary(Binary::DivS, _, divisor) => self.constant(divisor).is_some_and(|it| it > 0),
            Op::Argument(_) | Op::Query(Query::Team | Query::Teams) | Op::Select(..) => true,
            Op::Unary(..) | Op::Binary(..) | Op::Compare(..) | Op::Convert(..) => true,
            _ => false,
        }
    }

    /// Whether the iteration may write to `buffer`.
    pub fn is_written(&self, buffer: Buffer) -> bool {
        let mut found = self.marks.is_own(buffer);
        visit(&self.kernel.body, &mut |statement| {
            found |= !matches!(statement, Statement::Let(_, Op::Load(_)))
                && matches!(statement.address(), Some(Address::Buffer { buffer: it, .. }) if it == buffer);
        });
        found
    }

    /// The values that can reach `variable`, looking through copies and `Select`s.
    pub fn sources(&self, variable: Variable) -> Option<Vec<Value>> {
        let (mut sources, mut seen) = (Vec::new(), HashSet::new());
        let mut pending = self.assignments.get(&variable)?.clone();
        while let Some(value) = pending.pop() {
            match self.op(value) {
                _ if !seen.insert(value) => {}
                Op::Get(other) => pending.extend(self.assignments.get(&other)?),
                Op::Select(_, a, b) => pending.extend([a, b]),
                _ => sources.push(value),
            }
        }
        Some(sources)
    }

    pub fn accesses_by_memory(&self) -> Vec<(MemoryId, Vec<MarkedAccess>)> {
        let mut memories = Vec::new();
        self.gather(&self.kernel.body, &[], &mut memories);
        memories
    }

    fn gather(
        &self,
        block: &Block,
        guards: &[(Value, bool)],
        memories: &mut Vec<(MemoryId, Vec<MarkedAccess>)>,
    ) {
        for statement in block {
            match *statement {
                Statement::Let(value, _)
                    if let Some((Mark::Access { memory, size, kind }, [offset, ..])) =
                        self.mark(value) =>
                {
                    let access = MarkedAccess { offset, size, kind, guards: guards.to_vec() };
                    match memories.iter_mut().find(|(known, _)| *known == memory) {
                        Some((_, accesses)) => accesses.push(access),
                        None => memories.push((memory, vec![access])),
                    }
                }
                Statement::If(condition, ..) => {
                    for (arm, truth) in statement.blocks().zip([true, false]) {
                        self.gather(arm, &[guards, &[(condition, truth)]].concat(), memories);
                    }
                }
                _ => statement.blocks().for_each(|inner| self.gather(inner, guards, memories)),
            }
        }
    }
}

/// Wraps `block` in a loop in a kernel of its own. The values that it uses from the surrounding
/// code become arguments, which are also returned.
fn on_its_own<'a>(code: &'a Code, block: Block, marks: &Marks) -> (Kernel, Vec<Scalar<'a>>) {
    let (mut known, mut outer_values) = (HashSet::new(), Vec::new());
    let (mut read, mut assigned) = (Vec::new(), HashSet::new());
    let (mut loaded, mut stored) = (Vec::new(), HashSet::new());
    visit(&block, &mut |statement| {
        statement.for_each_operand(|it| outer_values.extend(known.insert(it).then_some(it)));
        match *statement {
            Statement::Let(_, Op::Get(variable)) => read.push(variable),
            Statement::Let(_, Op::Load(Address::Array { array, .. })) => loaded.push(array),
            Statement::Store(Address::Array { array, .. }, _) => _ = stored.insert(array),
            Statement::Set(variable, _) => _ = assigned.insert(variable),
            _ => {}
        }
        if let Statement::Let(value, _) = *statement {
            known.insert(value);
        }
    });
    // A constant is made where it is first used, but gets its value in the kernel's prologue.
    read.retain(|variable| marks.predates(*variable) || !assigned.contains(variable));
    read.sort_by_key(|variable| variable.index());
    read.dedup();
    loaded.retain(|array| marks.predates_array(*array) || !stored.contains(array));
    loaded.sort_by_key(|array| array.index());
    loaded.dedup();

    let (mut builder, mut inputs) = (Builder::resume(code.declarations()), Vec::new());
    let mut input = |builder: &mut Builder, id: Value, ty: Type| {
        inputs.push(Scalar { code, ty: primitive_for(ty), id }.word());
        let word = builder.argument();
        from_word(builder, word, ty)
    };
    // An atomic, since the optimizer would take two loads for one number.
    let unknown = |builder: &mut Builder, ty: Type| {
        let zero = builder.i64(0);
        let word = builder.op(Op::Atomic(Atomic::Or, marks.address(zero), zero));
        from_word(builder, word, ty)
    };
    for value in outer_values {
        let (ty, constant) = (builder.kernel.type_of(value), code.constant_in(value));
        let op = constant.map_or_else(|| input(&mut builder, value, ty), Op::Constant);
        builder.push(Statement::Let(value, op));
    }
    for variable in read {
        let ty = builder.kernel.variables[variable].0;
        // A variable that the iteration assigns, such as an accumulator, differs between threads.
        let op = match assigned.contains(&variable) {
            true => unknown(&mut builder, ty),
            false => input(&mut builder, code.op(primitive_for(ty), Op::Get(variable)).id, ty),
        };
        let start = builder.op(op);
        builder.set(variable, start);
    }
    // A store at an unknown index keeps the optimizer from taking such an array for empty.
    for array in loaded {
        let types = [Type::I32, builder.kernel.arrays[array].element];
        let [index, value] = types.map(|ty| {
            let op = unknown(&mut builder, ty);
            builder.op(op)
        });
        builder.push(Statement::Store(Address::Array { array, index }, value));
    }
    // Put the iteration in a loop, or the optimizer would drop its assignments of zero.
    let label = builder.label();
    let body = builder.block(|builder| {
        block.into_iter().for_each(|statement| builder.push(statement));
        let is_last = unknown(builder, Type::Bool);
        let is_last = builder.op(is_last);
        builder.break_if(is_last, label);
    });
    builder.push(Statement::Loop(label, body));
    (builder.finish(), inputs)
}

/// A primitive that fills a register of this type.
pub fn primitive_for(ty: Type) -> Primitive {
    match ty {
        Type::Bool => Primitive::Bool,
        Type::I32 => U32,
        Type::I64 => U64,
        Type::F32 => Primitive::F32,
        Type::F64 => Primitive::F64,
    }
}

/// The reverse of `Scalar::word`. Floats get arbitrary values, since the check never uses them.
fn from_word(builder: &mut Builder, word: Value, ty: Type) -> Op {
    match ty {
        Type::Bool => Op::Compare(Compare::Ne, word, builder.i64(0)),
        Type::I32 => Op::Convert(Convert::Truncate, word, ty),
        Type::I64 => Op::Binary(Binary::Add, word, builder.i64(0)),
        Type::F32 | Type::F64 => Op::Convert(Convert::UnsignedToFloat, word, ty),
    }
}
