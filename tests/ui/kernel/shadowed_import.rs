use omp::prelude::*;

mod library {
    #[omp::declare_target]
    pub fn weight(x: usize) -> usize {
        x + 1
    }
}

#[target]
fn weigh(out: &mut [usize]) {
    use library::*;
    fn weight(x: usize) -> usize {
        x * 10
    }
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = weight(i);
    }
}

fn main() {}
