//! Notes which iteration of a serial loop touches which cell.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Index, IndexMut, Range};

/// All that a loop has touched.
#[derive(Default)]
pub struct Trace {
    started: usize,
    /// For each cell, the iterations that touch it, and whether they write it.
    cells: BTreeMap<usize, BTreeMap<usize, bool>>,
}

thread_local!(static TRACE: RefCell<Trace> = RefCell::default());

/// Says that the accesses from here on are the next iteration's.
pub fn start_iteration() {
    TRACE.with_borrow_mut(|trace| trace.started += 1);
}

fn note(cells: Range<usize>, writes: bool) {
    TRACE.with_borrow_mut(|trace| {
        for cell in cells {
            *trace.cells.entry(cell).or_default().entry(trace.started - 1).or_default() |= writes;
        }
    });
}

impl Trace {
    /// The accesses since the last call.
    pub fn take() -> Self {
        TRACE.take()
    }

    /// The least length that has all the touched cells.
    pub fn extent(&self) -> usize {
        self.cells.last_key_value().map_or(0, |(cell, _)| cell + 1)
    }

    pub fn has_conflict(&self) -> bool {
        self.cells.values().any(|users| users.len() > 1 && users.values().any(|&writes| writes))
    }

    /// Whether two iterations both touch the cell, and one of them writes it.
    pub fn is_conflict(&self, cell: usize, [a, b]: [usize; 2]) -> bool {
        let writes = |iteration| self.cells.get(&cell)?.get(&iteration).copied();
        a != b && writes(a).zip(writes(b)).is_some_and(|(a, b)| a || b)
    }
}

/// Takes the place of `Vec` in a serial kernel.
pub struct Traced<T>(Vec<T>);

impl<T> Traced<T> {
    /// Unlike a slice, the result still notes its accesses.
    pub fn as_mut_slice(&mut self) -> &mut Self {
        self
    }

    /// Writes both cells.
    pub fn swap(&mut self, a: usize, b: usize) {
        self.0.swap(a, b);
        note(a..a + 1, true);
        note(b..b + 1, true);
    }
}

impl<T> FromIterator<T> for Traced<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(Vec::from_iter(items))
    }
}

impl<T: fmt::Debug> fmt::Debug for Traced<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

macro_rules! subscripts {
    ($($at:ident: $index:ty => $output:ty, $cells:expr;)*) => {$(
        impl<T> Index<$index> for Traced<T> {
            type Output = $output;

            fn index(&self, $at: $index) -> &$output {
                note($cells, false);
                &self.0[$at]
            }
        }

        impl<T> IndexMut<$index> for Traced<T> {
            fn index_mut(&mut self, $at: $index) -> &mut $output {
                note($cells, true);
                &mut self.0[$at]
            }
        }
    )*};
}

subscripts! {
    at: usize => T, at..at + 1;
    range: Range<usize> => [T], range.clone();
}

#[test]
fn a_conflict_needs_two_iterations_and_a_write() {
    let mut cells = Traced::from_iter([0; 4]);
    for to in [1, 2] {
        start_iteration();
        cells[to] += cells[0];
    }
    assert!(!TRACE.with_borrow(Trace::has_conflict));
    start_iteration();
    cells[3] = cells[1];
    let trace = Trace::take();
    assert!(trace.has_conflict() && trace.is_conflict(1, [0, 2]));
    assert!(!trace.is_conflict(1, [1, 2]) && !trace.is_conflict(0, [0, 1]));
}
