//! The methods that run an iterator.

use super::iterator::involves;
use super::{Adapter, Method};
use crate::code::{Flow, Register};
use crate::language::Frame;
use crate::memory::Value;
use omp_syntax::Operator;

impl<'a> Frame<'a> {
    pub(super) fn consume(&self, items: &Value<'a>, call: &Method<'_, 'a>) -> Flow<Value<'a>> {
        let code = self.code;
        let test = |item| self.apply(&call.value(0)?, vec![item])?.scalar();
        match call.name {
            "for_each" => {
                self.fold(items, Value::UNIT, |_, item| self.apply(&call.value(0)?, vec![item]))
            }
            "fold" => self.fold(items, call.value(0)?, |so_far, item| {
                self.apply(&call.value(1)?, vec![so_far, item])
            }),
            "count" if !involves(items, &[Adapter::Map, Adapter::Filter]) => {
                self.length(items).map(Value::from)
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
                    self.arithmetic(operator, so_far.scalar()?, item.scalar()?).map(Value::from)
                })
            }
            "reduce" => self.reduce(items, |a, b| self.apply(&call.value(0)?, vec![a, b])),
            "min" | "max" => self.reduce(items, |a, b| self.extreme(call.name == "max", a, b)),
            "min_by" | "max_by" => self.reduce(items, |a, b| {
                let both = vec![a.clone().borrowed(code)?, b.clone().borrowed(code)?];
                let descending = self.apply(&call.value(0)?, both)?.scalar()?.above(0);
                let (then, otherwise) = if call.name == "max_by" { (a, b) } else { (b, a) };
                code.branch(descending, || Ok(then), || Ok(otherwise))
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
            _ => Err(call.unknown()),
        }
    }

    fn reduce(
        &self,
        items: &Value<'a>,
        step: impl Fn(Value<'a>, Value<'a>) -> Flow<Value<'a>>,
    ) -> Flow<Value<'a>> {
        self.fold(items, Value::none(self.code), |so_far, item| {
            let next = match so_far {
                Value::Option(present, Some(earlier)) => self.code.branch(
                    present,
                    || step(*earlier, item.clone()),
                    || Ok(item.clone()),
                )?,
                _ => item,
            };
            Ok(Value::some(self.code, next))
        })
    }

    fn fold(
        &self,
        items: &Value<'a>,
        start: Value<'a>,
        step: impl Fn(Value<'a>, Value<'a>) -> Flow<Value<'a>>,
    ) -> Flow<Value<'a>> {
        let state = start.temporary(self.code)?;
        self.traverse(items, &|item| state.store(step(state.load()?, item)?))?;
        state.load()
    }
}
