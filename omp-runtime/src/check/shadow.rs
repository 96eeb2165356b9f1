//! The checker's shadow of a present array: each leaf's host and device value, and which is newer.

use super::leaves::{ArrayLeaves, Leaf};
use super::results::ResultUse;
use super::{Mapping, Writer};
use crate::data::{HostSlice, HostSliceMut, MapType};
use std::mem::MaybeUninit;
use std::ops::Range;

/// The smallest size, in bytes, at which poison can be told from the program's own values.
const WIDE: usize = 4;

/// The side that wrote a leaf last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WrittenBy {
    Host,
    Device,
}

/// The shadow of one leaf.
#[derive(Clone, Copy)]
pub(crate) struct ShadowCell {
    /// The host's value when it was last scanned, or the value that poison has replaced.
    host: u64,
    pub(crate) device: u64,
    pub(crate) origin: WrittenBy,
    /// Whether the host's leaf was poisoned, so that any other value found there is a new write.
    is_poisoned: bool,
}

impl ShadowCell {
    pub(crate) fn is_stale_on_host(&self) -> bool {
        self.origin == WrittenBy::Device && self.host != self.device
    }

    pub(crate) fn is_stale_on_device(&self) -> bool {
        self.origin == WrittenBy::Host && self.host != self.device
    }

    fn copied(value: u64) -> Self {
        Self { host: value, device: value, origin: WrittenBy::Host, is_poisoned: false }
    }
}

/// The shadow of one present array. The `addresses` that its methods take are host addresses that
/// lie in both the array and the given slice.
pub(crate) struct Shadow {
    pub(crate) mapping: Mapping,
    leaves: ArrayLeaves,
    addresses: Range<usize>,
    cells: Vec<ShadowCell>,
    /// The size of the narrowest number that may be poisoned.
    narrowest: usize,
    /// Whether the host still holds poison after an upload, which has no `&mut` to remove it with.
    has_leftovers: bool,
    results: ResultUse,
}

impl Shadow {
    /// The shadow of new device storage, which holds `slice` if the map type copies in, or else
    /// zeros.
    ///
    /// Poison must be removed when the mapping ends, so it is used only with the map types whose
    /// exit has a `&mut` to the array.
    pub(crate) fn new(mapping: Mapping, map_type: MapType, slice: HostSlice<'_>) -> Self {
        let narrowest = match map_type {
            _ if mapping.owns_the_array() => 1,
            MapType::From | MapType::ToFrom => 1,
            MapType::Alloc => WIDE,
            MapType::To | MapType::Present => usize::MAX,
        };
        let cell = |(_, host)| match map_type.copies_in() {
            true => ShadowCell::copied(host),
            false => ShadowCell { host, ..ShadowCell::copied(0) },
        };
        let (leaves, addresses) = (ArrayLeaves::of(slice.extent()), slice.extent().addresses());
        let cells = leaves.read(slice, &addresses).map(cell).collect();
        let results = ResultUse::default();
        Self { mapping, leaves, addresses, cells, narrowest, has_leftovers: false, results }
    }

    pub(crate) fn cells(&self, addresses: &Range<usize>) -> &[ShadowCell] {
        &self.cells[self.leaves.numbers(addresses)]
    }

    /// Scans the host's values for writes since the previous scan.
    pub(crate) fn look(&mut self, slice: HostSlice<'_>, addresses: &Range<usize>) {
        let cells = &mut self.cells[self.leaves.numbers(addresses)];
        for ((leaf, value), cell) in self.leaves.read(slice, addresses).zip(cells) {
            let is_changed = value != cell.host || cell.is_poisoned;
            if is_changed
                && !(leaf.poison == Some(value) && (leaf.size >= WIDE || cell.is_poisoned))
            {
                cell.is_poisoned = false;
                cell.host = value;
                if cell.origin == WrittenBy::Device {
                    cell.origin = WrittenBy::Host;
                }
            }
        }
    }

    /// Notes a write that may leave the values as they are, so that comparing would miss it.
    pub(crate) fn note_write(&mut self, addresses: &Range<usize>, writer: WrittenBy) {
        for cell in &mut self.cells[self.leaves.numbers(addresses)] {
            if writer == WrittenBy::Device || cell.origin == WrittenBy::Device {
                cell.origin = writer;
            }
        }
    }

    /// Notes that something other than a copy makes use of the device's values.
    pub(crate) fn note_use(&mut self) {
        self.results.note_use();
    }

