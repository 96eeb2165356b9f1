//! Reductions over arrays and slices.

use super::noise;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

#[case]
fn every_integer_operator() -> String {
    let values = noise(3000);
    let (mut sums, mut products, mut least, mut most) =
        ([7u64; 5], [3i32; 4], [9i8; 3], vec![9u16; 3]);
    let (mut both, mut either, mut odd, mut owed) = ([!0u8; 3], [0u32; 3], [1i64; 3], [9000u32; 3]);
    #[parallel_for(
        reduction(+: sums, owed), reduction(*: products), reduction(min: least), reduction(max: most),
        reduction(&: both), reduction(|: either), reduction(^: odd)
    )]
    for &v in values.iter() {
        let k = v as usize % 3;
        sums[k] += u64::from(v);
        owed[k] -= 2;
        products[k] *= if v % 97 == 0 { -2 } else { 1 };
        least[k] = least[k].min(v as i8 / 2);
        most[k] = most[k].max(v as u16);
        both[k] &= v as u8 | 0xA5;
        either[k] |= v & 0xF0F0;
        odd[k] ^= -i64::from(v);
    }
    format!("{:?}", (sums, products, least, most, both, either, odd, owed))
}

#[case]
fn truths() -> ([bool; 4], [bool; 4]) {
    let (mut all, mut any) = ([true, true, false, true], [false, false, true, false]);
    #[parallel_for(reduction(&&: all), reduction(||: any))]
    for i in 0..1000 {
        all[i % 3] = all[i % 3] && i != 700;
        any[i % 3] = any[i % 3] || i == 700;
    }
    (all, any)
}

#[case]
fn floats_that_are_not_rounded() -> String {
    let (mut sums, mut products) = ([[0.5f32, -0.0, 2.0]; 4], vec![3.0f64; 3]);
    let (mut least, mut most) = ([f32::NAN, 0.0, -99.0, f32::NAN], [0.5f64; 3]);
    #[parallel_for(reduction(+: sums), reduction(*: products), reduction(min: least), reduction(max: most))]
    for i in 0..3000usize {
        sums[i % 4][i % 7 % 2 * 2] += i as f32;
        sums[0][0] -= 0.25;
        products[i % 2] *= if i % 301 == 0 { -2.0 } else { 1.0 };
        least[i % 3] = least[i % 3].min((i * 37 % 101) as f32 - 50.0);
        most[i % 2] = most[i % 2].max(i as f64);
    }
    format!("{:?}", (sums, products, least, most))
}

#[case]
fn more_bins_than_a_team_keeps() -> (Vec<u32>, Vec<f32>) {
    let (values, mut counts, mut weights) = (noise(9000), vec![1u32; 5000], vec![1.0f32; 300]);
    #[parallel_for(reduction(+: counts, weights))]
    for &v in values.iter() {
        counts[v as usize % 5000] += 1;
        weights[v as usize % 300] += 0.5;
    }
    (counts, weights)
}

#[case]
fn by_teams_and_their_threads() -> ([u32; 4], [f64; 4]) {
    let (mut counts, mut weights) = ([1u32; 4], [1.0f64; 4]);
    #[teams_distribute(reduction(+: counts, weights))]
    for team in 0..9usize {
        counts[team % 4] += 1000;
        weights[team % 4] += 1000.0;
        #[parallel_for(reduction(+: counts, weights))]
        for i in 0..300usize {
            counts[i % 3] += 1;
            weights[i % 3] += 0.5;
        }
    }
    (counts, weights)
}

#[case]
fn with_seven_threads_in_two_teams() -> ([u16; 4], [f32; 4]) {
    let (mut counts, mut weights) = ([1u16; 4], [1.0f32; 4]);
    #[parallel_for(reduction(+: counts, weights), num_teams(2), thread_limit(7))]
    for i in 0..500usize {
        counts[i % 3] += 1;
        weights[i % 3] += 0.5;
    }
    (counts, weights)
}

#[target]
fn spread(sums: &mut [f32], values: &[u32]) {
    #[parallel_for(reduction(+: sums))]
    for &v in values.iter() {
        sums[v as usize % sums.len()] += 1.0 / (1 + v % 1000) as f32;
    }
}

#[scenario]
fn rounded_floats_have_the_same_bits_on_every_run_and_may_be_present() {
    let values = noise(20_000);
    let mut expected = [1.0f64; 6];
    values.iter().for_each(|v| expected[*v as usize % 6] += 1.0 / f64::from(1 + v % 1000));
    let mut first = [1.0; 6];
    spread(&mut first, &values);
    assert!(first.iter().zip(expected).all(|(&sum, exact)| (f64::from(sum) - exact).abs() < 1e-3));
    for _ in 0..3 {
        let mut again = Mapped::to(vec![1.0; 8]);
        spread(&mut again.device_mut()[1..7], &values);
        assert_eq!(again.host(), [&[1.0][..], &first, &[1.0]].concat());
    }
}

#[case(panics)]
fn an_index_out_of_bounds() -> [f32; 9] {
    let mut sums = [0.0; 9];
    #[parallel_for(reduction(+: sums))]
    for i in 0..2000usize {
        sums[i * i / 100_000] += 1.0;
    }
    sums
}
