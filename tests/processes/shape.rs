//! The variables that shape a loop's work.

use super::*;

#[test]
#[target]
fn the_variables_stand_in_for_missing_clauses() {
    let Some(case) = tools::in_child() else {
        let mut host = rerun("host");
        assert_silent(
            host.env("OMP_NUM_THREADS", "2").env("OMP_SCHEDULE", " Monotonic: STATIC , 3"),
        );
        for mut device in on_stand_ins("device") {
            assert_silent(device.env("OMP_NUM_TEAMS", " 3").env("OMP_TEAMS_THREAD_LIMIT", "7 "));
        }
        return;
    };
    let mut places = vec![[0; 3]; 5000];
    #[parallel_for(schedule(runtime))]
    for place in &mut places {
        *place = [omp::num_teams(), omp::num_threads(), omp::thread_num()];
    }
    if case == "host" {
        assert!((0..5000).all(|i| places[i] == [1, 2, i / 3 % 2]));
    } else {
        assert!(places.iter().all(|&[teams, threads, _]| [teams, threads] == [3, 7]));
        assert_eq!(launches(), [1, 0]);
    }
}

#[test]
fn a_bad_value_names_its_variable() {
    if let Some(variable) = tools::in_child() {
        return assert_panics(&[&variable, "is not valid: use "], || _ = omp::default_device());
    }
    let values = [
        ("SCHEDULE", "static,0"),
        ("SCHEDULE", "fair"),
        ("NUM_TEAMS", "0"),
        ("TEAMS_THREAD_LIMIT", "-1"),
    ];
    for (variable, value) in values.map(|(name, value)| (format!("OMP_{name}"), value)) {
        assert_silent(rerun(&variable).env(&variable, value));
    }
}
