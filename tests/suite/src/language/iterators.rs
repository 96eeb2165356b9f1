//! Iterator chains inside a kernel.

use super::compare::pairs;
use omp::prelude::*;
use omp_suite_macros::scenario;
use std::iter::zip;

const DATA: [i32; 7] = [5, -3, 8, 8, 0, -3, 2];

/// Depends on the order of the numbers that it is folded over.
#[declare_target]
fn mix(sum: i32, item: i32) -> i32 {
    sum.wrapping_mul(31).wrapping_add(item).wrapping_add(1)
}

#[scenario]
fn ranges() {
    each_agrees!(pairs(&[-128, -3, 0, 5, 127], &[-128, 0, 2, 127]), |(a, b): (i8, i8)| -> i32 {
        [
            (a..b).map(i32::from).fold(0, mix),
            (a..=b).map(i32::from).fold(0, mix),
            (a..b).rev().map(i32::from).fold(0, mix),
            (a..=b).rev().step_by(7).map(i32::from).fold(0, mix),
            (a..b).step_by(100).rev().map(i32::from).fold(0, mix),
            (0..9).step_by(b as usize).fold(0, mix),
            (a..).take(3).map(i32::from).fold(0, mix),
            (a..b).count() as i32,
            (a..b).contains(&2) as i32
                + 2 * (a..=b).contains(&2) as i32
                + 4 * (a..).contains(&b) as i32,
            {
                let range = a..b;
                range.end as i32 - range.start as i32 + range.clone().skip(2).count() as i32
            },
            (0..=u64::MAX).rev().take(2).fold(0, |sum, it| mix(sum, it as i32)),
        ]
    });
}

#[scenario]
fn adapters() {
    each_agrees!(pairs(&[0, 1, 6, 7], &[0, 1, 2, 3, 9]), |(len, k): (usize, usize)| -> i32 {
        [
            DATA[..len].iter().copied().skip(k).fold(0, mix),
            DATA[..len].iter().cloned().take(k).rev().fold(0, mix),
            DATA.into_iter()
                .step_by(k)
                .enumerate()
                .rev()
                .fold(0, |sum, (i, x)| mix(sum, x * i as i32)),
            DATA[..len].iter().zip(&DATA[k..]).rev().map(|(a, b)| a * b).fold(0, mix),
            DATA[..len]
                .iter()
                .filter(|&&x| x > 0)
                .enumerate()
                .skip(k)
                .fold(0, |sum, (i, x)| mix(sum, x + i as i32)),
            DATA[..len].iter().filter(|x| **x != 8).rev().step_by(k).copied().fold(0, mix),
            (1..).zip(DATA[..len].iter().filter(|x| **x < 8)).map(|(i, x)| i * x).fold(0, mix),
            {
                let mut seen = 0;
                let last = DATA[..len]
                    .iter()
                    .map(|x| {
                        seen += 1;
                        *x
                    })
                    .take(k)
                    .fold(0, mix);
                last + seen
            },
            DATA[..len]
                .chunks(k)
                .map(|part| part.iter().sum::<i32>() + part.len() as i32)
                .fold(0, mix),
            DATA[..len].chunks_exact(k).rev().map(|part| part[0]).fold(0, mix),
            DATA[..len].windows(k).map(|part| part[k - 1] - part[0]).fold(0, mix),
            {
                let mut copy = DATA;
                for (x, y) in copy.iter_mut().zip(DATA[..len].iter().rev()) {
                    *x += y;
                }
                for part in copy.chunks_mut(k) {
                    part[0] *= 2;
                }
                copy.chunks_exact_mut(2).for_each(|part| part.swap(0, 1));
                for x in &mut copy {
                    *x -= 1;
                }
                copy.into_iter().fold(0, mix)
            },
        ]
    });
}

