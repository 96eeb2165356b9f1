//! The marked loops, and what each does in the serial program.

use crate::script::{Loop, Step};
use omp::prelude::*;

#[declare_target]
pub fn mix(old: u32, new: u32) -> u32 {
    old.wrapping_mul(31).wrapping_add(new) % 100_003
}

/// Gives what the loop computes, if anything.
pub fn serial(kind: Loop, _: bool, a: &mut [u32], b: &mut [u32], step: &Step) -> u32 {
    let Step { part, at, number, .. } = step;
    match kind {
        Loop::Mix | Loop::Later | Loop::Parallel => {
            part.clone().for_each(|i| a[i] = mix(a[i], b[i]))
        }
        Loop::Overwrite => a[part.clone()].fill(*number),
        Loop::Stride => a.iter_mut().step_by(2).for_each(|it| *it = *number),
        Loop::Sum => return a[part.clone()].iter().sum(),
        Loop::SumInto => b[*at] = a.iter().fold(b[*at], |all, it| all ^ it),
        Loop::ScaleBy => a.iter_mut().for_each(|it| *it = mix(*it, b[*at])),
        Loop::Bounded => a[..b[*at] as usize % b.len()].iter_mut().for_each(|it| *it += 1),
        Loop::Kernels => {
            b.copy_from_slice(a);
            a.fill(b[*at] + 1);
        }
        Loop::Serial => a[b[*at] as usize % b.len()] = mix(a[*at], 1),
    }
    0
}

pub fn marked(kind: Loop, offloads: bool, a: &mut [u32], b: &mut [u32], step: &Step) -> u32 {
    step.device.install(|| launch(kind, offloads, a, b, step))
}

#[target]
fn launch(kind: Loop, offloads: bool, a: &mut [u32], b: &mut [u32], step: &Step) -> u32 {
    let (part, at, number, mut sum) = (step.part.clone(), step.at, step.number, 0);
    match kind {
        Loop::Mix =>
        {
            #[parallel_for(if(offloads))]
            for (to, from) in a[part.clone()].iter_mut().zip(&b[part]) {
                *to = mix(*to, *from);
            }
        }
        Loop::Later =>
        {
            #[parallel_for(nowait, if(offloads))]
            for i in part.start..part.end {
                a[i] = mix(a[i], b[i]);
            }
        }
        Loop::Parallel => on_threads(&mut a[part.clone()], &b[part]),
        Loop::Overwrite =>
        {
            #[parallel_for(if(offloads))]
            for i in part.start..part.end {
                a[i] = number;
            }
        }
        Loop::Stride =>
        {
            #[parallel_for(if(offloads), map(from: a))]
            for i in 0..a.len().div_ceil(2) {
                a[2 * i] = number;
            }
        }
        Loop::Sum =>
        {
            #[parallel_for(reduction(+: sum), if(offloads))]
            for value in &a[part] {
                sum += *value;
            }
        }
        Loop::SumInto => sum_into(&mut b[at], a),
        Loop::ScaleBy => scale_by(a, &b[at]),
        Loop::Bounded =>
        {
            #[parallel_for(if(offloads))]
            for i in 0..b[at] as usize % b.len() {
                a[i] += 1;
            }
        }
        Loop::Kernels => {
            #[kernels(if(offloads), map(tofrom: a, b))]
            {
                b.copy_from_slice(a);
                a.fill(b[at] + 1);
            }
        }
        Loop::Serial => {
            #[serial(if(offloads))]
            {
                let to = b[at] as usize % b.len();
                a[to] = mix(a[at], 1);
            }
        }
    }
    sum
}

#[parallel]
fn on_threads(a: &mut [u32], b: &[u32]) {
    #[parallel_for]
    for i in 0..a.len() {
        a[i] = mix(a[i], b[i]);
    }
}

#[target]
fn sum_into(slot: &mut u32, a: &[u32]) {
    #[parallel_for(reduction(^: *slot))]
    for value in a {
        *slot ^= *value;
    }
}

#[target]
fn scale_by(a: &mut [u32], by: &u32) {
    #[parallel_for]
    for value in a.iter_mut() {
        *value = mix(*value, *by);
    }
}
