//! Writes random kernels of one thread a team, in the forms that lowering gives to loops.
//!
//! Every kernel is defined for every launch that `crate::launch` draws, and no team touches bytes
//! that another writes, except by atomics whose order is fixed or doesn't matter.

mod control;
mod floats;
mod integers;
mod memory;

use fastrand::Rng;
use omp_ir::Type::{F32, F64, I32, I64};
use omp_ir::*;

/// The words of each fault's report.
pub const REPORT_WORDS: usize = 3;

/// What an argument stands for, which tells a launch how to draw it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    /// The lowest team that may run.
    First,
    /// How many teams from there on have a place in the outputs.
    Count,
    /// The structs in each team's row.
    Row,
    /// The structs in each input. There is at least one.
    Length,
    /// A positive number, such as a width.
    Size,
    /// A small number of either sign.
    Offset,
    /// A number near the end of a type.
    Extreme,
}

const ARGUMENTS: [Argument; 10] = {
    use Argument::*;
    [First, Count, Row, Length, Size, Size, Offset, Offset, Extreme, Extreme]
};

/// What a buffer is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Status,
    Input,
    /// It has a struct for each team.
    Output,
    /// It has a row of structs for each team.
    Rows,
    /// All teams update it with this operation.
    Bins(Atomic),
}

/// A buffer of structs.
#[derive(Clone, Debug)]
pub struct Slice {
    pub role: Role,
    pub stride: u64,
    fields: Vec<(u64, Cell)>,
    buffer: Buffer,
    /// Whether an output is also loaded, which makes its stores commit.
    is_loaded: bool,
    /// Which of the orders in `Generator::place` the teams have in an output.
    order: u8,
}

/// A kernel, and the meaning of its parameters.
pub struct Case {
    pub kernel: Kernel,
    pub slices: Vec<Slice>,
    pub arguments: Vec<Argument>,
    pub unshared: Vec<Buffer>,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    out: Builder,
    slices: Vec<Slice>,
    /// The numbers that are in scope, for later expressions to share.
    numbers: Vec<Value>,
    /// The counters of the open loops.
    counters: Vec<Value>,
    variables: Vec<Variable>,
    /// A `Bool` that statements assign, so that masks get merged.
    flag: Variable,
    /// Whether the kernel has its atomic yet, if it has only one. Its order is then that of the teams.
    has_sole_atomic: Option<bool>,
    /// Each array, and whether it is a table of constants.
    arrays: Vec<(Array, bool)>,
    /// The labels that a `break` or a `continue` may go to.
    exits: Vec<Label>,
    end: Label,
    /// The number of checks so far, if the kernel may have any.
    checks: Option<u64>,
    /// The chance, in 256, that an operand is something other than an index.
    wildness: u8,
}

pub fn case(rng: &mut Rng) -> Case {
    let mut out = Builder::new("fuzzed", 1);
    out.kernel.arguments = ARGUMENTS.len() as u32;
    let bins = [Atomic::Add, Atomic::Add, Atomic::Xor, Atomic::MinS, Atomic::MaxU, Atomic::Or];
    let bins = Role::Bins(bins[rng.usize(..bins.len())]);
    let roles = [Role::Status, Role::Input, Role::Input, Role::Output, Role::Output, Role::Rows];
    let slices = roles.into_iter().chain([bins]).map(|role| Slice::new(rng, &mut out, role));
    let slices: Vec<_> = slices.collect();
    let unshared = Vec::from_iter(slices.last().map(|it| it.buffer).filter(|_| rng.bool()));
    let mut generator = Generator {
        end: out.label(),
        flag: out.variable(Type::Bool),
        has_sole_atomic: rng.bool().then_some(false),
        checks: rng.bool().then_some(0),
        wildness: [0, 20, 60, 140][rng.usize(..4)],
        rng,
        out,
        slices,
        numbers: Vec::new(),
        counters: Vec::new(),
        variables: Vec::new(),
        arrays: Vec::new(),
        exits: Vec::new(),
    };
    let body = generator.scope(Generator::body);
    let Generator { mut out, slices, end, .. } = generator;
    out.push(Statement::Block(end, body));
    let mut kernel = out.finish();
    if rng.u8(..4) > 0 {
        passes::optimize(&mut kernel);
    }
    Case { kernel, slices, arguments: ARGUMENTS.to_vec(), unshared }
}

impl Case {
    /// A kernel that is written by hand, whose buffers have these roles and structs of `stride` bytes.
    pub fn of(kernel: Kernel, roles: &[Role], stride: u64) -> Self {
        let slice = |(&role, (buffer, _))| Slice {
            role,
            stride,
            fields: Vec::new(),
            buffer,
            is_loaded: false,
            order: 0,
        };
        let slices = roles.iter().zip(kernel.buffers.iter()).map(slice).collect();
        Self { kernel, slices, arguments: ARGUMENTS.to_vec(), unshared: Vec::new() }
    }
}

impl Generator<'_> {
    fn body(&mut self) {
        for _ in 0..self.rng.usize(1..4) {
            let ty = self.number_type();
            let (variable, first) = (self.out.variable(ty), self.number(ty, 1));
            self.out.set(variable, first);
            self.variables.push(variable);
        }
        while self.one_in(5) {
            self.declare_array();
        }
        if self.one_in(12) {
            self.update_bins();
        }
        match self.rng.u8(..13) {
            0..3 => return self.fill_rows(),
            3 => self.sum_products(),
            4 => self.sum_products_in_tiles(),
            5 | 6 => self.statements(1),
            7 => (0..8).for_each(|_| self.statements(1)),
            _ => self.statements(3),
        }
        for variable in self.variables.clone() {
            let value = self.out.get(variable);
            self.store_result(value);
        }
    }

    /// The block that `fill` writes. Its values go out of scope.
    fn scope(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        let known = (self.numbers.len(), self.counters.len(), self.exits.len());
        self.out.open();
        fill(self);
        self.numbers.truncate(known.0);
        self.counters.truncate(known.1);
        self.exits.truncate(known.2);
        self.out.close()
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    fn number_type(&mut self) -> Type {
        self.pick(&[I32, I32, I64, I64, F32, F64])
    }

    fn argument(&mut self, kind: Argument) -> Value {
        let positions = (0..).zip(ARGUMENTS).filter(|it| it.1 == kind).map(|it| it.0);
        let position = self.pick(&positions.collect::<Vec<_>>());
        self.out.op(Op::Argument(position))
    }

    /// An expression of at most `depth` levels, or one that is in scope.
    fn number(&mut self, ty: Type, depth: u32) -> Value {
        let known = self.numbers.iter().copied().filter(|&it| self.out.kernel.type_of(it) == ty);
        let known: Vec<_> = known.collect();
        if !known.is_empty() && self.one_in(4) {
            return self.pick(&known);
        }
        let value = if ty.is_float() { self.float(ty, depth) } else { self.integer(ty, depth) };
        self.numbers.push(value);
        value
    }

    /// Any number as a `ty`, by Rust's `as`.
    fn cast(&mut self, value: Value, ty: Type) -> Value {
        use Convert::*;
        let op = match (self.out.kernel.type_of(value), ty) {
            (from, to) if from == to => return value,
            (I64, I32) => Truncate,
            (I32, I64) => self.pick(&[ZeroExtend, SignExtend]),
            (I32 | I64, _) => self.pick(&[SignedToFloat, UnsignedToFloat]),
            (_, F32 | F64) => FloatToFloat,
            _ => return self.saturating_cast(value, ty),
        };
        self.out.convert(op, value, ty)
    }
}
