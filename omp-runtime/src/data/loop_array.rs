//! What a loop does with one array, and the copies that follow from it.

use super::clause::Clause;
use super::host_slice::Extent;
use super::{HostSlice, HostSliceMut, MapType};
use crate::range_set::hull;
use std::ops::Range;

/// A loop's borrow of an array.
pub(crate) enum HostArray<'a> {
    Shared(HostSlice<'a>),
    Mutable(HostSliceMut<'a>),
}

impl HostArray<'_> {
    pub(crate) fn as_shared(&self) -> HostSlice<'_> {
        match self {
            Self::Shared(slice) => *slice,
            Self::Mutable(slice) => slice.as_shared(),
        }
    }
}

/// One array of a loop. Its ranges count elements, and are empty or in bounds.
pub(crate) struct LoopArray<'a> {
    pub(crate) name: &'static str,
    pub(crate) host: HostArray<'a>,
    /// Holds every element that the loop may read or write.
    pub(crate) touched: Range<usize>,
    /// Holds every element that the loop may write.
    pub(crate) written: Range<usize>,
    /// Whether the loop writes all of `written`, and reads none of the array's former values.
    pub(crate) overwritten: bool,
    pub(crate) clause: Option<Clause>,
}

/// What fills storage that is private to a launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Contents {
    Upload,
    Zeros,
    /// The kernel writes all that is read or copied back.
    Unspecified,
}

impl LoopArray<'_> {
    pub(super) fn extent(&self) -> Extent {
        self.host.as_shared().extent()
    }

    pub(super) fn touched(&self) -> Extent {
        self.extent().section(&hull(&self.touched, &self.written))
    }

    pub(super) fn written(&self) -> Extent {
        self.extent().section(&self.written)
    }

    /// What is mapped if the array is absent: the touched part, and the clause's section.
    pub(super) fn mapped(&self) -> Extent {
        let all = 0..self.extent().len;
        let section = self.clause.as_ref().map_or(&(0..0), |c| c.section.as_ref().unwrap_or(&all));
        self.extent().section(&hull(section, &hull(&self.touched, &self.written)))
    }

    pub(super) fn requires_presence(&self) -> bool {
        self.clause.as_ref().is_some_and(|clause| clause.map_type == MapType::Present)
    }

    /// The addresses that an `always` clause copies in `direction`, if the array is present.
    pub(super) fn always_copied(&self, direction: fn(MapType) -> bool) -> Option<Range<usize>> {
        let clause = self.clause.as_ref().filter(|c| c.always && direction(c.map_type))?;
        let all = 0..self.extent().len;
        Some(self.extent().section(clause.section.as_ref().unwrap_or(&all)).addresses())
    }

    /// What private storage starts with.
    pub(super) fn contents(&self) -> Contents {
        let all_written =
            self.overwritten && self.written().addresses() == self.mapped().addresses();
        match &self.clause {
            None if self.overwritten => Contents::Unspecified,
            None => Contents::Upload,
            Some(clause) if clause.map_type.copies_in() => Contents::Upload,
            Some(_) if all_written => Contents::Unspecified,
            Some(_) => Contents::Zeros,
        }
    }

    /// The addresses that come back from private storage.
    pub(super) fn results(&self) -> Range<usize> {
        match &self.clause {
            None => self.written().addresses(),
            Some(clause) if clause.map_type.copies_back() => self.mapped().addresses(),
            Some(_) => 0..0,
        }
    }
}
