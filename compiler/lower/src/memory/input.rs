//! What comes into a kernel from outside: captures, constants and the launch's numbers.

use super::region::primitives;
use super::{LocalStorage, MemoryPlace, MemoryRegion, Place, RecordShape, Value};
use crate::code::{Code, Flow, Stop};
use crate::lowered::Argument;
use crate::number::{Scalar, U64};
use crate::{BufferRole, Captured};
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

/// Hands out words and arrays in the order of `Capture::visit`.
trait PartSupplier<'a> {
    fn word(&mut self) -> Scalar<'a>;

    /// The next array's first element, and its length.
    fn array(&mut self, element: &Type) -> Flow<(MemoryPlace<'a>, Scalar<'a>)>;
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
        self.place(&captured.ty, &mut CaptureParts { inputs: self, captured })
    }

    /// The place of a constant. Its arrays go in read-only buffers if they have more than `small`
    /// primitives, and otherwise in private memory.
    pub fn constant(&self, constant: &Constant, small: usize) -> Flow<Place<'a>> {
        self.place(
            &constant.ty,
            &mut ConstantParts { inputs: self, words: Words(&constant.words), small },
        )
    }

    /// A private array with these words, shared by all uses of one constant.
    fn small_table(&self, ty: Type, words: &[u64]) -> Flow<MemoryRegion<'a>> {
        let key = ty.leaves().into_iter().map(|(_, primitive)| primitive).zip(words.to_vec());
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
    fn large_table(&self, element: &Type, words: &[u64]) -> MemoryRegion<'a> {
        let leaves = element.leaves();
        let mut bytes = vec![0; words.len() / leaves.len() * element.bytes()];
        for (slot, words) in bytes.chunks_mut(element.bytes()).zip(words.chunks(leaves.len())) {
            for (&(offset, primitive), word) in leaves.iter().zip(words) {
                let size = primitive.bytes();
                slot[offset..offset + size].copy_from_slice(&word.to_le_bytes()[..size]);
            }
        }
        MemoryRegion::Buffer(self.buffer(BufferRole::Constant(bytes.into()), "table", false))
    }

    fn place(&self, ty: &Type, source: &mut dyn PartSupplier<'a>) -> Flow<Place<'a>> {
        self.code.in_prologue(|| self.storage(ty, source)).map(Place::Local)
    }

    fn storage(&self, ty: &Type, source: &mut dyn PartSupplier<'a>) -> Flow<LocalStorage<'a>> {
        let code = self.code;
        let mut whole = |element| {
            let first = source.array(element)?.0;
            Ok(LocalStorage::fixed(code, Place::Memory(MemoryPlace { ty: ty.clone(), ..first })))
        };
        match ty {
            Type::Array(element, _) => whole(element),
            Type::Record(record) if matches!(record.kind, RecordKind::Tuple | RecordKind::View) => {
                let fields = record.fields.iter().map(|field| self.storage(&field.ty, source));
                let shape = RecordShape::Described(record.clone());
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
            false => self.inputs.large_table(element, words),
        };
        Ok((MemoryPlace::start(code, region, element.clone()), code.usize(len)))
    }
}
