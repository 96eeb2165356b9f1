use omp::prelude::*;
use std::str::Chars;

#[target]
fn not_a_range(letters: Chars<'_>) {
    #[parallel_for]
    for _ in letters {}
}

#[target]
fn filtered(a: &[u32]) {
    #[parallel_for]
    for _ in a.iter().filter(|x| **x > 0) {}
}

#[target]
fn immutable_array(a: &[f32]) {
    #[target_data(map(from: a))]
    {}
}

#[target]
fn wrong_clause_values() {
    #[parallel_for(device(0))]
    for _ in 0..9 {}
}

#[target]
fn wrong_operator(mut x: f32) -> f32 {
    #[parallel_for(reduction(&&: x))]
    for _ in 0..9 {}
    x
}

fn main() {}
