use omp::prelude::*;

#[target(fast)]
fn unknown(a: &[f32], x: f32) {
    #[parallel_for(colapse(2))]
    for _ in a {}
    #[parallel_for(private(x))]
    for _ in 0..x as u32 {}
    #[serial(independent)]
    for _ in a {}
    #[parallel_for(unsafe(fast))]
    for _ in a {}
    #[target_data(copyin(a))]
    {}
    #[target_data(collapse(2))]
    {}
}

#[target]
fn malformed(a: &[f32]) {
    #[parallel_for(if)]
    for _ in a {}
    #[parallel_for(if(true), if(false))]
    for _ in a {}
    #[parallel_for(collapse(0))]
    for _ in a {}
    #[parallel_for("collapse")]
    for _ in a {}
    #[parallel_for = "collapse"]
    for _ in a {}
    #[target_data(map(a))]
    {}
    #[target_data(map(to: &a))]
    {}
    #[target_data(map(to: a[0:10]))]
    {}
    #[parallel_for(reduction(-: sum))]
    for _ in a {}
    #[parallel_for(reduction(+:))]
    for _ in a {}
    #[parallel_for(reduction(+: sum), reduction(max: sum))]
    for _ in a {}
}

fn main() {}
