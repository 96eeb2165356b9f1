//! References that can't be redirected are never read while they are stale, and those that can keep
//! their addresses.

use crate::data::{add, assert_refused_if_stale};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::ptr;

fn ends(values: &[u32]) -> (&u32, &u32) {
    (&values[0], &values[values.len() - 1])
}

fn three(values: &[u32]) -> (usize, &u32, &[u32]) {
    (0, &values[0], &values[1..])
}

fn first(values: &[u32]) -> Result<&u32, String> {
    values.first().ok_or_else(String::new)
}

fn distinct(values: &[u32]) -> BTreeSet<&u32> {
    values[..1].iter().collect()
}

fn halves(values: &mut [u32]) -> (&mut [u32], &mut [u32]) {
    values.split_at_mut(2)
}

fn even(values: &[u32]) -> impl Iterator<Item = &u32> {
    values.iter().step_by(2)
}

fn numbered(values: &[u32]) -> impl Iterator<Item = (usize, &u32)> {
    values.iter().enumerate()
}

fn skip_one(items: &mut impl Iterator) {
    items.next();
}

#[target]
fn read_whole(way: usize, values: &mut [u32]) -> String {
    match way {
        0 => {
            let pair = ends(values);
            format!("{pair:?}")
        }
        1 => format!("{:?}", three(values)),
        2 => (ends(values) == (&2, &2)).to_string(),
        3 => {
            let found = first(values);
            (found == Ok(&2)).to_string()
        }
        4 => {
            let set = distinct(values);
            format!("{set:?}")
        }
        5 => numbered(values).map(|item| format!("{item:?}")).collect(),
        6 => {
            let items = even(values);
            let (least, _) = items.size_hint();
            (least as u32 + items.sum::<u32>()).to_string()
        }
        7 => {
            let mut items = even(values);
            skip_one(&mut items);
            format!("{:?}", items.copied().collect::<Vec<_>>())
        }
        _ => {
            update_host(values);
            let parts = halves(values);
            add(parts.0, 1);
            format!("{parts:?}")
        }
    }
}

const ANSWERS: [&str; 9] = [
    "(2, 2)",
    "(0, 2, [2, 2, 2])",
    "true",
    "true",
    "{2}",
    "(0, 2)(1, 2)(2, 2)(3, 2)",
    "6",
    "[2]",
    "([3, 3], [2, 2])",
];

#[scenario]
fn stale_references_in_an_opaque_value_are_refused() {
    for way in 0..ANSWERS.len() {
        let mut values = vec![1; 4];
        #[target_data(map(tofrom: values))]
        {
            add(&mut values, 1);
            assert_refused_if_stale(|| assert_eq!(read_whole(way, &mut values), ANSWERS[way]));
        }
    }
}

#[scenario]
fn an_opaque_value_is_read_once_its_own_array_is_current() {
    for (way, answer) in ANSWERS[..8].iter().enumerate() {
        let (mut values, mut scratch) = (vec![1; 4], vec![1; 4]);
        #[target_data(map(tofrom: values, scratch))]
        {
            add(&mut values, 1);
            add(&mut scratch, 1);
            update_host(&mut values);
            assert_eq!(read_whole(way, &mut values), *answer);
        }
    }
}

#[case]
fn an_opaque_value_that_is_taken_apart() -> impl Debug {
    let mut values = vec![1; 4];
    #[target_data(map(tofrom: values))]
    {
        add(&mut values, 1);
        let (parts, mut items) = (three(&values), even(&values));
        skip_one(&mut items);
        let rest = items.map(|item| *item).sum::<u32>();
        format!("{:?} {} {:?} {rest}", ends(&values), parts.1, parts.2)
    }
}

#[case]
fn a_reference_into_a_stale_array_has_the_arrays_address() -> impl Debug {
    let mut values = vec![1u32; 4];
    let third = values.as_ptr().wrapping_add(2);
    #[target_data(map(tofrom: values))]
    {
        add(&mut values, 1);
        let found = values.iter().nth(2).unwrap();
        let offset = found as *const u32 as usize - values.as_ptr() as usize;
        let position = values.iter().position(|value| ptr::eq(value, third));
        let is_same =
            [ptr::eq(found, third), ptr::addr_eq(third, found), third == found as *const u32];
        (offset, position, is_same, values.first().is_some_and(|it| values.as_ptr() == it))
    }
}
