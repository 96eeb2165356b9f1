//! Creating and inlining closures. What a `move` closure captures is a part of its value, so each
//! copy of the closure has its own state.

use super::Frame;
use crate::code::{Flow, Stop};
use crate::memory::{CapturedBinding, Place, RecordShape, Value};
use omp_syntax::Local;
use std::rc::Rc;

/// A closure's code, with the bindings that it saw when it was made.
pub struct Closure<'a> {
    syntax: omp_syntax::Closure,
    frame: Frame<'a>,
    /// The bindings that it uses without `move`.
    captured: Vec<(Local, CapturedBinding<'a>)>,
}

impl<'a> Frame<'a> {
    pub fn closure(&self, syntax: &omp_syntax::Closure) -> Flow<Value<'a>> {
        let capture = |&local| Ok((local, CapturedBinding::new(self.storage(local)?)));
        let captured = syntax.borrowed.iter().map(capture).collect::<Flow<_>>()?;
        let closure = Closure { syntax: syntax.clone(), frame: self.clone(), captured };
        let closure = Value::Closure(Rc::new(closure));
        let moved = syntax.moved.iter().map(|&local| self.local(local)?.load());
        let fields = [Ok(closure)].into_iter().chain(moved).collect::<Flow<_>>()?;
        Ok(Value::Record(RecordShape::Closure, fields))
    }

    /// Inlines a call of a closure. Changes to its moved state last only if `closure` is a
    /// reference.
    pub fn apply(&self, closure: &Value<'a>, arguments: Vec<Value<'a>>) -> Flow<Value<'a>> {
        self.within_limits()?;
        let place = closure.clone().referent(self.code)?;
        let Value::Closure(closure) = place.field(0).load()? else { return Err(Stop::mismatch()) };
        let Closure { syntax, frame, captured } = &*closure;
        let frame = frame.clone();
        frame.locals.borrow_mut().extend(captured.iter().map(|(local, it)| (*local, it.enter())));
        for (position, &local) in (1..).zip(&syntax.moved) {
            let Place::Local(storage) = place.field(position) else {
                return Err(Stop::construct(
                    "choose between closures",
                    "call each in its own branch",
                ));
            };
            frame.locals.borrow_mut().insert(local, storage);
        }
        let result = frame.run_body(&syntax.parameters, arguments, &syntax.body, syntax.result);
        if captured.iter().filter(|(_, captured)| !captured.leave()).count() > 0 {
            let what = "call a closure after a variable that it took has been assigned again";
            return Err(Stop::construct(what, "assign to a new variable instead"));
        }
        if syntax.result.is_some() { result } else { self.uncoerced(result?) }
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
