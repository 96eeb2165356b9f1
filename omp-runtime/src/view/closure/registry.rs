//! The marked closures that the program has made so far, by their types.
//!
//! A type is registered before its first value exists, so what a launch finds for it never changes.

use super::parts::{Leaves, Parts};
use omp_backend::Mutex;
use omp_front::witness::{erased, identity, slot};
use omp_front::{Describe, Description, Field, RecordKind, Traits, Type, named};
use std::any::TypeId;
use std::collections::BTreeMap;
use std::ops::Deref;

#[derive(Clone, Copy)]
struct Entry {
    ty: fn() -> Type,
    /// Its argument must point to a value of the registered type.
    collect: unsafe fn(*const (), &mut Leaves),
}

static ENTRIES: Mutex<BTreeMap<TypeId, Entry>> = Mutex::new(BTreeMap::new());

fn key<F>() -> TypeId {
    identity(slot::<F>()).id
}

fn find<F>() -> Option<Entry> {
    ENTRIES.lock().get(&key::<F>()).copied()
}

/// The type that a kernel sees a closure as, marked or not.
pub(super) fn closure_type<F>() -> Type {
    let known = find::<F>().map(|entry| (entry.ty)()).or_else(named::type_of::<F>);
    known.unwrap_or_else(|| record::<F>(None, Vec::new()))
}

fn record<F>(function: Option<Describe>, parts: Vec<Type>) -> Type {
    let fields = parts.into_iter().map(|ty| Field::public("capture", 0, ty)).collect();
    Type::record::<F>(RecordKind::Closure(function), fields, Traits::STANDARD)
}

pub(super) fn collect<F>(closure: &F, leaves: &mut Leaves) {
    match find::<F>() {
        // SAFETY: the entry is that of `F`.
        Some(entry) => unsafe { (entry.collect)(std::ptr::from_ref(closure).cast(), leaves) },
        None => leaves.has_unmarked |= named::type_of::<F>().is_none(),
    }
}

/// Registers the closure `F`, whose body `D` describes, and the usual pointers to it.
///
/// # Safety
/// If it has the size of an `Environment`, an `F` must hold one.
pub(super) unsafe extern "C" fn register<F, Environment, P, HostParts, D>()
where
    Environment: Fn() -> (P, HostParts),
    P: Parts,
    D: Fn() -> Description + Copy,
{
    // A closure that has been coerced to a function pointer has no type of its own.
    if size_of::<F>() != size_of::<Environment>() {
        return;
    }
    let mut entries = ENTRIES.lock();
    if entries.contains_key(&key::<F>()) {
        return;
    }
    let entry = Entry {
        ty: || record::<F>(Some(erased(slot::<D>())), P::types()),
        collect: |closure, leaves| {
            // SAFETY: this is an `F`, which holds an environment and has no room for more.
            let environment = unsafe { &*closure.cast::<Environment>() };
            environment().0.collect(leaves);
        },
    };
    entries.extend([(key::<F>(), entry), pointer::<&F>(), pointer::<&&F>()]);
    entries.extend([pointer::<Box<F>>(), pointer::<&Box<F>>()]);
}

fn pointer<P: Deref<Target: Sized>>() -> (TypeId, Entry) {
    let entry = Entry {
        ty: || Type::Reference(closure_type::<P::Target>().into()),
        // SAFETY: an entry is called only with a value of its own type.
        collect: |pointer, leaves| collect::<P::Target>(unsafe { &*pointer.cast::<P>() }, leaves),
    };
    (key::<P>(), entry)
}
