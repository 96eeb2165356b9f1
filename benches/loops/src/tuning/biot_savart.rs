//! The magnetic field of a coil at each probe, summed over short pieces of wire.

use crate::prelude::*;
use std::f32::consts::TAU;

#[derive(Clone, Copy, Debug, DeviceCopy, Pod, Zeroable)]
#[repr(C)]
pub struct Vector {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Segment {
    middle: Vector,
    /// From its start to its end.
    span: Vector,
}

/// The permeability of the vacuum, over 4π.
const MAGNETIC_CONSTANT: f32 = 1e-7;

#[contenders]
mod plain {
    #[declare_target]
    fn cross(a: Vector, b: Vector) -> Vector {
        Vector { x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x }
    }

    #[declare_target]
    fn length(a: Vector) -> f32 {
        (a.x * a.x + a.y * a.y + a.z * a.z).sqrt()
    }

    #[target]
    pub fn run(fields: &mut [Vector], probes: &[Vector], wire: &[Segment], current: f32) {
        #[rayon(fields.par_iter_mut().zip(probes).for_each(|(field, probe)| BODY))]
        #[parallel_for]
        for (field, probe) in fields.iter_mut().zip(probes) {
            *field = Vector { x: 0.0, y: 0.0, z: 0.0 };
            for segment in wire {
                let offset = Vector {
                    x: probe.x - segment.middle.x,
                    y: probe.y - segment.middle.y,
                    z: probe.z - segment.middle.z,
                };
                let distance = length(offset);
                let scale = MAGNETIC_CONSTANT * current / (distance * distance * distance);
                let direction = cross(segment.span, offset);
                field.x += scale * direction.x;
                field.y += scale * direction.y;
                field.z += scale * direction.z;
            }
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    const TURNS: f32 = 10.0;
    let (n, segments) = bench.size((300_000, 600), (5000, 600), (131, 50));
    let step = TURNS * TAU / segments as f32;
    let wire = &Vec::from_iter((0..segments).map(|i| {
        let (sine, cosine) = (i as f32 * step).sin_cos();
        Segment {
            middle: Vector { x: cosine, y: sine, z: i as f32 / segments as f32 },
            span: Vector { x: -sine * step, y: cosine * step, z: 1.0 / segments as f32 },
        }
    }));
    // Inside the coil, so that no probe touches the wire.
    let probes = &random(n, 1, |random| Vector {
        x: random.f32() - 0.5,
        y: random.f32() - 0.5,
        z: random.f32(),
    });
    let inputs = plain::Inputs { probes, wire, current: 2.5 };
    bench.exactly(&format!("{n} x {segments}"), Shape::flat(n), &inputs)
}
