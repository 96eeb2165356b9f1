//! What std's traits do on a record, which lowering needs wherever std would call them.

use crate::overload::Overload;
use crate::witness::Slot;
use crate::{Callee, Type};
use std::marker::PhantomData;
use std::ops::Deref;

/// What std's traits do on a [`Record`](crate::Record).
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    /// `PartialEq`, with the type itself.
    pub equality: Implementation,
    /// `Clone`.
    pub clone: Implementation,
    /// `Default`.
    pub default: Implementation,
    /// Whether it implements `Deref`, so that a reference to it may turn into one to another type.
    pub dereferences: bool,
}

impl Traits {
    /// Those of a tuple, or of another type whose traits all work field by field.
    pub const STANDARD: Self = Self {
        equality: Implementation::Derived,
        clone: Implementation::Derived,
        default: Implementation::Derived,
        dereferences: false,
    };
}

impl Type {
    /// The marked implementations that std's traits may run on it.
    pub(crate) fn marked_traits(&self) -> Vec<Callee> {
        match self {
            Self::Record(record) => {
                let Traits { equality, clone, default, .. } = record.traits;
                let own = [equality, clone, default].into_iter().filter_map(|it| match it {
                    Implementation::Declared(callee) => Some(callee),
                    _ => None,
                });
                own.chain(record.fields.iter().flat_map(|field| field.ty.marked_traits())).collect()
            }
            Self::Array(inner, _)
            | Self::Slice(inner)
            | Self::Reference(inner)
            | Self::Option(inner) => inner.marked_traits(),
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
    /// There is none that a kernel can see.
    Unknown,
}

/// Asks whether `T` has `Overload<Operator, Right>`. Method lookup prefers [`MarkedImplementation`]
/// where that applies.
pub struct ImplementationOf<T, Operator, Right>(pub PhantomData<(T, Operator, Right)>);

/// See [`ImplementationOf`].
pub trait MarkedImplementation {
    /// The marked one.
    fn or(self, otherwise: Implementation) -> Implementation;
}

impl<T: Overload<O, R>, O, R> MarkedImplementation for ImplementationOf<T, O, R> {
    fn or(self, _: Implementation) -> Implementation {
        Implementation::Declared(T::callee())
    }
}

/// See [`ImplementationOf`].
pub trait UnmarkedImplementation {
    /// `otherwise`.
    fn or(&self, otherwise: Implementation) -> Implementation {
        otherwise
    }
}

impl<T, O, R> UnmarkedImplementation for ImplementationOf<T, O, R> {}

/// Says that the type in a slot implements `Deref`.
pub trait Dereferences: Sized {
    /// `true`.
    fn dereferences(self) -> bool {
        true
    }
}

impl<T: Deref> Dereferences for Slot<T> {}

/// What method lookup finds when [`Dereferences`] doesn't apply.
pub trait DoesNotDereference {
    /// `false`.
    fn dereferences(&self) -> bool {
        false
    }
}

impl<T> DoesNotDereference for Slot<T> {}
