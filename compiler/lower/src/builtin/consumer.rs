//! The methods that consume an iterator, such as `sum`, `fold` and `find`.

use super::iterator::involves;
use super::zip::has_open_range;
use super::{AdapterKind, BuiltInCall};
use crate::code::{Flow, Register, Stop};
use crate::language::Frame;
use crate::memory::{RecordShape, Value};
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
            "sum" | "product" => {
                let zero = code.constant(call.primitive_result()?, 0);
                let (start, operator) = match call.name {
                    "sum" => (-zero, Operator::Add),
                    _ => (zero.like(1), Operator::Mul),
                };
                self.fold(items, start.into(), |so_far, item| {
                    // An enum would go to a user's `impl`.
                    let Value::Scalar(item) = item.direct()? else { return Err(call.unknown()) };
                    self.arithmetic(operator, so_far.scalar()?, item).map(Value::from)
                })
            }
            "last" | "min" | "max"
                if let Value::Record(RecordShape::Range { .. }, _) = items
                    && let Some(extent) = self.extent(items)? =>
            {
                let index = if call.name == "min" { code.usize(0) } else { extent.last() };
                Ok(Value::option(extent.count.differs(0), self.item(items, index)?))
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
            let descending = self.precedes(part(&b, 0)?, part(&a, 0)?, false)?;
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

    fn fold(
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
