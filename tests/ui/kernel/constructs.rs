use omp::prelude::*;

#[target]
fn converts(out: &mut [f32], table: &[f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = table[usize::try_from(i as i64 - 1).unwrap()];
    }
}

#[target]
fn fails(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        let result: Result<f32, ()> = Ok(1.0);
        out[i] = result.unwrap();
    }
}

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
        trait Local {}
        out[i] = 0.0;
    }
}

fn main() {}
