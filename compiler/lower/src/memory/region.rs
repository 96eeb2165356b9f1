//! Memory that can be indexed at run time.

use super::rows::RowBuffers;
use super::team_region::{TeamRegion, word_for};
use super::{LocalStorage, Value};
use crate::Cause;
use crate::code::{Code, Flow, Mark, Scalars};
use crate::grid::ReducedArray;
use crate::number::{Scalar, U32, U64, register_type};
use omp_front::{Primitive, Type};
use omp_ir::{self as ir, Address, Cell, Op, Space, Statement};
use omp_plan::AccessKind;
use std::rc::Rc;
use std::sync::Arc;

/// The most primitives in an array that is copied through registers, and not by a loop.
const MAX_UNROLLED: usize = 64;
/// The most primitives in a thread's own array.
const MAX_PRIVATE: usize = 1 << 14;

/// Where a [`MemoryPlace`] lies, and what its offset counts.
#[derive(Clone)]
pub enum MemoryRegion<'a> {
    /// Bytes, laid out as on the host.
    Buffer(ir::Buffer),
    /// A thread's own memory, counted in primitives. There is one IR array for each register type,
    /// and they share one index space.
    Private(Rc<[(ir::Type, ir::Array)]>),
    /// Memory that a team shares, counted in primitives.
    Team(Rc<TeamRegion>),
    /// The primitives of an array in a `reduction` clause, which can only be contributed to.
    Reduced(Rc<ReducedArray<'a>>),
    /// Elements that aren't plain, such as references. Their type is `Opaque`.
    List(Rc<[LocalStorage<'a>]>),
    /// The bytes of rows, in nested data that is only read.
    Rows(RowBuffers),
}

/// A sized place in a region.
#[derive(Clone)]
pub struct MemoryPlace<'a> {
    pub region: MemoryRegion<'a>,
    pub offset: Scalar<'a>,
    pub ty: Type,
}

impl PartialEq for MemoryRegion<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Buffer(a), Self::Buffer(b)) => a == b,
            (Self::Private(a), Self::Private(b)) => Rc::ptr_eq(a, b),
            (Self::Team(a), Self::Team(b)) => Rc::ptr_eq(a, b),
            (Self::Reduced(a), Self::Reduced(b)) => Rc::ptr_eq(a, b),
            (Self::List(a), Self::List(b)) => Rc::ptr_eq(a, b),
            (Self::Rows(a), Self::Rows(b)) => a == b,
            _ => false,
        }
    }
}

/// The number of primitives in a plain type.
pub fn primitives(ty: &Type) -> usize {
    match ty {
        Type::Record(record) | Type::Option(_, record) => {
            record.fields.iter().map(|field| primitives(&field.ty)).sum()
        }
        Type::Array(element, len) => primitives(element).saturating_mul(*len),
        _ => 1,
    }
}

/// How a primitive is kept in a private array, which can't hold a `bool`.
fn stored(primitive: Primitive) -> Primitive {
    if primitive == Primitive::Bool { U32 } else { primitive }
}

/// Whether a plain type has a primitive that passes `test`.
pub(super) fn any_primitive(ty: &Type, test: &dyn Fn(Primitive) -> bool) -> bool {
    match ty {
        Type::Primitive(primitive) => test(*primitive),
        Type::Record(record) | Type::Option(_, record) => {
            record.fields.iter().any(|field| any_primitive(&field.ty, test))
        }
        Type::Array(element, _) => any_primitive(element, test),
        _ => false,
    }
}

impl<'a> MemoryPlace<'a> {
    /// The start of a region.
    pub fn start(code: &'a Code, region: MemoryRegion<'a>, ty: Type) -> Self {
        Self::new(region, code.usize(0), ty)
    }

    pub(super) fn new(region: MemoryRegion<'a>, offset: Scalar<'a>, ty: Type) -> Self {
        Self { region, offset, ty }
    }

