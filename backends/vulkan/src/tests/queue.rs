//! Transfers, batches and threads.

use super::*;
use omp_backend::Error;
use omp_ir::{Binary, Statement};

/// Replaces the word `x` of its buffer with `3 * x + argument`, so that order matters.
fn step() -> Kernel {
    let mut b = Builder::new("step", 1);
    let (buffer, argument, zero) = (b.buffer("x", true), b.argument(), b.i64(0));
    let address = word(&mut b, buffer, zero, Cell::I64);
    let x = b.op(Op::Load(address));
    let tripled = b.binary_with(Binary::Mul, x, 3);
    let next = b.binary(Binary::Add, tripled, argument);
    b.push(Statement::Store(address, next));
    b.finish()
}

fn run_steps(rig: &Rig, program: Program, x: Pointer, steps: u64) {
    rig.write(x, &[0; 8]);
    (0..steps).for_each(|argument| rig.launch(program, &[x], &[argument]));
    let expected = (0..steps).fold(0, |x: u64, argument| x.wrapping_mul(3).wrapping_add(argument));
    assert_eq!(rig.words(x, 1), [expected]);
}

#[test]
fn transfers_of_any_size_and_alignment_match_a_model() {
    const LEN: usize = 10 << 20;
    on_both_paths(|adapter| {
        let rig = Rig::new(adapter);
        let mut rng = fastrand::Rng::with_seed(1);
        let mut pattern = [0; 4099];
        rng.fill(&mut pattern);
        let noise = pattern.repeat(LEN / pattern.len() + 2);
        let (base, mut model) = (rig.zeroed(2 * LEN), vec![0; 2 * LEN]);
        assert!(base.allocation.0.is_multiple_of(256));
        for _ in 0..300 {
            let longest = [7, 7, 300, 300, 70_000, 70_000, 500_000, LEN][rng.usize(..8)];
            let len = rng.usize(1..=longest);
            let [start, other] = [0, LEN].map(|half| half + rng.usize(..=(LEN - len).min(40)));
            let (start, other) = if rng.bool() { (start, other) } else { (other, start) };
            let (range, at) = (start..start + len, base.offset_by(start as i64));
            match rng.u8(..4) {
                0 => {
                    let bytes = &noise[rng.usize(..pattern.len())..][..len];
                    rig.write(at, bytes);
                    model[range].copy_from_slice(bytes);
                }
                1 => {
                    let byte = rng.u8(..);
                    // SAFETY: the range is in the allocation.
                    unsafe { rig.0.fill(at, len as u64, byte).unwrap() };
                    model[range].copy_from_slice(&vec![byte; len]);
                }
                2 => {
                    // SAFETY: the ranges are in different halves of the allocation.
                    unsafe { rig.0.copy(at, base.offset_by(other as i64), len as u64).unwrap() };
                    model.copy_within(other..other + len, start);
                }
                _ => assert!(rig.read(at, len) == model[range], "{len} bytes at {start}"),
            }
        }
        assert!(rig.read(base, 2 * LEN) == model);
    });
}

#[test]
fn an_upload_a_launch_and_a_download_are_one_submission() {
    on_both_paths(|adapter| {
        let rig = Rig::new(adapter);
        let (program, x) = (rig.load(&step()), rig.zeroed(8));
        let batches = || rig.0.transfers().timeline.submit().unwrap();
        let before = batches();
        run_steps(&rig, program, x, 1);
        assert_eq!(batches(), before + 1);
    });
}

#[test]
fn launches_that_nobody_waits_for_run_in_order() {
    on_both_paths(|adapter| {
        let rig = Rig::new(adapter);
        run_steps(&rig, rig.load(&step()), rig.zeroed(8), 2_000);
    });
}

#[test]
fn threads_share_a_queue() {
    on_both_paths(|adapter| {
        let rig = Rig::new(adapter);
        let work = || {
            let program = rig.load(&step());
            for steps in 1..25 {
                let x = rig.zeroed(8);
                run_steps(&rig, program, x, steps);
                rig.launch(program, &[x], &[0]);
                // SAFETY: it is live, and not used again.
                unsafe { rig.0.free(x.allocation) };
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work)));
    });
}

#[test]
fn the_device_outlives_an_allocation_that_fails() {
    on_devices(|adapter| {
        let few = VulkanAdapter { max_allocations: 8, ..adapter.clone() };
        let rig = Rig::new(&few);
        let (program, x) = (rig.load(&step()), rig.zeroed(8));
        let bytes = adapter.info.max_allocation + 256;
        assert_eq!(rig.0.allocate(bytes), Err(Error::OutOfMemory { bytes }));
        let blocks: Vec<_> = (0..100).map_while(|_| rig.0.allocate(256).ok()).collect();
        assert!((1..8).contains(&blocks.len()));
        // SAFETY: they are live, and not used again.
        blocks.into_iter().for_each(|block| unsafe { rig.0.free(block) });
        run_steps(&rig, program, x, 3);
    });
}

#[test]
fn a_process_may_exit_with_work_under_way() {
    on_devices(|adapter| {
        let rig = Rig::new(adapter);
        let (program, x) = (rig.load(&step()), rig.zeroed(8));
        (0..150).for_each(|argument| rig.launch(program, &[x], &[argument]));
        std::mem::forget(rig);
    });
}
