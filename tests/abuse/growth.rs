//! Ten times the size takes at most about ten times the memory and the work.
//!
//! With `OMP_TEST_CASE=N`, this runs `N` times as large on the default device, and prints the times.

use super::*;
use std::{fs, thread};
use tools::Heap;

fn elements(scale: usize) {
    let (mut values, ones) = (vec![1; 2000 * scale], vec![1; 2000 * scale]);
    add(&mut values, &ones);
    assert_eq!(sum(&values) as usize, 4000 * scale);
}

fn arrays(scale: usize) {
    let mut arrays: Vec<_> = (0..20 * scale).map(|_| Mapped::to(vec![2; 8])).collect();
    arrays.iter_mut().for_each(|array| divide(array.device_mut(), 2));
    arrays.into_iter().for_each(|array| assert_eq!(array.into_vec(), [1; 8]));
}

fn loops(scale: usize) {
    let (mut values, ones) = (Mapped::to(vec![0; 8]), Mapped::to(vec![1; 8]));
    (0..40 * scale).for_each(|_| add(values.device_mut(), ones.device()));
    assert_eq!(values.host(), [40 * scale as u32; 8]);
}

fn threads(scale: usize) {
    let ones = Mapped::to(vec![1; 8]);
    thread::scope(|scope| {
        (0..3 * scale).for_each(|_| _ = scope.spawn(|| assert_eq!(sum(ones.device()), 8)));
    });
}

type Workload = fn(usize);
const WORKLOADS: [(&str, Workload); 4] =
    [("elements", elements), ("arrays", arrays), ("loops", loops), ("threads", threads)];

/// The allocations, their bytes, the bytes that were copied, and the loops.
fn work_so_far() -> [usize; 4] {
    let stats = omp::default_device().stats();
    let copied = stats.bytes_to_device + stats.bytes_to_host;
    [Heap::allocations(), Heap::allocated_bytes(), copied as usize, stats.launches as usize]
}

/// What all threads have used, in hundredths of a second.
fn processor_time() -> u64 {
    let status = fs::read_to_string("/proc/self/stat").unwrap();
    let fields = status.rsplit_once(')').unwrap().1.split_whitespace();
    fields.skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
}

fn measure(workload: Workload, scale: usize) -> [usize; 4] {
    eprintln!("<<<");
    let (time, before) = (processor_time(), work_so_far());
    workload(scale);
    let after = work_so_far();
    eprintln!(">>> {scale}: {} ms", 10 * (processor_time() - time));
    std::array::from_fn(|index| after[index] - before[index])
}

/// What may be spent once, at a moment that depends on timing: by the test harness's own thread, or
/// when launches first overlap.
const STRAY_CALLS: usize = 64;
const STRAY_BYTES: usize = 32 << 10;

#[track_caller]
fn assert_linear(what: &str, small: usize, large: usize, stray: usize) {
    assert!(large <= 12 * small + stray, "{what} grow from {small} to {large}");
}

#[test]
fn in_elements_arrays_loops_and_threads() {
    let Some(scale) = tools::in_child() else {
        for mut command in everywhere("1") {
            // The host decides by the clock whether a loop is worth a team.
            command.env("OMP_NUM_THREADS", "1").env("OMP_STAND_IN_TRACE", "1");
            let printed = tools::passes(&mut command);
            let parts = printed.split("<<<").skip(1).map(|it| it.split_once(">>>").unwrap().0);
            let calls: Vec<_> = parts.map(|part| part.matches("driver: calling").count()).collect();
            assert_eq!(calls.len(), 2 * WORKLOADS.len());
            for pair in calls.chunks(2) {
                assert_linear("a stand-in's calls", pair[0], pair[1], STRAY_CALLS);
            }
        }
        return;
    };
    let scale: usize = scale.parse().unwrap();
    // A loop is compiled anew for its first few sizes, and unfinished loops need buffers only once.
    (1..=4).for_each(elements);
    loops(10);
    for (name, workload) in WORKLOADS {
        eprintln!("{name}");
        workload(1);
        let (small, large) = (measure(workload, scale), measure(workload, 10 * scale));
        let counts = [
            ("allocations", STRAY_CALLS),
            ("allocated bytes", STRAY_BYTES),
            ("copied bytes", 0),
            ("launches", 0),
        ];
        for (index, (count, stray)) in counts.into_iter().enumerate() {
            assert_linear(&format!("with the {name}, {count}"), small[index], large[index], stray);
        }
    }
}

/// Updates every other element, from the first or from the last.
fn updates(is_awkward: bool) {
    const COUNT: usize = 150_000;
    let mut values = Mapped::to(vec![2; 2 * COUNT]);
    divide(values.device_mut(), 2);
    for number in 0..COUNT {
        let at = 2 * if is_awkward { COUNT - 1 - number } else { number };
        update_host(&mut values.device_mut()[at..=at]);
    }
    assert_eq!(values.device()[..4], [1, 2, 1, 2]);
}

/// Frees every other small array, and maps arrays that fit the holes or don't.
fn holes(is_awkward: bool) {
    const COUNT: usize = 20_000;
    let mut small: Vec<_> = (0..2 * COUNT).map(|_| Some(Mapped::to(vec![0u32; 64]))).collect();
    small.iter_mut().step_by(2).for_each(|it| *it = None);
    let len = if is_awkward { 128 } else { 64 };
    let later: Vec<_> = (0..COUNT).map(|_| Mapped::to(vec![0u32; len])).collect();
    assert!(omp::default_device().is_present(later[COUNT - 1].device()));
}

#[test]
fn the_order_of_updates_and_the_size_of_holes_do_not_matter() {
    if tools::in_child().is_none() {
        let mut child = tools::without_drivers("");
        return drop(tools::passes(
            tools::cuda_stand_in(&mut child).env("OMP_DEFAULT_DEVICE", "cuda"),
        ));
    }
    for workload in [updates, holes] {
        let [plain, awkward] = [false, true].map(|is_awkward| {
            let before = processor_time();
            workload(is_awkward);
            processor_time() - before
        });
        assert!(awkward <= 2 * plain + 30, "{awkward} hundredths of a second, against {plain}");
    }
}