    /// New memory for a plain type. It is private to the thread, unless an earlier attempt at this
    /// kernel showed that the team shares it.
    pub fn private(code: &'a Code, ty: Type) -> Flow<Self> {
        let count = primitives(&ty);
        let of_team = match code.is_in_unison().then(|| code.sharing.next_array(&ty)) {
            Some(Ok(region)) => return Ok(Self::start(code, MemoryRegion::Team(region), ty)),
            Some(Err(array)) => Some(array),
            None => None,
        };
        if count > MAX_PRIVATE && of_team.is_none() {
            return Err(Cause::LocalTooLarge { count, limit: MAX_PRIVATE }.into());
        }
        let is_held =
            |held: &&ir::Type| any_primitive(&ty, &|it| register_type(stored(it)) == **held);
        let types: Vec<_> = ir::Type::ALL.iter().filter(is_held).copied().collect();
        let array = |ty| {
            let part = code.array(Space::Private, ty, count.clamp(1, MAX_PRIVATE) as u32);
            of_team.iter().for_each(|whole| code.sharing.note_private(part, whole));
            if count > MAX_PRIVATE {
                code.sharing.require_shared(part);
            }
            (ty, part)
        };
        Ok(Self::start(code, MemoryRegion::Private(types.into_iter().map(array).collect()), ty))
    }

    /// New memory for an array like `elements`. If they aren't plain, `new` makes the storage of
    /// each.
    pub fn for_array(
        code: &'a Code,
        elements: &[Value<'a>],
        new: impl Fn() -> LocalStorage<'a>,
    ) -> Flow<Self> {
        let array = |element| Type::Array(Arc::new(element), elements.len());
        match elements.first().and_then(Value::plain_type) {
            Some(element) => Self::private(code, array(element)),
            None => {
                let list = MemoryRegion::List(elements.iter().map(|_| new()).collect());
                Ok(Self::start(code, list, array(Type::Opaque)))
            }
        }
    }

    /// Whether `ty` is a plain array that is better copied by a loop.
    pub fn is_large(ty: &Type) -> bool {
        fn is_plain(ty: &Type) -> bool {
            match ty {
                Type::Primitive(_) => true,
                Type::Record(record) | Type::Option(_, record) => {
                    record.fields.iter().all(|field| is_plain(&field.ty))
                }
                Type::Array(element, _) => is_plain(element),
                _ => false,
            }
        }
        matches!(ty, Type::Array(..)) && primitives(ty) > MAX_UNROLLED && is_plain(ty)
    }

    /// The place `count` elements of this type further on.
    pub fn advanced(&self, count: Scalar<'a>) -> Self {
        Self { offset: self.offset + count * self.stride() as i64, ..self.clone() }
    }

    /// Like `advanced`, but tells the race check that `index` selects an element, or a slice's
    /// start, among `len`. Nothing is accessed there unless `index` is below `len`.
    pub fn indexed(&self, index: Scalar<'a>, len: Scalar<'a>, is_slice: bool) -> Self {
        let step = Mark::Step { stride: self.stride(), is_slice };
        let marked = self.is_shared().then(|| index.code.mark(step, &[self.offset, index, len]));
        marked
            .flatten()
            .map_or_else(|| self.advanced(index), |offset| Self { offset, ..self.clone() })
    }

    fn stride(&self) -> usize {
        match self.region {
            MemoryRegion::Buffer(_) => self.ty.bytes(),
            MemoryRegion::Rows(_) => self.ty.row_bytes(),
            _ => primitives(&self.ty),
        }
    }

    pub fn field(&self, position: usize) -> Option<Self> {
        let record = self.ty.as_record()?;
        let field = record.fields.get(position)?;
        let distance = match self.region {
            MemoryRegion::Buffer(_) => field.offset,
            MemoryRegion::Rows(buffers) => {
                let before = record.fields[..position].iter().map(|field| field.ty.row_bytes());
                return Some(
                    buffers.part(self.offset + before.sum::<usize>() as i64, field.ty.clone()),
                );
            }
            _ => record.fields[..position].iter().map(|field| primitives(&field.ty)).sum(),
        };
        let offset = self.offset + distance as i64;
        Some(Self { offset, ty: field.ty.clone(), ..self.clone() })
    }

    /// Whether other threads can access this memory.
    pub fn is_shared(&self) -> bool {
        matches!(self.region, MemoryRegion::Buffer(_) | MemoryRegion::Team(_))
    }

    pub fn address(&self, primitive: Primitive) -> Address {
        match &self.region {
            &MemoryRegion::Buffer(buffer) => {
                let cell = match (primitive, primitive.bytes()) {
                    (Primitive::F32, _) => Cell::F32,
                    (Primitive::F64, _) => Cell::F64,
                    (_, 1) => Cell::U8,
                    (_, 2) => Cell::U16,
                    (_, 4) => Cell::I32,
                    _ => Cell::I64,
                };
                Address::Buffer { buffer, offset: self.offset.id, cell }
            }
            MemoryRegion::Private(arrays) => {
                let wanted = register_type(stored(primitive));
                let found = arrays.iter().find(|&&(ty, _)| ty == wanted);
                let array = found.expect("there is an array for each primitive").1;
                Address::Array { array, index: self.offset.cast(U32).id }
            }
            MemoryRegion::Team(region) => region.address(self.offset, primitive),
            MemoryRegion::List(_) | MemoryRegion::Reduced(_) | MemoryRegion::Rows(_) => {
                unreachable!("its elements are not in memory")
            }
        }
    }

    pub fn read(&self, primitive: Primitive) -> Scalar<'a> {
        self.note_access(AccessKind::Read);
        let load = |ty| self.offset.code.op(ty, Op::Load(self.address(primitive)));
        match &self.region {
            MemoryRegion::Reduced(array) => array.identity,
            MemoryRegion::Team(_) => load(word_for(primitive)).reinterpret(primitive),
            _ => {
                let loaded = load(stored(primitive));
                // A buffer's narrow cells are extended with zeros.
                if loaded.is_signed() { loaded.wrapped() } else { loaded.cast(primitive) }
            }
        }
    }

