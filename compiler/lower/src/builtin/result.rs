//! The methods of `Result`, the `?` operator, and conversions that can fail.

use super::BuiltInCall;
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::{Place, Value};
use crate::message::Explain;
use crate::number::Scalar;
use omp_front::{Fact, Type, Words};
use omp_syntax::{Expr, Slot, Try};

const OK: usize = 0;
const ERR: usize = 1;

/// The method of `Result` that does what this one of `ControlFlow` does.
pub fn twin_of_control_flow(method: &str) -> Option<&'static str> {
    let twins = [
        ("is_continue", "is_ok"),
        ("is_break", "is_err"),
        ("continue_value", "ok"),
        ("break_value", "err"),
    ];
    twins.into_iter().find(|it| it.0 == method).map(|it| it.1)
}

impl<'a> Place<'a> {
    /// Whether `?` on this `Option` or `Result` goes on, and with what.
    pub(super) fn success(&self) -> Flow<(Scalar<'a>, Self)> {
        match self.is_option() {
            true => Ok((self.is_some()?, self.payload())),
            false => Ok((self.has_variant(OK)?, self.fields_of(OK).field(0))),
        }
    }

    fn error(&self) -> Self {
        self.fields_of(ERR).field(0)
    }
}

impl<'a> Frame<'a> {
    fn result_of(&self, ty: &Type, position: usize, payload: Value<'a>) -> Flow<Value<'a>> {
        let Type::Record(record) = ty else { return Err(Stop::mismatch()) };
        Ok(Value::variant(self.code, record, position, vec![payload]))
    }

    pub(super) fn ok(&self, call: &BuiltInCall<'_, 'a>, payload: Value<'a>) -> Flow<Value<'a>> {
        self.result_of(&call.result, OK, payload)
    }

    pub(super) fn err(&self, call: &BuiltInCall<'_, 'a>, error: Value<'a>) -> Flow<Value<'a>> {
        self.result_of(&call.result, ERR, error)
    }

    /// `Some(payload)` or `Ok(payload)`, as the call's result is.
    pub(super) fn succeed(
        &self,
        call: &BuiltInCall<'_, 'a>,
        payload: Value<'a>,
    ) -> Flow<Value<'a>> {
        match call.result {
            Type::Option(..) => Ok(Value::some(self.code, payload)),
            _ => self.ok(call, payload),
        }
    }

    fn text(&self, slot: Option<Slot>) -> Option<Explain> {
        if let Fact::Text(text) = self.fact(slot?) { text } else { None }
    }

    /// The message of `expect`.
    pub(super) fn expectation(&self, call: &BuiltInCall<'_, 'a>) -> Flow<String> {
        let message = self.text(call.syntax.message).ok_or_else(|| call.unknown())?;
        Ok(message(&mut Words(&[])))
    }

    pub fn attempt(&self, Try { operand, result, conversion }: &Try) -> Flow<Value<'a>> {
        let operand = self.place(operand)?;
        let (goes_on, payload) = operand.success()?;
        self.code.when(!goes_on, || {
            if operand.is_option() {
                return self.return_with(self.none(*result));
            }
            let error =
                match (operand.error().load()?, self.declared(self.callee(*conversion), "from")?) {
                    (error, Some(from)) => {
                        self.enter(from, self.origin, "from")?.run(vec![error])?
                    }
                    (error, None) => error,
                };
            self.return_with(self.result_of(&self.ty(*result), ERR, error)?)
        })?;
        payload.load()
    }

    /// `try_from` between integers, or from a slice to an array. `ty` is the `Result`.
    pub(super) fn try_conversion(&self, source: &Expr, ty: &Type) -> Flow<Value<'a>> {
        let source = self.place(source)?.peeled().value_or_sequence()?;
        let payload_type = |position: usize| {
            let variant = ty.as_record().and_then(|it| it.fields[1 + position].ty.as_record());
            variant.map(|it| &it.fields[0].ty).ok_or_else(Stop::mismatch)
        };
        let (code, target) = (self.code, payload_type(OK)?);
        let error = || {
            self.result_of(
                ty,
                ERR,
                Value::zeros(code, payload_type(ERR)?).ok_or_else(Stop::mismatch)?,
            )
        };
        let Value::Reference(slice) = &source else {
            let converted = || self.result_of(ty, OK, self.cast(source.clone(), target)?);
            return code.branch(self.fits(source.clone(), target)?, converted, error);
        };
        let (array, is_borrowed) =
            if let Type::Reference(array) = target { (&**array, true) } else { (target, false) };
        let &Type::Array(_, len) = array else { return Err(Stop::mismatch()) };
        let converted = || {
            let array = slice.subarray(code.usize(0), len);
            self.result_of(
                ty,
                OK,
                if is_borrowed { Value::Reference(array) } else { array.load()? },
            )
        };
        code.branch(slice.len()?.equals(len as i64), converted, error)
    }

