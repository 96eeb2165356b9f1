//! `Mapped`.

use super::{add, assert_copies, is_mapped, sum};
use omp::prelude::*;
use omp_suite_macros::scenario;

#[scenario]
fn data_stays_on_the_device_until_it_is_asked_for() {
    assert_copies(400, 400, || {
        let mut values = Mapped::to(vec![1; 100]);
        add(values.device_mut(), 1);
        #[parallel_for]
        for i in 0..values.len() {
            values[i] *= 3;
        }
        #[parallel_for]
        for value in values.iter_mut() {
            *value = (*value).min(9);
        }
        assert_eq!((values[0], sum(values.device())), (6, 600));
        let values = values.into_vec();
        assert!(values == [6; 100] && !is_mapped(&values));
    });
    assert_copies(400, 0, || add(Mapped::to(vec![1; 100]).device_mut(), 1));
}

#[scenario]
fn host_copies_only_what_has_changed() {
    let mut values = Mapped::to(vec![1; 100]);
    assert_copies(0, 0, || assert_eq!(values.host()[0], 1));
    add(&mut values.device_mut()[10..20], 1);
    assert_copies(0, 40, || assert_eq!(values.host()[9..11], [1, 2]));
    assert_copies(0, 0, || values.host_mut()[0] = 51);
    assert_copies(400, 0, || assert_eq!(sum(values.device()), 160));
    assert_copies(0, 0, || assert_eq!(sum(values.device()), 160));
}

#[scenario]
fn created_storage_is_filled_when_read_and_regions_leave_it_alone() {
    let mut values = Mapped::create(vec![7; 10]);
    assert_copies(40, 0, || {
        #[target_data(map(tofrom: values))]
        {
            add(values.device_mut(), 1);
        }
    });
    assert_eq!(values.into_vec(), [8; 10]);
    assert!(Mapped::<u32>::to(Vec::new()).into_vec().is_empty());
}

#[scenario]
fn it_can_be_swapped_and_sent_to_another_thread() {
    let (mut a, mut b) = (Mapped::to(vec![1; 10]), Mapped::to(vec![2; 10]));
    add(a.device_mut(), 10);
    std::mem::swap(&mut a, &mut b);
    let sent = std::thread::spawn(move || b.into_vec()).join().unwrap();
    assert_eq!((a.host()[0], sent[0]), (2, 11));
}

#[scenario]
fn a_loop_runs_over_a_borrow_of_it_with_no_copy() {
    let mut owners = (Mapped::to(vec![1u32; 100]), Mapped::to(vec![0; 100]));
    assert_copies(0, 0, || {
        let (terms, sums) = &mut owners;
        add(terms.device_mut(), 1);
        #[parallel_for]
        for (sum, term) in sums.iter_mut().zip(terms.iter()) {
            *sum += term;
        }
    });
    assert_eq!(owners.1[99], 2);
}
