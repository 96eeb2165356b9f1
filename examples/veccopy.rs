//! Copies a vector, with explicit `map` clauses.

use omp::prelude::*;

#[target]
fn main() {
    let n = 100_000;
    let b: Vec<i32> = (0..n as i32).collect();
    let mut a = vec![-1; n];

    #[parallel_for(map(from: a), map(to: b))]
    for j in 0..n {
        a[j] = b[j];
    }

    assert_eq!(a, b);
    println!("Success");
}
