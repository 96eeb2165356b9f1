//! Atomics on every primitive type, built from the IR's atomics on 32- and 64-bit words.

use super::team_region::word_for;
use super::{MemoryPlace, MemoryRegion, Place};
use crate::code::{Flow, Register};
use crate::number::{Scalar, U32, U64, unsigned};
use omp_front::{Primitive, Type};
use omp_ir::{Address, Atomic, Capabilities, Cell, Op};

/// Adding an `f32` of this size or more neither gives a subnormal nor is changed by one, so it is
/// exact even where the hardware's atomic flushes them.
const LEAST_NATIVE_ADDEND: f64 = f32::MIN_POSITIVE as f64 * (1 << 26) as f64;

/// How an atomic operation computes the new value from the old.
#[derive(Clone, Copy)]
pub enum AtomicOp<'f, 'a> {
    Nothing,
    Swap(Scalar<'a>),
    Add(Scalar<'a>),
    And(Scalar<'a>),
    Or(Scalar<'a>),
    Xor(Scalar<'a>),
    Min(Scalar<'a>),
    Max(Scalar<'a>),
    CompareExchange { expected: Scalar<'a>, new: Scalar<'a> },
    With(&'f dyn Fn(Scalar<'a>) -> Flow<Scalar<'a>>),
}

impl<'a> AtomicOp<'_, 'a> {
    fn apply(self, old: Scalar<'a>) -> Flow<Scalar<'a>> {
        Ok(match self {
            Self::Nothing => old,
            Self::Swap(new) => new,
            Self::Add(operand) => old + operand,
            Self::And(operand) => old & operand,
            Self::Or(operand) => old | operand,
            Self::Xor(operand) => old ^ operand,
            Self::Min(operand) => old.min(operand),
            Self::Max(operand) => old.max(operand),
            Self::CompareExchange { expected, new } => old.equals(expected).select(new, old),
            Self::With(new) => new(old)?,
        })
    }
}

impl<'a> Place<'a> {
    /// Updates a primitive indivisibly, and gives its old value.
    pub fn atomically(&self, update: AtomicOp<'_, 'a>, device: &Capabilities) -> Flow<Scalar<'a>> {
        let old = self.access(&|place| match place {
            Self::Memory(memory @ MemoryPlace { ty: Type::Primitive(ty), .. })
                if memory.is_shared() =>
            {
                AtomicWord::around(memory, *ty).update(update, device).map(Into::into)
            }
            _ => {
                let old = place.load()?.scalar()?;
                place.store(update.apply(old)?.into()).map(|()| old.into())
            }
        });
        old?.scalar()
    }
}

/// The aligned 32- or 64-bit word that contains a primitive.
struct AtomicWord<'a> {
    address: Address,
    /// A zero of the word's type.
    zero: Scalar<'a>,
    ty: Primitive,
    /// The position of the primitive's lowest bit.
    shift: Scalar<'a>,
}

impl<'a> AtomicWord<'a> {
    fn around(memory: &MemoryPlace<'a>, ty: Primitive) -> Self {
        let code = memory.offset.code;
        let zero = code.constant(word_for(ty), 0);
        match memory.region {
            // The aligned word lies in the same allocation.
            MemoryRegion::Buffer(buffer) if ty.bytes() < 4 => {
                let byte = (code.op(U32, Op::Misalignment(buffer)) + memory.offset.cast(U32)) & 3;
                let offset = (memory.offset - byte.cast(U64)).id;
                let address = Address::Buffer { buffer, offset, cell: Cell::I32 };
                Self { address, zero, ty, shift: byte * 8 }
            }
            _ => Self { address: memory.address(zero.ty), zero, ty, shift: zero },
        }
    }

    /// The word with `value` in its place, and zeros around it.
    fn placed(&self, value: Scalar<'a>) -> Scalar<'a> {
        value.bits().cast(self.zero.ty) << self.shift
    }

    /// A mask of the word's bits outside the primitive.
    fn neighbours(&self) -> Scalar<'a> {
        !self.placed(self.zero.code.constant(unsigned(8 * self.ty.bytes() as u32), u64::MAX))
    }

    fn extract(&self, word: Scalar<'a>) -> Scalar<'a> {
        ((word & !self.neighbours()) >> self.shift).reinterpret(self.ty)
    }

    fn atomic(&self, op: Atomic, operand: Scalar<'a>) -> Flow<Scalar<'a>> {
        self.zero.code.op_once(self.zero.ty, Op::Atomic(op, self.address, operand.id))
    }

    fn compare_exchange(&self, expected: Scalar<'a>, new: Scalar<'a>) -> Flow<Scalar<'a>> {
        let op = Op::CompareExchange { address: self.address, expected: expected.id, new: new.id };
        self.zero.code.op_once(self.zero.ty, op)
    }

    fn update(&self, update: AtomicOp<'_, 'a>, device: &Capabilities) -> Flow<Scalar<'a>> {
        let fills = self.ty.bytes() >= 4;
        let is_native = fills && matches!(self.ty, Primitive::Int { .. });
        let old = match update {
            AtomicOp::Nothing => self.atomic(Atomic::Or, self.zero),
            AtomicOp::And(it) => self.atomic(Atomic::And, self.placed(it) | self.neighbours()),
            AtomicOp::Or(it) => self.atomic(Atomic::Or, self.placed(it)),
            AtomicOp::Xor(it) => self.atomic(Atomic::Xor, self.placed(it)),
            AtomicOp::Swap(it) if fills => self.atomic(Atomic::Exchange, self.placed(it)),
            AtomicOp::Add(it) if is_native => self.atomic(Atomic::Add, it),
            AtomicOp::Min(it) if is_native => {
                self.atomic(if it.is_signed() { Atomic::MinS } else { Atomic::MinU }, it)
            }
            AtomicOp::Max(it) if is_native => {
                self.atomic(if it.is_signed() { Atomic::MaxS } else { Atomic::MaxU }, it)
            }
            AtomicOp::CompareExchange { expected, new } if is_native => {
                self.compare_exchange(expected, new)
            }
            AtomicOp::Add(it) if it.is_float() => self.add_float(it, device),
            _ => self.retry(update),
        };
        Ok(self.extract(old?))
    }

    fn add_float(&self, addend: Scalar<'a>, device: &Capabilities) -> Flow<Scalar<'a>> {
        let (code, is_double) = (addend.code, addend.ty == Primitive::F64);
        let (Address::Buffer { buffer, offset, .. }, true) =
            (self.address, device.atomic_fadd[usize::from(is_double)])
        else {
            return self.retry(AtomicOp::Add(addend));
        };
        let cell = if is_double { Cell::F64 } else { Cell::F32 };
        let op = Op::Atomic(Atomic::FAdd, Address::Buffer { buffer, offset, cell }, addend.id);
        let native = || code.op_once(addend.ty, op).map(Scalar::bits);
        if is_double {
            return native();
        }
        let is_exact = addend.abs().at_least(addend.float(LEAST_NATIVE_ADDEND));
        let emulated = || self.retry(AtomicOp::Add(addend)).map(Into::into);
        code.branch(is_exact, || native().map(Into::into), emulated)?.scalar()
    }

    /// Applies `update` in a compare-and-swap loop, and gives the old word.
    fn retry(&self, update: AtomicOp<'_, 'a>) -> Flow<Scalar<'a>> {
        let code = self.zero.code;
        let seen = Register::holding(self.atomic(Atomic::Or, self.zero)?);
        code.repeat(|done| {
            let old = seen.get();
            let new = old & self.neighbours() | self.placed(update.apply(self.extract(old))?);
            code.when(new.equals(old), || code.leave(done))?;
            seen.set(self.compare_exchange(old, new)?);
            code.when(seen.get().equals(old), || code.leave(done))
        })?;
        Ok(seen.get())
    }
}
