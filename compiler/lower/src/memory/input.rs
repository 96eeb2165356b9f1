//! What comes into a kernel from outside: captures, constants and the launch's numbers.

use super::region::primitives;
use super::rows::RowBuffers;
use super::variants::tag_of;
use super::{LocalStorage, MemoryPlace, MemoryRegion, Place, RecordShape, Value};
use crate::code::{Code, Flow, Stop};
use crate::lowered::Argument;
use crate::number::{Scalar, U64};
use crate::{BufferRole, Captured};
use omp_front::packed::RowPart;
use omp_front::{Constant, MAX_BY_VALUE_BYTES, Primitive, RecordKind, Type, Words};
use std::cell::{Cell, RefCell};
use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

/// The kernel's parameters so far, in their order.
pub struct Inputs<'a> {
    pub code: &'a Code,
    pub buffers: RefCell<Vec<BufferRole>>,
    pub arguments: RefCell<Vec<Argument>>,
    /// How many words and arrays the captures so far have taken from the launch.
    words: Cell<usize>,
    arrays: Cell<usize>,
    small_tables: RefCell<HashMap<Vec<(Primitive, u64)>, MemoryRegion<'a>>>,
}

/// Hands out words and arrays in the order of `Capture::visit_parts`.
trait PartSupplier<'a> {
    fn word(&mut self) -> Scalar<'a>;

    /// The next array's first element, and its length.
    fn array(&mut self, element: &Type) -> Flow<(MemoryPlace<'a>, Scalar<'a>)>;

    /// The next array, which is one of nested data's two.
    fn words_of_rows(&mut self) -> Flow<omp_ir::Buffer>;
}

impl<'a> Inputs<'a> {
    pub fn new(code: &'a Code) -> Self {
        let (buffers, arguments, words, arrays, small_tables) = Default::default();
        Self { code, buffers, arguments, words, arrays, small_tables }
    }

    pub fn argument(&self, argument: Argument) -> Scalar<'a> {
        self.arguments.borrow_mut().push(argument);
        self.code.argument()
    }

    pub fn buffer(&self, role: BufferRole, name: &str, writable: bool) -> omp_ir::Buffer {
        let mut roles = self.buffers.borrow_mut();
        match roles.iter().position(|known| *known == role) {
            Some(position) => omp_ir::Buffer::new(position),
            None => {
                roles.push(role);
                self.code.buffer(name, writable)
            }
        }
    }

    /// The position of `region` among the launch's arrays, if it is one of them.
    pub fn array_number(&self, region: &MemoryRegion<'a>) -> Option<usize> {
        let MemoryRegion::Buffer(buffer) = region else { return None };
        let BufferRole::Array(number) = self.buffers.borrow()[buffer.index()] else { return None };
        Some(number)
    }

    /// The place of the next capture.
    pub fn capture(&self, captured: &Captured) -> Flow<Place<'a>> {
        let mut parts = CaptureParts { inputs: self, captured };
        let place = Place::Local(self.code.in_prologue(|| self.storage(&captured.ty, &mut parts))?);
        let mut references = Vec::new();
        if captured.is_held()
            && let Place::Local(held) = place.peeled()
        {
            place.add_references(&mut references);
            references.iter().chain([&held]).for_each(LocalStorage::note_copy);
        }
        Ok(place)
    }

    /// The place of a constant. Its arrays go in read-only buffers if they have more than `small`
    /// primitives, and otherwise in private memory.
    pub fn constant(&self, constant: &Constant, small: usize) -> Flow<Place<'a>> {
        let mut parts = ConstantParts { inputs: self, words: Words(&constant.words), small };
        let storage = self.code.in_prologue(|| self.storage(&constant.ty, &mut parts))?;
        storage.finalize();
        Ok(Place::Local(storage))
    }

    /// A private array with these words, shared by all uses of one constant.
    fn small_table(&self, ty: Type, words: &[u64]) -> Flow<MemoryRegion<'a>> {
        let key = ty.leaves().into_iter().zip(words.to_vec());
        let mut tables = self.small_tables.borrow_mut();
        Ok(match tables.entry(key.collect()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let mut words = Words(words);
                let value = Value::from_words(&ty, &mut || self.code.constant(U64, words.take()));
                let memory = MemoryPlace::private(self.code, ty)?;
                Place::Memory(memory.clone()).store(value.ok_or_else(Stop::mismatch)?)?;
                new.insert(memory.region).clone()
            }
        })
    }

    /// A buffer with these elements, laid out as on the host.
    fn large_table(&self, ty: &Type, words: &[u64]) -> Flow<omp_ir::Buffer> {
        let mut bytes = vec![0; ty.bytes()];
        encode(ty, words, &mut bytes)?;
        Ok(self.buffer(BufferRole::Constant(bytes.into()), "table", false))
    }

    fn storage(&self, ty: &Type, source: &mut dyn PartSupplier<'a>) -> Flow<LocalStorage<'a>> {
        let code = self.code;
        let mut whole = |element| {
            let first = source.array(element)?.0;
            Ok(LocalStorage::fixed(code, Place::Memory(MemoryPlace { ty: ty.clone(), ..first })))
        };
        match ty {
            Type::Array(element, _) if element.is_device_copy() => whole(element),
            Type::Array(element, len) if matches!(ty.row_part(), RowPart::Parts) => {
                let list = (0..*len).map(|_| self.storage(element, source)).collect::<Flow<_>>()?;
                let ty = Type::Array(Type::Opaque.into(), *len);
                Ok(LocalStorage::fixed(
                    code,
                    Place::Memory(MemoryPlace::start(code, MemoryRegion::List(list), ty)),
                ))
            }
            Type::Array(element, _) | Type::Slice(element) if !element.is_device_copy() => {
                let buffers =
                    RowBuffers { rows: source.words_of_rows()?, elements: source.words_of_rows()? };
                Ok(LocalStorage::fixed(
                    code,
                    buffers.array([source.word(), source.word()], ty, element),
                ))
            }
            Type::Record(record) if matches!(ty.row_part(), RowPart::Parts) => {
                let fields = record.fields.iter().map(|field| self.storage(&field.ty, source));
                let shape = RecordShape::of(record);
                Ok(LocalStorage::record(code, shape, fields.collect::<Flow<_>>()?))
            }
            Type::Record(record) if record.bytes > MAX_BY_VALUE_BYTES => whole(ty),
            Type::Slice(element) => {
                let (first, len) = source.array(element)?;
                Ok(LocalStorage::fixed(code, Place::Slice(first, len)))
            }
            Type::Reference(pointee) => {
                let pointee = Place::Local(self.storage(pointee, source)?);
                LocalStorage::holding(code, Value::Reference(pointee))
            }
            _ => {
                let value = Value::from_words(ty, &mut || source.word());
                LocalStorage::holding(code, value.ok_or_else(Stop::mismatch)?)
            }
        }
    }
}

