//! Maps the arrays of one launch to the device, and copies its results back.
//!
//! A present array is used where it is. An absent one gets storage that is private to the launch
//! and never enters the present table, so threads may read overlapping slices at once.

use super::entry::PresentEntry;
use super::loop_array::{HostArray, LoopArray};
use super::storage::{DeviceStorage, count_copy};
use super::{ArrayName, coherence};
use crate::device::OpenDevice;
use crate::error::{Error, Result};
use crate::memory::DeviceBuffer;
use crate::observe::{self, Direction, EventKind, ObservedArray, Stopwatch};
use crate::range_set::hull;
use omp_backend::Pointer;
use std::ops::Range;
use std::sync::Arc;

/// The device storage of a launch's arrays. Dropping it without a `finish` method means that the
/// kernel never ran: nothing is copied back, and the arrays are unchanged.
pub(crate) struct LoopMapping<'m, 'a> {
    device: &'static OpenDevice,
    arrays: &'m mut [LoopArray<'a>],
    backings: Vec<Backing>,
    private: Vec<DeviceStorage>,
}

/// The device memory that holds one array during the launch.
enum Backing {
    Present(Arc<PresentEntry>),
    /// An index into the private storage.
    Private(usize),
}

/// Saved values of the present data that a launch writes.
pub(crate) struct Snapshot(Vec<(Arc<PresentEntry>, Range<usize>, DeviceBuffer)>);

