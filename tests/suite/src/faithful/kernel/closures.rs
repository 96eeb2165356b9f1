//! A closure without `move` keeps what Rust's has captured.

use super::{each, refused};
use omp::prelude::*;
use omp_suite_macros::case;

#[declare_target]
fn pop(rest: &mut &[u32]) -> u32 {
    let head = || rest[0];
    *rest = &rest[1..];
    head()
}

#[declare_target]
fn replaced<T>(mut old: T, new: T) -> (T, T) {
    let taken = || old;
    old = new;
    (taken(), old)
}

each! {
    #[case]
    fn a_closure_sees_no_later_value_of_what_it_took(i in 2) -> [u32; 4] {
        let values = [3, 9, 4, i as u32];
        let mut rest = &values[..];
        let mut kept = None;
        for row in values.chunks(2) {
            if row[0] == 3 {
                kept = Some((0..2).map(|j| row[j]));
            }
        }
        [pop(&mut rest), rest[0], replaced(values[0], 9).0, kept.unwrap().sum()]
    }
}

#[declare_target]
fn twice<F: FnOnce() -> u32 + Copy>(next: F) -> u32 {
    next() * 100 + next()
}

#[declare_target]
fn with<G: FnMut(), F: Fn(G) -> u32>(outer: F, inner: G) -> u32 {
    outer(inner)
}

#[declare_target]
fn call(mut work: impl FnMut()) {
    work();
}

refused! {
    a_closure_that_each_call_copies: { let mut count = 3; twice(move || { count += 1; count }) } => 404;
    a_closure_that_repoints_what_its_caller_took: { let mut it = &3; with(|inner| { call(inner); *it }, || it = &9) } => 3;
}
