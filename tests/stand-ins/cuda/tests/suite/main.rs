//! Runs the CUDA back end on the stand-in, and checks the stand-in itself.
//!
//! Each test starts itself again in a child process that finds the stand-in as its driver.

#![cfg(target_os = "linux")]

mod api_rules;
mod back_end;
mod failures;
mod ptx_rules;

use omp_backend::{Adapter, Backend, Dispatch, Pointer, Program, Queue, Result};
use omp_cuda::Cuda;
use omp_ir::{Address, Atomic, Builder, Cell, Kernel, Op, Query};
use omp_test_tools::{assert_mentions, cuda_stand_in, in_child, inject, passes, rerun};
use std::mem::MaybeUninit;
use std::process::Command;

/// The calling test again, on the stand-in.
fn child(failures: &str, case: &str) -> Command {
    let mut child = rerun(case);
    inject(cuda_stand_in(&mut child), failures);
    child
}

fn adapter() -> Result<Box<dyn Adapter>> {
    let adapter = Cuda.adapters()?.remove(0);
    assert!(adapter.info().name.contains("stand-in"));
    Ok(adapter)
}

fn open() -> Box<dyn Queue> {
    adapter().unwrap().open().unwrap()
}

/// Each of a team's 64 threads adds its number to the buffer's first word, 2,016 in all.
fn sum_kernel() -> Kernel {
    let mut builder = Builder::new("sum", 64);
    let (buffer, offset) = (builder.buffer("total", true), builder.i64(0));
    let thread = builder.op(Op::Query(Query::Thread));
    builder.op(Op::Atomic(
        Atomic::Add,
        Address::Buffer { buffer, offset, cell: Cell::I32 },
        thread,
    ));
    builder.finish()
}

fn load(queue: &dyn Queue, kernel: &Kernel) -> Result<Program> {
    // SAFETY: the image is the kernel's.
    unsafe { queue.load(kernel, &queue.compile(kernel)?) }
}

/// Runs a program whose only parameter is a buffer, which holds `words`. Gives what it leaves.
fn run(queue: &dyn Queue, program: Program, teams: u32, words: &[u32]) -> Result<Vec<u32>> {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    let mut bytes: Vec<_> = bytes.map(MaybeUninit::new).collect();
    let allocation = queue.allocate(bytes.len().next_multiple_of(256) as u64)?;
    let buffer = Pointer { allocation, offset: 0 };
    // SAFETY: the copies fit, all bytes are initialized, and the stand-in checks the kernel.
    unsafe {
        let outcome = queue
            .upload(buffer, &bytes)
            .and_then(|()| {
                queue.launch(Dispatch { program, teams, buffers: &[buffer], arguments: &[] })
            })
            .and_then(|()| queue.download(&mut bytes, buffer));
        queue.free(allocation);
        let words = bytes.assume_init_ref().as_chunks().0.iter().copied().map(u32::from_le_bytes);
        outcome.map(|()| words.collect())
    }
}
