//! Programs that come close to a mistake, and get no report.

use super::*;
use std::panic::{self, AssertUnwindSafe};

#[test]
#[target]
fn stale_elements_that_no_iteration_reads() {
    check(&[], || {
        let (mut values, wanted, mut total) = (Mapped::to(vec![1u32; 10]), [0, 9, 4], 0);
        (values.device_mut()[3], values.device_mut()[5]) = (50, 50);
        #[parallel_for(reduction(+: total))]
        for i in 0..5 {
            total += values[2 * i] + values[wanted[i % 3]];
            if i > 5 {
                total += values[i];
            }
        }
        assert_eq!(total, 10);
    });
}

#[test]
#[target]
fn only_halo_rows_are_exchanged() {
    check(&[], || {
        let (mut grid, mut next) = (vec![[1u32; 4]; 6], vec![[0u32; 4]; 6]);
        #[target_data(map(tofrom: grid), create(next))]
        {
            for _ in 0..3 {
                #[parallel_for(collapse(2))]
                for y in 1..5 {
                    for x in 1..3 {
                        next[y][x] = grid[y - 1][x] + grid[y + 1][x];
                    }
                }
                #[parallel_for(collapse(2))]
                for y in 1..5 {
                    for x in 1..3 {
                        grid[y][x] = next[y][x];
                    }
                }
                update_host(&mut grid[1]);
                update_host(&mut grid[4..5]);
                (grid[0], grid[5]) = (grid[4], grid[1]);
                update_device(&grid[..1]);
                update_device(&grid[5]);
            }
        }
        assert_eq!(grid, [[1, 8, 8, 1]; 6]);
    });
}

#[test]
#[target]
fn scratch_is_written_before_it_is_read() {
    check(&[], || {
        let (mut scratch, mut spare, mut out) = ([7u32; 12], [7u32; 4], [0; 4]);
        #[parallel_for(create(scratch), map(to: spare))]
        for i in 0..4 {
            for k in 0..2 {
                scratch[3 * i + k] = k as u32;
            }
            spare[i] = scratch[3 * i] + scratch[3 * i + 1];
            out[i] = spare[i];
        }
        assert_eq!((out, scratch, spare), ([1; 4], [7; 12], [7; 4]));
    });
}

#[test]
#[target]
fn state_that_only_loops_need() {
    check(&[], || {
        let (mut position, mut velocity, force) = (vec![0; 8], vec![1; 8], vec![2; 8]);
        #[target_data(map(tofrom: position), map(to: velocity, force))]
        {
            for _ in 0..2 {
                add(&mut position, &velocity);
                add(&mut velocity, &force);
            }
        }
        let (mut seeds, mut hits) = (Mapped::to(vec![1u32; 8]), 0);
        #[parallel_for(reduction(+: hits))]
        for seed in seeds.iter_mut() {
            *seed *= 3;
            hits += *seed;
        }
        assert_eq!((position[0], hits), (4, 24));
    });
}

#[test]
#[target]
fn mapped_vectors_and_nowait() {
    check(&[], || {
        let mut values = Mapped::create(vec![0u32; 10]);
        values.host_mut().fill(2);
        for step in 0..3 {
            #[parallel_for(nowait)]
            for value in values.iter_mut() {
                *value += 1;
            }
            values.host_mut()[step] = 0;
        }
        assert_eq!(sum(values.device()), 38);
        assert_eq!(values.into_vec()[..4], [2, 1, 0, 5]);
    });
}

#[test]
fn both_sides_compute_the_same_values() {
    check(&[], || {
        let mut values = Mapped::to(vec![1; 10]);
        fill(values.device_mut(), 4);
        values.device_mut().fill(4);
        assert_eq!(sum(values.device()), 40);
    });
}

