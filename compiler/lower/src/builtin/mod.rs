//! Lowers the functions and methods of std that `omp_syntax::builtin` lists.

mod char_range;
mod character;
mod comparison;
mod consumer;
mod cursor;
mod cycle;
mod extent;
mod float;
pub mod foreign;
mod function;
mod integer;
mod iterator;
mod lockstep;
mod math;
mod number;
mod option;
mod own_iterator;
mod peek;
mod pieces;
mod range;
mod result;
mod search;
mod select;
mod slice;
mod sort;
mod step;
mod traversal;
mod wide;
mod wide_range;
mod zip;

use crate::number::Wide;
use crate::number::character::code_of;
pub use function::is_standard;
pub use iterator::AdapterKind;

use crate::Cause;
use crate::code::{Flow, Stop};
use crate::language::{Frame, Intent};
use crate::memory::{RecordShape, Value};
use crate::number::Scalar;
use omp_front::{Fact, Primitive, Type};
use omp_syntax::builtin;
use omp_syntax::{Call, Expr};

/// A call of a built-in method or function, without the receiver.
pub struct BuiltInCall<'m, 'a> {
    syntax: &'m Call,
    name: &'m str,
    arguments: Vec<Value<'a>>,
    result: Type,
}

impl<'a> BuiltInCall<'_, 'a> {
    fn unknown(&self) -> Stop {
        Cause::Method(self.name.to_owned()).into()
    }

    fn value(&self, position: usize) -> Flow<Value<'a>> {
        self.arguments.get(position).cloned().ok_or_else(|| self.unknown())
    }

    fn scalar(&self, position: usize) -> Flow<Scalar<'a>> {
        self.value(position)?.scalar()
    }

    fn primitive_result(&self) -> Flow<Primitive> {
        if let Type::Primitive(ty) = self.result { Ok(ty) } else { Err(self.unknown()) }
    }

    /// The variant of the resulting enum that has this discriminant.
    fn variant(&self, discriminant: Scalar<'a>) -> Flow<Value<'a>> {
        Value::from_words(&self.result, &mut || discriminant).ok_or_else(|| self.unknown())
    }
}

