use omp::prelude::*;

#[target]
fn points(out: &mut [f32], x: f32) {
    #[parallel_for]
    for i in 0..out.len() {
        let pointer = &x as *const f32;
        let address = &raw const x;
        out[i] = unsafe { *pointer + *address };
    }
}

#[target]
fn dispatches(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        let square: &dyn Fn(f32) -> f32 = &|x| x * x;
        let root: fn(f32) -> f32 = |x| x.sqrt();
        out[i] = root(square(2.0));
    }
}

fn main() {}
