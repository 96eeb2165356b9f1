//! The stand-in notices what a GPU might let pass.

use crate::*;
use omp_stand_in::GARBAGE;
use omp_test_tools::fails;

/// What the stand-in says, and the statements that make it say so.
const FAULTS: [(&str, &str); 6] = [
    ("not inside a block", "v1: i64 = const 256\nstore u8 b0[v1], v0"),
    ("4 bytes at", "v1: i64 = const -4\nv2: i32 = atomic add i32 b0[v1], v0"),
    ("misaligned", "v1: i64 = const 2\nv2: i32 = load i32 b0[v1]"),
    ("index 63 is outside an array of 63", "store a0[v0], v0"),
    ("others are at Barrier", "v1: i32 = const 0\nv2: bool = ne v0, v1\nif v2 {\nbarrier\n}"),
    (
        "others are at Permute",
        "v1: i32 = const 0\nv2: bool = ne v0, v1\nif v2 {\nv3: i32 = shuffle_xor v0, 1\n}",
    ),
];

#[test]
fn a_faulty_kernel_ends_the_process() {
    if let Some(body) = in_child() {
        return drop(run(&*open().unwrap(), &kernel("array a0: team i32[63]", &body)));
    }
    let Some(child) = stand_in() else { return };
    for (message, body) in FAULTS {
        assert_mentions(fails(&mut child("", body)), &["misuse: kernel sample", message]);
    }
}

#[test]
fn a_copy_past_the_end_ends_the_process() {
    if in_child().is_some() {
        let queue = open().unwrap();
        let buffer = Pointer { allocation: queue.allocate(256).unwrap(), offset: 1 };
        // SAFETY: the stand-in ends the process before it writes.
        return drop(unsafe { queue.fill(buffer, 256, 0) });
    }
    let Some(child) = stand_in() else { return };
    assert_mentions(fails(&mut child("", "")), &["misuse: device memory: 256 bytes"]);
}

#[test]
fn fresh_memory_holds_garbage() {
    if in_child().is_none() {
        return drop(stand_in().map(|child| passes(&mut child("", ""))));
    }
    let queue = open().unwrap();
    let body = "v1: i32 = load a0[v0]\nv2: i64 = const 0\nstore u8 b0[v2], v1";
    for array in ["array a0: team i32[64]", "array a0: private i32[64]"] {
        assert_eq!(run(&*queue, &kernel(array, body)), Ok(GARBAGE), "{array}");
    }
    let buffer = Pointer { allocation: queue.allocate(256).unwrap(), offset: 255 };
    let mut last = [MaybeUninit::new(0)];
    // SAFETY: the byte is in the buffer, and was initialized before.
    let last = unsafe { queue.download(&mut last, buffer).map(|()| last[0].assume_init()) };
    assert_eq!(last, Ok(GARBAGE));
}
