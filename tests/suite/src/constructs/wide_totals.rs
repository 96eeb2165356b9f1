//! Reductions and scans of 128-bit integers.

use super::noise;
use omp_suite_macros::case;

/// Numbers whose halves both vary, and whose low halves often carry.
fn wide(len: usize) -> Vec<i128> {
    noise(len).iter().map(|&v| (i128::from(v) - (1 << 23)) * 0x0123_4567_89ab_cdef_0123).collect()
}

#[case]
fn sums_and_products_carry() -> (i128, u128, u128) {
    let (values, mut signed, mut unsigned, mut product) = (wide(3000), -5, 7, 3);
    #[parallel_for(reduction(+: signed, unsigned), reduction(*: product))]
    for (i, &x) in values.iter().enumerate() {
        signed -= x;
        unsigned += x.unsigned_abs();
        product *= if i % 300 == 0 { 1001 } else { 1u128 };
    }
    (signed, unsigned, product)
}

#[case]
fn extremes_and_bits() -> impl std::fmt::Debug {
    let values = wide(3000);
    let (mut least, mut most, mut low, mut pair) =
        (i128::MAX, i128::MIN, u128::MAX, (i128::MIN, 0));
    let (mut and, mut or, mut xor, mut first) = (!0u128, 0i128, 5u128, 0i128);
    #[parallel_for(reduction(min: least, low, first), reduction(max: most, pair))]
    for (i, &x) in values.iter().enumerate() {
        least = least.min(x.abs());
        most = most.max(-x.abs());
        low = low.min(x as u128);
        pair = pair.max((-x.abs() >> 80, i));
        if x < first {
            first = x;
        }
    }
    #[parallel_for(reduction(&: and), reduction(|: or), reduction(^: xor))]
    for &x in &values {
        and &= x as u128 | 0xf0f0 << 56;
        or |= x & 0x0ff0 << 56;
        xor ^= x as u128;
    }
    (least, most, low, pair, and, or, xor, first)
}

#[case]
fn in_a_scan() -> (i128, i128, i128) {
    let (values, mut seen) = (wide(40_000), vec![0; 40_000]);
    let (mut total, mut most) = (1, i128::MIN);
    #[parallel_for(scan(+: total), scan(max: most))]
    for i in 0..values.len() {
        total = total + values[i] - 3 * values[i];
        most = most.max(values[i]);
        seen[i] = total ^ most;
    }
    (total, most, seen.iter().fold(0, |all, it| all.rotate_left(1) ^ it))
}

#[case]
fn in_a_team_and_across_teams() -> impl std::fmt::Debug {
    let (values, mut rows, mut all) = (wide(5 * 300), vec![[0; 3]; 5], i128::MAX);
    #[teams_distribute(reduction(min: all))]
    for row in 0..5 {
        let (mut sum, mut most, mut running) = (0, i128::MIN, 0);
        #[parallel_for(reduction(+: sum))]
        for k in 0..300 {
            sum += values[row * 300 + k];
        }
        #[parallel_for(reduction(max: most), reduction(min: all), scan(+: running))]
        for k in 0..300 {
            running -= values[row * 300 + k];
            most = most.max(running);
            all = all.min(values[row * 300 + k]);
        }
        rows[row] = [sum, most, running];
    }
    (rows, all)
}

#[cfg(debug_assertions)]
#[case(panics)]
fn a_sum_overflows_on_its_way() -> i128 {
    let mut total = i128::MAX - (300 << 64);
    #[parallel_for(reduction(+: total))]
    for i in 0..1000 {
        total += if i < 500 { 1 << 64 } else { -1i128 << 64 };
    }
    total
}
