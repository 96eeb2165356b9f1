//! What comes into a kernel from outside: captures, constants and the launch's numbers.

use super::region::primitives;
use super::{Memory, Place, Region, Shape, Storage, Value};
use crate::code::{Code, Flow, Stop};
use crate::lowered::Argument;
use crate::number::{Scalar, U64};
use crate::{BufferRole, Captured};
use omp_front::{Constant, MAX_BY_VALUE_BYTES, RecordKind, Type, Words};
use std::cell::{Cell, RefCell};
use std::sync::Arc;

/// The kernel's parameters so far, in their order.
pub struct Inputs<'a> {
    code: &'a Code,
    pub buffers: RefCell<Vec<BufferRole>>,
    pub arguments: RefCell<Vec<Argument>>,
    /// How many words and arrays the captures so far give.
    words: Cell<usize>,
    arrays: Cell<usize>,
}

/// Hands out words and arrays in the order of `Capture::visit`.
trait Source<'a> {
    fn word(&mut self) -> Scalar<'a>;

    /// The next array's first element, and its length.
    fn array(&mut self, element: &Type) -> Flow<(Memory<'a>, Scalar<'a>)>;
}

impl<'a> Inputs<'a> {
    pub fn new(code: &'a Code) -> Self {
        let (buffers, arguments) = Default::default();
        Self { code, buffers, arguments, words: Cell::new(0), arrays: Cell::new(0) }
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

    /// The place of the next capture.
    pub fn capture(&self, captured: &Captured) -> Flow<Place<'a>> {
        self.place(&captured.ty, &mut Launch { inputs: self, captured })
    }

    /// The place of a constant, whose arrays are tables if they have more than `small` primitives.
    pub fn constant(&self, constant: &Constant, small: usize) -> Flow<Place<'a>> {
        self.place(&constant.ty, &mut Known { inputs: self, words: Words(&constant.words), small })
    }

    fn place(&self, ty: &Type, source: &mut dyn Source<'a>) -> Flow<Place<'a>> {
        self.code.in_prologue(|| self.storage(ty, source)).map(Place::Local)
    }

    fn storage(&self, ty: &Type, source: &mut dyn Source<'a>) -> Flow<Storage<'a>> {
        let code = self.code;
        let mut whole = |element| {
            let first = source.array(element)?.0;
            Ok(Storage::fixed(code, Place::Memory(Memory { ty: ty.clone(), ..first })))
        };
        match ty {
            Type::Array(element, _) => whole(element),
            Type::Record(record) if matches!(record.kind, RecordKind::Tuple | RecordKind::View) => {
                let fields = record.fields.iter().map(|field| self.storage(&field.ty, source));
                let shape = Shape::Described(record.clone());
                Ok(Storage::record(code, shape, fields.collect::<Flow<_>>()?))
            }
            Type::Record(record) if record.bytes > MAX_BY_VALUE_BYTES => whole(ty),
            Type::Slice(element) => {
                let (first, len) = source.array(element)?;
                Ok(Storage::fixed(code, Place::Slice(first, len)))
            }
            Type::Reference(pointee) => {
                let pointee = Place::Local(self.storage(pointee, source)?);
                Storage::holding(code, Value::Reference(pointee))
            }
            _ => {
                let value = Value::from_words(ty, &mut || source.word());
                Storage::holding(code, value.ok_or_else(Stop::mismatch)?)
            }
        }
    }
}

/// A capture's parts, which each launch passes.
struct Launch<'i, 'a> {
    inputs: &'i Inputs<'a>,
    captured: &'i Captured,
}

fn next(counter: &Cell<usize>) -> usize {
    counter.replace(counter.get() + 1)
}

impl<'a> Source<'a> for Launch<'_, 'a> {
    fn word(&mut self) -> Scalar<'a> {
        self.inputs.argument(Argument::Word(next(&self.inputs.words)))
    }

    fn array(&mut self, element: &Type) -> Flow<(Memory<'a>, Scalar<'a>)> {
        let Self { inputs, captured } = *self;
        let number = next(&inputs.arrays);
        let buffer = inputs.buffer(BufferRole::Array(number), captured.name, captured.writable);
        let first = Memory::start(inputs.code, Region::Buffer(buffer), element.clone());
        Ok((first, inputs.argument(Argument::Length(number))))
    }
}

/// A constant's parts.
struct Known<'i, 'a> {
    inputs: &'i Inputs<'a>,
    words: Words<'i>,
    small: usize,
}

impl<'a> Source<'a> for Known<'_, 'a> {
    fn word(&mut self) -> Scalar<'a> {
        self.inputs.code.constant(U64, self.words.take())
    }

    fn array(&mut self, element: &Type) -> Flow<(Memory<'a>, Scalar<'a>)> {
        let (code, len) = (self.inputs.code, self.words.take() as usize);
        let ty = Type::Array(Arc::new(element.clone()), len);
        let region = if primitives(&ty) <= self.small {
            let value = Value::from_words(&ty, &mut || self.word()).ok_or_else(Stop::mismatch)?;
            let memory = Memory::private(code, ty)?;
            Place::Memory(memory.clone()).store(value)?;
            memory.region
        } else {
            let (mut bytes, leaves) = (vec![0; ty.bytes()], element.leaves());
            for slot in bytes.chunks_mut(element.bytes()) {
                for &(offset, primitive) in &leaves {
                    let (word, size) = (self.words.take().to_le_bytes(), primitive.bytes());
                    slot[offset..offset + size].copy_from_slice(&word[..size]);
                }
            }
            Region::Buffer(self.inputs.buffer(BufferRole::Constant(bytes.into()), "table", false))
        };
        Ok((Memory::start(code, region, element.clone()), code.usize(len)))
    }
}
