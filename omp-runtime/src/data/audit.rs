//! Compares the host and device values of a loop's array under `OMP_CHECK`, to find the leaves that
//! are stale on the device.

use super::entry::PresentEntry;
use super::{HostExtent, HostSlice, HostSliceMut, LoopArray, coherence};
use crate::check::{ArrayLeaves, Mapping, Writer, WrittenBy};
use crate::device::{Device, OpenDevice};
use crate::error::Result;
use std::ops::Range;
use std::sync::Arc;

/// The checker's view of one array during one launch.
pub(crate) struct Audit {
    /// The leaves of the part of the array that the loop touches.
    pub(crate) leaves: ArrayLeaves,
    touched: HostExtent,
    /// The entries that overlap that part, on the loop's device.
    own: Vec<Arc<PresentEntry>>,
    /// For each leaf that is stale on the device, the index of its mapping in `mappings`. Empty if
    /// no leaf is stale.
    doubts: Vec<Option<u16>>,
    mappings: Vec<Mapping>,
}

impl Audit {
    /// Gives `None` if the loop touches none of the array.
    pub(crate) fn new(device: Device, array: &LoopArray<'_>) -> Option<Self> {
        let touched = Some(array.touched()).filter(|it| !it.is_empty())?;
        let open = device.offload().and_then(|it| it.if_open());
        let mut own = open.map_or_else(Vec::new, |it| it.table.overlapping(touched.addresses()));
        own.retain(|entry| entry.extent.lines_up_with(touched));
        let (leaves, (doubts, mappings)) = (ArrayLeaves::of(touched), Default::default());
        let mut audit = Self { leaves, touched, own: own.clone(), doubts, mappings };
        own.iter().for_each(|entry| audit.survey(entry, array.host.as_shared()));
        Some(audit)
    }

    /// Finds the leaves that the host changed without the runtime's knowledge. The changes that the
    /// runtime knows of will be uploaded before the loop runs.
    fn survey(&mut self, entry: &PresentEntry, slice: HostSlice<'_>) {
        let (part, mapping) = (entry.clip(&self.touched.addresses()), self.mappings.len() as u16);
        let looked = entry.with_shadow(|shadow| {
            // A mirror holds the device's results, which must not be mistaken for host writes.
            if !slice.is_copy() {
                shadow.look(slice, &part);
            }
            (shadow.mapping, shadow.cells(&part).to_vec())
        });
        let Some((about, cells)) = looked else { return };
        self.mappings.push(about);
        let seen = entry.behind_within(&part);
        let leaves = self.leaves.numbers(&part).zip(self.leaves.at(&part));
        for ((number, leaf), cell) in leaves.zip(&cells) {
            if cell.is_stale_on_device() && !seen.meets(&(leaf.at..leaf.at + 1)) {
                if self.doubts.is_empty() {
                    self.doubts = vec![None; self.leaves.len()];
                }
                self.doubts[number] = Some(mapping);
            }
        }
    }

    /// Whether the loop works on a device's copy.
    pub(crate) fn is_present(&self) -> bool {
        !self.own.is_empty()
    }

    pub(crate) fn has_doubts(&self) -> bool {
        !self.doubts.is_empty()
    }

    /// The indices of the leaves that are stale on the device.
    pub(crate) fn doubted(&self) -> impl Iterator<Item = usize> {
        (0..).zip(&self.doubts).filter_map(|(number, doubt)| doubt.map(|_| number))
    }

    /// The mapping in which the leaf with this index is stale, if it is.
    pub(crate) fn doubt(&self, number: usize) -> Option<Mapping> {
        Some(self.mappings[usize::from((*self.doubts.get(number)?)?)])
    }

    /// Copies the values that the loop will find to `bytes`, which start at the address `start`.
    pub(crate) fn copy_to(
        &self,
        host: HostSlice<'_>,
        bytes: &mut [u8],
        start: usize,
    ) -> Result<()> {
        let mut copy = |slice: HostSlice<'_>, part: &Range<usize>| {
            for (leaf, value) in self.leaves.read(slice, part) {
                bytes[leaf.at - start..][..leaf.size]
                    .copy_from_slice(&value.to_le_bytes()[..leaf.size]);
            }
        };
        let touched = self.touched.addresses();
        copy(host, &touched);
        for entry in coherence::holders(&host.part().section(&touched)) {
            let (part, results) = (entry.clip(&touched), entry.results_within(&touched));
            entry
                .inspect(&part, |values, _| results.iter().for_each(|part| copy(values, &part)))?;
        }
        self.own.iter().try_for_each(|entry| {
            let part = entry.clip(&touched);
            let own = entry.behind_within(&part).gaps(&part);
            entry.inspect(&part, |values, _| own.iter().for_each(|part| copy(values, &part)))
        })
    }

    /// Notes that the loop is going to write at `addresses`.
    pub(crate) fn note_write(&self, addresses: &Range<usize>) {
        for entry in &self.own {
            entry.with_shadow(|shadow| shadow.note_write(addresses, WrittenBy::Device));
        }
    }

    /// Records that the loop reads the array if `uses`, and otherwise that any new results in it
    /// are `writer`'s.
    pub(crate) fn note_launch(&self, uses: bool, writer: Writer) {
        for entry in &self.own {
            entry.with_shadow(|shadow| {
                if uses {
                    shadow.note_use();
                }
                shadow.expect((!uses).then_some(writer));
            });
        }
    }
}

impl OpenDevice {
    /// Records what a loop has changed in the `written` part of a present array, and poisons the
    /// host values that have become stale.
    pub(crate) fn review(&self, array: &mut HostSliceMut<'_>, written: HostExtent) -> Result<()> {
        let mut entries = self.table.overlapping(written.addresses());
        entries.retain(|entry| entry.extent.lines_up_with(written));
        entries.iter().try_for_each(|entry| {
            entry.inspect(&entry.clip(&written.addresses()), |values, shadow| {
                if let Some(shadow) = shadow {
                    shadow.review(values, array);
                }
            })
        })
    }
}