    /// Sets the loop that the next [`review`](Self::review) attributes new results to. It is `None`
    /// if that loop also reads the array.
    pub(crate) fn expect(&mut self, writer: Option<Writer>) {
        self.results.expect(writer);
    }

    /// Records the device's values after a loop, and poisons the host values that have become
    /// stale.
    pub(crate) fn review(&mut self, device: HostSlice<'_>, host: &mut HostSliceMut<'_>) {
        let addresses = &device.extent().addresses();
        let (cells, mut has_results) = (&mut self.cells[self.leaves.numbers(addresses)], false);
        for ((_, value), cell) in self.leaves.read(device, addresses).zip(cells) {
            if value != cell.device {
                (cell.device, cell.origin) = (value, WrittenBy::Device);
                has_results |= cell.is_stale_on_host();
            }
        }
        if has_results {
            self.results.note_new();
        }
        if self.narrowest != usize::MAX {
            self.repaint(host, addresses, self.narrowest);
        }
    }

    /// Records an upload. If it carried poison, returns the bytes to upload in its place.
    pub(crate) fn uploaded(
        &mut self,
        slice: HostSlice<'_>,
        addresses: &Range<usize>,
        is_update: bool,
    ) -> Option<Vec<MaybeUninit<u8>>> {
        self.look(slice, addresses);
        if is_update && *addresses == self.addresses {
            self.end_results(true);
        }
        let (cells, mut mended) = (&mut self.cells[self.leaves.numbers(addresses)], None);
        for ((leaf, mut value), cell) in self.leaves.read(slice, addresses).zip(cells) {
            let is_poisoned = is_poison(leaf, value, cell);
            if is_poisoned {
                value = cell.host;
                let bytes = mended.get_or_insert_with(|| slice.bytes(addresses).to_vec());
                leaf.write(bytes, addresses.start, value);
            }
            *cell = ShadowCell { is_poisoned, ..ShadowCell::copied(value) };
        }
        self.has_leftovers |= mended.is_some();
        mended
    }

    /// Records a download.
    pub(crate) fn downloaded(&mut self, slice: HostSlice<'_>, addresses: &Range<usize>) {
        let cells = &mut self.cells[self.leaves.numbers(addresses)];
        if cells.iter().any(|cell| cell.origin == WrittenBy::Device) {
            self.results.note_use();
            super::note_delivery();
        }
        for ((_, value), cell) in self.leaves.read(slice, addresses).zip(cells) {
            *cell = ShadowCell::copied(value);
        }
    }

    /// Removes the poison from host values that an upload has made current again.
    pub(crate) fn tidy(&mut self, host: &mut HostSliceMut<'_>, addresses: &Range<usize>) {
        if self.has_leftovers {
            self.has_leftovers = *addresses != self.addresses;
            self.look(host.as_shared(), addresses);
            self.repaint(host, addresses, self.narrowest);
        }
    }

    /// Removes all poison, for a mapping that ends without a copy back.
    pub(crate) fn restore(&mut self, host: &mut HostSliceMut<'_>, addresses: &Range<usize>) {
        self.look(host.as_shared(), addresses);
        self.repaint(host, addresses, usize::MAX);
    }

    /// Poisons the stale numbers of at least `narrowest` bytes, and no others.
    fn repaint(&mut self, host: &mut HostSliceMut<'_>, addresses: &Range<usize>, narrowest: usize) {
        let mut cells = self.cells[self.leaves.numbers(addresses)].iter_mut();
        self.leaves.update(host, addresses, |leaf, value| {
            let cell = cells.next().expect("each leaf has a cell");
            let poison = leaf.poison.filter(|_| leaf.size >= narrowest && cell.is_stale_on_host());
            let is_taken_back = cell.is_poisoned && is_poison(leaf, value, cell);
            cell.is_poisoned = poison.is_some() || (cell.is_poisoned && !is_taken_back);
            poison.unwrap_or(if is_taken_back { cell.host } else { value })
        });
    }

    fn end_results(&mut self, is_overwritten: bool) {
        let results = std::mem::take(&mut self.results);
        if let Some(mistake) = results.dropped(self.mapping, is_overwritten)
            && self.cells.iter().any(ShadowCell::is_stale_on_host)
        {
            mistake.report();
        }
    }
}

fn is_poison(leaf: Leaf, value: u64, cell: &ShadowCell) -> bool {
    leaf.size >= WIDE && leaf.poison == Some(value) && value != cell.host
}

impl Drop for Shadow {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.end_results(false);
        }
    }
}
