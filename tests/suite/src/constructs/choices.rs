//! `min` and `max` reductions of tuples, and those that are written as an `if`.

use super::noise;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

/// Floats with many ties, zeros of both signs and NaN.
fn awkward(len: usize) -> Vec<f32> {
    noise(len).iter().map(|v| [0.0, -0.0, f32::NAN, 1.0, 2.5, 7.0, 0.5][*v as usize % 7]).collect()
}

#[case]
fn ties_zeros_and_nan_in_each_form() -> [f32; 8] {
    let values = awkward(5000);
    let (mut first, mut last, mut high, mut stuck) = (9.0, 9.0, -9.0, f32::NAN);
    let (mut picked, mut unless, mut unbeaten, mut negated) = (9.0, 9.0, -1.0, -9.0);
    #[parallel_for(reduction(min: first, last, stuck, picked, unless, unbeaten), reduction(max: high, negated))]
    for &x in &values {
        if x < first {
            first = x;
        }
        if last >= x {
            last = x
        }
        if high < x {
            high = x;
        }
        if x < stuck {
            stuck = x;
        }
        if x <= unbeaten {
            unbeaten = x;
        }
        if -x > negated {
            negated = -x;
        }
        picked = if x < picked { x } else { picked };
        unless = if unless < x { unless } else { x };
    }
    [first, last, high, stuck, picked, unless, unbeaten, negated]
}

#[case]
fn tuples_whole_and_by_one_member() -> impl std::fmt::Debug {
    let (values, sizes) = (awkward(3000), noise(3000));
    let (mut whole, mut by_first, mut by_last) = ((f32::INFINITY, 0), (9.0, 0), (0, -9.0));
    let (mut least, mut most) = ((u32::MAX, 0), (0, i64::MIN, 0u8));
    #[parallel_for(reduction(min: whole, by_first, least), reduction(max: by_last, most))]
    for (i, &d) in values.iter().enumerate() {
        if (d, i) < whole {
            whole = (d, i);
        }
        if d <= by_first.0 {
            by_first = (d, i as u32);
        }
        if d > by_last.1 {
            by_last = (i, d);
        }
        least = least.min((sizes[i] % 50, 3000 - i));
        most = most.max((sizes[i] % 9, -(i as i64), i as u8));
    }
    (whole, by_first, by_last, least, most)
}

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Hit {
    distance: f32,
    id: u32,
}

#[declare_target]
fn gap(a: u32, b: u32) -> u32 {
    a.abs_diff(b) % 1000
}

#[case]
fn other_variables_fields_and_guards() -> impl std::fmt::Debug {
    let (values, ids) = (awkward(2000), noise(2000));
    let hits: Vec<_> =
        values.iter().zip(&ids).map(|(&distance, &id)| Hit { distance, id }).collect();
    let (mut best, mut at, mut found) = (f32::MAX, usize::MAX, None);
    let (mut nearest, mut built) = (Hit { distance: 9.0, id: 0 }, Hit { distance: 0.0, id: 0 });
    let (mut widest, mut place, mut count) = (0, 0, 0);
    #[parallel_for(reduction(min: best, at, nearest), reduction(max: built, widest), reduction(+: count))]
    for (i, hit) in hits.iter().enumerate() {
        if values[i] < best && values[i] > 0.0 {
            (best, at) = (values[i], i);
            found = Some(ids[i]);
        }
        if i % 3 == 0 && hit.distance < nearest.distance {
            nearest = *hit;
        }
        let distance = hit.distance;
        if distance >= built.distance {
            built = Hit { distance, id: hit.id / 2 };
        }
        if gap(ids[i], 77) > widest {
            widest = gap(ids[i], 77);
            place = 2 * i + 1;
        }
        count += 1;
    }
    (best, at, found, nearest, built, widest, place, count)
}

#[case]
fn ties_that_the_condition_breaks() -> impl std::fmt::Debug {
    let (values, ids) = (awkward(3000), noise(3000));
    let (mut low, mut low_id, mut high, mut high_id, mut pair) = (9.0, 0, 0.0, 0, (0, 0));
    #[parallel_for(reduction(min: low, low_id), reduction(max: high, high_id, pair))]
    for (&x, &id) in values.iter().zip(&ids) {
        if x < low || (x == low && id < low_id) {
            low = x;
            low_id = id;
        }
        if (id % 2 == 0 || id % 3 == 0) && (x > high || x == high && id < high_id) {
            (high, high_id) = (x, id);
        }
        if (id % 5, id % 1000) > (pair.0, pair.1) {
            pair = (id % 5, id % 1000);
        }
    }
    (low, low_id, high, high_id, pair)
}

#[scenario]
fn many_threads_share_the_search() {
    let (values, mut best, mut at, mut threads) = (noise(5000), f32::MAX, 0, 0);
    #[parallel_for(reduction(min: best, at), reduction(max: threads))]
    for i in 0..values.len() {
        if (values[i] as f32) < best {
            best = values[i] as f32;
            at = 2 * i;
        }
        threads = threads.max(omp::num_threads());
    }
    assert_eq!(values.iter().min(), Some(&values[at / 2]));
    // Host threads, which also stand in for the checking device, may leave a short loop to one.
    assert!(
        threads > 1 || omp::default_device().is_host() || std::env::var_os("OMP_CHECK").is_some()
    );
}

