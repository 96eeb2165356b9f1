//! The back end, on a driver that fails.

use crate::*;
use omp_backend::Error;

/// Whether this is the child, in which `failure` is injected.
fn injecting(failure: &str) -> bool {
    let is_child = in_child().is_some();
    if !is_child {
        passes(&mut child(failure, ""));
    }
    is_child
}

fn whole_job() -> Result<Vec<u32>> {
    let queue = adapter()?.open()?;
    run(&*queue, load(&*queue, &sum_kernel())?, 2, &[1])
}

#[test]
fn no_device() {
    if injecting("no-device") {
        let Err(Error::Unavailable(why)) = adapter() else { panic!("there is a device") };
        assert_mentions(why, &["cuInit", "CUDA_ERROR_NO_DEVICE (100)", "CUDA_VISIBLE_DEVICES"]);
    }
}

#[test]
fn a_toolkit_stub_does_not_hide_the_driver() {
    if in_child().is_some() {
        return assert_eq!(whole_job(), Ok(vec![4033]));
    }
    passes(omp_test_tools::cuda_toolkit_stub(&mut child("", "")));
}

#[test]
fn out_of_memory_leaves_the_device_usable() {
    if injecting("out-of-memory:3") {
        let queue = open();
        let program = load(&*queue, &sum_kernel()).unwrap();
        assert_eq!(queue.allocate(1 << 40), Err(Error::OutOfMemory { bytes: 1 << 40 }));
        assert_eq!(run(&*queue, program, 1, &[0]), Ok(vec![2016]));
        assert_eq!(queue.allocate(256), Err(Error::OutOfMemory { bytes: 256 }));
        assert_eq!(queue.wait(), Ok(()));
    }
}

#[test]
fn a_refused_launch_leaves_the_device_usable() {
    if injecting("launch") {
        let queue = open();
        let program = load(&*queue, &sum_kernel()).unwrap();
        let error = run(&*queue, program, 1, &[0]).unwrap_err();
        assert_mentions(
            error,
            &["cuLaunchKernel", "LAUNCH_OUT_OF_RESOURCES (701)", "thread_limit"],
        );
        assert_eq!(run(&*queue, program, 1, &[0]), Ok(vec![2016]));
    }
}

#[test]
fn a_lost_device_fails_from_the_next_wait_on() {
    if injecting("lost:2") {
        let queue = open();
        let program = load(&*queue, &sum_kernel()).unwrap();
        assert_eq!(run(&*queue, program, 1, &[0]), Ok(vec![2016]));
        let error = run(&*queue, program, 1, &[0]).unwrap_err();
        assert_mentions(error, &["cuEventSynchronize", "LAUNCH_FAILED (719)", "lost"]);
        assert_mentions(queue.wait().unwrap_err(), &["cuStreamSynchronize", "719"]);
        assert_mentions(queue.allocate(256).unwrap_err(), &["cuMemAlloc failed", "719"]);
        assert!(matches!(load(&*queue, &sum_kernel()), Err(Error::Driver { .. })));
    }
}

#[test]
fn each_cause_has_its_cure() {
    if let Some(cure) = in_child() {
        return assert_mentions(whole_job().unwrap_err(), &[&cure]);
    }
    for (failure, cure) in [
        ("cuInit=34", "`stubs` folder"),
        ("cuInit=803", "reboot"),
        ("cuInit=802", "nvidia-fabricmanager"),
        ("cuInit=999", "nvidia_uvm"),
        ("cuDevicePrimaryCtxRetain=46", "another process"),
        ("cuDevicePrimaryCtxRetain=2", "no room for a context"),
        ("cuMemHostAlloc=2", "the host has no memory"),
        ("cuModuleLoadDataEx=221", "libnvidia-ptxjitcompiler"),
        ("cuModuleLoadDataEx=223", "CUDA_DISABLE_PTX_JIT"),
        ("cuEventSynchronize=702", "display"),
    ] {
        passes(&mut child(failure, cure));
    }
}

/// The stand-in ends the process if the way out of a failure misuses the API.
#[test]
fn any_call_may_fail() {
    if in_child().is_some() {
        return match whole_job() {
            Ok(words) => assert_eq!(words, [4033]),
            Err(error) => {
                assert_mentions(
                    error,
                    &["cu", "failed with CUDA_ERROR_UNKNOWN (999)", "nvidia-smi"],
                );
                println!("reported");
            }
        };
    }
    let reported = |n| passes(&mut child(&format!("call:{n}"), "")).contains("reported");
    let reported: Vec<_> = (1..=120).map(reported).collect();
    // The job makes fewer calls than that, and its last ones only clean up.
    assert!(reported[..15].iter().all(|&reported| reported) && !reported[70..].contains(&true));
}
