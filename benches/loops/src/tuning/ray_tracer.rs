//! Shiny spheres under the sun, with shadows and reflections.

use crate::prelude::*;
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, DeviceCopy, Pod, Zeroable)]
#[repr(C)]
pub struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Sphere {
    centre: Vec3,
    radius: f32,
    colour: Vec3,
    shine: f32,
}

#[declare_target]
impl Vec3 {
    fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    fn normalized(self) -> Self {
        self * (1.0 / self.dot(self).sqrt())
    }
}

#[declare_target]
impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

#[declare_target]
impl Sub for Vec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

#[declare_target]
impl Mul<f32> for Vec3 {
    type Output = Self;

    fn mul(self, scale: f32) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}

const ZERO: Vec3 = Vec3 { x: 0.0, y: 0.0, z: 0.0 };
const SKY: Vec3 = Vec3 { x: 0.5, y: 0.7, z: 1.0 };
const TO_SUN: Vec3 = Vec3 { x: 0.48, y: 0.8, z: -0.36 };
const BOUNCES: usize = 3;

#[contenders]
mod plain {
    /// How far along the ray the sphere is.
    #[declare_target]
    fn intersect(sphere: &Sphere, origin: Vec3, direction: Vec3) -> Option<f32> {
        let offset = sphere.centre - origin;
        let along = offset.dot(direction);
        let discriminant = along * along - offset.dot(offset) + sphere.radius * sphere.radius;
        if discriminant < 0.0 {
            return None;
        }
        let distance = along - discriminant.sqrt();
        (distance > 0.001).then_some(distance)
    }

    #[declare_target]
    fn first_hit(spheres: &[Sphere], origin: Vec3, direction: Vec3) -> Option<(usize, f32)> {
        let mut first: Option<(usize, f32)> = None;
        for (index, sphere) in spheres.iter().enumerate() {
            let Some(distance) = intersect(sphere, origin, direction) else { continue };
            if first.is_none_or(|(_, least)| distance < least) {
                first = Some((index, distance));
            }
        }
        first
    }

    #[declare_target]
    fn trace(spheres: &[Sphere], mut origin: Vec3, mut direction: Vec3) -> Vec3 {
        let (mut colour, mut weight) = (ZERO, 1.0);
        for _ in 0..BOUNCES {
            let Some((index, distance)) = first_hit(spheres, origin, direction) else {
                return colour + SKY * weight;
            };
            let sphere = spheres[index];
            origin = origin + direction * distance;
            let normal = (origin - sphere.centre).normalized();
            let is_shaded = spheres.iter().any(|it| intersect(it, origin, TO_SUN).is_some());
            let light = if is_shaded { 0.1 } else { 0.1 + normal.dot(TO_SUN).max(0.0) };
            colour = colour + sphere.colour * (weight * light * (1.0 - sphere.shine));
            weight *= sphere.shine;
            direction = direction - normal * (2.0 * direction.dot(normal));
        }
        colour
    }

    #[target]
    pub fn run(image: &mut [Vec3], spheres: &[Sphere], width: usize, height: usize) {
        #[rayon(image.par_iter_mut().enumerate().for_each(|(i, pixel)| BODY))]
        #[parallel_for]
        for (i, pixel) in image.iter_mut().enumerate() {
            let x = ((i % width) as f32 - 0.5 * width as f32) / height as f32;
            let y = 0.5 - (i / width) as f32 / height as f32;
            *pixel = trace(spheres, ZERO, Vec3 { x, y, z: 1.0 }.normalized());
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (width, height) = bench.size((3200, 2000), (320, 200), (37, 11));
    let mut spheres = random(15, 1, |random| {
        let radius = 0.3 + 0.6 * random.f32();
        let centre =
            Vec3 { x: 8.0 * random.f32() - 4.0, y: radius - 1.5, z: 4.0 + 6.0 * random.f32() };
        let colour = Vec3 { x: random.f32(), y: random.f32(), z: random.f32() };
        Sphere { centre, radius, colour, shine: 0.6 * random.f32() }
    });
    let ground = Vec3 { x: 0.0, y: -101.5, z: 7.0 };
    spheres.push(Sphere { centre: ground, radius: 100.0, colour: SKY * 0.5, shine: 0.2 });
    let inputs = plain::Inputs { spheres: &spheres, width, height };
    bench.exactly(&format!("{width} x {height}"), Shape::rows(height, width), &inputs)
}
