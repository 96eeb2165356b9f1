//! Collects a kernel's arguments from the views: by-value words, and arrays to map.

use super::Offloadable;
use crate::data::{HostArray, HostSlice, LoopArray, packed_view};
use omp_front::Capture;
use omp_front::packed::{Packed, PackingSource};
use omp_front::{DeviceCopy, Placement, Scattered, Visitor};
use omp_plan::Footprint;

/// A capture's name, and its footprint if the access table knows it as an array.
pub(crate) type CaptureUse = (&'static str, Option<Footprint>);

/// A launch's words and arrays, in the order of the captures, which is what lowering expects.
#[derive(Default)]
pub(crate) struct Gathered<'v> {
    pub(crate) words: Vec<u64>,
    pub(crate) arrays: Vec<LoopArray<'v>>,
    /// Whether an array with gaps has stayed where it is.
    pub(crate) has_gaps: bool,
    /// The name and the footprint of the capture that is being visited.
    name: &'static str,
    footprint: Option<Footprint>,
    /// Whether the arguments are for code on the host, which reaches all arrays where they are.
    is_for_host: bool,
}

/// Where nested data is packed from. Code on the host needs no copy of its plain arrays.
struct CurrentArrays {
    copies: bool,
}

impl PackingSource for CurrentArrays {
    fn copies(&self) -> bool {
        self.copies
    }

    fn current<'a, T: DeviceCopy>(&self, array: &'a [T]) -> &'a [T] {
        crate::data::current(array)
    }
}

impl<'v> Gathered<'v> {
    pub(crate) fn new(
        captures: impl Iterator<Item = CaptureUse>,
        views: &'v mut [Offloadable<'_>],
    ) -> Self {
        let mut gathered = Self::default();
        for (capture, offloadable) in captures.zip(views) {
            (gathered.name, gathered.footprint) = capture;
            offloadable.view.gather(&mut gathered);
        }
        gathered
    }

    /// For code on the host, which needs no footprints.
    pub(crate) fn for_host(views: &'v mut [Offloadable<'_>]) -> Self {
        let mut gathered = Self { is_for_host: true, ..Self::default() };
        views.iter_mut().for_each(|offloadable| offloadable.view.gather(&mut gathered));
        gathered
    }

    /// Adds an array with gaps that the loop writes.
    ///
    /// # Safety
    /// `array` must come from a mutable borrow, which nothing else uses for `'v`.
    #[cfg(feature = "ndarray")]
    pub(super) unsafe fn written_with_gaps<T: DeviceCopy>(
        &mut self,
        array: Scattered<'v, T>,
    ) -> Placement {
        if self.is_for_host {
            return self.scattered(array);
        }
        // SAFETY: our caller guarantees the borrow.
        let packed = unsafe { packed_view::for_writing(array) };
        let all = 0..packed.as_shared().extent().len;
        let whole = Footprint { touched: all.clone(), written: all, overwritten: false };
        self.push(HostArray::PackedView(packed), whole);
        Placement::Packed
    }

    pub(super) fn written<T: DeviceCopy>(&mut self, array: &'v mut [T]) {
        let all = 0..array.len();
        let whole = Footprint { touched: all.clone(), written: all, overwritten: false };
        self.push(HostArray::Mutable(array.into()), whole);
    }

    /// Adds a struct, with those of its arrays as written that can be.
    ///
    /// # Safety
    /// `value` must be mutably borrowed for `'v`, and otherwise unused.
    pub(super) unsafe fn held<T: Capture + 'v>(&mut self, value: *mut T) {
        struct Writable<'g, 'v>(&'g mut [LoopArray<'v>]);

        impl<'v> Visitor<'v> for Writable<'_, 'v> {
            fn copied<T: DeviceCopy>(&mut self, _: T) {}

            fn array<T: DeviceCopy>(&mut self, _: &'v [T]) {}

            fn scattered<T: DeviceCopy>(&mut self, _: Scattered<'v, T>) -> Placement {
                Placement::InPlace
            }

            fn array_mut<T: DeviceCopy>(&mut self, array: &'v mut [T], _: bool) {
                let addresses = HostSlice::from(&*array).extent().addresses();
                let is_it = |it: &&mut LoopArray<'v>| {
                    matches!(it.host, HostArray::Shared(_)) && it.extent().addresses() == addresses
                };
                if let Some(known) = self.0.iter_mut().find(is_it) {
                    known.footprint.written = 0..array.len();
                    known.host = HostArray::Mutable(array.into());
                }
            }
        }

        let first = self.arrays.len();
        self.footprint = None;
        // SAFETY: our caller holds the borrow. Each shared array that the second visit borrows
        // mutably is replaced by that borrow, and never used again.
        unsafe {
            (*value).visit_parts(self);
            (*value).visit_parts_mut(false, &mut Writable(&mut self.arrays[first..]));
        }
    }

    /// Converts the next array's footprint from rows to elements. `row` is the length of a row, or
    /// `None` if the layout isn't row-major, which makes the footprint the whole array.
    #[cfg(feature = "ndarray")]
    pub(super) fn scale_footprint(&mut self, row: Option<usize>) {
        self.footprint = scaled(self.footprint.take(), row);
    }

    fn push(&mut self, host: HostArray<'v>, whole: Footprint) {
        let footprint = self.footprint.take().unwrap_or(whole);
        self.arrays.push(LoopArray { name: self.name, host, footprint });
    }
}

