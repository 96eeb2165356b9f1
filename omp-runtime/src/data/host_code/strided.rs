//! Brings an `ndarray` array up to date when host code calls one of its methods.

use super::replacing::Replacing;
use super::{Items, Lender, Strided, Whole, WholeMut, for_host_code};
use crate::data::{activity, restaged};
use crate::iteration_space::traversed::Traversed;
use crate::iteration_space::traversed_arrays::LeadsToArray;
use ndarray::{ArrayBase, DataMut, Dim, Dimension, RawData};
use omp_front::strided::Viewed;
use omp_front::{Capture, DeviceCopy};

impl<'a, S: RawData, D> Whole<'a, ArrayBase<S, D>>
where
    ArrayBase<S, D>: Capture,
{
    #[inline]
    #[track_caller]
    pub fn elements(self) -> &'a ArrayBase<S, D> {
        if activity::is_idle() { self.0 } else { for_host_code(|| restaged::lasting(self.0)) }
    }
}

impl<'a, S: DataMut, D: Dimension> WholeMut<'a, ArrayBase<S, D>> {
    #[inline]
    #[track_caller]
    pub fn lend(self, lender: &Lender) -> &'a mut ArrayBase<S, D> {
        match self.0.as_slice_memory_order_mut() {
            _ if activity::is_idle() => {}
            Some(elements) => _ = lender.lent(elements),
            None => self.0.iter_mut().for_each(|element| _ = lender.lent(element)),
        }
        self.0
    }

    #[inline]
    #[track_caller]
    pub fn replacing(self, _is_of_slices: bool, lender: &Lender) -> Replacing {
        self.lend(lender);
        Replacing::NOTHING
    }

    #[inline]
    #[track_caller]
    pub fn swap<I, J>(self, _: &I, _: &J) {
        self.lend(&Lender::new());
    }
}

impl<'a, S: RawData, D> Strided<&'a ArrayBase<S, D>>
where
    ArrayBase<S, D>: Capture,
{
    #[inline]
    #[track_caller]
    pub fn current(self) -> &'a ArrayBase<S, D> {
        Whole(self.0).elements()
    }

    #[inline]
    #[track_caller]
    pub fn require_current(self) {
        Whole(self.0).require_current();
    }
}

impl<S: DataMut, D: Dimension> Strided<&mut ArrayBase<S, D>> {
    #[inline]
    #[track_caller]
    pub fn changed(self) {
        WholeMut(self.0).lend(&Lender::new());
    }
}

impl<'a, P: LeadsToArray + Capture> Traversed<&'a P> {
    /// The current values of an array that a loop of a `#[parallel]` function reads.
    #[inline]
    #[track_caller]
    pub fn __omp_current(self) -> &'a P {
        // SAFETY: `LeadsToArray` holds only for one array, behind references and boxes.
        let current = || unsafe { restaged::retained(self.0, true) };
        if activity::is_idle() { self.0 } else { for_host_code(current) }
    }
}

impl<'a, T: DeviceCopy, const N: usize> Items<Viewed<'a, T, N>>
where
    Dim<[usize; N]>: Dimension,
{
    #[inline]
    #[track_caller]
    pub fn on_host(self, _: &Lender) -> Viewed<'a, T, N> {
        Viewed(*Traversed(&self.0.0).__omp_current())
    }
}
