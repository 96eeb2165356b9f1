//! Iterators that are used again after some items have been taken, or that run side by side.

use omp::prelude::*;
use omp_suite_macros::case;
use omp_suite_macros::scenario;
use std::iter;
use std::ops::ControlFlow;

const DATA: [u32; 8] = [1, 3, 3, 4, 0, 7, 8, 0];
const GRID: [[u32; 2]; 3] = [[1, 2], [3, 4], [5, 6]];

/// A hash that depends on the items' order.
#[declare_target]
fn digest(items: impl Iterator<Item = u32>) -> u32 {
    items.fold(1, |hash: u32, item| hash.wrapping_mul(31).wrapping_add(item))
}

fn sizes() -> impl Iterator<Item = (usize, usize)> {
    (0..=8).flat_map(|len| [0, 1, 2, 3, 5].map(|n| (len, n)))
}

#[scenario]
fn the_rest_of_a_borrowed_iterator() {
    each_agrees!(sizes(), |(len, n): (usize, usize)| -> u32 {
        [
            {
                let mut items = DATA[..len].iter().copied();
                let head = digest(items.by_ref().take(n));
                let middle = digest(items.by_ref().take_while(|&it| it != 0));
                head ^ middle << 1 ^ digest(items) << 2
            },
            {
                let (mut items, mut total) = (0..len as u32, 0);
                for item in &mut items {
                    total += item;
                    if item as usize == n {
                        break;
                    }
                }
                total + digest(items)
            },
            {
                let mut items = DATA[..len].iter().filter(|it| **it as usize != n);
                let first = items.position(|&it| it == 3).map_or(9, |it| it as u32);
                first + items.find(|it| **it > 3).unwrap_or(&0) * 10 + digest(items.copied())
            },
            {
                let mut items = [len as u32, 5, 6].into_iter().peekable();
                let taken = digest(items.by_ref().take(n));
                taken + items.peek().unwrap_or(&9) + digest(items)
            },
            {
                let (mut items, mut total) = (GRID[..len.min(3)].iter().flatten(), 0);
                for _ in 0..n {
                    total = total * 3 + items.next().unwrap_or(&0);
                }
                total + digest(items.copied())
            },
            {
                let halves = iter::successors(Some(len as u32), |it| (*it > 0).then(|| it / 2));
                let mut items = iter::once(9).chain(halves).filter_map(|it| it.checked_sub(1));
                digest(items.by_ref().take(n)) + 7 * digest(items)
            },
        ]
    });
}

/// std takes an unpaired item from the first side, unless it folds and trusts both lengths.
#[scenario]
fn what_a_zip_leaves_in_a_borrowed_iterator() {
    each_agrees!(sizes(), |(len, n): (usize, usize)| -> usize {
        [
            {
                let mut items = DATA[..len].iter();
                items.by_ref().zip(0..n).count() * 10 + items.len()
            },
            {
                let mut items = DATA[..len].iter();
                items.by_ref().zip(0..n).position(|_| false).unwrap_or(0) + items.len()
            },
            {
                let mut items = DATA[..len].iter().filter(|it| **it > 0);
                items.by_ref().zip(0..n).count() * 10 + items.count()
            },
            {
                let mut items = 0..len;
                items.by_ref().zip(n.checked_sub(1)).count() * 10 + items.len()
            },
            {
                let mut items = 0..len;
                usize::from(items.by_ref().eq(0..n)) * 10 + items.len()
            },
        ]
    });
}

#[scenario]
fn side_by_side() {
    each_agrees!(sizes(), |(len, n): (usize, usize)| -> u32 {
        [
            {
                let odd = DATA[..len].iter().filter(|it| **it % 2 == 1);
                digest(odd.zip((0..9).filter(|it| *it > n as u32)).map(|(a, b)| a * 10 + b))
            },
            digest(
                GRID.iter().flatten().zip(GRID[..n.min(3)].iter().flatten()).map(|(a, b)| a * b),
            ),
            digest(GRID[..n.min(3)].iter().flatten().rev().zip(1..).map(|(a, b)| a * b)),
            digest((0..len as u32).flat_map(|it| 0..it % 3).rev()),
            digest(DATA[..len].iter().filter_map(|it| it.checked_sub(2)).rev()),
            u32::from(DATA[..len].iter().eq(DATA[..n].iter())),
            u32::from(DATA[..len].iter().filter(|it| **it > 1).ne(&DATA[1..n + 1])),
            u32::from(
                DATA[n..].iter().rev().cmp(DATA[..len].iter().filter(|it| **it != 1)).is_lt(),
            ),
            DATA[..len].iter().cmp(&DATA[..n]) as u32,
            {
                let roots = DATA[..len].iter().map(|&it| (it as f32 - n as f32).sqrt());
                roots.partial_cmp([1.0, 2.0]).map_or(9, |it| it as u32)
            },
            {
                let mut calls = 0;
                let counted = DATA[..len].iter().map(|&it| {
                    calls += 1;
                    it
                });
                u32::from(counted.eq(DATA[..n].iter().copied())) + 2 * calls
            },
        ]
    });
}

