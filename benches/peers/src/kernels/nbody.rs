//! The pull of all bodies on some of them.

use super::{Input, Kernel, Size, random};
use omp::prelude::*;
use omp_loops_macros::also_unmarked;
use rayon::prelude::*;

const SOFTENING: f32 = 0.01;
const MOST_PAIRS: usize = 64 << 20;
/// It divides every size.
const LANES: usize = 8;

pub struct NBody {
    x: Vec<f32>,
    y: Vec<f32>,
    z: Vec<f32>,
    mass: Vec<f32>,
    targets: usize,
}

// SAFETY: the C function reads `n` bodies, and writes three elements for each target.
unsafe impl Kernel for NBody {
    type Output = f32;
    const SIZES: &[Size] = &[(32, "32 on 32"), (1 << 10, "1 Ki on 1 Ki"), (4 << 20, "4 Mi on 16")];
    const TOLERANCE: f64 = 5e-3;

    fn name() -> String {
        "n-body".into()
    }

    fn new(n: usize) -> Self {
        let [x, y, z, mass] = [1, 2, 3, 4].map(|seed| random(n, seed, fastrand::Rng::f32));
        Self { x, y, z, mass, targets: n.min(MOST_PAIRS / n) }
    }

    fn outputs(&self) -> usize {
        3 * self.targets
    }

    fn inputs(&self) -> Vec<&dyn Input> {
        vec![&self.x, &self.y, &self.z, &self.mass, &self.targets]
    }

    #[also_unmarked]
    #[target]
    fn ours(&self, out: &mut [f32]) {
        let Self { x, y, z, mass, targets } = self;
        #[teams_distribute]
        for i in 0..*targets {
            let (xi, yi, zi) = (x[i], y[i], z[i]);
            let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);
            #[parallel_for(reduction(+: ax, ay, az))]
            for j in 0..mass.len() {
                let (dx, dy, dz) = (x[j] - xi, y[j] - yi, z[j] - zi);
                let square = dx * dx + dy * dy + dz * dz + SOFTENING;
                let pull = mass[j] / (square * square.sqrt());
                ax += dx * pull;
                ay += dy * pull;
                az += dz * pull;
            }
            out[3 * i] = ax;
            out[3 * i + 1] = ay;
            out[3 * i + 2] = az;
        }
    }

    fn serial(&self, out: &mut [f32]) {
        out.chunks_mut(3).enumerate().for_each(|(i, out)| self.pull_on(i, out));
    }

    fn rayon(&self, out: &mut [f32]) {
        out.par_chunks_mut(3).enumerate().for_each(|(i, out)| self.pull_on(i, out));
    }
}

impl NBody {
    fn pull_on(&self, i: usize, out: &mut [f32]) {
        let (xi, yi, zi) = (self.x[i], self.y[i], self.z[i]);
        let [x, y, z, mass] =
            [&self.x, &self.y, &self.z, &self.mass].map(|array| array.as_chunks::<LANES>().0);
        let mut sums = [[0.0; LANES]; 3];
        for (((x, y), z), mass) in x.iter().zip(y).zip(z).zip(mass) {
            for lane in 0..LANES {
                let (dx, dy, dz) = (x[lane] - xi, y[lane] - yi, z[lane] - zi);
                let square = dx * dx + dy * dy + dz * dz + SOFTENING;
                let pull = mass[lane] / (square * square.sqrt());
                sums[0][lane] += dx * pull;
                sums[1][lane] += dy * pull;
                sums[2][lane] += dz * pull;
            }
        }
        out.iter_mut().zip(sums).for_each(|(out, sums)| *out = sums.iter().sum());
    }
}
