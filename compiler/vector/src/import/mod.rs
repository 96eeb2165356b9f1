//! Brings a kernel into the vector IR, as a source function that runs a range of its teams.

mod forwarding;
mod polynomial;
mod survey;

pub use forwarding::may_overlap;

use crate::analysis::Range;
use crate::build::{Builder, Variable};
use crate::frame::{self, Frame};
use crate::ir::*;
use crate::{Error, Request};
use forwarding::KnownMemory;
use omp_ir::{self as kernel, Binary, Cell, Compare, Kernel, Query, Space, Statement, Type};
use std::rc::Rc;
use survey::{Survey, memory_of};

/// Longer kernels would take seconds to compile.
pub const MAX_STATEMENTS: usize = 30_000;

/// A source function, and what the later steps need to know of its kernel.
#[derive(Clone)]
pub struct Source {
    pub function: Function,
    pub kernel: Rc<Kernel>,
    /// The range of each word of the frame.
    pub words: Vec<Range>,
    /// For each array, whether all lanes use the same one.
    pub is_shared: Vec<bool>,
    /// The buffers that no other thread uses.
    pub unshared: Vec<kernel::Buffer>,
    /// The number of the team that is running.
    pub team: Value,
    pub tile: Option<Tile>,
}

/// The teams that run as one register tile: this many, times the argument if there is one.
#[derive(Clone, Copy)]
pub struct Tile {
    pub rows: u32,
    pub length_argument: Option<usize>,
}

pub fn import(request: &Request<'_>) -> Result<Source, Error> {
    let mut kernel = specialized(request);
    let mut size = 0;
    kernel::visit(&kernel.body, &mut |_| size += 1);
    if size > MAX_STATEMENTS {
        return Err(Error::TooLong(size));
    }
    let survey = Survey::new(&kernel, request.faults);
    let (arguments, teams) = (&request.assumptions.arguments, request.assumptions.most_teams);
    let launch = kernel::passes::LaunchRanges { arguments, teams, cuts_loops: false };
    kernel::passes::hoist_accesses(&mut kernel, launch, &|it| survey.reported(it) == Some(0));
    let is_shared = kernel.arrays.iter().map(|(array, info)| {
        survey.is_table(array) || (info.space == Space::Team && kernel.team_size > 1)
    });
    let is_shared = is_shared.collect();
    let mut out = Builder::new(request.instructions);
    let zero = out.literal(Ty::scalar(Type::I32), 0);
    let mut importer = Importer {
        values: vec![None; kernel.values.len()],
        labels: vec![None; kernel.labels.len()],
        kernel: &kernel,
        survey: &survey,
        out,
        variables: Vec::new(),
        memory: KnownMemory::default(),
        report: Vec::new(),
        has_committed: false,
        end: None,
        team: zero,
        thread: zero,
    };
    importer.tables();
    importer.teams();
    let (team, function) = (importer.team, importer.out.finish());

    let most = i64::from(request.assumptions.most_teams);
    let mut words = vec![Range::ANY; Frame::first_argument(&kernel)];
    words[frame::BEGIN] = Range { lo: 0, hi: most - 1 };
    (words[frame::END], words[frame::TEAMS]) =
        (Range { lo: 1, hi: most }, Range { lo: 1, hi: most });
    words.extend(&request.assumptions.arguments);
    Ok(Source {
        function,
        kernel: Rc::new(kernel),
        words,
        is_shared,
        unshared: request.unshared.to_vec(),
        team,
        tile: None,
    })
}

/// The kernel with its exact arguments as constants, which may unroll loops and remove branches.
fn specialized(Request { kernel, assumptions, .. }: &Request<'_>) -> Kernel {
    let (mut kernel, mut is_changed) = ((*kernel).clone(), false);
    kernel::visit_mut(&mut kernel.body, &mut |statement| {
        if let Statement::Let(_, op) = statement
            && let kernel::Op::Argument(position) = *op
            && let Some(number) = assumptions.arguments[position as usize].exact()
        {
            *op = kernel::Op::Constant(kernel::Constant::new(Type::I64, number as u64));
            is_changed = true;
        }
    });
    if is_changed {
        kernel::passes::optimize(&mut kernel);
    }
    kernel
}

struct Importer<'a> {
    kernel: &'a Kernel,
    survey: &'a Survey,
    out: Builder,
    values: Vec<Option<Value>>,
    labels: Vec<Option<Label>>,
    variables: Vec<Variable>,
    memory: KnownMemory,
    /// The words of the fault that is being reported.
    report: Vec<(u32, Value)>,
    /// Whether the iteration may have had an effect that can't be repeated.
    has_committed: bool,
    /// The end of the thread's code.
    end: Option<Label>,
    team: Value,
    thread: Value,
}

