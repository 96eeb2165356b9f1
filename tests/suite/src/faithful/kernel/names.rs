//! A function or an operator is known by what it is, and not by what it is called.

use super::{each, refused};
use omp::prelude::*;
use omp_suite_macros::case;
use std::cmp::{Ordering, max as min};
use std::ops::Index;

#[derive(Clone, Copy, PartialEq, DeviceCopy)]
enum Rank {
    First,
    Second,
}

impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (*other as u8).partial_cmp(&(*self as u8))
    }
}

#[declare_target]
impl Index<Rank> for [u32] {
    type Output = u32;

    fn index(&self, rank: Rank) -> &u32 {
        &self[rank as usize]
    }
}

#[declare_target]
impl Index<Rank> for Vec<u32> {
    type Output = u32;

    fn index(&self, rank: Rank) -> &u32 {
        &self[self.len() - 1 - rank as usize]
    }
}

#[declare_target]
fn firsts(numbers: &Vec<u32>) -> [u32; 2] {
    [numbers[Rank::First], numbers.as_slice()[Rank::First]]
}

#[case]
fn a_vector_has_its_own_index() -> [[u32; 2]; 1] {
    let (numbers, mut results) = (vec![1, 2, 3], [[0; 2]]);
    #[parallel_for]
    for result in &mut results {
        *result = firsts(&numbers);
    }
    results
}

each! {
    #[case]
    fn clone_may_be_called_by_path(i in 2) -> usize {
        Clone::clone(&i)
    }
}

refused! {
    a_function_of_std_under_another_name: min(1, 2) => 2;
    a_range_with_an_order_of_its_own: u32::from((Rank::First..Rank::Second).is_empty()) => 1;
    a_function_that_shadows_another_in_its_function: {
        #[declare_target]
        fn number() -> u32 { 1 }
        number() + { fn number() -> u32 { 2 } number() }
    } => 3;
}
