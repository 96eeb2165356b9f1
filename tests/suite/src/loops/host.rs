//! `#[parallel]`, whose loops hold any thread-safe Rust.

use omp_suite_macros::{case, scenario};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Debug, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

#[case(parallel)]
fn strings_and_macros() -> impl Debug {
    macro_rules! twice {
        ($value:expr) => {
            $value * 2
        };
    }
    let (mut names, prefix, width) = (vec![String::from("old"); 200], String::from("row"), 4);
    let mut lengths = vec![0; 200];
    #[parallel_for]
    for i in 0..names.len() {
        names[i] = format!("{prefix} {:width$}", twice!(i));
        names[i].push('!');
        write!(names[i], " of {}", prefix.len()).unwrap();
        lengths[i] = names[i].len();
        assert!(names[i].starts_with(&prefix), "{} is wrong", names[i]);
    }
    (names, lengths)
}

#[case(parallel)]
fn vectors_of_vectors() -> impl Debug {
    let mut rows: Vec<Vec<usize>> = (0..60).map(|n| (0..n).rev().collect()).collect();
    let (mut square, mut total) = (vec![vec![0; 9]; 9], 0);
    #[parallel_for(reduction(+: total))]
    for i in 0..rows.len() {
        rows[i].sort_unstable();
        rows[i].push(i);
        for j in 0..rows[i].len() {
            rows[i][j] *= 3;
        }
        total += rows[i].iter().sum::<usize>();
    }
    #[parallel_for]
    for (i, row) in square.iter_mut().enumerate() {
        row.extend_from_slice(&rows[i]);
    }
    (rows, square, total)
}

#[case(parallel)]
fn closures_maps_and_trait_objects() -> impl Debug {
    let known: BTreeMap<_, _> = (0..50usize).map(|i| (i, i.to_string())).collect();
    let (offset, pointer): (usize, fn(usize) -> usize) = (3, |x| x / 2);
    let (shift, boxed): (_, Box<dyn Fn(usize) -> usize + Sync>) =
        (|x| x + offset, Box::new(|x| x * x));
    let mut found: Vec<Option<Box<str>>> = vec![None; 40];
    #[parallel_for]
    for i in 0..40 {
        found[i] =
            known.get(&pointer(boxed(shift(i)))).map(|text| [text, &*known[&i]].concat().into());
    }
    found
}

#[case(parallel)]
fn atomics_and_locks_take_any_index() -> impl Debug {
    let counts: Vec<_> = (0..7).map(|_| AtomicUsize::new(0)).collect();
    let (total, seen) = (AtomicUsize::new(0), Mutex::new(BTreeSet::new()));
    #[parallel_for]
    for i in 0..5000usize {
        counts[i * i % 7].fetch_add(1, Ordering::Relaxed);
        total.fetch_add(i, Ordering::Relaxed);
        seen.lock().unwrap().insert(i % 13);
    }
    (counts, total, seen)
}

#[case(parallel)]
fn a_loop_in_a_loop_does_not_deadlock() -> Vec<u64> {
    use omp::parallel;

    #[parallel]
    fn triangle(n: u64) -> u64 {
        let mut sum = 0;
        #[parallel_for(reduction(+: sum))]
        for i in 0..n {
            sum += i;
        }
        sum
    }
    let mut sums = vec![0; 100];
    #[parallel_for]
    for i in 0..100 {
        sums[i] = triangle(i as u64 * 50);
    }
    sums
}

#[scenario(parallel)]
fn if_false_runs_in_order_on_the_calling_thread() {
    let (order, caller) = (Mutex::new(Vec::new()), std::thread::current().id());
    #[parallel_for(if(false))]
    for i in 0..3000 {
        order.lock().unwrap().push((i, std::thread::current().id()));
    }
    assert!(order.into_inner().unwrap().into_iter().eq((0..3000).map(|i| (i, caller))));
}

#[case(parallel, panics)]
fn the_lowest_iteration_gives_the_panic() {
    let texts: Vec<_> = (0..4000).map(|i| if i % 1000 == 999 { "x" } else { "1" }).collect();
    let mut numbers = vec![0u8; 4000];
    #[parallel_for]
    for i in 0..4000 {
        numbers[i] = texts[i].parse().unwrap_or_else(|error| panic!("line {i}: {error}"));
    }
}
