//! How a closure without `move` captures a binding.
//!
//! rustc borrows each part that the closure uses, moves it, or borrows through it, by rules that
//! need types which lowering lacks. But outside code can assign only a part that the closure hasn't
//! borrowed, and the closure then keeps the value from when it was made. So the closure shares each
//! part until outside code assigns it, and uses a copy from then on. The same goes for a reference
//! that lies behind a captured `&mut`.

use super::Value;
use super::storage::Content;
use super::target::ReferenceTarget;
use super::{LocalStorage, Place, RecordShape};
use crate::code::Code;
use omp_front::{RecordKind, Type};
use std::cell::Cell;
use std::rc::Rc;

/// Notices stores to one part of a captured binding.
#[derive(Default)]
pub struct StoreWatch {
    /// Whether a call of the closure is being lowered. Its own stores don't count as changes.
    is_paused: Cell<bool>,
    has_changed: Cell<bool>,
    /// Whether the current call of the closure has stored to the part.
    has_stored: Cell<bool>,
    /// Once a call has shared the part: how many loops had been begun when the closure was made.
    shared_at: Cell<Option<usize>>,
}

impl StoreWatch {
    pub(super) fn is_paused(&self) -> bool {
        self.is_paused.get()
    }

    pub(super) fn notice_store(&self, code: &Code) {
        if self.is_paused.get() {
            self.has_stored.set(true);
        } else {
            self.has_changed.set(true);
            // In the next iteration, a call earlier in this loop comes after this store, so the
            // loop must be lowered again.
            self.shared_at.take().into_iter().for_each(|age| code.note_reshaping(age));
        }
    }
}

/// One binding that a closure uses without `move`.
pub struct CapturedBinding<'a> {
    storage: LocalStorage<'a>,
    parts: Parts<'a>,
}

enum Parts<'a> {
    /// The binding is `Copy` and holds no reference, so rustc always borrows it.
    Borrowed,
    /// A struct or a tuple, whose fields are captured separately.
    Fields(RecordShape, Vec<CapturedBinding<'a>>),
    /// A part that is captured as one. `missing` is empty storage that stands in where no `copy`
    /// was taken, so that any use of it shows.
    Whole {
        watch: Rc<StoreWatch>,
        age: usize,
        copy: Option<(LocalStorage<'a>, Rc<StoreWatch>)>,
        missing: LocalStorage<'a>,
        /// The watches of the closures in whose calls this one was made.
        enclosing: Vec<Rc<StoreWatch>>,
        /// The locals that the part points to, if those hold references themselves.
        pointees: Vec<CapturedBinding<'a>>,
        /// The watch of a stand-in that points to copies of those.
        repointed: Cell<Option<Rc<StoreWatch>>>,
    },
}

impl<'a> CapturedBinding<'a> {
    /// `None` if the closure should copy the binding as `move` does, which is right for one that
    /// never changes. With `is_generic`, even plain data may be moved.
    pub fn new(storage: LocalStorage<'a>, is_mutable: bool, is_generic: bool) -> Option<Self> {
        let is_costly = |part: &Content<'a>| {
            matches!(part, Content::Fixed(_)) || !pointees_with_references(part).is_empty()
        };
        match is_generic || storage.has_part(&is_more_than_data) {
            false => Some(Self { storage, parts: Parts::Borrowed }),
            true if !is_mutable && !storage.has_part(&is_costly) => None,
            true => Some(Self::watched(storage, false)),
        }
    }

    /// Whether it watches storage that is younger than `age`.
    pub fn is_younger_than(&self, age: usize) -> bool {
        let holds_reference = |part: &Content<'a>| matches!(part, Content::Reference(..));
        self.storage.age() > age && self.storage.has_part(&holds_reference)
    }

    /// With `is_pointee`, nothing can be moved out of `storage`, so only its references matter.
    fn watched(storage: LocalStorage<'a>, is_pointee: bool) -> Self {
        let code = storage.code();
        if is_pointee && !storage.has_part(&|part| matches!(part, Content::Reference(..))) {
            return Self { storage, parts: Parts::Borrowed };
        }
        if let Content::Record(shape @ (RecordShape::Tuple | RecordShape::Described(_)), fields) =
            storage.content()
        {
            let fields = fields.iter().map(|it| Self::watched(it.clone(), is_pointee)).collect();
            return Self { storage, parts: Parts::Fields(shape, fields) };
        }
        // The optimizer removes an unused copy in registers, but copying an array would cost time.
        let has_array = storage.has_part(&|part| matches!(part, Content::Fixed(_)));
        let copy =
            (!has_array).then(|| LocalStorage::holding(code, storage.load().ok()?).ok()).flatten();
        let copy = copy.map(|copy| (copy.clone(), copy.watch()));
        let (enclosing, repointed) = (storage.paused_watches(), Cell::new(None));
        let pointees = pointees_with_references(&storage.content());
        let pointees = pointees.into_iter().map(|it| Self::watched(it, true)).collect();
        let (watch, age, missing) = (storage.watch(), code.loops(), LocalStorage::new(code));
        let parts = Parts::Whole { watch, age, copy, missing, enclosing, pointees, repointed };
        Self { storage, parts }
    }

    /// Starts a call of the closure, and gives the storage that the binding names in its body.
    pub fn enter(&self) -> LocalStorage<'a> {
        match &self.parts {
            Parts::Borrowed => self.storage.clone(),
            Parts::Fields(shape, fields) => {
                let seen: Vec<_> = fields.iter().map(Self::enter).collect();
                match seen.iter().zip(fields).all(|(seen, field)| seen.is(&field.storage)) {
                    true => self.storage.clone(),
                    false => LocalStorage::record(self.storage.code(), shape.clone(), seen),
                }
            }
            Parts::Whole { watch, age, copy, missing, pointees, repointed, .. } => {
                let seen = if watch.has_changed.get() {
                    copy.as_ref().map_or(missing, |(copy, _)| copy)
                } else {
                    watch.is_paused.set(true);
                    watch.shared_at.set(Some(*age));
                    &self.storage
                };
                let entered: Vec<_> = pointees.iter().map(|it| (&it.storage, it.enter())).collect();
                if entered.iter().all(|(original, seen)| seen.is(original)) {
                    return seen.clone();
                }
                let pointee = replaced(Place::Local(seen.clone()).dereferenced(), &entered);
                let stand_in = LocalStorage::holding(seen.code(), Value::Reference(pointee));
                let stand_in = stand_in.unwrap_or_else(|_| missing.clone());
                repointed.set(Some(stand_in.watch()));
                stand_in
            }
        }
    }

    /// Ends a call, and gives whether it was lowered correctly. It wasn't if the body needed a copy
    /// that was never taken. Nor was it if the body changed a copy, since the outside store that
    /// switched to the copy may be on another path than the call.
    pub fn leave(&self) -> bool {
        match &self.parts {
            Parts::Borrowed => true,
            Parts::Fields(_, fields) => fields.iter().filter(|field| !field.leave()).count() == 0,
            Parts::Whole { watch, copy, missing, enclosing, pointees, repointed, .. } => {
                watch.is_paused.set(false);
                // A closure that is running reads the part in place, though it may have taken it.
                let is_other = |it: &Rc<_>| enclosing.iter().all(|own| !Rc::ptr_eq(own, it));
                let disturbs =
                    watch.has_stored.take() && self.storage.paused_watches().iter().any(is_other);
                let copies = copy.iter().map(|(_, watch)| watch.clone()).chain(repointed.take());
                pointees.iter().filter(|it| !it.leave()).count() == 0
                    && !disturbs
                    && missing.is_untouched()
                    && copies.into_iter().all(|it| !it.has_changed.get())
            }
        }
    }
}

