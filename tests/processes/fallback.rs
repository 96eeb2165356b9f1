//! Devices that fail.

use super::*;

fn with_failure(failure: &str, case: &str) -> Vec<Command> {
    let mut commands = on_stand_ins(case);
    for command in &mut commands {
        tools::inject(command, failure);
    }
    commands
}

/// Too large to share an allocation with an earlier array.
const LARGE: usize = 3 << 20;

#[test]
fn a_refused_launch_runs_on_the_host_over_the_values_of_the_device() {
    if tools::in_child().is_none() {
        for command in &mut with_failure("launch:3", "") {
            assert_warns_once(command, &["main.rs:", "can't run on", "using the host instead"]);
        }
        return;
    }
    let (mut a, mut b) = (Mapped::to(vec![1; 50]), Mapped::to(vec![10; 50]));
    add(a.device_mut(), b.device());
    add(b.device_mut(), a.device());
    add(&mut a.device_mut()[..20], b.device());
    add(b.device_mut(), a.device());
    assert_eq!(launches(), [3, 1]);
    assert_eq!((&a.host()[19..21], &b.host()[19..21]), (&[32, 11][..], &[53, 32][..]));
}

#[test]
#[target]
fn a_fallback_sees_the_device_s_values_of_an_array_that_is_captured_whole() {
    if tools::in_child().is_none() {
        for command in &mut with_failure("launch:2", "") {
            assert_warns_once(command, &["using the host instead"]);
        }
        return;
    }
    let (mut values, mut total) = ([1; 50], 0);
    #[target_data(map(to: values))]
    {
        add(&mut values, &[1; 50]);
        #[parallel_for(reduction(+: total))]
        for i in 0..50 {
            total += values[i];
        }
    }
    assert_eq!((total, launches()), (100, [1, 1]));
}

#[test]
#[target]
fn a_loop_with_no_room_keeps_present_data_coherent() {
    if tools::in_child().is_none() {
        for command in &mut with_failure("out-of-memory:2", "") {
            assert_warns_once(command, &["`from` can't be mapped", "using the host instead"]);
        }
        return;
    }
    let (mut values, large) = (vec![1; LARGE], vec![5; LARGE]);
    #[target_data(map(tofrom: values))]
    {
        values.fill(100);
        add(&mut values[..9], &large);
        add(&mut values[..3], &large);
    }
    assert_eq!(values[..10], [110, 110, 110, 105, 105, 105, 105, 105, 105, 100]);
    assert_eq!(launches(), [0, 2]);
}

#[test]
fn a_lost_device_leaves_absent_data_to_the_host() {
    if tools::in_child().is_none() {
        for command in &mut with_failure("lost:2", "") {
            assert_warns_once(command, &["can't run on", "using the host instead"]);
        }
        return;
    }
    let mut values = [1; 50];
    (0..4).for_each(|_| add(&mut values, &[1; 50]));
    assert_eq!((values, launches()), ([5; 50], [1, 3]));
}

#[test]
fn results_on_a_lost_device_are_never_made_up() {
    if tools::in_child().is_none() {
        return with_failure("lost:2", "").iter_mut().for_each(|each| drop(tools::passes(each)));
    }
    let mut values = Mapped::to(vec![1; 50]);
    add(values.device_mut(), &[1; 50]);
    assert_panics(&["results are lost"], || add(values.device_mut(), &[1; 50]));
    assert_panics(&["omp: "], || add(&mut [0; 50], values.device()));
    assert_panics(&["omp: "], || drop(values.into_vec()));
}

#[test]
fn each_failure_is_a_panic_when_offload_is_mandatory() {
    if tools::in_child().is_none() {
        let all = ["out-of-memory", "launch", "lost"].map(|failure| with_failure(failure, ""));
        return all.into_iter().flatten().for_each(|mut each| assert_silent(mandatory(&mut each)));
    }
    let mut values = [1; 50];
    assert_panics(&["main.rs:", "can't run on"], || add(&mut values, &[1; 50]));
    assert_eq!((values, launches()), ([1; 50], [0, 0]));
}
