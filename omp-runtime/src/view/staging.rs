//! Gives a host loop the current values of arrays that are present on a device.

use super::{CaptureUse, Offloadable};
use crate::data::{Copies, HostSlice, Lender};
use crate::device::OpenDevice;
use crate::error::{Error, Result};
use omp_front::{Capture, DeviceCopy, Placement, Scattered, Stager, Visitor};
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
    /// The footprint of the capture that is being staged.
    footprint: Option<Footprint>,
}

impl StagedArrays {
    /// `checking` is `OMP_CHECK`'s device, if the loop was launched on it.
    ///
    /// # Safety
    /// The views must not be used once the result is dropped, and their borrows must outlast it.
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
            // SAFETY: our caller keeps the views' borrows alive, and stops using the views before
            // it drops `staging`.
            unsafe { offloadable.view.restage(&mut staging) };
        }
        staging.copies.failure.take().map_or(Ok(staging), Err)
    }

    /// The array that the loop is to write in place of `array`.
    ///
    /// # Safety
    /// `array` must stay mutably borrowed, and otherwise unused, for as long as `self` lives.
    pub(super) unsafe fn stage_written<T: DeviceCopy>(&mut self, array: *mut [T]) -> *mut [T] {
        let all = 0..array.len();
        let whole = Footprint { touched: all.clone(), written: all, overwritten: false };
        let footprint = self.footprint.take().unwrap_or(whole);
        // SAFETY: our caller holds the mutable borrow of `array`, and nothing else uses it.
        let elements = unsafe { &mut *array };
        let extent = HostSlice::from(&*elements).extent();
        if let Some(device) = self.copies.device.filter(|device| device.holds_part_of(extent))
            && let Some(copy) = self.stage(elements)
        {
            let name = self.copies.name;
            self.write_backs.push(Box::new(move || {
                // SAFETY: this runs after the last iteration, while `self` still owns the copy and
                // our caller still borrows the array.
                let (array, copy) = unsafe { (&mut *array, &*copy) };
                device.upload_from_staging(name, &mut array.into(), copy.into(), &footprint.written)
            }));
            return copy;
        }
        let lent = self.lender.lend_to_loop(elements.into(), &footprint);
        self.copies.failure = self.copies.failure.take().or(lent.err());
        array
    }

    /// Brings the arrays of a struct that the loop writes up to date, in place.
    pub(super) fn stage_held(&mut self, value: &mut impl Capture) {
        struct InPlace<'s>(&'s mut StagedArrays);

        impl<'a> Visitor<'a> for InPlace<'_> {
            fn copied<T: DeviceCopy>(&mut self, _: T) {}

            fn array<T: DeviceCopy>(&mut self, array: &'a [T]) {
                if self.0.stage(array).is_some() {
                    self.0.copies.failure.get_or_insert(Error::HeldStale);
                }
            }

            fn scattered<T: DeviceCopy>(&mut self, array: Scattered<'a, T>) -> Placement {
                // SAFETY: the visited struct borrows each run.
                array.for_each_address(|run| self.array(unsafe { &*run }));
                Placement::InPlace
            }

            fn array_mut<T: DeviceCopy>(&mut self, array: &'a mut [T], _: bool) {
                self.0.lend_run(array);
            }
        }

        let checking = self.copies.device.take();
        value.visit_parts_mut(false, &mut InPlace(self));
        value.visit_parts(&mut InPlace(self));
        self.copies.device = checking;
    }

    /// Brings an array, or a run of one with gaps, up to date in place, for the loop to write it.
    pub(super) fn lend_run<T: DeviceCopy>(&mut self, run: &mut [T]) {
        let all = 0..run.len();
        let whole = Footprint { touched: all.clone(), written: all, overwritten: false };
        let lent = self.lender.lend_to_loop(run.into(), &whole);
        self.copies.failure = self.copies.failure.take().or(lent.err());
    }

    /// Converts the next array's footprint from rows of `row` elements to elements.
    #[cfg(feature = "ndarray")]
    pub(super) fn scale_footprint(&mut self, row: Option<usize>) {
        self.footprint = super::gather::scaled(self.footprint.take(), row);
    }

    /// Uploads the results of a loop on the checking device to that device's present arrays.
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
