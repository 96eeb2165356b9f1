//! The matrix product as it is written for a device, with tiles in team memory.

use crate::kernels::matmul::Matmul;
use omp::prelude::*;

const TILE: usize = 16;

#[target]
pub fn multiply(matrices: &Matmul, out: &mut [f32]) {
    let (n, a, b) = (matrices.n, &matrices.a, &matrices.b);
    #[teams_distribute(collapse(2))]
    for by in 0..n / TILE {
        for bx in 0..n / TILE {
            let mut sums = [[0.0; TILE]; TILE];
            let mut a_tile = [[0.0; TILE]; TILE];
            let mut b_tile = [[0.0; TILE]; TILE];
            for bk in 0..n / TILE {
                #[parallel_for(collapse(2))]
                for y in 0..TILE {
                    for x in 0..TILE {
                        a_tile[y][x] = a[(by * TILE + y) * n + bk * TILE + x];
                        b_tile[y][x] = b[(bk * TILE + y) * n + bx * TILE + x];
                    }
                }
                #[parallel_for(collapse(2))]
                for y in 0..TILE {
                    for x in 0..TILE {
                        let mut sum = sums[y][x];
                        for k in 0..TILE {
                            sum += a_tile[y][k] * b_tile[k][x];
                        }
                        sums[y][x] = sum;
                    }
                }
            }
            #[parallel_for(collapse(2))]
            for y in 0..TILE {
                for x in 0..TILE {
                    out[(by * TILE + y) * n + bx * TILE + x] = sums[y][x];
                }
            }
        }
    }
}
