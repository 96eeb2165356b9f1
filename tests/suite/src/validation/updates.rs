//! `target update`.

use super::kernels::{add, seen};
use super::{BYTES, N, both_devices, counting};
use crate::case::assert_panics;
use crate::data::{assert_copies, either, fill_unseen, is_mapped};
use omp::default_device;
use omp::prelude::*;
use omp_suite_macros::scenario;

#[scenario]
fn to_the_device() {
    let mut values = [0; 4];
    #[target_data(map(to: values))]
    {
        fill_unseen(&mut values, 1);
        assert_eq!(seen(&values), either([0; 4], [1; 4]));
        update_device(&values[1..3]);
        assert_eq!(seen(&values), either([0, 1, 1, 0], [1; 4]));
    }
}

/// The region discards the results that the update did not fetch.
#[scenario]
fn from_the_device() {
    let mut values = [0; 4];
    #[target_data(map(to: values))]
    {
        add(&mut values, 1);
        update_host(&mut values[1..3]);
    }
    assert_eq!(values, either([0, 1, 1, 0], [1; 4]));
    assert_eq!(seen(&values), values);
}

/// One array visits each device in turn, and only updates carry its values.
#[scenario(uses_host)]
fn on_each_device() {
    let mut values = Mapped::to(vec![0; N]);
    fill_unseen(values.device_mut(), 1);
    for (device, expected) in both_devices().into_iter().zip([2, 3]) {
        device.install(|| {
            update_device(values.device());
            add(values.device_mut(), 1);
            update_host(values.device_mut());
        });
        assert_eq!(values.device(), [expected; N]);
    }
}

/// Updates both ways the one of two present arrays that `choose` gives, and not the other.
fn check_choice(choose: fn(&mut [Mapped<u32>; 2]) -> &mut [u32]) {
    let mut arrays = [(); 2].map(|()| Mapped::to(vec![0; N]));
    arrays.iter_mut().for_each(|values| values.device_mut().fill(1));
    assert_copies(BYTES, 0, || update_device(choose(&mut arrays)));
    arrays.iter_mut().for_each(|values| add(values.device_mut(), 1));
    assert_copies(0, BYTES, || update_host(choose(&mut arrays)));
    assert_eq!(arrays.each_ref().map(|values| values.device()[0]), [either(1, 2), 2]);
}

#[scenario]
fn of_what_a_reference_points_to() {
    check_choice(|[_, second]| second.device_mut());
}

#[scenario]
fn of_what_a_condition_chooses() {
    check_choice(|[first, second]| if first.is_empty() { first } else { second }.device_mut());
}

#[scenario]
fn of_data_that_must_be_present() {
    let update = |values: &[u32]| {
        #[target_data(map(present: values))]
        {
            update_device(values);
        }
    };
    let absent = vec![1; N];
    assert_copies(0, 0, || update_device(&absent));
    assert!(!is_mapped(&absent));
    let values = Mapped::create(absent);
    assert_copies(BYTES, 0, || update(values.device()));
    assert_copies(0, BYTES, || assert_eq!(seen(values.device()), [1; N]));
    if !default_device().is_host() {
        assert_panics(&["is not present"], || update(&counting(0)));
    }
}
