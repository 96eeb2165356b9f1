//! Our own tests of the behaviours that the OpenMP Validation & Verification suite checks.
//!
//! `table.tsv` gives each of that suite's tests a case here, or the reason why it has none.

mod applications;
mod declared;
mod dependences;
mod entering;
mod kernels;
mod loops;
mod maps;
mod objects;
mod placement;
mod pointers;
mod reductions;
mod regions;
pub mod score;
mod table;
mod teams;
mod updates;

use omp::{Device, default_device};

/// More iterations than one team has threads, and no multiple of that.
const N: usize = 300;
const BYTES: u64 = 4 * N as u64;

/// `first`, `first + 1` and so on.
fn counting(first: u32) -> Vec<u32> {
    (first..).take(N).collect()
}

/// The device under test and the host, for the tests that choose between devices.
fn both_devices() -> [Device; 2] {
    [default_device(), Device::host()]
}
