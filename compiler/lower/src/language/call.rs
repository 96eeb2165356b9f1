//! Inlining of functions.

use super::{CodeOrigin, Frame, Intent};
use crate::Cause;
use crate::builtin::is_standard;
use crate::code::{Flow, Stop};
use crate::memory::Value;
use omp_front::dispatch::Rival;
use omp_front::{Callee, Describe, Fact};
use omp_syntax::{Call, Expr, Parameter, Slot};

/// The most IR operations that lowering writes, before the optimizer removes most of them.
const MAX_OPERATIONS: usize = 1_000_000;
/// The deepest nesting of inlined calls.
const MAX_DEPTH: usize = 128;
/// What a recursion leaves of that to the functions that it calls.
const SPARE_DEPTH: usize = 28;

impl<'a> Frame<'a> {
    pub fn call(&self, call: &Call) -> Flow<Value<'a>> {
        self.at(call.line);
        if self.is_intrinsic(call) {
            return self.call_intrinsic(call);
        }
        let identity = call.identity.map(|slot| match self.fact(slot) {
            Fact::Identity(identity) => identity,
            _ => unreachable!("the slot holds a function's name"),
        });
        if let Some(result) = self.foreign_call(call, identity.map(|it| it.name)) {
            return result;
        }
        let Some(describe) = self.declared(self.callee(call.callee), &call.name)? else {
            return self.call_built_in(call, identity.map(|it| it.name));
        };
        let callee = self.enter(describe, self.origin, &call.name)?;
        // Check that the host calls this very function. An operator's `impl` has no identity, so a
        // `from` must be called through std's trait.
        let known = callee.callable.description.identity;
        if let Some(called) = identity
            && known.map_or(call.name.ends_with("from") && !is_standard(called.name), |known| {
                called != known
            })
        {
            return Err(Cause::OtherFunction(called.name.to_owned()).into());
        }
        let receiver = callee.callable.function.parameters.first().and_then(|it| it.ty);
        let arguments =
            call.arguments.iter().enumerate().map(|(position, argument)| match receiver {
                Some(slot) if call.method && position == 0 => {
                    let changes =
                        matches!(callee.fact(slot), Fact::Type { is_mutable_reference: true, .. });
                    let place = self.place_for(argument, Intent::changes_if(changes))?;
                    Ok(match self.adjust(place, &callee.ty(slot))? {
                        Value::Reference(place) if changes => place.lent(),
                        receiver => receiver,
                    })
                }
                _ => self.value(argument),
            });
        let arguments = arguments.collect::<Flow<_>>()?;
        if let Some(restart) = self.restart_by(call) {
            return self.start_over(restart, arguments);
        }
        let result = callee.run(arguments);
        if !matches!(result, Err(Stop::Refused(_))) {
            self.at(call.line);
        }
        result
    }

    /// The function to inline, or `None` for a built-in one.
    pub fn declared(&self, callee: Callee, name: &str) -> Flow<Option<Describe>> {
        match callee {
            Callee::BuiltIn => Ok(None),
            Callee::Declared(describe) | Callee::Contested(describe, _) => Ok(Some(describe)),
            Callee::Hidden(Rival::Unknown) => Err(Cause::MaybeHidden(name.to_owned()).into()),
            Callee::Hidden(_) => Err(Cause::Hidden(name.to_owned()).into()),
            Callee::Unmarked => Err(Cause::Unmarked(name.to_owned()).into()),
            Callee::Foreign(_) => Err(Cause::Method(name.to_owned()).into()),
        }
    }

    /// The frame for a call from this frame. A recursion ends where its call is evidently dead.
    pub fn enter(&self, describe: Describe, origin: CodeOrigin, name: &str) -> Flow<Self> {
        match self.ancestry.contains(&(describe as usize)) {
            true if self.code.is_dead() => return Err(Stop::Diverged),
            true if self.ancestry.len() + SPARE_DEPTH > MAX_DEPTH => {
                return Err(Cause::Recursion(name.to_owned(), MAX_DEPTH - SPARE_DEPTH).into());
            }
            _ => self.within_limits()?,
        }
        if origin == CodeOrigin::Library
            && name.starts_with("rarely_")
            && self.kernel.request.is_for_lanes()
        {
            self.kernel.reports.mark_rare();
        }
        Ok(self.kernel.frame(describe, origin, &self.ancestry))
    }

    pub fn within_limits(&self) -> Flow<()> {
        match (self.code.size(), self.ancestry.len()) {
            (MAX_OPERATIONS.., _) => Err(Cause::TooLarge(MAX_OPERATIONS).into()),
            (_, MAX_DEPTH..) => Err(Cause::TooDeep(MAX_DEPTH).into()),
            _ => Ok(()),
        }
    }

    /// Inlines the frame's function.
    pub fn run(self, arguments: Vec<Value<'a>>) -> Flow<Value<'a>> {
        let callable = self.callable.clone();
        let function = &callable.function;
        self.at(function.line);
        if let Some(changing) = self.changing_parameters() {
            return self.run_as_loop(arguments, &changing);
        }
        self.run_body(&function.parameters, arguments, &function.body, function.result)
    }

    /// The declared type of the entered function's parameter at `position`.
    pub fn parameter_type(&self, position: usize) -> Option<omp_front::Type> {
        Some(self.ty(self.callable.function.parameters.get(position)?.ty?))
    }

    pub(super) fn run_body(
        mut self,
        parameters: &[Parameter],
        arguments: Vec<Value<'a>>,
        body: &Expr,
        result: Option<Slot>,
    ) -> Flow<Value<'a>> {
        for (parameter, argument) in parameters.iter().zip(arguments) {
            self.bind_value(&parameter.pattern, self.coerce_to(argument, parameter.ty)?)?;
        }
        self.code.join(|after| {
            self.result = Some((after.clone(), result));
            self.coerce_to(self.value(body)?, result)
        })
    }
}
