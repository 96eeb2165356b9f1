use omp::prelude::*;

trait Shape {
    fn area(&self) -> f32;
}

#[declare_target]
impl Shape for f32 {
    fn area(&self) -> f32 {
        self * self
    }
}

fn main() {}
