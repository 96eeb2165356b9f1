//! A scan repeats no effect of its body and drops none, and sees what each iteration has changed.

use crate::case::catch;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::ops::{Add, Deref, Index};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Enough iterations for the host to take two passes.
const LONG: usize = 40_000;

fn sizes() -> Vec<u32> {
    (0..LONG as u32).map(|i| i * 7 % 11).collect()
}

#[declare_target]
fn raise(value: &mut u32) -> u32 {
    *value += 1;
    *value
}

#[declare_target]
fn weight(value: u32) -> u32 {
    value % 3 + 1
}

#[case]
fn writes_through_patterns_and_calls_happen_once() -> (Vec<u32>, Vec<(u32, u32)>, u32) {
    let (mut cells, mut pairs, mut total) = (vec![1; 2 * LONG], vec![(0, 0); LONG], 0);
    #[parallel_for(scan(+: total))]
    for (row, pair) in cells.chunks_mut(2).zip(&mut pairs) {
        for cell in row {
            raise(cell);
        }
        let (seen, before) = pair;
        *seen += 1;
        *before += total;
        total += 2;
    }
    (cells, pairs, total)
}

#[case]
fn a_contribution_from_calls_loops_and_a_value_that_is_then_replaced() -> (Vec<u32>, u32) {
    let (mut values, mut total) = (sizes(), 3);
    #[parallel_for(scan(+: total))]
    for value in values.iter_mut() {
        let mut size = weight(*value);
        for k in 0..*value % 3 {
            size += k;
        }
        *value = total;
        if size == 2 {
            continue;
        }
        total += size;
    }
    (values, total)
}

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Item {
    start: u32,
    sizes: [u32; 2],
}

#[case]
fn a_contribution_from_deep_in_the_elements() -> (Vec<Item>, bool) {
    let given: Vec<_> = sizes().iter().map(|&it| Item { start: it, sizes: [1, it] }).collect();
    let (mut items, mut total, mut found) = (given.clone(), 0, false);
    #[parallel_for(scan(+: total), reduction(||: found))]
    for i in 0..LONG {
        let own = &mut items[i].sizes;
        let size = own[1] + given[i].sizes[i % 2];
        own[0] = 0;
        found = found || given[i].start == 10;
        items[i].start = total;
        total += size;
    }
    #[parallel_for(scan(+: total))]
    for i in 0..LONG {
        total += items[i].sizes[1];
        items[i].sizes[0] = total;
    }
    (items, found)
}

#[case]
fn a_local_whose_type_only_a_store_decides() -> (Vec<u8>, Vec<u32>) {
    let (mut masks, mut starts, mut total) = (vec![0u8; LONG], vec![0; LONG], 0);
    #[parallel_for(scan(+: total))]
    for i in 0..LONG {
        let mask = !1;
        masks[i] = mask;
        starts[i] = total;
        total += mask as u32;
    }
    (masks, starts)
}

#[case]
fn contributions_from_parts_of_elements() -> (Vec<([u32; 2], u32)>, u32, bool) {
    let given: Vec<_> = sizes().into_iter().map(|size| ([size, 1], size > 9)).collect();
    let (mut cells, mut total, mut seen) = (vec![([2, 3], 0); LONG], 0, false);
    #[parallel_for(scan(+: total), reduction(||: seen))]
    for i in 0..LONG {
        let before = total;
        total += given[i].0[i % 2] + cells[i].0[1];
        seen = seen || given[i].1;
        cells[i].1 = before;
    }
    (cells, total, seen)
}

#[case]
fn a_contribution_from_a_move_closure() -> (Vec<u32>, u32) {
    let (sizes, mut starts, mut total) = (&sizes()[..], vec![0; LONG], 0);
    #[parallel_for(scan(+: total))]
    for i in 0..LONG {
        starts[i] = total;
        let size = move || {
            let own = sizes[i];
            own + 1
        };
        total += size();
    }
    (starts, total)
}

#[case]
fn a_contribution_that_the_iteration_has_written() -> (Vec<u32>, Vec<u32>, u32) {
    let (mut values, mut starts, mut total) = (sizes(), vec![0; LONG], 0);
    #[parallel_for(scan(+: total))]
    for i in 0..LONG {
        starts[i] = total;
        total += raise(&mut values[i]);
    }
    (values, starts, total)
}

#[case]
fn a_contribution_that_depends_on_the_running_total() -> (Vec<u32>, u32, u64) {
    let (mut starts, mut total, mut sum) = (vec![0; LONG], 1u32, 0u64);
    #[parallel_for(scan(+: total), reduction(+: sum))]
    for start in starts.iter_mut() {
        let mut step = [1];
        let [ref mut first] = step;
        if total % 3 == 0 {
            *first = 4;
        }
        *start = total;
        total += step[0];
        sum += u64::from(total);
    }
    (starts, total, sum)
}

#[case]
fn an_exit_that_depends_on_the_running_total() -> u32 {
    let mut total = 0;
    #[parallel_for(scan(+: total))]
    for i in 0..LONG as u32 {
        if total > 2 * i {
            continue;
        }
        total += 5;
    }
    total
}

