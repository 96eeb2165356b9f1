//! Reading and writing places.

use super::storage::Content;
use super::{MemoryPlace, Place, RecordShape, Value};
use crate::code::{Flow, Stop};
use crate::number::Scalar;
use omp_front::RecordKind;
use omp_front::Type;

type Action<'f, 'a, T> = &'f dyn Fn(&Place<'a>) -> Flow<T>;

/// Runs `action` on `places[selector - first]`, chosen at run time by a binary search of branches.
fn switch<'a>(
    selector: Scalar<'a>,
    first: usize,
    places: &[Place<'a>],
    action: Action<'_, 'a, Value<'a>>,
) -> Flow<Value<'a>> {
    match places {
        [] => Err(Stop::Diverged),
        [only] => action(only),
        _ => {
            let (low, high) = places.split_at(places.len() / 2);
            let middle = first + low.len();
            selector.code.branch(
                selector.below(middle as i64),
                || switch(selector, first, low, action),
                || switch(selector, middle, high, action),
            )
        }
    }
}

impl<'a> Place<'a> {
    /// Branches on a [`Place::Choice`], and runs `action` on each alternative without resolving it.
    pub(super) fn for_each_choice(&self, action: Action<'_, 'a, ()>) -> Flow<()> {
        match self {
            Self::Choice(_, places) if places.is_empty() => Ok(()),
            Self::Choice(selector, places) => {
                let each = |place: &Self| place.for_each_choice(action).map(|()| Value::UNIT);
                switch(*selector, 0, places, &each).map(drop)
            }
            place => action(place),
        }
    }

    /// Branches on a [`Place::Choice`], and runs `action` on each [`resolved`](Self::resolved)
    /// alternative.
    pub(super) fn access(&self, action: Action<'_, 'a, Value<'a>>) -> Flow<Value<'a>> {
        match self.resolved() {
            Self::Choice(selector, places) => {
                switch(selector, 0, &places, &|place| place.access(action))
            }
            place => action(&place),
        }
    }

    /// The length of an array or a slice.
    pub fn len(&self) -> Flow<Scalar<'a>> {
        self.access(&|place| Ok(place.extent().ok_or_else(|| place.wrong_kind())?.1.into()))?
            .scalar()
    }

    /// Whether an `Option` is `Some`.
    pub fn is_some(&self) -> Flow<Scalar<'a>> {
        let present = |place: &Self| match place {
            Self::Local(storage) if let Content::Option(present, _) = storage.content() => {
                Ok(storage.get(present).into())
            }
            Self::Memory(MemoryPlace { ty: Type::Option(..), .. }) => {
                place.variant().map(Value::from)
            }
            _ => Err(place.wrong_kind()),
        };
        self.access(&present)?.scalar()
    }

    /// The outcome when a place has the wrong kind for its use: unreachable code if the place is
    /// vacant, and otherwise a type mismatch.
    pub fn wrong_kind(&self) -> Stop {
        if self.is_vacant() { Stop::Diverged } else { Stop::mismatch() }
    }

    /// Reads the place. A slice is unsized, so reading one gives a reference to it.
    pub fn load(&self) -> Flow<Value<'a>> {
        self.access(&|place| match place {
            Self::Local(storage) => storage.load(),
            Self::Memory(memory) => place.load_memory(memory),
            _ => Ok(Value::Reference(place.clone())),
        })
    }

    /// The place's value, or a reference to the place if it is an array or a slice.
    pub fn value_or_sequence(self) -> Flow<Value<'a>> {
        if self.is_sequence() { Ok(Value::Reference(self)) } else { self.load() }
    }

    fn load_memory(&self, memory: &MemoryPlace<'a>) -> Flow<Value<'a>> {
        let code = self.code();
        Ok(match &memory.ty {
            Type::Primitive(primitive) => memory.read(*primitive).into(),
            Type::Record(record) | Type::Option(_, record)
                if matches!(record.kind, RecordKind::Variants(_)) =>
            {
                self.load_variants(&memory.ty, record)?
            }
            Type::Record(record) => {
                let fields = (0..record.fields.len()).map(|position| self.field(position).load());
                Value::Record(RecordShape::of(record), fields.collect::<Flow<_>>()?)
            }
            ty if MemoryPlace::is_large(ty) => {
                let copy = MemoryPlace::private(code, ty.clone())?;
                Self::Memory(copy.clone()).copy_elements(self)?;
                Value::Large(copy)
            }
            Type::Array(_, len) => {
                let elements = (0..*len).map(|index| self.element(code.usize(index)).load());
                Value::Array(elements.collect::<Flow<_>>()?)
            }
            _ => return Err(Stop::mismatch()),
        })
    }

    pub fn store(&self, value: Value<'a>) -> Flow<()> {
        // Skip `resolved`, which would mark the storage's shape as observed and so make a loop be
        // lowered again.
        if let Self::Local(storage) = self {
            return storage.store(value);
        }
        self.access(&|place| place.store_resolved(value.clone()).map(|()| Value::UNIT)).map(drop)
    }

    fn store_resolved(&self, value: Value<'a>) -> Flow<()> {
        match (self, value) {
            (Self::Local(storage), value) => storage.store(value),
            (
                Self::Memory(memory @ MemoryPlace { ty: Type::Primitive(ty), .. }),
                Value::Scalar(scalar),
            ) if *ty == scalar.ty => memory.write(scalar),
            (Self::Memory(memory), value)
                if let Some(record) = memory.ty.as_record()
                    && matches!(record.kind, RecordKind::Variants(_)) =>
            {
                memory.store_variants(record, value)
            }
            (
                Self::Memory(MemoryPlace { ty: Type::Record(record), .. }),
                Value::Record(shape, fields),
            ) if shape.user_type().is_none_or(|it| it.name == record.name) => {
                (0..).zip(fields).try_for_each(|(position, it)| self.field(position).store(it))
            }
            (Self::Memory(MemoryPlace { ty: Type::Array(_, len), .. }), Value::Array(elements))
                if *len == elements.len() =>
            {
                (0..)
                    .zip(elements)
                    .try_for_each(|(index, it)| self.element(self.code().usize(index)).store(it))
            }
            (Self::Memory(_), Value::Large(source)) => self.copy_elements(&Self::Memory(source)),
            _ => Err(Stop::mismatch()),
        }
    }

    /// Runs `body` for each index of an array or a slice.
    pub fn for_each_index(&self, body: impl Fn(Scalar<'a>) -> Flow<()>) -> Flow<()> {
        let code = self.code();
        match self.array_type() {
            // Constant indices let the array live in registers.
            Some(ref ty @ Type::Array(_, len))
                if !MemoryPlace::is_large(ty) && !matches!(self, Self::Choice(..)) =>
            {
                (0..len).try_for_each(|index| body(code.usize(index)))
            }
            _ => code.count(code.usize(0), self.len()?, body),
        }
    }

    /// Copies from an array or a slice of the same length.
    pub fn copy_elements(&self, source: &Self) -> Flow<()> {
        self.for_each_index(|index| {
            let (to, from) = (self.element(index), source.element(index));
            if to.is_sequence() { to.copy_elements(&from) } else { to.store(from.load()?) }
        })
    }

    pub fn swap(&self, other: &Self) -> Flow<()> {
        let (mine, theirs) = (self.load()?, other.load()?);
        self.store(theirs)?;
        other.store(mine)
    }
}