#[scenario]
fn sources_of_items() {
    each_agrees!(sizes(), |(len, n): (usize, usize)| -> u32 {
        [
            digest(DATA[..len].iter().map(|it| it + n as u32).cycle().take(11)),
            digest(('a'..(b'a' + len as u8) as char).rev().skip(n).map(|it| it as u32)),
            digest(('\u{d7fd}'..='\u{e002}').skip(n).take(len).map(u32::from)),
            {
                let mut state = len as u32;
                let powers = iter::repeat_with(|| {
                    state *= 3;
                    state
                });
                digest(powers.take(n))
            },
            digest(iter::empty().chain(iter::once_with(|| len as u32)).take(n)),
            digest(DATA[..len].split(|&it| it as usize == n).map(|piece| piece.iter().sum())),
            digest(DATA[..len].chunk_by(|a, b| a <= b).map(|run| run.len() as u32)),
            digest(DATA[..len].strip_prefix(&DATA[..n]).unwrap_or(&[9]).iter().copied()),
            digest(DATA[..len].strip_suffix(&[3, 4]).unwrap_or(&[9]).iter().copied()),
            DATA[..len].as_array::<3>().map_or(0, |[a, b, c]| a + b * c),
            {
                let add = |sum: u32, &it| match it as usize == n {
                    true => ControlFlow::Break(sum),
                    false => ControlFlow::Continue(sum + it),
                };
                let flow = DATA[..len].iter().try_fold(0, add);
                let (ControlFlow::Break(sum) | ControlFlow::Continue(sum)) = flow;
                sum + u32::from(flow.is_break()) * 100 + flow.continue_value().unwrap_or(1000)
            },
        ]
    });
}

#[scenario]
fn selection_leaves_the_order_of_std() {
    each_agrees!(sizes(), |(len, n): (usize, usize)| -> u32 {
        [
            {
                let mut copy = DATA;
                let (low, nth, high) = copy[..len].select_nth_unstable(n);
                *nth + (low.len() * 10 + high.len()) as u32 + digest(copy.into_iter())
            },
            {
                let mut copy = DATA;
                copy[..len].select_nth_unstable_by_key(n, |it| it % 3);
                digest(copy.into_iter())
            },
            {
                let mut copy = DATA.map(|it| (it * n as u32 % 5) as f32);
                *copy.select_nth_unstable_by(len, f32::total_cmp).1 as u32
            },
        ]
    });
}

#[derive(Clone, DeviceView)]
struct Collatz(u32);

#[declare_target]
impl Iterator for Collatz {
    type Item = u32;

    fn next(&mut self) -> Option<Self::Item> {
        let current = self.0;
        self.0 = if current.is_multiple_of(2) { current / 2 } else { 3 * current + 1 };
        (current > 1).then_some(current)
    }
}

#[declare_target]
fn sum_of_two(items: &mut Collatz) -> u32 {
    items.next().unwrap_or(0) + items.take(1).sum::<u32>()
}

#[scenario]
fn a_marked_iterator() {
    each_agrees!(sizes(), |(len, n): (usize, usize)| -> u32 {
        [
            Collatz(len as u32).count() as u32 + Collatz(len as u32).max().unwrap_or(0),
            digest(Collatz(len as u32).zip(Collatz(n as u32)).map(|(a, b)| a * b)),
            {
                let mut total = 0;
                for item in Collatz(len as u32) {
                    total = total * 3 % 1001 + item;
                }
                total
            },
            {
                let mut items = Collatz(len as u32);
                let (first, copy) = (items.nth(n).unwrap_or(0), items.clone());
                let next = sum_of_two(&mut items) + digest(items.by_ref().take(2));
                first + next + digest(copy.take(3)) + items.0
            },
            // It goes on after a `None`.
            {
                let mut items = Collatz(1).skip(n);
                items.next().or(items.next()).unwrap_or(0) + Collatz(1).fuse().count() as u32
            },
        ]
    });
}

#[scenario]
fn options_of_references_in_assertions() {
    each_agrees!(sizes(), |(len, n): (usize, usize)| -> u32 {
        [
            {
                assert_eq!(DATA[..len].get(n), None);
                1
            },
            {
                assert_ne!(None, DATA[..len].get(n), "at {n}");
                *DATA[..len].get(n + 1).unwrap_or(&0)
            },
        ]
    });
}

/// Gives no item at each fifth call, and then goes on.
#[derive(Clone, Copy, DeviceCopy)]
struct Stutter(u32);

#[declare_target]
impl Iterator for Stutter {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 += 1;
        (!self.0.is_multiple_of(5)).then_some(self.0)
    }
}

#[case]
fn what_stays_in_an_iterator() -> Vec<[u32; 4]> {
    let (starts, mut out) = ([0, 1, 4].map(Stutter), vec![[0; 4]; 3]);
    #[parallel_for]
    for (start, out) in starts.iter().zip(&mut out) {
        let mut own = *start;
        let (shared, lent) = (start.take(2).sum::<u32>(), own.by_ref().take(2).count());
        let mut flat = [*start].into_iter().flatten();
        flat.next();
        let mut calls = 0;
        let runs = [0; 7].chunk_by(|_, _| {
            calls += 1;
            calls % 3 != 0
        });
        let last = runs.last().map_or(0, |run| run.len());
        *out = [shared, own.0 + lent as u32, flat.next().unwrap_or(0), last as u32];
    }
    out
}
