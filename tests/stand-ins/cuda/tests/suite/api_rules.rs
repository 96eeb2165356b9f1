//! The stand-in's API, called directly.

use crate::*;
use libloading::Library;
use omp_stand_in::GARBAGE;
use std::os::unix::process::ExitStatusExt;
use std::{ptr, thread};

/// A retained context that is current, with a stream and 256 bytes of each kind of memory.
struct Session {
    library: Library,
    stream: u64,
    device: u64,
    pinned: u64,
}

/// The address of `place`, as an argument.
fn out(place: &mut u64) -> u64 {
    ptr::from_mut(place).expose_provenance() as u64
}

impl Session {
    fn new() -> Self {
        // SAFETY: this is the stand-in.
        let library = unsafe { Library::new("libcuda.so.1") }.unwrap();
        let session = Self { library, stream: 0, device: 0, pinned: 0 };
        let [mut gpu, mut context, mut stream, mut device, mut pinned] = [0; 5];
        session.call("cuInit", [0; 4]);
        session.call("cuDeviceGet", [out(&mut gpu), 0, 0, 0]);
        session.call("cuDevicePrimaryCtxRetain", [out(&mut context), gpu, 0, 0]);
        session.call("cuCtxPushCurrent_v2", [context, 0, 0, 0]);
        session.call("cuStreamCreate", [out(&mut stream), 0, 0, 0]);
        session.call("cuMemAlloc_v2", [out(&mut device), 256, 0, 0]);
        session.call("cuMemHostAlloc", [out(&mut pinned), 256, 0, 0]);
        Self { stream, device, pinned, ..session }
    }

    fn call(&self, name: &str, [a, b, c, d]: [u64; 4]) {
        // SAFETY: these functions take up to four integers or pointers, which all go in registers.
        let code = unsafe {
            self.library.get::<unsafe extern "C" fn(u64, u64, u64, u64) -> u32>(name).unwrap()(
                a, b, c, d,
            )
        };
        assert_eq!(code, 0, "{name}");
    }
}

#[test]
fn work_runs_only_as_far_as_it_is_waited_for() {
    if in_child().is_none() {
        return drop(passes(&mut child("", "")));
    }
    let session @ Session { stream, device, pinned, .. } = Session::new();
    // SAFETY: the pinned memory is live.
    let first_byte = || unsafe { *ptr::with_exposed_provenance::<u8>(pinned as usize) };
    let mut event = 0;
    session.call("cuEventCreate", [out(&mut event), 0, 0, 0]);
    for byte in [1, 2] {
        session.call("cuEventRecord", [event, stream, 0, 0]);
        session.call("cuMemsetD8Async", [device, byte, 256, stream]);
        session.call("cuMemcpyDtoHAsync_v2", [pinned, device, 256, stream]);
    }
    assert_eq!(first_byte(), GARBAGE);
    session.call("cuEventSynchronize", [event, 0, 0, 0]);
    assert_eq!(first_byte(), 1);
    session.call("cuStreamSynchronize", [stream, 0, 0, 0]);
    assert_eq!(first_byte(), 2);
}

/// What the stand-in says, and the calls that make it say so.
type Misuse = (&'static str, fn(&Session));

const MISUSES: &[Misuse] = &[
    ("cuMemFree_v2: no context is current", |s| {
        thread::scope(|scope| drop(scope.spawn(|| s.call("cuMemFree_v2", [s.device, 0, 0, 0]))));
    }),
    ("is not the start of a block", |s| s.call("cuMemFree_v2", [s.device + 8, 0, 0, 0])),
    ("is in a block that has been freed", |s| {
        s.call("cuMemsetD8Async", [s.device, 0, 256, s.stream]);
        s.call("cuMemFree_v2", [s.device, 0, 0, 0]);
        s.call("cuStreamSynchronize", [s.stream, 0, 0, 0]);
    }),
    ("in device memory, 257 bytes", |s| s.call("cuMemsetD8Async", [s.device, 0, 257, s.stream])),
    ("in pinned memory, 8 bytes", |s| {
        s.call("cuMemcpyHtoDAsync_v2", [s.device, out(&mut 0), 8, s.stream]);
    }),
    ("the ranges overlap", |s| {
        s.call("cuMemcpyDtoDAsync_v2", [s.device, s.device + 7, 8, s.stream]);
    }),
    ("the stream doesn't exist", |s| {
        s.call("cuStreamDestroy_v2", [s.stream, 0, 0, 0]);
        s.call("cuStreamSynchronize", [s.stream, 0, 0, 0]);
    }),
    ("the event doesn't exist", |s| s.call("cuEventRecord", [s.stream, s.stream, 0, 0])),
];

#[test]
fn misuse_ends_the_process() {
    if let Some(case) = in_child() {
        return MISUSES.iter().find(|(message, _)| *message == case).unwrap().1(&Session::new());
    }
    for (message, _) in MISUSES {
        let output = child("", message).output().unwrap();
        assert_mentions(String::from_utf8_lossy(&output.stderr), &["misuse", message]);
        assert!(output.status.signal().is_some());
    }
}
