//! Inlining of functions and closures, and the coercions at their borders.

use super::{Frame, Origin};
use crate::Cause;
use crate::code::{Flow, Stop};
use crate::memory::{Place, Value};
use omp_front::{Callee, Describe, Fact, Type};
use omp_syntax::{Call, Expr, Local, Parameter, Slot};
use std::rc::Rc;

/// The most IR operations that lowering writes, before the optimizer removes most of them.
const MAX_OPERATIONS: usize = 1_000_000;
/// The most calls inside one another.
const MAX_DEPTH: usize = 128;

/// A closure's code, with the bindings that it saw when it was made.
pub struct Closure<'a> {
    syntax: omp_syntax::Closure,
    frame: Frame<'a>,
}

/// How many references a type starts with.
fn indirection(ty: &Type) -> usize {
    if let Type::Reference(pointee) = ty { 1 + indirection(pointee) } else { 0 }
}

impl<'a> Frame<'a> {
    pub fn call(&self, call: &Call) -> Flow<Value<'a>> {
        self.at(call.line);
        if self.is_intrinsic(call) {
            return self.call_intrinsic(call);
        }
        let identity = call.identity.map(|slot| match self.fact(slot) {
            Fact::Identity(name) => name,
            _ => unreachable!("the slot holds a function's name"),
        });
        let Some(describe) = self.declared(self.callee(call.callee), &call.name)? else {
            return self.call_built_in(call, identity);
        };
        let callee = self.enter(describe, self.origin, &call.name)?;
        if let (Some(called), Some(known)) = (identity, callee.callable.description.identity)
            && called != known
        {
            return Err(Cause::OtherFunction(called.to_owned()).into());
        }
        let receiver = callee.callable.function.parameters.first().and_then(|it| it.ty);
        let arguments =
            call.arguments.iter().enumerate().map(|(position, argument)| match receiver {
                Some(slot) if call.method && position == 0 => {
                    self.adjust(self.place(argument)?, &callee.ty(slot))
                }
                _ => self.value(argument),
            });
        let arguments = arguments.collect::<Flow<_>>()?;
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
            Callee::Declared(describe) => Ok(Some(describe)),
            Callee::Unmarked => Err(Cause::Unmarked(name.to_owned()).into()),
        }
    }

    /// The frame for a call from this one.
    pub fn enter(&self, describe: Describe, origin: Origin, name: &str) -> Flow<Self> {
        self.within_limits()?;
        if self.ancestry.contains(&(describe as usize)) {
            return Err(Cause::Recursion(name.to_owned()).into());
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
        self.run_body(&function.parameters, arguments, &function.body, function.result)
    }

    fn run_body(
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

    pub fn closure(&self, syntax: &omp_syntax::Closure) -> Flow<Value<'a>> {
        let frame = self.clone();
        for &local in &syntax.moved {
            frame.define(local, self.copy_of(local)?)?;
        }
        Ok(Value::Closure(Rc::new(Closure { syntax: syntax.clone(), frame })))
    }

    /// The value of a binding. The copy of a `move` closure has a state of its own.
    pub fn copy_of(&self, local: Local) -> Flow<Value<'a>> {
        match self.local(local)?.load()? {
            Value::Closure(it) if !it.syntax.moved.is_empty() => it.frame.closure(&it.syntax),
            value => Ok(value),
        }
    }

    /// Inlines a closure.
    pub fn apply(&self, closure: &Value<'a>, arguments: Vec<Value<'a>>) -> Flow<Value<'a>> {
        self.within_limits()?;
        let Value::Closure(closure) = closure.clone().direct()? else {
            return Err(Stop::mismatch());
        };
        let Closure { syntax, frame } = &*closure;
        frame.clone().run_body(&syntax.parameters, arguments, &syntax.body, None)
    }

    /// Borrows or dereferences a method's receiver, to give a `ty`.
    pub fn adjust(&self, mut place: Place<'a>, ty: &Type) -> Flow<Value<'a>> {
        let (given, wanted) = (place.indirection(), indirection(ty));
        if given < wanted {
            return (given + 1..wanted)
                .try_fold(Value::Reference(place), |it, _| it.borrowed(self.code));
        }
        for _ in wanted..given {
            place = place.dereferenced();
        }
        place.load()
    }

    /// Drops the references that a `ty` doesn't have. An array can stand for a slice as it is.
    pub fn coerce(&self, value: Value<'a>, ty: &Type) -> Flow<Value<'a>> {
        match (value, ty) {
            (Value::Reference(place), Type::Reference(_)) => self.adjust(place, ty),
            (value, _) => Ok(value),
        }
    }

    pub fn coerce_to(&self, value: Value<'a>, slot: Option<Slot>) -> Flow<Value<'a>> {
        match (&value, slot) {
            (Value::Reference(_), Some(slot)) => self.coerce(value, &self.ty(slot)),
            _ => Ok(value),
        }
    }
}
