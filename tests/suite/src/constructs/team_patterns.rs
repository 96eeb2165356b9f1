//! A team's locals that a pattern declares.

use super::noise;
use omp::prelude::*;
use omp_suite_macros::case;

#[derive(Clone, Copy, DeviceCopy)]
struct Tiles {
    left: [u32; 40],
    count: u32,
}

#[declare_target]
fn rows(value: u32) -> ([u32; 40], [u32; 300]) {
    ([value; 40], [1; 300])
}

#[case]
fn tuples_structs_and_arrays() -> Vec<u32> {
    let (values, mut results) = (noise(6 * 40), vec![0; 6]);
    #[teams_distribute]
    for team in 0..6 {
        let (mut a, mut b) = ([0u32; 40], [[0u32; 40]; 40]);
        let Tiles { mut left, count: mut hits } = Tiles { left: [2; 40], count: 1 };
        let [mut p, mut q] = [[3u32; 40]; 2];
        let ((mut c, mut d), mut sum, mut most) = (rows(team as u32), 0, 0);
        let Some((mut e, _)) = Some(rows(5)) else { continue };
        #[parallel_for]
        for k in 0..40 {
            let x = values[team * 40 + k] % 1000;
            (a[k], b[k][k], left[k]) = (x, x + 1, x + 2);
            (p[k], q[k]) = (q[k] + x, p[k] * x);
            (c[k], d[k], e[k]) = (c[k] + x, d[k] + x, e[k] + x);
            #[atomic]
            hits += x & 1;
        }
        #[parallel_for(reduction(+: sum), reduction(max: most))]
        for k in 0..40 {
            let j = 39 - k;
            sum += k as u32 * (a[j] + b[j][j] + left[j] + p[j] + q[j] + c[j] + d[j] + e[j]);
            most = most.max(a[j]);
        }
        results[team] = sum + most + hits;
    }
    results
}

#[case]
fn buffers_that_change_places() -> Vec<f32> {
    let mut results = vec![0.0; 3 * 64];
    #[teams_distribute]
    for (team, result) in results.chunks_mut(64).enumerate() {
        let (mut old, mut new) = ([0.0f32; 64], [0.0f32; 64]);
        old[team + 20] = 64.0;
        for _ in 0..4 {
            #[parallel_for]
            for k in 1..63 {
                new[k] = (old[k - 1] + old[k + 1]) / 2.0;
            }
            (old, new) = (new, old);
        }
        #[parallel_for]
        for k in 0..64 {
            result[k] = old[k];
        }
    }
    results
}
