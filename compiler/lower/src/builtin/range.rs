//! `contains` and `is_empty` on a range of any type that kernels can compare.

use super::BuiltInCall;
use crate::code::{Flow, Stop};
use crate::language::{Frame, PARTIAL_ORDER};
use crate::memory::Value;
use crate::number::Scalar;
use omp_syntax::Operator;

/// A missing bound is `()`.
fn is_missing(bound: &Value<'_>) -> bool {
    matches!(bound, Value::Record(shape, fields) if shape.is_tuple() && fields.is_empty())
}

impl<'a> Frame<'a> {
    /// Makes std's comparisons in std's order, since a marked `partial_cmp` may panic.
    pub(super) fn range_test(
        &self,
        bounds: &[Value<'a>],
        inclusive: bool,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Scalar<'a>> {
        let (code, [start, end]) = (self.code, [&bounds[0], &bounds[1]]);
        if is_missing(start) && is_missing(end) {
            return Err(Stop::construct("test a range of `()`", "compare the values with `<`"));
        }
        let holds = |a, operator, b| Ok(self.compare(PARTIAL_ORDER, a, b)?.satisfies(operator));
        let under = if inclusive { Operator::Le } else { Operator::Lt };
        if call.name == "is_empty" {
            return holds(start.clone(), under, end.clone()).map(|it| !it);
        }
        let item = call.value(0)?;
        if let Value::Scalar(number) = item.clone().direct()?
            && bounds.iter().all(|it| is_missing(it) || matches!(it, Value::Scalar(_)))
        {
            return Ok(number.is_within(start.bound(), end.bound(), inclusive));
        }
        let has_started = match is_missing(start) {
            true => code.bool(true),
            false => holds(start.clone().borrowed(code)?, Operator::Le, item.clone())?,
        };
        match is_missing(end) {
            true => Ok(has_started),
            false => code.and(has_started, || holds(item, under, end.clone().borrowed(code)?)),
        }
    }
}
