//! Where code runs: the default device, `device` and `if`.

use super::kernels::runs_on_the_host;
use super::{N, both_devices};
use omp::prelude::*;
use omp::{Device, default_device};
use omp_suite_macros::scenario;
use std::process::Command;

/// A construct with `device` and `if` clauses, which says whether all of it ran on the host.
type Construct = fn(Device, bool) -> bool;

#[target]
fn serial(device: Device, condition: bool) -> bool {
    let mut on_host = false;
    #[serial(device(device), if(condition))]
    {
        on_host = omp::is_initial_device();
    }
    on_host
}

#[target]
fn teams(device: Device, condition: bool) -> bool {
    let mut on_host = [false; N];
    #[teams_distribute(device(device), if(condition))]
    for answer in on_host.iter_mut() {
        *answer = omp::is_initial_device();
    }
    unanimous(&on_host)
}

#[target]
fn parallel(device: Device, condition: bool) -> bool {
    let mut on_host = [false; N];
    #[parallel_for(device(device), if(condition))]
    for answer in on_host.iter_mut() {
        *answer = omp::is_initial_device();
    }
    unanimous(&on_host)
}

fn unanimous(answers: &[bool]) -> bool {
    assert!(answers.iter().all(|&answer| answer == answers[0]));
    answers[0]
}

fn check_device(construct: Construct) {
    let [device, host] = both_devices();
    for (given, default) in [(device, host), (host, device)] {
        let before = given.stats().launches;
        assert_eq!(default.install(|| construct(given, true)), given.is_host());
        assert_eq!(given.stats().launches, before + 1);
    }
}

fn check_if(construct: Construct) {
    assert_eq!(construct(default_device(), true), default_device().is_host());
    assert!(construct(default_device(), false));
}

#[scenario]
fn a_region_is_offloaded() {
    assert!(omp::is_initial_device());
    assert_eq!(runs_on_the_host(), default_device().is_host());
}

#[scenario(uses_host)]
fn the_default_device_can_be_set() {
    for device in both_devices() {
        let found = device.install(|| (default_device(), runs_on_the_host()));
        assert_eq!(found, (device, device.is_host()));
    }
}

#[scenario(uses_host)]
fn serial_device() {
    check_device(serial);
}

#[scenario(uses_host)]
fn serial_if() {
    check_if(serial);
}

#[scenario(uses_host)]
fn teams_device() {
    check_device(teams);
}

#[scenario(uses_host)]
fn teams_if() {
    check_if(teams);
}

#[scenario(uses_host)]
fn parallel_for_device() {
    check_device(parallel);
}

#[scenario(uses_host)]
fn parallel_for_if() {
    check_if(parallel);
}

/// What another case prints, once it has passed on this device in a process of its own.
fn in_a_new_process(case: &str, variables: &[(&str, &str)]) -> String {
    let device = default_device().to_string();
    let mut suite = Command::new(std::env::current_exe().unwrap());
    suite.args(["run", case]).envs(variables.iter().copied()).env_remove("OMP_KEEP");
    let output = suite.env("OMP_DEFAULT_DEVICE", device.split(' ').next().unwrap()).output();
    let printed = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(printed.contains(&format!("{device}: 1 passed, 0 failed")), "{printed}");
    printed
}

#[scenario]
fn the_default_policy_offloads() {
    a_region_is_offloaded();
    in_a_new_process("placement::a_region_is_offloaded", &[("OMP_TARGET_OFFLOAD", "DEFAULT")]);
}

#[scenario]
fn a_kernel_prints() {
    a_region_is_offloaded();
    let printed = in_a_new_process("printing::in_the_order_of_the_iterations", &[]);
    assert!(printed.contains(" 900: -1.2 Some(123)"), "{printed}");
}
