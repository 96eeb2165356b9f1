//! Lets `a.iter()` and `&a` in a marked loop mean an `ndarray` array as well as a slice.
//!
//! The array's own iterator doesn't tell where its elements are. So generated code passes the
//! borrow of `a` through [`Traversed`], which turns an array into its `Parts`, and leaves any other
//! type as it is.

#[cfg(feature = "ndarray")]
pub use omp_front::strided::Traversal as _;

/// Probes a reference to what a marked loop runs over.
pub struct Traversed<R>(pub R);

/// The fallback of [`Traversed`], for any type but an `ndarray` array.
pub trait TraversedAsItIs<R>: Sized {
    /// The reference, for `iter` or `iter_mut` to be called on what it points to.
    fn __omp_receiver(self) -> R;

    /// What `for` makes of the reference.
    #[inline(always)]
    fn __omp_into_iter(self) -> R::IntoIter
    where
        R: IntoIterator,
    {
        self.__omp_receiver().into_iter()
    }

    /// What `for` makes of a value whose syntax doesn't show what it is.
    #[inline(always)]
    fn __omp_items(self) -> R::IntoIter
    where
        R: IntoIterator,
    {
        self.__omp_into_iter()
    }

    /// The reference itself, since the generic probes bring other types up to date.
    #[inline(always)]
    fn __omp_current(self) -> R {
        self.__omp_receiver()
    }

    /// The length of an axis, which the plan knows only of an array.
    #[inline(always)]
    fn __omp_axis_length(self, _axis: usize) -> Option<i128> {
        None
    }
}

impl<R> TraversedAsItIs<R> for Traversed<R> {
    #[inline(always)]
    fn __omp_receiver(self) -> R {
        self.0
    }
}

/// Borrows a receiver as a call of `iter_mut` would, even if it is a `&mut` in an immutable place.
pub trait Reborrow {
    #[inline(always)]
    fn __omp_reborrowed(&mut self) -> &mut Self {
        self
    }
}

impl<T: ?Sized> Reborrow for T {}
