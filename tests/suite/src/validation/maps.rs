//! What a loop or a serial block maps, with clauses and without.

use super::kernels::{add, add_serially};
use super::{BYTES, N, counting};
use crate::case::assert_panics;
use crate::data::{assert_copies, either};
use omp::prelude::*;
use omp_suite_macros::scenario;
use std::sync::Mutex;

/// Explicit `tofrom` copies all of an array, though the block touches one element.
#[target]
fn increment_last(values: &mut [u32]) {
    let last = values.len() - 1;
    #[serial(map(tofrom: values))]
    {
        values[last] += 1;
    }
}

#[scenario]
fn a_local_array_is_mapped() {
    let mut local = [4; N];
    assert_copies(BYTES, BYTES, || increment_last(&mut local));
    assert_eq!(local[N - 2..], [4, 5]);
}

#[scenario]
fn a_global_array_is_mapped() {
    static GLOBAL: Mutex<[u32; N]> = Mutex::new([0; N]);
    let mut global = GLOBAL.lock().unwrap();
    global.fill(4);
    assert_copies(BYTES, BYTES, || increment_last(&mut *global));
    assert_eq!(global[N - 2..], [4, 5]);
}

/// The inner `to` discards nothing, because the region around it holds the array.
#[scenario]
fn a_slice_is_mapped_inside_its_mapped_array() {
    let mut values = [4; N];
    #[target_data(map(tofrom: values))]
    {
        let slice = &mut values[..];
        assert_copies(0, 0, || {
            #[target_data(map(to: slice))]
            {
                add_serially(slice, 1);
            }
        });
    }
    assert_eq!(values, [5; N]);
}

#[scenario]
fn an_unmapped_slice_finds_present_data() {
    let mut values = counting(0);
    #[target_data(map(tofrom: values))]
    {
        assert_copies(0, 0, || add_serially(&mut values, 1));
    }
    assert_eq!(values, counting(1));
}

#[scenario]
fn scalars_are_passed_and_arrays_are_mapped_by_default() {
    let mut values = counting(0);
    for term in [1, 2] {
        assert_copies(BYTES, BYTES, || add(&mut values, term));
    }
    assert_eq!(values, counting(3));
}

/// Explicit `to` copies all of an array, though the loop reads two elements.
#[scenario]
fn a_loop_maps_to() {
    let (input, scale, mut output) = (counting(1), 10, vec![0; N]);
    assert_copies(BYTES, 8, || {
        #[parallel_for(map(to: input, scale))]
        for i in 0..2 {
            output[i] = input[i] * scale;
        }
    });
    assert_eq!(output[..3], [10, 20, 0]);
}

/// What the array and the scalar copy. An assigned scalar travels as an array of one element.
const WITH_SCALAR: u64 = BYTES + 4;

#[scenario]
fn a_loop_maps_from() {
    let (mut values, mut flag) = (vec![9; N], 0u32);
    assert_copies(4, WITH_SCALAR, || {
        #[parallel_for(map(from: values, flag))]
        for i in 0..N {
            values[i] = i as u32;
            #[atomic]
            flag = 1;
        }
    });
    assert_eq!((values, flag), (counting(0), 1));
}

#[scenario]
fn a_loop_maps_tofrom() {
    let (mut values, mut term, mut flag) = (counting(0), 7u32, 0u32);
    assert_copies(WITH_SCALAR, WITH_SCALAR, || {
        #[parallel_for(map(tofrom: values, term, flag))]
        for i in 0..2 {
            values[i] += term;
            #[atomic]
            flag = 1;
        }
    });
    assert_eq!((&values[..3], term, flag), (&[7, 8, 2][..], 7, 1));
}

#[target]
fn with_every_map_type(input: &[u32], scratch: &mut [u32], output: &mut [u32], both: &mut [u32]) {
    #[teams_distribute(map(to: input), map(alloc: scratch), map(from: output), map(tofrom: both))]
    for i in 0..N {
        scratch[i] = input[i];
        output[i] = scratch[i] + 1;
        both[i] += 5;
    }
}

#[scenario]
fn teams_take_every_map_type() {
    let fresh = || [counting(1), vec![0; N], vec![9; N], counting(0)];
    let [input, mut scratch, mut output, mut both] = fresh();
    let launch = || with_every_map_type(&input, &mut scratch, &mut output, &mut both);
    assert_copies(2 * BYTES, 2 * BYTES, launch);
    assert_eq!([scratch, output, both], [either(vec![0; N], input), counting(2), counting(5)]);

    // No map type copies or discards an array that is present.
    let mut arrays = fresh().map(Mapped::to);
    let [input, scratch, output, both] = arrays.each_mut().map(Mapped::device_mut);
    assert_copies(0, 0, || with_every_map_type(input, scratch, output, both));
    assert_eq!(arrays.map(Mapped::into_vec), [1, 1, 2, 5].map(counting));
}

#[derive(DeviceView)]
struct Record {
    count: u32,
    values: Vec<u32>,
}

/// `alloc` alone would copy only the elements that the loop reads.
#[scenario]
fn alloc_does_not_hide_a_copy() {
    let (mut scalar, mut array, mut sum) = (5u32, counting(1), [0]);
    let mut record = Record { count: 20, values: counting(300) };
    assert_copies(2 * BYTES, 4, || {
        #[parallel_for(map(alloc: scalar, array, record.values), map(to: scalar, array, record))]
        for i in 0..1 {
            sum[i] = scalar + array[i] + record.count + record.values[i];
        }
    });
    assert_eq!(sum, [326]);
}

#[target]
fn change_if_present(mut scalar: u32, array: &mut [u32], record: &mut Record) -> u32 {
    #[serial(map(present: scalar, array, record))]
    {
        scalar += 1;
        array[1] += 2;
        record.count += 3;
        record.values[1] += 4;
    }
    scalar
}

#[scenario]
fn present_demands_mapped_data() {
    let (mut array, mut record) = (counting(0), Record { count: 0, values: counting(0) });
    #[target_data(map(tofrom: array, record.values))]
    {
        assert_eq!(change_if_present(5, &mut array, &mut record), 6);
    }
    assert_eq!([array[1], record.count, record.values[1]], [3, 3, 5]);
    if !omp::default_device().is_host() {
        let mut array = Mapped::to(array);
        let launch = || change_if_present(5, array.device_mut(), &mut record);
        assert_panics(&["is not present"], launch);
    }
}

#[scenario]
fn present_is_checked_before_other_clauses() {
    let increment = |values: &mut [u32]| {
        #[target_data(map(from: values), map(present: values))]
        {
            add_serially(values, 1);
        }
    };
    let mut values = Mapped::to(counting(0));
    assert_copies(0, 0, || increment(values.device_mut()));
    assert_eq!(values.into_vec(), counting(1));
    if !omp::default_device().is_host() {
        assert_panics(&["is not present"], || increment(&mut counting(0)));
    }
}
