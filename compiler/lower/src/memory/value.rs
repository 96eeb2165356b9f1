//! The values of Rust expressions, as trees of IR values.

use super::{LocalStorage, MemoryPlace, Place};
use crate::builtin::AdapterKind;
use crate::code::{Code, Flow, Scalars, Stop};
use crate::language::Closure;
use crate::number::Scalar;
use omp_front::{Field, Primitive, Record, RecordKind, Traits, Type};
use std::rc::Rc;
use std::sync::Arc;

/// The value of an expression. It can be used only in the IR block that made it.
#[derive(Clone)]
pub enum Value<'a> {
    Scalar(Scalar<'a>),
    Record(RecordShape, Vec<Self>),
    Array(Vec<Self>),
    /// An array that is too large for registers, in memory of its own.
    Large(MemoryPlace<'a>),
    /// Whether it is `Some`, and the payload unless it never is.
    Option(Scalar<'a>, Option<Box<Self>>),
    Reference(Place<'a>),
    Closure(Rc<Closure<'a>>),
    /// The fields of a variant that an enum's value never has.
    Vacant,
}

/// What a list of fields stands for.
#[derive(Clone)]
pub enum RecordShape {
    Tuple,
    Described(Arc<Record>),
    /// A range. The fields are its start and its end, and a missing bound is `()`.
    Range {
        inclusive: bool,
    },
    Iterator(AdapterKind),
    /// A closure. The fields are a [`Value::Closure`], and then the values that it has moved.
    Closure,
}

const POSITIONS: [&str; 12] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11"];

impl RecordShape {
    /// The shape of a value that `record` describes.
    pub fn of(record: &Arc<Record>) -> Self {
        let range = record.range_is_inclusive().map(|inclusive| Self::Range { inclusive });
        range.unwrap_or_else(|| Self::Described(record.clone()))
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        match self {
            Self::Tuple => name.parse().ok(),
            Self::Described(record) => record.fields.iter().position(|field| field.name == name),
            Self::Range { .. } => ["start", "end"].iter().position(|&field| field == name),
            Self::Iterator(_) | Self::Closure => None,
        }
    }

    /// The description of the struct or enum, if this is the shape of one.
    pub fn user_type(&self) -> Option<&Record> {
        if let Self::Described(record) = self
            && !self.is_tuple()
        {
            Some(record)
        } else {
            None
        }
    }

    /// Whether it is the shape of an enum with data.
    pub fn has_variants(&self) -> bool {
        matches!(self, Self::Described(record) if matches!(record.kind, RecordKind::Variants(_)))
    }

    pub fn is_result(&self) -> bool {
        self.user_type().is_some_and(|it| it.name.starts_with("core::result::Result<"))
    }

    pub fn is_control_flow(&self) -> bool {
        self.user_type()
            .is_some_and(|it| it.name.starts_with("core::ops::control_flow::ControlFlow<"))
    }

    pub fn is_tuple(&self) -> bool {
        matches!(self, Self::Tuple)
            || matches!(self, Self::Described(record) if matches!(record.kind, RecordKind::Tuple))
    }
}

impl<'a> From<Scalar<'a>> for Value<'a> {
    fn from(scalar: Scalar<'a>) -> Self {
        Self::Scalar(scalar)
    }
}

impl<'a> Value<'a> {
    pub const UNIT: Self = Self::Record(RecordShape::Tuple, Vec::new());

    pub fn pair(first: impl Into<Self>, second: impl Into<Self>) -> Self {
        Self::Record(RecordShape::Tuple, vec![first.into(), second.into()])
    }

    /// `present.then_some(payload)`.
    pub fn option(present: Scalar<'a>, payload: impl Into<Self>) -> Self {
        Self::Option(present, Some(Box::new(payload.into())))
    }

    pub fn some(code: &'a Code, payload: Self) -> Self {
        Self::option(code.bool(true), payload)
    }

    pub fn none(code: &'a Code) -> Self {
        Self::Option(code.bool(false), None)
    }

    /// A value without references, from a word for each primitive, as `DeviceCopy::from_words`.
    pub fn from_words(ty: &Type, word: &mut dyn FnMut() -> Scalar<'a>) -> Option<Self> {
        Self::build(ty, &mut |primitive| word().reinterpret(primitive))
    }

    /// The value of a plain type whose numbers are all zero.
    pub fn zeros(code: &'a Code, ty: &Type) -> Option<Self> {
        Self::build(ty, &mut |primitive| code.constant(primitive, 0))
    }

    /// The reverse of [`leaves`](Self::leaves).
    pub fn from_leaves(ty: &Type, leaves: Scalars<'a>) -> Flow<Self> {
        let mut leaves = leaves.into_iter();
        let mut next = |_| leaves.next().expect("there is one for each primitive");
        Self::build(ty, &mut next).ok_or_else(Stop::mismatch)
    }

    fn build(ty: &Type, leaf: &mut dyn FnMut(Primitive) -> Scalar<'a>) -> Option<Self> {
        Some(match ty {
            Type::Primitive(primitive) => leaf(*primitive).into(),
            Type::Record(record) => {
                let fields = record.fields.iter().map(|field| Self::build(&field.ty, leaf));
                Self::Record(RecordShape::of(record), fields.collect::<Option<_>>()?)
            }
            Type::Array(element, len) => {
                Self::Array((0..*len).map(|_| Self::build(element, leaf)).collect::<Option<_>>()?)
            }
            Type::Option(payload, _) => {
                Self::option(leaf(Primitive::Bool), Self::build(payload, leaf)?)
            }
            Type::Slice(_) | Type::Reference(_) | Type::Opaque => return None,
        })
    }

    /// The primitives of a plain value.
    pub fn leaves(self) -> Flow<Scalars<'a>> {
        let parts = match self {
            Self::Scalar(scalar) => return Ok(vec![scalar]),
            Self::Record(_, parts) | Self::Array(parts) => parts,
            Self::Option(present, Some(payload)) => vec![present.into(), *payload],
            Self::Large(memory @ MemoryPlace { ty: Type::Array(_, len), .. }) => {
                let array = Place::Memory(memory);
                let element = |index| array.element(array.code().usize(index)).load();
                (0..len).map(element).collect::<Flow<_>>()?
            }
            _ => return Err(Stop::mismatch()),
        };
        Ok(parts.into_iter().map(Self::leaves).collect::<Flow<Vec<_>>>()?.concat())
    }

    /// The value behind any references. An array or a slice stays behind the last reference.
    pub fn direct(self) -> Flow<Self> {
        match self {
            Self::Reference(place) => place.peeled().value_or_sequence(),
            value => Ok(value),
        }
    }

    /// The number, `bool` or discriminant that it is or points to.
    pub fn scalar(self) -> Flow<Scalar<'a>> {
        match self.direct()? {
            Self::Scalar(scalar) => Ok(scalar),
            Self::Record(RecordShape::Described(record), mut fields)
                if matches!(record.kind, RecordKind::Enum(_)) =>
            {
                fields.remove(0).scalar()
            }
            _ => Err(Stop::mismatch()),
        }
    }

    /// This field of a range as a number, or `None` if the bound is missing.
    pub fn bound(&self) -> Option<Scalar<'a>> {
        self.clone().scalar().ok()
    }

    /// The place behind any references, or else a temporary.
    pub fn referent(self, code: &'a Code) -> Flow<Place<'a>> {
        match self {
            Self::Reference(place) => Ok(place.peeled()),
            value => value.temporary(code),
        }
    }

    pub fn temporary(self, code: &'a Code) -> Flow<Place<'a>> {
        LocalStorage::holding(code, self).map(Place::Local)
    }

    /// A reference to a temporary.
    pub fn borrowed(self, code: &'a Code) -> Flow<Self> {
        self.temporary(code).map(Self::Reference)
    }

    /// The value's type, if it is plain. The type of a tuple has no valid byte offsets.
    pub fn plain_type(&self) -> Option<Type> {
        match self {
            Self::Scalar(scalar) => Some(Type::Primitive(scalar.ty)),
            Self::Record(RecordShape::Described(record), fields) => fields
                .iter()
                .all(|field| field.plain_type().is_some())
                .then(|| Type::Record(record.clone())),
            Self::Record(RecordShape::Tuple, fields) => {
                let field = |(position, value): (usize, &Self)| {
                    Some(Field::public(POSITIONS.get(position)?, 0, value.plain_type()?))
                };
                let fields = fields.iter().enumerate().map(field).collect::<Option<_>>()?;
                Some(Type::record::<()>(RecordKind::Tuple, fields, Traits::STANDARD))
            }
            Self::Array(elements) => {
                Some(Type::Array(Arc::new(elements.first()?.plain_type()?), elements.len()))
            }
            Self::Large(memory) => Some(memory.ty.clone()),
            Self::Option(_, Some(payload)) => payload.plain_type().map(Type::option_of),
            _ => None,
        }
    }
}
