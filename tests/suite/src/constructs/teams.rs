//! `#[teams_distribute]`: shared locals, barriers, and what runs once for a team.

use super::noise;
use omp::prelude::*;
use omp_suite_macros::case;

const TILE: usize = 16;

#[case]
fn a_tiled_transpose() -> Vec<u32> {
    let (n, a, mut out) = (std::hint::black_box(64), noise(64 * 64), vec![0; 64 * 64]);
    #[teams_distribute(collapse(2), num_teams(5))]
    for by in 0..n / TILE {
        for bx in 0..n / TILE {
            let mut tile = [[0; TILE + 1]; TILE];
            #[parallel_for(collapse(2))]
            for y in 0..TILE {
                for x in 0..TILE {
                    tile[y][x] = a[(by * TILE + y) * n + bx * TILE + x];
                }
            }
            #[parallel_for(collapse(2))]
            for y in 0..TILE {
                for x in 0..TILE {
                    out[(bx * TILE + y) * n + by * TILE + x] = tile[x][y];
                }
            }
        }
    }
    out
}

#[case]
fn a_tiled_matrix_product() -> Vec<f32> {
    const N: usize = 48;
    let a: Vec<_> = noise(N * N).iter().map(|v| (v % 16) as f32).collect();
    let mut c = vec![0.0; N * N];
    #[teams_distribute(collapse(2))]
    for by in 0..N / TILE {
        for bx in 0..N / TILE {
            let mut sums = [[0.0; TILE]; TILE];
            let mut left = [[0.0; TILE]; TILE];
            let mut right = [[0.0; TILE]; TILE];
            for step in 0..N / TILE {
                #[parallel_for(collapse(2))]
                for y in 0..TILE {
                    for x in 0..TILE {
                        left[y][x] = a[(by * TILE + y) * N + step * TILE + x];
                        right[y][x] = a[(step * TILE + y) * N + bx * TILE + x];
                    }
                }
                #[parallel_for(collapse(2))]
                for y in 0..TILE {
                    for x in 0..TILE {
                        for k in 0..TILE {
                            sums[y][x] += left[y][k] * right[k][x];
                        }
                    }
                }
            }
            #[parallel_for(collapse(2))]
            for y in 0..TILE {
                for x in 0..TILE {
                    c[(by * TILE + y) * N + bx * TILE + x] = sums[y][x];
                }
            }
        }
    }
    c
}

#[case]
fn statements_run_once_and_in_order_with_the_inner_loops() -> (Vec<u32>, u64, u32) {
    let (mut cells, mut sum, mut teams) = (noise(4 * 400), 1u64, 0u32);
    #[teams_distribute(reduction(+: sum, teams))]
    for row in cells.chunks_mut(400) {
        teams += 1;
        row[0] += 1;
        let first = row[0];
        row[0] = row[399] + 1;
        #[parallel_for(reduction(+: sum))]
        for i in 0..400 {
            row[i] += first;
            sum += u64::from(row[i]);
        }
        row.swap(1, 398);
        let last = row[398];
        #[parallel_for]
        for cell in row.iter_mut().rev().step_by(3) {
            *cell ^= last;
        }
    }
    (cells, sum, teams)
}

#[case]
fn inner_reductions_steer_the_team() -> Vec<(u32, u32, i8, f64)> {
    let (values, mut results) = (noise(6 * 300), vec![(0, 0, 0, 0.0); 6]);
    for threads in [256, 32, 3] {
        #[teams_distribute(thread_limit(threads), num_teams(2))]
        for team in 0..6 {
            if team == 4 {
                continue;
            }
            let mut row: [u32; 300] = std::array::from_fn(|i| values[team * 300 + i]);
            let (mut rounds, mut least, mut total) = (results[team].0, 0i8, 0.5);
            let most = loop {
                let mut most = 0;
                #[parallel_for(reduction(max: most), reduction(min: least), reduction(+: total))]
                for i in 0..300 {
                    row[i] >>= 3;
                    most = most.max(row[i]);
                    least = least.min(row[i] as i8);
                    total += f64::from(row[i]);
                }
                rounds += 1;
                if most < 1 << (3 * team) {
                    break most;
                }
            };
            results[team] = (rounds, most, least, total);
        }
    }
    results
}

#[case]
fn a_tree_in_a_serial_loop() -> Vec<u64> {
    let (values, mut sums) = (noise(3 * 1024), vec![0; 3]);
    #[teams_distribute]
    for team in 0..3 {
        let mut partial = [0u64; 1024];
        #[parallel_for]
        for i in 0..1024 {
            partial[i] = values[team * 1024 + i].into();
        }
        let mut half = 512;
        while half > 0 {
            let width = half;
            #[parallel_for]
            for i in 0..width {
                partial[i] += partial[i + width];
            }
            half /= 2;
        }
        sums[team] = partial[0];
    }
    sums
}

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Mixed {
    flag: bool,
    small: i8,
    wide: f64,
    pair: [i16; 2],
}

#[case]
fn locals_of_mixed_widths_and_borrows_of_them() -> Vec<Mixed> {
    let blank = Mixed { flag: true, small: -3, wide: 0.5, pair: [-1, 2] };
    let mut out = vec![blank; 2 * 40];
    #[teams_distribute]
    for team in 0..2 {
        let mut items = [blank; 40];
        items[7].small = -100;
        let upper = &mut items[10..];
        #[parallel_for]
        for i in 0..30 {
            upper[i] =
                Mixed { flag: i % 2 == team, wide: i as f64, pair: [-(i as i16), 9], ..blank };
        }
        #[parallel_for]
        for i in 0..40 {
            out[team * 40 + i] = items[39 - i];
        }
    }
    out
}

#[case]
fn locals_that_exceed_team_memory() -> Vec<u64> {
    const LARGE: usize = 9000;
    let mut sums = vec![0; 5];
    #[teams_distribute(num_teams(2))]
    for team in 0..5 {
        // Each of these two fits, but on most devices not beside the other.
        let mut first = [1u32; 8000];
        let mut second = [2u8; 8000];
        let mut large = [3u64; LARGE];
        #[parallel_for]
        for i in 0..8000 {
            first[i] += (i * team) as u32;
            second[i] += (i % 200) as u8;
            #[atomic]
            large[i * 7 % LARGE] += i as u64;
        }
        large[5] = 77;
        let mut sum = 0;
        #[parallel_for(reduction(+: sum))]
        for i in 0..LARGE {
            let k = 7999 - i % 8000;
            sum += large[i] * (u64::from(first[k]) + u64::from(second[k]));
        }
        sums[team] = sum;
    }
    sums
}

#[case]
fn rows_of_any_length() -> Vec<u64> {
    let (values, ends, mut sums) = (noise(1500), [0, 0, 1, 256, 513, 1500], vec![9; 5]);
    #[teams_distribute]
    for row in 0..5 {
        let mut sum = 0;
        if row != 2 {
            #[parallel_for(reduction(+: sum))]
            for i in ends[row]..ends[row + 1] {
                if i % 5 == 0 {
                    continue;
                }
                sum += u64::from(values[i]);
            }
        }
        sums[row] = sum;
    }
    sums
}

#[case]
fn an_inner_loop_that_fails_its_race_check_runs_in_order() -> Vec<u32> {
    let (distance, mut ends) = (std::hint::black_box(1), vec![0; 3]);
    #[teams_distribute]
    for team in 0..3 {
        let mut chain = [team as u32; 400];
        #[parallel_for]
        for i in 0..300 {
            chain[i + distance] = chain[i] + 1;
        }
        ends[team] = chain[300];
    }
    ends
}
