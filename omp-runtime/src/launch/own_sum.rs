//! Sums of a program's own types, whose parts start from all zeros.

use super::terms::ByValue;
use omp_front::overload::{AddAssign, Overload};
use omp_front::witness::{identity, slot};
use omp_front::{Callee, DeviceCopy};
pub use omp_host::Summand;
use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;

/// What a thread keeps, because each inner loop of a team asks.
#[derive(Default)]
struct Memory {
    /// Whether each type's `+=` is leafwise.
    verdicts: BTreeMap<TypeId, bool>,
    words: Vec<u64>,
}

thread_local! {
    static MEMORY: RefCell<Memory> = RefCell::default();
}

fn type_id<T>() -> TypeId {
    identity(slot::<T>()).id
}

/// Carries a term's type and how it is passed, by inference, from an update to the code before its
/// loop.
pub struct TermType<T>(PhantomData<fn() -> T>);

impl<T> Clone for TermType<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for TermType<T> {}

impl<T> TermType<T> {
    pub const OPEN: Self = Self(PhantomData);

    #[inline(always)]
    pub fn is_that_of<Total>(self, _: &Total) -> bool {
        type_id::<T>() == type_id::<(Total, ByValue)>()
    }
}

/// Whether the host may compute a sum that starts at `total` in parts.
#[inline(always)]
pub fn adds_in_parts<T: Summand>(total: &T, adds_whole_values: bool) -> bool {
    total.adds_in_parts(adds_whole_values)
}

/// [`Summand::adds_in_parts`] for a type of the program's. Its `+=` must be leafwise, and adding
/// zeros must leave `total` as it is, which it doesn't if a field is a minimum that starts high.
pub fn may_split<T: Summand + DeviceCopy + Overload<AddAssign, T>>(total: T) -> bool {
    let is_leafwise = || match <T as Overload<AddAssign, T>>::callee() {
        Callee::Declared(add_assign) => omp_lower::is_leafwise(add_assign, &T::device_type()),
        _ => false,
    };
    let decide = |Memory { verdicts, words }: &mut Memory| {
        *verdicts.entry(type_id::<T>()).or_insert_with(is_leafwise) && {
            words.clear();
            [total, total.plus(T::ZERO, false)].to_words(words);
            let (before, after) = words.split_at(words.len() / 2);
            before == after
        }
    };
    MEMORY
        .try_with(|memory| decide(&mut memory.borrow_mut()))
        .unwrap_or_else(|_| decide(&mut Memory::default()))
}
