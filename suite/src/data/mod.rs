//! What is copied to and from a device, and when.

mod inferred;

/// The bytes that `work` copies to and from the default device.
fn traffic(work: impl FnOnce()) -> (u64, u64) {
    let before = omp::default_device().stats();
    work();
    let after = omp::default_device().stats();
    (after.bytes_to_device - before.bytes_to_device, after.bytes_to_host - before.bytes_to_host)
}

/// Asserts what `work` copies to and from a device. The host must copy nothing.
#[track_caller]
fn assert_copies(to_device: u64, to_host: u64, work: impl FnOnce()) {
    let expected = if omp::default_device().is_host() { (0, 0) } else { (to_device, to_host) };
    assert_eq!(traffic(work), expected);
}
