//! Device pointers. One array's device memory stands in for another library's allocation.

#![allow(unsafe_code, reason = "only the caller can vouch for a pointer")]

use super::dependences::behind_a_fault;
use super::kernels::add;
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

/// A construct that adds its second array to its first.
type Construct = fn(&mut [u32], &[u32]);

#[target]
fn serial(to: &mut [u32], from: &[u32]) {
    #[serial]
    {
        for i in 0..to.len() {
            to[i] += from[i];
        }
    }
}

#[target]
fn teams(to: &mut [u32], from: &[u32]) {
    #[teams_distribute]
    for i in 0..to.len() {
        to[i] += from[i];
    }
}

#[target]
fn parallel(to: &mut [u32], from: &[u32]) {
    #[parallel_for]
    for i in 0..to.len() {
        to[i] += from[i];
    }
}

/// Passes values from a host array through two device allocations to another host array.
fn check_construct(construct: Construct) {
    let ([mut first, mut second], mut result) =
        ([10, 20].map(|it| Mapped::to(vec![it; N])), [3; N]);
    through_a_pointer(first.device_mut(), |first| {
        through_a_pointer(second.device_mut(), |second| {
            assert_copies(BYTES, 0, || construct(first, &counting(0)));
            assert_copies(0, 0, || construct(second, first));
            assert_copies(BYTES, BYTES, || construct(&mut result, second));
        });
    });
    assert_eq!([&first[..], &second[..], &result], [10, 30, 33].map(counting));
}

#[scenario]
fn a_serial_block_takes_one() {
    check_construct(serial);
}

#[scenario]
fn teams_take_one() {
    check_construct(teams);
}

#[scenario]
fn a_parallel_loop_takes_one() {
    check_construct(parallel);
}

/// Reads and writes part of a region's array through a pointer to that part.
#[target]
fn check_region(construct: Construct) {
    let (mut values, mut read) = (counting(0), [0; 2]);
    #[target_data(map(tofrom: values))]
    {
        through_a_pointer(&mut values[7..9], |part| {
            construct(&mut read, part);
            construct(part, &[100; 2]);
        });
    }
    assert_eq!((read, &values[6..10]), ([7, 8], &[6, 107, 108, 9][..]));
}

#[scenario]
fn a_region_gives_one_to_a_serial_block() {
    check_region(serial);
}

#[scenario]
fn a_region_gives_one_to_teams() {
    check_region(teams);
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
        values.fill(1);
        let upload = || assert_copies(BYTES, 0, || omp::update_device_nowait(values));
        behind_a_fault(upload).expect("the upload should not wait");
        add(values, 1);
        assert_copies(0, BYTES, || omp::update_host_during(values, || ()));
        assert_eq!(values, [2; N]);

        // The download waits, and so meets the fault, but only after the host's own work.
        let mut has_worked = false;
        let download = behind_a_fault(|| omp::update_host_during(values, || has_worked = true));
        assert!(has_worked && download.is_err() == either(true, false));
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
