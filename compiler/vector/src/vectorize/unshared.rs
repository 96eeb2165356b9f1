//! Atomics on memory that only this thread uses. They need no lock, and only keep the lanes' order.

use super::Vectorizer;
use crate::Cost;
use crate::ir::*;
use omp_ir::{Atomic, Compare, Type};

impl Vectorizer<'_> {
    /// Gives what each lane finds in memory, after the updates of the lanes before it.
    pub fn unshared_atomic(&mut self, value: Value, at: Location, operands: [Value; 2]) -> Value {
        let (access, [a, b]) = (self.access(at, false).0, operands.map(|it| self.vector(it)));
        let (op, scalar) = (self.function.op(value), Ty::scalar(at.cell.register()));
        if matches!(op, Op::Atomic(Atomic::Add, ..)) && access.layout == Layout::Single {
            return self.running_sum(access, a);
        }
        self.remark(Cost::Update, Some(at.memory));
        let (index, is_used) = (self.lane_indices(access), self.is_used(value));
        // Only a compare-and-swap has a second operand to put in the frame.
        let b = if matches!(op, Op::Replace(..)) { b } else { self.out.like(a, 0) };
        self.for_each_lane_unrolled([index, a, b], |this, lane, [index, a, b]| {
            // A narrow load has no sign, and extending by zeros is free.
            let is_narrow = matches!(this.out.op(index), Op::Load(it) if it.bytes < 4);
            let index = if is_narrow { this.out.cast(index, Type::I64) } else { index };
            let cell = Access::single(this.lane_address(access, index), access.bytes);
            if matches!(op, Op::Atomic(Atomic::Add, ..)) && !is_used && cell.bytes >= 4 {
                this.out.define(scalar, Op::AddInPlace(cell.address, a));
                return;
            }
            let old = this.out.load(scalar, cell);
            let new = if let Op::Atomic(update, ..) = op {
                this.updated(update, old, a)
            } else {
                let is_expected = this.out.compare(Compare::Eq, old, a);
                this.out.select(is_expected, b, old)
            };
            this.out.store(cell, new);
            if is_used {
                let result = this.result_of_lane(lane, access.bytes);
                this.out.store(Access::single(result, access.bytes), old);
            }
        });
        let first = self.out.i64(0);
        let results = self.result_of_lane(first, access.bytes);
        self.out.load(self.vector_of(scalar.element), Access::consecutive(results, access.bytes))
    }

    /// Adds all lanes to one integer, in registers.
    fn running_sum(&mut self, total: Access, mut terms: Value) -> Value {
        if let Some(mask) = self.partial_mask() {
            let zeros = self.out.like(terms, 0);
            terms = self.out.select(mask, terms, zeros);
        }
        let ty = self.out.ty(terms);
        let sums = self.out.define(ty, Op::PrefixSum(terms));
        let old = self.out.load(Ty::scalar(ty.element), total);
        let (start, earlier) = (self.out.splat(old, self.lanes), self.out.sub(sums, terms));
        let found = self.out.add(start, earlier);
        let all = self.out.define(Ty::scalar(ty.element), Op::Last(sums));
        let new = self.out.add(old, all);
        self.out.store(total, new);
        found
    }

    fn is_used(&self, value: Value) -> bool {
        let mut is_used = self.function.merged_values().into_iter().flatten().any(|it| it == value);
        visit(&self.function.body, &mut |node| {
            self.function.for_each_operand(node, |it| is_used |= it == value);
        });
        is_used
    }
}
