//! Outputs that are larger than the caches, and so are written with streaming stores.

use crate::on_host;
use omp::prelude::*;
use omp_backend::thresholds::{self, Crossing};
use omp_host::Bypass;
use omp_test_tools as tools;
use std::ops::{Deref, DerefMut};

/// More than the caches of most machines.
const LARGE: usize = 144 << 20;
const SMALL: usize = 1 << 20;

/// Runs `case` on arrays of about the given bytes, and checks whether it streamed any store.
///
/// Streaming is counted only once the thresholds are lowered, which is for a whole process. So
/// this process runs the case at its real size, and a child runs a small one and counts.
fn check(should_stream: bool, case: impl Fn(usize)) {
    if tools::in_child().is_none() {
        case(LARGE);
        print!("{}", tools::passes(&mut tools::rerun("")));
        return;
    }
    thresholds::lower();
    case(SMALL);
    let can_stream = Bypass::new().is_some() && Bypass::pays(u64::MAX, 2);
    if !can_stream {
        println!("this CPU never streams, so only the values were checked");
    }
    let streamed = thresholds::crossings().iter().any(|(it, _)| *it == Crossing::Streamed);
    assert_eq!(streamed, should_stream && can_stream);
}

#[target]
fn fill_inside(wide: &mut [[u64; 7]], narrow: &mut [u8], rows: usize, columns: usize) {
    #[parallel_for(collapse(2), num_threads(2))]
    for y in (0..rows).rev() {
        for x in 3..columns - 2 {
            let at = y * columns + x;
            wide[at] = [at as u64; 7];
            narrow[at + 1] = at as u8;
        }
    }
}

#[test]
fn two_outputs_with_gaps_between_their_rows() {
    check(true, |bytes| {
        let columns = 5003;
        let rows = bytes / 56 / columns;
        let (mut wide, mut narrow) = (vec![[1; 7]; rows * columns], vec![1; rows * columns + 1]);
        on_host(|| fill_inside(&mut wide, &mut narrow, rows, columns));
        for (at, pair) in wide.into_iter().zip(&narrow[1..]).enumerate() {
            let value = if (3..columns - 2).contains(&(at % columns)) { at } else { 1 };
            assert_eq!(pair, ([value as u64; 7], &(value as u8)), "{at}");
        }
    });
}

#[target]
fn fill_narrow_and_wide(narrow: &mut [u8], wide: &mut [[u64; 8]]) {
    #[parallel_for(num_threads(2))]
    for i in 0..wide.len() {
        narrow[i] = i as u8;
        wide[i] = [i as u64; 8];
    }
}

/// A buffer of the second output holds fewer elements than a cache line of the first.
#[test]
fn a_narrow_output_before_a_wide_one() {
    check(true, |bytes| {
        let len = bytes / 64;
        let (mut narrow, mut wide) = (vec![0; len + 64], vec![[0; 8]; len]);
        let start = narrow.as_ptr().align_offset(64).wrapping_add(41) % 64;
        on_host(|| fill_narrow_and_wide(&mut narrow[start..], &mut wide));
        assert!((0..len).all(|i| narrow[start + i] == i as u8 && wide[i] == [i as u64; 8]));
    });
}

#[target]
fn running_totals(out: &mut [[u64; 8]]) -> (u64, u64) {
    let (mut total, mut count) = (5, 2);
    #[parallel_for(scan(+: total), reduction(+: count), num_threads(2))]
    for i in 0..out.len() {
        out[i] = [total; 8];
        total += i as u64;
        count += 1;
    }
    (total, count)
}

#[test]
fn a_scan_of_several_rounds() {
    check(true, |bytes| {
        let len = bytes / 64 + 1;
        let (mut out, before) = (vec![[0; 8]; len], |i: usize| 5 + (i * i - i) as u64 / 2);
        assert_eq!(on_host(|| running_totals(&mut out)), (before(len), len as u64 + 2));
        assert_eq!((0..len).find(|&i| out[i] != [before(i); 8]), None);
    });
}

/// An element whose `Deref` reaches only a part of it, and that points at something.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: u64,
    rest: [&'a u64; 7],
}

impl Deref for Line<'_> {
    type Target = u64;

    fn deref(&self) -> &u64 {
        &self.number
    }
}

impl DerefMut for Line<'_> {
    fn deref_mut(&mut self) -> &mut u64 {
        &mut self.number
    }
}

#[parallel]
fn read_or_partly_replace(bytes: usize) {
    macro_rules! successor {
        ($line:expr) => {
            Line { number: $line.number + 1, ..$line }
        };
    }
    let mut lines = vec![Line { number: 0, rest: [&7; 7] }; bytes / 64];
    #[parallel_for(num_threads(2))]
    for i in 0..lines.len() {
        let number: &mut u64 = &mut lines[i];
        *number = 1;
    }
    #[parallel_for(num_threads(2))]
    for line in lines.iter_mut() {
        **line = 2;
    }
    #[parallel_for(num_threads(2))]
    for line in lines.iter_mut() {
        *line = successor!(*line);
    }
    assert!(lines.iter().all(|line| line.number == 3 && line.rest == [&7; 7]));
}

#[test]
fn an_element_that_is_read_or_partly_replaced_is_not_streamed() {
    check(false, read_or_partly_replace);
}
