use omp::prelude::*;

#[target]
fn shared(a: &[f32], mut sum: f32, mut found: bool) -> (f32, bool) {
    #[parallel_for]
    for i in 0..a.len() {
        sum += a[i];
    }
    #[parallel_for]
    for i in 0..a.len() {
        found = a[i] == 0.0;
    }
    (sum, found)
}

#[target]
fn misused(a: &mut [f32], mut sum: f32) -> f32 {
    #[parallel_for(reduction(+: sum))]
    for i in 0..a.len() {
        sum += a[i];
        a[i] = sum;
    }
    #[parallel_for(reduction(+: sum))]
    for i in 0..a.len() {
        sum *= a[i];
    }
    #[parallel_for(reduction(max: sum))]
    for i in 0..a.len() {
        sum = a[i];
    }
    sum
}

fn main() {}