#[case]
fn what_the_serial_loop_skips_may_panic() -> (u32, u32) {
    let (values, names) = (noise(900), [4, 5, 6]);
    let (mut best, mut name) = (u32::MAX, 0);
    #[parallel_for(reduction(min: best, name))]
    for i in 0..900 {
        let x = if i == 2 { 0 } else { values[i] };
        if x < best {
            best = x;
            name = names[i];
        }
    }
    (best, name)
}

#[case(panics)]
fn what_the_serial_loop_assigns_may_panic() -> u32 {
    let (names, mut best, mut name) = (noise(700), 0, 0);
    #[parallel_for(reduction(max: best, name))]
    for i in 0..900 {
        if i % 800 > best {
            best = i % 800;
            name = names[i];
        }
    }
    name
}

#[declare_target]
fn bump(count: &mut u32) -> u32 {
    *count += 3;
    *count
}

#[case]
fn a_candidate_with_an_effect_is_evaluated_as_written() -> (u32, Vec<u32>) {
    let (mut counts, mut best) = (noise(600).iter().map(|v| v % 40).collect::<Vec<_>>(), 99);
    #[parallel_for(reduction(min: best))]
    for count in &mut counts {
        if bump(count) < best {
            best = bump(count);
        }
    }
    (best, counts)
}

#[case]
fn a_nan_in_a_later_member() -> (u32, f32) {
    let (values, mut best) = (awkward(2000), (1, 6.0));
    #[parallel_for(reduction(min: best))]
    for (i, &x) in values.iter().enumerate() {
        let pair = (1, if i % 50 == 49 { 5.0 - i as f32 } else { x * f32::NAN });
        if pair < best {
            best = pair;
        }
    }
    best
}

#[case]
fn in_a_scan() -> impl std::fmt::Debug {
    let (values, mut seen) = (noise(40_000), vec![(0, 0, (0, 0)); 40_000]);
    let (mut best, mut at, mut pair) = (u32::MAX, 0, (0, 0));
    #[parallel_for(scan(min: best, at), scan(max: pair))]
    for i in 0..values.len() {
        let x = values[i] % 9000;
        if x <= best {
            best = x;
            at = i;
        }
        pair = pair.max((x / 2, values[i]));
        seen[i] = (best, at, pair);
    }
    seen.dedup();
    (best, at, pair, seen)
}

#[case]
fn a_scan_may_test_its_total_before_an_ordinary_update() -> (u32, Vec<bool>) {
    let (values, mut most, mut records) = (noise(300), 0, vec![false; 300]);
    #[parallel_for(scan(max: most))]
    for i in 0..values.len() {
        if values[i] > most {
            most = most.max(values[i]);
            records[i] = true;
        }
    }
    (most, records)
}

#[case]
fn in_a_team_and_across_teams() -> impl std::fmt::Debug {
    let (values, mut rows) = (awkward(7 * 333), vec![(0.0, 0, (0, 0)); 7]);
    let (mut worst, mut worst_row, mut all) = (-1.0, 0, (9.0, 0));
    #[teams_distribute(reduction(max: worst), reduction(min: all))]
    for row in 0..7 {
        let (mut best, mut at, mut pair) = (f32::MAX, 0, (u32::MAX, 0));
        #[parallel_for(reduction(min: best, all, pair))]
        for k in 0..333 {
            let x = values[row * 333 + k];
            if x < best {
                best = x;
                at = k;
            }
            if x <= all.0 {
                all = (x, row * 333 + k);
            }
            pair = pair.min((x as u32, 400 - k));
        }
        rows[row] = (best, at, pair);
        if best >= worst {
            worst = best;
            worst_row = row;
        }
    }
    (rows, worst, worst_row, all)
}

#[target]
fn largest<T: omp::Num>(values: &[T], best: &mut T) {
    #[parallel_for(reduction(max: *best))]
    for &x in values {
        if x > *best {
            *best = x;
        }
    }
}

#[case]
fn in_generic_code() -> (f32, u32) {
    let mut best = (0.0, 0);
    largest(&awkward(500), &mut best.0);
    largest(&noise(500), &mut best.1);
    assert_eq!(best, (7.0, noise(500).into_iter().max().unwrap()));
    best
}

#[case(parallel)]
fn any_value_beside_the_key_on_the_host() -> (usize, &'static str) {
    let words: Vec<_> = noise(9000).iter().map(|v| &"abcdefghij"[*v as usize % 9..]).collect();
    let (mut shortest, mut word) = (usize::MAX, "");
    #[parallel_for(reduction(min: shortest))]
    for &each in &words {
        if each.len() < shortest {
            shortest = each.len();
            word = each;
        }
    }
    (shortest, word)
}
