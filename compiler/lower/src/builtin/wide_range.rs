//! Ranges of 128-bit integers.

use super::BuiltInCall;
use super::traversal::ItemHandler;
use crate::code::{Flow, Register, Stop};
use crate::language::Frame;
use crate::memory::{RecordShape, Value};
use crate::number::{Scalar, Wide};
use omp_syntax::Operator;

struct Bounds<'a> {
    start: Option<Wide<'a>>,
    end: Option<Wide<'a>>,
    inclusive: bool,
}

impl<'a> Bounds<'a> {
    fn of(range: &Value<'a>) -> Option<Self> {
        let Value::Record(RecordShape::Range { inclusive }, bounds) = range else { return None };
        let (start, end) = (Wide::of(&bounds[0]), Wide::of(&bounds[1]));
        start.or(end).map(|_| Self { start, end, inclusive: *inclusive })
    }

    fn contains(&self, number: Wide<'a>) -> Scalar<'a> {
        let always = number.low.code.bool(true);
        let is_under =
            |end: Wide<'a>| if self.inclusive { !end.below(number) } else { number.below(end) };
        self.start.map_or(always, |start| !number.below(start)) & self.end.map_or(always, is_under)
    }
}

pub fn is_wide_range(value: &Value<'_>) -> bool {
    Bounds::of(value).is_some()
}

impl<'a> Frame<'a> {
    pub(super) fn wide_range_method(
        &self,
        range: Value<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let bounds = Bounds::of(&range).ok_or_else(Stop::mismatch)?;
        let contains =
            |number: Option<_>| Ok(bounds.contains(number.ok_or_else(|| call.unknown())?));
        match call.name {
            "contains" => contains(Wide::of(&call.value(0)?.direct()?)).map(Value::from),
            "is_empty" => contains(bounds.start).map(|it| (!it).into()),
            _ => self.iterator_method(self.iterator(range)?, call),
        }
    }

    /// Runs `body` on each number of `range`.
    pub(super) fn count_wide(
        &self,
        range: &Value<'a>,
        is_reversed: bool,
        body: ItemHandler<'_, 'a>,
    ) -> Flow<()> {
        let (code, bounds) = (self.code, Bounds::of(range).ok_or_else(Stop::mismatch)?);
        let start = bounds.start.ok_or_else(Stop::mismatch)?;
        let one = start.like(1);
        let last = bounds.end.map(|end| end - start.like(u128::from(!bounds.inclusive)));
        let (first, last) = match last {
            Some(last) if is_reversed => (last, Some(start)),
            _ => (start, last),
        };
        let (next, goes_on) =
            (Value::from(first).temporary(code)?, Register::holding(bounds.contains(start)));
        self.note_open_loop();
        code.repeat(|done| {
            code.when(!goes_on.get(), || code.leave(done))?;
            let number = Wide::of(&next.load()?).ok_or_else(Stop::mismatch)?;
            next.store(match last {
                Some(last) => {
                    goes_on.set(!number.equals(last));
                    Value::from(if is_reversed { number - one } else { number + one })
                }
                None => self.wide_arithmetic(Operator::Add, number, one.into())?,
            })?;
            body(number.into())
        })
    }
}
