//! Selects machine instructions for a target function, and flattens its control flow.
//!
//! A vector takes one register for each of its *parts*. A scalar float takes one too, with its
//! value in all lanes. Some values are *lazy*, and are made where they are used: constants, a load
//! that can be an operand, a condition that can stay in the flags, a counter's step, and an
//! operation that can take its user's mask.
//!
//! `masks` and `permutes` are for AVX-512 alone. The other files serve both sets.

mod convert;
mod listed;
mod masks;
mod memory;
mod operands;
mod permutes;
mod prefix;
mod scalar;
mod strided;
mod vector;

use super::machine::{Arg, BasicBlock, Inst, Kind, Machine, Reg, Size};
use crate::InstructionSet;
use crate::ir::*;
use iced_x86::Code;
use omp_ir::Binary;
use regalloc2::{Block, VReg};
use rustc_hash::{FxHashMap, FxHashSet};

/// A run of vector operations is written part by part, so that its temporaries take one register
/// each. It ends before it is too long for the processor to overlap the parts: at this many
/// operations, or with a chain of this many that wait for each other.
const RUN_LENGTH: usize = 48;
const RUN_DEPTH: usize = 9;
/// A run also ends after this many values that all parts use, since those are made first.
const RUN_SHARED: usize = 5;
/// How many nodes after a load its use is looked for.
const LOOKAHEAD: usize = 24;

pub fn select(function: &Function, instructions: InstructionSet) -> Machine {
    let mut uses = vec![0; function.values.len()];
    let mut count = |value: Value| uses[value.index()] += 1;
    function.merged_values().into_iter().flatten().for_each(&mut count);
    visit(&function.body, &mut |node| function.for_each_operand(node, &mut count));
    let mut steps = FxHashSet::default();
    visit(&function.body, &mut |node| {
        if let Node::Loop(Loop { label, next: Some(next), .. }) = node {
            let is_step = |&(&counter, &next): &(&Value, &Value)| matches!(function.op(next), Op::Binary(Binary::Add, old, step) if old == counter && function.constant(step).is_some());
            steps.extend(function.merges(*label).iter().zip(next).filter(is_step).map(|it| *it.1));
        }
    });
    let mut selector = Selector {
        function,
        steps,
        machine: Machine::new(instructions),
        uses,
        homes: vec![Vec::new(); function.values.len()],
        constants: FxHashMap::default(),
        arrivals: vec![Vec::new(); function.labels.len()],
        run: Run::default(),
    };
    selector.start_block(&[]);
    selector.hold_constants();
    if selector.region(&function.body) {
        selector.end_block(Kind::Return);
    }
    selector.machine
}

struct Selector<'a> {
    function: &'a Function,
    machine: Machine,
    uses: Vec<u32>,
    /// The next values of the loops' counters.
    steps: FxHashSet<Value>,
    /// The registers of each value, unless it is lazy. If there is one, all parts share it.
    homes: Vec<Vec<VReg>>,
    /// The position of each constant in the pool.
    constants: FxHashMap<Vec<u8>, u32>,
    /// The blocks that jump to each label.
    arrivals: Vec<Vec<Block>>,
    run: Run,
}

/// The instructions since the last that had to stay in order.
#[derive(Default)]
struct Run {
    /// Each with its rank: 0 if it is scalar or shared, and else one more than its part of the group.
    insts: Vec<(usize, Inst)>,
    rank: usize,
    /// For each of its vector operations, the length of the longest chain that ends there.
    depths: FxHashMap<Value, usize>,
    shared: usize,
}

