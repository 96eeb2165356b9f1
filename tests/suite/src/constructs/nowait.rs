//! `nowait`, and the places where its faults surface.

use crate::case::{catch, panic_of};
use omp::prelude::*;
use omp_suite_macros::scenario;

const FAULT: &str = "attempt to divide by zero";

#[target]
fn divide(values: &mut [u64], divisor: u64) {
    #[parallel_for(nowait)]
    for value in values.iter_mut() {
        *value /= divisor;
    }
}

#[target]
fn add(to: &mut [u64], from: &[u64]) {
    #[parallel_for(nowait)]
    for i in 0..to.len() {
        to[i] += from[i];
    }
}

#[scenario]
fn more_loops_than_are_kept_waiting_run_in_order() {
    let (mut a, mut b) = (Mapped::to(vec![1u64; 50]), Mapped::to(vec![0u64; 50]));
    for _ in 0..300 {
        add(b.device_mut(), a.device());
        divide(b.device_mut(), 1);
    }
    add(a.device_mut(), b.device());
    assert_eq!(a.host(), [301; 50]);
}

#[scenario]
fn it_waits_for_absent_arrays_and_for_scalars() {
    let (mut absent, present, mut sum) = (vec![12; 40], Mapped::to(vec![2u64; 40]), 0);
    divide(&mut absent, 4);
    assert_eq!(absent, [3; 40]);
    assert_eq!(panic_of(|| divide(&mut absent, 0)), FAULT);
    #[parallel_for(nowait, reduction(+: sum))]
    for &value in present.iter() {
        sum += value;
    }
    assert_eq!(sum, 80);
}

#[target]
fn count(values: &[u64]) -> usize {
    let mut count = 0;
    #[parallel_for(reduction(+: count))]
    for _ in values.iter() {
        count += 1;
    }
    count
}

#[scenario]
fn a_fault_surfaces_once_at_the_next_wait() {
    let device = omp::default_device();
    type Wait<'a> = &'a dyn Fn(&mut Mapped<u64>);
    let waits: [Wait<'_>; 7] = [
        &|_| taskwait(),
        &|values| _ = values.host(),
        &|values| _ = values[0],
        &|values| update_host(values.device_mut()),
        &|values| update_device(values.device()),
        &|values| _ = count(values.device()),
        &|values| {
            #[target_data(map(to: values))]
            {}
        },
    ];
    for wait in waits {
        let mut values = Mapped::to(vec![8; 100]);
        let started = catch(|| divide(values.device_mut(), 0));
        // Not waiting is only a permission, and the host never takes it.
        assert_eq!(started.is_err(), device.is_host());
        let fault = started.and_then(|()| catch(|| wait(&mut values))).unwrap_err();
        assert_eq!(fault.message, FAULT);
        assert!(fault.location.starts_with(file!()), "{fault}");
        wait(&mut values);
    }
}

#[scenario]
fn a_fault_reaches_the_thread_that_reads_the_results_and_no_bystander() {
    let mut values = Mapped::to(vec![8; 100]);
    if catch(|| divide(values.device_mut(), 0)).is_ok() {
        std::thread::scope(|scope| {
            scope.spawn(|| {
                taskwait();
                assert_eq!(panic_of(|| values.host().len()), FAULT);
            });
        });
    }
    taskwait();
}
