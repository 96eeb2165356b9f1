//! Evaluates an expression, by dispatching on its kind.

use super::{Frame, Intent};
use crate::code::{Flow, Stop};
use crate::memory::variant_named;
use crate::memory::{MemoryPlace, Place, RecordShape, Value};
use crate::number::Scalar;
use crate::number::Wide;
use crate::number::character::is_char;
use omp_front::Fact;
use omp_front::Type;
use omp_front::{Record, RecordKind};
use omp_syntax::Slot;
use omp_syntax::{Expr, Range, Struct};
use std::sync::Arc;

impl<'a> Frame<'a> {
    pub fn value(&self, expr: &Expr) -> Flow<Value<'a>> {
        if let Some(done) = self.accumulation(expr) {
            return done;
        }
        let code = self.code;
        match expr {
            Expr::Literal(literal, typing) => self.literal(literal, *typing),
            Expr::Local(_)
            | Expr::Capture(_)
            | Expr::Accumulator(_)
            | Expr::Constant(_)
            | Expr::Field(..)
            | Expr::Index(_)
            | Expr::Deref(_) => self.place(expr)?.load(),
            Expr::Borrow(inner) => self.place(inner).map(Value::Reference),
            Expr::BorrowMut(inner) => self.place_for(inner, Intent::Change).map(Place::lent),
            Expr::Operation(operation) => self.operation(operation),
            Expr::And(a, b) => code.and(self.scalar(a)?, || self.scalar(b)).map(Value::from),
            Expr::Or(a, b) => code.or(self.scalar(a)?, || self.scalar(b)).map(Value::from),
            Expr::Assign(target, source) => {
                let value = self.value(source)?;
                self.place_for(target, Intent::Change)?.store(value).map(|()| Value::UNIT)
            }
            Expr::Cast(inner, slot) => match self.ty(*slot) {
                ty if matches!(ty, Type::Primitive(_))
                    || Wide::signedness(&ty).is_some()
                    || is_char(&ty) =>
                {
                    self.cast(self.value(inner)?, &ty)
                }
                ty => self.coerce(self.value(inner)?, &ty),
            },
            Expr::Tuple(fields) => Ok(Value::Record(RecordShape::Tuple, self.values(fields)?)),
            Expr::Coerced(inner, slot) => match self.fact(*slot) {
                Fact::Uncoerced => self.value(inner),
                _ => self.value_as(inner, Some(*slot)),
            },
            Expr::Array(_) | Expr::Block(_) | Expr::If(..) | Expr::Match(..) | Expr::Loop(..) => {
                self.joined(expr, None)
            }
            Expr::Repeat(..) if let Some(array) = self.team_array(expr) => array,
            Expr::Repeat(element, slot) => {
                let element = self.value(element)?;
                self.array(self.ty(*slot), |_| Ok(element.clone()))
            }
            Expr::Struct(literal) => self.structure(literal),
            Expr::Range(range) => self.range(range),
            Expr::Some(payload) => Ok(Value::some(code, self.value(payload)?)),
            Expr::None(slot) => Ok(self.none(*slot)),
            Expr::Call(call) => self.call(call),
            Expr::Closure(closure) => self.closure(closure),
            Expr::CallClosure(closure, arguments) => {
                let closure = Value::Reference(self.place(closure)?);
                self.call_closure(&closure, self.values(arguments)?)
            }

            Expr::Let(pattern, source) => self
                .try_bind(pattern, &self.place_for(source, Intent::of([&**pattern]))?)
                .map(Value::from),

            Expr::For(looped) => self.for_loop(looped),
            Expr::Break(label, value) => self.break_with(*label, value),
            Expr::Continue(label) => self.continue_loop(*label),
            Expr::Return(value) => self.return_with(self.value(value)?),
            Expr::Try(attempt) => self.attempt(attempt),
            Expr::Panic(slot, arguments) => self.panic(*slot, arguments),
            Expr::Print(slot, arguments) => self.print(*slot, arguments),
        }
    }

    /// The value of `expr`, coerced to the slot's type. For an array, that is the elements' type.
    pub fn value_as(&self, expr: &Expr, ty: Option<Slot>) -> Flow<Value<'a>> {
        match expr {
            Expr::Array(_) | Expr::Block(_) | Expr::If(..) | Expr::Match(..) | Expr::Loop(..) => {
                self.joined(expr, ty)
            }
            _ => self.coerce_to(self.value(expr)?, ty),
        }
    }

    /// Evaluates an expression with several values, each of which is coerced before they meet.
    fn joined(&self, expr: &Expr, ty: Option<Slot>) -> Flow<Value<'a>> {
        match expr {
            Expr::Array(elements) => {
                let elements = elements.iter().map(|it| self.value_as(it, ty));
                elements.collect::<Flow<_>>().map(Value::Array)
            }
            Expr::Block(block) => self.block(block, ty),
            Expr::If(condition, then, otherwise) => self.code.branch(
                self.scalar(condition)?,
                || self.value_as(then, ty),
                || self.value_as(otherwise, ty),
            ),
            Expr::Match(scrutinee, arms) => {
                let intent = Intent::of(arms.iter().map(|arm| &arm.pattern));
                self.match_arms(&self.place_for(scrutinee, intent)?, arms, ty)
            }
            Expr::Loop(label, body) => self.endless_loop(*label, body, ty),
            _ => unreachable!("it has one value"),
        }
    }

    pub fn values(&self, exprs: &[Expr]) -> Flow<Vec<Value<'a>>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub fn scalar(&self, expr: &Expr) -> Flow<Scalar<'a>> {
        self.value(expr)?.scalar()
    }

    /// An array of type `ty`, with what `element` gives for each index in turn.
    pub fn array(
        &self,
        ty: Type,
        element: impl Fn(Scalar<'a>) -> Flow<Value<'a>>,
    ) -> Flow<Value<'a>> {
        match ty {
            _ if MemoryPlace::is_large(&ty) => {
                let memory = MemoryPlace::private(self.code, ty)?;
                let place = Place::Memory(memory.clone());
                place.for_each_index(|index| place.element(index).store(element(index)?))?;
                Ok(Value::Large(memory))
            }
            Type::Array(_, len) => {
                let elements = (0..len).map(|index| {
                    self.within_limits()?;
                    element(self.code.usize(index))
                });
                elements.collect::<Flow<_>>().map(Value::Array)
            }
            _ => Err(Stop::mismatch()),
        }
    }

    fn structure(&self, literal: &Struct) -> Flow<Value<'a>> {
        let Type::Record(record) = self.ty(literal.ty) else { return Err(Stop::mismatch()) };
        self.require_no_drop(literal.ty)?;
        if !matches!(record.kind, RecordKind::Variants(_)) {
            return Ok(Value::Record(
                RecordShape::Described(record.clone()),
                self.fields(literal, &record)?,
            ));
        }
        let position = variant_named(&record, &literal.name)?;
        let variant = record.fields[1 + position].ty.as_record().ok_or_else(Stop::mismatch)?;
        Ok(Value::variant(self.code, &record, position, self.fields(literal, variant)?))
    }

    fn fields(&self, literal: &Struct, record: &Arc<Record>) -> Flow<Vec<Value<'a>>> {
        let shape = RecordShape::Described(record.clone());
        let mut fields = vec![None; record.fields.len()];
        for field in &literal.fields {
            let hidden = || crate::Cause::HostField(field.name.clone(), record.name);
            let position = shape.position(&field.name).ok_or_else(hidden)?;
            let ty = &record.fields[position].ty;
            fields[position] = Some(self.coerce(self.value(&field.value)?, ty)?);
        }
        let rest = literal.rest.as_ref().map(|rest| self.place(rest)).transpose()?;
        let fields = fields.into_iter().enumerate().map(|(position, field)| match field {
            Some(value) => Ok(value),
            None => rest.as_ref().ok_or_else(Stop::mismatch)?.field(position).load(),
        });
        fields.collect()
    }

    fn range(&self, range: &Range) -> Flow<Value<'a>> {
        let bound =
            |bound: &Option<Expr>| bound.as_ref().map_or(Ok(Value::UNIT), |it| self.value(it));
        let bounds = vec![bound(&range.start)?, bound(&range.end)?];
        Ok(Value::Record(RecordShape::Range { inclusive: range.inclusive }, bounds))
    }
}
