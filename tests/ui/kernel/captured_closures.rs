use omp::prelude::*;

#[target]
fn changes_a_capture(a: &mut [u32]) {
    let mut total = 0;
    let mut running = |x| {
        total += x;
        total
    };
    #[parallel_for]
    for i in 0..a.len() {
        a[i] = running(a[i]);
    }
}

#[target]
fn takes_a_changing_closure(a: &mut [u32], mut f: impl FnMut(u32) -> u32) {
    #[parallel_for]
    for i in 0..a.len() {
        a[i] = f(a[i]);
    }
}

#[target]
fn allocates(a: &mut [usize]) {
    let digits = |x: usize| format!("{x}").len();
    #[parallel_for]
    for i in 0..a.len() {
        a[i] = digits(a[i]);
    }
}

fn main() {}
