//! Closures. What a `move` closure holds is a part of its value, so each copy has its own.

use super::Frame;
use crate::code::{Flow, Stop};
use crate::memory::{Captured, Place, Shape, Value};
use omp_syntax::Local;
use std::rc::Rc;

/// A closure's code, with the bindings that it saw when it was made.
pub struct Closure<'a> {
    syntax: omp_syntax::Closure,
    frame: Frame<'a>,
    /// The bindings that it uses without `move`.
    captured: Vec<(Local, Captured<'a>)>,
}

impl<'a> Frame<'a> {
    pub fn closure(&self, syntax: &omp_syntax::Closure) -> Flow<Value<'a>> {
        let capture = |&local| Ok((local, Captured::new(self.storage(local)?)));
        let captured = syntax.borrowed.iter().map(capture).collect::<Flow<_>>()?;
        let closure = Closure { syntax: syntax.clone(), frame: self.clone(), captured };
        let closure = Value::Closure(Rc::new(closure));
        let moved = syntax.moved.iter().map(|&local| self.local(local)?.load());
        let fields = [Ok(closure)].into_iter().chain(moved).collect::<Flow<_>>()?;
        Ok(Value::Record(Shape::Closure, fields))
    }

    /// Inlines a closure. What it changes in itself lasts only if it is given by reference.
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

    /// Gives a closure a place in which its state lasts from call to call. Any other value stays.
    pub fn pinned(&self, value: Value<'a>) -> Flow<Value<'a>> {
        match value {
            Value::Record(Shape::Closure, _) => value.borrowed(self.code),
            _ => Ok(value),
        }
    }
}
