//! What a loop or a serial block maps, with clauses and without.

use super::kernels::{add, add_serially, seen};
use super::{BYTES, N, counting};
use crate::case::assert_panics;
use crate::data::{assert_copies, either};
use omp::prelude::*;
use omp_suite_macros::scenario;
use std::sync::Mutex;

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Sample {
    count: u8,
    weights: [f32; 3],
}

#[scenario]
fn an_array_goes_both_ways_by_default() {
    let mut local = [4; N];
    assert_copies(BYTES, BYTES, || add_serially(&mut local, 1));
    assert_eq!(local, [5; N]);
}

#[scenario]
fn a_slice_goes_both_ways_by_default() {
    let mut values = counting(0);
    assert_copies(BYTES, BYTES, || add_serially(&mut values, 1));
    assert_eq!(values, counting(1));
}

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

#[scenario]
fn part_of_an_array_is_mapped_through_a_slice() {
    let mut values = counting(0);
    assert_copies(40, 40, || increment_last(&mut values[10..20]));
    assert_eq!(values[18..21], [18, 20, 20]);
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
fn a_block_assigns_scalars() {
    let (mut byte, mut whole, mut real, mut flag) = (1u8, -2i64, 0.5f32, false);
    #[serial]
    {
        byte += 1;
        whole *= 3;
        real += 1.0;
        flag = !flag;
    }
    assert_eq!((byte, whole, real, flag), (2, -6, 1.5, true));
}

#[scenario]
fn a_struct_goes_both_ways_by_default() {
    let mut one = Sample { count: 1, weights: [0.5; 3] };
    let mut many = [one; 4];
    #[serial]
    {
        one.count += 1;
        one.weights[2] = 2.0;
        many[3] = one;
    }
    assert_eq!(one, Sample { count: 2, weights: [0.5, 0.5, 2.0] });
    assert_eq!((many[2].count, many[3]), (1, one));
}

#[scenario]
fn scalars_are_passed_and_arrays_are_mapped_by_default() {
    let mut values = counting(0);
    for term in [1, 2] {
        assert_copies(BYTES, BYTES, || add(&mut values, term));
    }
    assert_eq!(values, counting(3));
}

#[scenario]
fn a_loop_maps_to() {
    let (input, mut output) = (counting(1), vec![0; N]);
    assert_copies(BYTES, 4, || {
        #[parallel_for(map(to: input))]
        for i in 0..1 {
            output[i] = input[i];
        }
    });
    assert_eq!(output[..2], [1, 0]);
}

#[scenario]
fn a_loop_maps_from() {
    let mut values = vec![9; N];
    assert_copies(0, BYTES - 4, || {
        #[parallel_for(map(from: values))]
        for i in 1..N {
            values[i] = i as u32;
        }
    });
    assert_eq!((values[0], &values[1..]), (9, &counting(0)[1..]));
}

#[scenario]
fn a_loop_maps_tofrom() {
    let mut values = counting(0);
    assert_copies(BYTES, BYTES, || {
        #[parallel_for(map(tofrom: values))]
        for i in 0..2 {
            values[i] += 7;
        }
    });
    assert_eq!(values[..3], [7, 8, 2]);
}

#[scenario]
fn teams_take_every_map_type() {
    let (input, mut scratch, mut output, mut both) =
        (counting(1), vec![0; N], vec![9; N], counting(0));
    assert_copies(2 * BYTES, 2 * BYTES, || {
        #[teams_distribute(map(to: input), map(alloc: scratch), map(from: output), map(tofrom: both))]
        for i in 0..N {
            scratch[i] = input[i];
            output[i] = scratch[i] + 1;
            both[i] += 5;
        }
    });
    assert_eq!((output, both), (counting(2), counting(5)));
    assert_eq!(scratch, either(vec![0; N], input));
}

#[scenario]
fn a_chosen_array_is_mapped() {
    let (mut left, mut right) = (vec![0; N], vec![0; N]);
    for (is_left, term) in [(true, 1), (false, 2)] {
        let chosen = if is_left { &mut left } else { &mut right };
        #[target_data(map(tofrom: *chosen))]
        {
            assert_copies(0, 0, || add(chosen, term));
        }
    }
    assert_eq!((left, right), (vec![1; N], vec![2; N]));
}

#[scenario]
fn alloc_does_not_hide_a_copy() {
    let mut values = counting(0);
    #[target_data(map(alloc: values), map(tofrom: values))]
    {
        add(&mut values, 1);
    }
    assert_eq!(values, counting(1));
}

#[target]
fn seen_if_present(values: &[u32]) -> Vec<u32> {
    #[target_data(map(present: values))]
    {
        seen(values)
    }
}

#[scenario]
fn present_demands_mapped_data() {
    let values = Mapped::to(counting(0));
    assert_copies(0, BYTES, || assert_eq!(seen_if_present(values.device()), counting(0)));
    if !omp::default_device().is_host() {
        assert_panics(&["is not present"], || seen_if_present(&counting(0)));
    }
}

#[scenario]
fn present_is_checked_before_other_clauses() {
    let read = |values: &[u32]| {
        #[target_data(map(to: values), map(present: values))]
        {
            seen(values)
        }
    };
    assert_eq!(read(&Mapped::to(counting(0))), counting(0));
    if !omp::default_device().is_host() {
        assert_panics(&["is not present"], || read(&counting(0)));
    }
}
