//! What is copied and what is shared, and the order in which operands run.

#![allow(const_item_mutation, reason = "that is what is tested")]

use super::{each, refused};
use omp::prelude::*;
use omp_suite_macros::case;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, DeviceCopy)]
struct Counter(u32);

#[declare_target]
impl Counter {
    fn next(&mut self) -> u32 {
        self.0 += 1;
        self.0
    }
}

const START: Counter = Counter(5);
const TABLE: [u32; 3] = [1, 2, 3];

#[declare_target]
fn add_to_the_first<T: omp::Num>(pair: &mut [T; 2], value: T) {
    let mut k = 0;
    pair[k] += {
        k += 1;
        value
    };
    assert_eq!(k, 1);
}

/// Counts how often it is borrowed with `&mut`.
#[derive(Clone, Copy, DeviceCopy)]
struct Tracked(Counter, u32);

#[declare_target]
impl Index<usize> for Tracked {
    type Output = Counter;

    fn index(&self, _: usize) -> &Counter {
        &self.0
    }
}

#[declare_target]
impl IndexMut<usize> for Tracked {
    fn index_mut(&mut self, _: usize) -> &mut Counter {
        self.1 += 1;
        &mut self.0
    }
}

each! {
    #[case]
    fn an_assignment_takes_a_struct_apart(i in 2) -> (u32, u32) {
        let (count, borrows);
        Tracked(Counter(count), ..) = Tracked(Counter(i as u32), 7);
        Tracked { 1: borrows, .. } = Tracked(START, count + 3);
        (count, borrows)
    }

    #[case]
    fn a_subscript_is_mutable_where_its_use_is(i in 2) -> (u32, u32) {
        let mut tracked = Tracked(Counter(i as u32), 0);
        let first = tracked[0].next() + tracked[0].0;
        let Counter(ref mut count) = tracked[0];
        *count += first;
        let Counter(ref count) = tracked[0];
        (*count, tracked.1)
    }

    #[case]
    fn a_guard_runs_for_each_alternative_that_matches(i in 4) -> (usize, usize) {
        let mut tries = 0;
        let chosen = match ((i, 1), i) {
            ((x, _) | (_, x), 0..=2 | 1..) if { tries = 10 * tries + x + 1; x == 1 } => x,
            _ => 9,
        };
        (chosen, tries)
    }

    #[case]
    fn each_copy_of_a_closure_has_its_own_state(i in 2) -> [usize; 5] {
        let mut n = i;
        let mut counter = move || {
            n += 1;
            n
        };
        let (mut pair, borrowed) = ((counter, Some(counter)), &counter);
        let mut copy = *borrowed;
        let first = [copy() + copy(), pair.0(), pair.1.map_or(0, |mut inner| inner())];
        [first[0], first[1], first[2], counter(), counter()]
    }

    #[case]
    fn each_clone_of_an_iterator_has_its_own_state(i in 3) -> [usize; 2] {
        let mut total = i;
        let running = (1..4).map(move |k| {
            total += k;
            total
        });
        [running.clone().sum(), running.sum()]
    }

    #[case]
    fn a_closure_keeps_what_a_reference_pointed_to(i in 2) -> usize {
        let (first, second) = ([i, 1], [10, 20]);
        let mut chosen = &first;
        let total = || chosen[0] + chosen[1];
        chosen = &second;
        total() + chosen[0]
    }

    #[case]
    fn each_use_of_a_constant_is_a_fresh_copy(i in 3) -> [u32; 3] {
        let changed = &mut TABLE;
        changed[i] = 50;
        TABLE.reverse();
        let [ref mut first, ..] = TABLE;
        *first += 7;
        [changed[0] + TABLE[i], START.next() + START.next(), *first]
    }

    #[case]
    fn the_place_comes_first_unless_the_operands_are_primitives(i in 2) -> [[u32; 2]; 3] {
        let (mut results, mut k, value) = ([[0; 2]; 3], 0, i as u32 + 1);
        add_to_the_first(&mut results[0], value);
        results[1][k] += {
            k += 1;
            &value
        };
        results[2][k] += {
            k -= 1;
            value
        };
        results
    }

    #[case]
    fn extremes_of_references_are_those_references(i in 5) -> [usize; 3] {
        let [mut a, mut b, mut c] = [i, 1, 3];
        *(&mut a).clamp(&mut b, &mut c) += 10;
        *(&mut a).min(&mut c) += 100;
        *Ord::max(&mut b, &mut c) += 1000;
        [a, b, c]
    }
}

#[derive(DeviceView)]
struct Token<T>(T);

#[declare_target]
impl<T> Token<T> {
    fn spend(self) -> T {
        self.0
    }
}

each! {
    #[case]
    fn a_closure_keeps_what_it_has_moved(i in 2) -> u32 {
        let (mut range, mut pair) = (0..5u32, (Token(i as u32), 1));
        let total = || range.sum::<u32>() + 100 * pair.0.spend();
        (range, pair.0) = (0..3, Token(7));
        total() + range.sum::<u32>() + pair.0.spend()
    }

    #[case]
    fn a_closure_keeps_what_it_has_borrowed_through(i in 3) -> u32 {
        let (mut pair, mut seen) = ((&1, &2), 0);
        let first = || *pair.0;
        for _ in 0..i {
            seen = 10 * seen + first();
            std::mem::swap(&mut pair.0, &mut pair.1);
        }
        seen + 100 * pair.0
    }

    #[case]
    fn a_closure_may_be_lent_what_it_has_borrowed_through(i in 2) -> usize {
        let mut number = &1;
        let swap = |slot: &mut &usize| {
            *slot = &7;
            *number + i
        };
        swap(&mut number) + 10 * number
    }

    #[case]
    fn map_copies_its_array_before_its_argument_is_made(i in 2) -> [usize; 2] {
        let mut pair = [i, 2];
        pair.map({
            pair[0] = 9;
            |number| number + pair[0]
        })
    }

    #[case]
    fn a_closure_may_point_a_reference_elsewhere(i in 3) -> usize {
        let numbers = [i, 5];
        let mut rest = &numbers[..];
        let mut advance = || match rest {
            ref mut all if all.len() > 1 => *all = &all[1..],
            _ => {}
        };
        advance();
        rest[0]
    }

    #[case]
    fn a_closure_keeps_a_reference_that_it_is_lent_without_an_ampersand(i in 3) -> [usize; 2] {
        let mut cursor = (&i, 0);
        let redirect = |lent: &mut (&usize, u32)| {
            lent.0 = &7;
            *cursor.0
        };
        let by_method = redirect(cursor.itself());
        let mut pointer = &i;
        let redirect = |lent: &mut &usize| {
            *lent = &7;
            *pointer
        };
        match pointer {
            ref mut lent if by_method < 9 => [by_method, redirect(lent)],
            _ => [0; 2],
        }
    }
}

#[declare_target]
trait Itself {
    fn itself(&mut self) -> &mut Self;
}

#[declare_target]
impl Itself for (&usize, u32) {
    fn itself(&mut self) -> &mut Self {
        self
    }
}

refused! {
    an_iterator_that_is_renewed_on_another_path: {
        let mut rest = (0..3u32).step_by(2);
        if rest.any(|number| number == 9) {
            rest = (0..7).step_by(2);
        }
        rest.sum::<u32>()
    } => 0;
    an_array_that_a_closure_has_moved: {
        let mut token = Token([1, 2]);
        let first = || token.spend()[0];
        token = Token([3, 4]);
        first() + token.spend()[0]
    } => 4;
}
