//! Host code doesn't mistake a type or a method for another of the same name.

use crate::data::add;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::any::type_name_of_val;
use std::fmt::Debug;
use std::panic::AssertUnwindSafe;

fn all<T>(values: &[T]) -> &[T] {
    values
}

#[target]
fn start_of<T>(values: &[T]) -> usize {
    let list = [all(values)];
    list[0].as_ptr().addr()
}

/// If the small cells had the size of the large ones, they would run far beyond their array.
#[scenario]
fn structs_of_one_name() {
    #[repr(C)]
    struct Neighbours<S, L> {
        small: [S; 4096],
        large: [L; 2],
    }

    let small = {
        #[derive(Clone, Copy)]
        struct Cell(#[expect(dead_code, reason = "it only takes up a byte")] u8);
        [Cell(1); 4096]
    };
    {
        #[derive(Clone, Copy, DeviceCopy)]
        struct Cell([u32; 256]);

        let mut both = Neighbours { small, large: [Cell([0; 256]); 2] };
        assert_eq!(type_name_of_val(&both.small[0]), type_name_of_val(&both.large[0]));
        let (small, large) = (&both.small[..], &mut both.large[..]);
        #[target_data(map(tofrom: large))]
        {
            #[parallel_for]
            for cell in large.iter_mut() {
                cell.0[0] += 1;
            }
            match omp::catch(AssertUnwindSafe(|| start_of(small))) {
                Ok(start) => assert_eq!(start, small.as_ptr().addr()),
                Err(refusal) => assert!(refusal.to_string().contains("`update_host`")),
            }
        }
    }
}

#[target]
fn lend_briefly<T>(values: &mut [T]) -> usize {
    let list = [values];
    list.len()
}

/// A loan of the small cells, at the size of the large ones, would free the mirror of those.
#[scenario]
fn a_namesake_leaves_a_neighbours_mirror() {
    #[repr(C)]
    struct Neighbours<S, L> {
        small: [S; 4096],
        large: [L; 2],
    }

    let small = {
        #[derive(Clone, Copy)]
        struct Cell(#[expect(dead_code, reason = "it only takes up a byte")] u8);
        [Cell(1); 4096]
    };
    {
        #[derive(Clone, Copy, DeviceCopy)]
        struct Cell([u32; 256]);

        let mut both = Neighbours { small, large: [Cell([0; 256]); 2] };
        let (small, large) = (&mut both.small[..5], &mut both.large[..]);
        #[target_data(map(tofrom: large))]
        {
            // The guessed range ends with the first large cell, which stays current.
            #[parallel_for]
            for i in 1..2 {
                large[i].0[0] += 1;
            }
            let kept = [all(large)];
            let outcome = omp::catch(AssertUnwindSafe(|| lend_briefly(small)));
            assert_eq!(outcome.is_ok(), omp::default_device().is_host());
            assert_eq!([kept[0][0].0[0], kept[0][1].0[0]], [0, 1]);
        }
    }
}

fn all_mut<T>(values: &mut [T]) -> &mut [T] {
    values
}

/// The size of these cells is not certain either, since their first one is not mapped.
#[case]
fn a_loan_of_a_partly_mapped_array_after_an_update() -> impl Debug {
    #[derive(Clone, Copy, Debug, DeviceCopy)]
    struct Cell(u32);

    let (mut cells, mut seen) = (vec![Cell(1); 4], Vec::new());
    #[target_data(map(tofrom: cells[1..]))]
    {
        for _ in 0..2 {
            let rest = &mut cells[1..];
            #[parallel_for]
            for cell in rest.iter_mut() {
                cell.0 += 10;
            }
            seen.push(cells[1..].iter().map(|cell| cell.0).sum::<u32>());
            update_host(&mut cells[1..]);
            let list = [all_mut(&mut cells)];
            list[0][2].0 += 100;
        }
    }
    (cells, seen)
}

struct Span<'a>(&'a mut [u32]);

impl Span<'_> {
    fn split_at(self, middle: usize) -> (Self, Self) {
        let (left, right) = self.0.split_at_mut(middle);
        (Span(left), Span(right))
    }

    #[target]
    fn left(self) -> Self {
        self.split_at(2).0
    }
}

#[target]
fn second(span: Span<'_>) -> u32 {
    span.split_at(1).1.0[0]
}

#[case]
fn splitting_by_value() -> impl Debug {
    let (mut values, mut seen) = (vec![1, 2, 3], Vec::new());
    #[target_data(map(tofrom: values))]
    {
        add(&mut values, 10);
        seen.push(second(Span(&mut values)));
        add(&mut values, 10);
        seen.push(Span(&mut values).left().0[1]);
        add(&mut values, 10);
        let span = Span(&mut values);
        span.split_at(1).0.0[0] += 1;
    }
    (values, seen)
}

fn odd(values: &[u32]) -> impl Iterator<Item = &u32> {
    values.iter().step_by(2)
}

#[case]
fn iterators_under_other_names() -> impl Debug {
    let (mut values, mut sums) = (vec![1, 2, 3], Vec::<u32>::new());
    #[target_data(map(tofrom: values))]
    {
        add(&mut values, 10);
        {
            let boxed: Box<dyn Iterator<Item = &u32>> = Box::new(odd(&values));
            sums.push(boxed.sum());
        }
        add(&mut values, 10);
        let made = odd(&values);
        let moved = made;
        sums.push(moved.sum());
    }
    sums
}
