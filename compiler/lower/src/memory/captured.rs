//! A binding as a closure without `move` sees it.
//!
//! rustc borrows each part that the closure uses, moves it, or borrows through it, by rules that need the
//! types. But code outside can change only a part that isn't borrowed, and the closure then has the value
//! from when it was made. So a part is shared until that happens, and is a copy from then on.

use super::storage::Content;
use super::{Place, Shape, Storage};
use crate::code::Code;
use omp_front::{RecordKind, Type};
use std::cell::Cell;
use std::rc::Rc;

/// Notices the stores to one part.
#[derive(Default)]
pub struct Watch {
    /// Whether the closure is running, so that stores are its own.
    is_paused: Cell<bool>,
    has_changed: Cell<bool>,
    /// The number of loops that were begun before the closure was made, once it has shared the part.
    shared_at: Cell<Option<usize>>,
}

impl Watch {
    pub(super) fn notice_store(&self, code: &Code) {
        if !self.is_paused.get() {
            self.has_changed.set(true);
            // A call earlier in this loop comes after the store in the next iteration.
            self.shared_at.take().into_iter().for_each(|age| code.note_reshaping(age));
        }
    }
}

pub struct Captured<'a> {
    storage: Storage<'a>,
    parts: Parts<'a>,
}

enum Parts<'a> {
    /// It is `Copy` and has no reference in it, so it is always borrowed.
    Borrowed,
    Fields(Shape, Vec<Captured<'a>>),
    Whole {
        watch: Rc<Watch>,
        age: usize,
        copy: Option<(Storage<'a>, Rc<Watch>)>,
        missing: Storage<'a>,
    },
}

impl<'a> Captured<'a> {
    pub fn new(storage: Storage<'a>) -> Self {
        match storage.has_part(&is_more_than_data) {
            true => Self::watched(storage),
            false => Self { storage, parts: Parts::Borrowed },
        }
    }

    fn watched(storage: Storage<'a>) -> Self {
        let code = storage.code();
        if let Content::Record(shape @ (Shape::Tuple | Shape::Described(_)), fields) =
            storage.content()
        {
            let fields = fields.iter().cloned().map(Self::watched).collect();
            return Self { storage, parts: Parts::Fields(shape, fields) };
        }
        // The optimizer removes an unused copy in registers, but an array's would cost time.
        let has_array = storage.has_part(&|part| matches!(part, Content::Fixed(_)));
        let copy =
            (!has_array).then(|| Storage::holding(code, storage.load().ok()?).ok()).flatten();
        let copy = copy.map(|copy| (copy.clone(), copy.watch()));
        let (watch, age, missing) = (storage.watch(), code.loops(), Storage::new(code));
        Self { storage, parts: Parts::Whole { watch, age, copy, missing } }
    }

    /// What the closure's code is to name in one call.
    pub fn enter(&self) -> Storage<'a> {
        match &self.parts {
            Parts::Borrowed => self.storage.clone(),
            Parts::Fields(shape, fields) => {
                let seen: Vec<_> = fields.iter().map(Self::enter).collect();
                match seen.iter().zip(fields).all(|(seen, field)| seen.is(&field.storage)) {
                    true => self.storage.clone(),
                    false => Storage::record(self.storage.code(), shape.clone(), seen),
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

    /// Ends the call, and says whether it was lowered right. It wasn't if it lacked a copy, or if it changed
    /// one, since the store that made us take that may be on another path than the call.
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

/// Whether a closure may move it, or borrow through it.
fn is_more_than_data(part: &Content<'_>) -> bool {
    match part {
        Content::Record(Shape::Described(record), _) => matches!(record.kind, RecordKind::View),
        Content::Fixed(Place::Memory(memory)) => !is_data(&memory.ty),
        Content::Scalar(_) | Content::Option(..) | Content::Record(Shape::Tuple, _) => false,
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
