//! Run-time descriptions of Rust types, with their layouts, as lowering needs them.

use crate::Traits;
use crate::{Describe, Tag};
use std::any::type_name;
use std::sync::Arc;

/// The type of a value in a kernel.
#[derive(Clone, Debug)]
pub enum Type {
    /// A `bool` or a number.
    Primitive(Primitive),
    /// A tuple, a struct, an enum, a `char` or a 128-bit integer.
    Record(Arc<Record>),
    /// `[T; N]`.
    Array(Arc<Type>, usize),
    /// `[T]`, and what owns one, such as `Vec<T>`.
    Slice(Arc<Type>),
    /// A reference or a box.
    Reference(Arc<Type>),
    /// `Option<T>`: its `T`, and the enum that it is in memory.
    Option(Arc<Type>, Arc<Record>),
    /// An iterator or a range. Lowering tracks its value, and needs nothing from its type.
    Opaque,
}

/// A type that fits a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Primitive {
    Bool,
    Int { bits: u32, signed: bool },
    F32,
    F64,
}

impl Primitive {
    /// `usize`.
    pub const USIZE: Self = Self::Int { bits: 64, signed: false };

    /// Its size in memory.
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Int { bits, .. } => bits as usize / 8,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

/// A type with fields.
#[derive(Clone, Debug)]
pub struct Record {
    /// As `type_name` gives it.
    pub name: &'static str,
    /// Its size in memory.
    pub bytes: usize,
    /// In the order of their declaration.
    pub fields: Vec<Field>,
    /// What sort of record it is.
    pub kind: RecordKind,
    /// How it implements std's traits.
    pub traits: Traits,
}

impl Record {
    /// Whether this crate defines it, to describe another crate's array.
    pub fn stands_for_foreign(&self) -> bool {
        self.name.starts_with("omp_front::")
    }
}

/// A field of a [`Record`].
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name, or its position in a tuple.
    pub name: &'static str,
    /// Bytes from the record's start.
    pub offset: usize,
    /// Its type.
    pub ty: Type,
    /// Where code can name it.
    pub visibility: Visibility,
}

/// Where a [`Field`] can be named. Elsewhere, its name refers to a field of the `Deref` target.
#[derive(Clone, Copy, Debug)]
pub enum Visibility {
    /// Everywhere.
    Public,
    /// As `pub(in path)` says.
    Restricted {
        /// The `module_path!` of the declaration.
        module: &'static str,
        /// The segments of the path, which starts with `self`, `super` or `crate`.
        path: &'static [&'static str],
    },
}

impl Visibility {
    /// Whether the field is visible in the module whose `module_path!` is `user`.
    pub fn reaches(self, user: &str) -> bool {
        let Self::Restricted { module, path } = self else { return true };
        let mut scope: Vec<_> = module.split("::").collect();
        for &segment in path {
            match segment {
                "self" => {}
                "super" => drop(scope.pop()),
                "crate" => scope.truncate(1),
                name => scope.push(name),
            }
        }
        user.split("::").collect::<Vec<_>>().starts_with(&scope)
    }
}

impl Field {
    /// A field that all code can name.
    pub fn public(name: &'static str, offset: usize, ty: Type) -> Self {
        Self { name, offset, ty, visibility: Visibility::Public }
    }
}

/// The sorts of [`Record`].
#[derive(Clone, Debug)]
pub enum RecordKind {
    /// Captured field by field.
    Tuple,
    /// A `DeviceCopy` struct, captured as a whole.
    Struct,
    /// A `DeviceView` struct, captured field by field.
    View,
    /// A fieldless enum, whose only field is its discriminant. The list has the valid values.
    Enum(Vec<u64>),
    /// An enum with data. Its first field is the position of the current variant, and each other
    /// field is a struct with a variant's fields. Only the [`Tag`] says where the first is in
    /// memory, and there is none unless the enum is `DeviceCopy`.
    Variants(Option<Tag>),
    /// A 128-bit integer, whose fields are its low and its high half.
    Wide {
        /// Whether it is `i128`.
        signed: bool,
    },
    /// A `char`, whose only field is its code point.
    Char,
    /// A closure from outside the loop. A marked one has its captures as fields, and a function that
    /// takes a reference to each before the closure's own arguments.
    Closure(Option<Describe>),
}

/// The largest `DeviceCopy` struct that is passed in a launch's arguments. A larger one travels as
/// an array of one element.
pub const MAX_BY_VALUE_BYTES: usize = 128;

impl Type {
    /// Describes the record `T`.
    pub fn record<T>(kind: RecordKind, fields: Vec<Field>, traits: Traits) -> Self {
        let (name, bytes) = (type_name::<T>(), size_of::<T>());
        Self::Record(Arc::new(Record { name, bytes, fields, kind, traits }))
    }

    /// Describes the fieldless enum `T`, which is stored as its discriminant.
    pub fn enumeration<T>(discriminants: &[i128], traits: Traits) -> Self {
        let signed = discriminants.iter().any(|&discriminant| discriminant < 0);
        let ty = Self::Primitive(Primitive::Int { bits: size_of::<T>() as u32 * 8, signed });
        let kind = RecordKind::Enum(discriminants.iter().map(|&value| value as u64).collect());
        Self::record::<T>(kind, vec![Field::public("discriminant", 0, ty)], traits)
    }

    /// The record that it is in memory, if it is one.
    pub fn as_record(&self) -> Option<&Arc<Record>> {
        match self {
            Self::Record(record) | Self::Option(_, record) => Some(record),
            _ => None,
        }
    }

    /// For a captured closure, its function and those of the closures that it has captured. One that
    /// is not marked gives `None`.
    pub fn closures(&self) -> Vec<Option<Describe>> {
        match self {
            Self::Reference(pointee) => pointee.closures(),
            Self::Record(record) if let RecordKind::Closure(function) = record.kind => {
                let captured = record.fields.iter().flat_map(|field| field.ty.closures());
                [function].into_iter().chain(captured).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether it describes a `DeviceCopy` type.
    pub fn is_device_copy(&self) -> bool {
        match self {
            Self::Primitive(_) => true,
            Self::Array(element, _) => element.is_device_copy(),
            Self::Record(record) | Self::Option(_, record) => {
                !matches!(record.kind, RecordKind::View | RecordKind::Closure(_))
                    && record.fields.iter().all(|field| field.ty.is_device_copy())
            }
            Self::Slice(_) | Self::Reference(_) | Self::Opaque => false,
        }
    }

    /// Whether zeros are surely a value of it, which they aren't of an enum with no variant 0.
    pub fn is_zeroable(&self) -> bool {
        match self {
            Self::Array(element, _) => element.is_zeroable(),
            Self::Record(record) | Self::Option(_, record) => match &record.kind {
                RecordKind::Enum(values) => values.contains(&0),
                _ => record.fields.iter().all(|field| field.ty.is_zeroable()),
            },
            _ => true,
        }
    }

    /// Its size as an element of an array, which only `DeviceCopy` types can be.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Primitive(primitive) => primitive.bytes(),
            Self::Record(record) | Self::Option(_, record) => record.bytes,
            Self::Array(element, len) => element.bytes() * len,
            _ => 0,
        }
    }

    /// The primitives of a `DeviceCopy` type, in the order of its words.
    pub fn leaves(&self) -> Vec<Primitive> {
        match self {
            Self::Primitive(primitive) => vec![*primitive],
            Self::Record(record) | Self::Option(_, record) => {
                record.fields.iter().flat_map(|field| field.ty.leaves()).collect()
            }
            Self::Array(element, len) => element.leaves().repeat(*len),
            _ => Vec::new(),
        }
    }
}
