//! `target data`.

use super::kernels::{add, copy, seen};
use super::{BYTES, N, both_devices, counting};
use crate::data::{assert_copies, either, is_mapped};
use omp::{Device, default_device};
use omp_suite_macros::scenario;

#[scenario]
fn to_copies_only_in() {
    let mut values = counting(0);
    #[target_data(map(to: values))]
    {
        add(&mut values, 1);
        assert_eq!(seen(&values), counting(1));
    }
    assert_eq!(values, counting(either(0, 1)));
}

#[scenario]
fn from_copies_only_out() {
    let mut values = vec![9; N];
    assert_copies(BYTES, BYTES, || {
        #[target_data(map(from: values))]
        {
            copy(&mut values, &counting(0));
        }
    });
    assert_eq!(values, counting(0));
}

#[scenario]
fn tofrom_copies_once_each_way() {
    let mut values = counting(0);
    assert_copies(BYTES, BYTES, || {
        #[target_data(map(tofrom: values))]
        {
            add(&mut values, 1);
            add(&mut values, 2);
        }
    });
    assert_eq!(values, counting(3));
}

#[scenario]
fn one_array_goes_in_and_another_out() {
    let (input, mut output) = (counting(0), vec![9; N]);
    assert_copies(BYTES, BYTES, || {
        #[target_data(map(to: input), map(from: output))]
        {
            copy(&mut output, &input);
            add(&mut output, 1);
        }
    });
    assert_eq!(output, counting(1));
}

#[scenario]
fn alloc_copies_nothing() {
    let mut scratch = vec![9; N];
    #[target_data(map(alloc: scratch))]
    {
        assert_copies(BYTES, 0, || copy(&mut scratch, &counting(0)));
        assert_eq!(seen(&scratch), counting(0));
    }
    assert_eq!(scratch, either(vec![9; N], counting(0)));
}

#[scenario]
fn sections_map_only_their_elements() {
    let (mut line, mut grid) = (counting(0), [[1u32; 5]; 4]);
    assert_copies(40 + 40, 40 + 40, || {
        #[target_data(map(tofrom: line[10..20], grid[1..3]))]
        {
            assert!(!is_mapped(&line[..10]) && !is_mapped(&grid[3]));
            add(&mut line[10..20], 100);
            add(&mut grid[2], 1);
        }
    });
    assert_eq!([line[9], line[10], line[19], line[20]], [9, 110, 119, 20]);
    assert_eq!(grid, [[1; 5], [1; 5], [2; 5], [1; 5]]);
}

#[scenario]
fn a_slice_is_translated_to_its_offset() {
    let mut values = vec![0; N];
    #[target_data(map(tofrom: values))]
    {
        let tail = &mut values[7..];
        assert_copies(0, 0, || add(&mut tail[..2], 1));
    }
    assert_eq!(values[6..10], [0, 1, 1, 0]);
}

#[scenario]
fn swapped_names_take_their_storage_along() {
    let (mut old, mut new) = (counting(0), vec![0; N]);
    assert_copies(2 * BYTES, 2 * BYTES, || {
        #[target_data(map(tofrom: old, new))]
        {
            for _ in 0..3 {
                copy(&mut new, &old);
                add(&mut new, 1);
                std::mem::swap(&mut old, &mut new);
            }
        }
    });
    assert_eq!((old, new), (counting(3), counting(2)));
}

#[scenario(uses_host)]
fn if_decides_whether_to_map() {
    let device = default_device();
    for condition in [true, false] {
        let mut values = counting(0);
        #[target_data(map(tofrom: values), if(condition))]
        {
            assert_eq!(device.is_present(&values), condition || device.is_host());
            add(&mut values, 1);
        }
        assert_eq!(values, counting(1));
    }
}

#[scenario(uses_host)]
fn device_decides_where_to_map() {
    for device in both_devices() {
        let mut values = counting(0);
        Device::host().install(|| {
            #[target_data(map(tofrom: values), device(device))]
            {
                assert!(device.is_present(&values));
                add(&mut values, 1);
                assert_copies(0, BYTES, || assert_eq!(values, counting(1)));
            }
        });
        assert_eq!(values, counting(1));
    }
}
