//! The methods of slices, iterators and integers that search, sort, split and step.

#![expect(clippy::manual_repeat_n, clippy::unnecessary_sort_by, reason = "each form is tested")]

use super::compare::pairs;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::cmp::Reverse;
use std::fmt::Debug;
use std::iter;

const SORTED: [u8; 8] = [0, 1, 1, 1, 4, 4, 6, 9];

fn sizes() -> Vec<(usize, usize)> {
    pairs(&[0, 1, 2, 5, 8], &[0, 1, 2, 4, 5, 9])
}

/// A number that tells the items and their order.
#[declare_target]
fn digest(items: impl Iterator<Item = u8>) -> usize {
    items.fold(1, |digest, item| (11 * digest + usize::from(item)) % 1_000_003)
}

#[declare_target]
fn of(items: &[u8]) -> usize {
    digest(items.iter().copied())
}

#[scenario]
fn slices_are_searched_and_split() {
    each_agrees!(sizes(), |(n, k): (usize, usize)| -> Option<(usize, usize)> {
        [
            Some(SORTED[..n].binary_search(&(k as u8)).map_or_else(|at| (0, at), |at| (1, at))),
            SORTED[..n].binary_search_by(|it| usize::from(*it).cmp(&k)).ok().zip(Some(0)),
            SORTED[..n].binary_search_by_key(&k, |&it| usize::from(it / 2)).err().zip(Some(0)),
            Some((SORTED[..n].partition_point(|&it| usize::from(it) < k), 0)),
            Some((
                SORTED[..n].starts_with(&SORTED[..k]).into(),
                SORTED[..n].ends_with(&[1, 4][..k % 3]).into(),
            )),
            Some((
                SORTED[..n].is_sorted_by(|a, b| a < b).into(),
                SORTED[..n].is_sorted_by_key(|it| it % 5).into(),
            )),
            SORTED[..n].split_first().map(|(&it, rest)| (it.into(), of(rest))),
            SORTED[..n].split_last().map(|(&it, rest)| (it.into(), of(rest))),
            SORTED[..n].split_at_checked(k).map(|(a, b)| (of(a), of(b))),
            SORTED[..n]
                .first_chunk::<2>()
                .map(|it| of(it))
                .zip(SORTED[..n].last_chunk::<5>().map(|it| of(it))),
            {
                let (pairs, rest) = SORTED[..n].as_chunks::<3>();
                Some((of(pairs.as_flattened()), of(rest)))
            },
            Some((
                digest(SORTED[..n].rchunks(k).map(|it| it[0])),
                digest(SORTED[..n].rchunks(k).rev().map(|it| it[0])),
            )),
            Some((
                of(SORTED[..n].chunks_exact(k).remainder()),
                SORTED.each_ref()[k].count_ones() as usize,
            )),
        ]
    });
}

macro_rules! changed {
    ($inputs:expr, |$all:ident, $n:ident, $k:ident| [$($change:expr),+ $(,)?]) => {
        each_agrees!($inputs, |($n, $k): (usize, usize)| -> [u8; 8] {
            [$({ let mut $all = [5, 2, 8, 2, 7, 1, 9, 4]; $change; $all }),+]
        })
    };
}

#[scenario]
fn slices_are_rearranged() {
    changed!(sizes(), |all, n, k| [
        all[..n].rotate_left(k),
        all[..n].rotate_right(k),
        all[..n].copy_within(1..k, 2),
        all[..n].copy_within(k.., 0),
        all[..n].copy_within(..=k, 1),
        all[..n].clone_from_slice(&SORTED[..k]),
        {
            let (a, b) = all.split_at_mut(4);
            a[..n].swap_with_slice(&mut b[..k])
        },
        {
            let mut next = 0;
            all[..n].fill_with(|| {
                next += 3;
                next
            })
        },
        if let Some((first, rest)) = all[..n].split_first_mut() {
            rest.fill(*first)
        },
        if let Some(last) = all[..n].last_chunk_mut::<2>() {
            last.reverse()
        },
        all[..n].rchunks_mut(k).for_each(|it| it[0] = 0),
        all[..n].as_chunks_mut::<2>().0.reverse(),
        all.sort_unstable(),
        all[..n].sort(),
        all.sort_by(|a, b| b.cmp(a)),
        all[..n].sort_by_key(|it| it % 3),
        all.sort_unstable_by_key(|&it| Reverse(it / 4)),
    ]);
}

