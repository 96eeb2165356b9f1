//! The contract of [`Queue`](omp_backend::Queue), against a model in host memory.

use crate::Outcome;
use crate::author::{offset, team_size};
use crate::case::compare_bytes;
use crate::device::Device;
use fastrand::Rng;
use omp_backend::{Dispatch, Program};
use omp_ir::*;

type Test = fn(Device<'_>) -> Outcome;

pub(crate) const TESTS: &[(&str, Test)] = &[
    ("unaligned_transfers", unaligned_transfers),
    ("large_transfers", large_transfers),
    ("ordering", ordering),
    ("free_after_use", free_after_use),
    ("several_threads", several_threads),
    ("foreign_image", foreign_image),
];

/// Replaces each thread's word `x` with `3 * x + argument`, so the order of launches shows.
pub(crate) fn kernel(capabilities: &Capabilities) -> Kernel {
    let mut k = Builder::new("ordering", team_size(capabilities));
    let (buffer, addend) = (k.buffer("words", true), k.argument());
    let thread = k.op(Op::Query(Query::Thread));
    let address = Address::Buffer { buffer, offset: offset(&mut k, thread, 8, 0), cell: Cell::I64 };
    let old = k.op(Op::Load(address));
    let tripled = k.binary_with(Binary::Mul, old, 3);
    let new = k.binary(Binary::Add, tripled, addend);
    k.push(Statement::Store(address, new));
    k.finish()
}

fn random_bytes(rng: &mut Rng, len: usize) -> Vec<u8> {
    std::iter::repeat_with(|| rng.u8(..)).take(len).collect()
}

/// Each transfer at each alignment, with short lengths, between bytes that must not change.
fn unaligned_transfers(device: Device<'_>) -> Outcome {
    let mut rng = Rng::with_seed(4);
    let mut model = random_bytes(&mut rng, 256);
    let memory = device.memory(&model)?;
    for (start, len) in (0..5).flat_map(|start| [1, 2, 3, 4, 5, 8, 31].map(|len| (start, len))) {
        let (bytes, byte, from) = (random_bytes(&mut rng, len), rng.u8(..), rng.usize(..8));
        memory.upload(start, &bytes)?;
        model[start..][..len].copy_from_slice(&bytes);
        memory.fill(64 + start, len, byte)?;
        model[64 + start..][..len].fill(byte);
        memory.copy(128 + start, &memory, from, len)?;
        model.copy_within(from..from + len, 128 + start);
        compare_bytes(&model, &memory.contents()?)
            .and(compare_bytes(&bytes, &memory.download(start, len)?))
            .map_err(|problem| format!("with {len} bytes at {start}: {problem}"))?;
    }
    Ok(())
}

/// Larger than a staging buffer is likely to be, and aligned at neither end.
fn large_transfers(device: Device<'_>) -> Outcome {
    // The period is prime, so that a chunk in the wrong place shows.
    let mut model = random_bytes(&mut Rng::with_seed(5), 65_537).repeat(600);
    let (memory, len) = (device.memory(&model)?, model.len());
    memory.upload(3, &model[..len - 8])?;
    model.copy_within(..len - 8, 3);
    memory.copy(len / 2 + 1, &memory, 2, len / 3)?;
    model.copy_within(2..2 + len / 3, len / 2 + 1);
    memory.fill(len / 8 + 1, len / 4 + 1, 0x5a)?;
    model[len / 8 + 1..][..len / 4 + 1].fill(0x5a);
    Ok(compare_bytes(&model[1..len - 1], &memory.download(1, len - 2)?)?)
}

fn ordering(device: Device<'_>) -> Outcome {
    random_operations(device, device.load(&kernel(&device.info.capabilities))?, 0, 600)
}

/// Operations on overlapping ranges, with long stretches between waits.
fn random_operations(device: Device<'_>, program: Program, seed: u64, count: u32) -> Outcome {
    const LEN: usize = 2048;
    let mut rng = Rng::with_seed(seed);
    let mut models = [(); 2].map(|()| random_bytes(&mut rng, LEN));
    let memories = [device.memory(&models[0])?, device.memory(&models[1])?];
    for step in 1..=count {
        let (which, len) = (rng.usize(..2), rng.usize(1..300));
        let (memory, start) = (&memories[which], rng.usize(..=LEN - len));
        match rng.u8(..5) {
            0 => {
                rng.fill(&mut models[which][start..][..len]);
                memory.upload(start, &models[which][start..][..len])?;
            }
            1 => {
                models[which][start..][..len].fill(step as u8);
                memory.fill(start, len, step as u8)?;
            }
            2 => {
                let from = rng.usize(..=LEN - len);
                let bytes = models[1 - which][from..][..len].to_vec();
                models[which][start..][..len].copy_from_slice(&bytes);
                memory.copy(start, &memories[1 - which], from, len)?;
            }
            _ => {
                let len = team_size(&device.info.capabilities) as usize * 8;
                let (start, addend) = (rng.usize(..=LEN - len) & !7, rng.u64(..));
                for word in models[which][start..][..len].as_chunks_mut().0 {
                    let new = u64::from_le_bytes(*word).wrapping_mul(3).wrapping_add(addend);
                    *word = new.to_le_bytes();
                }
                let (buffers, arguments) = (&[memory.at(start, len)], &[addend]);
                // SAFETY: the program is `kernel`, which stays in this aligned and checked range.
                unsafe { device.queue.launch(Dispatch { program, teams: 1, buffers, arguments }) }?;
            }
        }
        if step <= 10 || step % 200 == 0 || step == count {
            for (model, memory) in models.iter().zip(&memories) {
                compare_bytes(model, &memory.contents()?)
                    .map_err(|problem| format!("after {step} operations: {problem}"))?;
            }
        }
    }
    Ok(())
}

/// Memory is freed, and likely reused, while a copy from it may still be pending.
fn free_after_use(device: Device<'_>) -> Outcome {
    let model = random_bytes(&mut Rng::with_seed(6), 16 * 256);
    let memory = device.memory(&vec![0; model.len()])?;
    for (index, part) in model.chunks(256).enumerate() {
        memory.copy(index * 256, &device.memory(part)?, 0, 256)?;
    }
    Ok(compare_bytes(&model, &memory.contents()?)?)
}

/// Threads share the queue. Half share a program too, and the others load their own meanwhile.
fn several_threads(device: Device<'_>) -> Outcome {
    let kernel = &kernel(&device.info.capabilities);
    let shared = device.load(kernel)?;
    std::thread::scope(|scope| {
        let threads = [1, 2, 3, 4].map(|seed| {
            scope.spawn(move || {
                let program = if seed % 2 == 0 { shared } else { device.load(kernel)? };
                random_operations(device, program, seed, 80)
            })
        });
        threads.into_iter().try_for_each(|thread| thread.join().map_err(|_| "a thread panicked")?)
    })
}

fn foreign_image(device: Device<'_>) -> Outcome {
    let (kernel, own) = (kernel(&device.info.capabilities), &*device.info.arch);
    let foreign = if own.starts_with("gfx") { "sm_90" } else { "gfx942" };
    let mut image = device.queue.compile(&kernel)?;
    image.arch = foreign.to_owned();
    // SAFETY: the code is what this queue compiled from the kernel. Only its label differs.
    let Err(error) = (unsafe { device.queue.load(&kernel, &image) }) else {
        return Err(format!("an image for {foreign} was loaded on {own}").into());
    };
    if ![own, foreign].iter().all(|name| error.to_string().contains(name)) {
        return Err(format!("the refusal does not name both {own} and {foreign}: {error}").into());
    }
    // The device is still usable.
    random_operations(device, device.load(&kernel)?, 7, 10)
}
