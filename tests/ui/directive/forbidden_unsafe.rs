#![forbid(unsafe_code)]

#[omp::target]
fn scatter(a: &mut [f32], places: &[usize]) {
    #[parallel_for(unsafe(independent))]
    for i in 0..places.len() {
        a[places[i]] = 1.0;
    }
}

fn main() {
    scatter(&mut [], &[]);
}
