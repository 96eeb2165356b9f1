//! Every form of `#[atomic]`, on every primitive, in arrays and in teams' locals.

use super::noise;
use crate::case::catch;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

/// The elements lie side by side, so a narrow one shares its word with others that are in use.
macro_rules! integers {
    ($($in_array:ident $in_team:ident $ty:ty;)*) => {$(
        #[case]
        fn $in_array() -> ([$ty; 12], u32, usize) {
            let (values, mut wins, mut tickets) = (noise(700), 0u32, [0usize; 101]);
            let mut x: [$ty; 12] = [9, 0, 120, !0, 0, 5, <$ty>::MAX, <$ty>::MIN, 0, 1, 0, 9];
            #[parallel_for(reduction(+: wins))]
            for i in 0..values.len() {
                let v = (values[i] as $ty).rotate_right(3);
                if i % 7 == 0 {
                    #[atomic]
                    let ticket = { let old = x[1]; x[1] += 1; old };
                    #[atomic]
                    tickets[ticket as usize] += 1;
                    #[atomic]
                    x[2] -= 1;
                }
                #[atomic]
                x[3] &= v | 0x55;
                #[atomic]
                x[4] |= v & 0x33;
                #[atomic]
                x[5] ^= v;
                #[atomic]
                x[6] = x[6].min(v);
                #[atomic]
                x[7] = x[7].max(v);
                #[atomic]
                x[8] = !2;
                if i % 150 == 0 {
                    #[atomic]
                    x[9] *= 2;
                }
                #[atomic]
                let won = if x[10] == 0 { x[10] = !6; true } else { false };
                #[atomic]
                let seen = x[10];
                wins += u32::from(won) + 1000 * u32::from(seen != !6);
            }
            (x, wins, tickets.iter().filter(|&&count| count == 1).count())
        }

        #[case]
        fn $in_team() -> [[$ty; 6]; 3] {
            let (values, mut results) = (noise(900), [[0; 6]; 3]);
            #[teams_distribute]
            for team in 0..3 {
                let mut x: [$ty; 5] = [120, !0, <$ty>::MAX, <$ty>::MIN, 0];
                let mut mixed: $ty = 3;
                #[parallel_for]
                for i in 0..300 {
                    let v = (values[team * 300 + i] as $ty).rotate_right(3);
                    if i % 3 == 0 {
                        #[atomic]
                        x[0] -= 1;
                    }
                    #[atomic]
                    x[1] &= v | 0x55;
                    #[atomic]
                    x[2] = x[2].min(v);
                    #[atomic]
                    x[3] = x[3].max(v);
                    #[atomic]
                    x[4] = !1;
                    #[atomic]
                    mixed ^= v;
                }
                results[team] = [x[0], x[1], x[2], x[3], x[4], mixed];
            }
            results
        }
    )*};
}

integers! {
    on_u8 on_a_teams_u8 u8;
    on_i8 on_a_teams_i8 i8;
    on_u16 on_a_teams_u16 u16;
    on_i16 on_a_teams_i16 i16;
    on_u32 on_a_teams_u32 u32;
    on_i32 on_a_teams_i32 i32;
    on_u64 on_a_teams_u64 u64;
    on_i64 on_a_teams_i64 i64;
}

/// No sum or product here is rounded, so the order can't show.
macro_rules! floats {
    ($($in_array:ident $in_team:ident $ty:ty;)*) => {$(
        #[case]
        fn $in_array() -> ([$ty; 8], u32) {
            let (nan, tiny, mut wins) = (<$ty>::NAN, <$ty>::MIN_POSITIVE, 0u32);
            let mut x: [$ty; 8] = [0.5, 0.0, 3.0, <$ty>::NAN, -1e9, -0.0, <$ty>::NAN, 0.0];
            #[parallel_for(reduction(+: wins))]
            for i in 0..500 {
                let v = if i == 77 { <$ty>::NAN } else { (i * 37 % 101) as $ty - 50.0 };
                #[atomic]
                x[0] += i as $ty;
                #[atomic]
                x[1] -= 0.25;
                if i % 50 == 0 {
                    #[atomic]
                    x[2] /= -2.0;
                }
                #[atomic]
                x[3] = x[3].min(v);
                #[atomic]
                x[4] = x[4].max(v);
                #[atomic]
                let zeros_are_equal = if x[5] == 0.0 { x[5] = 7.0; true } else { false };
                #[atomic]
                let nans_are_equal = if x[6] == nan { x[6] = 1.0; true } else { false };
                wins += u32::from(zeros_are_equal) + 1000 * u32::from(nans_are_equal);
                #[atomic]
                x[7] += tiny;
            }
            (x, wins)
        }

        #[case]
        fn $in_team() -> [[$ty; 2]; 3] {
            let mut results = [[0.0; 2]; 3];
            #[teams_distribute]
            for team in 0..3 {
                let mut sum: $ty = 0.5;
                let mut least: $ty = 0.0;
                #[parallel_for]
                for i in 0..300 {
                    #[atomic]
                    sum += (i * team) as $ty;
                    #[atomic]
                    least = least.min((i * 37 % 101) as $ty - 50.0);
                }
                results[team] = [sum, least];
            }
            results
        }
    )*};
}