#[scenario]
fn iterators_are_stepped() {
    each_agrees!(sizes(), |(n, k): (usize, usize)| -> (Option<u8>, usize) {
        [
            {
                let mut it = SORTED[..n].iter().copied();
                (it.next().max(it.next_back()), digest(it))
            },
            {
                let mut it = 253..=250 + n.min(5) as u8;
                (it.next().min(it.next_back()), digest(it))
            },
            {
                let mut it = (k as u8..n as u8).rev().enumerate();
                (it.next().map(|it| it.1), it.map(|it| it.0).sum())
            },
            {
                let mut it = SORTED[..n].iter().skip(k).take(2);
                (it.next().copied(), it.len())
            },
            {
                let mut it = SORTED[..n].chunks(k);
                (it.next().map(|it| it[0]), digest(it.rev().map(|it| it[0])))
            },
            {
                let mut it = (0..n as u8).filter(|it| it % 2 > 0);
                let mut sum = 0;
                while let Some(x) = it.next() {
                    sum += x + it.next().unwrap_or(9)
                }
                (Some(sum), 0)
            },
            {
                let mut it = SORTED[..n].iter().zip(3u8..);
                (it.next().map(|it| it.1), digest(it.map(|(a, b)| a + b)))
            },
            (
                SORTED[..n].iter().copied().nth(k),
                SORTED[..n].iter().rposition(|&it| usize::from(it) == k).unwrap_or(99),
            ),
            ((0..n as u8).rfind(|it| it % 3 == 1), (0..n).rfold(k, |a, b| 2 * a + b)),
            (None, digest(SORTED[..n].iter().map_while(|it| 5u8.checked_sub(*it)).fuse())),
            {
                let mut seen = 0;
                ((0..n as u8).inspect(|_| seen += 1).skip(k).last(), seen)
            },
            (None, digest(iter::successors(Some(k as u8), |it| it.checked_mul(3)).take(n))),
            {
                let mut left = n as u8;
                (
                    None,
                    digest(iter::from_fn(|| {
                        left = left.checked_sub(1)?;
                        Some(left)
                    })),
                )
            },
            (
                None,
                digest(iter::once(7).chain(iter::repeat_n(2, n)).chain(iter::repeat(3).take(k))),
            ),
            (None, digest(iter::repeat(3).zip(&SORTED[..n]).map(|(a, b)| a * b))),
            (
                (0..n as u8).try_fold(200u8, |a, b| a.checked_add(b * 3)),
                *(k..=n).start() + (0..n).map(|it| it % 4).is_sorted() as usize,
            ),
            (None, (0..n).map(|it| it % 4).is_sorted_by(|a, b| a < b).into()),
        ]
    });
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        let edges = [0, 1, 2, 9, 10, 99, 100, <$ty>::MIN, <$ty>::MAX, <$ty>::MAX / 9, !0];
        each_agrees!(pairs(&edges, &edges), |(a, b): ($ty, $ty)| -> $ty {
            [
                a.ilog10() as $ty, a.ilog(b) as $ty, a.checked_ilog(b).unwrap_or(77) as $ty,
                a.checked_ilog10().unwrap_or(77) as $ty, a.unbounded_shl(b as u32),
                a.unbounded_shr(b as u32), a.to_be(), <$ty>::from_le(a), a.strict_add(b),
                a.strict_div(b), a.strict_neg(), a.strict_shl(b as u32), a.strict_pow(b as u32 % 9),
            ]
        });
    )*};
}

#[scenario]
fn logarithms_and_strict_arithmetic() {
    integers!(i8, u16, i32, u64);
}

#[scenario]
fn carries_and_ascii() {
    let edges = [0, 1, 77, 1 << 32, u64::MAX];
    each_agrees!(pairs(&edges, &edges), |(a, b): (u64, u64)| -> (u64, u64) {
        [
            a.carrying_mul_add(b, a, b),
            {
                let (it, borrow) = a.borrowing_sub(b, true);
                (it, borrow.into())
            },
            {
                let (low, high) = (a as u8).carrying_mul_add(b as u8, 255, 255);
                (low.into(), high.into())
            },
        ]
    });
    each_agrees!(0..=255, |x: u8| -> [u8; 3] {
        [
            [x.is_ascii(), x.is_ascii_digit(), x.is_ascii_whitespace()].map(u8::from),
            [x.is_ascii_alphabetic(), x.is_ascii_alphanumeric(), x.is_ascii_lowercase()]
                .map(u8::from),
            [x.is_ascii_uppercase().into(), x.to_ascii_lowercase(), x.to_ascii_uppercase()],
        ]
    });
}

fn shuffled<const N: usize>() -> Vec<[(u8, u8); N]> {
    let mut rng = fastrand::Rng::with_seed(N as u64);
    (0..9).map(|_| std::array::from_fn(|at| (rng.u8(..9), at as u8))).collect()
}

#[case]
fn long_rows_are_sorted() -> impl Debug {
    let (mut whole, mut stable, mut short) = (shuffled::<70>(), shuffled::<40>(), shuffled::<20>());
    let mut floats = [[0.0f32; 27]; 9];
    #[parallel_for]
    for i in 0..9 {
        floats[i] = std::array::from_fn(|at| {
            f32::from(whole[i][at].0) * if at % 2 > 0 { -1.0 } else { 1.0 }
        });
        floats[i].sort_unstable_by(f32::total_cmp);
        whole[i][i..].sort_unstable();
        stable[i].sort_by_key(|it| it.0);
        short[i].sort_unstable_by(|a, b| b.0.cmp(&a.0));
        short[i].rotate_left(i);
    }
    (whole, stable, short, floats)
}

#[case(uses_host)]
fn only_std_knows_the_order_of_ties() -> impl Debug {
    let (mut rows, mut rounds) = (shuffled::<50>(), [0; 9]);
    #[target_data(map(tofrom: rows, rounds))]
    {
        #[parallel_for]
        for row in &mut rows {
            row.sort_unstable_by_key(|it| Reverse(it.1));
        }
        #[parallel_for]
        for i in 0..9 {
            rounds[i] += 1;
            rows[i].sort_unstable_by_key(|it| it.0);
        }
    }
    (rows, rounds)
}

#[case(uses_host)]
fn a_comparison_with_an_effect_runs_as_often_as_in_std() -> impl Debug {
    let (mut short, mut long, mut calls) = (shuffled::<20>(), shuffled::<50>(), [0; 9]);
    #[parallel_for]
    for i in 0..9 {
        let mut count = 0;
        short[i].sort_by(|a, b| {
            count += 1;
            a.cmp(b)
        });
        calls[i] = count;
    }
    #[parallel_for]
    for i in 0..9 {
        let mut count = 0;
        long[i].sort_by_key(|it| {
            count += 1;
            it.0
        });
        calls[i] += count;
    }
    (short, long, calls)
}
