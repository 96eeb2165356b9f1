//! Blocks of steps on two arrays. One text is compiled in each kind of region, and with no
//! directive.

use crate::loops::{self, mix};
use crate::script::{Action, LEN, Region, Statement, Step};
use omp::prelude::*;
use std::ops::Range;

/// What a sequence has seen.
pub type Log = Vec<String>;

fn plain(values: &mut [u32], number: u32) {
    values.iter_mut().for_each(|value| *value = mix(*value, number));
}

fn section<'a>(values: &'a [u32], part: &Range<usize>) -> &'a [u32] {
    &values[part.clone()]
}

fn element(values: &mut [u32], at: usize) -> &mut u32 {
    &mut values[at]
}

fn every_other(values: &[u32]) -> impl Iterator<Item = &u32> {
    values.iter().step_by(2)
}

fn every_other_mut(values: &mut [u32]) -> impl Iterator<Item = &mut u32> {
    values.iter_mut().step_by(2)
}

/// Borrows that only plain code has seen being made.
struct Held<'a> {
    rest: &'a mut [u32],
    first: &'a u32,
}

fn hold<'a>(a: &'a mut [u32], b: &'a [u32], at: usize) -> Held<'a> {
    Held { rest: &mut a[at..], first: &b[0] }
}

#[target]
fn total<'a>(items: impl IntoIterator<Item = &'a u32>) -> u32 {
    items.into_iter().sum()
}

