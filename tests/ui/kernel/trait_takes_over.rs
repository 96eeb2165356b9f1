use omp::prelude::*;

trait Mine {
    fn abs(&self) -> f32 {
        7.0
    }

    fn len(&self) -> usize {
        7
    }

    fn iter(&self) -> std::slice::Iter<'_, f32> {
        [7.0].iter()
    }
}

impl Mine for f32 {}
impl Mine for [f32; 2] {}
impl Mine for Vec<f32> {}

#[declare_target]
fn magnitude(x: &f32) -> f32 {
    x.abs()
}

#[declare_target]
fn count(pair: &mut [f32; 2]) -> usize {
    pair.len()
}

#[declare_target]
fn total(values: &Vec<f32>) -> f32 {
    values.iter().sum()
}

trait Normalized {
    fn to_f32(self) -> f32;
}

impl Normalized for u8 {
    fn to_f32(self) -> f32 {
        f32::from(self) / 255.0
    }
}

#[target]
fn brighten(out: &mut [f32], pixels: &[u8]) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = pixels[i].to_f32();
    }
}

trait Lenient {
    fn expect(self, _: &str) -> u32;
}

impl Lenient for &Option<u32> {
    fn expect(self, _: &str) -> u32 {
        self.unwrap_or(0)
    }
}

#[declare_target]
fn content(option: &Option<u32>) -> u32 {
    option.expect("a number")
}

fn main() {}