impl Selector<'_> {
    /// Gives whether the region's end is reached.
    fn region(&mut self, region: &[Node]) -> bool {
        for (position, node) in region.iter().enumerate() {
            match node {
                &Node::Let(value) if self.is_lazy(value, &region[position + 1..]) => {}
                &Node::Let(value) if self.takes_users_mask(value, &region[position + 1..]) => {
                    self.extend_run(value);
                }
                &Node::Let(value) if let Op::AddInPlace(to, term) = self.function.op(value) => {
                    self.add_in_place(to, term);
                }
                &Node::Let(value) => self.define(value),
                Node::Store(store) => self.store(store),
                Node::Barrier => self.end_run(),
                Node::If(condition, then) => self.branch(*condition, then),
                Node::Block(label, body) => {
                    self.end_run();
                    self.region(body);
                    let arrivals = std::mem::take(&mut self.arrivals[label.index()]);
                    self.start_merge(*label, &arrivals);
                }
                Node::Jump(edge) => {
                    let Jump { label, arguments } = &self.function.jumps[*edge];
                    let from = self.jump(arguments);
                    self.arrivals[label.index()].push(from);
                }
                Node::Loop(Loop { label, first, next, body }) => {
                    let before = self.jump(first);
                    let (head, mut size) = (self.start_merge(*label, &[before]), 0);
                    visit(body, &mut |_| size += 1);
                    self.machine.blocks[head.index()].loop_size = Some(size);
                    if let (true, Some(next)) = (self.region(body), next) {
                        let last = self.jump(next);
                        self.connect(last, head);
                    }
                }
                _ => unreachable!("a target function has no such node"),
            }
        }
        !region.last().is_some_and(Node::ends_region)
    }

    fn is_lazy(&self, value: Value, following: &[Node]) -> bool {
        let function = self.function;
        match function.op(value) {
            Op::Load(access) if access.bytes >= 4 && access.mask.is_none() => {
                match self.near_user(value, following) {
                    Some(Op::Splat(_)) => true,
                    // Another load would be lazy too, and might pass a store.
                    Some(Op::Load(_) | Op::Rows(_)) | None => false,
                    Some(Op::Binary(..)) if access.layout == Layout::Single => {
                        self.is_avx512() && function.element(value).is_float()
                    }
                    Some(_) => access.is_consecutive(),
                }
            }
            Op::Any(_) | Op::All(_) => true,
            // Made at the loop's end, it can take the old value's register.
            _ if self.steps.contains(&value) => {
                self.uses[value.index()] == 1 && !function.ty(value).is_vector()
            }
            Op::Compare(..) | Op::Unary(omp_ir::Unary::Not, _) => {
                function.ty(value) == Ty::scalar(omp_ir::Type::Bool)
            }
            _ => false,
        }
    }

    /// The only user of a value, if it follows soon and nothing in between has an effect.
    fn near_user(&self, value: Value, following: &[Node]) -> Option<Op> {
        let plain = following.iter().take(LOOKAHEAD).map_while(|node| match *node {
            Node::Let(it) => Some(self.function.op(it)).filter(|op| !op.has_effect()),
            _ => None,
        });
        let has_one = self.uses[value.index()] == 1;
        plain.take_while(|_| has_one).find(|op| op.operands().any(|it| it == value))
    }

    fn define(&mut self, value: Value) {
        let (ty, op) = (self.function.ty(value), self.function.op(value));
        let home = match op {
            Op::Splat(scalar) => vec![self.broadcast(scalar).id],
            Op::PrefixSum(terms) => self.prefix_sum(terms),
            Op::Last(vector) => vec![self.last_lane(vector).id],
            Op::Rows(access) => {
                self.each_part(ty, |this, part| this.rows(access, ty, part)).concat()
            }
            Op::Field(rows, number) => {
                let fields = self.homes[rows.index()].chunks(128 / usize::from(ty.bits));
                fields.map(|part| part[usize::from(number)]).collect()
            }
            _ if ty.is_vector() => self.each_part(ty, |this, part| this.vector(value, part).id),
            _ if ty.element.is_float() => vec![self.vector(value, 0).id],
            _ => vec![self.scalar(value).id],
        };
        self.run.shared +=
            usize::from(matches!(op, Op::Splat(_)) || (!ty.is_vector() && ty.element.is_float()));
        self.homes[value.index()] = home;
        self.extend_run(value);
    }

    /// Counts a value as part of the run, and ends that if it is long enough.
    fn extend_run(&mut self, value: Value) {
        let (ty, op) = (self.function.ty(value), self.function.op(value));
        let before =
            op.operands().filter_map(|it| self.run.depths.get(&it)).max().copied().unwrap_or(0);
        let depth = before
            + usize::from(!matches!(
                op,
                Op::Splat(_) | Op::Field(..) | Op::Convert(omp_ir::Convert::Bitcast, _)
            ));
        self.run.depths.extend(ty.is_vector().then_some((value, depth)));
        if depth >= RUN_DEPTH
            || self.run.depths.len() >= RUN_LENGTH
            || self.run.shared >= RUN_SHARED
        {
            self.end_run();
        }
    }

    fn is_avx512(&self) -> bool {
        self.machine.instructions == InstructionSet::Avx512
    }

    fn register_bytes(&self) -> usize {
        4 * usize::from(self.machine.instructions.lanes())
    }

    /// The registers that a value of this type takes.
    fn parts(&self, ty: Ty) -> usize {
        let register_bits = 8 * self.register_bytes();
        (usize::from(ty.lanes) * usize::from(ty.bits) / register_bits).max(1)
    }

    fn each_part<T>(&mut self, ty: Ty, mut make: impl FnMut(&mut Self, usize) -> T) -> Vec<T> {
        let made = (0..self.parts(ty)).map(|part| {
            self.run.rank = 1 + part * 32 / usize::from(ty.bits);
            make(self, part)
        });
        let made = made.collect();
        self.run.rank = 0;
        made
    }

    fn end_run(&mut self) {
        let mut insts = std::mem::take(&mut self.run).insts;
        insts.sort_by_key(|&(rank, _)| rank);
        insts.into_iter().for_each(|(_, inst)| self.machine.push(inst));
    }

    fn branch(&mut self, condition: Value, then: &[Node]) {
        let is_scalar = |value: &Value| !self.function.ty(*value).is_vector();
        let is_exit = match then {
            [Node::Jump(edge)]
            | [
                Node::Store(Store { access: Access { layout: Layout::Single, .. }, .. }),
                Node::Jump(edge),
            ] => Some(self.function.jumps[*edge].arguments.iter().all(is_scalar)),
            _ => None,
        };
        // An exit that takes no vector with it, such as a guard's, needn't end the run.
        if is_exit != Some(true) {
            self.end_run();
        }
        let flags = self.flags(condition);
        let (scalars, vectors) =
            std::mem::take(&mut self.run.insts).into_iter().partition(|it| it.0 == 0);
        let run = std::mem::replace(&mut self.run, Run { insts: scalars, ..Run::default() });
        let from = self.end_block(Kind::Branch(flags));
        let first = self.start_block(&[from]);
        self.machine.blocks[first.index()].is_exit = is_exit.is_some();
        self.region(then);
        self.start_block(&[from]);
        self.run = Run { insts: vectors, ..run };
    }

    /// Ends the block with a jump, whose target the caller connects.
    fn jump(&mut self, arguments: &[Value]) -> Block {
        self.end_run();
        let mut registers = Vec::new();
        for &argument in arguments {
            let parts = 0..self.parts(self.function.ty(argument));
            registers.extend(parts.map(|part| self.reg(argument, part).id));
        }
        let from = self.end_block(Kind::Jump);
        self.machine.blocks[from.index()].arguments = registers;
        from
    }

    fn start_merge(&mut self, label: Label, predecessors: &[Block]) -> Block {
        let block = self.start_block(predecessors);
        for &merge in self.function.merges(label) {
            let ty = self.function.ty(merge);
            let home: Vec<_> = (0..self.parts(ty)).map(|_| self.fresh(self.size(ty)).id).collect();
            self.machine.blocks[block.index()].parameters.extend(&home);
            self.homes[merge.index()] = home;
        }
        block
    }

    fn start_block(&mut self, predecessors: &[Block]) -> Block {
        let (block, start) = (Block::new(self.machine.blocks.len()), self.machine.insts.len());
        self.machine.blocks.push(BasicBlock { insts: start..start, ..BasicBlock::default() });
        predecessors.iter().for_each(|&from| self.connect(from, block));
        block
    }

    fn end_block(&mut self, kind: Kind) -> Block {
        self.end_run();
        self.machine.push(Inst { kind, args: Vec::new() });
        let last = self.machine.blocks.len() - 1;
        self.machine.blocks[last].insts.end = self.machine.insts.len();
        Block::new(last)
    }

    fn connect(&mut self, from: Block, to: Block) {
        self.machine.blocks[from.index()].successors.push(to);
        self.machine.blocks[to.index()].predecessors.push(from);
    }

    fn fresh(&mut self, size: Size) -> Reg {
        self.machine.registers += 1;
        Reg { id: VReg::new(self.machine.registers - 1, size.class()), size }
    }

    fn push(&mut self, kind: Kind, args: Vec<Arg>) {
        self.run.insts.push((self.run.rank, Inst { kind, args }));
    }

    /// An instruction with no result.
    fn effect(&mut self, code: Code, args: &[Arg]) {
        self.push(Kind::Plain(code), args.to_vec());
    }

    /// An instruction whose first operand is a new register.
    fn make(&mut self, code: Code, size: Size, inputs: &[Arg]) -> Reg {
        let result = self.fresh(size);
        self.push(Kind::Plain(code), [&[Arg::Def(result)], inputs].concat());
        result
    }

    /// [`Self::make`] for a whole vector register.
    fn wide(&mut self, code: Code, inputs: &[Arg]) -> Reg {
        self.make(code, Size::Whole, inputs)
    }

    /// An instruction that overwrites its first operand.
    fn update(&mut self, code: Code, first: Reg, inputs: &[Arg]) -> Reg {
        let result = self.fresh(first.size);
        self.push(Kind::Plain(code), [&[Arg::Update(first.id, result)], inputs].concat());
        result
    }
}
