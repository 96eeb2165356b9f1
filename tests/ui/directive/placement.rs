use omp::prelude::*;

#[target]
struct NotAFunction;

#[target]
const fn constant() {}

#[target]
fn misplaced(a: &mut [f32]) {
    #[parallel_for]
    while a.is_empty() {}
    #[target_data(map(to: a))]
    let _first = a[0];
    #[parallel_for]
    #[parallel_for]
    for _ in 0..9 {}
    #[parallel_for]
    for _ in 0..9 {
        #[target_data(map(to: a))]
        {}
    }
    #[kernels]
    {
        a.reverse();
    }
}

#[target]
fn not_collapsible(a: &mut [usize], n: usize) {
    #[parallel_for(collapse(2))]
    for i in 0..n {
        let row = i * n;
        for j in 0..n {
            a[row + j] = 0;
        }
    }
    #[parallel_for(collapse(2))]
    for i in 0..n {
        for j in 0..a[0] {
            a[i * n + j] = 0;
        }
    }
}

fn without_target() {
    #[parallel_for]
    for _ in 0..9 {}
}

fn main() {}
