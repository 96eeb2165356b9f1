//! Reference counts, swaps and threads.

use super::{add, assert_copies, is_mapped, sum};
use omp::prelude::*;
use omp_suite_macros::scenario;
use std::{mem, thread};

#[target]
fn add_in_a_region(values: &mut [u32], term: u32) {
    #[target_data(map(tofrom: values))]
    {
        add(values, term);
    }
}

#[scenario]
fn only_the_outermost_region_copies() {
    let mut values = vec![0; 10];
    assert_copies(40, 40, || {
        #[target_data(map(tofrom: values))]
        {
            add_in_a_region(&mut values, 1);
            add_in_a_region(&mut values[5..], 1);
            assert_eq!((values[9], sum(&values)), (2, 15));
        }
    });
    assert_eq!(values[4..6], [1, 2]);
    assert_copies(40, 40, || add_in_a_region(&mut values, 1));
    assert_copies(0, 0, || add_in_a_region(&mut [], 1));
}

#[scenario]
fn a_map_type_follows_its_name_through_swaps() {
    for swaps in [2, 3] {
        let (mut a, mut b) = (vec![0; 10], vec![100; 10]);
        let (mut c, mut d) = (Box::<[u32]>::from([0; 10]), Box::<[u32]>::from([100; 10]));
        let (mut e, mut f) = (&mut [0; 10][..], &mut [100; 10][..]);
        assert_copies(6 * 40, 3 * 40, || {
            #[target_data(map(tofrom: a, c, e), map(to: b, d))]
            {
                #[target_data(map(to: f))]
                {
                    for _ in 0..swaps {
                        mem::swap(&mut a, &mut b);
                        mem::swap(&mut c, &mut d);
                        mem::swap(&mut e, &mut f);
                        for each in [&mut a, &mut *c, &mut *e] {
                            add(each, 1);
                        }
                    }
                }
            }
        });
        assert_eq!([a[9], c[9], e[9]], [if swaps == 2 { 1 } else { 102 }; 3]);
        assert!(![&a, &b, &*c, &*d, &*e, &*f].into_iter().any(is_mapped));
    }
}

#[scenario]
fn memory_that_is_used_again_reads_as_zero() {
    for _ in 0..3 {
        let mut values = vec![0; 300];
        #[target_data(map(from: values))]
        {
            add(&mut values[..200], 9);
        }
        assert_eq!(values[199..201], [9, 0]);
    }
}

#[scenario]
fn threads_share_one_present_table() {
    let (shared, mut parts, device) = (vec![1; 100], vec![0; 40], omp::default_device());
    let work = |part: &mut [u32]| {
        assert_copies(0, 0, || add_in_a_region(part, sum(&shared)));
        assert_eq!(device.stats().launches, 2);
    };
    assert_copies(400 + 160, 160, || {
        #[target_data(map(to: shared), map(tofrom: parts))]
        {
            thread::scope(|scope| {
                for part in parts.chunks_mut(10) {
                    scope.spawn(|| device.install(|| work(part)));
                }
            });
        }
    });
    assert_eq!(sum(&parts), 4000);
}

#[scenario]
fn threads_map_and_release_the_same_array() {
    let (shared, device) = (vec![1; 300], omp::default_device());
    let work = || {
        for _ in 0..10 {
            #[target_data(map(to: shared))]
            {
                assert_eq!(sum(&shared), 300);
            }
        }
        assert_eq!(device.stats().launches, 10);
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| device.install(work)))));
    assert!(!is_mapped(&shared));
    assert_eq!(sum(&shared), 300);
}
