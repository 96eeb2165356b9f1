//! `<` and `cmp` on values of any type.

use super::Frame;
use super::traits::{Derivable, ORDER};
use crate::code::{Flow, RegisterList, Stop};
use crate::memory::{Place, Value};
use crate::number::{I32, Scalar, U32, Wide};
use omp_front::Type;
use omp_syntax::Operator;

/// How two values compare. None of the three holds if they are unordered, as with NaN.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub less: Scalar<'a>,
    pub equal: Scalar<'a>,
    pub greater: Scalar<'a>,
    /// `less | equal` and `greater | equal`, which numbers have in one operation.
    bounds: [Scalar<'a>; 2],
}

impl<'a> Comparison<'a> {
    fn new([less, equal, greater]: [Scalar<'a>; 3]) -> Self {
        Self { less, equal, greater, bounds: [less | equal, greater | equal] }
    }

    pub fn of(a: Scalar<'a>, b: Scalar<'a>) -> Self {
        Self {
            less: a.below(b),
            equal: a.equals(b),
            greater: a.above(b),
            bounds: [a.at_most(b), a.at_least(b)],
        }
    }

    fn flags(self) -> [Scalar<'a>; 3] {
        [self.less, self.equal, self.greater]
    }

    /// `next`, if the values are equal so far.
    pub fn then(self, next: Self) -> Self {
        let Self { less, equal, greater, .. } = self;
        Self::new([less | equal & next.less, equal & next.equal, greater | equal & next.greater])
    }

    pub fn satisfies(self, operator: Operator) -> Scalar<'a> {
        match operator {
            Operator::Lt => self.less,
            Operator::Le => self.bounds[0],
            Operator::Gt => self.greater,
            _ => self.bounds[1],
        }
    }

    pub fn is_ordered(self) -> Scalar<'a> {
        self.bounds[0] | self.greater
    }

    /// The discriminant of its `Ordering`.
    pub fn discriminant(self) -> Scalar<'a> {
        self.greater.cast(I32) - self.less.cast(I32)
    }
}

impl<'a> Frame<'a> {
    /// Whether `a < b`, by `Ord`.
    pub fn precedes(&self, a: Value<'a>, b: Value<'a>) -> Flow<Scalar<'a>> {
        Ok(self.compare(ORDER, a, b)?.less)
    }

    /// Compares as the trait `order` does.
    pub fn compare(&self, order: Derivable, a: Value<'a>, b: Value<'a>) -> Flow<Comparison<'a>> {
        let (code, record) = (self.code, self.compared_type(order, [&a, &b])?);
        let (a, b) = (self.compared(a)?, self.compared(b)?);
        let same = || Comparison::new([false, true, false].map(|it| code.bool(it)));
        if let Some(record) = record {
            if let Some(compare) = self.marked(order, &record)? {
                let arguments = vec![a.borrowed(code)?, b.borrowed(code)?];
                let result = self.enter(compare, self.origin, "partial_cmp")?.run(arguments)?;
                let Value::Option(is_ordered, Some(ordering)) = result else {
                    return Err(Stop::mismatch());
                };
                let ordering = ordering.scalar()?;
                return Ok(Comparison::new(
                    Comparison::of(ordering, ordering.like(0)).flags().map(|it| it & is_ordered),
                ));
            }
            order.require_derived(&Type::Record(record))?;
        }
        let pair = |a, b, is_first| match is_first {
            true => self.compare(order, a, b),
            false => self.compare_nested(order, a, b),
        };
        let in_turn = |a: Vec<Value<'a>>, b: Vec<Value<'a>>| {
            let each =
                (0..).zip(a.into_iter().zip(b)).map(|(position, (a, b))| pair(a, b, position == 0));
            Ok(each
                .collect::<Flow<Vec<_>>>()?
                .into_iter()
                .reduce(Comparison::then)
                .unwrap_or_else(same))
        };
        if let Some((a, b)) = Wide::of(&a).zip(Wide::of(&b)) {
            return Ok(Comparison::new([a.below(b), a.equals(b), b.below(a)]));
        }
        match (a, b) {
            (Value::Scalar(a), Value::Scalar(b)) if a.ty == b.ty => Ok(Comparison::of(a, b)),
            (Value::Vacant, _) | (_, Value::Vacant) => Ok(same()),
            (Value::Record(shape, a), Value::Record(_, b)) if shape.has_variants() => {
                let [first, second] =
                    [&a, &b].map(|it| it[0].clone().scalar().map(|it| it.cast(U32)));
                let (position, mut pairs) = (first?, (0..).zip(a.into_iter().zip(b).skip(1)));
                pairs.try_fold(Comparison::of(position, second?), |so_far, (variant, (a, b))| {
                    self.then_if(so_far, position.equals(variant), || self.compare(order, a, b))
                })
            }
            (Value::Record(shape, a), Value::Record(_, b)) => match shape.user_type() {
                Some(record) if record.name.starts_with("core::cmp::Reverse<") => in_turn(b, a),
                _ => in_turn(a, b),
            },
            (Value::Array(a), Value::Array(b)) if a.len() == b.len() => in_turn(a, b),
            (Value::Option(first, a), Value::Option(second, b)) => {
                match (Comparison::of(first, second), a.zip(b)) {
                    (variants, Some((a, b))) => {
                        self.then_if(variants, first, || self.compare(order, *a, *b))
                    }
                    (variants, None) => Ok(variants),
                }
            }
            (a, b) => self.compare_sequences(order, &a.referent(code)?, &b.referent(code)?),
        }
    }

    /// Compares parts that std might not get to, so the user's code must not run for them.
    fn compare_nested(&self, order: Derivable, a: Value<'a>, b: Value<'a>) -> Flow<Comparison<'a>> {
        self.require_derived_in(order, &a.clone().direct()?)?;
        self.compare(order, a, b)
    }

    fn then_if(
        &self,
        so_far: Comparison<'a>,
        condition: Scalar<'a>,
        next: impl FnOnce() -> Flow<Comparison<'a>>,
    ) -> Flow<Comparison<'a>> {
        let flags = RegisterList::holding(&so_far.flags());
        self.code.when(so_far.equal & condition, || next().map(|it| flags.set(&it.flags())))?;
        Ok(held(&flags))
    }

    fn compare_sequences(
        &self,
        order: Derivable,
        a: &Place<'a>,
        b: &Place<'a>,
    ) -> Flow<Comparison<'a>> {
        let (code, lengths) = (self.code, [a.len()?, b.len()?]);
        let flags = RegisterList::holding(&Comparison::of(lengths[0], lengths[1]).flags());
        code.labelled(|decided| {
            code.count(code.usize(0), lengths[0].min(lengths[1]), |index| {
                let [a, b] = [a, b].map(|it| Value::Reference(it.element(index)));
                let comparison = self.compare(order, a, b)?;
                code.when(!comparison.equal, || {
                    flags.set(&comparison.flags());
                    code.leave(decided)
                })
            })
        })?;
        Ok(held(&flags))
    }
}

fn held<'a>(flags: &RegisterList<'a>) -> Comparison<'a> {
    let flags = flags.get();
    Comparison::new([flags[0], flags[1], flags[2]])
}
