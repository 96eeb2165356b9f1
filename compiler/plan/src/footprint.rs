//! Footprints: the range of each array that a launch must copy to and from a device.

use std::ops::Range;

use crate::coverage::covers;
use crate::interval::Interval;
use crate::space::{IterationSpace, NoValue};
use crate::{AccessKind, Numbers, Step, Table};

/// The outermost elements of one array that a launch uses. An empty range is `0..0`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// No element outside this range is read or written.
    pub touched: Range<usize>,
    /// No element outside this range is written.
    pub written: Range<usize>,
    /// Whether nothing is read and all of `touched` is replaced, so that it needs no upload.
    pub overwritten: bool,
}

/// The footprint of the array with this index in [`Numbers::shapes`].
pub fn footprint(table: &Table<'_>, numbers: &Numbers<'_>, array: usize) -> Footprint {
    let length = numbers.shapes[array].first().copied().unwrap_or(0);
    if length == 0 || numbers.is_empty() {
        return Footprint::default();
    }
    let accesses = table.accesses.iter().filter(|access| usize::from(access.array) == array);
    let (mut touched, mut written, mut reads) = (None, None, false);
    for access in accesses.clone() {
        let step = access.path.first().copied().unwrap_or(Step::Unknown);
        let hull = match IterationSpace::new(table, numbers).subscript(step, length) {
            Ok(subscript) => subscript.hull,
            Err(NoValue::Unknown) => Interval::below(length),
            Err(NoValue::Never) => continue,
        };
        let widen = |all: Option<Interval>| Some(all.map_or(hull, |all| all.hull(hull)));
        touched = widen(touched);
        if access.kind != AccessKind::Read {
            written = widen(written);
        }
        reads |= access.kind != AccessKind::Write;
    }
    let certain = accesses.filter(|access| access.kind == AccessKind::Write && !access.conditional);
    let overwritten = !reads
        && touched.is_some_and(|all| covers(table, numbers, certain, numbers.shapes[array], all));
    let range = |hull: Option<Interval>| {
        hull.map_or(0..0, |hull| hull.low as usize..hull.high as usize + 1)
    };
    Footprint { touched: range(touched), written: range(written), overwritten }
}
