//! The meaning of `omp_front::intrinsic`, which the macro rewrites atomics and teams into.

use super::Frame;
use crate::Dependence;
use crate::code::{Flow, Stop};
use crate::memory::{Update, Value};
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
            return self.without_effects(Dependence::Swap, || self.value(value)).0;
        }
        let arguments = self.values(&call.arguments)?;
        self.at(call.line);
        if let Some(operation) = call.name.strip_prefix("atomic_") {
            return self.atomic(operation, &arguments).map(Value::from);
        }
        match (call.name.as_str(), &arguments[..]) {
            ("operand" | "primitive", [operand]) => operand.clone().scalar().map(Value::from),
            _ => Err(Stop::mismatch()),
        }
    }

    fn atomic(&self, operation: &str, arguments: &[Value<'a>]) -> Flow<Scalar<'a>> {
        let operand = |position: usize| arguments[position].clone().scalar();
        let closure = |old: Scalar<'a>| self.apply(&arguments[1], vec![old.into()])?.scalar();
        let update = match operation {
            "load" => Update::Nothing,
            "swap" => Update::Swap(operand(1)?),
            "add" => Update::Add(operand(1)?),
            "sub" => Update::Add(-operand(1)?),
            "and" => Update::And(operand(1)?),
            "or" => Update::Or(operand(1)?),
            "xor" => Update::Xor(operand(1)?),
            "min" => Update::Min(operand(1)?),
            "max" => Update::Max(operand(1)?),
            "update" => Update::With(&closure),
            _ => Update::CompareExchange { expected: operand(1)?, new: operand(2)? },
        };
        let place = arguments[0].clone().referent(self.code)?.for_atomics();
        place.atomically(update, &self.kernel.request.capabilities)
    }
}
