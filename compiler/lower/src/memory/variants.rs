//! Enums with data, and options in memory.
//!
//! In registers and in a thread's or a team's memory, such an enum is a record: the position of its
//! variant, and then the fields of each variant. In a buffer those overlap, as rustc has laid them
//! out, and a tag stands for the position.

use super::{MemoryPlace, MemoryRegion, Place, RecordShape, Value};
use crate::Cause;
use crate::code::{Code, Flow, Stop};
use crate::number::{Scalar, unsigned};
use omp_front::{Primitive, Record, RecordKind, Tag, Type};
use std::sync::Arc;

fn position_type(record: &Record) -> Primitive {
    let Type::Primitive(ty) = record.fields[0].ty else { unreachable!("it is a position") };
    ty
}

pub(super) fn tag_of(record: &Record) -> Flow<&Tag> {
    match &record.kind {
        RecordKind::Variants(Some(tag)) => Ok(tag),
        _ => Err(Cause::Layout(record.name).into()),
    }
}

/// The position of the variant called `name`.
pub fn variant_named(record: &Record, name: &str) -> Flow<usize> {
    let position = record.fields[1..].iter().position(|variant| variant.name == name);
    position.ok_or_else(|| Stop::construct("tell which variant this is", "write `Enum::Variant`"))
}

impl<'a> Value<'a> {
    /// The variant at `position`, with these fields.
    pub fn variant(
        code: &'a Code,
        record: &Arc<Record>,
        position: usize,
        fields: Vec<Self>,
    ) -> Self {
        let zeros = |it: &omp_front::Field| Self::zeros(code, &it.ty).unwrap_or(Self::Vacant);
        let mut parts: Vec<_> = record.fields.iter().map(zeros).collect();
        let own = record.fields[1 + position].ty.as_record().expect("a variant is a record");
        parts[0] = code.constant(position_type(record), position as u64).into();
        parts[1 + position] = Self::Record(RecordShape::Described(own.clone()), fields);
        Self::Record(RecordShape::Described(record.clone()), parts)
    }
}

impl<'a> Place<'a> {
    /// The position of an enum's current variant.
    pub fn variant(&self) -> Flow<Scalar<'a>> {
        let position = |place: &Self| match place {
            Self::Memory(memory) if memory.is_in_buffer() => memory.read_tag().map(Value::from),
            _ => place.field(0).load(),
        };
        self.access(&position)?.scalar()
    }

    /// Whether an enum has the variant at `position`.
    pub fn has_variant(&self, position: usize) -> Flow<Scalar<'a>> {
        self.variant().map(|current| is_position(current, position))
    }

    /// The fields of the variant at `position`, as a record.
    pub fn fields_of(&self, position: usize) -> Self {
        self.field(1 + position)
    }

    pub(super) fn load_variants(&self, ty: &Type, record: &Arc<Record>) -> Flow<Value<'a>> {
        if matches!(ty, Type::Option(..)) {
            return Ok(Value::option(self.variant()?, self.payload().load()?));
        }
        let variants = (1..record.fields.len()).map(|field| self.field(field).load());
        let parts = [self.variant().map(Value::from)].into_iter().chain(variants);
        Ok(Value::Record(RecordShape::Described(record.clone()), parts.collect::<Flow<_>>()?))
    }
}

fn is_position(current: Scalar<'_>, position: usize) -> Scalar<'_> {
    match (current.ty, position) {
        (Primitive::Bool, 0) => !current,
        (Primitive::Bool, _) => current,
        _ => current.equals(position as i64),
    }
}

impl<'a> MemoryPlace<'a> {
    pub(super) fn is_in_buffer(&self) -> bool {
        matches!(self.region, MemoryRegion::Buffer(_))
    }

    fn bytes_at(&self, offset: usize, bytes: usize) -> (Self, Primitive) {
        let ty = unsigned(8 * bytes as u32);
        (Self { offset: self.offset + offset as i64, ty: Type::Primitive(ty), ..self.clone() }, ty)
    }

    fn read_tag(&self) -> Flow<Scalar<'a>> {
        let record = self.ty.as_record().ok_or_else(Stop::mismatch)?;
        let (tag, code) = (tag_of(record)?, self.offset.code);
        let number = |position: usize| code.constant(position_type(record), position as u64);
        if tag.bytes == 0 {
            return Ok(number(0));
        }
        let (cell, ty) = self.bytes_at(tag.offset, tag.bytes);
        let (found, mut positions) = (cell.read(ty), 0..tag.values.len());
        if positions.clone().all(|position| tag.loaded(position) == Some(position as u64)) {
            return Ok(found.cast(position_type(record)));
        }
        let untagged = positions.clone().find(|&it| tag.loaded(it).is_none()).unwrap_or(0);
        let choose = |other, position| match tag.loaded(position) {
            Some(value) => found.equals(value as i64).select(number(position), other),
            None => other,
        };
        Ok(positions.by_ref().fold(number(untagged), choose))
    }

    fn write_tag(&self, tag: &Tag, position: usize) -> Flow<()> {
        let Some(value) = tag.values[position] else { return Ok(()) };
        (0..tag.padded_bytes).step_by(8).try_for_each(|start| {
            let (cell, ty) = self.bytes_at(tag.offset + start, tag.padded_bytes.min(8));
            cell.write(self.offset.code.constant(ty, (value >> (8 * start)) as u64))
        })
    }

    /// Stores an enum or an option.
    pub(super) fn store_variants(&self, record: &Record, value: Value<'a>) -> Flow<()> {
        let (code, place) = (self.offset.code, Place::Memory(self.clone()));
        let mut parts = match value {
            Value::Record(shape, parts) if shape.has_variants() => parts,
            Value::Option(present, payload) => {
                let some = payload.map(|it| Value::Record(RecordShape::Tuple, vec![*it]));
                vec![present.into(), Value::UNIT, some.unwrap_or(Value::Vacant)]
            }
            _ => return Err(Stop::mismatch()),
        };
        let current = parts.remove(0).scalar()?;
        let mut variants =
            parts.into_iter().enumerate().filter(|it| !matches!(it.1, Value::Vacant));
        if !self.is_in_buffer() {
            place.field(0).store(current.into())?;
            return variants.try_for_each(|(position, it)| place.fields_of(position).store(it));
        }
        let tag = tag_of(record)?;
        variants.try_for_each(|(position, fields)| {
            code.when(is_position(current, position), || {
                self.write_tag(tag, position)?;
                place.fields_of(position).store(fields)
            })
        })
    }
}
