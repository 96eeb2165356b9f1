//! Ranges of types that are not numbers.

use omp::prelude::*;
use omp_suite_macros::scenario;
use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, DeviceCopy)]
struct Date {
    year: u16,
    month: u8,
}

/// Ordered backwards. 0 is unordered, and comparing 3 with 1 panics.
#[derive(Clone, Copy, PartialEq, DeviceCopy)]
struct Place(u8);

#[declare_target]
impl PartialOrd for Place {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        assert!(self.0 != 3 || other.0 != 1, "not comparable");
        if self.0 == 0 || other.0 == 0 { None } else { Some(other.0.cmp(&self.0)) }
    }
}

#[declare_target]
fn date(number: u8) -> Date {
    Date { year: u16::from(number / 2), month: number % 2 }
}

fn triples() -> impl Iterator<Item = (u8, u8, u8)> {
    (0..64).map(|it| (it / 16, it / 4 % 4, it % 4))
}

#[scenario]
fn ranges_of_ordered_types() {
    each_agrees!(triples(), |(a, b, x): (u8, u8, u8)| -> bool {
        [
            (date(a)..=date(b)).contains(&date(x)),
            (date(a)..date(b)).contains(&date(x)),
            (date(a)..).contains(&date(x)),
            (..date(b)).contains(&date(x)),
            (..=date(b)).contains(&date(x)),
            (&date(a)..&date(b)).contains(&&date(x)),
            (date(a)..date(b)).is_empty(),
            (date(a)..=date(b)).is_empty(),
            (Place(a)..=Place(b)).contains(&Place(x)),
            (Place(a)..Place(b)).is_empty(),
            ((a / 2, a % 2)..(b / 2, b % 2)).contains(&(x / 2, x % 2)),
            ((1, f32::from(a))..=(1, f32::from(b))).contains(&(1, f32::from(x) / f32::from(a))),
            (a.checked_sub(1)..b.checked_sub(1)).contains(&x.checked_sub(1)),
            ([a, 1]..[b, 2]).contains(&[x, 1]),
            (&a..&b).contains(&&x),
            (f32::from(a) / f32::from(x)..f32::from(b)).is_empty(),
        ]
    });
}
