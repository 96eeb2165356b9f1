//! Other ways to write a loop's items, its reductions and its lengths.

use omp::prelude::*;
use omp_suite_macros::case;
use std::cmp::{self, min};
use std::slice::{Chunks, Windows};

struct Image(Vec<u32>);

impl Image {
    fn rows(&self) -> Chunks<'_, u32> {
        self.0.chunks(3)
    }

    fn pairs(&self) -> Windows<'_, u32> {
        self.0.windows(2)
    }
}

#[case]
fn a_method_returns_the_pieces() -> (Vec<u32>, u32) {
    let (image, mut sums, mut rises) = (Image((0..8).map(|i| i * i % 7).collect()), vec![0; 4], 0);
    #[parallel_for]
    for (sum, row) in sums.iter_mut().zip(image.rows()) {
        *sum = row.iter().sum();
    }
    #[parallel_for(reduction(+: rises))]
    for pair in image.pairs() {
        rises += u32::from(pair[0] < pair[1]);
    }
    (sums, rises)
}

#[case]
fn pieces_of_a_present_array_are_current() -> Vec<u32> {
    let (mut image, mut sums) = (Image(vec![0; 8]), vec![0; 3]);
    #[target_data(map(tofrom: image.0))]
    {
        #[parallel_for]
        for (i, pixel) in image.0.iter_mut().enumerate() {
            *pixel = i as u32;
        }
        #[parallel_for]
        for (sum, row) in sums.iter_mut().zip(image.rows()) {
            *sum = row.iter().sum();
        }
    }
    sums
}

#[case]
fn extremes_are_called_by_path_or_on_the_operand() -> (f64, f64, u32, (u32, usize), [u32; 2]) {
    let values = [4u32, 9, 2, 7, 2];
    let (mut most, mut least, mut largest) = (0.0, 9.0, 0);
    let (mut first, mut by_parity) = ((u32::MAX, 0), [0; 2]);
    #[parallel_for(reduction(max: most, largest, by_parity), reduction(min: least, first))]
    for (i, &value) in values.iter().enumerate() {
        most = f64::max(most, value.into());
        least = f64::from(value).min(least);
        largest = cmp::max(value, largest);
        first = min(first, (value, i));
        by_parity[i % 2] = u32::max(by_parity[i % 2], value);
    }
    (most, least, largest, first, by_parity)
}

#[case]
fn a_struct_in_a_reduction_stands_for_its_fields() -> (u32, f64, [u32; 3]) {
    struct Tally {
        odd: u32,
        weight: f64,
        total: f64,
        counts: [u32; 3],
    }
    let mut tally = Tally { odd: 1, weight: 0.5, total: 0.0, counts: [0; 3] };
    #[parallel_for(reduction(+: tally))]
    for i in 0..20 {
        match i % 2 {
            0 => tally.total += tally.weight,
            _ => tally.odd += 1,
        }
        tally.counts[i % 3] += 1;
    }
    (tally.odd, tally.total, tally.counts)
}

#[case]
fn a_loop_takes_the_length_of_any_array() -> Vec<usize> {
    let (names, none) = (vec![String::new(); 3], <[String; 0]>::default());
    let (some, mut results) = (&names[1..], vec![0; 4]);
    #[parallel_for]
    for (i, result) in results.iter_mut().enumerate() {
        *result = i * names.len() + (*some).len() + usize::from(none.is_empty());
    }
    results
}

#[parallel]
fn sum_rows_on_the_host(image: &Image, sums: &mut [u32]) {
    #[parallel_for]
    for (sum, row) in sums.iter_mut().zip(image.rows()) {
        *sum += row.iter().sum::<u32>();
    }
}

#[case(uses_host)]
fn host_threads_get_current_pieces() -> Vec<u32> {
    let (mut image, mut sums) = (Image(vec![0; 8]), vec![0; 3]);
    #[target_data(map(tofrom: image.0))]
    for round in 0..2 {
        #[parallel_for]
        for (i, pixel) in image.0.iter_mut().enumerate() {
            *pixel += round + i as u32;
        }
        sum_rows_on_the_host(&image, &mut sums);
    }
    sums
}

#[declare_target]
fn is_odd(value: &u64) -> bool {
    value % 2 == 1
}

#[case]
fn lazy_adaptors_in_the_for_line() -> impl std::fmt::Debug {
    let (source, scale) = (Vec::from_iter((0..300u32).map(|it| it * it % 17)), 3);
    let (mut sum, mut marks, mut values) = (0, vec![0; 600], source.clone());
    #[parallel_for(reduction(+: sum))]
    for value in source.iter().copied().map(u64::from).filter(is_odd).map(|it| it * scale) {
        sum += value;
    }
    #[parallel_for]
    for (at, &value) in source.iter().enumerate().filter(|&(at, &it)| at % 3 == 0 && it > 2) {
        marks[at] = value;
    }
    #[parallel_for]
    for at in (0..300).filter(|at| source[*at] == 4).map(|at| 2 * at + 1) {
        marks[at] += 100;
    }
    #[parallel_for]
    for value in values.iter_mut().filter(|it| **it > 8) {
        *value -= 8;
    }
    #[parallel_for(reduction(+: sum))]
    for gap in source.windows(2).filter_map(|pair| pair[1].checked_sub(pair[0])) {
        sum += u64::from(gap);
    }
    (sum, marks, values)
}

#[case]
fn flags_that_are_assigned() -> impl std::fmt::Debug {
    let (mut has_seven, mut has_twenty, mut is_small, mut seen) = (false, false, true, [false; 20]);
    #[parallel_for(reduction(||: has_seven, has_twenty), reduction(&&: is_small), reduction(|: seen))]
    for at in 0..500 {
        let value = at * at % 19;
        seen[value] = true;
        match value {
            7 => has_seven = true,
            20 => has_twenty = true,
            17.. => is_small = false,
            _ => {}
        }
    }
    (has_seven, has_twenty, is_small, seen)
}

#[case]
fn an_extreme_is_called_on_a_reference() -> f64 {
    let (values, mut most) = ([1.0f64, 3.0, 2.0], 0.0);
    #[parallel_for(reduction(max: most))]
    for value in values.iter() {
        most = value.max(most);
    }
    most
}
