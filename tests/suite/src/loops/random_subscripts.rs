//! Runs loops with computed subscripts on random numbers, and compares the race check's verdict
//! with a list of all that each iteration touches.

use omp::prelude::*;
use omp_suite_macros::scenario;
use std::ops::Range;

const LEN: usize = 1500;
type Numbers = [usize; 6];

/// Defines a loop that adds `i + 1` to some cells, and a test of it.
macro_rules! shapes {
    ($($name:ident: |$i:ident, $numbers:pat_param, $starts:pat_param| $cells:expr;)*) => {$(
        mod $name {
            use super::*;

            #[declare_target]
            fn cells($i: usize, $numbers: Numbers, $starts: &[u32]) -> (usize, usize) {
                $cells
            }

            #[target]
            fn run(values: &mut [usize], trips: Range<usize>, numbers: Numbers, starts: &[u32]) {
                let [a, b, c, d, e, f] = numbers;
                #[parallel_for]
                for i in trips.start..trips.end {
                    let (start, end) = cells(i, [a, b, c, d, e, f], starts);
                    for at in start..end {
                        values[at] += i + 1;
                    }
                }
            }

            #[scenario(uses_host)]
            fn has_no_race_that_is_missed() {
                compare(run, cells);
            }
        }
    )*};
}

#[declare_target]
fn one(at: usize) -> (usize, usize) {
    (at, at + 1)
}

shapes! {
    rows: |i, [a, b, c, d, ..], _| one((i + d) / (a + 1) * b + (i + d) % (a + 1) * c);
    two_divisors: |i, [a, b, c, d, ..], _| one(i / (a + 1) * 7 * c + i % (b + 1) * d);
    planes: |i, [a, b, c, d, e, _], _| {
        let (w, h) = (a + 1, b + 1);
        one(i % w * c + i / w % h * d * 3 + i / (w * h) * e * 9)
    };
    rotation: |i, [a, b, c, ..], _| one((i + a) % (3 * b + 1) * c);
    bits: |i, [a, b, c, ..], _| one((i >> (a % 3)) * 2 * c + (i & b));
    triangle: |i, [a, b, c, ..], _| (i * (i + a) / 2 + c, i * (i + a) / 2 + c + i + b / 3);
    segments: |i, _, starts| (starts[i] as usize, starts[i + 1] as usize);
    falling_segments: |i, _, starts| (starts[17 - i] as usize, starts[18 - i] as usize);
    spaced_segments: |i, [a, b, ..], starts| {
        let row = i * (a % 2);
        (starts[row] as usize, starts[row + b % 3] as usize)
    };
    narrow_triangle: |i, [a, b, c, ..], _| {
        let start = usize::from(((i * (i + a) / 2) as u8).wrapping_add(40 * c as u8));
        (start, start + i + b / 3)
    };
    wide_segments: |i, [a, ..], starts| (starts[i] as usize * a, starts[i + 1] as usize * a);
}

type Run = fn(&mut [usize], Range<usize>, Numbers, &[u32]);

fn compare(run: Run, cells: fn(usize, Numbers, &[u32]) -> (usize, usize)) {
    let (mut random, device) = (fastrand::Rng::with_seed(16), omp::default_device());
    for _ in 0..40 {
        let numbers = [(); 6].map(|()| random.usize(..6));
        let first = random.usize(..4);
        let trips = first..first + random.usize(2..14);
        let mut starts: Vec<_> = (0..20).map(|_| random.u32(..60)).collect();
        starts.sort_unstable();
        starts.swap(random.usize(..20) * usize::from(random.bool()), 0);
        let (mut expected, mut conflicts) = (vec![0; LEN], false);
        for i in trips.clone() {
            let (start, end) = cells(i, numbers, &starts);
            for cell in expected.iter_mut().take(end).skip(start) {
                conflicts |= *cell != 0;
                *cell += i + 1;
            }
        }
        let (mut values, case) = (vec![0; LEN], format!("{trips:?}, {numbers:?}, {starts:?}"));
        let before = device.stats().launches;
        run(&mut values, trips, numbers, &starts);
        let ran_in_parallel = !device.is_host() && device.stats().launches > before;
        assert!(values == expected && !(conflicts && ran_in_parallel), "{case}");
    }
}
