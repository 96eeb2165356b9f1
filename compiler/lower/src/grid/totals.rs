//! The built-in operators on each kind of total.

use super::update::{ShareUpdate, UpdateStep};
use super::{ThreadShare, is_leafwise};
use crate::code::{Code, Flow, Scalars};
use crate::language::Frame;
use crate::memory::Value;
use crate::number::{Combine, Wide};
use crate::{Cause, Combiner, SerialDependence};
use omp_front::{RecordKind, Type};
use omp_syntax::Operator;

/// What an operator other than `combine` means on a total's primitives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TotalKind {
    Primitive,
    /// A 128-bit integer, with a carry between its halves.
    Wide,
    /// A tuple, whose earlier members decide a comparison.
    Tuple,
    /// A complex number, whose product mixes its parts.
    Complex,
    /// One of glam's types or a `Wrapping`, whose parts are combined one by one.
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
            _ if record.name.starts_with("num_complex::") => Self::Complex,
            _ if record.name.starts_with("glam::") || wraps(ty) => Self::Vector,
            _ => Self::Own,
        }
    }

    /// Whether `combiner` on a `ty` is the type's own `+=`.
    pub fn is_own_sum(combiner: Combiner, ty: &Type) -> bool {
        combiner != Combiner::User && Self::of(ty) == Self::Own
    }
}

/// Whether `ty` is std's `Wrapping`, whose sums never overflow.
pub fn wraps(ty: &Type) -> bool {
    ty.as_record().is_some_and(|record| record.name.starts_with("core::num::wrapping::Wrapping<"))
}

/// The value of a `ty` that changes nothing.
pub fn identity<'a>(code: &'a Code, combiner: Combiner, ty: &Type) -> Scalars<'a> {
    let zeros = ty.leaves().into_iter().map(|leaf| code.constant(leaf, 0));
    match (TotalKind::of(ty), ty) {
        (TotalKind::Own, _) => zeros.collect(),
        (TotalKind::Complex, _) => {
            zeros.zip([combiner, Combiner::Sum]).map(|(zero, it)| it.identity(zero)).collect()
        }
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
            (TotalKind::Complex, _)
                if let (Combiner::Product, &[p, q], &[r, s]) = (combiner, &a[..], &b[..]) =>
            {
                Ok(vec![p * r - q * s, p * s + q * r])
            }
            (TotalKind::Primitive | TotalKind::Complex | TotalKind::Vector, _) => {
                Ok(combiner.apply_to_leaves(a, b))
            }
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

    /// Whether all bits of `leaves` are evidently zero.
    pub fn are_zeros(&self, leaves: &Scalars<'a>) -> bool {
        leaves.iter().all(|&leaf| self.code.evident_bits(leaf) == Some(0))
    }

    /// Demands a run in order, unless `update` adds a value of the share's own type by a leafwise
    /// `+=`. That function is then remembered, to join the parts.
    pub(super) fn note_own_addition(
        &self,
        share: &ThreadShare<'a>,
        update: &ShareUpdate<'_>,
    ) -> Flow<()> {
        let name = |ty: &Type| ty.as_record().map(|record| record.name);
        if let [(step @ UpdateStep::Operation(operation), _)] = update.steps[..]
            && (operation.operator, operation.assigns, share.scanned)
                == (Operator::Add, true, false)
            && let Some(function) = self.declared(self.step_callee(step), "Add")?
            && let Some(operand) = self.enter(function, self.origin, "Add")?.parameter_type(1)
            && name(&operand) == name(&share.ty)
            && is_leafwise(function, &share.ty)
        {
            share.addition.set(Some(function));
            return Ok(());
        }
        self.in_order_unless(false, SerialDependence::OwnSum)
    }

    /// Joins two parts of a sum of the program's own type, as the body adds a term.
    pub(super) fn add_as_declared(
        &self,
        share: &ThreadShare<'a>,
        a: Scalars<'a>,
        b: Scalars<'a>,
    ) -> Flow<Scalars<'a>> {
        let function = share.addition.get().ok_or(Cause::NeedsOrder(SerialDependence::OwnSum))?;
        self.add_assigned(function, &share.ty, a, b)
    }
}
