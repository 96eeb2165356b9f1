//! `Clone`, `Default`, the comparisons and `Drop`. A derived `impl` is expanded here, a marked one is
//! inlined, and any other is refused.

use super::Frame;
use crate::Cause;
use crate::builtin::foreign;
use crate::code::{Flow, Stop};
use crate::memory::{RecordShape, Value};
use crate::number::Wide;
use omp_front::RecordKind;
use omp_front::{Describe, Fact, Implementation, Record, Traits, Type};
use omp_syntax::Slot;

/// One of std's traits that work field by field where they are derived.
#[derive(Clone, Copy)]
pub struct Derivable {
    name: &'static str,
    of: fn(&Traits) -> Implementation,
}

pub const CLONE: Derivable = Derivable { name: "Clone", of: |traits| traits.clone };
pub const DEFAULT: Derivable = Derivable { name: "Default", of: |traits| traits.default };
pub const EQUALITY: Derivable = Derivable { name: "PartialEq", of: |traits| traits.equality };

pub const PARTIAL_ORDER: Derivable =
    Derivable { name: "PartialOrd", of: |traits| traits.partial_order };
/// std's users of `Ord` may call `PartialOrd` too.
pub const ORDER: Derivable = Derivable {
    name: "Ord",
    of: |traits| match traits.partial_order {
        Implementation::Derived => traits.order,
        _ => Implementation::Unknown,
    },
};

impl Derivable {
    pub fn unknown_for(self, record: &Record) -> Stop {
        Cause::Trait { name: self.name, ty: record.name }.into()
    }

    /// Refuses a type for which the trait runs any code of the user's.
    pub fn require_derived(self, ty: &Type) -> Flow<()> {
        match ty {
            Type::Record(record) => match (self.of)(&record.traits) {
                // An enum's derived default is a variant without fields.
                Implementation::Derived
                    if self.name == DEFAULT.name
                        && matches!(record.kind, RecordKind::Variants(_)) =>
                {
                    Ok(())
                }
                Implementation::Derived => {
                    record.fields.iter().try_for_each(|field| self.require_derived(&field.ty))
                }
                Implementation::Declared(_) => {
                    Err(Cause::NestedTrait { name: self.name, ty: record.name }.into())
                }
                Implementation::Unknown => Err(self.unknown_for(record)),
            },
            Type::Array(inner, _) | Type::Option(inner, _) => self.require_derived(inner),
            _ => Ok(()),
        }
    }
}

impl<'a> Frame<'a> {
    /// The trait's function, if the record's `impl` is marked.
    pub(super) fn marked(&self, of: Derivable, record: &Record) -> Flow<Option<Describe>> {
        match (of.of)(&record.traits) {
            Implementation::Declared(callee) => self.declared(callee, of.name),
            Implementation::Derived => Ok(None),
            Implementation::Unknown => Err(of.unknown_for(record)),
        }
    }

    /// `value.clone()`.
    pub fn clone_of(&self, value: Value<'a>) -> Flow<Value<'a>> {
        let code = self.code;
        let each =
            |parts: Vec<_>| parts.into_iter().map(|it| self.clone_of(it)).collect::<Flow<_>>();
        match value {
            Value::Record(ref shape @ RecordShape::Described(ref record), _)
                if !shape.is_tuple() =>
            {
                match self.marked(CLONE, record)? {
                    Some(clone) => {
                        self.enter(clone, self.origin, "clone")?.run(vec![value.borrowed(code)?])
                    }
                    None => CLONE.require_derived(&Type::Record(record.clone())).map(|()| value),
                }
            }
            Value::Record(shape, fields) => Ok(Value::Record(shape, each(fields)?)),
            Value::Array(elements) => each(elements).map(Value::Array),
            Value::Large(ref memory) => CLONE.require_derived(&memory.ty).map(|()| value),
            Value::Option(present, Some(payload)) => {
                let some = || Ok(Value::some(code, self.clone_of(*payload)?));
                code.branch(present, some, || Ok(Value::none(code)))
            }
            _ => Ok(value),
        }
    }

    /// Refuses a value whose `clone` may not be a plain copy. This is for std's methods such as
    /// `fill`, which choose for themselves when to clone.
    pub fn require_plain_clone(&self, value: &Value<'a>) -> Flow<()> {
        self.require_derived_in(CLONE, value)
    }

    pub(super) fn require_derived_in(&self, of: Derivable, value: &Value<'a>) -> Flow<()> {
        match value {
            Value::Record(RecordShape::Described(record), _) => {
                of.require_derived(&Type::Record(record.clone()))
            }
            Value::Record(_, parts) | Value::Array(parts) => {
                parts.iter().try_for_each(|part| self.require_derived_in(of, part))
            }
            Value::Large(memory) => of.require_derived(&memory.ty),
            Value::Option(_, Some(payload)) => self.require_derived_in(of, payload),
            _ => Ok(()),
        }
    }

    /// Lowers a call such as `T::zero()` or `T::default()`, from std or num-traits. The slot
    /// `constant` holds its value on the host.
    pub fn constant_call(&self, name: &str, ty: &Type, constant: Slot) -> Flow<Value<'a>> {
        match (name, ty) {
            ("default", Type::Record(record))
                if let Some(default) = self.marked(DEFAULT, record)? =>
            {
                return self.enter(default, self.origin, name)?.run(Vec::new());
            }
            ("default", Type::Option(..)) | (_, Type::Primitive(_)) => {}
            ("default", _) => DEFAULT.require_derived(ty)?,
            _ if Wide::signedness(ty).is_some() => {}
            (_, Type::Record(record)) if record.name.starts_with("num_complex::") => {}
            _ => return Err(Cause::Method(name.to_owned()).into()),
        }
        self.constant(constant)?.load()
    }

    /// `Default::default()`, for a type of std's or one that has a marked or derived `impl`.
    pub fn default_of(&self, ty: &Type) -> Flow<Value<'a>> {
        let (code, unknown) =
            (self.code, || Stop::construct("tell this type's default", "write it out"));
        match ty {
            _ if let Some(default) = foreign::default_of(code, ty) => default,
            Type::Record(record) if let Some(default) = self.marked(DEFAULT, record)? => {
                self.enter(default, self.origin, "default")?.run(Vec::new())
            }
            Type::Record(record)
                if !matches!(record.kind, RecordKind::Enum(_) | RecordKind::Variants(_)) =>
            {
                let fields = record.fields.iter().map(|field| self.default_of(&field.ty));
                Ok(Value::Record(RecordShape::of(record), fields.collect::<Flow<_>>()?))
            }
            Type::Record(record) if let Some(position) = record.traits.default_variant => {
                let RecordKind::Enum(values) = &record.kind else {
                    return Ok(Value::variant(code, record, position, Vec::new()));
                };
                let mut discriminant = || code.constant(crate::number::U64, values[position]);
                Value::from_words(ty, &mut discriminant).ok_or_else(unknown)
            }
            Type::Array(element, _) => self.array(ty.clone(), |_| self.default_of(element)),
            Type::Option(..) => Ok(Value::zeros(code, ty).unwrap_or_else(|| Value::none(code))),
            _ => Value::zeros(code, ty)
                .filter(|_| matches!(ty, Type::Primitive(_)))
                .ok_or_else(unknown),
        }
    }

    /// Refuses to make a value of the slot's type if Rust would run code to drop it.
    pub fn require_no_drop(&self, slot: Slot) -> Flow<()> {
        match self.fact(slot) {
            Fact::Type { needs_drop: true, .. } => Err(Cause::Drop.into()),
            _ => Ok(()),
        }
    }
}