floats! {
    on_f32 on_a_teams_f32 f32;
    on_f64 on_a_teams_f64 f64;
}

/// A device may flush subnormals, but an atomic may do so only where a plain sum does.
#[scenario]
fn subnormals_add_up_as_in_a_plain_sum() {
    let (tiny, mut sums) = (std::hint::black_box(f32::from_bits(3)), [0.0f32; 2]);
    let mut atomic = 0.0f32;
    #[parallel_for]
    for i in 0..2 {
        sums[i] = tiny + tiny * i as f32;
        #[atomic]
        atomic += tiny;
    }
    assert_eq!(atomic.to_bits(), sums[1].to_bits());
}

#[case]
fn on_bool() -> ([bool; 7], u32) {
    let (mut x, unset) = ([true, false, true, false, false, false, true], false);
    let mut wins = 0u32;
    #[parallel_for(reduction(+: wins))]
    for i in 0..301 {
        #[atomic]
        x[1] |= i == 200;
        #[atomic]
        x[2] &= i != 100;
        #[atomic]
        x[3] ^= true;
        #[atomic]
        x[4] = true;
        #[atomic]
        let won = if x[5] == unset {
            x[5] = true;
            true
        } else {
            false
        };
        wins += u32::from(won);
    }
    (x, wins)
}

#[case]
fn a_histogram() -> Vec<u32> {
    let (bytes, mut counts) = (noise(25_600), vec![0; 256]);
    #[parallel_for]
    for &byte in bytes.iter() {
        #[atomic]
        counts[byte as usize % 256] += 1;
    }
    counts
}

#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
struct Bin {
    hits: u8,
    depth: i16,
    weight: f32,
}

#[case]
fn on_fields_of_an_odd_part_and_on_captured_scalars() -> (Vec<Bin>, Vec<u8>, usize, i8) {
    let (mut bins, mut bytes) = (vec![Bin::default(); 7], vec![1u8; 9]);
    let (mut total, mut least, part) = (5usize, 0i8, &mut bytes[3..8]);
    #[parallel_for]
    for i in 0..1000usize {
        #[atomic]
        bins[i % 7].hits += 1;
        #[atomic]
        bins[i * i % 7].depth -= 3;
        #[atomic]
        bins[i % 5].weight += 0.5;
        #[atomic]
        part[i % 5] += 1;
        #[atomic]
        total += i;
        #[atomic]
        least = least.min(i as i8);
    }
    (bins, bytes, total, least)
}

#[scenario]
fn once_for_a_team_whose_threads_all_get_the_result() {
    let (mut next, mut product, mut rows) = (0u16, 1.0f32, vec![0u16; 20 * 300]);
    #[teams_distribute]
    for team in 0..20 {
        #[atomic]
        let ticket = {
            let old = next;
            next += 1;
            old
        };
        #[atomic]
        product *= 2.0;
        #[parallel_for]
        for i in 0..300 {
            rows[team * 300 + i] = ticket;
        }
    }
    assert_eq!((next, product), (20, 1_048_576.0));
    rows.sort_unstable();
    assert!(rows.iter().enumerate().all(|(i, &ticket)| usize::from(ticket) == i / 300));
}

#[case]
fn an_overflow_follows_the_profile() -> Result<u8, String> {
    let run = || {
        let mut count = 0u8;
        #[parallel_for]
        for _ in 0..300 {
            #[atomic]
            count += 1;
        }
        count
    };
    catch(run).map_err(|panic| panic.message)
}

#[case(panics)]
fn an_update_can_fail() -> [u32; 1] {
    let mut x = [1 << 30];
    #[parallel_for]
    for i in 0..300u32 {
        #[atomic]
        x[0] /= u32::from(i != 290);
    }
    x
}
