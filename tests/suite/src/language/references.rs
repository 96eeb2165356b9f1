//! References, local arrays, slices and constants.

use super::compare::pairs;
use omp::prelude::*;
use omp_suite_macros::scenario;
use std::{array, cmp, mem};

const WEIGHTS: [i32; 3] = [3, -1, 4];
const OTHERS: [i32; 3] = [9, 8, 7];
const PRIMES: &[u8] = &[2, 3, 5, 7, 11];
static SQUARES: [(i16, bool); 40] = {
    let mut table = [(0, false); 40];
    let mut k = 0;
    while k < 40 {
        table[k] = (-((k * k) as i16), k % 3 == 0);
        k += 1;
    }
    table
};

#[declare_target]
fn larger<'a>(a: &'a mut i32, b: &'a mut i32) -> &'a mut i32 {
    if *a > *b { a } else { b }
}

#[declare_target]
fn bump(x: &mut i32) {
    *x += 100;
}

#[declare_target]
fn checksum(values: &[i32]) -> i32 {
    values.iter().fold(0, |sum, value| sum.wrapping_mul(31).wrapping_add(*value))
}

#[scenario]
fn references() {
    each_agrees!(-1..7, |n: i32| -> i32 {
        [
            {
                let (mut a, mut b) = (n, 3);
                *larger(&mut a, &mut b) *= 10;
                a - b
            },
            {
                let mut a = n;
                let mut r = &mut a;
                bump(&mut r);
                bump(r);
                a
            },
            {
                let (mut a, mut b) = (n, 1);
                mem::swap(&mut a, &mut b);
                a * 10 + mem::replace(&mut b, 4) + b
            },
            {
                let (mut first, mut second) = ([1, 2, 3], [n, 0, 0]);
                let (mut old, mut new) = (&mut first, &mut second);
                for step in 0..n {
                    new[step as usize % 3] += old[0] + old[1];
                    mem::swap(&mut old, &mut new);
                }
                checksum(old) ^ checksum(&first)
            },
            {
                let mut table = &WEIGHTS;
                let mut total = 0;
                for _ in 0..n {
                    total += table[1];
                    table = &OTHERS;
                }
                total
            },
            {
                let local = [n, 5];
                let chosen: &[i32] = if n > 2 { &local } else { &WEIGHTS[1..] };
                checksum(chosen)
            },
            {
                let (mut a, mut b, mut c) = (1, 2, 3);
                *[&mut a, &mut b, &mut c][n as usize] = 9;
                checksum(&[a, b, c])
            },
            {
                let mut rest = &[n, 2, 3, 4][..];
                let mut total = 0;
                while let [head, tail @ ..] = rest {
                    total = total * 3 + head;
                    rest = tail;
                }
                total
            },
            cmp::max((n % 2, n), (1, 2)).1 + cmp::min(&n, &3) + ((n, 1) < (2, 2)) as i32,
        ]
    });
}

#[scenario]
fn arrays() {
    each_agrees!([0, 1, 2, 4, 39, 40, 299], |n: usize| -> i32 {
        [
            WEIGHTS[n],
            PRIMES[n] as i32,
            {
                let (square, flag) = SQUARES[n];
                square as i32 + flag as i32
            },
            {
                let mut copy = SQUARES;
                copy[1].0 = 5;
                (copy[n].0 + SQUARES[1].0) as i32
            },
            {
                let mut grid = [[0; 3]; 5];
                grid[n][n % 3] = 7;
                let row = grid[2];
                grid[2][2] += 1;
                checksum(&row) + grid[2][2]
            },
            {
                let mut big = [1; 300];
                big[n] = 5;
                let copy = big;
                big[0] = 9;
                checksum(&copy) ^ checksum(&big)
            },
            checksum(&array::from_fn::<_, 100, _>(|k| (k * n) as i32)),
            {
                let mut mixed = [(1u8, 2.5f64, false); 3];
                mixed[n].2 = true;
                mixed[n].0 += 4;
                (mixed[1].0 as f64 * mixed[n].1) as i32 + mixed[2].2 as i32
            },
            checksum(&[1, 2, n].map(|k| k as i32 * 2)),
            ([1, n] == [1, 2]) as i32
                + 2 * (PRIMES[..n % 5] == [2, 3]) as i32
                + 4 * ([n; 70] != [4; 70]) as i32,
        ]
    });
}

#[scenario]
fn slices() {
    each_agrees!(
        pairs(&[0, 1, 2, 3, 4], &[0, 1, 3, 5, usize::MAX]),
        |(i, j): (usize, usize)| -> i32 {
            [
                checksum(&WEIGHTS[i..j]),
                checksum(&WEIGHTS[i..=j]),
                checksum(&WEIGHTS[i..]),
                checksum(&WEIGHTS[..j]),
                checksum(&WEIGHTS[..=j]),
                checksum(&WEIGHTS.as_slice()[..]),
                WEIGHTS.get(i..j).map_or(-1, checksum),
                WEIGHTS[i..][j],
                {
                    let part = &WEIGHTS[..i];
                    part.is_empty() as i32
                        + part.first().unwrap_or(&10) * part.last().unwrap_or(&20)
                },
                {
                    let (front, back) = WEIGHTS.split_at(i);
                    checksum(front) - checksum(back)
                },
                PRIMES[..i].contains(&(j as u8)) as i32,
                {
                    let mut a = WEIGHTS;
                    a.swap(i, j);
                    checksum(&a)
                },
                {
                    let mut a = [1, 2, 3, 4];
                    a[..i].reverse();
                    checksum(&a)
                },
                {
                    let mut a = [0; 4];
                    a[i..].fill(6);
                    a.as_mut_slice()[..1].fill(2);
                    checksum(&a)
                },
                {
                    let mut a = [0; 5];
                    a[..j].copy_from_slice(&WEIGHTS[..i]);
                    checksum(&a)
                },
                {
                    let mut a = [1, 2, 3];
                    let (x, y) = a.split_at_mut(i);
                    if let (Some(p), Some(q)) = (x.last_mut(), y.first_mut()) {
                        mem::swap(p, q);
                    }
                    checksum(&a)
                },
                {
                    let mut a = [1, 2, 3];
                    if let Some(x) = a.get_mut(j) {
                        *x = 8;
                    }
                    checksum(&a)
                },
            ]
        }
    );
}
