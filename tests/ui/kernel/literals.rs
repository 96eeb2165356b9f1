use omp::prelude::*;

#[target]
fn spells(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        let name = "text";
        let letter = 'a';
        let bytes = b"abc";
        let huge = 18_446_744_073_709_551_616u128;
        out[i] = (name.len() + letter as usize + bytes.len() + huge as usize) as f32;
    }
}

fn main() {}
