//! The variables that choose a device.

use super::*;

/// In a child, asserts that a loop runs on the back end that the case names.
fn is_parent() -> bool {
    let Some(backend) = tools::in_child() else { return true };
    let mut values = [1; 9];
    add(&mut values, &[2; 9]);
    assert_eq!(omp::default_device().backend().to_string(), backend);
    assert_eq!((values, launches()), ([3; 9], [1, u64::from(backend == "host")]));
    false
}

fn with_a_gpu(backend: &str, settings: &[(&str, &str)]) -> Command {
    let mut command = rerun(backend);
    tools::cuda_stand_in(&mut command).envs(settings.iter().copied());
    command
}

const DEVICE: &str = "OMP_DEFAULT_DEVICE";
const OFFLOAD: &str = "OMP_TARGET_OFFLOAD";

#[test]
fn no_driver_means_the_host_and_silence() {
    if is_parent() {
        let mut broken = with_a_gpu("host", &[]);
        for command in [&mut rerun("host"), tools::inject(&mut broken, "no-device")] {
            let output = command.output().unwrap();
            assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        }
    }
}

#[test]
fn a_device_can_be_named_in_many_ways() {
    if is_parent() {
        for name in ["", "0", "cuda", " CUDA:0 ", "NVidia"] {
            assert_silent(&mut with_a_gpu("cuda", &[(DEVICE, name), (OFFLOAD, " Mandatory")]));
        }
        assert_silent(&mut with_a_gpu("host", &[(DEVICE, "Host")]));
        assert_silent(&mut with_a_gpu("host", &[(DEVICE, "cuda"), (OFFLOAD, "disabled")]));
        if let Some(command) = on_stand_ins("hip").get_mut(1) {
            assert_silent(command.env(DEVICE, "radeon"));
        }
    }
}

#[test]
fn a_mistake_names_the_variable_the_cause_and_what_is_available() {
    if is_parent() {
        let refuses = |variable, value, parts: &[&str]| {
            let printed = tools::fails(&mut with_a_gpu("cuda", &[(variable, value)]));
            tools::assert_mentions(printed, &[parts, &[variable, value]].concat());
        };
        refuses(DEVICE, "cuda:1", &["the last is 0", "available: cuda:0", "host"]);
        refuses(DEVICE, "vulkan", &["loader", "available: cuda:0"]);
        refuses(DEVICE, "intel", &["none was found", "available: cuda:0"]);
        refuses(DEVICE, "voodoo", &["is not valid", "nvidia"]);
        refuses(OFFLOAD, "always", &["is not valid", "mandatory"]);
        refuses("OMP_NUM_THREADS", "-1", &["is not valid"]);
        let printed = tools::fails(mandatory(&mut rerun("host")));
        tools::assert_mentions(printed, &["there is no GPU", "cuda: ", "hip: ", "vulkan: "]);
    }
}
