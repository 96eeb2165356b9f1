//! The functions that a loop may get by name, as the `impl Fn` of a `#[target]` function.
//!
//! Such a loop knows only the function's type, so each is registered under that before `main`.

use crate::callee::{Declared, callee_of};
use crate::witness::Slot;
use crate::{Callee, RecordKind, Traits, Type};
use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

static TYPES: RwLock<BTreeMap<TypeId, Type>> = RwLock::new(BTreeMap::new());

/// Lets kernels call a function of type `F` as a closure that captures nothing.
///
/// # Safety
/// `F` must be a function item, and `companion` that of a function with its signature and results.
pub unsafe fn register<F, A, R, D: Fn() -> Callee + Copy>(
    _: F,
    companion: fn(Slot<A>) -> (R, Declared<D>),
) {
    let Callee::Declared(describe) = callee_of(companion) else { return };
    let ty = Type::record::<F>(RecordKind::Closure(Some(describe)), Vec::new(), Traits::STANDARD);
    let reference = (typeid::of::<&F>(), Type::Reference(ty.clone().into()));
    let mut types = TYPES.write().unwrap_or_else(PoisonError::into_inner);
    types.extend([(typeid::of::<F>(), ty), reference]);
}

/// The type that a kernel sees `F` as, if that is a registered function or a reference to one.
pub fn type_of<F>() -> Option<Type> {
    TYPES.read().unwrap_or_else(PoisonError::into_inner).get(&typeid::of::<F>()).cloned()
}
