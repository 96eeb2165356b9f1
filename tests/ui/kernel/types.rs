use omp::prelude::*;

#[derive(Clone, Copy)]
struct Point {
    x: f32,
}

#[target]
fn underived(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        let point = Point { x: 1.0 };
        out[i] = point.x;
    }
}

#[target]
fn prints(out: &mut [f32], table: &[f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        println!("{table:?}");
        out[i] = 0.0;
    }
}

fn main() {}
