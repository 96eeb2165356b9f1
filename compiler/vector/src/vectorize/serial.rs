//! What is done for one lane after another: scatters, atomics and wide divisions.
//! The vectors are put in the frame, and a loop over the mask's bits reads them from there.

use super::Vectorizer;
use crate::ir::*;
use crate::{Cost, frame};
use omp_ir::{Atomic, Binary, Compare, Convert, Type};

/// The first three slots hold the vectors that such a loop reads.
const RESULT_SLOT: usize = 3;
/// The indices of a [`Layout::Listed`] load. An emitter may go part by part through several
/// operations, so nothing of another width can share their slot.
pub const LIST_SLOT: usize = 4;
pub const SLOTS: usize = 5;
pub const SLOT_BYTES: usize = 8 * frame::MAX_LANES as usize;

/// A vector whose lanes can be read one by one.
#[derive(Clone, Copy)]
pub enum Spread {
    Same(Value),
    Stored(Address, Ty),
}

impl Vectorizer<'_> {
    pub fn slot(&mut self, number: usize) -> Address {
        self.out.frame(self.lane_slots + number * SLOT_BYTES)
    }

    pub fn spread(&mut self, slot: usize, vector: Value) -> Spread {
        let (address, ty) = (self.slot(slot), self.out.ty(vector));
        match self.out.op(vector) {
            Op::Splat(scalar) => Spread::Same(scalar),
            Op::Constant(bits) => Spread::Same(self.out.literal(Ty::scalar(ty.element), bits)),
            _ => {
                self.out.store(Access::consecutive(address, ty.bits / 8), vector);
                Spread::Stored(address, Ty::scalar(ty.element))
            }
        }
    }

    pub fn element_of(&mut self, vector: Spread, lane: Value) -> Value {
        match vector {
            Spread::Same(scalar) => scalar,
            Spread::Stored(address, ty) => {
                let address = self.of_lane(address, lane, ty.bits / 8);
                self.out.load(ty, Access::single(address, ty.bits / 8))
            }
        }
    }

    /// Runs `body` on each lane that is on, with its number and its elements of `vectors`.
    pub fn for_each_lane<const N: usize>(
        &mut self,
        vectors: [Value; N],
        body: impl FnOnce(&mut Self, Value, [Value; N]),
    ) {
        if !self.out.is_reachable() {
            return;
        }
        let vectors: [_; N] = std::array::from_fn(|slot| self.spread(slot, vectors[slot]));
        let (all, done) = (self.out.bits(self.mask()), self.out.open_block());
        let left = self.out.variable(Some(all));
        let open = self.out.open_loop_of(left);
        let bits = self.out.get(left);
        let lane = self.out.lowest_bit(bits);
        let elements = vectors.map(|vector| self.element_of(vector, lane));
        body(self, lane, elements);
        let lower = self.out.binary_with(Binary::Sub, bits, 1);
        let rest = self.out.and(bits, lower);
        self.out.set(left, rest);
        let is_over = self.out.compare_with(Compare::Eq, rest, 0);
        self.out.jump_if(is_over, done);
        self.out.close_loop(open);
        self.out.close_block();
    }

    /// Like [`Self::for_each_lane`], but with no loop if all lanes are on. `body` should be short.
    pub fn for_each_lane_unrolled<const N: usize>(
        &mut self,
        vectors: [Value; N],
        mut body: impl FnMut(&mut Self, Value, [Value; N]),
    ) {
        if self.partial_mask().is_some() || !self.out.is_reachable() {
            return self.for_each_lane(vectors, body);
        }
        // Scalar loads from a vector that has just been stored are slower than from its origin.
        let vectors: [_; N] = std::array::from_fn(|slot| {
            self.constant_origin(vectors[slot]).ok_or_else(|| self.spread(slot, vectors[slot]))
        });
        for number in 0..self.lanes {
            let lane = self.out.i64(number.into());
            let elements = vectors.map(|vector| match vector {
                Ok((Access { address, bytes, .. }, ty)) => {
                    let address = address.plus(i32::from(number) * i32::from(bytes));
                    self.out.load(ty, Access::single(address, bytes))
                }
                Err(spread) => self.element_of(spread, lane),
            });
            body(self, lane, elements);
        }
    }

    /// Where a vector was loaded from, with the type of a lane, if that memory never changes.
    fn constant_origin(&self, vector: Value) -> Option<(Access, Ty)> {
        let Op::Load(access @ Access { mask: None, .. }) = self.out.op(vector) else { return None };
        (access.is_consecutive() && self.is_in_constant_buffer(access.address.base))
            .then(|| (access, Ty::scalar(self.out.element(vector))))
    }

    fn is_in_constant_buffer(&self, address: Value) -> bool {
        match self.out.op(address) {
            Op::Word(position) => self.source.kernel.buffers.iter().any(|(buffer, info)| {
                frame::BUFFERS + buffer.index() == position as usize && !info.writable
            }),
            Op::Binary(Binary::Add, a, b) => {
                [a, b].into_iter().any(|it| self.is_in_constant_buffer(it))
            }
            _ => false,
        }
    }

    /// Where a lane leaves its result, for a vector that is loaded from lane 0's.
    pub fn result_of_lane(&mut self, lane: Value, bytes: u8) -> Address {
        let results = self.slot(RESULT_SLOT);
        self.of_lane(results, lane, bytes)
    }

    fn of_lane(&self, first: Address, lane: Value, bytes: u8) -> Address {
        match self.out.constant(lane) {
            Some(lane) => first.plus(lane.bits as i32 * i32::from(bytes)),
            None => first.indexed(lane, bytes),
        }
    }

    /// The vector of what `body` gives for each lane.
    pub fn map_lanes<const N: usize>(
        &mut self,
        element: Type,
        vectors: [Value; N],
        body: impl FnOnce(&mut Self, [Value; N]) -> Value,
    ) -> Value {
        let (results, bytes) = (self.slot(RESULT_SLOT), (element.bits() / 8) as u8);
        self.for_each_lane(vectors, |this, lane, elements| {
            let result = body(this, elements);
            this.out.store(Access::single(results.indexed(lane, bytes), bytes), result);
        });
        self.out.load(self.vector_of(element), Access::consecutive(results, bytes))
    }

    pub fn atomic(&mut self, value: Value, op: Op) -> Value {
        let (location, operands) = match op {
            Op::Atomic(_, location, a) => (location, [a, a]),
            Op::Replace(location, expected, new) => (location, [expected, new]),
            _ => unreachable!("{op:?} is not atomic"),
        };
        self.flush_stores();
        if matches!(location.memory, Memory::Buffer(it) if self.source.unshared.contains(&it)) {
            return self.unshared_atomic(value, location, operands);
        }
        self.remark(Cost::Atomic, Some(location.memory));
        let (access, [a, b]) = (self.access(location, false).0, operands.map(|it| self.vector(it)));
        let index = self.lane_indices(access);
        self.map_lanes(location.cell.register(), [index, a, b], |this, [index, a, b]| {
            let (address, ty) = (this.lane_address(access, index), this.out.ty(a));
            match op {
                Op::Atomic(Atomic::Add, ..) => this.out.define(ty, Op::FetchAdd(address, a)),
                Op::Atomic(update, ..) => this.update(address, update, a),
                _ => this.out.define(ty, Op::CompareExchange(address, a, b)),
            }
        })
    }

    /// Updates a scalar until no other thread gets in between, and gives the old value.
    fn update(&mut self, address: Address, update: Atomic, operand: Value) -> Value {
        let element = self.out.element(operand);
        let integer = if element.bits() == 32 { Type::I32 } else { Type::I64 };
        let recast = |this: &mut Self, it, to| {
            if element == integer { it } else { this.out.convert(Convert::Bitcast, it, to) }
        };
        let first =
            self.out.load(Ty::scalar(integer), Access::single(address, (element.bits() / 8) as u8));
        let (seen, done) = (self.out.variable(Some(first)), self.out.open_block());
        let open = self.out.open_loop_of(seen);
        let expected = self.out.get(seen);
        let old = recast(self, expected, element);
        let new = self.updated(update, old, operand);
        let new = recast(self, new, integer);
        let is_unchanged = self.out.compare(Compare::Eq, new, expected);
        self.out.jump_if(is_unchanged, done);
        let found =
            self.out.define(Ty::scalar(integer), Op::CompareExchange(address, expected, new));
        self.out.set(seen, found);
        let has_worked = self.out.compare(Compare::Eq, found, expected);
        self.out.jump_if(has_worked, done);
        self.out.close_loop(open);
        self.out.close_block();
        recast(self, self.out.get(seen), element)
    }

    pub fn updated(&mut self, update: Atomic, old: Value, operand: Value) -> Value {
        match update {
            Atomic::Exchange => operand,
            Atomic::Add => self.out.add(old, operand),
            Atomic::FAdd => self.out.binary(Binary::FAdd, old, operand),
            Atomic::And => self.out.and(old, operand),
            Atomic::Or => self.out.or(old, operand),
            Atomic::Xor => self.out.binary(Binary::Xor, old, operand),
            Atomic::MinU => self.out.extreme(Special::MinU, old, operand),
            Atomic::MaxU => self.out.extreme(Special::MaxU, old, operand),
            Atomic::MinS => self.out.extreme(Special::MinS, old, operand),
            Atomic::MaxS => self.out.extreme(Special::MaxS, old, operand),
        }
    }
}
