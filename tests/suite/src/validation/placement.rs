//! Where code runs: the default device, `device` and `if`.

use super::kernels::runs_on_the_host;
use super::{BYTES, N, both_devices};
use crate::data::assert_copies;
use omp::prelude::*;
use omp::{Device, default_device};
use omp_suite_macros::scenario;
use std::process::Command;

/// A construct with `device` and `if` clauses, which adds `step()` to each element.
type Construct = fn(&mut [u32], Device, bool);

/// Tells the host from a device.
#[declare_target]
fn step() -> u32 {
    if omp::is_initial_device() { 100 } else { 1 }
}

fn step_on(device: Device) -> u32 {
    if device.is_host() { 100 } else { 1 }
}

#[target]
fn serial(values: &mut [u32], device: Device, condition: bool) {
    #[serial(device(device), if(condition), map(tofrom: values))]
    {
        for value in values.iter_mut() {
            *value += step();
        }
    }
}

#[target]
fn teams(values: &mut [u32], device: Device, condition: bool) {
    #[teams_distribute(device(device), if(condition), map(tofrom: values))]
    for value in values.iter_mut() {
        *value += step();
    }
}

#[target]
fn parallel(values: &mut [u32], device: Device, condition: bool) {
    #[parallel_for(device(device), if(condition), map(tofrom: values))]
    for value in values.iter_mut() {
        *value += step();
    }
}

/// The clause beats the default device, with the array absent, in a region, and entered.
#[target]
fn check_device(construct: Construct) {
    let [device, host] = both_devices();
    for (given, default) in [(device, host), (host, device)] {
        let (before, mut values) = (given.stats().launches, vec![0; N]);
        let launch = |values: &mut [u32]| default.install(|| construct(values, given, true));
        launch(&mut values);
        #[target_data(device(given), map(tofrom: values))]
        {
            assert_copies(0, 0, || launch(&mut values));
        }
        let mut values = given.install(|| Mapped::to(values));
        assert_copies(0, 0, || launch(values.device_mut()));
        assert_eq!(values.into_vec(), [3 * step_on(given); N]);
        assert_eq!(given.stats().launches, before + 3);
    }
}

fn check_if(construct: Construct) {
    let (device, mut values) = (default_device(), [0; N]);
    assert_copies(0, 0, || construct(&mut values, device, false));
    assert_eq!(values, [100; N]);
    assert_copies(BYTES, BYTES, || construct(&mut values, device, true));
    assert_eq!(values, [100 + step_on(device); N]);
}

#[scenario]
fn a_region_is_offloaded() {
    assert!(omp::is_initial_device());
    assert_eq!(runs_on_the_host(), default_device().is_host());
}

#[scenario(uses_host)]
fn the_default_device_can_be_set() {
    for device in both_devices() {
        device.install(|| {
            let storage = Mapped::create(vec![0u32; N]);
            assert!(device.is_present(storage.device()));
            assert_eq!((default_device(), runs_on_the_host()), (device, device.is_host()));
        });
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

#[scenario(uses_host)]
fn a_region_and_its_loop_share_a_condition() {
    let [device, host] = both_devices();
    for (condition, chosen) in [(true, device), (false, host)] {
        let mut values = vec![0; N];
        #[target_data(map(tofrom: values), if(condition), device(device))]
        {
            assert_eq!(device.is_present(&values), device == chosen);
            parallel(&mut values, device, condition);
        }
        assert_eq!(values, [step_on(chosen); N]);
    }
}

/// What a case of this file prints on this device, in a process of its own with `variable` set.
fn in_a_new_process(case: &str, variable: (&str, &str)) -> String {
    let device = default_device().to_string();
    let mut suite = Command::new(std::env::current_exe().unwrap());
    suite.args(["run", &format!("placement::{case}")]).envs([variable]).env_remove("OMP_KEEP");
    let output = suite.env("OMP_DEFAULT_DEVICE", device.split(' ').next().unwrap()).output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

#[scenario]
fn the_default_policy_offloads() {
    a_region_is_offloaded();
    let printed = in_a_new_process("a_region_is_offloaded", ("OMP_TARGET_OFFLOAD", "DEFAULT"));
    assert!(printed.contains(&format!("{}: 1 passed, 0 failed", default_device())), "{printed}");
}

/// Only a process's parent can read what it prints, so this case runs itself again as a child.
#[scenario]
fn a_kernel_prints_numbers_of_each_type() {
    const CHILD: &str = "OMP_SUITE_PRINTS";
    let is_child = std::env::var_os(CHILD).is_some();
    let (byte, short, word, whole) = (b'x', -300i16, 60_000u16, -7i32);
    let (long, large, single, double) = (-5_000_000_000i64, u64::MAX, 1.25f32, 0.1f64);
    #[serial]
    {
        if is_child {
            println!("{byte} {short} {word} {whole} {long} {large} {single} {double:.3}");
        }
    }
    if !is_child {
        let printed = in_a_new_process("a_kernel_prints_numbers_of_each_type", (CHILD, "1"));
        let line = "120 -300 60000 -7 -5000000000 18446744073709551615 1.25 0.100\n";
        assert!(printed.starts_with(line), "{printed}");
    }
}
