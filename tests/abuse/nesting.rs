//! Loops that are launched from other loops, and from rayon.

use super::*;
use rayon::prelude::*;

const ROW: usize = 16;
const ROWS: usize = 24;

/// Gives each of three threads a part of the rows.
#[parallel]
fn for_each_row(values: &mut [u32], work: impl Fn(&mut [u32]) + Sync) {
    #[parallel_for(schedule(static), num_threads(3))]
    for row in values.chunks_mut(ROW) {
        work(row);
    }
}

fn pool() -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap()
}

#[test]
#[target]
fn loops_nest_three_deep_on_absent_and_present_data() {
    let deep = |values: &mut [u32]| {
        for_each_row(values, |row| {
            for_each_row(row, |row| {
                let before = launches();
                add(row, &[1; ROW]);
                assert!(launches() > before);
            });
        });
    };
    if tools::in_child().is_none() {
        return everywhere("").for_each(|mut command| assert_silent(&mut command));
    }
    let mut values = vec![0; ROW * ROWS];
    deep(&mut values);
    #[target_data(map(tofrom: values))]
    {
        deep(&mut values);
    }
    assert_eq!(values, [2; ROW * ROWS]);
}

#[test]
fn the_threads_of_a_loop_inherit_the_default_device() {
    if tools::in_child().is_none() {
        for mut command in on_offload_devices("") {
            assert_silent(mandatory(&mut command).env("OMP_DEFAULT_DEVICE", "host"));
        }
        return;
    }
    for device in [omp::devices()[0], Device::host()] {
        let values = device.install(|| {
            let mut values = Mapped::to(vec![0; ROW * ROWS]);
            for_each_row(values.device_mut(), |row| add(row, &[1; ROW]));
            for_each_row(values.device_mut(), |_| assert_eq!(omp::default_device(), device));
            values.into_vec()
        });
        assert_eq!(values, [1; ROW * ROWS]);
        for_each_row(&mut [0; ROW * ROWS], |_| assert!(omp::default_device().is_host()));
    }
}

#[test]
fn rayon_calls_loops_that_call_rayon() {
    check_everywhere(|| {
        let (pool, mut values) = (pool(), Mapped::to(vec![0; ROW * ROWS]));
        pool.install(|| {
            values.device_mut().par_chunks_mut(4 * ROW).for_each(|rows| {
                add(rows, &[1; 4 * ROW]);
                for_each_row(rows, |row| row.par_chunks_mut(4).for_each(|it| add(it, &[2; 4])));
            });
            assert_eq!(
                values.device().par_chunks(ROW).map(sum).sum::<u32>(),
                3 * (ROW * ROWS) as u32
            );
        });
        assert_eq!(values.host(), [3; ROW * ROWS]);
    });
}

#[target]
fn in_a_region(values: &mut [u32], work: impl FnOnce(&mut [u32])) {
    #[target_data(map(tofrom: values))]
    {
        work(values);
    }
}

/// A pool's threads never wait for their loops, and never end.
#[test]
fn a_fault_on_a_pooled_thread_reaches_whoever_uses_the_results() {
    check_everywhere(|| {
        let pool = pool();
        let spoil = |values: &mut [u32]| pool.install(|| divide(values, 0));
        assert_panics(DIVISION, || in_a_region(&mut [1; ROW], spoil));
        assert_panics(DIVISION, || {
            in_a_region(&mut [1; ROW * ROWS], |values| for_each_row(values, |row| divide(row, 0)));
        });
        let (mut first, mut second) = (Mapped::to(vec![1; ROW]), Mapped::to(vec![1; ROW]));
        assert_panics(DIVISION, || {
            spoil(first.device_mut());
            sum(first.device())
        });
        assert_panics(DIVISION, || {
            spoil(first.device_mut());
            add(second.device_mut(), first.device());
            second.host()[0]
        });
        pool.broadcast(|_| taskwait());
    });
}