/// A footprint in rows as one in elements.
#[cfg(feature = "ndarray")]
pub(super) fn scaled(rows: Option<Footprint>, row: Option<usize>) -> Option<Footprint> {
    let (Footprint { touched, written, overwritten }, row) = rows.zip(row)?;
    let (touched, written) =
        (touched.start * row..touched.end * row, written.start * row..written.end * row);
    Some(Footprint { touched, written, overwritten })
}

impl<'v> Visitor<'v> for Gathered<'v> {
    fn copied<T: DeviceCopy>(&mut self, value: T) {
        value.to_words(&mut self.words);
    }

    fn nested<T: Capture>(&mut self, nested: &'v [T]) {
        let copies = !self.is_for_host;
        let Packed { rows, elements, descriptor, has_gaps } =
            Packed::of(nested, &CurrentArrays { copies });
        self.footprint = None;
        self.has_gaps |= has_gaps;
        for (words, holds_addresses) in [(rows, false), (elements, !copies)] {
            let whole = Footprint { touched: 0..words.len(), ..Footprint::default() };
            self.push(
                if holds_addresses { HostArray::AllMemory } else { HostArray::Packed(words) },
                whole,
            );
        }
        self.words.extend(descriptor);
    }

    fn listed<T: Capture>(&mut self, elements: &'v [T]) {
        // The footprint counts these elements, and not those of their arrays.
        self.footprint = None;
        elements.iter().for_each(|element| element.visit_parts(self));
    }

    fn value<T: DeviceCopy>(&mut self, value: &'v T) {
        crate::data::current(value).to_words(&mut self.words);
    }

    fn scattered<T: DeviceCopy>(&mut self, array: Scattered<'v, T>) -> Placement {
        if self.is_for_host {
            let (address, len) = (array.span().expose_provenance(), array.span().len());
            self.has_gaps = true;
            self.push(HostArray::Span { address, len }, Footprint::default());
            return Placement::InPlace;
        }
        let packed = packed_view::for_reading(&array);
        let whole =
            Footprint { touched: 0..packed.as_shared().extent().len, ..Footprint::default() };
        self.push(HostArray::PackedView(packed), whole);
        Placement::Packed
    }

    fn array<T: DeviceCopy>(&mut self, array: &'v [T]) {
        let whole = Footprint { touched: 0..array.len(), ..Footprint::default() };
        self.push(HostArray::Shared(array.into()), whole);
    }
}