/// Supplies a capture's words and arrays as kernel parameters.
struct CaptureParts<'i, 'a> {
    inputs: &'i Inputs<'a>,
    captured: &'i Captured,
}

fn next(counter: &Cell<usize>) -> usize {
    counter.replace(counter.get() + 1)
}

impl<'a> PartSupplier<'a> for CaptureParts<'_, 'a> {
    fn word(&mut self) -> Scalar<'a> {
        self.inputs.argument(Argument::Word(next(&self.inputs.words)))
    }

    fn array(&mut self, element: &Type) -> Flow<(MemoryPlace<'a>, Scalar<'a>)> {
        let Self { inputs, captured } = *self;
        let number = next(&inputs.arrays);
        let buffer = inputs.buffer(BufferRole::Array(number), captured.name, captured.writable);
        let first = MemoryPlace::start(inputs.code, MemoryRegion::Buffer(buffer), element.clone());
        Ok((first, inputs.argument(Argument::Length(number))))
    }

    fn words_of_rows(&mut self) -> Flow<omp_ir::Buffer> {
        let role = BufferRole::Array(next(&self.inputs.arrays));
        Ok(self.inputs.buffer(role, self.captured.name, false))
    }
}

/// Supplies a constant's words and arrays as literals and tables.
struct ConstantParts<'i, 'a> {
    inputs: &'i Inputs<'a>,
    words: Words<'i>,
    small: usize,
}

impl<'a> PartSupplier<'a> for ConstantParts<'_, 'a> {
    fn word(&mut self) -> Scalar<'a> {
        self.inputs.code.constant(U64, self.words.take())
    }

    fn array(&mut self, element: &Type) -> Flow<(MemoryPlace<'a>, Scalar<'a>)> {
        let (code, len) = (self.inputs.code, self.words.take() as usize);
        let ty = Type::Array(Arc::new(element.clone()), len);
        let words = self.words.0.split_off(..primitives(&ty)).ok_or_else(Stop::mismatch)?;
        let region = match words.len() <= self.small {
            true => self.inputs.small_table(ty, words)?,
            false => MemoryRegion::Buffer(self.inputs.large_table(&ty, words)?),
        };
        Ok((MemoryPlace::start(code, region, element.clone()), code.usize(len)))
    }

    fn words_of_rows(&mut self) -> Flow<omp_ir::Buffer> {
        let len = self.words.take() as usize;
        let words = self.words.0.split_off(..len).ok_or_else(Stop::mismatch)?;
        self.inputs.large_table(&Type::Array(Type::Primitive(U64).into(), len), words)
    }
}

/// Writes the plain value that has these words to the start of `bytes`, laid out as on the host.
fn encode(ty: &Type, mut words: &[u64], bytes: &mut [u8]) -> Flow<()> {
    let mut own = |ty: &Type| words.split_off(..primitives(ty)).ok_or_else(Stop::mismatch);
    match ty {
        Type::Primitive(primitive) => {
            let size = primitive.bytes();
            bytes[..size].copy_from_slice(&own(ty)?[0].to_le_bytes()[..size]);
        }
        Type::Array(element, len) => {
            for index in 0..*len {
                encode(element, own(element)?, &mut bytes[index * element.bytes()..])?;
            }
        }
        Type::Record(record) | Type::Option(_, record) => {
            let (mut fields, mut current) = (&record.fields[..], None);
            if matches!(record.kind, RecordKind::Variants(_)) {
                let (tag, position) = (tag_of(record)?, own(&fields[0].ty)?[0] as usize);
                let value = tag.values[position].unwrap_or(0).to_le_bytes();
                bytes[tag.offset..][..tag.padded_bytes].copy_from_slice(&value[..tag.padded_bytes]);
                (fields, current) = (&fields[1..], Some(position));
            }
            for (position, field) in fields.iter().enumerate() {
                let words = own(&field.ty)?;
                if current.is_none_or(|current| current == position) {
                    encode(&field.ty, words, &mut bytes[field.offset..])?;
                }
            }
        }
        _ => return Err(Stop::mismatch()),
    }
    Ok(())
}
