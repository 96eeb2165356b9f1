//! The storage of a binding or a temporary. Lowering isn't told every binding's type, so storage
//! takes its shape from the values that are stored in it.

use super::captured::StoreWatch;
use super::target::{ReferenceTarget, pointee};
use super::{MemoryPlace, Place, RecordShape, Value};
use crate::code::History;
use crate::code::{Code, Flow, Register, Stop};
use crate::language::Closure;
use crate::number::Scalar;
use crate::number::U32;
use omp_front::Primitive;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

/// A tree of IR variables and arrays.
#[derive(Clone)]
pub struct LocalStorage<'a>(Rc<StorageState<'a>>);

struct StorageState<'a> {
    code: &'a Code,
    /// The number of loops that were begun before it was made.
    age: usize,
    /// Whether a team made it in unison, so that all its threads must see one value.
    is_common: bool,
    /// Whether code has been written that depends on its present shape.
    observed: Cell<bool>,
    repointings: Cell<usize>,
    /// The stores to its own register: a number's, or an `Option`'s flag.
    history: Cell<History>,
    /// Whether it is never assigned again.
    is_final: Cell<bool>,
    /// Whether it is a part of a held struct, of which each thread has its own copy.
    is_copy: Cell<bool>,
    content: RefCell<Content<'a>>,
    /// The watches of the closures that have captured this storage.
    watches: RefCell<Vec<Weak<StoreWatch>>>,
}

