//! The HIP back end, run on the stand-in. A process loads its driver once, so each test starts
//! itself again for each of its cases.

#![cfg(target_os = "linux")]

mod conformance;
mod failures;
mod libraries;
mod strictness;

use omp_backend::{Backend, Dispatch, Pointer, Queue, Result};
use omp_hip::Hip;
use omp_ir::Kernel;
use omp_test_tools::{assert_mentions, hip_stand_in, in_child, inject, passes, rerun};
use std::mem::MaybeUninit;
use std::process::Command;

/// If the stand-in can run here, what makes the calling test run on it, with failures and a case.
fn stand_in() -> Option<impl Fn(&str, &str) -> Command> {
    hip_stand_in(&mut rerun(""))?;
    Some(|failures: &str, case: &str| {
        let mut child = rerun(case);
        hip_stand_in(inject(&mut child, failures));
        child
    })
}

/// Asserts that the child passes, and prints all of `parts`.
#[track_caller]
fn assert_prints(child: &mut Command, parts: &[&str]) {
    assert_mentions(passes(child), parts);
}

fn open() -> Result<Box<dyn Queue>> {
    Hip.adapters()?[0].open()
}

/// A kernel of 64 threads with the buffer `b0`. `v0` is the thread's number.
fn kernel(declarations: &str, body: &str) -> Kernel {
    let head = "kernel sample team_size 64 arguments 0 {\nbuffer b0 \"words\" writable";
    format!("{head}\n{declarations}\nv0: i32 = thread\n{body}\n}}").parse().unwrap()
}

/// Runs one team of `kernel` on a buffer that holds 256 ones, and gives its first byte afterwards.
fn run(queue: &dyn Queue, kernel: &Kernel) -> Result<u8> {
    let buffer = Pointer { allocation: queue.allocate(256)?, offset: 0 };
    let mut first = [MaybeUninit::new(0)];
    // SAFETY: the ranges are inside the buffer, and the stand-in stops a kernel that leaves it.
    unsafe {
        queue.fill(buffer, 256, 1)?;
        queue.upload(buffer, &[MaybeUninit::new(1)])?;
        let program = queue.load(kernel, &queue.compile(kernel)?)?;
        queue.launch(Dispatch { program, teams: 1, buffers: &[buffer], arguments: &[] })?;
        queue.download(&mut first, buffer)?;
        queue.free(buffer.allocation);
        Ok(first[0].assume_init())
    }
}

/// Each thread adds 2 to the first word, so [`run`] gives 129.
fn counter() -> Kernel {
    kernel("", "v1: i64 = const 0\nv2: i32 = const 2\nv3: i32 = atomic add i32 b0[v1], v2")
}
