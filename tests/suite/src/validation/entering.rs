//! `target enter data` and `target exit data` of arrays, which are `Mapped` and `Resident` here.

use super::kernels::{add, seen};
use super::regions::add_through_aliases;
use super::{BYTES, N, both_devices, counting};
use crate::data::{assert_copies, either, fill_unseen, is_mapped, read_unseen};
use omp::prelude::*;
use omp::{Device, Resident, default_device};
use omp_suite_macros::scenario;
use std::sync::Mutex;

#[scenario]
fn a_vector_enters() {
    let values = Mapped::to(counting(0));
    assert_copies(0, BYTES, || assert_eq!(seen(values.device()), counting(0)));
}

#[scenario]
fn a_global_enters() {
    static GLOBAL: Mutex<[u32; N]> = Mutex::new([1; N]);
    let mut global = GLOBAL.lock().unwrap();
    let resident = Resident::to(&mut *global);
    assert_copies(0, BYTES, || assert_eq!(seen(*resident.device()), [1; N]));
    drop(resident);
    assert!(!is_mapped(&*global));
}

#[scenario]
fn slices_find_entered_data() {
    let (mut heap, mut stack) = (Mapped::create(vec![9; N]), Resident::to([9; N]));
    assert_copies(0, 0, || add_through_aliases(stack.device_mut()));
    add_through_aliases(heap.device_mut());
    assert_eq!((heap.into_vec(), Resident::into_inner(stack)), (vec![12; N], [12; N]));
}

#[scenario]
fn a_chosen_array_enters() {
    for is_left in [true, false] {
        let (mut left, mut right) = (vec![1; N], vec![2; N]);
        let (chosen, other) = if is_left { (&mut left, &right) } else { (&mut right, &left) };
        let mut chosen = Resident::to(chosen);
        assert!(!is_mapped(other));
        assert_copies(0, 0, || add(chosen.device_mut(), 10));
        drop(chosen);
        assert_eq!([left[0], right[0]], if is_left { [11, 2] } else { [1, 12] });
    }
}

/// The device that `if(condition)` chooses.
fn device_if(condition: bool) -> Device {
    if condition { default_device() } else { Device::host() }
}

/// A loop sees the values that entered, or the host's later ones if nothing entered.
#[scenario]
fn entering_can_be_conditional() {
    for condition in [true, false] {
        let mut values = device_if(condition).install(|| Mapped::to(vec![1; N]));
        fill_unseen(values.device_mut(), 2);
        assert_eq!(seen(values.device()), [if condition { either(1, 2) } else { 2 }; N]);
    }
}

#[scenario(uses_host)]
fn entering_a_loop_and_leaving_share_a_condition() {
    for condition in [true, false] {
        let bytes = if condition { BYTES } else { 0 };
        assert_copies(bytes, bytes, || {
            let mut values = device_if(condition).install(|| Mapped::to(counting(0)));
            device_if(condition).install(|| add(values.device_mut(), 1));
            assert_eq!(values.into_vec(), counting(1));
        });
    }
}

#[scenario(uses_host)]
fn data_enters_and_leaves_a_chosen_device() {
    let [tested, _] = both_devices();
    for device in both_devices() {
        let mut values = device.install(|| Mapped::create(counting(0)));
        assert_eq!(tested.is_present(values.device()), device == tested);
        device.install(|| add(values.device_mut(), 1));
        assert_eq!(read_unseen(values.device())[0], u32::from(device.is_host()));
        assert_eq!(device.install(|| seen(values.device())), counting(1));
        let values = values.into_vec();
        assert!(!is_mapped(&values));
        assert_eq!(values, counting(1));
    }
}
