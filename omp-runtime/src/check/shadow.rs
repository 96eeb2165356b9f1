//! What the checker knows of a present array: both values of each primitive, and which is newer.

use super::leaves::{Leaf, Leaves};
use super::results::Results;
use super::{Mapping, Writer};
use crate::data::{HostSlice, HostSliceMut, MapType};
use std::mem::MaybeUninit;
use std::ops::Range;

/// A narrower number has too few values for poison to be told from the program's own.
const WIDE: usize = 4;

/// Who wrote a primitive last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Host,
    Device,
}

#[derive(Clone, Copy)]
pub(crate) struct Cell {
    /// As last seen, and as it would be without poison.
    host: u64,
    pub(crate) device: u64,
    pub(crate) origin: Origin,
    /// Whether the host's was left poisoned, so that any other value there is new.
    is_poisoned: bool,
}

impl Cell {
    pub(crate) fn is_stale_on_host(&self) -> bool {
        self.origin == Origin::Device && self.host != self.device
    }

    pub(crate) fn is_stale_on_device(&self) -> bool {
        self.origin == Origin::Host && self.host != self.device
    }

    fn copied(value: u64) -> Self {
        Self { host: value, device: value, origin: Origin::Host, is_poisoned: false }
    }
}

/// Each method takes host addresses that lie in both the array and the slice.
pub(crate) struct Shadow {
    pub(crate) mapping: Mapping,
    leaves: Leaves,
    addresses: Range<usize>,
    cells: Vec<Cell>,
    /// The size of the narrowest number that may be poisoned.
    narrowest: usize,
    /// Whether poison outlasted a copy to the device, which can't write to the host.
    has_leftovers: bool,
    results: Results,
}

impl Shadow {
    /// For storage that starts with the slice's values if the map type says so, or else zeros.
    ///
    /// Poison must be gone when the mapping ends, so it needs an end that can write to the array.
    pub(crate) fn new(mapping: Mapping, map_type: MapType, slice: HostSlice<'_>) -> Self {
        let narrowest = match map_type {
            _ if mapping.owns_the_array() => 1,
            MapType::From | MapType::ToFrom => 1,
            MapType::Alloc => WIDE,
            MapType::To | MapType::Present => usize::MAX,
        };
        let cell = |(_, host)| match map_type.copies_in() {
            true => Cell::copied(host),
            false => Cell { host, ..Cell::copied(0) },
        };
        let (leaves, addresses) = (Leaves::of(slice.extent()), slice.extent().addresses());
        let cells = leaves.read(slice, &addresses).map(cell).collect();
        let results = Results::default();
        Self { mapping, leaves, addresses, cells, narrowest, has_leftovers: false, results }
    }

    pub(crate) fn cells(&self, addresses: &Range<usize>) -> &[Cell] {
        &self.cells[self.leaves.numbers(addresses)]
    }

    /// Finds what the host has written since the last look.
    pub(crate) fn look(&mut self, slice: HostSlice<'_>, addresses: &Range<usize>) {
        let cells = &mut self.cells[self.leaves.numbers(addresses)];
        for ((leaf, value), cell) in self.leaves.read(slice, addresses).zip(cells) {
            let is_changed = value != cell.host || cell.is_poisoned;
            if is_changed
                && !(leaf.poison == Some(value) && (leaf.size >= WIDE || cell.is_poisoned))
            {
                cell.is_poisoned = false;
                cell.host = value;
                if cell.origin == Origin::Device {
                    cell.origin = Origin::Host;
                }
            }
        }
    }

    /// Notes a write that may leave the values as they are, so that comparing would miss it.
    pub(crate) fn note_write(&mut self, addresses: &Range<usize>, writer: Origin) {
        for cell in &mut self.cells[self.leaves.numbers(addresses)] {
            if writer == Origin::Device || cell.origin == Origin::Device {
                cell.origin = writer;
            }
        }
    }

    /// Notes that something other than a copy makes use of the device's values.
    pub(crate) fn note_use(&mut self) {
        self.results.note_use();
    }

    /// Says whose results the next [`review`](Self::review) finds, unless that loop uses them itself.
    pub(crate) fn expect(&mut self, writer: Option<Writer>) {
        self.results.expect(writer);
    }

    /// Takes the device's values after a loop, and poisons the host's that they leave behind.
    pub(crate) fn review(&mut self, device: HostSlice<'_>, host: &mut HostSliceMut<'_>) {
        let addresses = &device.extent().addresses();
        let (cells, mut has_results) = (&mut self.cells[self.leaves.numbers(addresses)], false);
        for ((_, value), cell) in self.leaves.read(device, addresses).zip(cells) {
            if value != cell.device {
                (cell.device, cell.origin) = (value, Origin::Device);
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

    /// Notes a copy to the device. If it carried poison, gives the bytes that it should have had.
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
            *cell = Cell { is_poisoned, ..Cell::copied(value) };
        }
        self.has_leftovers |= mended.is_some();
        mended
    }

    /// Notes a copy to the host.
    pub(crate) fn downloaded(&mut self, slice: HostSlice<'_>, addresses: &Range<usize>) {
        let cells = &mut self.cells[self.leaves.numbers(addresses)];
        if cells.iter().any(|cell| cell.origin == Origin::Device) {
            self.results.note_use();
            super::note_delivery();
        }
        for ((_, value), cell) in self.leaves.read(slice, addresses).zip(cells) {
            *cell = Cell::copied(value);
        }
    }

    /// Takes back the poison that a copy to the device has made pointless.
    pub(crate) fn tidy(&mut self, host: &mut HostSliceMut<'_>, addresses: &Range<usize>) {
        if self.has_leftovers {
            self.has_leftovers = *addresses != self.addresses;
            self.look(host.as_shared(), addresses);
            self.repaint(host, addresses, self.narrowest);
        }
    }

    /// Takes back all poison, as the mapping ends without a copy.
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
            && self.cells.iter().any(Cell::is_stale_on_host)
        {
            mistake.report();
        }
    }
}

fn is_poison(leaf: Leaf, value: u64, cell: &Cell) -> bool {
    leaf.size >= WIDE && leaf.poison == Some(value) && value != cell.host
}

impl Drop for Shadow {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.end_results(false);
        }
    }
}