#[scenario]
fn consumers() {
    each_agrees!(pairs(&[0, 1, 4, 7], &[-3, 8, i32::MAX]), |(len, x): (usize, i32)| -> i32 {
        [
            DATA[..len].iter().sum(),
            DATA[..len].iter().product(),
            [x, len as i32].iter().sum(),
            DATA[..len].iter().map(|&it| it as f32).sum::<f32>().to_bits() as i32,
            DATA[..len].iter().any(|&it| it == x) as i32,
            DATA[..len].iter().all(|&it| it > x) as i32,
            DATA[..len].iter().filter(|&&it| it == x).count() as i32,
            DATA[..len].iter().position(|&it| it == x).map_or(-1, |it| it as i32),
            *DATA[..len].iter().find(|&&it| it > x).unwrap_or(&-1),
            DATA[..len].iter().copied().reduce(i32::wrapping_sub).unwrap_or(x),
            DATA[..len].iter().enumerate().max_by(|a, b| a.1.cmp(b.1)).map_or(x, |it| it.0 as i32),
            (0..len)
                .min_by(|&a, &b| (DATA[a] as f32).partial_cmp(&(DATA[b] as f32)).unwrap())
                .unwrap() as i32,
            DATA[..len].chunks(3).len() as i32 + (x..8).is_empty() as i32,
            DATA[..len].iter().min().copied().unwrap_or(x),
            DATA[..len].iter().zip(0..).map(|(&it, i)| (it, -i)).max().map_or(x, |it| it.1),
            {
                let items = DATA[..len].iter().map(|it| it / 2);
                items.clone().sum::<i32>() * items.count() as i32
            },
        ]
    });
}

#[scenario]
fn adapters_that_take_items_in_order() {
    each_agrees!(pairs(&[0, 1, 4, 7], &[-3, 0, 8]), |(len, x): (usize, i32)| -> i32 {
        [
            DATA[..len].iter().chain(&DATA[len..]).skip(2).take(4).copied().fold(0, mix),
            DATA[..len].iter().copied().chain([x, 1]).filter(|&it| it != 8).rev().fold(0, mix),
            DATA[..len].iter().copied().take_while(|&it| it != x).fold(0, mix),
            zip(1.., DATA[..len].iter().skip_while(|&&it| it != x)).map(|(i, it)| i * it).sum(),
            DATA[..len]
                .iter()
                .scan((0, x), |(seen, sum), it| {
                    (*seen, *sum) = (*seen + 1, *sum + it);
                    (*sum < 20).then_some(*sum * *seen)
                })
                .fold(0, mix),
            DATA[..len].iter().filter_map(|it| x.checked_div(*it)).fold(0, mix),
            DATA[..len].iter().flat_map(|&it| (x..it).step_by(2).take(3)).step_by(2).fold(0, mix),
            [[x, 1], [2, 3]].iter().flatten().take(len).copied().fold(0, mix),
            DATA[..len].iter().filter(|&&it| it > x).copied().last().unwrap_or_default(),
            DATA[..len]
                .iter()
                .find_map(|&it| (it < x).then(|| it * 2))
                .or_else(|| x.checked_pow(len as u32))
                .unwrap(),
            (0..len).min_by_key(|&i| (DATA[i] - x).abs()).map_or(-1, |it| it as i32),
            (0..len).max_by_key(|&i| (DATA[i] > x, DATA[i])).map_or(-1, |it| it as i32),
        ]
    });
}

#[declare_target]
fn around(centre: u8, reach: usize) -> impl DoubleEndedIterator<Item = u8> + Clone {
    [200, 100, 7].into_iter().take(reach).map(move |step| centre.wrapping_add(step))
}

#[declare_target]
fn weighted<I>(values: I, weights: impl IntoIterator<Item = i32>) -> i32
where
    I: Iterator<Item = u8>,
{
    zip(values.map(i32::from), weights).map(|(value, weight)| value * weight).sum()
}

#[declare_target]
fn positive<T: omp::Num>(values: &[T]) -> impl Iterator<Item = &T> {
    values.iter().filter(|&&value| value > T::zero())
}

#[declare_target]
fn digest(values: impl Iterator<Item = i32>) -> i32 {
    values.fold(0, mix)
}

#[scenario]
fn iterators_pass_between_functions() {
    each_agrees!(pairs(&[0, 99, 255], &[0, 2, 5]), |(x, len): (u8, usize)| -> i32 {
        [
            weighted(around(x, len).rev(), DATA),
            digest(around(x, len).flat_map(|near| around(near, 2)).map(i32::from)),
            digest(positive(&DATA[..len]).copied()),
            {
                let (near, mut sum) = (around(x, len), 0);
                for value in near.clone().chain(near) {
                    sum = mix(sum, value.into());
                }
                sum
            },
        ]
    });
}
