//! The methods that consume an iterator, such as `sum`, `fold` and `find`.

use super::iterator::involves;
use super::zip::has_open_range;
use super::{AdapterKind, BuiltInCall};
use crate::code::{Flow, Register, Stop};
use crate::language::Frame;
use crate::memory::{RecordShape, Value};
use crate::number::{I32, Wide};
use omp_front::Callee;
use omp_syntax::Operator;

/// Whether `count` must produce every item, because that can panic or run user code, or because the
/// length isn't known.
fn makes_items_to_count(items: &Value<'_>) -> bool {
    has_open_range(items) || involves(items, |it| it.is_ordered() || it == AdapterKind::Cloned)
}

impl<'a> Frame<'a> {
    pub(super) fn consume(&self, items: &Value<'a>, call: &BuiltInCall<'_, 'a>) -> Flow<Value<'a>> {
        let code = self.code;
        let test = |item| self.apply(&call.value(0)?, vec![item])?.scalar();
        match call.name {
            "for_each" => {
                self.fold(items, Value::UNIT, |_, item| self.apply(&call.value(0)?, vec![item]))
            }
            "fold" => self.fold(items, call.value(0)?, |so_far, item| {
                self.apply(&call.value(1)?, vec![so_far, item])
            }),
            "count" if !makes_items_to_count(items) => {
                let extent = self.extent(items)?.ok_or_else(Stop::mismatch)?;
                let overflows = extent.has_more.unwrap_or(code.bool(false));
                self.fail_if(overflows, "count overflowed usize", &[])?;
                Ok(extent.count.into())
            }
            "count" => {
                self.fold(items, code.usize(0).into(), |count, _| Ok((count.scalar()? + 1).into()))
            }
            "sum" | "product" if let Callee::Foreign(owner) = self.callee(call.syntax.callee) => {
                self.foreign_total(owner, items, call)
            }
            "sum" | "product" => {
                let (start, operator) = match call.name {
                    "sum" => (code.constant(I32, 0), Operator::Add),
                    _ => (code.constant(I32, 1), Operator::Mul),
                };
                let start = match self.cast(start.into(), &call.result)? {
                    Value::Scalar(zero) if operator == Operator::Add => (-zero).into(),
                    start => start,
                };
                self.fold(items, start, |so_far, item| match item.direct()? {
                    // An enum would go to a user's `impl`.
                    item @ Value::Record(..) if Wide::of(&item).is_none() => Err(call.unknown()),
                    item => self.calculate(operator, so_far, item),
                })
            }
            "try_fold" | "try_for_each" => code.join(|failed| {
                let (function, start) = match call.name {
                    "try_fold" => (call.value(1)?, Some(call.value(0)?)),
                    _ => (call.value(0)?, None),
                };
                let total =
                    self.fold(items, start.clone().unwrap_or(Value::UNIT), |so_far, item| {
                        let arguments =
                            start.iter().map(|_| so_far.clone()).chain([item]).collect();
                        let step = self.apply(&function, arguments)?.temporary(code)?;
                        let (goes_on, payload) = step.success()?;
                        code.when(!goes_on, || failed.leave(step.load()?))?;
                        payload.load()
                    })?;
                self.succeed(call, total)
            }),
            "is_sorted" | "is_sorted_by" | "is_sorted_by_key" => {
                self.is_sorted(items, call, &|item| item.borrowed(code))
            }
            "last" | "min" | "max"
                if let Value::Record(RecordShape::Range { .. }, _) = items
                    && let Some(extent) = self.extent(items)? =>
            {
                let index = if call.name == "min" { code.usize(0) } else { extent.last() };
                Ok(Value::option(extent.count.differs(0), self.item(items, index)?))
            }
            "last" if let Value::Record(RecordShape::Iterator(AdapterKind::ChunkBy), _) = items => {
                self.last_run(&items.clone().temporary(code)?)
            }
            "last" => self.fold(items, Value::none(code), |_, later| Ok(Value::some(code, later))),
            "min_by_key" | "max_by_key" => self.extreme_by_key(items, call),
            "reduce" => self.reduce(items, Ok, |a, b| self.apply(&call.value(0)?, vec![a, b])),
            "min" | "max" => self.reduce(items, Ok, |a, b| self.extreme(call.name == "max", a, b)),
            "min_by" | "max_by" => self.reduce(items, Ok, |a, b| {
                let both = vec![a.clone().borrowed(code)?, b.clone().borrowed(code)?];
                let descending = self.apply(&call.value(0)?, both)?.scalar()?.above(0);
                self.choose(call.name == "max_by", descending, a, b)
            }),
            "any" | "all" => code.join(|decided| {
                let any = code.bool(call.name == "any");
                self.traverse(items, &|item| decided.leave_if(!(test(item)? ^ any), any.into()))?;
                Ok((!any).into())
            }),
            "position" | "find" => code.join(|found| {
                let seen = Register::holding(code.usize(0));
                self.traverse(items, &|item| {
                    let (argument, answer) = match call.name {
                        "find" => (item.clone().borrowed(code)?, item),
                        _ => (item, seen.advance().into()),
                    };
                    found.leave_if(test(argument)?, Value::some(code, answer))
                })?;
                Ok(Value::none(code))
            }),
            "find_map" => code.join(|found| {
                self.traverse(items, &|item| {
                    let answer = self.apply(&call.value(0)?, vec![item])?.temporary(code)?;
                    code.when(answer.is_some()?, || found.leave(answer.load()?))
                })?;
                Ok(Value::none(code))
            }),
            _ => Err(call.unknown()),
        }
    }

    fn extreme_by_key(&self, items: &Value<'a>, call: &BuiltInCall<'_, 'a>) -> Flow<Value<'a>> {
        let part = |pair: &Value<'a>, position: usize| match pair {
            Value::Record(_, parts) => Ok(parts[position].clone()),
            _ => Err(Stop::mismatch()),
        };
        let keyed = |item: Value<'a>| {
            let key = self.apply(&call.value(0)?, vec![item.clone().borrowed(self.code)?])?;
            Ok(Value::pair(key, item))
        };
        let best = self.reduce(items, keyed, |a, b| {
            let descending = self.precedes(part(&b, 0)?, part(&a, 0)?)?;
            self.choose(call.name == "max_by_key", descending, a, b)
        })?;
        match best {
            Value::Option(present, Some(pair)) => Ok(Value::option(present, part(&pair, 1)?)),
            none => Ok(none),
        }
    }

