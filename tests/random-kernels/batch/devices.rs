//! Runs a batch of random kernels on each device.

#![cfg(target_os = "linux")]
#![deny(unsafe_code)]

#[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all)]
mod kernels {
    use glam::*;
    use half::{bf16, f16};
    use omp::prelude::*;
    use omp_random_kernels::*;
    use std::fmt::Write;
    use std::num::{Saturating, Wrapping};

    /// It is here because a generic operator checks overflow as the calling crate does.
    #[declare_target]
    fn polynomial<T: omp::Num>(x: T, y: T) -> T {
        x * y + T::one()
    }

    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

use omp_test_tools as tools;
use std::hint::black_box;
use std::process::Command;

/// Runs the batch in a child process, whose drivers `prepare` chooses.
fn passes_on(backend: &str, prepare: fn(&mut Command) -> Option<&mut Command>) {
    if tools::in_child().is_some() {
        let device = omp::default_device();
        assert_eq!(device.backend().to_string(), backend);
        let tally = omp_random_kernels::check_all(kernels::ALL, device);
        println!("{backend}: {tally:?}");
        assert_eq!(tally.failed, 0);
        if let Ok(simd) = std::env::var("OMP_SIMD") {
            // Some kernels have a construct that the vector code lacks.
            let is_common = tally.vectorized >= tally.passed / 4;
            assert!(if simd == "off" { tally.vectorized == 0 } else { is_common });
        }
    } else if let Some(child) = prepare(&mut tools::rerun("")) {
        let offload = if backend == "host" { "default" } else { "mandatory" };
        let printed = tools::passes(
            child
                .env("OMP_NUM_THREADS", "3")
                .env("OMP_DEFAULT_DEVICE", backend)
                .env("OMP_TARGET_OFFLOAD", offload),
        );
        tools::assert_no_validation_messages(&printed);
        println!("{}", printed.lines().find(|line| line.contains("Tally")).expect("it is printed"));
    }
}

#[test]
fn overflow_is_checked_in_one_package_only() {
    let overflows = || black_box(u8::MAX) + 1;
    assert_eq!(std::panic::catch_unwind(overflows).is_err(), kernels::CHECKED);
}

#[test]
fn on_the_host() {
    passes_on("host", |child| Some(child.env("OMP_SIMD", "off")));
}

#[test]
fn on_avx2_code() {
    passes_on("host", |child| tools::vector_code(child, "avx2,always"));
}

#[test]
fn on_avx512_code() {
    passes_on("host", |child| tools::vector_code(child, "avx512,always"));
}

/// With the thresholds lowered, the closure and the vector code take turns within a launch.
#[test]
fn on_both_ways_in_turn() {
    passes_on("host", |child| tools::vector_code(child, "avx2"));
}

#[test]
fn on_vulkan() {
    passes_on("vulkan", |child| {
        tools::require_device("vulkan", omp::devices())?;
        Some(tools::vulkan_validation(child))
    });
}

#[test]
#[cfg(feature = "wgpu")]
fn on_wgpu() {
    passes_on("wgpu", |child| tools::require_device("wgpu", omp::devices()).map(|_| child));
}

#[test]
fn on_the_cuda_stand_in() {
    passes_on("cuda", |child| Some(tools::cuda_stand_in(child)));
}

#[test]
fn on_the_hip_stand_in() {
    passes_on("hip", tools::hip_stand_in);
}
