//! `if`, `device` and `unsafe(independent)`.

use omp::Device;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

/// Whether the loop ran on the host.
#[target]
fn runs_on_host(offloads: bool, device: Device) -> bool {
    let mut on_host = false;
    #[parallel_for(if(offloads), device(device), reduction(||: on_host))]
    for _ in 0..3 {
        on_host = on_host || omp::is_initial_device();
    }
    on_host
}

#[scenario(uses_host)]
fn if_and_device_choose_the_place() {
    let (device, host) = (omp::default_device(), Device::host());
    assert_eq!(runs_on_host(true, device), device.is_host());
    assert_eq!(host.install(|| runs_on_host(true, device)), device.is_host());
    assert!(runs_on_host(false, device));
    assert!(runs_on_host(true, host));

    let values = [1u8; 8];
    host.install(|| {
        #[target_data(device(device), map(to: values))]
        {
            assert_eq!(omp::default_device(), device);
            assert!(device.is_present(&values));
        }
        assert_eq!(omp::default_device(), host);
    });
    #[target_data(if(false), map(to: values))]
    {
        assert_eq!(device.is_present(&values), device.is_host());
    }
}

#[scenario]
fn clauses_and_ranges_are_evaluated_once() {
    let (calls, mut values) = (std::cell::Cell::new(0), [0; 10]);
    let counted = |value: usize| {
        calls.set(calls.get() + 1);
        value
    };
    let device = || [omp::default_device()][counted(0)];
    #[parallel_for(if(counted(1) == 1), device(device()), map(tofrom: values[counted(2)..]))]
    for i in (counted(2)..counted(10)).step_by(counted(4)) {
        values[i] = 1;
    }
    assert_eq!((calls.get(), values), (6, [0, 0, 1, 0, 0, 0, 1, 0, 0, 0]));
}

#[allow(unsafe_code)]
mod vouched {
    use super::*;

    #[target]
    fn scatter(to: &mut [u32], places: &[usize]) {
        #[parallel_for(unsafe(independent))]
        for i in 0..places.len() {
            to[places[i]] += i as u32;
        }
    }

    #[scenario]
    fn any_index_is_allowed_and_checked() {
        let mut values = [100; 6];
        scatter(&mut values, &[4, 0, 5, 2]);
        assert_eq!(values, [101, 100, 103, 100, 100, 102]);
        let message = crate::case::panic_of(|| scatter(&mut values, &[1, 8, 3, 6]));
        assert_eq!(message, "index out of bounds: the len is 6 but the index is 8");
    }

    #[case]
    fn a_butterfly_swaps_pairs() -> Vec<u32> {
        let mut values: Vec<u32> = (0..64).collect();
        for bit in [1, 4, 32] {
            #[parallel_for(unsafe(independent))]
            for i in 0..64 {
                if i & bit == 0 {
                    (values[i], values[i ^ bit]) = (values[i ^ bit] * 2, values[i]);
                }
            }
        }
        values
    }
}