impl<'a> Frame<'a> {
    /// Lowers a call of a built-in. For a call by path, `identity` is the `type_name` of the
    /// function that the host calls.
    pub fn call_built_in(&self, call: &Call, identity: Option<&str>) -> Flow<Value<'a>> {
        let (name, result) = (call.name.as_str(), self.ty(call.result));
        let is_renamed = |identity| call.constant.is_none() && !function::is_named(identity, name);
        if let Some(identity) = identity.filter(|it| !is_standard(it) || is_renamed(it)) {
            return Err(Cause::OtherFunction(identity.to_owned()).into());
        }
        if let Some(constant) = call.constant {
            return self.constant_call(name, &result, constant);
        }
        if matches!(name, "clone" | "cloned") {
            self.require_no_drop(call.result)?;
        }
        if name == "try_from" {
            return self.try_conversion(&call.arguments[0], &result);
        }
        if !call.method && function::is_free(call) {
            let arguments = self.built_in_arguments(name, &call.arguments, &result)?;
            self.at(call.line);
            return self.free_function(&BuiltInCall { syntax: call, name, arguments, result });
        }
        let has_result = result.as_record().is_none_or(|it| it.name != "()");
        let changes =
            call.method && builtin::changes_receiver(name, call.arguments.len() - 1, has_result);
        let place = self.place_for(&call.arguments[0], Intent::changes_if(changes))?;
        if name == "clone" {
            let original = if call.method { place } else { place.dereferenced() };
            return self.clone_of(self.adjust(original, &result)?);
        }
        if let ("min" | "max" | "clamp", Type::Reference(_)) = (name, &result) {
            let receiver = self.adjust(place, &result)?;
            let arguments = self.built_in_arguments(name, &call.arguments[1..], &result)?;
            self.at(call.line);
            return self.comparison_method(
                receiver,
                &BuiltInCall { syntax: call, name, arguments, result },
            );
        }
        let (borrowed, place) = (place.is_reference(), place.peeled());
        // An array's `map` takes a copy, which its argument or its closure can't change.
        let place = match name == "map" && place.is_sequence() {
            true => place.load()?.referent(self.code)?,
            false => place,
        };
        let receiver = place.clone().value_or_sequence()?;
        let arguments = self.built_in_arguments(name, &call.arguments[1..], &result)?;
        self.at(call.line);
        let method = BuiltInCall { syntax: call, name, arguments, result };
        let is_iterator = matches!(
            receiver,
            Value::Record(RecordShape::Range { .. } | RecordShape::Iterator(_), _)
        );
        let is_of_iterator =
            builtin::inherited_from(name, method.arguments.len()) == Some("Iterator");
        match receiver {
            Value::Record(..) if own_iterator::is_one(&receiver) && is_of_iterator => {
                let is_shared = call
                    .is_shared
                    .is_some_and(|it| matches!(self.fact(it), Fact::SharedReceiver(true)));
                let is_lent = borrowed && !is_shared
                    || iterator::leaves_a_rest(name, false)
                    || name == "by_ref";
                self.own_iterator_method((&place, is_lent), &method)
            }
            Value::Scalar(number) if character::makes_a_char(&method) => {
                self.checked_char(number, &method)
            }
            Value::Scalar(number)
                if comparison::has_own_form(name) || !comparison::is_one(name) =>
            {
                self.number_method(number, &method)
            }
            _ if comparison::is_one(name) && !is_iterator => {
                self.comparison_method(receiver, &method)
            }
            _ if let Some(code) = code_of(&receiver) => self.char_method(code, &method),
            _ if let Some(wide) = Wide::of(&receiver) => self.wide_method(wide, &method),
            Value::Reference(array) if name == "into_iter" && !borrowed => {
                self.iterator(array.load()?)
            }
            Value::Reference(sequence) => self.slice_method(&sequence, &method),
            Value::Option(..) => self.option_method((&place, borrowed), receiver, &method),
            Value::Record(ref shape, _) if shape.is_result() => {
                self.result_method((&place, borrowed), receiver, &method)
            }
            Value::Record(ref shape, _) if shape.is_control_flow() => {
                let name = result::twin_of_control_flow(name).ok_or_else(|| method.unknown())?;
                self.result_method((&place, borrowed), receiver, &BuiltInCall { name, ..method })
            }
            Value::Record(RecordShape::Iterator(AdapterKind::Peekable), _)
                if builtin::lists("peek next_if next_if_eq", name) =>
            {
                self.peek_method(&place, &method)
            }
            _ if is_iterator && let Some(item) = self.next_item(&place, &receiver, name) => item,
            _ if is_iterator && name == "by_ref" => match step::can_resume(&receiver) {
                true => step::lent(&place, &receiver).borrowed(self.code),
                false => Ok(Value::Reference(place)),
            },
            // Behind a reference, these may be the methods of a range's `PartialEq`.
            Value::Record(RecordShape::Range { .. }, _)
                if borrowed && builtin::lists("eq ne", name) =>
            {
                Err(method.unknown())
            }
            _ if is_iterator && step::resumes(call, &receiver) => {
                self.iterator_method(step::lent(&place, &receiver), &method)
            }
            _ if is_iterator => {
                if iterator::leaves_a_rest(name, borrowed) {
                    place.spend();
                }
                self.iterator_method(receiver, &method)
            }
            _ => self.ordering_method(receiver, &method),
        }
    }

    /// Evaluates a built-in's arguments. An iterator adapter, whose result is opaque, takes its
    /// closure by value. Any other closure is pinned, so that its state lasts between calls.
    fn built_in_arguments(
        &self,
        name: &str,
        arguments: &[Expr],
        result: &Type,
    ) -> Flow<Vec<Value<'a>>> {
        let argument = |expr| match result {
            // The state of `fold` may be a range, which is opaque too.
            Type::Opaque if !name.ends_with("fold") => self.value(expr),
            _ => self.pinned(self.value(expr)?),
        };
        arguments.iter().map(argument).collect()
    }
}
