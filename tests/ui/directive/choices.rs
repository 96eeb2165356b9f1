use omp::prelude::*;

#[derive(Clone, Copy, PartialEq, PartialOrd, DeviceCopy)]
struct Score(f32);

#[target]
fn misused(values: &[f32], out: &mut [f32]) -> u32 {
    let (mut best, mut count) = (0.0, 0);
    #[parallel_for(reduction(min: best))]
    for &x in values {
        if x > best {
            best = x;
        }
    }
    #[parallel_for(reduction(min: best))]
    for &x in values {
        if x < best {
            best = 2.0 * x;
        }
    }
    #[parallel_for(reduction(min: best), reduction(+: count))]
    for &x in values {
        if x < best {
            best = x;
            count += 1;
        }
    }
    #[parallel_for(reduction(min: best))]
    for (i, &x) in values.iter().enumerate() {
        if x < best {
            best = x;
        }
        out[i] = best;
    }
    count
}

#[parallel]
fn not_a_number(values: &[Score]) -> Score {
    let mut best = Score(0.0);
    #[parallel_for(reduction(max: best))]
    for &x in values {
        if x > best {
            best = x;
        }
    }
    best
}

fn main() {}
