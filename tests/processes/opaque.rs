//! Parts of an element that look apart, but whose types make them overlap.

use super::*;
use std::ops::{Deref, DerefMut, Index, IndexMut};

const LEN: usize = 50_000;

#[derive(Clone, Copy)]
struct Coordinates {
    x: usize,
}

#[derive(Clone, Copy)]
struct Point {
    coordinates: Coordinates,
}

impl Deref for Point {
    type Target = Coordinates;

    fn deref(&self) -> &Coordinates {
        &self.coordinates
    }
}

impl DerefMut for Point {
    fn deref_mut(&mut self) -> &mut Coordinates {
        &mut self.coordinates
    }
}

#[test]
#[parallel]
fn a_field_behind_deref_is_not_apart_from_the_others() {
    if tools::in_child().is_none() {
        return assert_warns_once(&mut rerun(""), &["race", "`points[i].x`"]);
    }
    let mut points = vec![Point { coordinates: Coordinates { x: 0 } }; LEN];
    #[parallel_for(schedule(static))]
    for i in 1..LEN {
        points[i].x = points[i - 1].coordinates.x + 1;
    }
    assert_eq!(points[LEN - 1].x, LEN - 1);
}

#[derive(Clone, Copy)]
union Word {
    first: u32,
    second: u32,
}

#[test]
#[parallel]
fn the_fields_of_a_union_overlap() {
    if tools::in_child().is_none() {
        return assert_warns_once(&mut rerun(""), &["race", "`words[i].first`"]);
    }
    let mut words = vec![Word { first: 0 }; LEN];
    #[parallel_for(schedule(static))]
    for i in 0..LEN - 1 {
        words[i].first = 1;
        words[i + 1].second = 2;
    }
    // SAFETY: both fields are a `u32`.
    assert_eq!(words.iter().map(|word| unsafe { word.second } as usize).sum::<usize>(), LEN + 1);
}

#[derive(Clone, Default)]
struct Growing(Vec<usize>);

impl Index<usize> for Growing {
    type Output = usize;

    fn index(&self, i: usize) -> &usize {
        &self.0[i]
    }
}

impl IndexMut<usize> for Growing {
    fn index_mut(&mut self, i: usize) -> &mut usize {
        self.0.resize(self.0.len().max(i + 1), 0);
        &mut self.0[i]
    }
}

#[test]
#[parallel]
fn an_atomic_does_not_cover_the_programs_own_subscript() {
    if tools::in_child().is_none() {
        return assert_warns_once(&mut rerun(""), &["race", "`counts[i % 2][i]`"]);
    }
    let mut counts = vec![Growing::default(); 2];
    #[parallel_for(schedule(static))]
    for i in 0..LEN {
        #[atomic]
        counts[i % 2][i] += 1;
    }
    assert_eq!(counts.iter().flat_map(|row| &row.0).sum::<usize>(), LEN);
}
