use omp::prelude::*;

#[target]
pub fn vec_mult(p: &mut [f32], v1: &[f32], v2: &[f32]) {
    #[parallel_for]
    for i in 0..p.len() {
        p[i] = v1[i] * v2[i];
    }
}
