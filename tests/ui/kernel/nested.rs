use omp::prelude::*;

#[target]
fn writes_rows(rows: &mut [Vec<u32>]) {
    #[parallel_for]
    for i in 0..rows.len() {
        rows[i][0] = 1;
    }
}

fn main() {}
