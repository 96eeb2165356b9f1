//! `target data`.

use super::kernels::{add, add_serially, copy, seen};
use super::{BYTES, N, both_devices, counting};
use crate::data::{assert_copies, either, is_mapped};
use omp::Device;
use omp::prelude::*;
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

/// Sections with both ends, with only an end and with only a start, in one to three dimensions.
#[scenario]
fn sections_map_only_their_elements() {
    let (mut line, mut grid, mut cube) = ([1; 5], [[1; 2]; 5], [[[1; 2]; 2]; 5]);
    let increment = |line: &mut [u32], grid: &mut [[u32; 2]], cube: &mut [[[u32; 2]; 2]]| {
        for part in [line, grid.as_flattened_mut(), cube.as_flattened_mut().as_flattened_mut()] {
            assert!(omp::default_device().is_present(part));
            add(part, 1);
        }
    };
    #[target_data(map(from: line[1..4], grid[1..4], cube[1..4]))]
    {
        assert!(!is_mapped(&line[..1]) && !is_mapped(&grid[4]) && !is_mapped(&cube[4][0]));
        increment(&mut line[1..4], &mut grid[1..4], &mut cube[1..4]);
    }
    #[target_data(map(from: line[..3], grid[..3], cube[..3]))]
    {
        assert!(!is_mapped(&line[3..]));
        increment(&mut line[..3], &mut grid[..3], &mut cube[..3]);
    }
    #[target_data(map(from: line[2..], grid[2..], cube[2..]))]
    {
        assert!(!is_mapped(&line[..2]));
        increment(&mut line[2..], &mut grid[2..], &mut cube[2..]);
    }
    assert_eq!(line, [2, 3, 4, 3, 2]);
    assert_eq!((grid, cube), (line.map(|it| [it; 2]), line.map(|it| [[it; 2]; 2])));
}

/// Adds 3 to a present array, through a slice that is mapped whole, mapped empty, and not mapped.
#[target]
pub fn add_through_aliases(alias: &mut [u32]) {
    #[target_data(map(tofrom: alias))]
    {
        add_serially(alias, 1);
    }
    #[target_data(map(tofrom: alias[..0]))]
    {
        add_serially(alias, 1);
    }
    add_serially(alias, 1);
}

#[scenario]
fn slices_find_the_arrays_of_a_region() {
    let (mut heap, mut stack) = (vec![0; N], [0; N]);
    assert_copies(2 * BYTES, 2 * BYTES, || {
        #[target_data(map(tofrom: heap, stack))]
        {
            add_through_aliases(&mut heap[7..]);
            add_through_aliases(&mut stack);
        }
    });
    assert_eq!((&heap[6..8], stack), (&[0, 3][..], [3; N]));
}

/// Each device fills its own section, chosen once as the default and once by a clause.
#[scenario(uses_host)]
fn the_device_decides_where_to_map() {
    let mut rows = [[10; N]; 2];
    for (row, device) in both_devices().into_iter().enumerate() {
        let bytes = if row == 0 { 2 * BYTES } else { 0 };
        assert_copies(bytes, bytes, || {
            device.install(|| {
                #[target_data(map(from: rows[row]))]
                {
                    assert!(omp::default_device() == device && device.is_present(&rows[row]));
                    add(&mut rows[row], 1);
                }
            });
            Device::host().install(|| {
                #[target_data(map(from: rows[row]), device(device))]
                {
                    assert!(device.is_present(&rows[row]));
                    add(&mut rows[row], row as u32 + 1);
                }
            });
        });
    }
    assert_eq!(rows, [[12; N], [13; N]]);
}
