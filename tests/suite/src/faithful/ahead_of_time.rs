//! What the host evaluates ahead of time is judged by its types, which the spelling may hide.

use crate::case::assert_panics;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::ops::{Deref, Index};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Enough iterations for the host to take two passes.
const LONG: usize = 40_000;

#[case]
fn a_local_changes_through_what_its_method_gave() -> u32 {
    let mut total = 0;
    #[parallel_for(scan(+: total))]
    for i in 0..LONG as u32 {
        let mut pair = [1, i];
        let both = pair.as_mut_slice();
        both[1] = 7;
        total += pair[1];
    }
    total
}

#[declare_target]
fn trailing_zeros(mut number: u32) -> u32 {
    let mut zeros = 0u32;
    while number & 1 == 0 {
        (number, zeros) = (number >> 1, zeros.wrapping_add(1));
    }
    zeros
}

#[scenario]
fn an_assertion_keeps_a_contribution_from_looping_for_ever() {
    #[target]
    fn zeros() -> u32 {
        let mut total = 0;
        #[parallel_for(scan(+: total))]
        for i in 0..LONG as u32 {
            assert!(i != 0, "no end of zeros");
            total += trailing_zeros(i);
        }
        total
    }
    assert_panics(&["no end of zeros"], zeros);
}

#[case]
fn code_whose_types_come_from_its_statement() -> (u64, bool) {
    let (mut total, mut any) = (0, false);
    #[parallel_for(scan(+: total), reduction(||: any))]
    for i in 0..100u32 {
        let (wide, mut bonus) = (i.into(), None);
        if i > 3 {
            bonus = Some(2);
        }
        let size: u64 = if i > 50 { wide } else { 1 };
        total += size + bonus.unwrap_or(0);
        any = any || i == Default::default();
    }
    (total, any)
}

/// Counts its uses as a subscript, as a pointer and as a divisor.
#[derive(Clone, Copy)]
struct Counted<'a>(&'a AtomicUsize);

impl Counted<'_> {
    fn one(self) -> &'static u32 {
        self.0.fetch_add(1, Relaxed);
        &1
    }
}

impl Index<Counted<'_>> for Vec<u32> {
    type Output = u32;

    fn index(&self, subscript: Counted<'_>) -> &u32 {
        subscript.one()
    }
}

impl Deref for Counted<'_> {
    type Target = u32;

    fn deref(&self) -> &u32 {
        self.one()
    }
}

trait Multiple {
    #[expect(clippy::wrong_self_convention, reason = "it looks like std's method")]
    fn is_multiple_of(self, divisor: Counted<'_>) -> bool;
}

impl Multiple for i32 {
    fn is_multiple_of(self, divisor: Counted<'_>) -> bool {
        *divisor.one() == 1
    }
}

#[scenario(parallel)]
fn a_programs_own_subscripts_coercions_and_methods_run_once() {
    #[parallel]
    fn run(counted: Counted<'_>) -> u32 {
        let (table, mut total) = (Vec::from([0u32]), 0);
        #[parallel_for(scan(+: total))]
        for _ in 0..LONG {
            total += table[counted];
        }
        #[parallel_for(scan(+: total))]
        for _ in 0..LONG {
            let size: &u32 = &counted;
            total += *size;
        }
        #[parallel_for(scan(+: total))]
        for i in 0..LONG as i32 {
            total += i.is_multiple_of(counted) as u32;
        }
        total
    }
    let uses = AtomicUsize::new(0);
    assert_eq!([run(Counted(&uses)) as usize, uses.into_inner()], [3 * LONG; 2]);
}
