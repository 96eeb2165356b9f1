//! The force on each atom from those within a cutoff, by lists of neighbours, in `f64`.

use crate::prelude::*;

#[derive(Clone, Copy, Debug, DeviceCopy, Pod, Zeroable)]
#[repr(C)]
pub struct Triple {
    x: f64,
    y: f64,
    z: f64,
}

#[contenders]
mod plain {
    #[target]
    pub fn run(
        forces: &mut [Triple],
        positions: &[Triple],
        starts: &[u32],
        neighbours: &[u32],
        cutoff: f64,
    ) {
        #[rayon(elements(forces).for_each(|(i, mut forces)| BODY))]
        #[parallel_for]
        for i in 0..positions.len() {
            let here = positions[i];
            let mut force = Triple { x: 0.0, y: 0.0, z: 0.0 };
            for &j in &neighbours[starts[i] as usize..starts[i + 1] as usize] {
                let there = positions[j as usize];
                let (dx, dy, dz) = (here.x - there.x, here.y - there.y, here.z - there.z);
                let square = dx * dx + dy * dy + dz * dz;
                if square >= cutoff * cutoff {
                    continue;
                }
                let inverse = 1.0 / square;
                let sixth = inverse * inverse * inverse;
                let scale = 48.0 * sixth * (sixth - 0.5) * inverse;
                force.x += scale * dx;
                force.y += scale * dy;
                force.z += scale * dz;
            }
            forces[i] = force;
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    const CUTOFF: f64 = 2.5;
    /// The lists reach a little further, so that they would last for some steps.
    const LISTED: f64 = 2.8;
    const SPACING: f64 = 1.05;
    const JITTER: f64 = 0.3;
    /// Atoms that are more lattice steps apart along an axis are never listed.
    const REACH: usize = ((LISTED + JITTER) / SPACING) as usize;
    let side: usize = bench.size(70, 18, 5);
    let n = side.pow(3);
    let jitter = random(3 * n, 1, |random| JITTER * random.f64());
    let site = |i: usize, axis: usize| i / side.pow(axis as u32) % side;
    let positions = &Vec::from_iter((0..n).map(|i| {
        let along = |axis: usize| SPACING * site(i, axis) as f64 + jitter[3 * i + axis];
        Triple { x: along(0), y: along(1), z: along(2) }
    }));
    let (mut starts, mut neighbours) = (vec![0], Vec::new());
    for (i, a) in positions.iter().enumerate() {
        let is_near = |b: &Triple| {
            (a.x - b.x).powi(2) + (a.y - b.y).powi(2) + (a.z - b.z).powi(2) < LISTED * LISTED
        };
        let around =
            |axis| site(i, axis).saturating_sub(REACH)..side.min(site(i, axis) + REACH + 1);
        for row in around(2).flat_map(|z| around(1).map(move |y| (z * side + y) * side)) {
            let others = around(0).map(|x| row + x);
            neighbours
                .extend(others.filter(|&j| j != i && is_near(&positions[j])).map(|j| j as u32));
        }
        starts.push(neighbours.len() as u32);
    }
    let inputs =
        plain::Inputs { positions, starts: &starts, neighbours: &neighbours, cutoff: CUTOFF };
    bench.exactly(&format!("{n} atoms"), Shape::flat(n), &inputs)
}
