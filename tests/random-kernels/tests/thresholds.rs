//! Loops of the random kernels' sizes cross every threshold, once those are lowered.

#![cfg(target_os = "linux")]
#![forbid(unsafe_code)]

use omp::prelude::*;
use omp_backend::thresholds::{self, Crossing};
use omp_test_tools as tools;
use std::time::{Duration, Instant};

#[target]
fn each_kind_of_loop(len: usize) {
    let (mut squares, mut starts) = (vec![0; len], vec![0; len]);
    let (mut sum, mut count, mut bins) = (0.0, 0, [0; 2]);
    #[parallel_for]
    for i in 0..len {
        squares[i] = i * i;
    }
    #[parallel_for(reduction(+: sum))]
    for i in 0..len {
        sum += i as f32;
    }
    #[parallel_for(reduction(^: bins))]
    for i in 0..len {
        bins[i % 2] ^= i;
    }
    #[parallel_for(scan(+: count))]
    for i in 0..len {
        starts[i] = count;
        count += 2;
    }
    assert!((0..len).all(|i| squares[i] == i * i && starts[i] == 2 * i));
    assert_eq!((sum as usize, count), ((0..len).sum(), 2 * len));
    assert_eq!(bins[0] ^ bins[1], (0..len).fold(0, |all, i| all ^ i));
}

/// Timing decides who runs which iterations, so it may take several launches.
fn assert_crosses(len: usize, wanted: &[Crossing]) {
    let is_crossed = |one: &Crossing| thresholds::crossings().iter().any(|(it, _)| it == one);
    let deadline = Instant::now() + Duration::from_secs(60);
    while !wanted.iter().all(is_crossed) {
        assert!(Instant::now() < deadline, "only {:?} of {wanted:?}", thresholds::crossings());
        each_kind_of_loop(len);
    }
}

#[test]
fn short_loops_cross_those_of_the_host() {
    use Crossing::*;
    if tools::in_child().is_none() {
        tools::passes(
            tools::rerun("").env("OMP_DEFAULT_DEVICE", "host").env("OMP_NUM_THREADS", "3"),
        );
        return;
    }
    thresholds::lower();
    assert_crosses(40, &[Shared, Helped, ReducedBlocks, Copies, ScannedBlocks, Rounds]);
    // A thread's part of forty elements may be less than a cache line.
    assert_crosses(1100, omp_host::Bypass::new().map(|_| Streamed).as_slice());
}

#[test]
fn a_thousand_iterations_cross_those_of_a_device() {
    if tools::in_child().is_none() {
        tools::passes(
            tools::cuda_stand_in(&mut tools::rerun("")).env("OMP_DEFAULT_DEVICE", "cuda"),
        );
        return;
    }
    thresholds::lower();
    assert_crosses(1100, &[Crossing::FewTeams, Crossing::Pieces]);
}

#[test]
fn the_feature_alone_lowers_nothing() {
    assert_eq!(thresholds::Threshold { real: 2, lowered: 1 }.get(), 2);
}
