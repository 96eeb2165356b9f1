//! Current values for a loop that host threads run while arrays are present.

use super::{CaptureUse, Offloadable};
use crate::data::{Copies, HostSlice, Lender};
use crate::device::OpenDevice;
use crate::error::Result;
use omp_front::{DeviceCopy, Stager};
use omp_plan::Footprint;
use std::mem::MaybeUninit;

/// Owns what the views of a loop point to while the host runs it.
///
/// An array that the loop writes is brought up to date in place. One that it only reads may be
/// shared, so it is copied if it is stale.
pub(crate) struct StagedArrays {
    write_backs: Vec<Box<dyn FnOnce() -> Result<()>>>,
    copies: Copies,
    lender: Lender,
    /// That of the capture that is being staged.
    footprint: Option<Footprint>,
}

impl StagedArrays {
    /// `checking` is the checking device, if the loop is one of its own.
    ///
    /// # Safety
    /// The views are not used once the result is gone, and their borrows outlast it.
    pub(crate) unsafe fn new(
        checking: Option<&'static OpenDevice>,
        captures: impl Iterator<Item = CaptureUse>,
        views: &mut [Offloadable<'_>],
    ) -> Result<Self> {
        let (write_backs, copies, lender) = Default::default();
        let mut staging = Self { write_backs, copies, lender, footprint: None };
        staging.copies.device = checking;
        for (capture, offloadable) in captures.zip(views) {
            (staging.copies.name, staging.footprint) = capture;
            // SAFETY: our caller keeps the borrows, and stops using the views in time.
            unsafe { offloadable.view.restage(&mut staging) };
        }
        staging.copies.failure.take().map_or(Ok(staging), Err)
    }

    /// The array that the loop is to write in place of `array`.
    ///
    /// # Safety
    /// `array` stays mutably borrowed, and otherwise unused, for as long as `self` lives.
    pub(super) unsafe fn stage_written<T: DeviceCopy>(&mut self, array: *mut [T]) -> *mut [T] {
        let all = 0..array.len();
        let whole = Footprint { touched: all.clone(), written: all, overwritten: false };
        let footprint = self.footprint.take().unwrap_or(whole);
        // SAFETY: the caller holds the borrow.
        let elements = unsafe { &mut *array };
        let extent = HostSlice::from(&*elements).extent();
        if let Some(device) = self.copies.device.filter(|device| device.holds_part_of(extent))
            && let Some(copy) = self.stage(elements)
        {
            let name = self.copies.name;
            self.write_backs.push(Box::new(move || {
                // SAFETY: the loop has ended, and both arrays live as long as `self`.
                let (array, copy) = unsafe { (&mut *array, &*copy) };
                device.upload_from_staging(name, &mut array.into(), copy.into(), &footprint.written)
            }));
            return copy;
        }
        let lent = self.lender.lend_to_loop(elements.into(), &footprint);
        self.copies.failure = self.copies.failure.take().or(lent.err());
        array
    }

    /// As [`Gathered::scale_footprint`](super::Gathered::scale_footprint).
    #[cfg(feature = "ndarray")]
    pub(super) fn scale_footprint(&mut self, row: Option<usize>) {
        self.footprint = super::gather::scaled(self.footprint.take(), row);
    }

    /// Stores the results of the checking device's loop where its arrays are present.
    pub(crate) fn write_back(mut self) -> Result<()> {
        self.write_backs.drain(..).try_for_each(|write_back| write_back())
    }
}

impl Stager for StagedArrays {
    fn stage<T: DeviceCopy>(&mut self, array: &[T]) -> Option<*mut [T]> {
        self.copies.stage(array)
    }

    fn reserve<T>(&mut self, original: &T) -> *mut MaybeUninit<T> {
        self.copies.reserve(original)
    }

    fn keep(&mut self, owner: impl Send + 'static) {
        self.copies.keep(owner);
    }

    fn follows_shared(&self) -> bool {
        true
    }
}
