//! The methods of `Option` and `Result`, `?`, and conversions that can fail.

#![expect(clippy::map_flatten, reason = "it tests `flatten`")]

use super::compare::pairs;
use omp::prelude::*;
use omp_suite_macros::scenario;
use std::num::TryFromIntError;

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
enum Fault {
    Negative(i32),
    Odd { half: f32 },
    TooLarge,
}

#[declare_target]
impl From<TryFromIntError> for Fault {
    fn from(_: TryFromIntError) -> Self {
        Self::TooLarge
    }
}

#[derive(Clone, Copy, DeviceCopy)]
struct Even(i64);

#[declare_target]
impl TryFrom<i64> for Even {
    type Error = Fault;

    fn try_from(x: i64) -> Result<Self, Self::Error> {
        if x % 2 == 0 { Ok(Self(x)) } else { Err(Self::Error::Odd { half: 0.5 }) }
    }
}

#[declare_target]
fn halved(x: i32) -> Result<i32, Fault> {
    match x {
        ..0 => Err(Fault::Negative(x)),
        _ if x % 2 == 1 => Err(Fault::Odd { half: x as f32 / 2.0 }),
        _ => Ok(x / 2),
    }
}

#[declare_target]
fn quartered(x: i32) -> Result<u8, Fault> {
    Ok(u8::try_from(halved(halved(x)?)?)?)
}

#[declare_target]
fn checked(x: i32) -> Result<(), Fault> {
    for step in 0..2 {
        halved(x + 2 * step)?;
    }
    Ok(())
}

const INPUTS: [i32; 6] = [-4, 0, 3, 6, 8, 4000];

#[scenario]
fn results() {
    const WHY: &str = "a constant";
    each_agrees!(pairs(&INPUTS, &INPUTS), |(a, b): (i32, i32)| -> Option<Result<i32, Fault>> {
        [
            Some(quartered(a).map(i32::from)),
            Some(checked(a).map(|()| b)),
            Some(halved(a).and(halved(b))),
            Some(halved(a).or(halved(b))),
            Some(halved(a).and_then(halved)),
            Some(halved(a).or_else(|_| halved(b))),
            Some(halved(a).map_err(|_| Fault::TooLarge)),
            Some(halved(a).map(halved).flatten()),
            halved(a).ok().map(Ok),
            halved(a).err().map(Err),
            Some(a.checked_div(b).ok_or(Fault::TooLarge)),
            Some(a.checked_div(b).ok_or_else(|| Fault::Negative(a.pow(2)))),
            Some([a, b].iter().try_fold(1, |sum, &it| Ok(sum + halved(it)?))),
            Some([a, b].into_iter().try_for_each(checked).map(|()| 0)),
            Some((|| Ok(halved(a)? + halved(b)?))()),
            {
                let mut it = halved(a);
                if let Ok(x) = it.as_mut() {
                    *x += b
                }
                Some(it)
            },
            Some(Ok(halved(a).unwrap())),
            Some(Ok(halved(a).expect("even {}"))),
            Some(Ok(halved(a).expect(WHY))),
            Some(Ok(*halved(a).as_ref().unwrap())),
            Some(Ok(halved(a).unwrap_or(b) + halved(b).unwrap_or_default())),
            Some(Ok(halved(a).map_or(1, |x| x) + halved(b).map_or_else(|_| 2, |x| -x))),
            Some(Ok(halved(a).unwrap_or_else(|it| (it == Fault::Negative(b)).into()))),
            halved(a).is_ok_and(|x| x > b).then_some(Ok(halved(b).is_err().into())),
            halved(a).is_err_and(|it| it != Fault::Negative(b)).then_some(Ok(0)),
            Some(Ok([a, b].into_iter().flat_map(halved).sum())),
            Some(Ok(halved(a).iter().chain(&halved(b)).sum())),
            Some(Ok(halved(a).into_iter().sum())),
            {
                let mut seen = 0;
                Some(halved(a).inspect(|x| seen = *x).map(|x| x + seen))
            },
            Some(halved(a).as_ref().cloned().map_err(|it| *it)),
        ]
    });
}

#[scenario]
fn options() {
    let all = [None, Some(0), Some(7u8)];
    each_agrees!(
        pairs(&all, &all),
        |(a, b): (Option<u8>, Option<u8>)| -> (Option<u8>, Option<u8>) {
            [
                (a.and(b), a.xor(b)),
                a.zip(b).unzip(),
                (a.map(|_| b).flatten(), a.max(b)),
                (Some(a.expect("no {a}")), a.map_or_else(|| b, Some)),
                {
                    let mut it = a;
                    (it.replace(3), it)
                },
                {
                    let mut it = a;
                    (Some(*it.insert(3)), it)
                },
                {
                    let mut it = a;
                    *it.get_or_insert_with(|| b.unwrap()) += 1;
                    (it, None)
                },
                {
                    let mut it = a;
                    (
                        it.take_if(|x| {
                            *x += 1;
                            *x > 1
                        }),
                        it,
                    )
                },
                {
                    let mut it = a;
                    if let Some(x) = it.as_mut() {
                        *x += 1
                    }
                    (it, b.as_ref().copied())
                },
                {
                    let mut it = a;
                    for x in it.as_mut().into_iter().take(1) {
                        *x += 1
                    }
                    (it, b.iter().chain(&a).copied().last())
                },
                {
                    let mut seen = None;
                    (a.inspect(|&x| seen = Some(x)), seen)
                },
                (Some(a.zip(b).unwrap_or_default().1), a.into_iter().chain(b).min()),
            ]
        }
    );
}

#[scenario]
fn conversions() {
    let edges = [0, 1, -1, 127, 128, 255, 256, -128, -129, i64::MAX, i64::MIN, 1 << 32];
    each_agrees!(edges, |x: i64| -> Option<i128> {
        [
            u8::try_from(x).ok().map(i128::from),
            i8::try_from(x).ok().map(i128::from),
            usize::try_from(x).ok().map(|it| it as i128),
            i64::try_from(x as u64).ok().map(i128::from),
            u128::try_from(x).ok().map(|it| it as i128),
            i128::try_from(x as u128).ok(),
            u64::try_from(i128::from(x) << 1).ok().map(i128::from),
            i32::try_from(x as u128).ok().map(i128::from),
            bool::try_from(x).ok().map(i128::from),
            Even::try_from(x).ok().map(|it| it.0.into()),
            {
                let Even(it) = x.try_into().unwrap();
                Some(it.into())
            },
            {
                let it: u16 = x.try_into().unwrap();
                Some(it.into())
            },
            {
                let it: i32 = x.try_into().expect("it fits");
                Some(it.into())
            },
            Some(
                u32::from_le_bytes(x.to_le_bytes()[..x as usize % 3 + 3].try_into().unwrap())
                    .into(),
            ),
            <&[u8; 2]>::try_from(&x.to_be_bytes()[x as usize % 2 + 6..])
                .ok()
                .map(|it| it[1].into()),
        ]
    });
}
