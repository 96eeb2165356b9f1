//! A reduction overflows exactly when the serial loop does, keeps its operands in order, and runs
//! each as often as Rust would.

use crate::case::{Panic, assert_panics, catch};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

#[case]
fn a_difference_overflows_as_the_profile_says() -> Vec<Result<u32, Panic>> {
    let take = |count: u32| {
        let mut stock = 5000u32;
        #[parallel_for(reduction(+: stock))]
        for _ in 0..count {
            stock -= 1;
        }
        stock
    };
    [5000, 5001].map(|count| catch(|| take(count))).into()
}

#[case]
fn only_the_serial_way_of_a_sum_counts() -> Vec<Result<(i8, Vec<u8>), Panic>> {
    let walk = |steps: Vec<i8>| {
        let (mut level, mut visits) = (-100i8, Mapped::to(vec![0u8; steps.len()]));
        #[parallel_for(reduction(+: level))]
        for i in 0..steps.len() {
            visits[i] += 1;
            level += steps[i];
        }
        (level, visits.into_vec())
    };
    let climbs = [vec![1; 220], vec![0; 9000]].concat();
    let swings = [100, 100, -100, -100].repeat(2500);
    let dips = [vec![0; 9000], vec![-1; 29], vec![1; 29]].concat();
    [climbs, swings, dips].map(|steps| catch(|| walk(steps))).into()
}

#[case]
fn a_zero_saves_a_product_only_if_it_comes_first() -> Vec<Result<i32, Panic>> {
    let multiply = |zero_at: usize| {
        let mut product = 1i32;
        #[parallel_for(reduction(*: product))]
        for i in 0..5000 {
            product *= if i == zero_at { 0 } else { -3 };
        }
        product
    };
    [3, 4000].map(|zero_at| catch(|| multiply(zero_at))).into()
}

#[case]
fn elements_overflow_as_the_profile_says() -> Vec<Result<[u16; 2], Panic>> {
    let transfer = |(count, refund): (usize, u16)| {
        let mut accounts = [3000u16, 0];
        #[parallel_for(reduction(+: accounts))]
        for i in 0..count {
            accounts[0] -= 1;
            accounts[1] += 1;
            accounts[0] += if i + 1 == count { refund } else { 0 };
        }
        accounts
    };
    [(3000, 0), (3001, 0), (3001, 9)].map(|given| catch(|| transfer(given))).into()
}

#[case]
fn a_teams_sum_overflows_as_the_profile_says() -> Vec<Result<[i8; 2], Panic>> {
    let walk = |step: i8| {
        let mut levels = [-100i8; 2];
        #[teams_distribute]
        for team in 0..2 {
            let mut level = levels[team];
            #[parallel_for(reduction(+: level))]
            for i in 0..600 {
                level += if i % 2 == 0 { step } else { -step };
            }
            levels[team] = level;
        }
        levels
    };
    [0, 100, -29].map(|step| catch(|| walk(step))).into()
}

#[case]
fn a_chain_is_one_update() -> (u32, [u32; 2], u32) {
    let (mut sum, mut bins, mut least) = (0, [0u32; 2], 900u32);
    #[parallel_for(reduction(+: sum, bins), reduction(min: least))]
    for i in 0..1000u32 {
        let k = i as usize % 2;
        least = least.min(1000 - i).min(if i < 500 { 800 } else { continue });
        bins[k] = bins[k] + 2 + if i % 5 > 0 { 1 } else { continue };
        sum = sum + 1 + if i % 3 == 0 { i } else { continue };
    }
    (sum, bins, least)
}

#[declare_target]
fn next(counter: &mut usize) -> usize {
    *counter += 1;
    *counter
}

#[case]
#[allow(clippy::assign_op_pattern)]
fn each_spelling_of_an_element_is_evaluated() -> ([u32; 3], usize) {
    let (mut bins, mut calls) = ([0u32; 3], 0);
    #[parallel_for(reduction(+: bins, calls))]
    for i in 0..300 {
        let mut count = 0;
        bins[next(&mut count) / 4 + i % 3] = bins[next(&mut count) / 4 + i % 3] + 1;
        calls += count;
    }
    (bins, calls)
}

