//! The functions and operators of `glam` and `half`, by name, and the operators of std's `Wrapping`
//! and `Saturating`.
//!
//! Each rounds in the same order as the crate's own code, which the host's closure runs.

mod glam;
mod half;
mod overflowing;

pub use glam::default_of;

use super::function::{crate_of, is_named};
use super::{BuiltInCall, is_standard};
use crate::Cause;
use crate::code::{Flow, Stop};
use crate::language::{Frame, Intent};
use crate::memory::Value;
use omp_front::{Callee, Foreign};
use omp_syntax::builtin::is_constructor_of_glam;
use omp_syntax::{Call, Operation, Operator};

impl<'a> Frame<'a> {
    /// Lowers a call if it is of one of these crates. For a call by path, `identity` is the
    /// `type_name` of the function that the host calls.
    pub fn foreign_call(&self, call: &Call, identity: Option<&str>) -> Option<Flow<Value<'a>>> {
        let is_own = |it| matches!(crate_of(it), "glam" | "half") && is_named(it, &call.name);
        let (owner, name) = match self.callee(call.callee) {
            // These are an iterator's methods, which end in `foreign_total`.
            Callee::Foreign(_) if matches!(call.name.as_str(), "sum" | "product") => {
                return Some(self.call_built_in(call, identity));
            }
            Callee::Foreign(Foreign::Blas) => {
                let remedy = "write the sum with `zip`, or turn off ndarray's feature `blas`";
                return Some(Err(Stop::construct("round `dot` as a BLAS library does", remedy)));
            }
            Callee::Foreign(owner) => (owner, call.name.as_str()),
            Callee::BuiltIn if is_constructor_of_glam(&call.name) && is_own(identity?) => {
                (Foreign::Glam, "new")
            }
            _ => return None,
        };
        if let Some(other) = identity.filter(|it| !is_own(it) && !is_standard(it)) {
            return Some(Err(Cause::OtherFunction(other.to_owned()).into()));
        }
        let argument = |(position, expr)| match position == 0 && call.method {
            true => self.place(expr)?.peeled().load(),
            false => self.pinned(self.value(expr)?),
        };
        let arguments = call.arguments.iter().enumerate().map(argument).collect::<Flow<_>>();
        Some(arguments.and_then(|arguments| {
            self.at(call.line);
            let call = BuiltInCall { syntax: call, name, arguments, result: self.ty(call.result) };
            match owner {
                Foreign::Half(rounding) => self.half_function(rounding, &call),
                Foreign::Glam | Foreign::GlamTrigonometry => self.glam_function(&call),
                Foreign::Wrapping | Foreign::Saturating | Foreign::Blas => Err(call.unknown()),
            }
        }))
    }

    /// Lowers an operator of one of these crates.
    pub fn foreign_operation(&self, owner: Foreign, operation: &Operation) -> Flow<Value<'a>> {
        let Operation { operator, ref left, ref right, assigns, line, .. } = *operation;
        let target = assigns.then(|| self.place_for(left, Intent::Change)).transpose()?;
        let left = target.is_none().then(|| self.value(left)).transpose()?;
        let right = right.as_ref().map(|right| self.value(right)).transpose()?;
        self.at(line);
        let target = target.map(|place| place.peeled());
        let left = left.or(target.clone().map(Value::Reference));
        let operands = left.into_iter().chain(right).map(Value::direct);
        let operands = operands.collect::<Flow<Vec<_>>>()?;
        let result = match owner {
            Foreign::Half(_) => self.half_operator(operator, &operands)?,
            Foreign::Glam | Foreign::GlamTrigonometry => self.glam_operator(operator, &operands)?,
            Foreign::Wrapping | Foreign::Saturating => {
                self.overflowing_operator(owner, operator, &operands)?
            }
            Foreign::Blas => return Err(Stop::mismatch()),
        };
        match target {
            Some(target) => target.store(result).map(|()| Value::UNIT),
            None => Ok(result),
        }
    }

    /// The `sum` or the `product` of an iterator.
    pub(super) fn foreign_total(
        &self,
        owner: Foreign,
        items: &Value<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let operator = if call.name == "sum" { Operator::Add } else { Operator::Mul };
        if let Foreign::Half(rounding) = owner {
            return self.half_total(rounding, operator, items, call);
        }
        if let Foreign::Wrapping | Foreign::Saturating = owner {
            return self.overflowing_total(owner, operator, items, &call.result);
        }
        let start = glam::identity(self.code, operator, &call.result)?;
        self.fold(items, start, |total, item| self.glam_operator(operator, &[total, item]))
    }
}
