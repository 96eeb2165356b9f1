//! `cycle`, `peekable`, and what is left of a slice's iterator.

use omp::prelude::*;
use omp_suite_macros::scenario;
use std::cmp::Ordering;

const DATA: [u32; 6] = [1, 3, 3, 4, 7, 8];

/// A hash that depends on the items' order.
#[declare_target]
fn digest(items: impl Iterator<Item = u32>) -> u32 {
    items.fold(1, |hash: u32, item| hash.wrapping_mul(31).wrapping_add(item))
}

fn sizes() -> impl Iterator<Item = (usize, usize)> {
    (0..=6).flat_map(|len| [0, 1, 2, 5, 6, 13].map(|n| (len, n)))
}

#[declare_target]
fn takes_turns(items: &[u32], turns: usize) -> u32 {
    let (mut ring, mut total) = (items.iter().cycle().skip(2), 0);
    for _ in 0..turns {
        total = total * 2 + ring.next().map_or(0, |it| *it);
    }
    total + digest(ring.skip(turns).take(3).copied())
}

#[scenario]
fn cycles() {
    each_agrees!(sizes(), |(len, n): (usize, usize)| -> u32 {
        [
            digest(DATA[..len].iter().cycle().take(n).copied()),
            digest(DATA[..len].iter().cycle().copied().skip(n).skip(3).take(4)),
            digest(DATA[..len].iter().copied().cycle().skip(10_000 - n).take(20)),
            digest((0..n as u32).zip(DATA[..len].iter().rev().cycle()).map(|(a, b)| a * b)),
            digest((1..=len as u32).cycle().zip(DATA.iter().filter(|it| **it > 1)).map(|it| it.0)),
            digest((0..3).cycle().zip([5, 6].into_iter().cycle()).take(n).map(|(a, b)| a + b)),
            digest((0..len as u32).cycle().map(|it| it * it).skip(n).step_by(2).take(5)),
            DATA[..len].chunks(4).cycle().take(n).count() as u32,
            DATA[..len].iter().cycle().nth(n).map_or(0, |it| *it),
            takes_turns(&DATA[..len], n),
        ]
    });
}

#[declare_target]
fn in_common(a: &[u32], b: &[u32]) -> u32 {
    let (mut a, mut b, mut count) = (a.iter().peekable(), b.iter().peekable(), 0);
    while let (Some(x), Some(y)) = (a.peek(), b.peek()) {
        let order = x.cmp(y);
        count += u32::from(order == Ordering::Equal);
        if order.is_le() {
            a.next();
        }
        if order.is_ge() {
            b.next();
        }
    }
    count + 10 * a.len() as u32 + 100 * digest(b.copied())
}

#[declare_target]
fn run_lengths(items: &[u32]) -> u32 {
    let (mut items, mut lengths) = (items.iter().copied().peekable(), 0);
    while let Some(first) = items.next() {
        lengths = lengths * 4 + 1;
        while items.next_if_eq(&first).is_some() {
            lengths += 1;
        }
    }
    lengths
}

/// The closures must run once for each item that is reached.
#[declare_target]
fn counts_calls(items: &[u32], limit: u32) -> u32 {
    let (mut calls, mut total) = (0, 0);
    let counted = items.iter().map(|it| {
        calls += 1;
        it + calls
    });
    let mut items = counted.filter(|it| it % 5 != 0).peekable();
    while let Some(item) = items.next_if(|it| *it < limit) {
        total += item;
    }
    total += items.peek().copied().unwrap_or(50) + digest(items.take(2));
    total * 8 + calls
}

#[declare_target]
fn rest_after(items: &[u32], steps: usize) -> u32 {
    let (mut items, mut total) = (items.iter(), 0);
    for _ in 0..steps {
        total += items.as_slice().first().map_or(0, |it| *it);
        items.next();
    }
    items.next_back();
    total + digest(items.as_slice().iter().copied())
}

#[scenario]
fn peeks() {
    each_agrees!(sizes(), |(len, n): (usize, usize)| -> u32 {
        [
            in_common(&DATA[..len], &DATA[n % 7..][..(6 - n % 7).min(3)]),
            run_lengths(&DATA[..len]),
            counts_calls(&DATA[..len], n as u32),
            digest((0..len as u32).peekable().zip(&DATA).map(|(a, b)| a * b)),
            (0..len as u32).cycle().skip(n).peekable().peek().map_or(9, |it| *it),
            rest_after(&DATA[..len], n),
        ]
    });
}
