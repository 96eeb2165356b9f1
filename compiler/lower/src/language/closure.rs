//! Creating and inlining closures. What a `move` closure captures is a part of its value, so each
//! copy of the closure has its own state.

use super::Frame;
use crate::Cause;
use crate::code::{Flow, Stop};
use crate::memory::{CapturedBinding, Place, RecordShape, Value};
use omp_front::{Record, RecordKind};
use omp_syntax::Local;
use std::rc::Rc;

/// A closure's code, with the bindings that it saw when it was made.
pub struct Closure<'a> {
    syntax: omp_syntax::Closure,
    frame: Frame<'a>,
    /// The bindings whose values are its own fields.
    copied: Vec<Local>,
    /// The bindings that it shares with the code around it.
    captured: Vec<(Local, CapturedBinding<'a>)>,
}

impl Closure<'_> {
    /// Whether it watches a binding that is younger than storage of this age, and so may be bound
    /// anew while that storage keeps the closure.
    pub fn may_outlive_binding(&self, age: usize) -> bool {
        self.captured.iter().any(|(_, binding)| binding.is_younger_than(age))
    }
}

/// Whether `closure` holds no `mut` variable of its own, so that a copy does as the original does.
pub fn is_stateless(closure: &Value<'_>) -> bool {
    let Value::Record(RecordShape::Closure, fields) = closure else { return true };
    matches!(&fields[0], Value::Closure(it) if !it.syntax.moved.iter().any(|local| it.syntax.mutable.contains(local)))
}

impl<'a> Frame<'a> {
    pub fn closure(&self, syntax: &omp_syntax::Closure) -> Flow<Value<'a>> {
        let (mut copied, mut captured) = (syntax.moved.clone(), Vec::new());
        let is_generic = self.callable.function.is_generic;
        for &local in &syntax.borrowed {
            let is_mutable = syntax.mutable.contains(&local);
            match CapturedBinding::new(self.storage(local)?, is_mutable, is_generic) {
                Some(binding) => captured.push((local, binding)),
                None => copied.push(local),
            }
        }
        let moved: Vec<_> = copied.iter().map(|&local| self.local(local)?.load()).collect();
        let closure = Closure { syntax: syntax.clone(), frame: self.clone(), copied, captured };
        let closure = Value::Closure(Rc::new(closure));
        let fields = [Ok(closure)].into_iter().chain(moved).collect::<Flow<_>>()?;
        Ok(Value::Record(RecordShape::Closure, fields))
    }

    /// Inlines a call that the user wrote.
    pub fn call_closure(&self, closure: &Value<'a>, arguments: Vec<Value<'a>>) -> Flow<Value<'a>> {
        if self.callable.function.copies_closures
            && let Value::Closure(called) = closure.clone().referent(self.code)?.field(0).load()?
            && called.syntax.moved.iter().any(|it| called.syntax.mutable.contains(it))
        {
            let what = "tell whether a call changes a closure that is `FnOnce + Copy`, or its copy";
            return Err(Stop::construct(what, "take it as `Fn` or `FnMut`"));
        }
        self.apply(closure, arguments)
    }

    /// Inlines a call of a closure. Changes to its moved state last only if `closure` is a
    /// reference.
    pub fn apply(&self, closure: &Value<'a>, arguments: Vec<Value<'a>>) -> Flow<Value<'a>> {
        self.within_limits()?;
        let place = closure.clone().referent(self.code)?;
        if let Some((shape, _)) = place.shape()
            && let Some(Record { kind: RecordKind::Closure(function), fields, .. }) =
                shape.user_type()
        {
            let parts = (0..fields.len()).map(|part| Value::Reference(place.field(part)));
            let arguments = parts.chain(arguments);
            let function = function.ok_or(Cause::UnmarkedClosure)?;
            return self.enter(function, self.origin, "the closure")?.run(arguments.collect());
        }
        let Value::Closure(closure) = place.field(0).load()? else { return Err(Stop::mismatch()) };
        let Closure { syntax, frame, copied, captured } = &*closure;
        let frame = frame.clone();
        frame.locals.borrow_mut().extend(captured.iter().map(|(local, it)| (*local, it.enter())));
        for (position, &local) in (1..).zip(copied) {
            let Place::Local(storage) = place.field(position) else {
                return Err(Stop::construct(
                    "choose between closures",
                    "call each in its own branch",
                ));
            };
            frame.locals.borrow_mut().insert(local, storage);
        }
        let result = frame.run_body(&syntax.parameters, arguments, &syntax.body, None);
        if captured.iter().filter(|(_, captured)| !captured.leave()).count() > 0 {
            let what = "call a closure after a variable that it took has been assigned again";
            return Err(Stop::construct(what, "assign to a new variable instead"));
        }
        result
    }

    /// Moves a closure into a temporary, so that its state lasts from call to call. Any other value
    /// is returned unchanged.
    pub fn pinned(&self, value: Value<'a>) -> Flow<Value<'a>> {
        match value {
            Value::Record(RecordShape::Closure, _) => value.borrowed(self.code),
            _ => Ok(value),
        }
    }
}
