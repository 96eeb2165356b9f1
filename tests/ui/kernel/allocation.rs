use omp::prelude::*;

#[target]
fn allocates(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        let row = vec![0.0; 4];
        let boxed = Box::new(1.0);
        let squares: Vec<f32> = row.iter().map(|x| x * x).collect();
        let text = format!("{i}");
        out[i] = squares[0] + *boxed + text.len() as f32;
    }
}

fn main() {}