/// Defines a function that runs `steps`. `$last` is the end of the region.
macro_rules! block {
    ($([$($function:tt)*])? $name:ident($a:ident, $b:ident, $outer:ident), $launch:path, $nested:ident,
     $([$($region:tt)*])? { $($last:tt)* }) => {
        $(#[$($function)*])?
        fn $name(log: &mut Log, $a: &mut [u32], $b: &mut [u32], $outer: &Step, steps: &[Step]) -> Option<Vec<u32>> {
            let _ = $outer;
            $(#[$($region)*])?
            {
                for step in steps {
                    let (part, at, number) = (step.part.clone(), step.at, step.number);
                    match step.action {
                        Action::Loop(kind, offloads) => {
                            log.push($launch(kind, offloads, $a, $b, step).to_string());
                        }
                        Action::Block(..) => $nested(log, $a, $b, step),
                        Action::Statement(Statement::Read) => log.push($a[at].to_string()),
                        Action::Statement(Statement::Assign) => $a[at] = number,
                        Action::Statement(Statement::Update) => $a[at] ^= $a[part.start] + $b[at],
                        Action::Statement(Statement::Fill) => $a[part].fill(number),
                        Action::Statement(Statement::Copy) => $a[part.clone()].copy_from_slice(&$b[part]),
                        Action::Statement(Statement::Print) => log.push(format!("{:?} {}", $a, $a == $b)),
                        Action::Statement(Statement::Sum) => log.push($b.iter().sum::<u32>().to_string()),
                        Action::Statement(Statement::Walk) => {
                            for value in &mut $b[part] {
                                *value = mix(*value, number);
                            }
                        }
                        Action::Statement(Statement::Reverse) => $b.reverse(),
                        Action::Statement(Statement::Exchange) => std::mem::swap(&mut $a[at], &mut $b[part.start]),
                        Action::Statement(Statement::Borrow) => {
                            let (first, rest) = (&$a[at], &$a[part]);
                            log.push(format!("{first} {} {:?} {first}", $a[0], rest.last()));
                        }
                        Action::Statement(Statement::Split) => {
                            let (low, high) = $a.split_at_mut(at);
                            high[0] = mix(high[0], low.iter().sum());
                        }
                        Action::Statement(Statement::Pick) => {
                            *$b.last_mut()? += $a.get(at + 1).copied().unwrap_or(1);
                        }
                        Action::Statement(Statement::Escape) => {
                            let kept = $a.chunks_mut(LEN).next()?;
                            kept[at] += 1;
                            log.push($launch(crate::script::Loop::Mix, true, kept, $b, step).to_string());
                            kept[part.start] += kept[at];
                        }
                        Action::Statement(Statement::Late) => {
                            let mut last: &[u32] = &[0];
                            for chunk in $a.chunks(at + 1) {
                                log.push(format!("{} {}", last[0], last < chunk));
                                last = chunk;
                            }
                        }
                        Action::Statement(Statement::Stored) => {
                            let mut rows = Vec::new();
                            for chunk in $a.chunks_mut(at + 1) {
                                rows.push(chunk);
                            }
                            log.push($launch(crate::script::Loop::Stride, true, rows[0], $b, step).to_string());
                            rows[0][0] += 1;
                            log.push(format!("{rows:?}"));
                        }
                        Action::Statement(Statement::Accessor) => {
                            let row = section($a, &part);
                            log.push(format!("{:?} {}", Some(row), section($b, &part)[0]));
                        }
                        Action::Statement(Statement::Element) => {
                            let (to, from) = (element($a, at), element($b, part.start));
                            *to = mix(to.wrapping_add(number), *from);
                        }
                        Action::Statement(Statement::Items) => {
                            for (to, from) in every_other_mut($a).zip(every_other($b)) {
                                *to = mix(*to, from + 1);
                            }
                        }
                        Action::Statement(Statement::Drained) => {
                            let items = every_other($a);
                            log.push(format!("{} {:?}", items.sum::<u32>(), every_other($b).max()));
                        }
                        Action::Statement(Statement::Held) => {
                            let held = hold($a, $b, at);
                            held.rest[0] = mix(held.rest[0], held.first + 1);
                            held.rest.reverse();
                        }
                        Action::Statement(Statement::Generic) => log.push(total(&$a[part]).to_string()),
                        Action::Statement(Statement::Return) if number % 4 == 0 => {
                            $($last)*
                            return Some($a.to_vec());
                        }
                        Action::Statement(Statement::Return) => {}
                        Action::Statement(Statement::Plain) => {
                            update_host(&mut $a[part.clone()]);
                            plain(&mut $a[part.clone()], number);
                            update_device(&$a[part]);
                        }
                    }
                }
                $($last)*
            }
            None
        }
    };
}

block!(unmarked(a, b, outer), loops::serial, serial, {});
block!([target] callee(a, b, outer), loops::marked, marked, {});
block!([target] both_ways(a, b, outer), loops::marked, marked,
    [target_data(device(outer.device), map(tofrom: a, b))] {});
block!([target] only_back(a, b, outer), loops::marked, marked,
    [target_data(device(outer.device), map(from: a), map(always, from: b))] {});
block!([target] only_in(a, b, outer), loops::marked, marked,
    [target_data(device(outer.device), map(to: a), create(b))] { update_host(a); update_host(b); });

/// Leaves results in a part of each array, and runs the block on all of them.
#[target]
fn in_sections(
    log: &mut Log,
    a: &mut [u32],
    b: &mut [u32],
    outer: &Step,
    steps: &[Step],
) -> Option<Vec<u32>> {
    let middle = a.len() / 2;
    #[target_data(device(outer.device), map(tofrom: a[middle..], b[..middle]))]
    {
        #[parallel_for]
        for i in 0..middle {
            a[middle + i] += 1;
            b[i] += 2;
        }
        callee(log, a, b, outer, steps)
    }
}

/// Runs the block on a local vector, which is swapped and replaced, and a local array.
#[target]
fn in_locals(
    log: &mut Log,
    a: &mut [u32],
    b: &mut [u32],
    outer: &Step,
    steps: &[Step],
) -> Option<Vec<u32>> {
    let len = a.len();
    let (mut vector, mut spare, mut array, mut other) =
        (a.to_vec(), b.to_vec(), [0; LEN], [0; LEN]);
    #[target_data(device(outer.device), map(tofrom: vector, array), map(to: spare, other))]
    {
        array[..len].copy_from_slice(b);
        callee(log, &mut vector, &mut array[..len], outer, steps);
        std::mem::swap(&mut vector, &mut spare);
        std::mem::swap(&mut array, &mut other);
        if outer.number.is_multiple_of(2) {
            vector = spare.clone();
        } else {
            vector.copy_from_slice(&spare);
        }
        array = other;
        callee(log, &mut vector, &mut array[..len], outer, steps);
    }
    a.copy_from_slice(&vector);
    b.copy_from_slice(&array[..len]);
    None
}

/// The block's region, its arrays and its steps.
fn parts<'a>(
    a: &'a mut [u32],
    b: &'a mut [u32],
    step: &'a Step,
) -> (Region, [&'a mut [u32]; 2], &'a [Step]) {
    let Action::Block(region, is_exchanged, steps) = &step.action else { panic!("not a block") };
    let (a, b) = (&mut a[step.part.clone()], &mut b[step.part.clone()]);
    (*region, if *is_exchanged { [b, a] } else { [a, b] }, steps)
}

pub fn marked(log: &mut Log, a: &mut [u32], b: &mut [u32], step: &Step) {
    let (region, [a, b], steps) = parts(a, b, step);
    let run = match region {
        Region::None => callee,
        Region::ToFrom => both_ways,
        Region::From => only_back,
        Region::To => only_in,
        Region::Section => in_sections,
        Region::Local => in_locals,
    };
    let returned = run(log, a, b, step, steps);
    log.push(format!("{returned:?}"));
}

pub fn serial(log: &mut Log, a: &mut [u32], b: &mut [u32], step: &Step) {
    let (region, [a, b], steps) = parts(a, b, step);
    let middle = a.len() / 2;
    if region == Region::Section {
        a[middle..2 * middle].iter_mut().for_each(|value| *value += 1);
        b[..middle].iter_mut().for_each(|value| *value += 2);
    } else if region == Region::Local {
        unmarked(log, a, b, step, steps);
    }
    let returned = unmarked(log, a, b, step, steps).filter(|_| region != Region::Local);
    log.push(format!("{returned:?}"));
}
