//! Races that only the numbers of a launch show.

use super::*;

#[target]
fn shift(values: &mut [u32], by: usize) {
    #[parallel_for]
    for i in 0..100 {
        values[i + by] += values[i];
    }
}

#[parallel]
fn shift_on_the_host(values: &mut [u32], by: usize) {
    #[parallel_for]
    for i in 0..100 {
        values[i + by] += values[i];
    }
}

const RACE: &[&str] = &["race", "`values[i + by]`", "`values[i]`", "races.rs:"];

#[test]
fn a_race_runs_serially_with_one_warning() {
    let Some(case) = tools::in_child() else {
        let mut all = on_stand_ins("target");
        all.extend([rerun("target"), rerun("parallel")]);
        return all.iter_mut().for_each(|command| assert_warns_once(command, RACE));
    };
    let shift = if case == "target" { shift } else { shift_on_the_host };
    let (mut values, mut expected) = (Mapped::to(vec![1; 200]), vec![1; 200]);
    for by in [100, 1, 0, 7, 100] {
        shift(values.device_mut(), by);
        (0..100).for_each(|i| expected[i + by] += expected[i]);
    }
    assert_eq!(values.into_vec(), expected);
    assert_eq!(launches(), if omp::default_device().is_host() { [5, 5] } else { [3, 2] });
}

#[test]
fn a_race_panics_before_writing_when_offload_is_mandatory() {
    if tools::in_child().is_none() {
        return on_stand_ins("").iter_mut().for_each(|command| assert_silent(mandatory(command)));
    }
    let (mut absent, mut present) = (vec![1; 200], Mapped::to(vec![1; 200]));
    assert_panics(RACE, || shift(&mut absent, 99));
    assert_panics(RACE, || shift(present.device_mut(), 1));
    assert_eq!(launches(), [0, 0]);
    update_host(present.device_mut());
    assert!(absent == [1; 200] && *present == [1; 200]);
}

#[test]
#[target]
fn rows_that_overlap_and_indices_that_wrap_are_races() {
    let Some(case) = tools::in_child() else {
        assert_warns_once(&mut rerun("rows"), &["race", "`cells[i * width + j]`"]);
        return assert_warns_once(&mut rerun("wrap"), &["race", "`cells[i as u8 as usize]`"]);
    };
    let (mut cells, width) = (vec![0u32; 2000], 3);
    if case == "rows" {
        #[parallel_for]
        for i in 0..500 {
            for j in 0..4 {
                cells[i * width + j] += 1;
            }
        }
    } else {
        #[parallel_for]
        for i in 0..2000u32 {
            cells[i as u8 as usize] += 1;
        }
    }
    assert_eq!(cells.iter().sum::<u32>(), 2000);
}
