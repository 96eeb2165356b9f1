//! The built-in operators on each kind of total.

use super::ThreadShare;
use super::update::{ShareUpdate, UpdateStep};
use crate::code::{Code, Flow, Scalars};
use crate::language::{CodeOrigin, Frame};
use crate::memory::Value;
use crate::number::{Combine, Wide};
use crate::{Cause, Combiner, SerialDependence};
use omp_front::{Describe, Primitive, RecordKind, Type};
use omp_syntax::Operator;

/// The crates whose numbers are added and compared part by part.
const CRATES_OF_VECTORS: [&str; 2] = ["num_complex::", "glam::"];

/// What an operator other than `combine` means on a total's primitives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TotalKind {
    Primitive,
    /// A 128-bit integer, with a carry between its halves.
    Wide,
    /// A tuple, whose earlier members decide a comparison.
    Tuple,
    /// A number of another crate's, which may have several parts.
    Vector,
    /// A type of the program's, which only its own `+=` can add.
    Own,
}

impl TotalKind {
    pub fn of(ty: &Type) -> Self {
        let Type::Record(record) = ty else {
            return if matches!(ty, Type::Primitive(_)) { Self::Primitive } else { Self::Own };
        };
        match record.kind {
            RecordKind::Wide { .. } => Self::Wide,
            RecordKind::Tuple => Self::Tuple,
            _ if CRATES_OF_VECTORS.iter().any(|it| record.name.starts_with(it)) => Self::Vector,
            _ if wraps(ty) => Self::Vector,
            _ => Self::Own,
        }
    }

    /// Whether `combiner` on a `ty` is the type's own `+=`.
    pub fn is_own_sum(combiner: Combiner, ty: &Type) -> bool {
        combiner != Combiner::User && Self::of(ty) == Self::Own
    }
}

/// The function with which the body adds a value to a total of the same type.
#[derive(Clone, Copy)]
pub struct OwnAddition {
    function: Describe,
    /// Whether it is `+=`, and not `+`.
    assigns: bool,
    /// Whether it takes the term by reference.
    borrows: bool,
}

/// Whether `ty` is std's `Wrapping`, whose sums never overflow.
pub fn wraps(ty: &Type) -> bool {
    ty.as_record().is_some_and(|record| record.name.starts_with("core::num::wrapping::Wrapping<"))
}

/// Whether a part of a sum of this type could overflow, and the whole not, or the reverse.
pub fn has_integers(ty: &Type) -> bool {
    ty.leaves().iter().any(|leaf| matches!(leaf, Primitive::Int { .. }))
}

/// The value of a `ty` that changes nothing. A vector's is not found here.
pub fn identity<'a>(code: &'a Code, combiner: Combiner, ty: &Type) -> Scalars<'a> {
    let zeros = ty.leaves().into_iter().map(|leaf| code.constant(leaf, 0));
    match (TotalKind::of(ty), ty) {
        (TotalKind::Own, _) => zeros.collect(),
        (TotalKind::Tuple, Type::Record(tuple)) => {
            tuple.fields.iter().flat_map(|member| identity(code, combiner, &member.ty)).collect()
        }
        _ if let Some(is_signed) = Wide::signedness(ty) => {
            let zero = Wide::from_scalar(code.usize(0), is_signed);
            let wide = match combiner {
                Combiner::Product => zero.like(1),
                Combiner::Min => !zero.least(),
                Combiner::Max => zero.least(),
                Combiner::BitAnd => !zero,
                _ => zero,
            };
            vec![wide.low, wide.high]
        }
        _ => zeros.map(|zero| combiner.identity(zero)).collect(),
    }
}

/// `-leaves`, for a total that a number's `-` applies to.
pub fn negated<'a>(ty: &Type, leaves: Scalars<'a>) -> Scalars<'a> {
    match wide(ty, &leaves).map(|it| it.like(0) - it) {
        Some(wide) => vec![wide.low, wide.high],
        None => leaves.into_iter().map(|leaf| -leaf).collect(),
    }
}

fn wide<'a>(ty: &Type, leaves: &Scalars<'a>) -> Option<Wide<'a>> {
    Wide::signedness(ty).map(|is_signed| Wide { low: leaves[0], high: leaves[1], is_signed })
}

