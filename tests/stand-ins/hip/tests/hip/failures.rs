//! A driver that fails.

use crate::*;
use omp_backend::Error;

/// Prints how each of two tries ends.
fn try_twice() {
    for attempt in ["first", "second"] {
        match open().and_then(|queue| run(&*queue, &counter())) {
            Ok(result) => println!("{attempt}: gave {result}"),
            Err(error @ Error::Unavailable(_)) => println!("{attempt}: unavailable: {error}"),
            Err(error) => println!("{attempt}: {error}"),
        }
    }
}

#[test]
fn each_failure_has_its_call_code_and_advice() {
    if in_child().is_some() {
        return try_twice();
    }
    let Some(child) = stand_in() else { return };
    let recovers = "second: gave 129";
    for (fail, parts) in [
        ("no-device", ["unavailable: hipInit failed with hipErrorNoDevice (100)", "no AMD GPU"]),
        ("out-of-memory", ["first: the device has no room for 256 more", "second: the device"]),
        ("hipHostMalloc=2", ["hipHostMalloc failed with hipErrorOutOfMemory (2): the", recovers]),
        ("hipModuleLoadData=209", ["(209): the HIP runtime is probably too old", recovers]),
        ("launch", ["Kernel failed with hipErrorLaunchOutOfResources (701): the kernel", recovers]),
        ("lost", ["first: hipEventSynchronize failed with hipErrorLaunchFailure (719)", "dmesg"]),
    ] {
        assert_prints(&mut child(fail, ""), &parts);
    }
}

#[test]
fn a_queue_outlives_a_failed_allocation_load_and_launch() {
    if in_child().is_none() {
        let fail = "hipMalloc=2, hipModuleGetFunction=500, launch";
        return drop(stand_in().map(|child| passes(&mut child(fail, ""))));
    }
    let queue = open().unwrap();
    let results = [(); 4].map(|()| run(&*queue, &counter()));
    use Error::{Driver, OutOfMemory, Unsupported};
    let expected = matches!(
        results,
        [Err(OutOfMemory { bytes: 256 }), Err(Unsupported(_)), Err(Driver { .. }), Ok(129)]
    );
    assert!(expected, "{results:?}");
    assert_eq!(queue.allocate(5 << 30), Err(OutOfMemory { bytes: 5 << 30 }));
}

/// Whichever call fails, there is no crash, no misuse and no wrong result.
#[test]
fn any_one_call_may_fail() {
    if in_child().is_some() {
        return match open().and_then(|queue| run(&*queue, &counter())) {
            Ok(result) => assert_eq!(result, 129),
            Err(error) => println!("reported: {error}"),
        };
    }
    let Some(child) = stand_in() else { return };
    let printed: Vec<_> = (1..=48).map(|n| passes(&mut child(&format!("call:{n}"), ""))).collect();
    let reported = printed.iter().take_while(|printed| printed.contains("reported: ")).count();
    assert!(printed[..reported].iter().all(|printed| printed.contains("hipErrorUnknown (999)")));
    // Only the calls that clean up go unreported.
    assert!(printed[reported - 1].contains("hipEventSynchronize failed"), "{reported}");
    assert!(!printed[reported..].iter().any(|printed| printed.contains("reported: ")));
}
