use omp::prelude::*;

#[target]
fn waits(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        let _later = async { 1.0 };
        out[i] = 0.0;
    }
}

#[target]
fn declares(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        mod local {}
        out[i] = 0.0;
    }
}

fn main() {}