    fn reduce(
        &self,
        items: &Value<'a>,
        prepare: impl Fn(Value<'a>) -> Flow<Value<'a>>,
        step: impl Fn(Value<'a>, Value<'a>) -> Flow<Value<'a>>,
    ) -> Flow<Value<'a>> {
        let state = Value::none(self.code).temporary(self.code)?;
        // std asks for the first item alone, and folds the rest.
        let is_first = Register::holding(self.code.bool(true));
        self.traverse_as(items, &|| is_first.get(), &|item| {
            is_first.set(self.code.bool(false));
            let item = prepare(item)?;
            let next = match state.load()? {
                Value::Option(present, Some(earlier)) => self.code.branch(
                    present,
                    || step(*earlier, item.clone()),
                    || Ok(item.clone()),
                )?,
                _ => item,
            };
            state.store(Value::some(self.code, next))
        })?;
        state.load()
    }

    pub(super) fn fold(
        &self,
        items: &Value<'a>,
        start: Value<'a>,
        step: impl Fn(Value<'a>, Value<'a>) -> Flow<Value<'a>>,
    ) -> Flow<Value<'a>> {
        let state = start.temporary(self.code)?;
        self.traverse_as(items, &|| self.code.bool(false), &|item| {
            state.store(step(state.load()?, item)?)
        })?;
        state.load()
    }
}
