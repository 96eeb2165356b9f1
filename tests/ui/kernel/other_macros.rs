use omp::prelude::*;

macro_rules! square {
    ($x:expr) => {
        $x * $x
    };
}

#[target]
fn expands(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = square!(2.0);
        dbg!(i);
        #[cfg(test)]
        println!("testing");
    }
}

fn main() {}
