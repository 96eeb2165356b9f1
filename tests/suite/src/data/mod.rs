//! What is copied to and from a device, and when.

mod exits;
mod inferred;
mod map_types;
mod mapped;
mod mistakes;
mod regions;

use omp::prelude::*;
use std::panic::AssertUnwindSafe;

/// The bytes that `work` copies to and from the default device.
fn traffic(work: impl FnOnce()) -> (u64, u64) {
    let before = omp::default_device().stats();
    work();
    let after = omp::default_device().stats();
    (after.bytes_to_device - before.bytes_to_device, after.bytes_to_host - before.bytes_to_host)
}

/// Asserts what `work` copies to and from a device. The host must copy nothing.
#[track_caller]
pub fn assert_copies(to_device: u64, to_host: u64, work: impl FnOnce()) {
    assert_eq!(traffic(work), either((to_device, to_host), (0, 0)));
}

/// Asserts that `work` is refused on a device, where it would use stale values.
#[track_caller]
pub fn assert_refused_if_stale<R>(work: impl FnOnce() -> R) {
    let refusal = omp::catch(AssertUnwindSafe(work)).err().map(|error| error.to_string());
    let asks_for_update = refusal.map(|text| text.contains("`update_host`"));
    assert_eq!(asks_for_update, either(Some(true), None));
}

/// What to expect where the explicit copies show.
pub fn either<T>(on_a_device: T, on_the_host: T) -> T {
    if omp::default_device().is_host() { on_the_host } else { on_a_device }
}

/// Whether the array takes up memory on a device.
pub fn is_mapped(values: &[u32]) -> bool {
    either(omp::default_device().is_present(values), false)
}

/// A plain function, whose writes the runtime knows nothing of.
pub fn fill_unseen(values: &mut [u32], value: u32) {
    values.fill(value);
}

/// A plain function, which reads the host's copy as it is.
pub fn read_unseen<T: Copy>(values: &[T]) -> Vec<T> {
    values.to_vec()
}

#[target]
pub fn add(values: &mut [u32], term: u32) {
    #[parallel_for]
    for i in 0..values.len() {
        values[i] += term;
    }
}

#[target]
pub fn sum(values: &[u32]) -> u32 {
    let mut sum = 0;
    #[parallel_for(reduction(+: sum))]
    for i in 0..values.len() {
        sum += values[i];
    }
    sum
}