    /// The first argument is as for [`option_method`](Self::option_method).
    pub(super) fn result_method(
        &self,
        (original, is_borrowed): (&Place<'a>, bool),
        result: Value<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let (code, place) = (self.code, result.temporary(self.code)?);
        let (is_ok, payload) = place.success()?;
        let (value, error) = (|| payload.load(), || place.error().load());
        let applied =
            |position, argument: Flow<_>| self.apply(&call.value(position)?, vec![argument?]);
        let (ok, err) = (|it: Flow<_>| self.ok(call, it?), |it: Flow<_>| self.err(call, it?));
        let (some, none) = (|it: Flow<_>| Ok(Value::some(code, it?)), || Ok(Value::none(code)));
        match call.name {
            "is_ok" => Ok(is_ok.into()),
            "is_err" => Ok((!is_ok).into()),
            "is_ok_and" => code.and(is_ok, || applied(0, value())?.scalar()).map(Value::from),
            "is_err_and" => code.and(!is_ok, || applied(0, error())?.scalar()).map(Value::from),
            "unwrap" | "expect" => {
                let unprintable = || {
                    Stop::construct(
                        "print this error",
                        "derive `DeviceCopy` for it, or use `match`",
                    )
                };
                let explain = self.text(call.syntax.error).ok_or_else(unprintable)?;
                let text = match call.name {
                    "expect" => self.expectation(call)?,
                    _ => "called `Result::unwrap()` on an `Err` value".to_owned(),
                };
                code.when(!is_ok, || self.fail_with(text + ": ", Some((error()?, explain))))?;
                value()
            }
            "ok" => code.branch(is_ok, || some(value()), none),
            "err" => code.branch(is_ok, none, || some(error())),

            "unwrap_or" => code.branch(is_ok, value, || call.value(0)),
            "unwrap_or_else" => code.branch(is_ok, value, || applied(0, error())),
            "unwrap_or_default" => code.branch(is_ok, value, || self.default_of(&call.result)),
            "map" => code.branch(is_ok, || ok(applied(0, value())), || err(error())),
            "map_err" => code.branch(is_ok, || ok(value()), || err(applied(0, error()))),
            "map_or" => code.branch(is_ok, || applied(1, value()), || call.value(0)),
            "map_or_else" => code.branch(is_ok, || applied(1, value()), || applied(0, error())),
            "and" => code.branch(is_ok, || call.value(0), || err(error())),
            "and_then" => code.branch(is_ok, || applied(0, value()), || err(error())),
            "or" => code.branch(is_ok, || ok(value()), || call.value(0)),
            "or_else" => code.branch(is_ok, || ok(value()), || applied(0, error())),
            "flatten" => code.branch(is_ok, value, || err(error())),
            "copied" | "cloned" => {
                let copy = || payload.dereferenced().load();
                let copy = || if call.name == "cloned" { self.clone_of(copy()?) } else { copy() };
                code.branch(is_ok, || ok(copy()), || err(error()))
            }
            "inspect" => {
                code.when(is_ok, || applied(0, Ok(Value::Reference(payload.clone()))).map(drop))?;
                place.load()
            }
            "into_iter" if !is_borrowed => self.iterator(place.load()?),
            "iter" | "into_iter" => self.iterator(Value::Reference(original.clone())),
            "as_ref" | "as_mut" => {
                let borrow = |it: Place<'a>| {
                    if it.is_vacant() { Err(Stop::Diverged) } else { Ok(Value::Reference(it)) }
                };
                code.branch(
                    is_ok,
                    || ok(borrow(original.success()?.1)),
                    || err(borrow(original.error())),
                )
            }
            _ => Err(call.unknown()),
        }
    }
}
