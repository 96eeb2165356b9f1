//! Memory stays flat however many loops are launched. `OMP_TEST_LAUNCHES` sets how many.

#![cfg(target_os = "linux")]

use omp::prelude::*;
use omp_test_tools as tools;
use std::{env, fs};
use tools::Heap;

#[global_allocator]
static HEAP: Heap = Heap;

const LOOPS_IN_A_ROUND: u64 = 4;

/// Loops on absent and present data, one that isn't awaited, and a reduction.
#[target]
fn round(values: &mut [u32], step: u32) -> u32 {
    let mut sum = 0;
    #[parallel_for(thread_limit(4))]
    for i in 0..values.len() {
        values[i] = step;
    }
    #[target_data(map(tofrom: values))]
    {
        for _ in 0..2 {
            #[parallel_for(nowait, thread_limit(4))]
            for i in 0..values.len() {
                values[i] /= step;
            }
        }
        #[parallel_for(reduction(+: sum), thread_limit(4))]
        for i in 0..values.len() {
            sum += values[i] + 1;
        }
    }
    sum
}

/// This includes what the driver holds.
fn resident_kib() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

#[test]
fn launches_leave_nothing_behind() {
    if tools::in_child().is_none() {
        let mut command = tools::rerun("");
        // The pool must get by on the first few blocks.
        tools::inject(tools::cuda_stand_in(&mut command), "out-of-memory:4");
        command.env("OMP_DEFAULT_DEVICE", "cuda").env("OMP_TARGET_OFFLOAD", "mandatory");
        return print!("{}", tools::passes(&mut command));
    }
    let launches = env::var("OMP_TEST_LAUNCHES").map_or(4000, |count| count.parse().unwrap());
    let run = |launches: u64| {
        (0..launches / LOOPS_IN_A_ROUND).for_each(|_| assert_eq!(round(&mut [0; 4], 7), 4));
        (Heap::live_bytes(), resident_kib())
    };
    let (before, after) = (run(400), run(launches));
    println!("heap bytes and resident KiB: {before:?}, and {after:?} after {launches} launches");
    assert_eq!(omp::default_device().stats().launches, 400 + launches);
    // The two pinned buffers for uploads are touched bit by bit.
    assert!(after.0 <= before.0 && after.1 <= before.1 + (16 << 10));
    previews_leave_nothing_behind();
}

struct Scratch(Vec<u32>);

impl Scratch {
    /// The host reads results that the region then discards.
    #[target]
    fn preview(&mut self, other: &mut [u32]) -> u32 {
        let mut own = other.to_vec();
        #[target_data(map(to: self.0, other[1..], own))]
        {
            #[parallel_for(thread_limit(4))]
            for i in 1..3 {
                (self.0[i], other[i], own[i]) = (1, 2, 3);
            }
            self.0[1] + other[1] + own[1]
        }
    }
}

/// It runs in the other test's child, since the heap is the whole process's.
fn previews_leave_nothing_behind() {
    let run = |count: usize| {
        let mut all: Vec<_> = (0..count).map(|_| (Scratch(vec![0; 500]), vec![0; 500])).collect();
        all.iter_mut().for_each(|(scratch, other)| assert_eq!(scratch.preview(other), 6));
        drop(all);
        Heap::live_bytes()
    };
    let (before, after) = (run(4), run(100));
    assert!(after <= before, "{before} bytes became {after}");
}
