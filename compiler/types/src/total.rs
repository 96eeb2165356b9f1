//! Which function `sum` and `product` run. On an iterator they are operators of the result's type.

use crate::overload::Overload;
use crate::witness::Slot;
use crate::{Fact, KernelIterator};

/// The fact of such a call, for the slot of its receiver.
pub trait IteratorTotal<Item> {
    /// The `Sum` or `Product` of the result's type.
    fn total_fact<O, T: Overload<O, Item>>(self, _: O, _result: Slot<T>, _method: Fact) -> Fact
    where
        Self: Sized,
    {
        Fact::Callee(T::callee())
    }
}

impl<I: Iterator + KernelIterator> IteratorTotal<I::Item> for Slot<I> {}

/// What method lookup finds when [`IteratorTotal`] doesn't apply.
pub trait OtherTotal {
    /// Leaves it a method like any other.
    fn total_fact<O, T>(&self, _: O, _result: Slot<T>, method: Fact) -> Fact {
        method
    }
}

impl<T> OtherTotal for Slot<T> {}
