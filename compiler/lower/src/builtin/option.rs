//! The methods of `Option`.

use super::BuiltInCall;
use crate::code::Flow;
use crate::language::Frame;
use crate::memory::Place;
use crate::memory::Value;

impl<'a> Frame<'a> {
    /// `option` has been loaded from `original`, through a reference if `is_borrowed`.
    pub(super) fn option_method(
        &self,
        (original, is_borrowed): (&Place<'a>, bool),
        option: Value<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let code = self.code;
        let place = option.clone().temporary(code)?;
        let (present, payload) = (place.is_some()?, place.payload());
        let applied = |position| self.apply(&call.value(position)?, vec![payload.load()?]);
        let (some, none) = (|value| Ok(Value::some(code, value)), || Ok(Value::none(code)));
        match call.name {
            "is_some" => Ok(present.into()),
            "is_none" => Ok((!present).into()),
            "is_some_and" => code.and(present, || applied(0)?.scalar()).map(Value::from),
            "is_none_or" => code.or(!present, || applied(0)?.scalar()).map(Value::from),
            "unwrap" => {
                self.fail_if(!present, "called `Option::unwrap()` on a `None` value", &[])?;
                payload.load()
            }
            "expect" => {
                code.when(!present, || self.fail_with(self.expectation(call)?, None))?;
                payload.load()
            }
            "unwrap_or" => code.branch(present, || payload.load(), || call.value(0)),
            "unwrap_or_else" => {
                code.branch(present, || payload.load(), || self.apply(&call.value(0)?, Vec::new()))
            }
            "unwrap_or_default" => {
                code.branch(present, || payload.load(), || self.default_of(&call.result))
            }
            "or_else" => {
                code.branch(present, || Ok(option), || self.apply(&call.value(0)?, Vec::new()))
            }
            "or" => code.branch(present, || Ok(option), || call.value(0)),
            "map" => code.branch(present, || some(applied(0)?), none),
            "map_or" => code.branch(present, || applied(1), || call.value(0)),
            "and_then" => code.branch(present, || applied(0), none),
            "copied" => code.branch(present, || some(payload.dereferenced().load()?), none),
            "cloned" => {
                code.branch(present, || some(self.clone_of(payload.dereferenced().load()?)?), none)
            }
            "filter" => {
                let borrowed = vec![Value::Reference(payload.clone())];
                let kept = code.and(present, || self.apply(&call.value(0)?, borrowed)?.scalar())?;
                code.branch(kept, || Ok(option), none)
            }
            "map_or_else" => {
                code.branch(present, || applied(1), || self.apply(&call.value(0)?, Vec::new()))
            }
            "and" => code.branch(present, || call.value(0), none),
            "flatten" => code.branch(present, || payload.load(), none),
            "inspect" => {
                let borrowed = vec![Value::Reference(payload.clone())];
                code.when(present, || self.apply(&call.value(0)?, borrowed).map(drop))
                    .map(|()| option)
            }
            "xor" => {
                let other = call.value(0)?.temporary(code)?;
                code.branch(
                    present ^ other.is_some()?,
                    || self.either(present, option, other.load()?),
                    none,
                )
            }
            "zip" => {
                let other = call.value(0)?.temporary(code)?;
                let both = || some(Value::pair(payload.load()?, other.payload().load()?));
                code.branch(present & other.is_some()?, both, none)
            }
            "unzip" => {
                let part =
                    |position| code.branch(present, || some(payload.field(position).load()?), none);
                Ok(Value::pair(part(0)?, part(1)?))
            }
            "ok_or" => code.branch(
                present,
                || self.ok(call, payload.load()?),
                || self.err(call, call.value(0)?),
            ),
            "ok_or_else" => {
                let error = || self.err(call, self.apply(&call.value(0)?, Vec::new())?);
                code.branch(present, || self.ok(call, payload.load()?), error)
            }
            "into_iter" if !is_borrowed => self.iterator(option),
            "iter" | "into_iter" => self.iterator(Value::Reference(original.clone())),
            "as_ref" | "as_mut" => original.borrowed_payload(),
            "take" => original.store(Value::none(code)).map(|()| option),
            "replace" => original.store(some(call.value(0)?)?).map(|()| option),
            "take_if" => {
                let takes = code.and(present, || {
                    self.apply(&call.value(0)?, vec![original.payload().lent()])?.scalar()
                })?;
                let taken = code.branch(takes, || original.load(), none)?;
                code.when(takes, || original.store(none()?)).map(|()| taken)
            }
            "insert" | "get_or_insert" | "get_or_insert_with" => {
                let new = || match call.name {
                    "get_or_insert_with" => self.apply(&call.value(0)?, Vec::new()),
                    _ => call.value(0),
                };
                code.when(!present | code.bool(call.name == "insert"), || {
                    original.store(some(new()?)?)
                })?;
                Ok(original.payload().lent())
            }
            _ => Err(call.unknown()),
        }
    }
}

impl<'a> Place<'a> {
    /// `self.as_ref()` for an `Option`, and `self.as_ref().ok()` for a `Result`.
    pub(super) fn borrowed_payload(&self) -> Flow<Value<'a>> {
        let (is_there, payload) = self.success()?;
        let payload = Some(payload).filter(|payload| !payload.is_vacant());
        Ok(Value::Option(is_there, payload.map(|it| Value::Reference(it).into())))
    }
}