    pub fn write(&self, value: Scalar<'a>) -> Flow<()> {
        let store = || {
            self.write_alone(value);
            Ok(())
        };
        match &self.region {
            // Contributions never race, so the race check needn't see them.
            MemoryRegion::Reduced(array) => {
                value.code.unmarked(|| array.contribute(self.offset, value))
            }
            _ if self.is_shared() => value.code.once(store),
            _ => store(),
        }
    }

    /// A write that every thread makes for itself. Unlike `write`, it is never left to the team's
    /// leader.
    pub fn write_alone(&self, value: Scalar<'a>) {
        let (code, address) = (value.code, self.address(value.ty));
        let held = match &self.region {
            MemoryRegion::Team(_) => value.bits().cast(word_for(value.ty)),
            _ => value.cast(stored(value.ty)),
        };
        if let (Address::Array { array, .. }, false) = (address, code.is_in_unison()) {
            code.sharing.require_shared(array);
        }
        self.note_access(AccessKind::Write);
        code.push(Statement::Store(address, held.id));
    }

    /// Reads consecutive `u64` words from here, and reinterprets each as the matching primitive of
    /// `like`.
    pub fn read_words(&self, like: &[Scalar<'a>]) -> Scalars<'a> {
        let word = |position| self.advanced(self.offset.like(position)).read(U64);
        (0..).zip(like).map(|(position, like)| word(position).reinterpret(like.ty)).collect()
    }

    /// The reverse of `read_words`.
    pub fn write_words(&self, leaves: &[Scalar<'a>]) -> Flow<()> {
        let word = |position| self.advanced(self.offset.like(position));
        (0..).zip(leaves).try_for_each(|(position, leaf)| word(position).write(leaf.word()))
    }
}
