//! A reduction's `if` evaluates what it compares as often as the serial loop does.

use omp::prelude::*;
use std::ops::Index;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Each read depends on how many came before it.
struct Shifting(Vec<u32>, AtomicU32);

impl Index<usize> for Shifting {
    type Output = u32;

    fn index(&self, at: usize) -> &u32 {
        &self.0[(at * 7 + self.1.fetch_add(1, Relaxed) as usize) % self.0.len()]
    }
}

#[parallel]
fn least_reads(values: &Shifting) -> [(u32, usize); 3] {
    let mut found = [(u32::MAX, 0); 3];
    let (mut best, mut at) = found[0];
    #[parallel_for(reduction(min: best, at))]
    for i in 0..5000 {
        if values[i] < best {
            best = values[i];
            at = i;
        }
    }
    found[0] = (best, at);
    (best, at) = found[1];
    #[parallel_for(reduction(min: best, at))]
    for i in 0..5000 {
        if values[i] < best || values[i] == best && i > at {
            best = values[i];
            at = i;
        }
    }
    found[1] = (best, at);
    best = u32::MAX;
    #[parallel_for(reduction(min: best))]
    for i in 0..5000 {
        best = if best < values[i] { best } else { values[i] };
    }
    found[2].0 = best;
    found
}

/// [`least_reads`] without directives.
fn least_reads_in_order(values: &Shifting) -> [(u32, usize); 3] {
    let mut found = [(u32::MAX, 0); 3];
    for i in 0..5000 {
        if values[i] < found[0].0 {
            found[0] = (values[i], i);
        }
    }
    for i in 0..5000 {
        if values[i] < found[1].0 || values[i] == found[1].0 && i > found[1].1 {
            found[1] = (values[i], i);
        }
    }
    for i in 0..5000 {
        found[2].0 = if found[2].0 < values[i] { found[2].0 } else { values[i] };
    }
    found
}

#[test]
fn a_comparand_is_evaluated_as_often_as_it_is_written() {
    let [marked, serial] = [least_reads, least_reads_in_order].map(|search| {
        let values = Shifting((0..997).map(|it| it * 31 % 101).collect(), AtomicU32::new(0));
        (search(&values), values.1.into_inner())
    });
    assert_eq!(marked, serial);
}
