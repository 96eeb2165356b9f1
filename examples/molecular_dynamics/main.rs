//! Melts a crystal of Lennard-Jones atoms, which find their neighbours through a cell list.
//!
//! Usage: `molecular_dynamics [ATOMS_PER_EDGE [STEPS]]`

#![forbid(unsafe_code)]

#[path = "../common/mod.rs"]
mod common;
mod fluid;

use fluid::{Atom, CUTOFF, Space};
use omp::prelude::*;
use rayon::prelude::*;
use std::time::Instant;

const DT: f32 = 0.002;
const SPACING: f32 = 1.1;

/// Sorts the atoms into their cells, and moves each by one step.
#[target]
fn step(atoms: &mut [Atom], space: Space) {
    let mut next = vec![0u32; space.cells()];
    #[parallel_for]
    for atom in atoms.iter() {
        #[atomic]
        next[space.cell_of(atom.position)] += 1;
    }
    let (mut starts, mut before) = (vec![0; space.cells() + 1], 0);
    #[parallel_for(scan(+: before))]
    for (cell, count) in next.iter_mut().enumerate() {
        let own = *count;
        *count = before;
        before += own;
        starts[cell + 1] = before;
    }
    let mut members = vec![0; atoms.len()];
    #[parallel_for(independent)]
    for (number, atom) in atoms.iter().enumerate() {
        let cell = space.cell_of(atom.position);
        #[atomic]
        let place = {
            let old = next[cell];
            next[cell] += 1;
            old
        };
        members[place as usize] = number as u32;
    }
    // The places were handed out in any order, which would show in the sums of forces.
    let mut positions = vec![[0.0; 3]; atoms.len()];
    #[parallel_for]
    for cell in 0..space.cells() {
        let (start, end) = (starts[cell] as usize, starts[cell + 1] as usize);
        members[start..end].sort_unstable();
        for place in start..end {
            positions[place] = atoms[members[place] as usize].position;
        }
    }
    #[parallel_for]
    for atom in atoms.iter_mut() {
        *atom = space.advanced(*atom, &positions, &starts, DT);
    }
}

fn step_on_rayon(atoms: &mut [Atom], space: Space) {
    let cells: Vec<_> = atoms.par_iter().map(|atom| space.cell_of(atom.position)).collect();
    let mut starts = vec![0; space.cells() + 1];
    cells.iter().for_each(|&cell| starts[cell + 1] += 1);
    (0..space.cells()).for_each(|cell| starts[cell + 1] += starts[cell]);
    let (mut next, mut positions) = (starts.clone(), vec![[0.0; 3]; atoms.len()]);
    for (atom, &cell) in atoms.iter().zip(&cells) {
        positions[next[cell] as usize] = atom.position;
        next[cell] += 1;
    }
    atoms.par_iter_mut().for_each(|atom| *atom = space.advanced(*atom, &positions, &starts, DT));
}

fn crystal(side: usize) -> Vec<Atom> {
    let mut random = fastrand::Rng::with_seed(1);
    let atom = |at: usize| Atom {
        position: [at % side, at / side % side, at / side / side]
            .map(|it| (it as f32 + 0.5) * SPACING),
        velocity: [(); 3].map(|()| 3.0 * (random.f32() - 0.5)),
        potential: 0.0,
    };
    (0..side.pow(3)).map(atom).collect()
}

/// The mean energy of an atom.
fn energy(atoms: &[Atom]) -> f64 {
    let of =
        |atom: &Atom| atom.potential + atom.velocity.iter().map(|it| 0.5 * it * it).sum::<f32>();
    atoms.iter().map(|atom| f64::from(of(atom))).sum::<f64>() / atoms.len() as f64
}

fn main() {
    let side = common::argument(1, "the number of atoms along an edge", 7..=256, 40);
    let steps = common::argument(2, "the number of steps", 1..=100_000, 100);
    let edge = side as f32 * SPACING;
    let space = Space { edge, cells_per_edge: (edge / CUTOFF) as usize };
    let mut start = crystal(side);
    step_on_rayon(&mut start, space);
    println!("{} atoms, {steps} steps", start.len());

    let (mut expected, began) = (start.clone(), Instant::now());
    (0..steps).for_each(|_| step_on_rayon(&mut expected, space));
    println!("On rayon:\n  {:.3} s", began.elapsed().as_secs_f64());
    let results = common::on_host_and_device(|| {
        let mut atoms = start.clone();
        (0..steps).for_each(|_| step(&mut atoms, space));
        atoms
    });
    assert!(results.iter().all(|atoms| *atoms == expected), "an atom differs from rayon's");
    let (before, after) = (energy(&start), energy(&expected));
    assert!((after - before).abs() < 0.02, "the energy went from {before} to {after}");
    println!("Each run is the same, bit for bit, and energy is conserved.");
}
