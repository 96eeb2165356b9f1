//! Random numbers that depend only on their seed, so each pixel can have its own.

use glam::{Vec2, Vec3, vec2};
use omp::prelude::*;

/// A congruential generator whose output is scrambled, from the PCG family.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Random(u32);

#[declare_target]
impl Random {
    pub fn new(seed: u32) -> Self {
        Self(Self(seed).bits())
    }

    fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let word = (self.0 >> ((self.0 >> 28) + 4) ^ self.0).wrapping_mul(277_803_737);
        word >> 22 ^ word
    }

    /// A number in `0.0..1.0`.
    pub fn fraction(&mut self) -> f32 {
        (self.bits() >> 8) as f32 / (1 << 24) as f32
    }

    pub fn in_square(&mut self) -> Vec2 {
        vec2(self.fraction(), self.fraction())
    }

    /// A unit vector, by Marsaglia's method.
    pub fn direction(&mut self) -> Vec3 {
        loop {
            let point = 2.0 * self.in_square() - 1.0;
            let square = point.length_squared();
            if square < 1.0 {
                return (point * 2.0 * (1.0 - square).sqrt()).extend(1.0 - 2.0 * square);
            }
        }
    }
}