#[scenario]
#[allow(clippy::assign_op_pattern)]
fn spellings_of_different_elements_are_refused() {
    assert_panics(&["omp: ", "different elements"], || {
        let mut bins = [0u32; 3];
        #[parallel_for(reduction(+: bins))]
        for _ in 0..1 {
            let mut k = 0;
            bins[k] = bins[k] + next(&mut k) as u32;
        }
    });
}

#[case]
fn a_skipped_operand_has_no_effect() -> (Vec<usize>, bool) {
    let (mut counters, mut all) = (vec![0; 9000], true);
    #[parallel_for(reduction(&&: all))]
    for (i, counter) in counters.iter_mut().enumerate() {
        all = all && next(counter) + i < 5000;
    }
    (counters, all)
}

#[case]
fn a_skipped_operand_changes_no_local_and_does_not_leave() -> (bool, usize) {
    let (mut any, mut count) = (false, 0);
    #[parallel_for(reduction(||: any), reduction(+: count))]
    for i in 0..9000 {
        let mut calls = 0;
        any = any || if i % 2 == 0 { next(&mut calls) + i > 5000 } else { continue };
        count += 1 + calls;
    }
    (any, count)
}

#[case]
fn a_skipped_operand_does_not_panic() -> Vec<Result<(bool, [bool; 2]), Panic>> {
    let values: Vec<u32> = (0..5000).collect();
    let search = |wanted: u32| {
        let (mut found, mut by_parity) = (false, [false; 2]);
        #[parallel_for(reduction(||: found, by_parity))]
        for i in 0..9000 {
            found = found || values[i] == wanted;
            by_parity[i % 2] = by_parity[i % 2] || 100 / (10 - i.min(10)) > 20;
        }
        (found, by_parity)
    };
    [4999, 5000].map(|wanted| catch(|| search(wanted))).into()
}

#[case]
fn a_skipped_operand_need_not_end() -> bool {
    let mut found = false;
    #[parallel_for(reduction(||: found))]
    for i in 0..200u32 {
        found = found || {
            let mut rest = 100u32.saturating_sub(i);
            while rest & 1 == 0 {
                rest >>= 1;
            }
            rest == 1
        };
    }
    found
}

#[case]
fn a_team_skips_operands_too() -> (Vec<usize>, [bool; 2]) {
    let (mut counters, mut verdicts) = (vec![0; 600], [false; 2]);
    #[teams_distribute]
    for team in 0..2 {
        let (mut all, mut any) = (true, false);
        #[parallel_for(reduction(&&: all))]
        for i in 0..300 {
            all = all && next(&mut counters[team * 300 + i]) + i < 100;
        }
        #[parallel_for(reduction(||: any))]
        for i in 0..300usize {
            any = any || 100 / (10 - i.min(10)) > 20;
        }
        verdicts[team] = any && !all;
    }
    (counters, verdicts)
}

#[scenario(parallel)]
fn a_plain_search_keeps_its_threads() {
    #[parallel]
    fn search(values: &[u32], wanted: u32) -> (bool, usize) {
        let (mut found, mut threads) = (false, 0);
        #[parallel_for(reduction(||: found), reduction(max: threads), num_threads(2))]
        for i in 0..values.len() {
            found = found || values[i] == wanted || values[i] > 3_000_000_000;
            threads = threads.max(omp::num_threads());
        }
        (found, threads)
    }
    assert_eq!(search(&[4, 5, 6], 5), (true, 2));
}

/// The first mark of a sequence, and its hash. It is associative, and doesn't commute.
#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Digest {
    first: u32,
    hash: u32,
    scale: u32,
}

#[declare_target]
impl Reduce for Digest {
    const IDENTITY: Self = Self { first: 0, hash: 0, scale: 1 };

    fn combine(self, later: Self) -> Self {
        Self {
            first: if self.first == 0 { later.first } else { self.first },
            hash: self.hash.wrapping_mul(later.scale).wrapping_add(later.hash),
            scale: self.scale.wrapping_mul(later.scale),
        }
    }
}

#[declare_target]
fn one(i: u32) -> Digest {
    Digest { first: if i > 700 && i.is_multiple_of(37) { i } else { 0 }, hash: i, scale: 31 }
}