impl<'m, 'a> LoopMapping<'m, 'a> {
    /// Puts the arrays on the device. After an error the loop can still run on the host.
    pub(crate) fn new(
        device: &'static OpenDevice,
        arrays: &'m mut [LoopArray<'a>],
    ) -> Result<Self> {
        let mut backings = Vec::with_capacity(arrays.len());
        for array in &*arrays {
            let entry = device.table.find(ArrayName::Variable(array.name), array.touched())?;
            backings.push(entry.map_or(Backing::Private(0), Backing::Present));
        }
        let mut mapping = Self { device, arrays, backings, private: Vec::new() };
        if observe::is_on() {
            mapping.announce();
        }
        mapping.map_absent()?;
        // Update present entries last, since this is the only step whose effects outlive the
        // launch.
        for (array, entry) in mapping.present() {
            device.pending.adopt_writers_of(&array.touched().addresses());
            entry.count_round_trip(array.host.as_shared(), &array.touched().addresses());
            coherence::update_entry(entry, array.host.as_shared(), &array.read())
                .map_err(|error| mapping.blame(array, error))?;
        }
        Ok(mapping)
    }

    /// The device pointer to element 0 of each array. Each is relative to a live allocation, even
    /// for an array that the loop doesn't touch.
    pub(crate) fn pointers(&self) -> impl Iterator<Item = Pointer> {
        self.arrays.iter().zip(&self.backings).map(|(array, backing)| match backing {
            Backing::Present(entry) => entry.storage.pointer(array.extent().address),
            Backing::Private(index) if array.touched().is_empty() => {
                self.private[*index].buffer.pointer()
            }
            Backing::Private(index) => self.private[*index].pointer(array.extent().address),
        })
    }

    /// Whether all that the launch touches is present, and its results may stay on the device.
    pub(crate) fn is_all_present(&self) -> bool {
        self.arrays.iter().zip(&self.backings).all(|(array, backing)| match backing {
            Backing::Present(entry) => entry.lent_within(&array.written().addresses()).is_empty(),
            Backing::Private(_) => array.touched().is_empty(),
        })
    }

    /// The host addresses that the launch may write to.
    pub(crate) fn written(&self) -> impl Iterator<Item = Range<usize>> {
        self.arrays.iter().map(|array| array.written().addresses()).filter(|it| !it.is_empty())
    }

    /// Whether the launch changes anything that is present.
    pub(crate) fn writes_present(&self) -> bool {
        self.present().any(|(array, _)| !array.written().is_empty())
    }

    /// Saves the written ranges that are present. The host still has the former values of the rest.
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        let written = self.present().filter(|(array, _)| !array.written().is_empty());
        let save = |(array, entry): (&LoopArray<'_>, &Arc<PresentEntry>)| {
            let offsets = entry.storage.offsets(&array.written().addresses());
            let saved = self.device.pool.allocate(offsets.len())?;
            saved.copy_from(0, &entry.storage.buffer, offsets.clone())?;
            Ok((Arc::clone(entry), offsets, saved))
        };
        written.map(save).collect::<Result<_>>().map(Snapshot)
    }

    /// Ends a launch that ran, and copies its results back.
    ///
    /// # Safety
    /// The kernel stored only valid values, and stored all of each `overwritten` range.
    pub(crate) unsafe fn finish(self) -> Result<()> {
        self.note_writes();
        for (array, backing) in self.arrays.iter_mut().zip(&self.backings) {
            let (name, results) = (ArrayName::Variable(array.name), array.written().addresses());
            let slice = &mut match &mut array.host {
                HostArray::Mutable(slice) => slice.reborrowed(),
                HostArray::PackedView(view) => view.as_mutable(),
                _ => continue,
            };
            match backing {
                Backing::Present(entry) => entry.download_lent(slice, &results)?,
                Backing::Private(index) => {
                    // SAFETY: each result was uploaded, or stored by the kernel.
                    unsafe { self.private[*index].download(Some(name), slice, &results) }?;
                    coherence::note_write(&results, None);
                }
            }
            if let HostArray::PackedView(view) = &array.host {
                view.write_back(&array.footprint.written);
            }
        }
        Ok(())
    }

    /// Ends a launch that is still under way, or that stopped at a fault. Private storage may hold
    /// stale bytes where the kernel didn't get to, so nothing is copied back.
    pub(crate) fn finish_in_place(self) {
        self.note_writes();
    }

    /// Ends a launch that host threads will run, and counts the downloads that a kernel would have
    /// needed.
    pub(crate) fn count_results(self) {
        let count = |name, results: &Range<usize>| {
            count_copy(self.device.device, name, results, Direction::ToHost, Stopwatch::start());
        };
        for array in self.absent().filter(|array| !array.written().is_empty()) {
            let (name, results) = (ArrayName::Variable(array.name), array.written().addresses());
            count(name, &results);
        }
        for (array, entry) in self.present() {
            let lent = entry.lent_within(&array.written().addresses());
            lent.iter().for_each(|part| count(entry.name, &part));
        }
    }

    #[cold]
    fn announce(&self) {
        let device = self.device.device;
        for (array, entry) in self.present() {
            let references = self.device.table.references(entry);
            observe::emit(device, || EventKind::Found { array: observed(array), references });
        }
        for array in self.absent() {
            observe::emit(device, || EventKind::Mapped { array: observed(array), references: 1 });
        }
    }

    /// The arrays that are not present, and of which the loop touches something.
    fn absent(&self) -> impl Iterator<Item = &LoopArray<'a>> {
        self.arrays.iter().zip(&self.backings).filter_map(|(array, backing)| {
            (matches!(backing, Backing::Private(_)) && !array.touched().is_empty()).then_some(array)
        })
    }

    /// Records that the device is ahead of the host in the present ranges that the launch writes.
    pub(crate) fn note_writes(&self) {
        for (array, entry) in self.present().filter(|(array, _)| !array.written().is_empty()) {
            coherence::note_write(&array.written().addresses(), Some(entry));
        }
    }

    /// Gives each run of overlapping absent arrays one storage. Only shared borrows can overlap.
    fn map_absent(&mut self) -> Result<()> {
        let absent =
            (0..self.arrays.len()).filter(|&i| matches!(self.backings[i], Backing::Private(_)));
        let addresses =
            |i: usize| Some(self.arrays[i].touched().addresses()).filter(|a| !a.is_empty());
        // Untouched arrays sort first, and share one allocation of the minimum size.
        let mut absent: Vec<_> = absent.map(|i| (addresses(i).unwrap_or(0..1), i)).collect();
        absent.sort_by_key(|(addresses, _)| addresses.start);

        let mut rest = absent.as_slice();
        while let [(first, blamed), ..] = rest {
            let mut all = first.clone();
            let overlaps = |(addresses, _): &&(Range<usize>, usize)| {
                let overlaps = addresses.start < all.end;
                if overlaps {
                    all = hull(&all, addresses);
                }
                overlaps
            };
            let run;
            (run, rest) = rest.split_at(rest.iter().take_while(overlaps).count());
            let storage = self.fill(&all, run.iter().map(|&(_, i)| &self.arrays[i]));
            let storage = storage.map_err(|error| self.blame(&self.arrays[*blamed], error))?;
            run.iter().for_each(|&(_, i)| self.backings[i] = Backing::Private(self.private.len()));
            self.private.push(storage);
        }
        Ok(())
    }

    /// Makes the storage of a run of arrays, sorted by address, and uploads each byte once.
    fn fill<'r>(
        &self,
        all: &Range<usize>,
        run: impl Iterator<Item = &'r LoopArray<'r>>,
    ) -> Result<DeviceStorage> {
        let storage = DeviceStorage::new(self.device, all)?;
        let mut uploaded_to = 0;
        for array in run.filter(|array| !array.touched().is_empty()) {
            let Range { start, end } = array.touched().addresses();
            let fresh = start.max(uploaded_to).min(end)..end;
            if !array.footprint.overwritten {
                let name = Some(ArrayName::Variable(array.name));
                coherence::with_current(array.host.as_shared(), &fresh, |values| {
                    storage.upload(name, values, &fresh)
                })?;
                uploaded_to = uploaded_to.max(end);
            }
        }
        Ok(storage)
    }

    fn present(&self) -> impl Iterator<Item = (&LoopArray<'a>, &Arc<PresentEntry>)> {
        self.arrays.iter().zip(&self.backings).filter_map(|(array, backing)| match backing {
            Backing::Present(entry) => Some((array, entry)),
            Backing::Private(_) => None,
        })
    }

    fn blame(&self, array: &LoopArray<'_>, error: Error) -> Error {
        error.while_mapping(ArrayName::Variable(array.name), self.device.device)
    }
}

impl Drop for LoopMapping<'_, '_> {
    fn drop(&mut self) {
        for array in observe::is_on().then(|| self.absent()).into_iter().flatten() {
            let unmapped = || EventKind::Unmapped { array: observed(array), references: 0 };
            observe::emit(self.device.device, unmapped);
        }
    }
}

fn observed(array: &LoopArray<'_>) -> ObservedArray {
    ObservedArray::whole(ArrayName::Variable(array.name), array.touched())
}

impl Snapshot {
    /// Puts the saved values back.
    pub(crate) fn restore(&self) -> Result<()> {
        self.0.iter().try_for_each(|(entry, offsets, saved)| {
            entry.storage.buffer.copy_from(offsets.start, saved, 0..offsets.len())
        })
    }
}
