//! Tests on every device that wgpu finds, as it is and masked as lesser ones.

mod conformance;
mod failures;
mod kernels;

use crate::adapter::{self, WgpuAdapter};
use crate::mask::Mask;
use crate::queue::WgpuQueue;
use omp_backend::{Dispatch, Pointer, Queue, Result};
use omp_ir::Kernel;
use std::mem::MaybeUninit;

fn adapters(mask: &str) -> Vec<WgpuAdapter> {
    let found = adapter::enumerate(&Mask(mask.into()));
    omp_test_tools::require_ok("a wgpu device", found).unwrap_or_default()
}

fn queues(mask: &str) -> impl Iterator<Item = WgpuQueue> {
    adapters(mask).into_iter().map(|adapter| WgpuQueue::open(&adapter).unwrap())
}

/// Runs one team of a kernel whose only buffer starts as `words`, and gives what it then holds.
fn run(queue: &WgpuQueue, kernel: &Kernel, words: &[u64]) -> Result<Vec<u64>> {
    omp_ir::validate(kernel, &queue.target.capabilities).unwrap();
    let image = queue.compile(kernel)?;
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    let mut bytes: Vec<_> = bytes.map(MaybeUninit::new).collect();
    let allocation = queue.allocate(bytes.len().next_multiple_of(256) as u64)?;
    let start = Pointer { allocation, offset: 0 };
    // SAFETY: the image is the kernel's, the test keeps it within the words, and those are defined.
    let bytes = unsafe {
        let program = queue.load(kernel, &image)?;
        queue.upload(start, &bytes)?;
        queue.launch(Dispatch { program, teams: 1, buffers: &[start], arguments: &[] })?;
        queue.download(&mut bytes, start)?;
        bytes.assume_init_ref()
    };
    Ok(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
}

/// A kernel of one thread, whose buffer is `b0`.
fn kernel(body: &str) -> Kernel {
    let head = r#"kernel k team_size 1 arguments 0 {
        buffer b0 "words" writable"#;
    format!("{head}\n{body}\n}}").parse().unwrap()
}
