//! `independent`, and writes at a scan's count, which are checked as the loop runs.

use crate::case::assert_panics;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::fmt::Debug;

fn shuffled(len: usize) -> Vec<usize> {
    (0..len).map(|at| at * 7 % len).collect()
}

#[case]
fn scatters_and_swaps() -> impl Debug {
    let (order, mut values, mut bytes) = (shuffled(1000), vec![0; 1000], [0u8; 9]);
    for round in 0..3 {
        #[parallel_for(independent)]
        for (i, &to) in order.iter().enumerate() {
            values[to] += i + round;
        }
    }
    #[parallel_for(independent)]
    for pair in order.chunks(2) {
        values.swap(pair[0], pair[1]);
        values.swap(pair[0], pair[0]);
    }
    #[parallel_for(independent)]
    for &(start, len) in &[(5, 3), (0, 2), (2, 0), (3, 2)] {
        bytes[start..start + len].fill(len as u8);
    }
    (values, bytes)
}

#[case]
fn many_iterations_read_one_element() -> Vec<usize> {
    let (order, mut values) = (shuffled(100), shuffled(101));
    #[parallel_for(independent)]
    for &to in &order {
        values[to] += values[100] + 1;
    }
    values
}

#[case]
fn collapsed_loops_and_teams() -> Vec<usize> {
    let (order, mut values) = (shuffled(5), vec![0; 25]);
    #[parallel_for(independent, collapse(2))]
    for y in 0..5 {
        for x in 0..5 {
            values[order[y] * 5 + order[x]] = 10 * y + x;
        }
    }
    #[teams_distribute(independent)]
    for y in 0..5 {
        let row = order[y];
        #[parallel_for]
        for x in 0..5 {
            values[row * 5 + x] += y;
        }
    }
    values
}

#[case(parallel)]
fn elements_that_own_memory() -> Vec<String> {
    let (order, mut names) = (shuffled(30), vec![String::new(); 30]);
    #[parallel_for(independent)]
    for (i, &to) in order.iter().enumerate() {
        names[to].push_str(&i.to_string());
    }
    names
}

#[case]
fn compaction_and_expansion() -> impl Debug {
    let (counts, mut odd, mut copies) = (shuffled(3000), vec![0; 3000], vec![0; 3000]);
    let (mut kept, mut made) = (0, 0);
    #[parallel_for(scan(+: kept, made))]
    for &count in &counts {
        if count % 2 == 1 {
            odd[kept] = count;
            kept += 1;
        }
        for copy in 0..count % 3 {
            copies[made + copy] = count;
        }
        made += count % 3;
    }
    (odd, copies, kept, made)
}

/// Iteration `i` reads `values[from[i]]`, and writes `values[to[i]]` if there is such an element.
#[target]
fn pass_on(values: &mut [u32], from: &[usize], to: &[usize]) {
    #[parallel_for(independent)]
    for i in 0..from.len() {
        let value = values[from[i]];
        if to[i] < values.len() {
            values[to[i]] = value + 1;
        }
    }
}

#[scenario]
fn a_conflict_names_the_element_and_two_iterations() {
    let conflicts = [
        ([0, 1, 2], [3, 9, 3]),
        ([3, 1, 3], [9, 9, 3]),
        ([3, 1, 3], [3, 9, 9]),
        ([0, 1, 3], [3, 9, 9]),
    ];
    for (from, to) in conflicts {
        assert_panics(&["omp: iterations 0 and 2", "`values[3]`"], || {
            pass_on(&mut [0; 4], &from, &to)
        });
    }
}

#[scenario]
fn random_accesses_panic_exactly_if_they_conflict() {
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..60 {
        let (count, len) = (random.usize(2..70), random.usize(1..2000));
        let from: Vec<_> = (0..count).map(|_| random.usize(..len)).collect();
        let to: Vec<_> = from
            .iter()
            .map(|&it| if random.bool() { it } else { random.usize(..2 * len) })
            .collect();
        let meets =
            |i: usize, j: usize| i != j && to[i] < len && (to[i] == to[j] || to[i] == from[j]);
        let mut values = vec![0; len];
        if (0..count).any(|i| (0..count).any(|j| meets(i, j))) {
            assert_panics(&["omp: iterations"], || pass_on(&mut values, &from, &to));
        } else {
            pass_on(&mut values, &from, &to);
            assert!((0..len).all(|at| values[at] == u32::from(to.contains(&at))));
        }
    }
}

