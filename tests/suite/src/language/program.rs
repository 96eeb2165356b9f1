//! A small program that uses structs, operators, generics and iterators together.

use omp::prelude::*;
use omp_suite_macros::scenario;
use std::ops::{Add, Mul};

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Vec2 {
    x: f64,
    y: f64,
}

#[declare_target]
impl Vec2 {
    fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }
}

#[declare_target]
impl Add for Vec2 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

#[declare_target]
impl Mul<f64> for Vec2 {
    type Output = Self;
    fn mul(self, by: f64) -> Self {
        Self { x: self.x * by, y: self.y * by }
    }
}

#[derive(Clone, Copy, DeviceCopy)]
struct Particle {
    alive: bool,
    position: Vec2,
    velocity: Vec2,
}

struct World {
    name: String,
    particles: Vec<Particle>,
    dt: f64,
}

impl World {
    #[target]
    fn advance(&mut self) {
        #[parallel_for]
        for p in self.particles.iter_mut() {
            if !p.alive {
                continue;
            }
            p.position = p.position + p.velocity * self.dt;
            p.alive = p.position.length() < 10.0;
        }
    }
}

mod search {
    use omp::prelude::*;

    #[declare_target]
    pub fn first_above<T: omp::Num>(row: &[T], limit: T) -> Option<usize> {
        for (k, &value) in row.iter().enumerate() {
            if value > limit {
                return Some(k);
            }
        }
        None
    }
}

#[target]
fn locate<T: omp::Num>(found: &mut [i32], table: &[T], width: usize, limit: T) {
    #[parallel_for]
    for (slot, row) in found.iter_mut().zip(table.chunks(width)) {
        *slot = match search::first_above(row, limit) {
            Some(k) => k as i32,
            None => -1,
        };
    }
}

#[target]
fn softmax_rows<T: omp::Float>(table: &mut [T], width: usize) {
    #[parallel_for]
    for row in table.chunks_mut(width) {
        let total = row.iter().fold(T::zero(), |sum, x| sum + x.exp());
        for x in row.iter_mut() {
            *x = x.exp() / total;
        }
    }
}

#[scenario]
fn particles_searches_and_softmax() {
    let particle = |speed: f64| Particle {
        alive: true,
        position: Vec2 { x: 0.0, y: 0.0 },
        velocity: Vec2 { x: speed, y: -speed },
    };
    let mut world =
        World { name: "two".into(), particles: vec![particle(1.0), particle(40.0)], dt: 0.5 };
    world.advance();
    world.dt = 2.0;
    world.advance();
    assert_eq!(world.particles[0].position, Vec2 { x: 2.5, y: -2.5 }, "{}", world.name);
    assert_eq!(world.particles[1].position.x, 20.0);

    let mut found = [0; 3];
    locate(&mut found, &[1u8, 9, 2, 0, 0, 0, 7], 3, 5);
    assert_eq!(found, [1, -1, 0]);

    let mut table = [0.0f64, 1.0, 2.0, 2.0];
    softmax_rows(&mut table, 2);
    assert!((table[0] - 0.268_941_421_369_995_1).abs() < 1e-15 && table[3] == 0.5);
}
