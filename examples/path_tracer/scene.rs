//! Spheres, and the paths of light among them.

use crate::random::Random;
use glam::Vec3;
use omp::prelude::*;

const MAX_BOUNCES: u32 = 8;
/// A hit nearer than this is the surface that the ray has just left.
const CLEARANCE: f32 = 0.002;

#[derive(Clone, Copy, DeviceCopy)]
pub struct Ray {
    pub origin: Vec3,
    /// A unit vector.
    pub direction: Vec3,
}

#[derive(Clone, Copy, DeviceCopy)]
pub enum Material {
    Clay(Vec3),
    Metal { tint: Vec3, blur: f32 },
    Glass { index: f32 },
}

#[declare_target]
impl Material {
    /// The direction in which a ray goes on, and how much of each colour it keeps.
    fn scatter(self, incoming: Vec3, outward: Vec3, random: &mut Random) -> (Vec3, Vec3) {
        let enters = incoming.dot(outward) < 0.0;
        let normal = if enters { outward } else { -outward };
        let (mirrored, jitter) = (incoming.reflect(normal), random.direction());
        let (direction, tint) = match self {
            Self::Clay(colour) => (normal + jitter, colour),
            Self::Metal { tint, blur } => (mirrored + blur * jitter, tint),
            Self::Glass { index } => {
                let bent = incoming.refract(normal, if enters { 1.0 / index } else { index });
                // Schlick's approximation of the share that is reflected.
                let head_on = ((index - 1.0) / (index + 1.0)).powi(2);
                let slant = 1.0 + incoming.dot(normal);
                let share = head_on + (1.0 - head_on) * slant * slant.powi(4);
                let reflects = bent == Vec3::ZERO || random.fraction() < share;
                (if reflects { mirrored } else { bent }, Vec3::ONE)
            }
        };
        (direction.normalize_or(normal), tint)
    }
}

#[derive(Clone, Copy, DeviceCopy)]
pub struct Sphere {
    pub center: Vec3,
    pub radius: f32,
    pub material: Material,
}

#[declare_target]
impl Sphere {
    /// How far the ray goes before it meets the surface.
    fn distance(&self, ray: Ray) -> Option<f32> {
        let offset = self.center - ray.origin;
        let closest = offset.dot(ray.direction);
        let square = closest * closest - offset.length_squared() + self.radius * self.radius;
        if square < 0.0 {
            return None;
        }
        let (near, far) = (closest - square.sqrt(), closest + square.sqrt());
        let distance = if near > CLEARANCE { near } else { far };
        (distance > CLEARANCE).then_some(distance)
    }
}

#[derive(DeviceView)]
pub struct Scene {
    pub spheres: Vec<Sphere>,
    pub horizon: Vec3,
    pub zenith: Vec3,
}

#[declare_target]
impl Scene {
    /// The number of the first sphere that the ray meets, and its distance.
    fn first_hit(&self, ray: Ray) -> Option<(usize, f32)> {
        let (mut first, mut least) = (0, f32::INFINITY);
        for (number, sphere) in self.spheres.iter().enumerate() {
            if let Some(distance) = sphere.distance(ray)
                && distance < least
            {
                (first, least) = (number, distance);
            }
        }
        least.is_finite().then_some((first, least))
    }

    /// The light that arrives along one random path, which is followed backwards from `ray`.
    pub fn trace(&self, mut ray: Ray, random: &mut Random) -> Vec3 {
        let mut kept = Vec3::ONE;
        for _ in 0..MAX_BOUNCES {
            let Some((number, distance)) = self.first_hit(ray) else {
                return kept * self.horizon.lerp(self.zenith, ray.direction.y.max(0.0).sqrt());
            };
            let Sphere { center, radius, material } = self.spheres[number];
            let origin = ray.origin + distance * ray.direction;
            let (direction, tint) =
                material.scatter(ray.direction, (origin - center) / radius, random);
            ray = Ray { origin, direction };
            kept *= tint;
        }
        Vec3::ZERO
    }
}
