//! Copies present data to and from the staging buffers of the checking device's loops.
//!
//! Host threads run such a loop, but it must see the device's values and leave its results there.
//! So it runs on a staging copy.

use super::host_slice::HostExtent;
use super::{ArrayName, HostSlice, HostSliceMut, coherence};
use crate::device::OpenDevice;
use crate::error::Result;
use crate::observe;
use crate::range_set::RangeSet;
use std::ops::Range;

impl OpenDevice {
    /// Whether any of the array is present, so that it needs a staging copy.
    pub(crate) fn holds_part_of(&self, array: HostExtent) -> bool {
        !self.table.overlapping(array.addresses()).is_empty()
    }

    /// Overwrites `staging`, a copy of the host's `array`, with the values that are on devices.
    pub(crate) fn download_to_staging(
        &self,
        name: &'static str,
        array: HostExtent,
        staging: HostSliceMut<'_>,
    ) -> Result<()> {
        let mut staging = staging.standing_for(array);
        self.pending.adopt_writers_of(&array.addresses());
        coherence::copy_results(&mut staging.part(), Some(self))?;
        self.table.overlapping(array.addresses()).iter().try_for_each(|entry| {
            entry.check_type(ArrayName::Variable(name), array)?;
            entry.download_to_copy(&mut staging)
        })
    }

    /// Stores the `written` elements of `staging`: on the device where they are present, and in the
    /// host's `array` where they are absent or on loan.
    pub(crate) fn upload_from_staging(
        &self,
        name: &'static str,
        array: &mut HostSliceMut<'_>,
        staging: HostSlice<'_>,
        written: &Range<usize>,
    ) -> Result<()> {
        let (staging, written) =
            (staging.standing_for(array.extent()), array.extent().section(written));
        let mut absent = RangeSet::from(written.addresses());
        for entry in self.table.overlapping(written.addresses()) {
            entry.check_type(ArrayName::Variable(name), written)?;
            entry.upload_from_copy(staging, &written.addresses())?;
            let part = entry.clip(&written.addresses());
            coherence::note_write(&part, Some(&entry));
            let lent = entry.lent_within(&part);
            lent.gaps(&part).iter().for_each(|kept| absent.remove(kept));
            entry.with_shadow(|shadow| lent.iter().for_each(|it| shadow.downloaded(staging, &it)));
        }
        for part in absent.iter() {
            // SAFETY: these are whole values from an array of the same type and size.
            unsafe { array.bytes_mut(&part) }.copy_from_slice(staging.bytes(&part));
            coherence::note_write(&part, None);
        }
        if observe::checks() { self.review(array, written) } else { Ok(()) }
    }
}
