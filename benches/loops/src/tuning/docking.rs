//! Molecular docking: the energy of a ligand in each of many poses beside a protein.

use crate::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Atom {
    position: [f32; 3],
    kind: u32,
}

/// The force field's numbers for a kind of atom.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Kind {
    radius: f32,
    charge: f32,
    hydrophobicity: f32,
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Pose {
    angles: [f32; 3],
    shift: [f32; 3],
}

const HARDNESS: f32 = 38.0;
const CHARGE_REACH: f32 = 4.0;
const CONTACT_REACH: f32 = 2.0;

#[contenders(fast_math)]
mod plain {
    #[declare_target]
    fn rotation(angles: [f32; 3]) -> [[f32; 3]; 3] {
        let (sx, cx) = (angles[0].sin(), angles[0].cos());
        let (sy, cy) = (angles[1].sin(), angles[1].cos());
        let (sz, cz) = (angles[2].sin(), angles[2].cos());
        [
            [cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz],
            [cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz],
            [-sy, sx * cy, cx * cy],
        ]
    }

    #[declare_target]
    fn pair_energy(distance: f32, a: Kind, b: Kind) -> f32 {
        let gap = distance - (a.radius + b.radius);
        let mut energy = 0.0;
        if gap < 0.0 {
            energy -= HARDNESS * gap;
        }
        if gap < CHARGE_REACH {
            energy += a.charge * b.charge * (1.0 - gap.max(0.0) / CHARGE_REACH);
        }
        if gap < CONTACT_REACH && a.hydrophobicity > 0.0 && b.hydrophobicity > 0.0 {
            energy -= (a.hydrophobicity + b.hydrophobicity) * (1.0 - gap.max(0.0) / CONTACT_REACH);
        }
        energy
    }

    #[target]
    pub fn run(
        energies: &mut [f32],
        poses: &[Pose],
        ligand: &[Atom],
        protein: &[Atom],
        kinds: &[Kind],
    ) {
        #[rayon(energies.par_iter_mut().zip(poses).for_each(|(energy, pose)| BODY))]
        #[parallel_for]
        for (energy, pose) in energies.iter_mut().zip(poses) {
            let matrix = rotation(pose.angles);
            let mut total = 0.0;
            for atom in ligand {
                let [x, y, z] = atom.position;
                let mut moved = pose.shift;
                for axis in 0..3 {
                    moved[axis] += matrix[axis][0] * x + matrix[axis][1] * y + matrix[axis][2] * z;
                }
                let kind = kinds[atom.kind as usize];
                for other in protein {
                    let dx = moved[0] - other.position[0];
                    let dy = moved[1] - other.position[1];
                    let dz = moved[2] - other.position[2];
                    let distance = (dx * dx + dy * dy + dz * dz).sqrt();
                    total += pair_energy(distance, kind, kinds[other.kind as usize]);
                }
            }
            *energy = total;
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    const KINDS: u32 = 12;
    let (n, ligand, protein) = bench.size((100_000, 16, 200), (1024, 16, 200), (67, 5, 23));
    let within =
        |random: &mut fastrand::Rng, reach| [(); 3].map(|()| reach * (2.0 * random.f32() - 1.0));
    let atoms = |len, seed, reach| {
        random(len, seed, |random| Atom {
            position: within(random, reach),
            kind: random.u32(..KINDS),
        })
    };
    let inputs = plain::Inputs {
        poses: &random(n, 1, |random| Pose {
            angles: within(random, 3.0),
            shift: within(random, 5.0),
        }),
        ligand: &atoms(ligand, 2, 3.0),
        protein: &atoms(protein, 3, 10.0),
        kinds: &random(KINDS as usize, 4, |random| Kind {
            radius: 1.0 + random.f32(),
            charge: random.f32() - 0.5,
            hydrophobicity: random.f32() - 0.5,
        }),
    };
    bench.within(1e-4, &format!("{n} poses, {ligand} on {protein}"), Shape::flat(n), &inputs)
}
