//! Prefix scans.

use super::{Affine, noise};
use crate::case::catch;
use omp::prelude::*;
use omp_suite_macros::case;

#[case]
fn offsets_at_sizes_around_a_row_and_a_team() -> Vec<(Vec<u32>, u32)> {
    let mut results = Vec::new();
    for len in [0, 1, 31, 33, 256, 1023, 1025, 40_001] {
        let (sizes, mut starts, mut total) = (noise(len), vec![0; len], 11);
        #[parallel_for(scan(+: total))]
        for i in 0..sizes.len() {
            starts[i] = total;
            total += sizes[i] % 100;
        }
        results.push((starts, total));
    }
    results
}

#[case]
fn inclusive_and_in_place() -> (Vec<u32>, u32) {
    let (mut values, mut mixed) = (noise(3000), 5);
    #[parallel_for(scan(^: mixed))]
    for value in values.iter_mut() {
        mixed ^= *value;
        *value = mixed;
    }
    (values, mixed)
}

#[case]
fn several_at_once_beside_a_reduction() -> String {
    let (values, mut rows) = (noise(2500), vec![(0i8, 0.0f64, false, 0i64, 0.0f32); 2500]);
    let (mut least, mut sum, mut seen, mut sign, mut most) = (100i8, 0.5f64, false, 3i64, -1.0f32);
    let mut of_prefixes = 0.0f64;
    #[parallel_for(
        scan(min: least), scan(+: sum), reduction(+: of_prefixes), scan(||: seen), scan(*: sign),
        scan(max: most)
    )]
    for i in (0..2500).rev() {
        let v = values[i];
        least = least.min((v % 100) as i8 - (30 - i / 100) as i8);
        sum += f64::from(v);
        seen = seen || i == 1300;
        sign *= if v % 3 == 0 { -1 } else { 1 };
        most = most.max(v as f32);
        of_prefixes += sum;
        rows[i] = (least, sum, seen, sign, most);
    }
    format!("{:?}", (rows, least, sum, seen, sign, most, of_prefixes))
}

#[case]
fn an_unsigned_balance_that_only_the_original_keeps_positive() -> (Vec<u16>, u16) {
    let (mut balances, mut balance) = (vec![0; 2000], 9000u16);
    #[parallel_for(scan(+: balance))]
    for i in 0..2000 {
        if i % 3 != 0 {
            balance -= 4;
        }
        balances[i] = balance;
    }
    (balances, balance)
}

#[case]
fn compaction_over_collapsed_loops() -> (Vec<u32>, usize) {
    let (values, mut kept, mut count) = (noise(3000), vec![0; 3000], 0);
    #[parallel_for(collapse(2), scan(+: count))]
    for y in 0..30 {
        for x in 0..100 {
            let value = values[y * 100 + x];
            if value % 3 != 0 {
                continue;
            }
            #[atomic]
            kept[count] = value;
            count += 1;
        }
    }
    (kept, count)
}

#[case]
fn an_operator_that_does_not_commute() -> (Vec<u64>, Affine) {
    let (values, mut shifts, mut map) =
        (noise(20_000), vec![0; 20_000], Affine { scale: 3, shift: 4 });
    #[parallel_for(scan(combine: map))]
    for i in 0..values.len() {
        map = map.combine(Affine { scale: values[i] | 1, shift: i as u64 });
        shifts[i] = map.shift;
    }
    (shifts, map)
}

#[case]
fn in_any_shape() -> Vec<(Vec<u64>, Affine)> {
    let mut results = Vec::new();
    for (teams, threads) in [(1, 1), (3, 7), (40, 64)] {
        let (mut shifts, mut map, mut count) = (vec![0; 700], Affine::IDENTITY, 0u64);
        #[parallel_for(scan(combine: map), scan(+: count), num_teams(teams), thread_limit(threads))]
        for i in 0..700 {
            map = map.combine(Affine { scale: 2 * i as u32 + 1, shift: 1 });
            count += 1;
            shifts[i] = map.shift + count;
        }
        results.push((shifts, map));
    }
    results
}

#[case]
fn within_a_team() -> (Vec<(u32, u64)>, Vec<u32>) {
    let (values, mut cells, mut totals) = (noise(2100), vec![(0, 0); 2100], vec![0; 3]);
    for threads in [256, 5] {
        #[teams_distribute(thread_limit(threads))]
        for row in 0..3 {
            let mut sum = totals[row];
            let mut map = Affine::IDENTITY;
            #[parallel_for(scan(+: sum), scan(combine: map))]
            for i in row * 700..(row + 1) * 700 {
                cells[i].0 += sum;
                sum += values[i] % 50;
                map = map.combine(Affine { scale: values[i] | 1, shift: 5 });
                cells[i].1 += map.shift;
            }
            totals[row] = sum;
        }
    }
    (cells, totals)
}

#[case]
fn an_overflow_follows_the_profile() -> Result<Vec<u8>, String> {
    let run = || {
        let (mut counts, mut count) = (vec![0; 3000], 0u8);
        #[parallel_for(scan(+: count))]
        for i in 0..3000 {
            count += u8::from(i % 5 == 0);
            counts[i] = count;
        }
        counts
    };
    catch(run).map_err(|panic| panic.message)
}

#[case(panics)]
fn a_fault_in_the_body_comes_before_a_later_one_in_a_contribution() -> u32 {
    let (values, mut total) = (noise(2000), 0);
    #[parallel_for(scan(+: total))]
    for i in 0..3000usize {
        total += values[i * i / 2500] % 2 + 1;
        assert!(total < 2000, "{total} at {i}");
    }
    total
}

#[case(panics)]
fn a_fault_in_a_contribution() -> u32 {
    let (values, mut total) = (noise(2000), 0);
    #[parallel_for(scan(^: total))]
    for i in 0..3000usize {
        total ^= values[i * i / 2500];
    }
    total
}
