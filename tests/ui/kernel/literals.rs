use omp::prelude::*;

#[target]
fn spells(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        let name = "text";
        out[i] = name.len() as f32;
    }
}

fn main() {}
