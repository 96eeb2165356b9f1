//! Describes enums with data, and finds out where rustc has put their tags.
//!
//! Stable Rust doesn't tell an enum's layout. So each variant is written once, with blanks for its
//! fields, and the addresses of those fields and the bytes around them show it.

use crate::{DeviceType, Field, Primitive, Record, RecordKind, Traits, Type, freeze};
use std::any::type_name;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::{ptr, slice};

/// The bytes of an enum that tell its variant.
#[derive(Clone, Debug)]
pub struct Tag {
    /// Bytes from the enum's start.
    pub offset: usize,
    /// How many bytes are enough to tell the variants apart. This is 0 if there is one variant.
    pub bytes: usize,
    /// How many bytes to write, before the fields. They cover the tag, whose true size isn't known.
    pub padded_bytes: usize,
    /// What each variant has in those bytes. One has nothing if the tag lies in a field of its own.
    pub values: Vec<Option<u128>>,
}

/// One variant of the enum `T`.
pub struct Variant<T> {
    /// Its name.
    pub name: &'static str,
    /// The name and the type of each field.
    pub fields: Vec<(&'static str, Type)>,
    /// Assigns the variant, with [`blank`] in each field, and gives the address of each field.
    pub assign: fn(&mut T) -> Vec<usize>,
}

/// A variant as it lies in memory.
struct Sample {
    bytes: Vec<u8>,
    fields: Vec<Field>,
}

/// A place whose invalid values may stand for the variants of an enclosing enum.
struct Niche {
    offset: usize,
    bytes: usize,
    padded_bytes: usize,
    valid: Vec<u64>,
}

/// The value of a zeroable type whose bytes are all zero.
pub const fn zero<T: DeviceType>() -> T {
    assert!(T::IS_ZEROABLE, "a sum starts from zeros, but this type has an enum with no variant 0");
    // SAFETY: a zeroable type is valid when zeroed.
    unsafe { std::mem::zeroed() }
}

/// A value of a `DeviceCopy` type, which is all zeros if it can be.
pub fn blank<T: DeviceType>() -> T {
    if T::IS_ZEROABLE { zero() } else { T::any_valid_value() }
}

/// The address of a field.
pub fn address<T>(field: &T) -> usize {
    ptr::from_ref(field).addr()
}

fn low_bytes(value: u128, bytes: usize) -> u64 {
    (value & ((1 << (8 * bytes)) - 1)) as u64
}

impl Tag {
    /// What a load of [`bytes`](Self::bytes) gives for the variant at this position.
    pub fn loaded(&self, position: usize) -> Option<u64> {
        self.values[position].map(|value| low_bytes(value, self.bytes))
    }

    fn is_distinct(&self) -> bool {
        let all: Vec<_> = (0..self.values.len()).map(|position| self.loaded(position)).collect();
        (0..all.len()).all(|position| !all[..position].contains(&all[position]))
    }

    fn find(samples: &[Sample]) -> Option<Self> {
        let start = |sample: &Sample| {
            let sized = sample.fields.iter().filter(|field| field.ty.bytes() > 0);
            sized.map(|field| field.offset).min().unwrap_or(sample.bytes.len())
        };
        match samples.iter().map(start).min()? {
            _ if samples.len() == 1 => {
                Some(Self { offset: 0, bytes: 0, padded_bytes: 0, values: vec![None] })
            }
            0 => Self::in_a_niche(samples),
            room => {
                let padded_bytes = room.min(size_of::<u128>());
                let values = samples.iter().map(|it| Some(it.read(0, padded_bytes)));
                let tag = |bytes| Self {
                    offset: 0,
                    bytes,
                    padded_bytes,
                    values: values.clone().collect(),
                };
                [1, 2, 4, 8].into_iter().filter(|&it| it <= room).map(tag).find(Self::is_distinct)
            }
        }
    }

