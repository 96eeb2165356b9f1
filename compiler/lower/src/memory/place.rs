//! Places and their projections: fields, elements, slices and dereferences. None of these reads a
//! buffer, except to follow a descriptor in nested data.

use super::storage::Content;
use super::target::pointee;
use super::{LocalStorage, MemoryPlace, MemoryRegion, RecordShape, Value};
use crate::code::Code;
use crate::code::Flow;
use crate::number::Scalar;
use omp_front::Type;

/// What a place expression names, and what a reference points to.
#[derive(Clone)]
pub enum Place<'a> {
    Local(LocalStorage<'a>),
    Memory(MemoryPlace<'a>),
    /// A slice, as its first element and its length.
    Slice(MemoryPlace<'a>, Scalar<'a>),
    /// One of several places, chosen at run time by a selector that holds its position.
    Choice(Scalar<'a>, Vec<Self>),
}

impl<'a> Place<'a> {
    /// A `&mut` to the place, explicit or added by rustc. Closures that captured the place treat
    /// that as a store.
    pub fn lent(self) -> Value<'a> {
        if let Self::Local(storage) = &self {
            storage.lend();
        }
        Value::Reference(self)
    }

    pub fn code(&self) -> &'a Code {
        match self {
            Self::Local(storage) => storage.code(),
            Self::Memory(memory) | Self::Slice(memory, _) => memory.offset.code,
            Self::Choice(selector, _) => selector.code,
        }
    }

    /// The same place without indirection: storage that is fixed in memory becomes that memory, and
    /// an element of a list becomes a choice of storages.
    pub(super) fn resolved(&self) -> Self {
        match self {
            Self::Local(storage) if let Content::Fixed(place) = storage.content() => place,
            Self::Memory(MemoryPlace {
                region: MemoryRegion::List(list),
                offset,
                ty: Type::Opaque,
                ..
            }) => Self::Choice(*offset, list.iter().cloned().map(Self::Local).collect()),
            Self::Memory(memory @ MemoryPlace { region: MemoryRegion::Rows(buffers), .. })
                if let Some(place) = buffers.followed(memory) =>
            {
                place
            }
            _ => self.clone(),
        }
    }

    /// Applies a projection to each alternative of the place. It can fail only on a vacant place,
    /// and the empty storage that results is never read.
    fn project(&self, step: &dyn Fn(&Self) -> Option<Self>) -> Self {
        match self.resolved() {
            Self::Choice(selector, places) => {
                Self::Choice(selector, places.iter().map(|place| place.project(step)).collect())
            }
            place => step(&place).unwrap_or_else(|| Self::Local(LocalStorage::new(self.code()))),
        }
    }

    /// Asks `question` of each alternative of the place, and gives the first answer.
    fn inspect<T>(&self, question: &dyn Fn(&Self) -> Option<T>) -> Option<T> {
        match self.resolved() {
            Self::Choice(_, places) => places.iter().find_map(|place| place.inspect(question)),
            place => question(&place),
        }
    }

    fn content(&self) -> Option<Content<'a>> {
        if let Self::Local(storage) = self { Some(storage.content()) } else { None }
    }

    /// Whether nothing has been stored in it, so that code which uses it is never reached.
    pub fn is_vacant(&self) -> bool {
        self.inspect(&|place| (!matches!(place.content(), Some(Content::Empty))).then_some(()))
            .is_none()
    }

    fn pointee(&self) -> Option<Self> {
        let Content::Reference(selector, targets) = self.content()? else { return None };
        Some(pointee(selector, &targets))
    }

    pub fn is_reference(&self) -> bool {
        self.inspect(&|place| matches!(place.content()?, Content::Reference(..)).then_some(()))
            .is_some()
    }

    /// `*self`. A `Vec` is already represented as its slice, so it stays as it is.
    pub fn dereferenced(&self) -> Self {
        self.project(&|place| Some(place.pointee().unwrap_or_else(|| place.clone())))
    }

    /// The place behind all references.
    pub fn peeled(&self) -> Self {
        if self.is_reference() { self.dereferenced().peeled() } else { self.clone() }
    }

    /// Adds the references that lie between this place and the [`peeled`](Self::peeled) one.
    pub fn add_references(&self, found: &mut Vec<LocalStorage<'a>>) {
        match self.resolved() {
            Self::Choice(_, places) => places.iter().for_each(|it| it.add_references(found)),
            Self::Local(storage) if self.is_reference() => {
                found.push(storage);
                self.dereferenced().add_references(found);
            }
            _ => {}
        }
    }

    /// How many references lie between this place and the [`peeled`](Self::peeled) one.
    pub fn indirection(&self) -> usize {
        if self.is_reference() { 1 + self.dereferenced().indirection() } else { 0 }
    }

    /// A record's shape and its number of fields.
    pub fn shape(&self) -> Option<(RecordShape, usize)> {
        self.inspect(&|place| match (place, place.content()) {
            (Self::Memory(MemoryPlace { ty: Type::Record(record), .. }), _) => {
                Some((RecordShape::of(record), record.fields.len()))
            }
            (_, Some(Content::Record(shape, fields))) => Some((shape, fields.len())),
            _ => None,
        })
    }

    pub fn field(&self, position: usize) -> Self {
        self.project(&|place| match (place, place.content()) {
            (Self::Memory(memory), _) => memory.field(position).map(Self::Memory),
            (_, Some(Content::Record(_, fields))) => fields.get(position).cloned().map(Self::Local),
            _ => None,
        })
    }

    /// What an `Option` holds.
    pub fn payload(&self) -> Self {
        self.project(&|place| match (place, place.content()) {
            (Self::Memory(MemoryPlace { ty: Type::Option(..), .. }), _) => {
                Some(place.fields_of(1).field(0))
            }
            (_, Some(Content::Option(_, payload))) => Some(Self::Local(payload)),
            _ => None,
        })
    }

    /// The first element and the length of an array or a slice that is not a choice.
    pub(super) fn extent(&self) -> Option<(MemoryPlace<'a>, Scalar<'a>)> {
        match self {
            Self::Slice(first, len) => Some((first.clone(), *len)),
            Self::Memory(memory @ MemoryPlace { ty: Type::Array(element, len), .. }) => Some((
                MemoryPlace { ty: Type::clone(element), ..memory.clone() },
                self.code().usize(*len),
            )),
            _ => None,
        }
    }

    /// Whether it is an array or a slice.
    pub fn is_sequence(&self) -> bool {
        self.inspect(&Self::extent).is_some()
    }

    /// The type of the elements of an array or a slice.
    pub fn element_type(&self) -> Option<Type> {
        self.inspect(&Self::extent).map(|(first, _)| first.ty)
    }

    /// The type of an array.
    pub fn array_type(&self) -> Option<Type> {
        self.inspect(&|place| match place {
            Self::Memory(MemoryPlace { ty: ty @ Type::Array(..), .. }) => Some(ty.clone()),
            _ => None,
        })
    }

    /// The length of an array, if every alternative of the place is one of that length.
    pub fn fixed_len(&self) -> Option<usize> {
        let len = |place: &Self| match place {
            Self::Memory(MemoryPlace { ty: Type::Array(_, len), .. }) => Some(*len),
            _ => None,
        };
        let first = self.inspect(&len)?;
        let differs =
            |place: &Self| (!place.is_vacant() && len(place) != Some(first)).then_some(());
        self.inspect(&differs).is_none().then_some(first)
    }

    fn indexed(&self, index: Scalar<'a>, is_slice: bool) -> Option<MemoryPlace<'a>> {
        self.extent().map(|(first, len)| first.indexed(index, len, is_slice))
    }

    pub fn element(&self, index: Scalar<'a>) -> Self {
        self.project(&|place| Some(Self::Memory(place.indexed(index, false)?)))
    }

    pub fn slice(&self, start: Scalar<'a>, len: Scalar<'a>) -> Self {
        self.project(&|place| Some(Self::Slice(place.indexed(start, true)?, len)))
    }

    /// The `len` elements from `start`, as an array.
    pub fn subarray(&self, start: Scalar<'a>, len: usize) -> Self {
        self.project(&|place| {
            let first = place.indexed(start, true)?;
            Some(Self::Memory(MemoryPlace { ty: Type::Array(first.ty.into(), len), ..first }))
        })
    }

    /// The first `count` arrays of `len` elements, as a slice.
    pub fn chunked(&self, len: usize, count: Scalar<'a>) -> Self {
        self.project(&|place| {
            let (first, _) = place.extent()?;
            Some(Self::Slice(MemoryPlace { ty: Type::Array(first.ty.into(), len), ..first }, count))
        })
    }

    /// The elements of a slice of plain arrays, as one slice.
    pub fn flattened(&self) -> Flow<Self> {
        let flatten = |place: &Self| {
            let (first, count) = place.extent().filter(|(first, _)| first.ty.is_device_copy())?;
            let Type::Array(element, len) = first.ty.clone() else { return None };
            Some(Self::Slice(
                MemoryPlace { ty: Type::clone(&element), ..first },
                count * len as i64,
            ))
        };
        self.inspect(&flatten).map(|_| self.project(&flatten)).ok_or_else(|| self.wrong_kind())
    }

    /// Whether it is an `Option`.
    pub fn is_option(&self) -> bool {
        let is_one = |place: &Self| match place {
            Self::Memory(memory) => matches!(memory.ty, Type::Option(..)),
            _ => matches!(place.content(), Some(Content::Option(..))),
        };
        self.inspect(&|place| is_one(place).then_some(())).is_some()
    }

    /// Marks the iterator in this place as partly consumed, so that reading it again is refused.
    pub fn spend(&self) {
        match self.resolved() {
            Self::Local(storage) => storage.spend(),
            Self::Choice(_, places) => places.iter().for_each(Self::spend),
            _ => {}
        }
    }
}
