//! A pattern reads current values, wherever in a plain function's result they lie.

#![expect(non_snake_case, reason = "such a variable looks like a constant")]

use crate::data::{add, assert_refused_if_stale};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

fn find(values: &[u32], i: usize) -> Result<&u32, usize> {
    values.get(i).ok_or(i)
}

fn numbered(values: &[u32]) -> impl Iterator<Item = (usize, &u32)> {
    values.iter().enumerate()
}

fn ends(values: &[u32]) -> (&u32, (u8, &u32)) {
    (&values[0], (0, &values[values.len() - 1]))
}

#[case]
fn guards_literals_and_chains_read_current_values() -> Vec<u32> {
    let (mut values, mut seen) = (vec![1, 2, 3], Vec::new());
    #[target_data(map(tofrom: values))]
    {
        add(&mut values, 10);
        match find(&values, 0) {
            Ok(x) if *x > 5 => seen.push(1),
            _ => seen.push(0),
        }
        add(&mut values, 10);
        if let Ok(&x) = find(&values, 0) {
            seen.push(x);
        }
        add(&mut values, 10);
        seen.push(matches!(find(&values, 0), Ok(31)).into());
        add(&mut values, 10);
        if let Ok(x) = find(&values, 0)
            && let Ok(y) = find(&values, 1)
            && *y > 40
        {
            seen.extend([*x, *y]);
        }
        add(&mut values, 10);
        let (X, (_, &y)) = ends(&values);
        seen.extend([*X, y]);
        add(&mut values, 10);
        for (i, &x) in numbered(&values) {
            seen.push(i as u32 + x);
        }
        add(&mut values, 10);
        seen.push(numbered(&values).map(|(_, &x)| x).sum());
    }
    seen
}

#[derive(Clone, Copy)]
struct Inline {
    values: [u32; 2],
    count: u32,
}

#[target]
fn copied(way: usize, inline: &Inline) -> u32 {
    match way {
        0 => {
            let Inline { values, .. } = *inline;
            values[0]
        }
        1 => Inline { count: 2, ..*inline }.values[0],
        _ => {
            let found = find(&inline.values, 0);
            if let Ok(&x) = found { x } else { 0 }
        }
    }
}

#[target]
fn count(inline: &Inline) -> u32 {
    let Inline { count, .. } = *inline;
    count
}

#[scenario]
fn what_a_pattern_cant_be_given_is_refused() {
    for way in 0..3 {
        let mut inline = Inline { values: [1; 2], count: 7 };
        #[target_data(map(tofrom: inline.values))]
        {
            add(&mut inline.values, 1);
            assert_eq!(count(&inline), 7);
            assert_refused_if_stale(|| assert_eq!(copied(way, &inline), 2));
        }
    }
}
