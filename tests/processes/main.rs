//! What shows only from outside a process: warnings, the environment, and drivers that fail.

#![cfg(target_os = "linux")]

mod cache;
mod closures;
mod data;
mod environment;
mod examples;
mod fallback;
mod keep;
mod launches;
mod opaque;
mod races;
mod several;
mod shape;
mod vulkan;

use omp::prelude::*;
use omp_test_tools as tools;
use std::process::Command;
use tools::{assert_panics, assert_silent, assert_warns_once, forget_settings, mandatory};
use tools::{on_stand_ins, without_drivers as rerun};

/// Makes a Vulkan device the default, if there is one.
fn on_vulkan(command: &mut Command) -> Option<&mut Command> {
    tools::require_device("vulkan", omp::devices())?;
    Some(tools::vulkan_validation(forget_settings(command)).env("OMP_DEFAULT_DEVICE", "vulkan"))
}

/// How many loops this thread has run on the default device, and on the host.
fn launches() -> [u64; 2] {
    [omp::default_device(), omp::Device::host()].map(|device| device.stats().launches)
}

#[target]
fn add(to: &mut [u32], from: &[u32]) {
    #[parallel_for]
    for i in 0..to.len() {
        to[i] += from[i];
    }
}
