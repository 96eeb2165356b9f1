//! Each map type, on whole arrays and on sections.

use super::{add, assert_copies, either, fill_unseen, is_mapped, sum};
use omp::prelude::*;
use omp_suite_macros::scenario;

#[scenario]
fn each_type_copies_its_own_way() {
    let [mut to, mut from, mut both, mut scratch, mut created] =
        [1, 2, 4, 8, 16].map(|n| vec![5; n]);
    // The loops read their arrays, so each has to go in after all.
    assert_copies(4 * 31, 4 * (2 + 4), || {
        #[target_data(map(to: to), map(from: from), map(tofrom: both), map(alloc: scratch), create(created))]
        {
            for values in [&mut to, &mut from, &mut both, &mut scratch, &mut created] {
                add(values, 1);
            }
            assert_eq!([sum(&scratch), sum(&created)], [48, 96]);
        }
    });
    let all = [to, from, both, scratch, created];
    assert!(!all.iter().any(|values| is_mapped(values)));
    assert_eq!(all.map(|values| values[0]), either([5, 6, 6, 5, 5], [6; 5]));
}

#[scenario]
fn clauses_on_a_loop_replace_the_inferred_copies() {
    let (input, mut output, mut scratch) = ([3u32; 10], [9u32; 20], [9u32; 40]);
    assert_copies(40 + 80 + 20, 80, || {
        #[parallel_for(map(to: input), map(tofrom: output), create(scratch))]
        for i in 0..5 {
            scratch[i] = input[i] + 1;
            output[i] = scratch[i] * 2;
        }
    });
    assert_eq!((&output[3..7], scratch[0]), (&[8, 8, 9, 9][..], either(9, 4)));
}

#[scenario]
fn sections_and_fields() {
    struct Fields {
        long: Vec<u32>,
        rows: [[u32; 4]; 3],
    }
    let (mut fields, mut start) = (Fields { long: vec![0; 100], rows: [[0; 4]; 3] }, 10);
    assert_copies(80 + 16, 80 + 16, || {
        #[target_data(map(tofrom: fields.long[start..start + 20], fields.rows[1]))]
        {
            start += 5;
            assert_eq!(is_mapped(&fields.long[start..30]), either(true, false));
            assert!(!is_mapped(&fields.long[start..31]) && !is_mapped(&fields.rows[0]));
            add(&mut fields.long[start..30], 1);
            add(&mut fields.rows[1], 2);
            #[parallel_for]
            for i in 10..12 {
                fields.long[i] = 3;
            }
        }
    });
    assert_eq!(fields.long[9..16], [0, 3, 3, 0, 0, 0, 1]);
    assert_eq!((fields.long[30], fields.rows), (0, [[0; 4], [2; 4], [0; 4]]));
}

#[scenario]
fn always_copies_present_data_and_present_copies_nothing() {
    let mut values = vec![1; 10];
    #[target_data(map(to: values))]
    {
        fill_unseen(&mut values, 2);
        assert_copies(0, 0, || {
            #[target_data(map(present: values), map(tofrom: values[2..4]))]
            {
                assert_eq!(sum(&values), either(10, 20));
            }
        });
        assert_copies(40, 8, || {
            #[target_data(map(always, to: values), map(always, from: values[..2]))]
            {
                add(&mut values, 1);
            }
        });
    }
    assert_eq!(values[..3], either([3, 3, 2], [3; 3]));
}

#[scenario]
fn updates_copy_what_they_are_given() {
    let (mut values, mut absent) = (vec![1; 10], [4u32; 10]);
    #[target_data(map(to: values))]
    {
        add(&mut values, 1);
        assert_copies(0, 12, || update_host(&mut values[2..5]));
        assert_copies(0, 8, || assert_eq!(values[1..6], [2; 5]));
        fill_unseen(&mut values[9..], 100);
        assert_copies(4, 0, || update_device(&values[9..]));
        assert_eq!(sum(&values), 118);
        assert_copies(0, 0, || {
            update_device(&absent);
            update_host(&mut absent);
            update_host(&mut values[..0]);
        });
    }
    assert_eq!(absent, [4; 10]);
}

#[scenario]
fn kernels_runs_each_statement_as_a_loop() {
    let (mut a, mut b, device) = (vec![0u32; 10], vec![0u32; 20], omp::default_device());
    let before = device.stats().launches;
    assert_copies(0, 80, || {
        #[kernels(create(a), map(from: b))]
        {
            a.fill(3);
            b[10..].copy_from_slice(&a);
            for i in 0..10 {
                b[i] = a[i] + b[i + 10] + i as u32;
            }
        }
    });
    assert_eq!(device.stats().launches - before, 3);
    assert_eq!(b[8..12], [14, 15, 3, 3]);
}
