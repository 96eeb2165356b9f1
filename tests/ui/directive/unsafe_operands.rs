//! The expansion's own `unsafe` covers nothing of the user's.

unsafe fn danger() -> usize {
    0
}

#[omp::parallel]
fn hides(a: &mut [[usize; 2]], b: &[usize]) {
    #[parallel_for(if(danger() == 0))]
    for i in 0..danger() {
        a[i][danger()] = b[danger()];
    }
}

fn main() {}
