//! Each mapping mistake gets one report, with its variable and lines.

use super::*;

/// A plain function, whose write the runtime doesn't see.
fn set<T>(values: &mut [T], at: usize, value: T) {
    values[at] = value;
}

#[test]
#[target]
fn a_change_without_update_device() {
    let (mapped, looped) = (place!("map(to: changed)"), &place_of_sum());
    check(&[&[looped, "element 7 of `terms`", "`changed`", mapped, "update_device"]], || {
        let mut changed = vec![1; 10];
        #[target_data(map(to: changed))]
        {
            set(&mut changed, 7, 2);
            assert_eq!([sum(&changed), sum(&changed)], [10, 10]);
        }
    });
}

#[test]
fn a_reset_on_the_host_to_the_values_that_it_had() {
    check(&[&["stale element 0 of `terms`", place!("let mut counts")]], || {
        let mut counts = Mapped::to(vec![0; 10]);
        add(counts.device_mut(), &[1; 10]);
        (0..10).for_each(|at| set(counts.device_mut(), at, 0));
        assert_eq!(sum(counts.device()), 10);
    });
}

#[test]
#[target]
fn one_of_two_results_is_not_mapped_from() {
    check(&[&[&place_of_add(), "dropped unread", "`lost`", place!("map(to: lost)")]], || {
        let (mut lost, mut kept) = (vec![1; 10], vec![1; 10]);
        #[target_data(map(to: lost), map(tofrom: kept))]
        {
            for _ in 0..3 {
                add(&mut lost, &[1; 10]);
                add(&mut kept, &[1; 10]);
            }
        }
        assert_eq!((lost[0], kept[0]), (1, 4));
    });
}

#[test]
#[target]
fn neither_of_a_swapped_pair_comes_back() {
    check(&[&["`next`", "dropped unread"]], || {
        let (mut grid, mut next) = (vec![1u32; 10], vec![0; 10]);
        #[target_data(map(to: grid, next))]
        {
            for _ in 0..4 {
                let mut change = 0;
                #[parallel_for(reduction(+: change))]
                for i in 0..10 {
                    next[i] = grid[i] + 1;
                    change += grid[i];
                }
                assert!(change > 0);
                std::mem::swap(&mut grid, &mut next);
            }
        }
    });
}

#[test]
fn a_mapped_vector_is_dropped_with_its_results() {
    check(&[&["`cells`", "dropped unread", place!("Mapped::create"), "`into_vec`"]], || {
        fill(Mapped::create(vec![0.0; 10]).device_mut(), 1.5);
    });
}

#[test]
fn update_device_overwrites_results() {
    check(
        &[&[&place_of_add(), "dropped unread", place!("update_device(values.device())")]],
        || {
            let mut values = Mapped::to(vec![1; 10]);
            add(values.device_mut(), &[1; 10]);
            values.device_mut()[0] = 7;
            update_device(values.device());
            assert_eq!(values.host()[..2], [7, 1]);
        },
    );
}

#[test]
#[target]
fn a_loop_that_was_harmless_comes_to_read_a_stale_element() {
    check(&[&["stale element 4 of `strided`"], &["stale element 1 of `indexed`"]], || {
        let (mut strided, mut indexed) = (Mapped::to(vec![1u32; 9]), Mapped::to(vec![1u32; 9]));
        for (changed, index) in [(1, 0), (3, 0), (3, 2), (4, 2), (4, 1)] {
            let (order, mut total) = ([index], 0);
            set(strided.device_mut(), changed, 7);
            set(indexed.device_mut(), 1, 7);
            #[parallel_for(reduction(+: total))]
            for i in 0..5 {
                total += strided[2 * i];
            }
            #[parallel_for(reduction(+: total))]
            for i in 0..1 {
                total += indexed[order[i]];
            }
            assert_eq!(total, 6);
        }
    });
}

#[test]
#[target]
fn scans_teams_and_serial_blocks_are_checked_too() {
    let stale = "stale element 5 of `sizes`";
    check(&[&[place!("for at in"), stale], &[place!("for row in"), stale], &[stale]], || {
        let (mut sizes, mut starts, mut total) = (Mapped::to(vec![1u32; 8]), [0; 8], 0);
        set(sizes.device_mut(), 5, 2);
        #[parallel_for(scan(+: total))]
        for at in 0..8 {
            starts[at] = total;
            total += sizes[at];
        }
        #[teams_distribute]
        for row in 0..2 {
            let mut tile = [0; 4];
            #[parallel_for]
            for x in 0..4 {
                tile[x] = sizes[4 * row + x];
            }
            starts[row] = tile[0] + tile[1];
        }
        #[serial]
        {
            total += sizes[starts[5] as usize];
        }
        assert_eq!((starts, total), ([2, 2, 2, 3, 4, 5, 6, 7], 9));
    });
}

#[test]
#[target]
fn a_field_is_read_through_an_index() {
    check(&[&["stale element 3 of `bodies`"]], || {
        let mut bodies = Mapped::to(vec![(1u8, 2.0f64); 5]);
        for (at, body) in [(1, (1, 9.0)), (2, (9, 2.0)), (3, (1, 9.0))] {
            set(bodies.device_mut(), at, body);
        }
        let (order, mut masses) = ([2, 3], [0.0; 2]);
        #[parallel_for]
        for i in 0..2 {
            masses[i] = bodies[order[i]].1;
        }
        assert_eq!(masses, [2.0; 2]);
    });
}
