//! An array that a loop captures, with the ranges that the loop reads and writes.

use super::host_slice::HostExtent;
use super::packed_view::PackedView;
use super::{HostSlice, HostSliceMut};
use crate::range_set::hull;
use omp_plan::Footprint;
use std::ops::Range;

/// A loop's borrow of an array.
pub(crate) enum HostArray<'a> {
    Shared(HostSlice<'a>),
    Mutable(HostSliceMut<'a>),
    /// Nested data that has been packed for this launch.
    Packed(Vec<u64>),
    /// For code on the host, an array whose byte offsets are addresses.
    AllMemory,
    /// The elements of an array with gaps, which have been packed for this launch.
    PackedView(Box<dyn PackedView + 'a>),
    /// For code on the host, an array with gaps where it is. No reference may cover its `len`
    /// elements, so it has only an exposed address.
    Span {
        address: usize,
        len: usize,
    },
}

impl HostArray<'_> {
    pub(crate) fn as_shared(&self) -> HostSlice<'_> {
        match self {
            Self::Shared(slice) => *slice,
            Self::Mutable(slice) => slice.as_shared(),
            Self::Packed(words) => words[..].into(),
            Self::PackedView(view) => view.as_shared(),
            Self::AllMemory | Self::Span { .. } => (&[] as &[u64]).into(),
        }
    }

    /// The address through which compiled code may use the array as this borrow may.
    pub(crate) fn exposed_address(&mut self) -> usize {
        match self {
            Self::Shared(slice) => slice.all_bytes().as_ptr().expose_provenance(),
            Self::Mutable(slice) => slice.as_mut_ptr().expose_provenance(),
            Self::Packed(words) => words.as_ptr().expose_provenance(),
            Self::AllMemory => 0,
            Self::PackedView(view) => view.as_mutable().as_mut_ptr().expose_provenance(),
            Self::Span { address, .. } => *address,
        }
    }
}

/// One array of a loop.
pub(crate) struct LoopArray<'a> {
    pub(crate) name: &'static str,
    pub(crate) host: HostArray<'a>,
    pub(crate) footprint: Footprint,
}

impl LoopArray<'_> {
    pub(crate) fn len(&self) -> usize {
        if let HostArray::Span { len, .. } = self.host { len } else { self.extent().len }
    }

    pub(crate) fn extent(&self) -> HostExtent {
        self.host.as_shared().extent()
    }

    pub(crate) fn touched(&self) -> HostExtent {
        self.extent().section(&hull(&self.footprint.touched, &self.footprint.written))
    }

    /// The addresses whose former values the loop needs.
    pub(super) fn read(&self) -> Range<usize> {
        if self.footprint.overwritten { 0..0 } else { self.touched().addresses() }
    }

    pub(crate) fn written(&self) -> HostExtent {
        self.extent().section(&self.footprint.written)
    }
}
