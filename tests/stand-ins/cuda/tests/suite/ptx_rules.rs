//! The interpreter, on PTX that the back end didn't write. Expected values follow the PTX manual.

use crate::*;
use omp_backend::{Error, Image};

/// Runs `body` in a block of 64 threads. `%d0` points to `word`; `%r1` is the thread's number.
fn execute(queue: &dyn Queue, body: &str, word: u32) -> Result<u32> {
    let text = format!(
        ".version 6.0\n.target sm_70\n.address_size 64
        .visible .entry sum(.param .u64 buffer) {{
        .reg .pred %p<2>; .reg .u32 %r<3>; .reg .u64 %d<2>; .reg .f32 %f<2>;
        .shared .b32 common[4]; .shared .b32 next[4]; .local .b32 own[4];
        ld.param.u64 %d0, [buffer]; mov.u32 %r1, %tid.x;
        {body} }}"
    );
    let image = Image { arch: "sm_75".into(), extension: "ptx", bytes: text.into_bytes() };
    // SAFETY: the text has the kernel's name and parameter, and the stand-in checks the rest.
    let program = unsafe { queue.load(&sum_kernel(), &image) }?;
    Ok(run(queue, program, 1, &[word])?[0])
}

#[test]
fn corner_cases_are_the_manuals() {
    if in_child().is_none() {
        return drop(passes(&mut child("", "")));
    }
    let queue = open();
    for (body, expected) in [
        ("shl.b32 %r0, 1, 32;", 0),
        ("shr.s32 %r0, -8, 99;", u32::MAX),
        ("mul.hi.s32 %r0, -2, 3;", u32::MAX),
        ("mul.hi.u32 %r0, -2, 3;", 2),
        ("bfe.u32 %r0, 0xABCD, 4, 8;", 0xBC),
        ("mov.b64 %d1, {%r1, 7}; mov.b64 {%r2, %r0}, %d1;", 7),
        ("ld.global.v2.u32 {%r0, %r2}, [%d0];", 0xF4F3_F2F1),
        ("add.u32 %r0, 010, 0b11;", 11),
        ("mov.f32 %f0, 0f7FC00000; setp.ne.f32 %p0, %f0, %f0; selp.u32 %r0, 1, 0, %p0;", 0),
        ("mov.f32 %f0, 0f7FC00000; setp.neu.f32 %p0, %f0, %f0; selp.u32 %r0, 1, 0, %p0;", 1),
        ("min.f32 %f0, 0f7FC00000, 0f3F800000; mov.b32 %r0, %f0;", 0x3F80_0000),
        ("mov.f32 %f0, 0f7F800000; cvt.rzi.s32.f32 %r0, %f0;", 0x7FFF_FFFF),
        ("shfl.sync.bfly.b32 %r0, %r1, 5, 31, -1;", 5),
        ("shfl.sync.bfly.b32 %r0, %r1, 5, 3, -1;", 0),
        ("st.shared.u32 [common], %r1; ld.shared.u32 %r0, [next];", 0x7B7B_7B7B),
        ("ld.global.u32 %r0, [%d0+252];", 0x7B7B_7B7B),
        ("ld.global.u8 %r0, [%d0+1];", 0xF2),
        ("st.local.u32 [own+4], %r1; bar.sync 0; ld.local.u32 %r0, [own+4];", 0),
        ("atom.shared.exch.b32 %r0, [next], %r1; bar.sync 0; ld.shared.u32 %r0, [next];", 63),
    ] {
        let text = format!("{body} setp.eq.u32 %p1, %r1, 0; @%p1 st.global.u32 [%d0], %r0;");
        assert_eq!(execute(&*queue, &text, 0xF4F3_F2F1), Ok(expected), "{body}");
    }
}

#[test]
fn bad_text_is_refused_with_the_compilers_log() {
    if in_child().is_none() {
        return drop(passes(&mut child("", "")));
    }
    let queue = open();
    for (body, log) in [
        ("mov.u32 %r3, 0;", "`%r3` is not a declared register"),
        ("add.u32 %r0, %r0, %d0;", "`%d0` is Unsigned(64)"),
        ("add.u32 %r0, %r0, %f0;", "`%f0` is Float(32)"),
        ("shl.b64 %d1, %d0, %d0;", "`%d0` is Unsigned(64)"),
        ("@%r0 ret;", "Predicate is needed"),
        ("mov.f32 %f0, 1;", "exact form"),
        ("add.f32 %f0, %f0, %f0;", "`add.f32`"),
        ("cvt.f32.u32 %f0, %r0;", "`cvt.f32.u32`"),
        ("selp.pred %p0, %p0, %p0, %p0;", "`selp.pred`"),
        ("atom.global.add.s64 %d1, [%d0], 1;", "`atom.global.add.s64`"),
        ("ld.shared.nc.u32 %r0, [common];", "`ld.shared.nc.u32`"),
        ("ld.global.u32 %r0, [common];", "`common`"),
        ("bra nowhere;", "`nowhere` is not a label"),
        ("here: here: ret;", "declared twice"),
        (".shared .b32 large[12288];", "exceeds"),
        ("/* é */", "ASCII"),
    ] {
        let Err(Error::Unsupported(why)) = execute(&*queue, body, 0) else { panic!("{body}") };
        assert_mentions(why, &["cuModuleLoadDataEx", "INVALID_PTX (218)", "line 8", log]);
    }
}

#[test]
fn a_fault_loses_the_device_and_says_why() {
    if let Some(body) = in_child() {
        let queue = open();
        println!("{}", execute(&*queue, &body, 0).unwrap_err());
        return assert!(queue.wait().is_err());
    }
    for (body, code, why) in [
        ("ld.global.u8 %r0, [%d0+256];", "(700)", "not inside a block"),
        ("st.global.u8 [%d0+-1], %r0;", "(700)", "not inside a block"),
        ("ld.global.u32 %r0, [%d0+2];", "(716)", "Global space"),
        ("ld.global.v2.u32 {%r0, %r2}, [%d0+4];", "(716)", "Global space"),
        ("st.shared.u32 [common+16], %r0;", "(700)", "Shared space"),
        ("ld.local.u32 %r0, [own+-4];", "(700)", "Local space"),
        ("ld.param.u64 %d1, [buffer+8];", "(700)", "Param space"),
        ("ld.shared.u64 %d1, [common];", "(716)", "Shared space"),
        ("mov.u64 %d1, own; ld.shared.u32 %r0, [%d1];", "(700)", "Shared space"),
        ("setp.lo.u32 %p0, %r1, 4; @%p0 bar.sync 0;", "(719)", "0x0000000f reach the barrier"),
        ("setp.lo.u32 %p0, %r1, 32; @%p0 bar.sync 0;", "(719)", "and another Exit"),
        (
            "setp.eq.u32 %p0, %r1, 0; @%p0 ret; shfl.sync.bfly.b32 %r0, %r1, 1, 31, -1;",
            "(719)",
            "shuffle",
        ),
    ] {
        assert_mentions(passes(&mut child("", body)), &["fault in sum", code, why]);
    }
}
