//! How a closure without `move` captures a binding.
//!
//! rustc borrows each part that the closure uses, moves it, or borrows through it, by rules that
//! need types which lowering lacks. But outside code can assign only a part that the closure hasn't
//! borrowed, and the closure then keeps the value from when it was made. So the closure shares each
//! part until outside code assigns it, and uses a copy from then on.

use super::storage::Content;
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
    /// Once a call has shared the part: how many loops had been begun when the closure was made.
    shared_at: Cell<Option<usize>>,
}

impl StoreWatch {
    pub(super) fn notice_store(&self, code: &Code) {
        if !self.is_paused.get() {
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
    },
}

impl<'a> CapturedBinding<'a> {
    pub fn new(storage: LocalStorage<'a>) -> Self {
        match storage.has_part(&is_more_than_data) {
            true => Self::watched(storage),
            false => Self { storage, parts: Parts::Borrowed },
        }
    }

    fn watched(storage: LocalStorage<'a>) -> Self {
        let code = storage.code();
        if let Content::Record(shape @ (RecordShape::Tuple | RecordShape::Described(_)), fields) =
            storage.content()
        {
            let fields = fields.iter().cloned().map(Self::watched).collect();
            return Self { storage, parts: Parts::Fields(shape, fields) };
        }
        // The optimizer removes an unused copy in registers, but copying an array would cost time.
        let has_array = storage.has_part(&|part| matches!(part, Content::Fixed(_)));
        let copy =
            (!has_array).then(|| LocalStorage::holding(code, storage.load().ok()?).ok()).flatten();
        let copy = copy.map(|copy| (copy.clone(), copy.watch()));
        let (watch, age, missing) = (storage.watch(), code.loops(), LocalStorage::new(code));
        Self { storage, parts: Parts::Whole { watch, age, copy, missing } }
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
            Parts::Whole { watch, copy, missing, .. } if watch.has_changed.get() => {
                copy.as_ref().map_or(missing, |(copy, _)| copy).clone()
            }
            Parts::Whole { watch, age, .. } => {
                watch.is_paused.set(true);
                watch.shared_at.set(Some(*age));
                self.storage.clone()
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
            Parts::Whole { watch, copy, missing, .. } => {
                watch.is_paused.set(false);
                missing.is_untouched() && copy.as_ref().is_none_or(|(_, it)| !it.has_changed.get())
            }
        }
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
        Type::Array(element, _) => is_data(element),
        Type::Record(record) => {
            !matches!(record.kind, RecordKind::View)
                && record.fields.iter().all(|it| is_data(&it.ty))
        }
        _ => false,
    }
}
