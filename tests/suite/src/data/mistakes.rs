//! Mapping mistakes are clear panics, after which the device is as it was.

use super::{add, is_mapped, sum};
use crate::case::assert_panics;
use omp::prelude::*;
use omp_suite_macros::scenario;

/// The host maps nothing, so it has no such mistakes.
#[track_caller]
fn assert_refused(parts: &[&str], work: impl FnOnce()) {
    if omp::default_device().is_host() { work() } else { assert_panics(parts, work) }
}

#[scenario]
fn partial_overlap_names_both_variables() {
    let mut all = vec![1; 30];
    let (left, right) = (&all[..20], &all[10..]);
    #[target_data(map(to: left))]
    {
        assert_refused(&["`right` partly overlaps `left`"], || {
            #[target_data(map(to: right))]
            {}
        });
        assert_refused(&["`values` partly overlaps `left`"], || assert_eq!(sum(right), 20));
        assert_refused(&["update_device", "`left`"], || update_device(right));
        assert_eq!(sum(left), 20);
    }
    add(&mut all, 1);
    assert_eq!(all, [2; 30]);
}

#[scenario]
fn present_needs_present_data() {
    let (first, second) = ([1; 5], [2; 5]);
    assert_refused(&["`second`", "not present"], || {
        #[target_data(map(to: first), map(present: second))]
        {}
    });
    assert!(!is_mapped(&first));
    assert_eq!(sum(&first), 5);
}

/// They are plain code, since they stand outside the marked function.
const CHANGES: [fn(&mut Vec<u32>); 3] = [
    |values| values.resize(100_000, 0),
    |values| values.truncate(2),
    |values| *values = vec![0; 5],
];

#[scenario]
fn a_mapped_vector_keeps_its_size_and_place() {
    for change in CHANGES {
        let mut values = vec![1; 5];
        assert_panics(&["`values` was resized or moved"], || {
            #[target_data(map(tofrom: values))]
            {
                add(&mut values, 1);
                change(&mut values);
            }
        });
        assert!(!is_mapped(&values));
    }
}