impl<'a> Frame<'a> {
    /// Combines two values of a `ty` that is not the program's own. Integers wrap.
    pub fn combine_built_in(
        &self,
        (combiner, ty): (Combiner, &Type),
        a: Scalars<'a>,
        b: Scalars<'a>,
    ) -> Flow<Scalars<'a>> {
        match (TotalKind::of(ty), wide(ty, &a).zip(wide(ty, &b))) {
            (TotalKind::Primitive | TotalKind::Vector, _) => Ok(combiner.apply_to_leaves(a, b)),
            (TotalKind::Own, _) => Err(Cause::NeedsOrder(SerialDependence::OwnSum).into()),
            _ if matches!(combiner, Combiner::Min | Combiner::Max) => {
                let (a, b) = (Value::from_leaves(ty, a)?, Value::from_leaves(ty, b)?);
                self.extreme(combiner == Combiner::Max, a, b)?.leaves()
            }
            (_, Some((a, b))) if combiner == Combiner::Sum => Value::from(a + b).leaves(),
            (_, Some((a, b))) if combiner == Combiner::Product => Value::from(a * b).leaves(),
            _ => Ok(combiner.apply_to_leaves(a, b)),
        }
    }

    /// Demands a run in order, unless a sum of the program's type `ty` may be computed in parts.
    pub fn admit_own_sum(&self, ty: &Type, is_scanned: bool) -> Flow<()> {
        let default = || self.default_of(ty).and_then(Value::leaves);
        let is_zero = self.code.block(|| default().is_ok_and(|it| self.are_zeros(&it))).1;
        let splits = is_zero && !(self.checks_overflow() && has_integers(ty));
        self.in_order_unless(splits && !is_scanned, SerialDependence::OwnSum)
    }

    /// Whether all bits of `leaves` are evidently zero.
    pub fn are_zeros(&self, leaves: &Scalars<'a>) -> bool {
        leaves.iter().all(|&leaf| self.code.evident_bits(leaf) == Some(0))
    }

    /// Remembers how `update` adds a value of the share's own type, if it does.
    pub(super) fn note_own_addition(
        &self,
        share: &ThreadShare<'a>,
        update: &ShareUpdate<'_>,
    ) -> Flow<()> {
        self.admit_own_sum(&share.ty, share.scanned)?;
        let name = |ty: &Type| match ty {
            Type::Reference(referent) => referent.as_record().map(|record| record.name),
            _ => ty.as_record().map(|record| record.name),
        };
        for &(step, _) in &update.steps {
            if let UpdateStep::Operation(operation) = step
                && operation.operator == Operator::Add
                && let Some(function) = self.declared(self.step_callee(step), "Add")?
                && let Some(operand) = self.enter(function, self.origin, "Add")?.parameter_type(1)
                && name(&operand) == name(&share.ty)
                && (operation.assigns || update.steps.len() == 1)
            {
                let (assigns, borrows) = (operation.assigns, matches!(operand, Type::Reference(_)));
                share.addition.set(Some(OwnAddition { function, assigns, borrows }));
            }
        }
        Ok(())
    }

    /// Joins two parts of a sum of the program's own type, as the body adds a term.
    pub(super) fn add_as_declared(
        &self,
        share: &ThreadShare<'a>,
        a: Scalars<'a>,
        b: Scalars<'a>,
    ) -> Flow<Scalars<'a>> {
        let OwnAddition { function, assigns, borrows } =
            share.addition.get().ok_or(Cause::NeedsOrder(SerialDependence::OwnSum))?;
        let (a, b) = (Value::from_leaves(&share.ty, a)?, Value::from_leaves(&share.ty, b)?);
        let b = if borrows { b.borrowed(self.code)? } else { b };
        let add = self.enter(function, CodeOrigin::User, "Add")?;
        if !assigns {
            return add.run(vec![a, b])?.leaves();
        }
        let total = a.temporary(self.code)?;
        add.run(vec![Value::Reference(total.clone()), b])?;
        total.load()?.leaves()
    }
}
