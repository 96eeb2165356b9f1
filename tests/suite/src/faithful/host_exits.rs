//! The value of a `break` or a `return` in a region is current.

use crate::data::add;
use omp_suite_macros::case;

#[case]
fn a_break_that_stays_in_the_region() -> ([u32; 2], u32, [u32; 2]) {
    let (mut values, other) = ([1; 2], [0; 2]);
    #[target_data(map(tofrom: values))]
    {
        let first = 'search: loop {
            add(&mut values, 10);
            if values.len() == 2 {
                break 'search values;
            }
        };
        add(&mut values, 10);
        let head = &values[..1];
        let part = 'pick: {
            if head.len() == 1 {
                break 'pick head;
            }
            &[0]
        };
        let second = part[0];
        let third = loop {
            #[target_data(map(to: other))]
            {
                add(&mut values, 10);
                if other.len() == 2 {
                    break values;
                }
            }
        };
        (first, second, third)
    }
}

#[case]
fn a_later_part_of_the_result_changes_the_array() -> ([u32; 2], u32) {
    let mut values = [1; 2];
    #[target_data(map(tofrom: values))]
    {
        add(&mut values, 10);
        if values.len() == 2 {
            return (values, std::mem::replace(&mut values[0], 0));
        }
    }
    (values, 0)
}
