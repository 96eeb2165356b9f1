#[omp::declare_target]
mod table {
    pub fn zeros(len: usize) -> usize {
        vec![0u8; len].len()
    }
}

#[omp::declare_target(module)]
mod misplaced {}

fn main() {}
