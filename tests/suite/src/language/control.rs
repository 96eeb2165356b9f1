//! Branches, loops, patterns and closures.

use super::compare::pairs;
use omp::prelude::*;
use omp_suite_macros::scenario;

const LIMIT: i32 = 7;

#[scenario]
fn branches_and_loops() {
    each_agrees!(-3..20, |n: i32| -> i32 {
        [
            if n < 0 {
                -1
            } else if n > LIMIT && 100 / n > 6 || n == 2 {
                1
            } else {
                0
            },
            'early: {
                if n % 2 == 0 {
                    break 'early n / 2;
                }
                3 * n + 1
            },
            {
                let (mut x, mut steps) = (n.max(1), 0);
                while x != 1 {
                    x = if x % 2 == 0 { x / 2 } else { 3 * x + 1 };
                    steps += 1;
                }
                steps
            },
            {
                let mut k = 0;
                loop {
                    k += 3;
                    if k > n {
                        break k * 2;
                    }
                }
            },
            {
                let mut total = 0;
                'rows: for row in 0..n {
                    for column in 0..=row {
                        if column == 3 {
                            continue 'rows;
                        }
                        if row * column > 20 {
                            break 'rows;
                        }
                        if column == 1 {
                            continue;
                        }
                        total += row + column;
                    }
                }
                total
            },
            {
                for k in 0.. {
                    if k * k > n {
                        return k;
                    }
                }
                -1
            },
            {
                let late;
                if n > 4 {
                    late = 1;
                } else {
                    late = n;
                }
                late
            },
            {
                let (mut a, mut b) = (0, 1);
                for _ in 0..n {
                    (a, b) = (b, a + b);
                }
                a
            },
            {
                let mut calls = 0;
                let both = {
                    calls += 1;
                    n > 3
                } && {
                    calls += 10;
                    n > 9
                };
                calls + both as i32
            },
            {
                let mut x = n;
                x += {
                    x *= 5;
                    1
                };
                x
            },
        ]
    });
}

#[scenario]
fn patterns() {
    each_agrees!(pairs(&[-5, 0, 1, 7, 12], &[0, 2, 7]), |(a, b): (i32, i32)| -> i32 {
        [
            match a {
                0 => 10,
                1 | 2 => 11,
                LIMIT => 12,
                ..0 => 13,
                big @ 10..=20 if big > b + 6 => big,
                _ => 14,
            },
            match (a, b) {
                (0, x) | (x, 0) => x,
                (x, y) if x == y => 99,
                (.., last) => last,
            },
            match [a, b, 3, 4] {
                [0, rest @ ..] => rest[0] + rest.len() as i32,
                [first, .., last] => first * last,
            },
            match &[a, b, 3][..b as usize % 4] {
                [] => -1,
                [one] => *one,
                [_, middle @ .., z] => z + middle.len() as i32,
            },
            {
                let Some(q) = a.checked_div(b) else { return -99 };
                q
            },
            if let Some(q) = a.checked_div(b)
                && q > 0
            {
                q
            } else {
                -1
            },
            {
                let mut next = Some(a);
                let mut count = 0;
                while let Some(x) = next {
                    count += 1;
                    next = (x > b).then(|| x - 3);
                }
                count
            },
            {
                let mut pair = (a, b);
                let (x, y) = &mut pair;
                *x += *y;
                let (ref p, q) = pair;
                p * 2 + q
            },
            {
                let mut slot = Some(a);
                if let Some(x) = &mut slot {
                    *x += b;
                }
                let &(x, _) = &(slot.unwrap(), 0);
                x
            },
            matches!((a > 0, Some(b)), (true, Some(1..7))) as i32,
            match a as f32 {
                -5.0 => 1,
                0.0..7.0 => 2,
                _ => 3,
            },
        ]
    });
}

#[declare_target]
fn half(n: u32) -> Option<u32> {
    n.is_multiple_of(2).then_some(n / 2)
}

#[declare_target]
fn quarter(n: u32) -> Option<u32> {
    half(half(n)?)
}

#[scenario]
fn options() {
    each_agrees!(0..13, |n: u32| -> u32 {
        [
            half(n).unwrap(),
            quarter(n).unwrap_or(77),
            half(n).unwrap_or_else(|| 100 / n),
            half(n).is_some() as u32 + 2 * quarter(n).is_none() as u32,
            half(n).is_some_and(|h| h > 2) as u32 + 2 * half(n).is_none_or(|h| h > 2) as u32,
            half(n).map(|h| h + 1).and_then(half).map_or(50, |h| h * 3),
            quarter(n).or(half(n)).filter(|h| *h > 1).unwrap_or(0),
            [4, 5, 6].get(n as usize).copied().unwrap_or(9),
            (half(n) == Some(3)) as u32 + 2 * (half(n) != quarter(n)) as u32,
            {
                let mut best = None;
                for k in 1..n {
                    if best.is_none_or(|(_, r)| n % k > r) {
                        best = Some((k, n % k));
                    }
                }
                best.map_or(0, |it| it.0)
            },
            {
                let slots = [None, half(n), Some(n)];
                slots[n as usize % 3].unwrap_or(40)
            },
        ]
    });
}

#[declare_target]
fn twice(function: impl Fn(i32) -> i32, x: i32) -> i32 {
    function(function(x))
}

#[scenario]
fn closures() {
    each_agrees!(-2..6, |n: i32| -> i32 {
        [
            {
                let square = |x: i32| x * x;
                square(n) + square(3)
            },
            {
                let mut total = 0;
                let mut add = |x| total += x;
                add(n);
                add(10);
                total
            },
            {
                let mut base = n;
                let mut next = move || {
                    base += 1;
                    base
                };
                next() * next() + base
            },
            {
                let mut k = n;
                let mut a = move || {
                    k += 1;
                    k
                };
                a();
                let mut b = a;
                a() * 10 + b()
            },
            {
                let sign = |x: i32| {
                    if x < 0 {
                        return -1;
                    }
                    1
                };
                sign(n) * 5
            },
            {
                let pick = |(a, b): (i32, i32), &c: &i32| a * b + c;
                pick((n, 2), &7)
            },
            twice(|x| twice(|y| y + n, x) * 2, 1),
        ]
    });
}

#[scenario]
fn assertions() {
    each_agrees!(pairs(&[-300, 0, 4], &[0.5, f32::NAN]), |(n, x): (i16, f32)| -> i16 {
        [
            {
                assert!(n >= 0);
                n
            },
            {
                assert!(n < 4, "{n} is too many for {:>6.2} or {:?}", x, Some((n, [x; 2], n < 0)));
                n
            },
            {
                assert_eq!(n, 0);
                n
            },
            {
                assert_ne!(x, 0.5, "at {}", n);
                n
            },
            {
                debug_assert_eq!([n, 1].first(), Some(&4));
                n
            },
            if n < 0 { panic!("negative: {n:#x}, {:?}", n.checked_mul(200)) } else { n },
            match n {
                0 | 4 => 1,
                _ => unreachable!(),
            },
        ]
    });
}
