//! A whole sequence, on four arrays: two `Mapped`, and the two of a `Resident` struct.

use crate::blocks::{self, Log};
use crate::loops::mix;
use crate::script::{Access, LEN, OwnerUse, Script, Step, Use};
use omp::Resident;
use omp::prelude::*;
use std::mem;

#[derive(DeviceView)]
struct Pair {
    vector: Vec<u32>,
    inline: [u32; LEN],
}

struct Owners {
    mapped: [Mapped<u32>; 2],
    pair: Resident<Pair>,
}

fn first_values() -> [Vec<u32>; 4] {
    [0, 1, 2, 3].map(|array| (0..LEN as u32).map(|i| array * i).collect())
}

impl Owners {
    fn read(&self, array: usize) -> &[u32] {
        match array {
            0 | 1 => &self.mapped[array],
            2 => &self.pair.vector,
            _ => &self.pair.inline,
        }
    }

    fn all(&mut self, [mapped, resident]: [Access; 2]) -> [&mut [u32]; 4] {
        let [first, second] = self.mapped.each_mut().map(|it| match mapped {
            Access::Device => it.device_mut(),
            Access::Deref => &mut **it,
            Access::Host => it.host_mut(),
        });
        let pair =
            if resident == Access::Device { self.pair.device_mut() } else { &mut *self.pair };
        [first, second, &mut pair.vector, &mut pair.inline]
    }

    /// Loops that name the owners themselves.
    #[target]
    fn mix_all(&mut self, step: &Step) {
        let [first, second] = &mut self.mapped;
        let pair = self.pair.device_mut();
        #[parallel_for(device(step.device))]
        for i in 0..first.len() {
            first[i] = mix(first[i], second[i]);
            pair.inline[i] = mix(pair.inline[i], pair.vector[i]);
        }
        #[parallel_for(device(step.device))]
        for (to, from) in second.iter_mut().zip(first.iter()) {
            *to = mix(*to, *from);
        }
    }
}

pub fn run_marked(script: &Script) -> Log {
    let ([first, second, vector, inline], homes) = (first_values(), script.homes);
    let pair =
        homes[2].install(|| Resident::to(Pair { vector, inline: inline.try_into().unwrap() }));
    let mapped =
        [homes[0].install(|| Mapped::to(first)), homes[1].install(|| Mapped::create(second))];
    let (mut owners, mut log) = (Owners { mapped, pair }, Log::new());
    for OwnerUse { kind, access, arrays, step } in &script.turns {
        match kind {
            Use::Block => {
                let mut all = owners.all(*access);
                let [a, b] = all.get_disjoint_mut(*arrays).unwrap();
                blocks::marked(&mut log, a, b, step);
                if !access.contains(&Access::Device) {
                    a[step.at] += b[step.at];
                }
            }
            Use::Read => {
                let _handed = (owners.mapped[0].device(), owners.pair.device());
                log.push(format!("{:?}", arrays.map(|array| owners.read(array))));
            }
            Use::Write => match arrays[0] {
                array @ (0 | 1) => owners.mapped[array][step.at] += step.number,
                2 => owners.pair.vector[step.at] += step.number,
                _ => owners.pair.inline[step.at] += step.number,
            },
            Use::Loop => owners.mix_all(step),
            Use::Move => {
                let values = mem::replace(
                    &mut owners.mapped[0],
                    step.device.install(|| Mapped::to(Vec::new())),
                )
                .into_vec();
                owners.mapped[0] = step.device.install(|| Mapped::to(values));
            }
            Use::Swap => owners.mapped.swap(0, 1),
            Use::Resize => owners.pair.vector = owners.pair.vector.iter().rev().copied().collect(),
        }
    }
    let ([first, second], pair) =
        (owners.mapped.map(Mapped::into_vec), Resident::into_inner(owners.pair));
    log.push(format!("{:?}", [first, second, pair.vector, pair.inline.to_vec()]));
    log
}

pub fn run_serial(script: &Script) -> Log {
    let (mut all, mut log) = (first_values(), Log::new());
    for OwnerUse { kind, access, arrays, step } in &script.turns {
        match kind {
            Use::Block => {
                let [a, b] = all.get_disjoint_mut(*arrays).unwrap();
                blocks::serial(&mut log, a, b, step);
                if !access.contains(&Access::Device) {
                    a[step.at] += b[step.at];
                }
            }
            Use::Read => log.push(format!("{:?}", arrays.map(|array| &all[array]))),
            Use::Write => all[arrays[0]][step.at] += step.number,
            Use::Loop => {
                for (to, from) in [(0, 1), (3, 2), (1, 0)] {
                    (0..LEN).for_each(|i| all[to][i] = mix(all[to][i], all[from][i]));
                }
            }
            Use::Move => {}
            Use::Swap => all.swap(0, 1),
            Use::Resize => all[2].reverse(),
        }
    }
    log.push(format!("{all:?}"));
    log
}
