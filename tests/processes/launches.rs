//! What launches ask of a driver.

use super::*;

/// Runs `test` on each stand-in. Gives the driver calls that it makes inside [`traced`].
fn calls_of(test: impl FnOnce()) -> Vec<Vec<String>> {
    if tools::in_child().is_some() {
        test();
        return Vec::new();
    }
    let calls = |mut command: Command| {
        let printed = tools::passes(mandatory(&mut command).env("OMP_STAND_IN_TRACE", "1"));
        let traced = printed.split("<<<").nth(1).unwrap().split(">>>").next().unwrap();
        let calls = traced.lines().filter_map(|it| it.strip_prefix("stand-in driver: calling "));
        let chooses_device = |call: &&str| call.contains("Current") || call.ends_with("etDevice");
        calls.filter(|call| !chooses_device(call)).map(String::from).collect()
    };
    on_stand_ins("").into_iter().map(calls).collect()
}

fn traced(work: impl FnOnce()) {
    eprintln!("<<<");
    work();
    eprintln!(">>>");
}

#[target]
fn sum_at(values: &[u32], indices: &[usize]) -> u32 {
    let mut total = 0;
    #[parallel_for(reduction(+: total))]
    for &index in indices {
        total += values[index];
    }
    total
}

#[test]
fn a_reduction_with_checks_is_one_launch_and_no_copy() {
    let test = || {
        let (values, indices) = (Mapped::to(vec![3; 10]), Mapped::to(vec![7; 1000]));
        let launch = || assert_eq!(sum_at(values.device(), indices.device()), 3000);
        launch();
        traced(launch);
    };
    for calls in calls_of(test) {
        let [launch, wait] = &calls[..] else { panic!("{calls:?}") };
        assert!(launch.ends_with("LaunchKernel") && wait.ends_with("StreamSynchronize"));
    }
}

#[test]
fn a_panic_leaves_no_trace_in_later_launches() {
    calls_of(|| {
        traced(|| {
            for bad in [12, 11, 13] {
                let message = format!("the len is 10 but the index is {bad}");
                assert_panics(&[&message], || sum_at(&[3; 10], &[0, bad, 20]));
                assert_eq!(sum_at(&[3; 10], &[0, 9, 2]), 9);
            }
        })
    });
}

#[target]
fn spread(to: &mut [u64], scale: u64, divisor: u64) {
    #[parallel_for]
    for i in 0..to.len() {
        to[i] = (i as u64).wrapping_mul(scale) / divisor;
    }
}

#[test]
fn numbers_that_keep_changing_get_few_kernels_and_right_answers() {
    let test = || {
        for (round, bits) in (0..64).chain((0..64).rev()).enumerate() {
            let (scale, divisor) = ((1 << bits) + 1, (1 << (bits / 2)) + round as u64);
            let mut values = vec![0; 1 + 3 * round];
            spread(&mut values, scale, divisor);
            assert!(
                values.iter().zip(0u64..).all(|(&it, i)| it == i.wrapping_mul(scale) / divisor)
            );
        }
    };
    for calls in calls_of(|| traced(test)) {
        let loads = calls.iter().filter(|call| call.contains("ModuleLoad")).count();
        assert!((2..=6).contains(&loads), "{loads} kernels");
    }
}

#[test]
fn code_that_finds_no_room_is_loaded_again() {
    if tools::in_child().is_some() {
        assert_eq!(sum_at(&[3; 10], &[0, 9, 2]), 9);
        return assert_eq!(launches(), [1, 0]);
    }
    for mut command in on_stand_ins("") {
        let out_of_memory = "cuModuleLoadDataEx=2, hipModuleLoadData=2";
        let printed = tools::passes(tools::inject(&mut command, out_of_memory));
        assert!(
            tools::failed_call(&printed).is_some() && !printed.contains("warning"),
            "{printed}"
        );
    }
}
