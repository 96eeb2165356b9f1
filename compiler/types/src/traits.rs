//! Records how a type implements the comparisons, `Clone`, `Default` and `Deref`.
//!
//! Lowering needs this wherever a built-in would call one of those traits.

use crate::overload::Overload;
use crate::witness::Slot;
use crate::{Callee, Type};
use std::marker::PhantomData;
use std::ops::Deref;

/// How a [`Record`](crate::Record) implements std's traits.
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    /// `PartialEq`, with the type itself.
    pub equality: Implementation,
    /// `PartialOrd`, with the type itself.
    pub partial_order: Implementation,
    /// `Ord`.
    pub order: Implementation,
    /// `Clone`.
    pub clone: Implementation,
    /// `Default`.
    pub default: Implementation,
    /// The position of an enum's `#[default]` variant.
    pub default_variant: Option<usize>,
    /// `Iterator`.
    pub next: Implementation,
    /// Whether it implements `Deref`, so that a reference to it may turn into one to another type.
    pub dereferences: bool,
    /// The function that takes a reference to it and gives its items, if a kernel can loop over it.
    pub items: Option<Callee>,
}

impl Traits {
    /// The traits of a tuple, or of any other type on which they all work field by field.
    pub const STANDARD: Self = Self {
        equality: Implementation::Derived,
        partial_order: Implementation::Derived,
        order: Implementation::Derived,
        clone: Implementation::Derived,
        default: Implementation::Derived,
        default_variant: None,
        next: Implementation::Unknown,
        dereferences: false,
        items: None,
    };
}

impl Type {
    /// The marked trait impls of this type and of the types inside it.
    pub(crate) fn marked_traits(&self) -> Vec<Callee> {
        match self {
            Self::Record(record) => {
                let Traits { equality, partial_order, clone, default, next, .. } = record.traits;
                let own =
                    [equality, partial_order, clone, default, next].into_iter().filter_map(|it| {
                        match it {
                            Implementation::Declared(callee) => Some(callee),
                            _ => None,
                        }
                    });
                own.chain(record.fields.iter().flat_map(|field| field.ty.marked_traits())).collect()
            }
            Self::Array(inner, _)
            | Self::Slice(inner)
            | Self::Reference(inner)
            | Self::Option(inner, _) => inner.marked_traits(),
            Self::Primitive(_) | Self::Opaque => Vec::new(),
        }
    }
}

/// Where a type's implementation of a trait comes from.
#[derive(Clone, Copy, Debug)]
pub enum Implementation {
    /// std's derive, so it works field by field.
    Derived,
    /// An `impl` with `#[declare_target]`.
    Declared(Callee),
    /// The trait is not implemented, or only by an unmarked `impl`.
    Unknown,
}

/// Tests whether `T` implements `Overload<Operator, Right>`. Autoref specialization picks
/// [`MarkedImplementation`] if it does, else [`UnmarkedImplementation`].
pub struct ImplementationOf<T, Operator, Right>(pub PhantomData<(T, Operator, Right)>);

/// The case of [`ImplementationOf`] for a marked `impl`.
pub trait MarkedImplementation {
    /// Returns the marked implementation.
    fn or(self, otherwise: Implementation) -> Implementation;
}

impl<T: Overload<O, R>, O, R> MarkedImplementation for ImplementationOf<T, O, R> {
    fn or(self, _: Implementation) -> Implementation {
        Implementation::Declared(T::callee())
    }
}

/// The fallback of [`ImplementationOf`], when there is no marked `impl`.
pub trait UnmarkedImplementation {
    /// Returns `otherwise`.
    fn or(&self, otherwise: Implementation) -> Implementation {
        otherwise
    }
}

impl<T, O, R> UnmarkedImplementation for ImplementationOf<T, O, R> {}

/// Implemented for the slot of a type that implements `Deref`.
pub trait Dereferences: Sized {
    /// `true`.
    fn dereferences(self) -> bool {
        true
    }
}

impl<T: Deref> Dereferences for Slot<T> {}

/// The fallback that method lookup finds when [`Dereferences`] doesn't apply.
pub trait DoesNotDereference {
    /// `false`.
    fn dereferences(&self) -> bool {
        false
    }
}

impl<T> DoesNotDereference for Slot<T> {}

/// Implemented for the slot of a shared reference that has an `IntoIterator`. Lowering couldn't tell
/// a loop over it from one over a `&mut` to an iterator.
pub trait Iterable: Sized {
    /// `Unknown`.
    fn unless_iterable(self, _: Implementation) -> Implementation {
        Implementation::Unknown
    }
}

impl<T: IntoIterator> Iterable for Slot<T> {}

/// The fallback that method lookup finds when [`Iterable`] doesn't apply.
pub trait NotIterable {
    /// Returns `next`.
    fn unless_iterable(&self, next: Implementation) -> Implementation {
        next
    }
}

impl<T> NotIterable for Slot<T> {}
