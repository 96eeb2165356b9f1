//! Literals, constants and statics.

use super::{CodeOrigin, Frame};
use crate::Cause;
use crate::code::{Flow, Stop};
use crate::memory::{Place, Value};
use crate::number::Wide;
use crate::number::character::{char_of, code_of};
use crate::number::{I32, Scalar};
use omp_front::{Fact, Primitive, Type};
use omp_syntax::{Literal, Slot, Typing};

/// The most primitives in a user's constant array that is kept in private memory. A larger one goes
/// in a read-only buffer.
const MAX_IN_REGISTERS: usize = 16;

impl<'a> Frame<'a> {
    pub fn literal(&self, literal: &Literal, typing: Typing) -> Flow<Value<'a>> {
        let ty = match typing {
            Typing::Evident => Type::Primitive(Primitive::Bool),
            Typing::Exact(slot) => self.ty(slot),
            Typing::CastTo(slot) => match (literal, self.ty(slot)) {
                (
                    Literal::Int(_),
                    ty @ (Type::Primitive(Primitive::Int { .. }) | Type::Record(_)),
                )
                | (Literal::Float(_), ty @ Type::Primitive(Primitive::F32)) => ty,
                (Literal::Int(_), _) => Type::Primitive(I32),
                (Literal::Float(_), _) => Type::Primitive(Primitive::F64),
                (Literal::Bool(_), _) => Type::Primitive(Primitive::Bool),
            },
        };
        self.literal_like(literal, Value::zeros(self.code, &ty).ok_or_else(Stop::mismatch)?)
    }

    /// A literal of the type of the number `like`.
    pub fn literal_like(&self, literal: &Literal, like: Value<'a>) -> Flow<Value<'a>> {
        match (Wide::of(&like), literal) {
            (Some(like), &Literal::Int(bits)) => Ok(like.like(bits).into()),
            _ if let Some(code) = code_of(&like) => self.literal_of(literal, code.ty).map(char_of),
            _ => self.literal_of(literal, like.scalar()?.ty).map(Value::from),
        }
    }

    fn literal_of(&self, literal: &Literal, ty: Primitive) -> Flow<Scalar<'a>> {
        let float = |text: &str| match ty {
            Primitive::F32 => text.parse().ok().map(|number: f32| number.to_bits().into()),
            _ => text.parse().ok().map(f64::to_bits),
        };
        let bits = match literal {
            Literal::Bool(truth) => Some(u64::from(*truth)),
            Literal::Int(bits) => Some(*bits as u64),
            Literal::Float(text) => float(text),
        };
        Ok(self.code.constant(ty, bits.ok_or_else(Stop::mismatch)?))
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
        Value::zeros(self.code, &self.ty(slot)).unwrap_or_else(|| Value::none(self.code))
    }
}
