//! One program, on drivers that fail at each call in turn.

use super::*;

const LEN: usize = 12;
/// More than one pinned buffer holds, and than the pool keeps on a device of [`MEMORY`] MiB.
const LARGE: usize = 3 << 20;
const MEMORY: &str = "10";

/// Element `i` of each array is always a small multiple of `i + 1`, which garbage is not.
fn multiples(factor: u32) -> Vec<u32> {
    (1..=LEN as u32).map(|step| factor * step).collect()
}

struct Arrays {
    input: Vec<u32>,
    updated: Vec<u32>,
    output: Vec<u32>,
    kept: Option<Mapped<u32>>,
    large: Vec<u8>,
}

#[target]
fn work(arrays: &mut Arrays) -> [u32; 2] {
    let Arrays { input, updated, output, kept, large } = arrays;
    let inside;
    #[target_data(map(to: input), map(tofrom: updated), map(from: output))]
    {
        add(updated, input);
        update_host(&mut updated[..4]);
        updated[..4].iter_mut().for_each(|value| *value *= 2);
        update_device(&updated[..4]);
        add(output, updated);
        inside = sum(output);
    }
    let kept = kept.insert(Mapped::to(multiples(1)));
    kept.host_mut().iter_mut().for_each(|value| *value *= 5);
    add(kept.device_mut(), output);
    add(output, kept.device());
    kept.host();
    #[target_data(map(tofrom: large))]
    {}
    taskwait();
    [inside, sum(output)]
}

/// Runs the program, and checks whatever comes of it.
fn attempt() -> Result<(), omp::Error> {
    let mut arrays = Arrays {
        input: multiples(1),
        updated: multiples(2),
        output: multiples(0),
        kept: None,
        large: vec![9; LARGE],
    };
    let outcome = omp::catch(|| work(&mut arrays));
    let Arrays { input, updated, output, kept, large } = arrays;
    let kept = kept.as_ref().map(Mapped::device).unwrap_or_default();
    assert!(input == multiples(1) && large == vec![9; LARGE]);
    for array in [&updated, &output, kept] {
        let is_valid = |(&value, step): (&u32, u32)| value % step == 0 && value / step < 20;
        assert!(array.iter().zip(1..).all(is_valid), "{array:?} after {outcome:?}");
    }
    let sums = outcome?;
    let expected = |first, rest| [&multiples(first)[..4], &multiples(rest)[4..]].concat();
    assert_eq!([&updated, kept, &output], [expected(6, 3), expected(11, 8), expected(17, 11)]);
    assert_eq!(sums, [updated.iter().sum::<u32>(), output.iter().sum()]);
    Ok(())
}

/// The child's part. A second attempt meets whatever the failure left behind.
fn attempt_and_retry() {
    match attempt() {
        Ok(()) => println!("ended well, with {} loops on the device", launches()),
        Err(error) => {
            println!("ended in {:?}: {error}", error.kind());
            println!("retried: {:?}", attempt());
        }
    }
}

/// Fails each call of the driver in turn. The error or the warning must name the call and `code`.
fn fail_each_call(command: &mut Command, code: &str) -> Vec<String> {
    let mut outputs = Vec::new();
    loop {
        let printed = tools::passes(tools::inject(command, &format!("call:{}", outputs.len() + 1)));
        let Some(call) = tools::failed_call(&printed) else {
            assert_mentions(&printed, &["ended well, with 6 loops on the device"]);
            let fell_back = |it: &String| it.contains("omp: warning") && it.contains("ended well");
            assert!(outputs.iter().any(fell_back), "no failure ended in a fallback");
            assert!(outputs.iter().any(|it| it.contains("ended in Driver")));
            return outputs;
        };
        // Only a call that cleans up may fail unnoticed.
        let cleans_up =
            ["Pop", "Free", "Synchronize", "SetDevice"].iter().any(|it| call.contains(it));
        let is_noticed = printed.contains(&format!("{call} failed with {code}"));
        let is_harmless = cleans_up || call == "cuCtxPushCurrent";
        assert!(is_noticed || is_harmless && printed.contains("with 6 loops"), "{printed}");
        assert!(!printed.contains("panicked"), "{printed}");
        outputs.push(printed);
    }
}

fn fail_each_call_of_a_stand_in(index: usize, code: &str) {
    if tools::in_child().is_some() {
        return attempt_and_retry();
    }
    let Some(mut command) = on_stand_ins("").into_iter().nth(index) else { return };
    let outputs = fail_each_call(command.env("OMP_STAND_IN_MEMORY", MEMORY), code);
    println!("{} calls", outputs.len());
    // These failures pass, so a device that could be opened works again.
    for printed in outputs.iter().filter(|it| it.contains("ended in Driver")) {
        assert_mentions(printed, &["retried: Ok"]);
    }
}

#[test]
fn any_call_of_cuda() {
    fail_each_call_of_a_stand_in(0, "CUDA_ERROR_UNKNOWN (999)");
}

#[test]
fn any_call_of_hip() {
    fail_each_call_of_a_stand_in(1, "hipErrorUnknown (999)");
}

#[test]
fn any_call_of_vulkan() {
    if tools::in_child().is_some() {
        return attempt_and_retry();
    }
    if let Some(mut command) = on_vulkan("") {
        let outputs = fail_each_call(tools::failing_vulkan(&mut command), "VK_ERROR_UNKNOWN");
        println!("{} calls", outputs.len());
    }
}

/// Unlike the failure of one call, these last.
#[test]
fn the_device_is_lost_at_any_launch_or_is_full_from_any_allocation_on() {
    if tools::in_child().is_some() {
        return attempt_and_retry();
    }
    for mut command in on_stand_ins("") {
        for policy in ["default", "mandatory"] {
            command.env("OMP_TARGET_OFFLOAD", policy).env("OMP_STAND_IN_MEMORY", MEMORY);
            let mut run = |failure: String| tools::passes(tools::inject(&mut command, &failure));
            for launch in 1..=6 {
                let is_remedied = launch == 6 && policy == "default";
                let ending = if is_remedied { "ended well" } else { "ended in Driver" };
                assert_mentions(run(format!("lost:{launch}")), &[ending, "(719)"]);
            }
            for allocation in 1..=2 {
                let ending =
                    if policy == "default" { "ended well" } else { "ended in OutOfMemory" };
                assert_mentions(run(format!("out-of-memory:{allocation}")), &[ending, "no room"]);
            }
        }
    }
}

#[test]
fn a_loop_that_was_interrupted_leaves_the_host_and_the_device_agreed() {
    if tools::in_child().is_none() {
        for mut command in on_stand_ins("") {
            tools::passes(tools::inject(&mut command, "cuStreamSynchronize, hipStreamSynchronize"));
        }
        return;
    }
    let mut values = Mapped::to(vec![1; LEN]);
    assert_mentions(
        omp::catch(|| add(values.device_mut(), &[1; LEN])).unwrap_err(),
        &["results are lost"],
    );
    assert_eq!(sum(values.device()), values.host().iter().sum());
}
