//! Literals, constants and statics.

use super::{CodeOrigin, Frame};
use crate::Cause;
use crate::code::{Flow, Stop};
use crate::memory::{Place, Value};
use crate::number::{I32, Scalar};
use omp_front::{Fact, Primitive, Type};
use omp_syntax::{Literal, Slot, Typing};

/// The most primitives in a user's constant array that is kept in private memory. A larger one goes
/// in a read-only buffer.
const MAX_IN_REGISTERS: usize = 16;

impl<'a> Frame<'a> {
    pub fn literal(&self, literal: &Literal, typing: Typing) -> Flow<Scalar<'a>> {
        let ty = match typing {
            Typing::Evident => Primitive::Bool,
            Typing::Exact(slot) => self.primitive(slot)?,
            Typing::CastTo(slot) => match (literal, self.primitive(slot)?) {
                (Literal::Int(_), ty @ Primitive::Int { .. })
                | (Literal::Float(_), ty @ Primitive::F32) => ty,
                (Literal::Int(_), _) => I32,
                (Literal::Float(_), _) => Primitive::F64,
                (Literal::Bool(_), _) => Primitive::Bool,
            },
        };
        self.literal_of(literal, ty)
    }

    pub fn literal_of(&self, literal: &Literal, ty: Primitive) -> Flow<Scalar<'a>> {
        let float = |text: &str| match ty {
            Primitive::F32 => text.parse().ok().map(|number: f32| number.to_bits().into()),
            _ => text.parse().ok().map(f64::to_bits),
        };
        let bits = match literal {
            Literal::Bool(truth) => Some(u64::from(*truth)),
            Literal::Int(bits) => Some(*bits),
            Literal::Float(text) => float(text),
        };
        Ok(self.code.constant(ty, bits.ok_or_else(Stop::mismatch)?))
    }

    pub fn primitive(&self, slot: Slot) -> Flow<Primitive> {
        if let Type::Primitive(ty) = self.ty(slot) { Ok(ty) } else { Err(Stop::mismatch()) }
    }

    pub fn constant(&self, slot: Slot) -> Flow<Place<'a>> {
        if let Some(place) = self.callable.constants.borrow().get(&slot) {
            return Ok(place.clone());
        }
        let Fact::Constant(evaluate) = self.fact(slot) else {
            unreachable!("the slot holds a constant")
        };
        // The math library reads its tables only on rare paths, so they always go in buffers, which
        // cost a thread no setup.
        let small = if self.origin == CodeOrigin::User { MAX_IN_REGISTERS } else { 0 };
        let constant = evaluate();
        if constant.needs_drop {
            return Err(Cause::Drop.into());
        }
        let place = self.kernel.inputs.constant(&constant, small)?;
        self.callable.constants.borrow_mut().insert(slot, place.clone());
        Ok(place)
    }

    /// `None` of the slot's type. A plain payload is filled with zeros, so that it prints with the
    /// same layout as a `Some`.
    pub fn none(&self, slot: Slot) -> Value<'a> {
        let zeros = Value::from_words(&self.ty(slot), &mut || self.code.usize(0));
        zeros.filter(|it| matches!(it, Value::Option(..))).unwrap_or_else(|| Value::none(self.code))
    }
}
