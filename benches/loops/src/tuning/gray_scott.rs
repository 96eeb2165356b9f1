//! A step of two chemicals that react and diffuse on a torus.

use crate::prelude::*;

/// The concentration of each chemical.
#[derive(Clone, Copy, Debug, DeviceCopy, Pod, Zeroable)]
#[repr(C)]
pub struct Mixture {
    u: f32,
    v: f32,
}

const DIFFUSION_U: f32 = 0.16;
const DIFFUSION_V: f32 = 0.08;

#[contenders]
mod plain {
    #[target]
    pub fn run(
        next: &mut [Mixture],
        grid: &[Mixture],
        width: usize,
        height: usize,
        feed: f32,
        kill: f32,
    ) {
        #[rayon(rows(next, width).for_each(|(y, mut next)| BODY))]
        #[parallel_for(collapse(2))]
        for y in 0..height {
            for x in 0..width {
                let Mixture { u, v } = grid[y * width + x];
                let left = grid[y * width + (x + width - 1) % width];
                let right = grid[y * width + (x + 1) % width];
                let up = grid[(y + height - 1) % height * width + x];
                let down = grid[(y + 1) % height * width + x];
                let laplacian_u = left.u + right.u + up.u + down.u - 4.0 * u;
                let laplacian_v = left.v + right.v + up.v + down.v - 4.0 * v;
                let reaction = u * v * v;
                next[y * width + x] = Mixture {
                    u: u + DIFFUSION_U * laplacian_u - reaction + feed * (1.0 - u),
                    v: v + DIFFUSION_V * laplacian_v + reaction - (feed + kill) * v,
                };
            }
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (width, height) = bench.size((4800, 3600), (800, 600), (75, 21));
    let grid = &random(width * height, 1, |random| Mixture { u: random.f32(), v: random.f32() });
    let inputs = plain::Inputs { grid, width, height, feed: 0.035, kill: 0.065 };
    bench.exactly(&format!("{width} x {height}"), Shape::rows(height, width), &inputs)
}