/// Each of these subscripts is one that the host computes before the loop.
#[case]
fn subscripts_that_are_scouted() -> impl Debug {
    let (order, mut values) = (shuffled(64), [const { Vec::new() }; 5]);
    let (narrow, lens) = (Vec::from_iter(order.iter().map(|&it| it as u8)), [3, 0, 2, 0, 1, 4]);
    values.fill(vec![0; 256]);
    let [reversed, mixed, wrapped, rows, segments] = &mut values;
    #[parallel_for(independent)]
    for i in 0..64u32 {
        reversed[(i.reverse_bits() >> 26) as usize] = i;
        mixed[(order[i as usize] ^ 21) << 1 | 1] = i;
        let far = narrow[i as usize].wrapping_mul(37).wrapping_add(200);
        wrapped[usize::from(far)] += i;
        for column in (1..=3).rev() {
            rows[order[i as usize] * 4 + column] = i + column as u32;
        }
    }
    #[parallel_for(independent)]
    for (start, &len) in [7, 7, 2, 0, 0, 10].iter().zip(&lens) {
        for offset in 0..len {
            segments[*start + offset] += 1 + offset as u32;
        }
    }
    values
}

#[target]
fn fill_parts(values: &mut [u32], starts: &[u16], lens: &[u8]) {
    #[parallel_for(independent)]
    for (&start, &len) in starts.iter().zip(lens) {
        // The subscript wraps, so a scout that computed it in `usize` would miss conflicts.
        let start = start as u8 as usize;
        values[start..][..len as usize].fill(1);
    }
}

#[scenario]
fn random_parts_panic_exactly_if_they_overlap() {
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..60 {
        let count = random.usize(2..16);
        let (starts, lens): (Vec<_>, Vec<_>) =
            (0..count).map(|_| (random.u16(..), random.u8(..6))).unzip();
        let (mut values, mut expected) = ([0; 262], [0; 262]);
        for (&start, &len) in starts.iter().zip(&lens) {
            expected[usize::from(start % 256)..][..len.into()].iter_mut().for_each(|it| *it += 1);
        }
        if expected.iter().any(|&it| it > 1) {
            assert_panics(&["omp: iterations"], || fill_parts(&mut values, &starts, &lens));
        } else {
            fill_parts(&mut values, &starts, &lens);
            assert_eq!(values, expected);
        }
    }
}

#[scenario]
fn a_conflict_between_two_threads_shares_is_found() {
    let (len, mut order) = (40_000, shuffled(40_000));
    order[len - 1] = order[0];
    assert_panics(&["omp: iterations 0 and 39999", "`values[0]`"], || {
        pass_on(&mut vec![0; len], &order, &order)
    });
}

#[case]
fn a_literal_has_the_type_that_rustc_infers() -> Vec<u32> {
    let mut values = vec![0; 512];
    #[parallel_for(independent)]
    for i in 0..8 {
        let mask: u8 = 3;
        values[(mask << i) as usize] += 1;
    }
    values
}

#[target]
fn shift_out(values: &mut [u32], bytes: &[u8]) {
    #[parallel_for(independent)]
    for i in 0..bytes.len() {
        values[(bytes[i] | (0xFF << i) >> 4) as usize] += 1;
    }
}

#[scenario]
fn bits_that_a_literal_loses_hide_no_conflict() {
    assert_panics(&["omp: iterations", "`values[15]`"], || shift_out(&mut [0; 256], &[0; 4]));
}

#[case(parallel)]
fn a_macro_declares_a_subscript_again() -> Vec<usize> {
    macro_rules! flip {
        ($name:ident) => {
            let $name = $name ^ 1;
        };
    }
    let (order, mut values) = (shuffled(10), vec![0; 10]);
    #[parallel_for(independent)]
    for i in 0..10 {
        let place = order[i];
        flip!(place);
        values[place] = i;
    }
    values
}

#[case(panics)]
fn a_tail_is_checked_before_its_subscript_is_computed() -> Vec<u32> {
    let (starts, lens, mut values) = (vec![0, 9], vec![1], vec![0; 4]);
    #[parallel_for(independent)]
    for i in 0..2 {
        values[starts[i]..][..lens[i]].fill(1);
    }
    values
}

#[case]
fn items_of_a_collapsed_array_in_a_subscript() -> Vec<usize> {
    let mut values = vec![0; 20];
    #[parallel_for(collapse(2), independent)]
    for i in 0..10 {
        for side in [true, false] {
            values[2 * i + side as usize] = i;
        }
    }
    values
}

#[target]
fn fill_with_stride(values: &mut [usize], stride: usize) {
    #[parallel_for(independent)]
    for i in 0..2 {
        values[i * stride..i * stride + 3].fill(i);
    }
}

#[scenario]
fn an_affine_conflict_is_a_panic_too() {
    assert_panics(&["omp: iterations 0 and 1", "`values[2]`"], || fill_with_stride(&mut [9; 5], 2));
}