#[test]
#[target]
fn padding_and_nans_are_no_changes() {
    check(&[], || {
        let (mut pairs, mut count) = (Mapped::to(vec![(1u8, f64::NAN); 4]), 0);
        for pair in Mapped::device_mut(&mut pairs) {
            // SAFETY: any bytes are valid for these fields, and for the padding between them.
            unsafe { std::ptr::from_mut(pair).write_bytes(0x55, 1) };
            (pair.0, pair.1) = (1, f64::NAN);
        }
        #[parallel_for(reduction(+: count))]
        for pair in pairs.iter() {
            count += pair.0 + u8::from(pair.1.is_nan());
        }
        assert_eq!(count, 8);
    });
}

#[test]
#[target]
fn narrow_atomics_beside_unwritten_bytes() {
    check(&[], || {
        let (mut counts, mut total) = ([0u8; 8], 0);
        #[target_data(create(counts))]
        {
            fill(&mut counts[2..3], 0);
            let slots = [2; 5];
            #[parallel_for]
            for &slot in slots.iter() {
                #[atomic]
                counts[slot] += 1;
            }
            #[parallel_for(reduction(+: total))]
            for i in 2..3 {
                total += counts[i];
            }
        }
        assert_eq!(total, 5);
    });
}

#[test]
#[target]
fn a_panic_leaves_a_region() {
    check(&[], || {
        let mut values = vec![1; 10];
        let work = || {
            #[target_data(map(tofrom: values))]
            {
                add(&mut values, &[1; 10]);
                add(&mut values, &[1; 5]);
            }
        };
        assert!(panic::catch_unwind(AssertUnwindSafe(work)).is_err());
    });
}

#[test]
#[target]
fn a_large_struct_is_read_where_it_is_present() {
    #[derive(Clone, Copy, DeviceCopy)]
    struct Table {
        entries: [u32; 64],
    }
    check(&[], || {
        let (mut tables, mut total) = (Mapped::to(vec![Table { entries: [1; 64] }; 2]), 0);
        fill(tables.device_mut(), Table { entries: [2; 64] });
        let table = &tables.device()[1];
        #[parallel_for(reduction(+: total))]
        for i in 0..64 {
            total += table.entry(i);
        }
        assert_eq!(total, 128);
    });

    #[declare_target]
    impl Table {
        fn entry(&self, index: usize) -> u32 {
            self.entries[index]
        }
    }
}

#[test]
#[target]
fn host_statements_and_storage_that_nothing_wrote() {
    check(&[], || {
        let mut values = vec![1; 10];
        #[target_data(map(from: values))]
        {
            add(&mut values[..5], &[1; 5]);
            values[7] = values[0] + 1;
            values[1] += 1;
            assert_eq!((sum(&values), values.iter().sum()), (18, 18));
        }
        assert_eq!(values[..2], [2, 3]);
    });
}

#[test]
fn a_fallback_keeps_the_books() {
    if tools::in_child().is_none() {
        let printed = messages(tools::inject(&mut on_cuda("OMP_CHECK", "1"), "launch:2"));
        return assert!(matches!(&printed[..], [only] if only.ends_with("using the host instead")));
    }
    let mut values = Mapped::to(vec![1; 10]);
    (0..3).for_each(|_| add(values.device_mut(), &[1; 10]));
    assert_eq!((Device::host().stats().launches, values.into_vec()), (1, vec![4; 10]));
}

#[test]
#[target]
fn the_checking_device_answers_as_a_device_does() {
    check(&[], || {
        let (device, mut on_host) = (omp::default_device(), [true; 100]);
        #[parallel_for]
        for i in 0..100 {
            on_host[i] = omp::is_initial_device();
        }
        assert!(!device.is_host() && omp::is_initial_device() && on_host == [false; 100]);
        add(Mapped::to(vec![0; 10]).device_mut(), &[0; 10]);
        let stats = device.stats();
        assert_eq!((stats.launches, stats.bytes_to_device, stats.bytes_to_host), (2, 80, 100));
    });
}
