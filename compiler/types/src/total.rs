//! Resolves `sum` and `product` on an iterator to the `Sum` or `Product` impl of the result type.

use crate::overload::Overload;
use crate::witness::Slot;
use crate::{Fact, KernelIterator};

/// Implemented for the receiver's slot when `sum` or `product` is called on an iterator.
pub trait IteratorTotal<Item> {
    /// The fact that names the result type's `Sum` or `Product`.
    fn total_fact<O, T: Overload<O, Item>>(self, _: O, _result: Slot<T>, _method: Fact) -> Fact
    where
        Self: Sized,
    {
        Fact::Callee(T::callee())
    }
}

impl<I: Iterator + KernelIterator> IteratorTotal<I::Item> for Slot<I> {}

/// The fallback that method lookup finds when [`IteratorTotal`] doesn't apply.
pub trait OtherTotal {
    /// Returns `method`, the fact of an ordinary method call.
    fn total_fact<O, T>(&self, _: O, _result: Slot<T>, method: Fact) -> Fact {
        method
    }
}

impl<T> OtherTotal for Slot<T> {}