/// The locals that `part` may point to and that hold references, which may be assigned through it.
fn pointees_with_references<'a>(part: &Content<'a>) -> Vec<LocalStorage<'a>> {
    let Content::Reference(_, targets) = part else { return Vec::new() };
    let local = |target: &ReferenceTarget<'a>| match target {
        ReferenceTarget::Local(storage) => Some(storage.clone()),
        ReferenceTarget::Memory { .. } => None,
    };
    let may_change =
        |it: &LocalStorage<'a>| it.has_part(&|part| matches!(part, Content::Reference(..)));
    targets.iter().filter_map(local).filter(may_change).collect()
}

/// `place`, with the second storage of a pair in place of the first.
fn replaced<'a>(place: Place<'a>, pairs: &[(&LocalStorage<'a>, LocalStorage<'a>)]) -> Place<'a> {
    match place {
        Place::Local(storage) => {
            let pair = pairs.iter().find(|(original, _)| original.is(&storage));
            Place::Local(pair.map_or(storage, |(_, new)| new.clone()))
        }
        Place::Choice(selector, places) => {
            Place::Choice(selector, places.into_iter().map(|it| replaced(it, pairs)).collect())
        }
        other => other,
    }
}

/// Whether a closure may move `part` or borrow through it, and not simply borrow it.
fn is_more_than_data(part: &Content<'_>) -> bool {
    match part {
        Content::Record(RecordShape::Described(record), _) => {
            matches!(record.kind, RecordKind::View)
        }
        Content::Fixed(Place::Memory(memory)) => !is_data(&memory.ty),
        Content::Scalar(_) | Content::Option(..) | Content::Record(RecordShape::Tuple, _) => false,
        _ => true,
    }
}

fn is_data(ty: &Type) -> bool {
    match ty {
        Type::Primitive(_) => true,
        Type::Array(element, _) | Type::Option(element, _) => is_data(element),
        Type::Record(record) => {
            !matches!(record.kind, RecordKind::View)
                && record.fields.iter().all(|it| is_data(&it.ty))
        }
        _ => false,
    }
}