#[case]
fn operands_keep_their_order() -> Vec<Digest> {
    let [mut usual, mut shaped, mut scanning, mut in_teams] = [one(5); 4];
    let (mut count, mut counts) = (0, vec![0; 3000]);
    #[parallel_for(reduction(combine: usual))]
    for i in 0..30_000 {
        usual = usual.combine(one(i));
    }
    #[parallel_for(reduction(combine: shaped), num_teams(3), thread_limit(7), schedule(dynamic))]
    for i in 0..3000 {
        shaped = shaped.combine(one(i));
    }
    #[parallel_for(reduction(combine: scanning), scan(+: count))]
    for i in 0..3000 {
        scanning = scanning.combine(one(i as u32));
        count += 1;
        counts[i] = count;
    }
    #[teams_distribute(reduction(combine: in_teams), num_teams(2))]
    for team in 0..5 {
        in_teams = in_teams.combine(one(team));
        #[parallel_for(reduction(combine: in_teams))]
        for i in 0..600 {
            in_teams = in_teams.combine(one(team * 600 + i));
        }
    }
    vec![usual, shaped, scanning, in_teams]
}

#[scenario(parallel)]
fn a_users_method_is_the_one_that_counts() {
    trait Nearest {
        fn min(self, other: Self) -> Self;
    }
    impl Nearest for f32 {
        fn min(self, other: f32) -> f32 {
            if other.abs() < self.abs() { other } else { self }
        }
    }
    #[derive(Clone, Copy)]
    struct Count(u32);
    impl Count {
        fn combine(self, other: Self) -> Self {
            Self(self.0 + other.0)
        }
    }
    impl Reduce for Count {
        const IDENTITY: Self = Self(0);

        fn combine(self, other: Self) -> Self {
            Self(self.0.max(other.0))
        }
    }
    #[parallel]
    fn nearest<T: omp::Num + Nearest + Send + Sync>(values: &[T], mut nearest: T) -> (T, u32) {
        let mut count = Count(0);
        #[parallel_for(reduction(min: nearest))]
        for &value in values {
            nearest = nearest.min(value);
        }
        #[parallel_for(reduction(combine: count))]
        for _ in values {
            count = count.combine(Count(1));
        }
        (nearest, count.0)
    }
    let values: Vec<_> = (-500..500i16).map(|i| f32::from(i) + 0.25).collect();
    assert_eq!(nearest(&values, 9.0), (0.25, 1000));
}

#[scenario(parallel)]
fn a_large_accumulator_fits_a_spawned_threads_stack() {
    const BINS: usize = 16 << 10;
    #[derive(Clone, Copy)]
    struct Bins([u32; BINS]);
    impl Reduce for Bins {
        const IDENTITY: Self = Self([0; BINS]);

        fn combine(mut self, other: Self) -> Self {
            self.0[0] += other.0[0];
            self
        }
    }
    #[parallel]
    fn count() -> [u32; 2] {
        let (mut reduced, mut sum) = (Bins::IDENTITY, 0);
        #[parallel_for(reduction(combine: reduced), reduction(+: sum))]
        for _ in 0..40 {
            reduced = reduced.combine(Bins([1; BINS]));
            sum += 1;
        }
        [reduced.0[0], sum]
    }
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(count);
    assert_eq!(thread.unwrap().join().unwrap(), [40, 40]);
    assert_eq!(count(), [40, 40]);
}

#[scenario(parallel)]
fn the_last_value_may_be_a_reference() {
    #[parallel]
    fn last(values: Vec<u32>) -> u32 {
        let mut last = &0;
        #[parallel_for(lastprivate(last))]
        for i in 0..values.len() {
            last = &values[values.len() - 1 - i];
        }
        *last
    }
    assert_eq!(last(vec![4, 5, 6]), 4);
}

#[scenario(parallel)]
fn an_inner_loop_that_is_configured_out_evaluates_no_range() {
    #[parallel]
    fn divisions(divisors: &mut [u32]) {
        #[teams_distribute]
        for divisor in divisors.iter_mut() {
            let mut sum = 1.0;
            #[cfg(false)]
            #[parallel_for(reduction(+: sum))]
            for _ in 0..1 / *divisor {
                sum += 1.0;
            }
            sum += 1.0;
            *divisor = sum as u32;
        }
    }
    let mut divisors = [0];
    divisions(&mut divisors);
    assert_eq!(divisors, [2]);
}

#[case]
fn a_method_reaches_a_total_through_its_reference() -> f32 {
    let mut largest = 0f32;
    let so_far = &mut largest;
    #[parallel_for(reduction(max: *so_far))]
    for i in 0..100 {
        *so_far = so_far.max(i as f32);
    }
    largest
}