#[case]
fn updates_in_an_inner_loop_and_after_a_store_at_the_total() -> (Vec<u32>, usize) {
    let (sizes, mut owners, mut count) = (sizes(), vec![0; 2 * LONG], 0);
    #[parallel_for(scan(+: count))]
    for i in 0..LONG {
        #[atomic]
        owners[count] = i as u32;
        for _ in 0..=sizes[i] % 2 {
            count += 1;
        }
    }
    (owners, count)
}

#[case]
fn an_operand_that_would_fail_once_it_is_skipped() -> (Vec<bool>, u32) {
    let (sizes, mut marks, mut seen, mut count) = (sizes(), vec![false; LONG], false, 0u32);
    #[parallel_for(scan(||: seen), scan(+: count))]
    for i in 0..LONG {
        seen = seen || sizes[2 * i] as usize + i > 15_000;
        count += 1;
        marks[i] = seen && count.is_multiple_of(2);
    }
    (marks, count)
}

#[case]
fn in_a_team_with_writes_and_a_dependent_contribution() -> Vec<[u32; 3]> {
    let mut rows = vec![[0u32; 3]; 2 * 300];
    #[teams_distribute]
    for rows in rows.chunks_exact_mut(300) {
        let (mut plain, mut dependent) = (1, 1u32);
        #[parallel_for(scan(+: plain))]
        for i in 0..300 {
            raise(&mut rows[i][0]);
            rows[i][1] = plain;
            plain += i as u32;
        }
        #[parallel_for(scan(+: dependent))]
        for i in 0..300 {
            dependent += dependent % 5 + 1;
            rows[i][2] = dependent + plain;
        }
    }
    rows
}

/// Counts each use of one of its operators.
struct Spy(AtomicUsize, (usize,));

impl Deref for Spy {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        self.0.fetch_add(1, Relaxed);
        &Inner { size: 1 }
    }
}

struct Inner {
    size: usize,
}

impl Index<usize> for Spy {
    type Output = usize;

    fn index(&self, _: usize) -> &usize {
        self.0.fetch_add(1, Relaxed);
        &self.1.0
    }
}

impl Add<usize> for &Spy {
    type Output = usize;

    fn add(self, other: usize) -> usize {
        self.0.fetch_add(1, Relaxed);
        other
    }
}

impl Spy {
    fn len(&self) -> usize {
        self + 1
    }
}

#[scenario(parallel)]
fn users_operators_and_calls_run_once() {
    #[parallel]
    fn totals(spy: &Spy) -> [usize; 4] {
        let [mut a, mut b, mut c, mut d] = [0; 4];
        #[parallel_for(scan(+: a))]
        for _ in 0..LONG {
            let own = spy;
            a += own.size;
        }
        #[parallel_for(scan(+: b))]
        for i in 0..LONG {
            b += spy[i];
        }
        #[parallel_for(scan(+: c))]
        for _ in 0..LONG {
            let size = spy + 1;
            c += size;
        }
        #[parallel_for(scan(+: d))]
        for _ in 0..LONG {
            d += spy.len();
        }
        [a, b, c, d]
    }
    let spy = Spy(AtomicUsize::new(0), (1,));
    assert_eq!((totals(&spy), spy.0.into_inner()), ([LONG; 4], 4 * LONG));
}

#[scenario(parallel)]
fn a_plain_contribution_keeps_its_threads() {
    #[parallel]
    fn offsets(rows: &[Vec<u8>], starts: &mut [(usize, usize)]) -> usize {
        let mut total = 0;
        #[parallel_for(scan(+: total), num_threads(2))]
        for (row, start) in rows.iter().zip(starts.iter_mut()) {
            *start = (total, omp::num_threads());
            total += row.len().min(2) + 1;
        }
        total
    }
    #[target]
    fn weighed(values: &[u32], threads: &mut [usize]) -> u32 {
        let mut total = 0;
        #[parallel_for(scan(+: total), num_threads(2), if(false))]
        for i in 0..values.len() {
            threads[i] = omp::num_threads();
            total += weight(values[i]);
        }
        total
    }
    let (mut starts, mut threads) = (vec![(0, 0); LONG], vec![0; LONG]);
    assert_eq!(offsets(&vec![vec![0; 3]; LONG], &mut starts), 3 * LONG);
    assert!(starts.iter().enumerate().all(|(i, &start)| start == (3 * i, 2)));
    assert_eq!(weighed(&vec![1; LONG], &mut threads), 2 * LONG as u32);
    assert_eq!(threads, vec![2; LONG]);
}

#[case]
fn a_part_may_leave_the_range_that_the_total_keeps() -> Result<(Vec<i8>, i8), String> {
    let run = || {
        let (mut levels, mut level) = (vec![0; LONG], -120i8);
        #[parallel_for(scan(+: level))]
        for i in 0..LONG {
            level += i8::from(i < 240);
            levels[i] = level;
        }
        (levels, level)
    };
    catch(run).map_err(|panic| panic.message)
}
