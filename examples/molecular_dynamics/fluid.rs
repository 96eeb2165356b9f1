//! A Lennard-Jones fluid in a periodic box, and the forces in it.

use omp::prelude::*;

/// Atoms that are further apart than this don't feel each other.
pub const CUTOFF: f32 = 2.5;
/// What makes the potential zero at the cutoff.
const SHIFT: f32 = 0.004_079_223;

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
pub struct Atom {
    pub position: [f32; 3],
    pub velocity: [f32; 3],
    pub potential: f32,
}

/// A cube that is cut into cells at least as wide as the cutoff, three or more along each edge.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Space {
    pub edge: f32,
    pub cells_per_edge: usize,
}

#[declare_target]
impl Space {
    pub fn cells(&self) -> usize {
        self.cells_per_edge.pow(3)
    }

    fn coordinates(&self, position: [f32; 3]) -> [usize; 3] {
        let cells = self.cells_per_edge;
        position.map(|it| ((it / self.edge * cells as f32) as usize).min(cells - 1))
    }

    fn number(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.cells_per_edge + y) * self.cells_per_edge + x
    }

    pub fn cell_of(&self, position: [f32; 3]) -> usize {
        self.number(self.coordinates(position))
    }

    /// The atom after one step. `starts` says where each cell's positions begin in `others`.
    pub fn advanced(&self, atom: Atom, others: &[[f32; 3]], starts: &[u32], dt: f32) -> Atom {
        let (home, cells) = (self.coordinates(atom.position), self.cells_per_edge);
        let (mut force, mut potential) = ([0.0; 3], 0.0);
        for neighbour in 0..27 {
            let (mut near, mut here) = (home, atom.position);
            for (axis, step) in
                [neighbour % 3, neighbour / 3 % 3, neighbour / 9].into_iter().enumerate()
            {
                // A cell across the boundary is seen from the atom's image on that side.
                (near[axis], here[axis]) = match home[axis] + step {
                    0 => (cells - 1, here[axis] + self.edge),
                    past if past > cells => (0, here[axis] - self.edge),
                    next => (next - 1, here[axis]),
                };
            }
            let cell = self.number(near);
            for other in &others[starts[cell] as usize..starts[cell + 1] as usize] {
                let apart = [here[0] - other[0], here[1] - other[1], here[2] - other[2]];
                let squared = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2];
                if squared > 0.0 && squared < CUTOFF * CUTOFF {
                    let inverse = 1.0 / squared;
                    let sixth = inverse * inverse * inverse;
                    let push = 48.0 * sixth * (sixth - 0.5) * inverse;
                    for axis in 0..3 {
                        force[axis] += push * apart[axis];
                    }
                    potential += 2.0 * (sixth * (sixth - 1.0) + SHIFT);
                }
            }
        }
        let velocity: [f32; 3] = std::array::from_fn(|axis| atom.velocity[axis] + dt * force[axis]);
        let moved = |axis: usize| match atom.position[axis] + dt * velocity[axis] {
            below if below < 0.0 => below + self.edge,
            above if above >= self.edge => above - self.edge,
            inside => inside,
        };
        Atom { position: std::array::from_fn(moved), velocity, potential }
    }
}