impl Importer<'_> {
    fn tables(&mut self) {
        for ((array, _), table) in self.kernel.arrays.iter().zip(&self.survey.tables) {
            for (&index, constant) in table.iter().flatten() {
                let offset = self.out.literal(Ty::scalar(Type::I32), index);
                let value = self.out.literal(Ty::scalar(constant.ty), constant.bits);
                let (memory, cell) = (Memory::Array(array), Cell::of(constant.ty));
                self.out.push(Node::Write(Location { memory, offset, cell }, value));
            }
        }
    }

    fn teams(&mut self) {
        let [begin, end] = [frame::BEGIN, frame::END].map(|it| self.short_word(it));
        if self.kernel.team_size == 1 {
            return self.lanes(begin, end, |this, counter| this.team = counter);
        }
        let (done, team) = (self.out.open_block(), self.out.variable(Some(begin)));
        let open = self.out.open_loop_of(team);
        self.team = self.out.get(team);
        let is_due =
            self.out.define(Ty::scalar(Type::Bool), Op::Compare(Compare::LtS, self.team, end));
        self.out.jump_unless(is_due, done);
        let [first, last] = [0, self.kernel.team_size].map(|it| self.out.like(begin, it.into()));
        self.lanes(first, last, |this, counter| this.thread = counter);
        let next = self.out.binary_with(Binary::Add, self.team, 1);
        self.out.set(team, next);
        self.out.close_loop(open);
        self.out.close_block();
    }

    fn lanes(&mut self, begin: Value, end: Value, name: impl FnOnce(&mut Self, Value)) {
        self.out.open_scope();
        let counter = self.out.declare(Ty::scalar(Type::I32), Op::Merge);
        name(self, counter);
        self.end = Some(self.out.open_block());
        for (_, &kernel::VariableInfo(ty)) in self.kernel.variables.iter() {
            let zero = self.out.literal(Ty::scalar(ty), 0);
            self.variables.push(self.out.variable(Some(zero)));
        }
        self.block(&self.kernel.body);
        self.out.close_block();
        let body = self.out.close_scope();
        self.out.push(Node::Lanes(LaneLoop { counter, begin, end, body }));
    }

    fn short_word(&mut self, position: usize) -> Value {
        let word = self.out.word(position);
        self.out.cast(word, Type::I32)
    }

    fn value(&self, value: kernel::Value) -> Value {
        self.values[value.index()].expect("values are defined before their use")
    }

    fn block(&mut self, block: &[Statement]) {
        for statement in block {
            if !self.out.is_reachable() {
                return;
            }
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        self.has_committed |= self.survey.commits(statement);
        match *statement {
            Statement::Let(value, op) => {
                let ty = Ty::scalar(self.kernel.type_of(value));
                self.values[value.index()] = Some(self.op(ty, op));
            }
            Statement::Set(variable, value) => {
                self.out.set(self.variables[variable.index()], self.value(value));
            }
            Statement::Store(..) if self.survey.marks_rare(statement) => self.out.push(Node::Rare),
            Statement::Store(_, word) if let Some(offset) = self.survey.reported(statement) => {
                self.report.push((offset, self.value(word)));
                if offset == 0 {
                    self.fault();
                }
            }
            Statement::Store(kernel::Address::Array { array, .. }, _)
                if self.survey.is_table(array) => {}
            Statement::Store(address, value) => {
                self.write(self.location(address), self.value(value))
            }
            Statement::If(condition, ref then, ref otherwise) => {
                self.branch(self.value(condition), then, otherwise);
            }
            Statement::Block(label, ref body) => self.labelled(label, |this| this.block(body)),
            Statement::Loop(label, ref body) => self.labelled(label, |this| this.repeat(body)),
            Statement::Break(label) => {
                self.out.jump(self.labels[label.index()].expect("a `Break` is inside its label"));
            }
            Statement::Barrier => {
                self.memory.forget(None);
                self.out.push(Node::Barrier);
            }
        }
    }

    fn fault(&mut self) {
        let words = std::mem::take(&mut self.report);
        if !self.has_committed {
            return self.out.push(Node::Replay);
        }
        self.out.push(Node::Report(words));
        self.out.jump(self.end.expect("a thread is running"));
    }

    /// Makes one arm a region that jumps away, and lets the other follow it.
    fn branch(&mut self, mut condition: Value, then: &[Statement], otherwise: &[Statement]) {
        let mut arms = [then, otherwise];
        let rank =
            |arm: &[Statement]| (self.survey.faults(arm), self.survey.leaves(arm), !arm.is_empty());
        if rank(otherwise) > rank(then) {
            arms.reverse();
            condition = self.out.not(condition);
        }
        let (time, join) =
            (self.memory.now(), (!self.survey.leaves(arms[0])).then(|| self.out.open_block()));
        if let Some(open) = self.out.open_if(condition) {
            self.block(arms[0]);
            join.inspect(|&join| self.out.jump(join));
            self.out.close_if(open);
            self.memory.rewind(time);
        }
        self.block(arms[1]);
        if join.is_some() {
            self.out.close_block();
            self.memory.rewind(time);
        }
    }

    fn labelled(&mut self, label: kernel::Label, fill: impl FnOnce(&mut Self)) {
        let time = self.memory.now();
        self.labels[label.index()] = Some(self.out.open_block());
        fill(self);
        self.out.close_block();
        self.memory.rewind(time);
    }

    fn repeat(&mut self, body: &[Statement]) {
        let mut carried = Vec::new();
        kernel::visit(body, &mut |statement| {
            self.has_committed |= self.survey.commits(statement);
            match (statement, statement.address()) {
                (&Statement::Set(variable, _), _) => {
                    let ty = Ty::scalar(self.kernel.variables[variable].0);
                    let variable = (self.variables[variable.index()], ty);
                    carried.extend((!carried.contains(&variable)).then_some(variable));
                }
                (Statement::Barrier, _) => self.memory.forget(None),
                (Statement::Let(_, kernel::Op::Load(_)), _) | (_, None) => {}
                (_, Some(address)) => self.memory.forget(Some(memory_of(address))),
            }
        });
        let open = self.out.open_loop(&carried);
        self.block(body);
        self.out.close_loop(open);
    }

    fn location(&self, address: kernel::Address) -> Location {
        let cell = match address {
            kernel::Address::Buffer { cell, .. } => cell,
            kernel::Address::Array { array, .. } => Cell::of(self.kernel.arrays[array].element),
        };
        Location { memory: memory_of(address), offset: self.value(address.operand()), cell }
    }

    fn write(&mut self, location: Location, value: Value) {
        self.out.push(Node::Write(location, value));
        self.memory.overwrite(&self.out, location);
        // A narrow cell doesn't keep all of the value.
        if location.cell.bytes() >= 4 {
            self.memory.remember(location, value);
        }
    }

    fn read(&mut self, ty: Ty, location: Location) -> Value {
        self.memory.recall(location).unwrap_or_else(|| {
            let value = self.out.define(ty, Op::Read(location));
            self.memory.remember(location, value);
            value
        })
    }

    /// Operations stay where they are, since the branches around them bound their operands.
    fn op(&mut self, ty: Ty, op: kernel::Op) -> Value {
        use kernel::Op as Kernel;
        let value = |it| self.value(it);
        let op = match op {
            Kernel::Constant(constant) => return self.out.literal(ty, constant.bits),
            Kernel::Argument(position) => {
                return self.out.word(Frame::first_argument(self.kernel) + position as usize);
            }
            Kernel::Query(Query::Team) => return self.team,
            Kernel::Query(Query::Thread) => return self.thread,
            Kernel::Query(Query::Teams) => return self.short_word(frame::TEAMS),
            Kernel::Query(_) | Kernel::ShuffleXor { .. } => unreachable!("there are no subgroups"),
            Kernel::Misalignment(buffer) => {
                let address = self.short_word(frame::BUFFERS + buffer.index());
                return self.out.binary_with(Binary::And, address, 3);
            }
            Kernel::Get(variable) => return self.out.get(self.variables[variable.index()]),
            Kernel::Load(address) => return self.read(ty, self.location(address)),
            Kernel::Unary(op, a) => Op::Unary(op, value(a)),
            Kernel::Binary(Binary::Sub, a, b)
                if let Some((rest, constant)) =
                    polynomial::short_difference(&self.out, value(a), value(b)) =>
            {
                let constant = self.out.literal(ty, constant);
                match rest {
                    Some(rest) if self.out.op(constant) != Op::Constant(0) => {
                        Op::Binary(Binary::Add, rest, constant)
                    }
                    _ => return rest.unwrap_or(constant),
                }
            }
            Kernel::Binary(Binary::Sub, a, b)
                if let Some((divisor, false)) =
                    self.out.divisor_of_remainder(value(a), value(b)) =>
            {
                Op::Binary(Binary::RemU, value(a), divisor)
            }
            Kernel::Binary(op, a, b) => Op::Binary(op, value(a), value(b)),
            Kernel::Compare(op, a, b) => Op::Compare(op, value(a), value(b)),
            Kernel::MulAdd(_, a, b, c) => Op::MulAdd(value(a), value(b), value(c)),
            Kernel::Select(a, b, c) => self.select(value(a), value(b), value(c)),
            Kernel::Convert(op, a, _) => Op::Convert(op, value(a)),
            Kernel::Atomic(op, address, a) => Op::Atomic(op, self.location(address), value(a)),
            Kernel::CompareExchange { address, expected, new } => {
                Op::Replace(self.location(address), value(expected), value(new))
            }
        };
        if let Op::Atomic(_, location, _) | Op::Replace(location, ..) = op {
            self.memory.forget(Some(location.memory));
        }
        self.out.define(ty, op)
    }

    /// A selection, or the `&&` or `||` that it stands for.
    fn select(&self, condition: Value, a: Value, b: Value) -> Op {
        let is = |it, truth: u64| {
            it == condition
                || (self.out.element(it) == Type::Bool && self.out.op(it) == Op::Constant(truth))
        };
        match (is(a, 1), is(b, 0)) {
            (true, _) => Op::Binary(Binary::Or, condition, b),
            (_, true) => Op::Binary(Binary::And, condition, a),
            _ => Op::Select(condition, a, b),
        }
    }
}
