//! The methods that search a slice or compare it with another.

use super::BuiltInCall;
use crate::code::{Flow, Register};
use crate::language::{Frame, ORDER, PARTIAL_ORDER};
use crate::memory::{Place, Value};
use crate::number::Scalar;
use omp_syntax::Operator;

impl<'a> Frame<'a> {
    pub(super) fn search_method(
        &self,
        slice: &Place<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let (code, len) = (self.code, slice.len()?);
        let element = |index| Value::Reference(slice.element(index));
        let applied = |position, index| self.apply(&call.value(position)?, vec![element(index)]);
        let against_sought = |found: Value<'a>| {
            Ok(self.compare(ORDER, found.direct()?, call.value(0)?.direct()?)?.discriminant())
        };
        let found = |(is_found, index): (Scalar<'a>, Scalar<'a>)| {
            code.branch(is_found, || self.ok(call, index.into()), || self.err(call, index.into()))
        };
        match call.name {
            "binary_search" => found(self.bisect(len, |index| against_sought(element(index)))?),
            "binary_search_by" => found(self.bisect(len, |index| applied(0, index)?.scalar())?),
            "binary_search_by_key" => {
                found(self.bisect(len, |index| against_sought(applied(1, index)?))?)
            }
            "partition_point" => {
                let side = |index| {
                    Ok(applied(0, index)?
                        .scalar()?
                        .select(code.constant(crate::number::I32, u64::MAX), 1))
                };
                Ok(self.bisect(len, side)?.1.into())
            }
            "starts_with" | "ends_with" | "strip_prefix" | "strip_suffix" => {
                let other = call.value(0)?.referent(code)?;
                let count = other.len()?;
                let (zero, left) = (len.like(0), len - count);
                let is_at_end = matches!(call.name, "ends_with" | "strip_suffix");
                let part =
                    Value::Reference(slice.slice(if is_at_end { left } else { zero }, count));
                let other = Value::Reference(other);
                if !call.name.starts_with("strip") {
                    return code
                        .and(count.at_most(len), || self.equal(other, part))
                        .map(Value::from);
                }
                let has_it = code.and(count.at_most(len), || self.equal(part, other))?;
                let rest = slice.slice(if is_at_end { zero } else { count }, left);
                Ok(Value::option(has_it, Value::Reference(rest)))
            }
            "is_sorted" | "is_sorted_by" | "is_sorted_by_key" => {
                self.is_sorted(&self.iterator(Value::Reference(slice.clone()))?, call, &Ok)
            }
            _ => Err(call.unknown()),
        }
    }

    /// Whether an element is equal to what is sought, and its index or else where that belongs.
    /// `order` gives the discriminant of an `Ordering`. It sees the elements that std's does, so
    /// the same one of several equal elements is found.
    fn bisect(
        &self,
        len: Scalar<'a>,
        order: impl Fn(Scalar<'a>) -> Flow<Scalar<'a>>,
    ) -> Flow<(Scalar<'a>, Scalar<'a>)> {
        let code = self.code;
        let [start, size, is_found] = [len.like(0), len, code.bool(false)].map(Register::holding);
        code.repeat(|done| {
            code.when(size.get().at_most(1), || code.leave(done))?;
            let half = size.get() >> 1;
            // The `min` changes nothing, but shows the optimizer that the index stays small.
            let middle = (start.get() + half).min(len - 1);
            start.set(order(middle)?.above(0).select(start.get(), middle));
            size.set(size.get() - half);
            Ok(())
        })?;
        code.when(len.differs(0), || {
            let last = order(start.get())?;
            is_found.set(last.equals(0));
            start.set(start.get() + last.below(0).cast(len.ty));
            Ok(())
        })?;
        Ok((is_found.get(), start.get()))
    }

    /// `pass` makes an item an argument for the closure of `is_sorted_by`.
    pub(super) fn is_sorted(
        &self,
        items: &Value<'a>,
        call: &BuiltInCall<'_, 'a>,
        pass: &dyn Fn(Value<'a>) -> Flow<Value<'a>>,
    ) -> Flow<Value<'a>> {
        let (code, previous) = (self.code, Value::none(self.code).temporary(self.code)?);
        code.join(|decided| {
            self.traverse(items, &|mut item| {
                if call.name == "is_sorted_by_key" {
                    item = self.apply(&call.value(0)?, vec![item])?;
                }
                code.when(previous.is_some()?, || {
                    let (a, b) = (previous.payload().load()?, item.clone());
                    let is_in_order = match call.name {
                        "is_sorted_by" => {
                            self.apply(&call.value(0)?, vec![pass(a)?, pass(b)?])?.scalar()?
                        }
                        _ => self.compare(PARTIAL_ORDER, a, b)?.satisfies(Operator::Le),
                    };
                    decided.leave_if(!is_in_order, code.bool(false).into())
                })?;
                previous.store(Value::some(code, item))
            })?;
            Ok(code.bool(true).into())
        })
    }
}
