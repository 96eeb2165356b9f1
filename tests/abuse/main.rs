//! The library under abuse: threads, extreme sizes, drivers that fail, and sudden exits.

#![cfg(target_os = "linux")]

#[expect(dead_code, reason = "it is a program of its own, and is here to be linted")]
mod aborting;
mod endings;
mod errors;
mod failures;
mod forks;
mod growth;
mod iterations;
mod memcheck;
mod nesting;
mod sizes;
mod threads;

use omp::prelude::*;
use omp::{Device, ErrorKind};
use omp_test_tools as tools;
use std::process::Command;
use tools::{assert_mentions, assert_panics, assert_silent, mandatory, on_stand_ins};

#[global_allocator]
static HEAP: tools::Heap = tools::Heap;

/// The calling test again, on the host.
fn on_host(case: &str) -> Command {
    let mut command = tools::without_drivers(case);
    command.env("OMP_DEFAULT_DEVICE", "host");
    command
}

/// The calling test again, on a Vulkan device if there is one.
fn on_vulkan(case: &str) -> Option<Command> {
    tools::require_device("vulkan", omp::devices())?;
    let mut command = tools::rerun(case);
    tools::forget_settings(&mut command).env("OMP_DEFAULT_DEVICE", "vulkan");
    Some(command)
}

fn on_offload_devices(case: &str) -> impl Iterator<Item = Command> + use<> {
    on_stand_ins(case).into_iter().chain(on_vulkan(case))
}

/// The calling test again, on the host and on each device, with no way to fall back.
fn everywhere(case: &str) -> impl Iterator<Item = Command> + use<> {
    [on_host(case)].into_iter().chain(on_offload_devices(case)).map(|mut command| {
        mandatory(&mut command).env("OMP_NUM_THREADS", "3");
        command
    })
}

/// Runs `test` [`everywhere`], where it must give no warning.
fn check_everywhere(test: impl FnOnce()) {
    match tools::in_child() {
        None => everywhere("").for_each(|mut command| assert_silent(&mut command)),
        Some(_) => test(),
    }
}

/// How many loops this thread has run on the default device.
fn launches() -> u64 {
    omp::default_device().stats().launches
}

const DIVISION: &[&str] = &["attempt to divide by zero"];

#[target]
fn add(to: &mut [u32], from: &[u32]) {
    #[parallel_for(nowait, thread_limit(8))]
    for i in 0..to.len() {
        to[i] += from[i];
    }
}

#[target]
fn divide(values: &mut [u32], divisor: u32) {
    #[parallel_for(nowait, thread_limit(8))]
    for value in values.iter_mut() {
        *value /= divisor;
    }
}

#[target]
fn sum(values: &[u32]) -> u32 {
    let mut sum = 0;
    #[parallel_for(reduction(+: sum), thread_limit(8))]
    for &value in values {
        sum += value;
    }
    sum
}