    /// The true niche always fits the samples. Stray padding may make another fit too, and then
    /// there is no answer.
    fn in_a_niche(samples: &[Sample]) -> Option<Self> {
        let mut fitting = Vec::new();
        for (owner, sample) in samples.iter().enumerate() {
            for niche in sample.fields.iter().flat_map(|field| niches(&field.ty, field.offset)) {
                let Niche { offset, bytes, padded_bytes, valid } = niche;
                let value = |(position, other): (usize, &Sample)| {
                    (position != owner).then(|| other.read(offset, padded_bytes))
                };
                let values = samples.iter().enumerate().map(value).collect();
                let tag = Self { offset, bytes, padded_bytes, values };
                let is_apart = |other: &Sample| {
                    let mut spans = other.fields.iter().map(|it| (it.offset, it.ty.bytes()));
                    spans.all(|(at, len)| len == 0 || at + len <= offset || offset + bytes <= at)
                };
                let fits = |(position, other)| {
                    tag.loaded(position).is_none_or(|it| is_apart(other) && !valid.contains(&it))
                };
                if tag.is_distinct() && samples.iter().enumerate().all(fits) {
                    fitting.push(tag);
                }
            }
        }
        fitting.pop().filter(|_| fitting.is_empty())
    }
}

fn niches(ty: &Type, offset: usize) -> Vec<Niche> {
    let exactly = |bytes, valid| vec![Niche { offset, bytes, padded_bytes: bytes, valid }];
    let record = match ty {
        Type::Primitive(Primitive::Bool) => return exactly(1, vec![0, 1]),
        Type::Array(element, 1..) => return niches(element, offset),
        Type::Record(record) | Type::Option(_, record) => record,
        _ => return Vec::new(),
    };
    let inside = |fields: &[Field]| -> Vec<_> {
        fields.iter().flat_map(|field| niches(&field.ty, offset + field.offset)).collect()
    };
    match &record.kind {
        RecordKind::Enum(values) => {
            let valid = values.iter().map(|&value| low_bytes(value.into(), record.bytes));
            exactly(record.bytes, valid.collect())
        }
        // Of its many valid values, only the one that padding is likely to hold is listed.
        RecordKind::Char => exactly(record.bytes, vec![0]),
        RecordKind::Variants(None) => Vec::new(),
        RecordKind::Variants(Some(Tag { bytes: 0, .. })) => inside(&record.fields[1..]),
        RecordKind::Variants(Some(tag)) => {
            let Tag { bytes, padded_bytes, .. } = *tag;
            let mut valid: Vec<_> = (0..tag.values.len()).filter_map(|it| tag.loaded(it)).collect();
            if let Some(owner) = tag.values.iter().position(Option::is_none) {
                let mut shared = inside(&record.fields[1 + owner..][..1]);
                shared.retain(|niche| niche.offset == offset + tag.offset);
                valid.extend(shared.into_iter().flat_map(|niche| niche.valid));
            }
            vec![Niche { offset: offset + tag.offset, bytes, padded_bytes, valid }]
        }
        _ => inside(&record.fields),
    }
}

impl Sample {
    fn of<T: DeviceType>(variant: &Variant<T>) -> Self {
        let (mut bytes, mut offsets) = (Vec::new(), vec![0; variant.fields.len()]);
        if T::IS_PLAIN {
            let mut value = MaybeUninit::<T>::zeroed();
            if !T::IS_ZEROABLE {
                value.write(T::any_valid_value());
            }
            clear_stack();
            // SAFETY: the type is valid when zeroed, or else a value has just been written.
            offsets = (variant.assign)(unsafe { value.assume_init_mut() });
            offsets.iter_mut().for_each(|address| *address -= value.as_ptr().addr());
            // SAFETY: these are the bytes of `value`, any of which may be uninitialized.
            let all =
                unsafe { slice::from_raw_parts_mut(value.as_mut_ptr().cast(), size_of::<T>()) };
            bytes = freeze(all).to_vec();
        }
        let fields = variant.fields.iter().zip(offsets);
        let fields = fields.map(|((name, ty), offset)| Field::public(name, offset, ty.clone()));
        Self { bytes, fields: fields.collect() }
    }

    fn read(&self, offset: usize, len: usize) -> u128 {
        self.bytes[offset..][..len].iter().rfold(0, |high, &byte| high << 8 | u128::from(byte))
    }
}

/// An unoptimized assignment may copy padding from the stack, where zeros are least misleading.
#[inline(never)]
fn clear_stack() {
    black_box(&mut [0u8; 4096]);
}

impl Record {
    /// Describes the enum `T`.
    pub fn of_variants<T: DeviceType>(variants: &[Variant<T>], traits: Traits) -> Self {
        let samples: Vec<_> = variants.iter().map(Sample::of).collect();
        let tag = T::IS_PLAIN.then(|| Tag::find(&samples)).flatten();
        let fields = variants.iter().zip(samples).map(|(it, sample)| (it.name, sample.fields));
        Self::with_tag(type_name::<T>(), size_of::<T>(), tag, fields.collect(), traits)
    }

    fn with_tag(
        name: &'static str,
        bytes: usize,
        tag: Option<Tag>,
        variants: Vec<(&'static str, Vec<Field>)>,
        traits: Traits,
    ) -> Self {
        let position = match variants.len() {
            ..=2 => Primitive::Bool,
            _ => Primitive::Int { bits: 32, signed: false },
        };
        let variant = |(name, fields)| {
            let (kind, traits) = (RecordKind::Struct, Traits::STANDARD);
            Field::public(
                name,
                0,
                Type::Record(Arc::new(Self { name, bytes, fields, kind, traits })),
            )
        };
        let position = Field::public("", 0, Type::Primitive(position));
        let fields = [position].into_iter().chain(variants.into_iter().map(variant)).collect();
        Self { name, bytes, fields, kind: RecordKind::Variants(tag), traits }
    }
}

impl Type {
    /// An `Option` of `payload` that lies in no buffer, and so needs no layout.
    pub fn option_of(payload: Self) -> Self {
        let variants =
            vec![("None", vec![]), ("Some", vec![Field::public("0", 0, payload.clone())])];
        let record = Record::with_tag("Option", 0, None, variants, Traits::STANDARD);
        Self::Option(payload.into(), record.into())
    }
}
