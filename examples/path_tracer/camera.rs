//! A pinhole camera.

use crate::random::Random;
use crate::scene::{Ray, Scene};
use glam::{Mat3, UVec2, Vec3, uvec2};
use omp::prelude::*;

/// The distance from the pinhole to the film, in heights of the film.
const FOCAL_LENGTH: f32 = 1.8;

#[derive(Clone, Copy, DeviceCopy)]
pub struct Camera {
    position: Vec3,
    /// Its columns point right, down and ahead.
    axes: Mat3,
    pub size: UVec2,
    samples: u32,
}

impl Camera {
    pub fn new(position: Vec3, subject: Vec3, width: u32, samples: u32) -> Self {
        let ahead = (subject - position).normalize();
        let right = ahead.cross(Vec3::Y).normalize();
        let axes = Mat3::from_cols(right, ahead.cross(right), ahead);
        Self { position, axes, size: uvec2(width, width * 9 / 16), samples }
    }

    pub fn pixels(&self) -> usize {
        self.size.element_product() as usize
    }
}

#[declare_target]
impl Camera {
    /// The mean of the light that reaches the pixel `number`, counted row by row.
    pub fn expose(&self, scene: &Scene, number: u32) -> Vec3 {
        let (mut random, size) = (Random::new(number), self.size.as_vec2());
        let corner = uvec2(number % self.size.x, number / self.size.x).as_vec2() - size / 2.0;
        let mut light = Vec3::ZERO;
        for _ in 0..self.samples {
            let on_film = (corner + random.in_square()) / size.y;
            let direction = (self.axes * on_film.extend(FOCAL_LENGTH)).normalize();
            light += scene.trace(Ray { origin: self.position, direction }, &mut random);
        }
        light / self.samples as f32
    }
}
