use glam::{Vec2, Vec3};
use omp::prelude::*;

trait Projected {
    fn xy(&self) -> Vec2;
}

impl Projected for Vec3 {
    fn xy(&self) -> Vec2 {
        self.truncate() / self.z
    }
}

#[target]
fn project(out: &mut [Vec2], points: &[Vec3]) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = points[i].xy();
    }
}

fn main() {}
