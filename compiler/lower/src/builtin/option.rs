//! The methods of `Option`.

use super::BuiltInCall;
use crate::code::Flow;
use crate::language::Frame;
use crate::memory::Value;

impl<'a> Frame<'a> {
    pub(super) fn option_method(
        &self,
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
            "unwrap_or" => code.branch(present, || payload.load(), || call.value(0)),
            "unwrap_or_else" => {
                code.branch(present, || payload.load(), || self.apply(&call.value(0)?, Vec::new()))
            }
            "unwrap_or_default" => {
                let zero = code.constant(call.primitive_result()?, 0);
                code.branch(present, || payload.load(), || Ok(zero.into()))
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
            _ => Err(call.unknown()),
        }
    }
}
