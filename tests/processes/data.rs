//! What present data prints.

use super::*;

#[test]
fn loops_that_keep_getting_an_owner_by_dereferencing_cost_one_warning() {
    let Some(case) = tools::in_child() else {
        let child = |case| {
            let mut child = rerun(case);
            tools::cuda_stand_in(&mut child).env("OMP_DEFAULT_DEVICE", "cuda");
            child
        };
        for case in ["writes", "reads"] {
            assert_warns_once(&mut child(case), &["`Mapped` made at", "`device_mut()`"]);
        }
        return assert_silent(&mut child("handed"));
    };
    let (mut values, mut sums) = (Mapped::to(vec![0; 4]), Mapped::to(vec![0; 4]));
    add(&mut values, &[1; 4]);
    for step in 2..20 {
        values[3] = step;
        add(if case == "writes" { &mut values } else { values.device_mut() }, &[1; 4]);
        add(sums.device_mut(), if case == "reads" { &values } else { values.device() });
        assert_eq!(*values, [step, step, step, step + 1]);
    }
    assert_eq!(sums[0], (2..20).sum());
}

#[test]
#[target]
fn a_host_loop_prints_after_an_earlier_nowait_loop() {
    #[parallel]
    fn on_threads() {
        #[parallel_for]
        for _ in 0..1 {
            println!("said on threads");
        }
    }
    if tools::in_child().is_none() {
        for mut child in on_stand_ins("") {
            let printed = tools::passes(mandatory(&mut child));
            let said: Vec<_> = printed.lines().filter_map(|it| it.split("said ").nth(1)).collect();
            assert_eq!(said, ["0", "on the host", "1", "on threads"]);
        }
        return;
    }
    for round in 0..2 {
        #[parallel_for(nowait)]
        for i in round..round + 1 {
            println!("said {i}");
        }
        if round == 0 {
            #[parallel_for(if(false))]
            for _ in 0..1 {
                println!("said on the host");
            }
        } else {
            on_threads();
        }
    }
    taskwait();
}
