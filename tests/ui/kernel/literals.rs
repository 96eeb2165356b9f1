use omp::prelude::*;

#[target]
fn spells(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        let name = "text";
        let letter = 'a';
        let bytes = b"abc";
        out[i] = (name.len() + letter as usize + bytes.len()) as f32;
    }
}

fn main() {}
