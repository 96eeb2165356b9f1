//! Built-in functions that have no receiver.

use super::{AdapterKind, BuiltInCall};
use crate::Cause;
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::{Place, Value};
use crate::number::Scalar;
use omp_front::{Primitive, Type};
use omp_ir::Query;
use omp_syntax::Call;
use omp_syntax::builtin::lists;

/// The functions that tell where code runs.
const QUERIES: &str = "is_initial_device thread_num num_threads team_num num_teams";

/// Whether a `type_name` is that of a function from std, num-traits or this library.
pub fn is_standard(identity: &str) -> bool {
    let name = crate_of(identity);
    matches!(name, "core" | "std" | "num_traits" | "omp" | "omp_front" | "omp_host" | "omp_runtime")
}

/// The crate that defines the function with this `type_name`.
pub fn crate_of(identity: &str) -> &str {
    // In `<T as Trait>::name`, it is the trait that says what the function does.
    let owner = match identity.strip_prefix('<') {
        Some(qualified) => qualified.split_once(" as ").map_or(qualified, |(_, owner)| owner),
        None => identity,
    };
    owner.split("::").next().unwrap_or_default()
}

/// Whether a `type_name` belongs to a function that is really called `name`, and not just imported
/// under that name.
pub fn is_named(identity: &str, name: &str) -> bool {
    identity.split("::").skip(1).any(|segment| segment.split('<').next() == Some(name))
}

/// Whether a call by path is of a free function, and not of a method with its receiver first.
pub fn is_free(call: &Call) -> bool {
    matches!(
        (call.name.as_str(), call.arguments.len()),
        (_, 0)
            | ("swap" | "replace" | "min" | "max" | "zip" | "successors" | "repeat_n", 2)
            | ("min_by" | "max_by" | "min_by_key" | "max_by_key", 3)
            | ("take" | "once" | "repeat" | "repeat_with" | "once_with", 1)
            | ("from_fn" | "from_le_bytes" | "from_be_bytes" | "from_ne_bytes", 1)
    )
}

impl<'a> Frame<'a> {
    pub(super) fn free_function(&self, call: &BuiltInCall<'_, 'a>) -> Flow<Value<'a>> {
        let code = self.code;
        let query = |query| code.query(query).cast(Primitive::USIZE).into();
        let target = |position| -> Flow<Place<'a>> {
            let Value::Reference(place) = call.value(position)? else {
                return Err(Stop::mismatch());
            };
            Ok(place)
        };
        Ok(match call.name {
            name if self.kernel.request.is_for_lanes() && lists(QUERIES, name) => {
                return Err(Cause::AsksPlace(name.to_owned()).into());
            }
            // One verdict serves the host and every device, so it may assume no answer.
            name if self.kernel.is_race_check && lists(QUERIES, name) => {
                let unknown = self.kernel.reports.unknown();
                if name == "is_initial_device" { unknown.differs(0) } else { unknown }.into()
            }
            "is_initial_device" => code.bool(false).into(),
            // As in OpenMP, a team is one thread until it reaches a parallel loop.
            "thread_num" if code.is_in_unison() => code.usize(0).into(),
            "num_threads" if code.is_in_unison() => code.usize(1).into(),
            "thread_num" => query(Query::Thread),
            "team_num" => query(Query::Team),
            "num_teams" => query(Query::Teams),
            "num_threads" => code.usize(self.kernel.team.threads as usize).into(),
            "swap" => target(0)?.swap(&target(1)?).map(|()| Value::UNIT)?,
            "replace" => {
                let old = target(0)?.load()?;
                target(0)?.store(call.value(1)?).map(|()| old)?
            }
            "take" => {
                let old = target(0)?.load()?;
                target(0)?.store(self.default_of(&call.result)?).map(|()| old)?
            }
            "min_by" | "max_by" | "min_by_key" | "max_by_key" => {
                let (a, b, function) = (call.value(0)?, call.value(1)?, call.value(2)?);
                let [first, second] = [a.clone().borrowed(code)?, b.clone().borrowed(code)?];
                let descending = match call.name.ends_with("key") {
                    true => {
                        let later = self.apply(&function, vec![second])?;
                        self.precedes(later, self.apply(&function, vec![first])?)?
                    }
                    false => self.apply(&function, vec![first, second])?.scalar()?.above(0),
                };
                self.choose(call.name.starts_with("max"), descending, a, b)?
            }
            "once" => self.iterator(Value::Array(vec![call.value(0)?]))?,
            "repeat" | "repeat_n" => {
                self.require_plain_clone(&call.value(0)?)?;
                let endless = AdapterKind::Repeat.over([Value::UNIT, Value::UNIT, call.value(0)?]);
                if call.name == "repeat" {
                    endless
                } else {
                    AdapterKind::Take.over([endless, call.value(1)?])
                }
            }
            "repeat_with" => AdapterKind::RepeatWith.over([Value::UNIT, call.value(0)?]),
            "once_with" => {
                let endless = AdapterKind::RepeatWith.over([Value::UNIT, call.value(0)?]);
                AdapterKind::Take.over([endless, code.usize(1).into()])
            }
            "empty" => self.iterator(Value::none(code))?,
            "successors" => {
                AdapterKind::Successors.over([Value::UNIT, call.value(1)?, call.value(0)?])
            }
            "min" | "max" => self.extreme(call.name == "max", call.value(0)?, call.value(1)?)?,
            "zip" => AdapterKind::Zip
                .over([self.iterator(call.value(0)?)?, self.iterator(call.value(1)?)?]),
            "from_fn" if matches!(call.result, Type::Array(..)) => {
                let element = call.value(0)?;
                self.array(call.result.clone(), |index| self.apply(&element, vec![index.into()]))?
            }
            "from_fn" => AdapterKind::FromFn.over([Value::UNIT, call.value(0)?]),
            "from_le_bytes" | "from_be_bytes" | "from_ne_bytes" => {
                let array = call.value(0)?.referent(code)?;
                let byte = |index| array.element(code.usize(index)).load()?.scalar();
                let mut bytes = (0..call.result.bytes()).map(byte).collect::<Flow<Vec<_>>>()?;
                if call.name == "from_be_bytes" {
                    bytes.reverse();
                }
                let parts = bytes.chunks(8).zip(call.result.leaves());
                Value::from_leaves(
                    &call.result,
                    parts.map(|(it, ty)| Scalar::from_bytes(it, ty)).collect(),
                )?
            }
            _ => return Err(call.unknown()),
        })
    }
}
