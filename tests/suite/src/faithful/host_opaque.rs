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
    for (way, answer) in ANSWERS.iter().enumerate() {
        let mut values = vec![1; 4];
        #[target_data(map(tofrom: values))]
        {
            add(&mut values, 1);
            assert_refused_if_stale(|| assert_eq!(read_whole(way, &mut values), *answer));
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

fn label(values: &[u32]) -> (&'static [u8], usize) {
    (b"n", values.len())
}

fn positions(values: &[u32]) -> impl Iterator<Item = usize> + use<> {
    (0..values.len()).map(|position| 2 * position)
}

#[target]
fn bump_halves(values: &mut [u32]) {
    let parts = halves(values);
    add(parts.0, 1);
}

#[case]
fn a_borrow_that_is_over_or_of_another_type_refuses_nothing() -> impl Debug {
    let (mut values, mut others) = (vec![1; 4], vec![7; 4]);
    #[target_data(map(tofrom: values))]
    {
        add(&mut values, 1);
        bump_halves(&mut values);
        let ((front, back), total) = (ends(&values), even(&values).sum::<u32>());
        let (labelled, numbers) = (label(&values), positions(&values));
        let (least, _) = numbers.size_hint();
        let rest = format!("{labelled:?} {}", least + numbers.sum::<usize>());
        (front + back + total, rest, [1, 6].map(|way| read_whole(way, &mut others)))
    }
}

#[target]
fn pair_after_another(stale: &[u32], current: &mut [u32]) -> String {
    let (front, back) = ends(stale);
    let (pair, sum) = (ends(current), front + back);
    let text = format!("{pair:?} {sum}");
    let parts = halves(current);
    format!("{text} {parts:?}")
}

#[case]
fn a_pair_that_was_taken_apart_refuses_no_other() -> impl Debug {
    let mut values = vec![1; 4];
    #[target_data(map(tofrom: values))]
    {
        bump_halves(&mut values);
        pair_after_another(&values, &mut [7; 4])
    }
}

struct Handle(u64);

impl Handle {
    fn as_ptr(&self) -> u64 {
        self.0
    }
}

fn addr_eq(a: u64, b: u64) -> bool {
    a == b
}

#[case]
fn the_users_namesakes_of_pointer_functions() -> impl Debug {
    let (mut values, handles) = (vec![1; 4], [Handle(3), Handle(4)]);
    add(&mut values, 1);
    let [a, b] = &handles;
    (values, a.as_ptr() as usize, a.as_ptr() == b.as_ptr(), addr_eq(a.0, 3))
}
