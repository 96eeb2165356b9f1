//! Closures. What a `move` closure holds is a part of its value, so each copy has its own.

use super::Frame;
use crate::code::{Flow, Stop};
use crate::memory::{Place, Shape, Value};
use omp_front::{RecordKind, Type};
use omp_syntax::{Expr, Local};
use std::rc::Rc;

/// A closure's code, with the bindings that it saw when it was made.
pub struct Closure<'a> {
    syntax: omp_syntax::Closure,
    frame: Frame<'a>,
    /// The bindings that it shares with the code around it.
    shared: Vec<Local>,
    /// The length of the frame's `replaced` when it was made.
    since: usize,
}

fn is_view(ty: &Type) -> bool {
    matches!(ty, Type::Record(record) if matches!(record.kind, RecordKind::View))
}

impl<'a> Frame<'a> {
    pub fn closure(&self, syntax: &omp_syntax::Closure) -> Flow<Value<'a>> {
        let frame = self.clone();
        let mut shared = Vec::new();
        for &local in &syntax.borrowed {
            // A closure borrows through a reference, which may then be pointed elsewhere.
            let place = self.local(local)?;
            if place.is_reference() && syntax.kept.contains(&local) {
                frame.define(local, place.load()?)?;
            } else {
                shared.push(local);
            }
        }
        let since = self.replaced.borrow().len();
        let closure =
            Value::Closure(Rc::new(Closure { syntax: syntax.clone(), frame, shared, since }));
        let moved = syntax.moved.iter().map(|&local| self.local(local)?.load());
        let fields = [Ok(closure)].into_iter().chain(moved).collect::<Flow<_>>()?;
        Ok(Value::Record(Shape::Closure, fields))
    }

    /// Inlines a closure. What it changes in itself lasts only if it is given by reference.
    pub fn apply(&self, closure: &Value<'a>, arguments: Vec<Value<'a>>) -> Flow<Value<'a>> {
        self.within_limits()?;
        let place = closure.clone().referent(self.code)?;
        let Value::Closure(closure) = place.field(0).load()? else { return Err(Stop::mismatch()) };
        let Closure { syntax, frame, shared, since } = &*closure;
        if frame.replaced.borrow()[*since..].iter().any(|local| shared.contains(local)) {
            let what = "call a closure after a variable that it took has been assigned again";
            return Err(Stop::construct(what, "write `move` before the closure"));
        }
        let frame = Frame { replaced: Rc::default(), ..frame.clone() };
        for (position, &local) in (1..).zip(&syntax.moved) {
            let Place::Local(storage) = place.field(position) else {
                return Err(Stop::construct(
                    "choose between closures",
                    "call each in its own branch",
                ));
            };
            frame.locals.borrow_mut().insert(local, storage);
        }
        let result = frame.run_body(&syntax.parameters, arguments, &syntax.body, syntax.result)?;
        if syntax.result.is_some() { Ok(result) } else { self.uncoerced(result) }
    }

    /// A variable that a live closure uses can be assigned only if the closure has moved its value.
    pub(super) fn note_assignment(&self, target: &Expr, value: &Value<'a>) {
        if let Expr::Local(local) = target
            && value.plain_type().is_none_or(|ty| is_view(&ty))
        {
            self.replaced.borrow_mut().push(*local);
        }
    }

    /// Gives a closure a place in which its state lasts from call to call. Any other value stays.
    pub fn pinned(&self, value: Value<'a>) -> Flow<Value<'a>> {
        match value {
            Value::Record(Shape::Closure, _) => value.borrowed(self.code),
            _ => Ok(value),
        }
    }
}
