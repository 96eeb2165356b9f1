//! Structs whose arrays a loop writes while it calls their methods.

use omp::prelude::*;
use omp_suite_macros::case;
use std::fmt::Debug;
use std::ops::{Index, IndexMut};

#[derive(Debug, DeviceView)]
struct Plate {
    width: usize,
    heat: Vec<f32>,
    flux: Vec<f32>,
}

#[declare_target]
impl Plate {
    fn at(&self, x: usize, y: usize) -> usize {
        y * self.width + x
    }

    fn slope(&self, x: usize, y: usize) -> f32 {
        self.heat[self.at(x + 1, y)] - self.heat[self.at(x, y)]
    }

    fn set_flux(&mut self, x: usize, y: usize, flux: f32) {
        let at = self.at(x, y);
        self.flux[at] = flux;
    }

    fn widen(&mut self) -> usize {
        self.width += 1;
        self.width
    }
}

#[declare_target]
impl Index<usize> for Plate {
    type Output = [f32];

    fn index(&self, y: usize) -> &[f32] {
        &self.heat[y * self.width..(y + 1) * self.width]
    }
}

#[declare_target]
impl IndexMut<usize> for Plate {
    fn index_mut(&mut self, y: usize) -> &mut [f32] {
        &mut self.heat[y * self.width..(y + 1) * self.width]
    }
}

fn plate() -> Plate {
    Plate { width: 7, heat: (0..35).map(|at| (at * at) as f32).collect(), flux: vec![0.0; 35] }
}

#[case]
fn a_method_reads_what_the_loop_does_not_write() -> impl Debug {
    let (mut plate, mut steepest) = (plate(), 0f32);
    #[parallel_for(collapse(2), reduction(max: steepest))]
    for y in 0..5 {
        for x in 0..6 {
            let at = plate.at(x, y);
            plate.flux[at] = plate.slope(x, y);
            steepest = steepest.max(plate.flux[at]);
        }
    }
    (plate, steepest)
}

#[case]
fn a_struct_has_its_own_subscripts() -> Plate {
    let mut plate = plate();
    #[parallel_for]
    for y in 0..5 {
        for x in 0..plate.width {
            plate[y][x] += (x * y) as f32;
        }
    }
    #[parallel_for]
    for y in 0..5 {
        plate[y][0] -= plate[y][1];
    }
    plate
}

#[case]
fn setters_teams_and_two_structs() -> impl Debug {
    let (mut plate, mut other) = (plate(), plate());
    #[parallel_for]
    for y in 0..5 {
        plate.set_flux(2, y, y as f32);
    }
    #[teams_distribute]
    for y in 0..5 {
        #[parallel_for]
        for x in 0..plate.width {
            plate[y][x] += 1.0;
        }
    }
    #[parallel_for]
    for y in 0..5 {
        for x in 0..plate.width {
            plate[y][x] *= 2.0;
            other[y][x] = plate[y][x];
        }
    }
    (plate, other)
}

#[case]
fn a_held_struct_has_present_arrays() -> Plate {
    let mut plate = plate();
    #[target_data(map(tofrom: plate.heat, plate.flux))]
    {
        #[parallel_for]
        for heat in &mut plate.heat {
            *heat *= 2.0;
        }
        #[parallel_for]
        for y in 0..5 {
            plate.flux[y] = plate.slope(0, y);
        }
    }
    plate
}

#[case(panics)]
fn a_method_panics() {
    let mut plate = plate();
    #[parallel_for]
    for x in 0..35 {
        plate.flux[x] = plate.slope(x, 0);
    }
}

#[case(uses_host)]
fn a_method_that_conflicts_is_found_at_launch() -> impl Debug {
    let mut plate = plate();
    let launches = || omp::default_device().stats().launches;
    let before = launches();
    #[parallel_for]
    for x in 1..30 {
        plate.heat[x] += plate.slope(x - 1, 0);
    }
    #[parallel_for]
    for x in 0..6 {
        plate.flux[x] = plate.widen() as f32;
    }
    assert!(omp::default_device().is_host() || launches() == before);
    #[parallel_for]
    for x in 0..6 {
        plate.flux[x] += plate.slope(x, 0);
    }
    plate
}
