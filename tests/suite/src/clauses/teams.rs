//! Loops inside a team whose race check needs the team's own numbers.

use omp_suite_macros::case;

#[case]
fn a_tree_halves_its_width() -> Vec<u32> {
    let (input, mut sums): (Vec<u32>, _) = ((0..640).collect(), vec![0; 10]);
    #[teams_distribute]
    for (block, sum) in sums.iter_mut().enumerate() {
        let mut tile = [0u32; 64];
        #[parallel_for]
        for (t, slot) in tile.iter_mut().enumerate() {
            *slot = input[block * 64 + t];
        }
        let mut half = 32;
        while half > 0 {
            #[parallel_for]
            for t in 0..half {
                tile[t] += tile[t + half];
            }
            half /= 2;
        }
        *sum = tile[0];
    }
    sums
}

#[case]
fn each_team_eliminates_in_its_own_matrix() -> Vec<f32> {
    let n = std::hint::black_box(9usize);
    let mut all: Vec<_> =
        (0..3 * n * n).map(|i| (i * i % 11) as f32 + 40.0 * f32::from(i % 81 % 10 == 0)).collect();
    #[teams_distribute]
    for a in all.chunks_mut(n * n) {
        for k in 0..n {
            #[parallel_for(collapse(2))]
            for i in k + 1..n {
                for j in k + 1..n {
                    a[i * n + j] -= a[k * n + j] / a[k * n + k];
                }
            }
        }
    }
    all
}

#[case]
fn inner_loops_reduce_scan_and_count() -> String {
    let (mut rows, mut totals, mut all) = (vec![[0u32; 300]; 4], [[0u32; 2]; 4], 0u64);
    #[teams_distribute(reduction(+: all))]
    for team in 0..4usize {
        let (mut running, mut largest) = (team as u32, 0);
        let mut seen = [0u32; 5];
        let row = &mut rows[team];
        #[parallel_for(scan(+: running), reduction(max: largest), reduction(+: all))]
        for i in (0..300usize).rev() {
            if i % 50 == 49 {
                continue;
            }
            running += (i % 7) as u32;
            row[i] = running;
            largest = largest.max(i as u32 * 3 % 101);
            all += 2;
            #[atomic]
            seen[i * i % 5] += 1;
        }
        totals[team] = [running + largest, seen[4]];
        all += 1;
    }
    format!("{:?}", (rows, totals, all))
}