#[derive(Clone)]
pub(super) enum Content<'a> {
    /// Nothing has been stored, so code that reads it is never reached.
    Empty,
    /// An iterator that may be partly used up. Iterators have no state to say how far.
    Spent,
    Scalar(Register<'a>),
    Record(RecordShape, Rc<[LocalStorage<'a>]>),
    Option(Register<'a>, LocalStorage<'a>),
    /// Memory that never moves.
    Fixed(Place<'a>),
    /// A selector, and each place that it has been pointed to.
    Reference(Register<'a>, Vec<ReferenceTarget<'a>>),
    Closure(Rc<Closure<'a>>),
}

impl<'a> LocalStorage<'a> {
    pub fn new(code: &'a Code) -> Self {
        Self::aged(code, code.loops(), Content::Empty)
    }

    pub fn holding(code: &'a Code, value: Value<'a>) -> Flow<Self> {
        if let Value::Large(memory) = value {
            return Ok(Self::fixed(code, Place::Memory(memory)));
        }
        let storage = Self::new(code);
        storage.store(value).map(|()| storage)
    }

    pub(super) fn fixed(code: &'a Code, place: Place<'a>) -> Self {
        Self::aged(code, code.loops(), Content::Fixed(place))
    }

    pub(super) fn record(code: &'a Code, shape: RecordShape, fields: Vec<Self>) -> Self {
        Self::aged(code, code.loops(), Content::Record(shape, fields.into()))
    }

    fn aged(code: &'a Code, age: usize, content: Content<'a>) -> Self {
        let (is_common, observed) = (code.is_in_unison(), Cell::new(false));
        Self(Rc::new(StorageState {
            code,
            age,
            is_common,
            observed,
            repointings: Cell::new(0),
            history: Cell::default(),
            is_final: Cell::new(false),
            is_copy: Cell::new(false),
            content: content.into(),
            watches: RefCell::default(),
        }))
    }

    fn part(&self) -> Self {
        let StorageState { code, age, is_common, .. } = *self.0;
        code.in_unison(is_common, || Self::aged(code, age, Content::Empty))
    }

    fn register(&self, ty: Primitive) -> Register<'a> {
        let register = self.0.code.register(ty);
        if self.0.is_common {
            self.0.code.sharing.note_register(register);
        }
        register
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn code(&self) -> &'a Code {
        self.0.code
    }

    pub(super) fn content(&self) -> Content<'a> {
        self.0.observed.set(true);
        self.0.content.borrow().clone()
    }

    fn reshape(&self, content: Content<'a>) {
        if self.0.observed.replace(false) {
            self.0.code.note_reshaping(self.0.age);
        }
        *self.0.content.borrow_mut() = content;
    }

    fn parts(&self) -> Vec<Self> {
        match self.content() {
            Content::Record(_, fields) => fields.to_vec(),
            Content::Option(_, payload) => vec![payload],
            _ => Vec::new(),
        }
    }

    /// Whether `is_such` holds for this storage or for any part of it.
    pub(super) fn has_part(&self, is_such: &dyn Fn(&Content<'a>) -> bool) -> bool {
        is_such(&self.content()) || self.parts().iter().any(|part| part.has_part(is_such))
    }

    /// Notes that nothing assigns it again.
    pub fn finalize(&self) {
        self.0.is_final.set(true);
        match &*self.0.content.borrow() {
            Content::Record(_, fields) => fields.iter().for_each(Self::finalize),
            Content::Option(_, payload) => payload.finalize(),
            _ => {}
        }
    }

    /// Refuses later stores, other than to the memory that it stands for.
    pub(super) fn note_copy(&self) {
        self.0.is_copy.set(!matches!(*self.0.content.borrow(), Content::Fixed(_)));
        self.parts().iter().for_each(Self::note_copy);
    }

    /// Reads its own register. In a loop that is younger than the storage, a store that is lowered
    /// later may run earlier.
    pub(super) fn get(&self, register: Register<'a>) -> Scalar<'a> {
        let scalar = register.get();
        if self.0.is_final.get() || self.0.age == self.0.code.loops() {
            self.0.history.get().tell(scalar);
        }
        scalar
    }

    fn set(&self, register: Register<'a>, scalar: Scalar<'a>) {
        self.0.history.update(|history| history.then(scalar));
        register.set(scalar);
    }

    /// Whether nothing has read or written it.
    pub(super) fn is_untouched(&self) -> bool {
        !self.0.observed.get() && matches!(*self.0.content.borrow(), Content::Empty)
    }

    /// Starts watching for stores to this storage and all its parts.
    pub(super) fn watch(&self) -> Rc<StoreWatch> {
        let (watch, mut pending) = (Rc::default(), vec![self.clone()]);
        while let Some(storage) = pending.pop() {
            let mut watches = storage.0.watches.borrow_mut();
            watches.retain(|other| other.strong_count() > 0);
            watches.push(Rc::downgrade(&watch));
            pending.extend(storage.parts());
        }
        watch
    }

    /// How many assignments of this reference have been lowered.
    pub fn repointings(&self) -> usize {
        self.0.repointings.get()
    }

    /// The watches of closures that are being called.
    pub(super) fn paused_watches(&self) -> Vec<Rc<StoreWatch>> {
        let watches = self.0.watches.borrow();
        watches.iter().filter_map(Weak::upgrade).filter(|it| it.is_paused()).collect()
    }

    pub(super) fn age(&self) -> usize {
        self.0.age
    }

    /// Notes a `&mut` borrow. It counts as a store for the closures that captured this storage,
    /// since one of them may be passed the `&mut` and store through it.
    pub fn lend(&self) {
        self.tell_watches();
        if let Content::Record(_, fields) = &*self.0.content.borrow() {
            fields.iter().for_each(Self::lend);
        }
    }

    fn tell_watches(&self) {
        let watches = self.0.watches.borrow();
        watches.iter().filter_map(Weak::upgrade).for_each(|watch| watch.notice_store(self.0.code));
    }

    /// Marks the iterator in this storage as partly consumed, so that reading it again is refused.
    pub(super) fn spend(&self) {
        self.tell_watches();
        self.reshape(Content::Spent);
    }

    /// Moves the value out of storage that is not used again, without copying a large array.
    pub fn into_value(self) -> Flow<Value<'a>> {
        match self.content() {
            Content::Fixed(Place::Memory(memory)) if MemoryPlace::is_large(&memory.ty) => {
                Ok(Value::Large(memory))
            }
            _ => self.load(),
        }
    }

    pub fn load(&self) -> Flow<Value<'a>> {
        Ok(match self.content() {
            Content::Empty => return Err(Stop::Diverged),
            Content::Spent => {
                let what = "go on with an iterator that has been partly used";
                return Err(Stop::construct(
                    what,
                    "make a new one in a new variable, with `skip` if need be",
                ));
            }
            Content::Scalar(register) => self.get(register).into(),
            Content::Record(shape, fields) if shape.has_variants() => {
                let variant = |it: &Self| match it.content() {
                    Content::Empty => Ok(Value::Vacant),
                    _ => it.load(),
                };
                Value::Record(shape, fields.iter().map(variant).collect::<Flow<_>>()?)
            }
            Content::Record(shape, fields) => {
                Value::Record(shape, fields.iter().map(Self::load).collect::<Flow<_>>()?)
            }
            Content::Option(present, payload) => match payload.content() {
                Content::Empty => Value::Option(self.get(present), None),
                _ => Value::option(self.get(present), payload.load()?),
            },
            Content::Fixed(place) => place.load()?,
            Content::Reference(selector, targets) => Value::Reference(pointee(selector, &targets)),
            Content::Closure(closure) => Value::Closure(closure),
        })
    }

    pub fn store(&self, value: Value<'a>) -> Flow<()> {
        if self.0.is_copy.get() {
            let what = "assign a field of a struct that all iterations share";
            return Err(Stop::construct(what, "assign only elements of its arrays"));
        }
        self.tell_watches();
        if matches!(value, Value::Vacant) {
            return Ok(());
        }
        if matches!(*self.0.content.borrow(), Content::Empty) {
            self.reshape(self.0.code.in_unison(self.0.is_common, || self.content_for(&value))?);
        }
        let content = self.0.content.borrow().clone();
        match (content, value) {
            // Stay spent: the store may be on another path than a later read.
            (Content::Spent, _) => Ok(()),
            (Content::Scalar(register), Value::Scalar(scalar)) if register.ty() == scalar.ty => {
                self.set(register, scalar);
                Ok(())
            }
            (Content::Record(_, fields), Value::Record(_, values)) => {
                fields.iter().zip(values).try_for_each(|(field, value)| field.store(value))
            }
            (Content::Option(flag, storage), Value::Option(present, payload)) => {
                self.set(flag, present);
                payload.map_or(Ok(()), |payload| storage.store(*payload))
            }
            (
                Content::Fixed(Place::Memory(memory)),
                value @ (Value::Array(_) | Value::Large(_)),
            ) if memory.is_shared() && self.0.code.is_in_unison() => memory.store_together(value),
            (Content::Fixed(place), value) => place.store(value),
            (Content::Reference(..), Value::Reference(place)) => {
                self.0.repointings.update(|count| count + 1);
                place.for_each_choice(&|place| self.point_to(place))
            }
            (_, Value::Closure(given)) if given.may_outlive_binding(self.0.age) => {
                let what = "keep a closure for longer than a `mut` variable that it uses";
                Err(Stop::construct(what, "write `move`, or remove `mut`"))
            }
            (Content::Closure(held), Value::Closure(given)) if Rc::ptr_eq(&held, &given) => Ok(()),
            (Content::Closure(_), _) => {
                Err(Stop::construct("choose between closures", "call each in its own branch"))
            }
            _ => Err(Stop::mismatch()),
        }
    }

    fn content_for(&self, value: &Value<'a>) -> Flow<Content<'a>> {
        let code = self.0.code;
        let fixed = |memory| Content::Fixed(Place::Memory(memory));
        Ok(match value {
            Value::Scalar(scalar) => Content::Scalar(self.register(scalar.ty)),
            Value::Record(shape, fields) => {
                Content::Record(shape.clone(), fields.iter().map(|_| self.part()).collect())
            }
            Value::Array(elements) => {
                fixed(MemoryPlace::for_array(code, elements, || self.part())?)
            }
            Value::Large(memory) => fixed(MemoryPlace::private(code, memory.ty.clone())?),
            Value::Option(..) => Content::Option(self.register(Primitive::Bool), self.part()),
            Value::Reference(_) => Content::Reference(self.register(U32), Vec::new()),
            Value::Closure(closure) => Content::Closure(closure.clone()),
            Value::Vacant => Content::Empty,
        })
    }

    /// Stores a reference to a place that is not a choice.
    fn point_to(&self, place: &Place<'a>) -> Flow<()> {
        let Content::Reference(selector, mut targets) = self.0.content.borrow().clone() else {
            return Err(Stop::mismatch());
        };
        if matches!(place, Place::Local(storage) if storage.is(self)) {
            return Err(Stop::mismatch());
        }
        let known = targets.iter().position(|target| target.can_hold(place));
        let number = known.unwrap_or_else(|| {
            targets.push(ReferenceTarget::new(place, || self.register(Primitive::USIZE)));
            self.reshape(Content::Reference(selector, targets.clone()));
            targets.len() - 1
        });
        selector.set(self.0.code.constant(U32, number as u64));
        targets[number].set(place);
        Ok(())
    }
}
