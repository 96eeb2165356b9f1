//! Lowers the calls of `omp_front::intrinsic`, into which the macro rewrites atomics and teams.

use super::Frame;
use crate::SerialDependence;
use crate::builtin::AdapterKind;
use crate::code::{Flow, Stop};
use crate::memory::{AtomicOp, RecordShape, Value};
use crate::number::Scalar;
use omp_front::Fact;
use omp_syntax::{Call, Expr};

const MODULE: &str = "omp_front::intrinsic::";

impl<'a> Frame<'a> {
    pub(super) fn is_intrinsic(&self, call: &Call) -> bool {
        let identity = call.identity.map(|slot| self.fact(slot));
        matches!(identity, Some(Fact::Identity(function)) if function.name.starts_with(MODULE))
    }

    /// The arguments, if `expr` is a call of this intrinsic.
    pub(super) fn intrinsic_arguments<'e>(&self, expr: &'e Expr, name: &str) -> Option<&'e [Expr]> {
        let Expr::Call(call) = expr else { return None };
        (call.name == name && self.is_intrinsic(call)).then_some(&call.arguments)
    }

    pub(super) fn call_intrinsic(&self, call: &Call) -> Flow<Value<'a>> {
        if let ("speculative", [value]) = (call.name.as_str(), &call.arguments[..]) {
            return self.without_effects(SerialDependence::Swap, || self.value(value)).0;
        }
        if let ("skippable", [value]) = (call.name.as_str(), &call.arguments[..]) {
            let zeros = Value::zeros(self.code, &self.ty(call.result));
            return self.skippable_or(zeros.ok_or_else(Stop::mismatch)?, || self.value(value));
        }
        let arguments = self.values(&call.arguments)?;
        self.at(call.line);
        if let Some(operation) = call.name.strip_prefix("atomic_") {
            return match arguments.get(1) {
                Some(Value::Record(shape, terms)) if matches!(operation, "add" | "sub") => {
                    let vector = arguments[0].clone().referent(self.code)?;
                    let each = |(at, term): (usize, &Value<'a>)| {
                        let operands = [Value::Reference(vector.field(at)), term.clone()];
                        self.atomic(operation, &operands).map(Value::from)
                    };
                    let old = terms.iter().enumerate().map(each).collect::<Flow<_>>()?;
                    Ok(Value::Record(shape.clone(), old))
                }
                _ => self.atomic(operation, &arguments).map(Value::from),
            };
        }
        match (call.name.as_str(), &arguments[..]) {
            ("in_order_if", [condition]) => {
                let may_split = self.code.evident_bits(condition.clone().scalar()?) == Some(0);
                self.in_order_unless(may_split, SerialDependence::LateFloat).map(|()| Value::UNIT)
            }
            ("computed_items", [len, item]) => {
                let bounds = vec![self.code.usize(0).into(), len.clone()];
                let numbers = Value::Record(RecordShape::Range { inclusive: false }, bounds);
                Ok(AdapterKind::Computed.over([numbers, item.clone()]))
            }
            ("summand", [operand]) => operand.clone().direct(),
            ("operand" | "primitive", [operand]) => operand.clone().scalar().map(Value::from),
            _ => Err(Stop::mismatch()),
        }
    }

    fn atomic(&self, operation: &str, arguments: &[Value<'a>]) -> Flow<Scalar<'a>> {
        let operand = |position: usize| arguments[position].clone().scalar();
        let closure = |old: Scalar<'a>| self.apply(&arguments[1], vec![old.into()])?.scalar();
        let update = match operation {
            "load" => AtomicOp::Nothing,
            "swap" => AtomicOp::Swap(operand(1)?),
            "add" => AtomicOp::Add(operand(1)?),
            "sub" => AtomicOp::Add(-operand(1)?),
            "and" => AtomicOp::And(operand(1)?),
            "or" => AtomicOp::Or(operand(1)?),
            "xor" => AtomicOp::Xor(operand(1)?),
            "min" => AtomicOp::Min(operand(1)?),
            "max" => AtomicOp::Max(operand(1)?),
            "update" => AtomicOp::With(&closure),
            _ => AtomicOp::CompareExchange { expected: operand(1)?, new: operand(2)? },
        };
        let place = arguments[0].clone().referent(self.code)?.for_atomics();
        place.atomically(update, &self.kernel.request.capabilities)
    }
}
