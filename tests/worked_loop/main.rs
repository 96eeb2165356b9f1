//! Pins the IR of the loop that `docs/architecture.md` follows, and each emitter's output for it.
//!
//! `omp-macros/src/worked_loop.rs` pins the stages before these. `UPDATE_EXPECT=1` renews them all.

#![cfg(all(target_os = "linux", feature = "cuda", feature = "hip", feature = "vulkan"))]

mod vec_mult;

use expect_test::expect_file;
use omp_test_tools as tools;
use rspirv::binary::Disassemble;
use std::fs;

const KERNEL: &str = "__omp_offloading_worked_loop_vec_mult_l6";

/// Launches the loop on the host, and gives the file that `OMP_KEEP` writes for `architecture`.
///
/// In the child process that does the launch, it gives `None`.
fn kept(architecture: &str, suffix: &str) -> Option<Vec<u8>> {
    if tools::in_child().is_some() {
        let mut products = [0.0; 2];
        vec_mult::vec_mult(&mut products, &[2.0, 3.0], &[4.0, 5.0]);
        assert_eq!(products, [8.0, 15.0]);
        return None;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut child = tools::without_drivers("");
    if architecture.starts_with("gfx") {
        child = tools::rerun("");
        tools::hip_stand_in(tools::forget_settings(&mut child))?;
    }
    child.env("OMP_DEFAULT_DEVICE", "host").env("OMP_OFFLOAD_ARCH", architecture);
    tools::assert_silent(child.env("OMP_KEEP", folder.path()));
    Some(fs::read(folder.path().join(format!("{KERNEL}.{suffix}"))).unwrap())
}

fn kept_text(architecture: &str, suffix: &str) -> Option<String> {
    Some(String::from_utf8(kept(architecture, suffix)?).unwrap())
}

#[test]
fn ir() {
    let Some(ir) = kept_text("sm_90", "sm_90.ir") else { return };
    expect_file!["stages/kernel.ir"].assert_eq(&ir);
}

#[test]
fn ptx() {
    let Some(ptx) = kept_text("sm_90", "sm_90.ptx") else { return };
    expect_file!["stages/kernel.ptx"].assert_eq(&ptx);
}

#[test]
fn llvm_ir() {
    // The stand-in's code object is a header line, the LLVM IR that we gave it, and a NUL.
    let Some(image) = kept_text("gfx90a", "gfx90a.co") else { return };
    let (_, source) = image.trim_end_matches('\0').split_once('\n').unwrap();
    expect_file!["stages/kernel.ll"].assert_eq(source);
}

#[test]
fn spirv() {
    let Some(bytes) = kept("spirv", "spirv.spv") else { return };
    let module = rspirv::dr::load_bytes(bytes).unwrap();
    expect_file!["stages/kernel.spvasm"].assert_eq(&(module.disassemble() + "\n"));
}

#[test]
#[cfg(feature = "wgpu")]
fn wgsl() {
    let Some(wgsl) = kept_text("wgsl", "wgsl.wgsl") else { return };
    expect_file!["stages/kernel.wgsl"].assert_eq(&wgsl);
}
