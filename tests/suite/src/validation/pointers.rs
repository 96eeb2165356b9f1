//! Device pointers. One array's device memory stands in for another library's allocation.

#![allow(unsafe_code, reason = "only the caller can vouch for a pointer")]

use super::kernels::{add, add_in_teams, add_serially};
use super::{BYTES, N, counting};
use crate::case::assert_panics;
use crate::data::{assert_copies, either, is_mapped};
use omp::prelude::*;
use omp::{Resident, default_device};
use omp_suite_macros::scenario;

/// Runs `work` on the device memory of `owner`, which it knows only by a pointer.
fn through_a_pointer(owner: &mut [u32], work: impl FnOnce(&mut [u32])) {
    let (device, mut name) = (default_device(), vec![0; owner.len()]);
    let memory = device.pointer_mut(owner).unwrap();
    // SAFETY: `owner` is present, and stays borrowed.
    unsafe { device.associate(&mut name, memory, work) };
    assert!(!is_mapped(&name));
}

fn check_construct(add: fn(&mut [u32], u32)) {
    let mut owner = Mapped::to(counting(0));
    assert_copies(0, 0, || through_a_pointer(owner.device_mut(), |values| add(values, 1)));
    assert_eq!(owner.host(), counting(1));
    through_a_pointer(&mut owner, |values| add(values, 1));
    owner[0] += 5;
    assert_eq!(owner[..2], [7, 3]);
}

#[scenario]
fn a_serial_block_takes_one() {
    check_construct(add_serially);
}

#[scenario]
fn teams_take_one() {
    check_construct(add_in_teams);
}

#[scenario]
fn a_parallel_loop_takes_one() {
    check_construct(add);
}

#[scenario]
fn a_region_gives_one() {
    let mut values = vec![0; N];
    #[target_data(map(tofrom: values))]
    {
        through_a_pointer(&mut values[7..9], |part| add(part, 1));
    }
    assert_eq!(values[6..10], [0, 1, 1, 0]);
}

#[scenario]
fn only_present_data_has_one() {
    let (device, absent) = (default_device(), counting(0));
    assert_eq!(device.pointer(&absent), either(None, Some(absent.as_ptr())));
    let mut values = Mapped::to(absent);
    let start = device.pointer(values.device()).unwrap();
    assert_eq!(start == values.as_ptr(), device.is_host());
    assert_eq!(device.pointer(&values.device()[5..]), Some(start.wrapping_add(5)));
    values.host_mut()[0] = 7;
    through_a_pointer(values.device_mut(), |values| add(values, 1));
    assert_eq!(values.host()[..2], [8, 2]);
}

#[scenario]
fn copies_to_and_from_one_do_not_wait() {
    let mut owner = Mapped::to(vec![0; N]);
    through_a_pointer(owner.device_mut(), |values| {
        assert_copies(BYTES, BYTES, || {
            values.fill(1);
            omp::update_device_nowait(values);
            add(values, 1);
            omp::update_host_during(values, || ());
        });
        assert_eq!(values, [2; N]);
    });
    assert_eq!(owner.host(), [2; N]);
}

#[scenario]
fn an_association_ends_whatever_holds_on_to_it() {
    let mut owner = Mapped::to(counting(0));
    through_a_pointer(owner.device_mut(), |values| {
        add(values, 1);
        std::mem::forget(Resident::to(values));
    });
    if !default_device().is_host() {
        let (device, mut taken) = (default_device(), Mapped::to(counting(0)));
        let memory = device.pointer_mut(owner.device_mut()).unwrap();
        // SAFETY: `owner` is present, and is not used meanwhile.
        let associate = || unsafe { device.associate(taken.device_mut(), memory, |_| ()) };
        assert_panics(&["already present"], associate);
    }
    assert_eq!(owner.host(), counting(1));
}
