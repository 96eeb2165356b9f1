//! Statements: branches, loops, early exits and checks.

use super::{Argument, Generator, REPORT_WORDS};
use omp_ir::Binary::*;
use omp_ir::Type::{I32, I64};
use omp_ir::*;

impl Generator<'_> {
    pub fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u32(1..=depth + 1) {
            self.statement(depth);
        }
    }

    fn statement(&mut self, depth: u32) {
        if self.one_in(5) {
            return self.assign();
        }
        match self.rng.u8(..if depth == 0 { 10 } else { 17 }) {
            0..2 => {
                let ty = self.number_type();
                let value = self.number(ty, 3);
                self.accumulate(value);
            }
            2..5 => {
                let value = self.load(2);
                self.accumulate(value);
            }
            5..8 => self.store(),
            8 if self.one_in(3) => self.update_bins(),
            8 => self.store_in_array(),
            9 => self.exit(),
            10..13 => {
                let condition = self.condition(2);
                let then = self.scope(|this| {
                    if this.one_in(5) {
                        this.mark_rare();
                    }
                    this.statements(depth - 1);
                });
                let has_else = self.one_in(3);
                let otherwise =
                    if has_else { self.scope(|this| this.statements(depth - 1)) } else { vec![] };
                self.out.push(Statement::If(condition, then, otherwise));
            }
            13 => self.labelled(|this| {
                this.statements(depth - 1);
                this.exit();
                this.statements(depth - 1);
            }),
            _ if self.counters.len() >= 2 => self.exit(),
            14 if self.counters.is_empty() && self.one_in(3) => self.sum_products(),
            14 if self.rng.bool() => self.sum_row(),
            _ => {
                let bounds = self.bounds();
                self.count(bounds, |this, _| {
                    this.labelled(|this| {
                        this.statements(depth - 1);
                        if this.rng.bool() {
                            this.exit();
                            this.statements(0);
                        }
                    })
                });
            }
        }
    }

    /// Changes a variable in a way that may leave it uniform or affine, and small.
    fn assign(&mut self) {
        let variable = self.pick(&self.variables.clone());
        let ty = self.out.kernel.variables[variable].0;
        if ty.is_float() || self.one_in(4) {
            let condition = self.condition(1);
            return self.out.set(self.flag, condition);
        }
        let mut new = self.number(ty, 1);
        if self.rng.bool() {
            let (op, old) = (self.pick(&[Add, Add, Sub]), self.out.get(variable));
            let step = if self.rng.bool() { self.uniform(ty) } else { new };
            new = self.out.binary(op, old, step);
        }
        self.out.set(variable, new);
    }

    /// Folds `value` into a variable, so that it shows in the results.
    pub fn accumulate(&mut self, value: Value) {
        let variable = self.pick(&self.variables.clone());
        let ty = self.out.kernel.variables[variable].0;
        let (old, mut new) = (self.out.get(variable), self.cast(value, ty));
        if !self.one_in(5) {
            new = self.out.binary(if ty.is_float() { FAdd } else { Add }, old, new);
        }
        self.out.set(variable, new);
    }

    fn labelled(&mut self, fill: impl FnOnce(&mut Self)) {
        let label = self.out.label();
        let body = self.scope(|this| {
            this.exits.push(label);
            fill(this);
        });
        self.out.push(Statement::Block(label, body));
    }

    fn exit(&mut self) {
        let condition = self.condition(1);
        let label = match self.exits.clone() {
            exits if exits.is_empty() || self.one_in(12) => self.end,
            exits => self.pick(&exits),
        };
        let then = self.scope(|this| {
            if this.one_in(3) {
                let value = this.number(I32, 1);
                this.accumulate(value);
            }
            this.out.push(Statement::Break(label));
        });
        self.out.push(Statement::If(condition, then, Block::new()));
    }

    /// The bounds of a short loop.
    fn bounds(&mut self) -> [Value; 2] {
        let ty = self.pick(&[I32, I64]);
        let begin = if self.one_in(3) { self.number(ty, 1) } else { self.out.constant(ty, 0) };
        let trips = if self.rng.bool() { self.size(ty) } else { self.number(ty, 1) };
        let trips = match self.rng.bool() {
            true => self.out.binary_with(And, trips, 7),
            false => {
                let most = self.out.constant(ty, 6);
                let is_less = self.out.compare(Compare::LtU, trips, most);
                self.out.select(is_less, trips, most)
            }
        };
        [begin, self.out.binary(Add, begin, trips)]
    }

    /// A `for` loop, or a `while` with a second condition.
    pub fn count(&mut self, [begin, end]: [Value; 2], fill: impl FnOnce(&mut Self, Value)) {
        let (label, variable) = (self.out.label(), self.out.kernel.type_of(begin));
        let variable = self.out.variable(variable);
        self.out.set(variable, begin);
        let body = self.scope(|this| {
            let counter = this.out.get(variable);
            let op = if this.one_in(8) { Compare::Eq } else { Compare::LeU };
            let mut is_over = this.out.compare(op, end, counter);
            this.exits.push(label);
            this.counters.push(counter);
            if this.one_in(10) {
                this.assign();
            }
            if this.one_in(6) {
                let other = this.condition(1);
                is_over = this.out.binary(Or, is_over, other);
            }
            this.out.break_if(is_over, label);
            let step = 1 + u64::from(this.one_in(8));
            let next = this.out.binary_with(Add, counter, 1);
            let is_last = this.out.compare(Compare::Eq, next, end);
            let further = this.out.binary_with(Add, counter, step);
            let next = if step == 1 { next } else { this.out.select(is_last, next, further) };
            this.out.set(variable, next);
            fill(this, counter);
        });
        self.out.push(Statement::Loop(label, body));
    }

    /// A loop over the columns of a row.
    pub fn along_row(&mut self, fill: impl FnOnce(&mut Self, Value)) {
        let (begin, end) = (self.pick(&[0, 0, 1]), self.argument(Argument::Row));
        let begin = self.out.i64(begin);
        self.count([begin, end], fill);
    }

    /// Reports a fault if `fails` holds.
    pub fn check(&mut self, fails: Value, [a, b]: [Value; 2]) {
        let site = self.checks.expect("the kernel has checks") + 1;
        self.checks = Some(site);
        let then = self.scope(|this| {
            let words: [_; REPORT_WORDS] =
                [this.out.i64(site), this.cast(a, I64), this.cast(b, I64)];
            for (position, word) in words.into_iter().enumerate().rev() {
                this.store_status(8 * position as u64, Cell::I64, word);
            }
            this.out.push(Statement::Break(this.end));
        });
        self.out.push(Statement::If(fails, then, Block::new()));
    }

    fn mark_rare(&mut self) {
        let zero = self.out.i32(0);
        self.store_status(0, Cell::U8, zero);
    }

    fn store_status(&mut self, offset: u64, cell: Cell, value: Value) {
        let (buffer, offset) = (self.slices[0].buffer, self.out.i64(offset));
        self.out.push(Statement::Store(Address::Buffer { buffer, offset, cell }, value));
    }
}
