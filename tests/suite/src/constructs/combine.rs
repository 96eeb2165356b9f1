//! Reductions with a user's operator.

use super::{Lowest, noise};
use crate::case::panic_of;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

#[case]
fn the_first_of_the_lowest_beside_a_sum() -> (Lowest, u64, Lowest) {
    let values: Vec<_> = noise(5000).iter().map(|v| (v % 900) as f32).collect();
    let (mut best, mut sum, mut unbeaten) =
        (Lowest::IDENTITY, 3u64, Lowest { value: -1.0, index: 9 });
    #[parallel_for(reduction(combine: best), reduction(+: sum), reduction(combine: unbeaten))]
    for (index, &value) in values.iter().enumerate() {
        best = best.combine(Lowest { value, index });
        sum += value as u64;
        unbeaten = unbeaten.combine(Lowest { value, index });
    }
    (best, sum, unbeaten)
}

/// Too many numbers to go through a team's exchange at once, and of every width.
#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Census {
    counts: [u16; 70],
    least: i8,
    any: bool,
    total: f64,
}

#[declare_target]
impl Reduce for Census {
    const IDENTITY: Self = Self { counts: [0; 70], least: i8::MAX, any: false, total: 0.0 };

    fn combine(mut self, other: Self) -> Self {
        for k in 0..70 {
            self.counts[k] += other.counts[k];
        }
        let (least, any) = (self.least.min(other.least), self.any || other.any);
        Self { counts: self.counts, least, any, total: self.total + other.total }
    }
}

#[case]
fn a_large_value() -> Census {
    let mut census = Census { total: 0.5, ..Census::IDENTITY };
    #[parallel_for(reduction(combine: census))]
    for i in 0..400usize {
        let mut one = Census { least: i as i8, any: i == 333, total: i as f64, counts: [0; 70] };
        one.counts[i * i % 70] = 1;
        census = census.combine(one);
    }
    census
}

#[case]
fn in_a_team_and_across_teams() -> (Vec<Lowest>, Lowest) {
    let (values, mut rows, mut all) = (noise(5 * 333), vec![Lowest::IDENTITY; 5], Lowest::IDENTITY);
    #[teams_distribute(reduction(combine: all))]
    for row in 0..5 {
        let mut best = Lowest::IDENTITY;
        #[parallel_for(reduction(combine: best))]
        for index in row * 333..(row + 1) * 333 {
            best = best.combine(Lowest { value: (values[index] % 200) as f32, index });
        }
        rows[row] = best;
        all = all.combine(best);
    }
    (rows, all)
}

#[derive(Clone, Copy, DeviceCopy)]
struct Capped(u32);

#[declare_target]
impl Reduce for Capped {
    const IDENTITY: Self = Self(0);

    fn combine(self, other: Self) -> Self {
        assert!(self.0 + other.0 <= 100, "over the cap");
        Self(self.0 + other.0)
    }
}

#[scenario]
fn an_operator_can_fail_between_threads() {
    let count = || {
        let mut total = Capped(0);
        #[parallel_for(reduction(combine: total))]
        for _ in 0..256 {
            total = total.combine(Capped(1));
        }
        total.0
    };
    assert_eq!(panic_of(count), "over the cap");

    let count_in_teams = || {
        let mut totals = [0; 2];
        #[teams_distribute]
        for team in 0..2 {
            let mut total = Capped(0);
            #[parallel_for(reduction(combine: total))]
            for _ in 0..256 {
                total = total.combine(Capped(1));
            }
            totals[team] = total.0;
        }
    };
    assert_eq!(panic_of(count_in_teams), "over the cap");
}
