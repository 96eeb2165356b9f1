use super::*;
use crate::mock::{Machine, MockDriver, assert_panics, info, start};
use omp_backend::DeviceKind::{Discrete, Integrated, Software};
use omp_backend::Vendor::{Amd, Intel, Nvidia, Other};

const MANDATORY: (&str, &str) = ("OMP_TARGET_OFFLOAD", "mandatory");

fn named(device: &str) -> (&str, &str) {
    ("OMP_DEFAULT_DEVICE", device)
}

/// A machine with a device of every kind.
fn workstation(variables: &[(&str, &str)]) -> [&'static MockDriver; 3] {
    let portable = [
        info("pipe", Other, Software),
        info("Iris", Intel, Integrated),
        info("RTX", Nvidia, Discrete),
    ];
    let drivers = [
        MockDriver::new(Backend::Vulkan, portable),
        MockDriver::new(Backend::Hip, [info("APU", Amd, Integrated)]),
        MockDriver::new(
            Backend::Cuda,
            [info("RTX", Nvidia, Discrete), info("T4", Nvidia, Discrete)],
        ),
    ];
    start(variables, &drivers);
    drivers
}

fn machine_without_gpu(variables: &[(&str, &str)]) {
    let software = MockDriver::new(Backend::Vulkan, [info("pipe", Other, Software)]);
    start(variables, &[MockDriver::new(Backend::Cuda, []), software]);
}

#[test]
fn native_gpus_rank_first_and_software_last() {
    let drivers = workstation(&[]);
    let listed: Vec<_> = devices().iter().map(Device::to_string).collect();
    assert_eq!(
        listed,
        [
            "cuda:0 (RTX)",
            "cuda:1 (T4)",
            "hip:0 (APU)",
            "vulkan:0 (RTX)",
            "vulkan:1 (Iris)",
            "vulkan:2 (pipe)"
        ]
    );
    assert_eq!(default_device(), devices()[0]);
    assert!(!default_device().is_present(&[1u8]));
    taskwait();
    assert!(drivers.iter().flat_map(|driver| &driver.gpus).all(|gpu| gpu.calls("open") == 0));
}

#[test]
fn a_device_is_named_by_number_back_end_or_vendor() {
    let cases = [
        ("0", 0),
        ("5", 5),
        ("cuda:1", 1),
        ("vulkan", 3),
        ("vulkan:2", 5),
        ("nvidia", 0),
        ("radeon", 2),
        ("intel", 4),
    ];
    for (name, rank) in cases {
        workstation(&[named(name)]);
        assert_eq!(default_device(), devices()[rank], "{name}");
    }
}

#[test]
fn the_ranks_of_a_machine_take_its_best_gpus_in_turn() {
    let choices = |name| {
        ["0", "1", "2"].map(|rank| {
            workstation(&[named(name), ("OMPI_COMM_WORLD_LOCAL_RANK", rank)]);
            default_device().to_string()
        })
    };
    for name in ["", "cuda", "nvidia"] {
        assert_eq!(choices(name), ["cuda:0 (RTX)", "cuda:1 (T4)", "cuda:0 (RTX)"], "{name}");
    }
    assert_eq!(choices("cuda:0"), ["cuda:0 (RTX)"; 3]);
    assert_eq!(choices("1"), ["cuda:1 (T4)"; 3]);
    assert_eq!(choices("vulkan"), ["vulkan:0 (RTX)"; 3]);
    machine_without_gpu(&[("SLURM_LOCALID", "1")]);
    assert!(default_device().is_host());
}

#[test]
fn a_gpu_that_a_variable_hides_is_not_reached_through_vulkan() {
    let gpus =
        [("N0", Nvidia), ("A0", Amd), ("N1", Nvidia), ("A1", Amd), ("A2", Amd), ("I", Intel)];
    let gpus = gpus.map(|(name, vendor)| info(name, vendor, Discrete));
    let visible = |backend, variables: &[(&str, &str)]| {
        start(variables, &[MockDriver::new(backend, gpus.clone())]);
        devices().iter().map(|device| device.name()).collect::<Vec<_>>().join(" ")
    };
    let (cuda, rocr, hip) = ("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES");
    let cases: [(&[(&str, &str)], &str); 6] = [
        (&[(cuda, "1")], "N1 A1 I"),
        (&[(cuda, " 1, 0"), (rocr, "")], "N1 N0 I"),
        (&[(cuda, "0,-1,1"), (rocr, "7,0")], "N0 I"),
        (&[(cuda, "NoDevFiles"), (rocr, "2,2"), (hip, "0,1")], "A2 I"),
        (&[(cuda, ""), (rocr, "2,0"), (hip, "1")], "A0 I"),
        (&[(cuda, "GPU-"), (hip, "1")], "A1 I"),
    ];
    for (variables, expected) in cases {
        assert_eq!(visible(Backend::Vulkan, variables), expected, "{variables:?}");
    }
    assert_eq!(visible(Backend::Cuda, &[(cuda, "1")]), "N0 A0 N1 A1 A2 I");

    start(&[(cuda, ""), MANDATORY], &[MockDriver::new(Backend::Vulkan, [gpus[0].clone()])]);
    assert_panics(&["vulkan: CUDA_VISIBLE_DEVICES=\"\" hides its GPUs"], default_device);
}

#[test]
fn only_the_drivers_that_matter_are_loaded() {
    let drivers = workstation(&[named("hip")]);
    assert_eq!((default_device().backend(), default_device().name()), (Backend::Hip, "APU"));
    assert_eq!(drivers.map(MockDriver::loads), [0, 1, 0]);

    let drivers = workstation(&[]);
    assert_eq!(default_device().to_string(), "cuda:0 (RTX)");
    assert_eq!(drivers.map(MockDriver::loads), [0, 1, 1]);

    let drivers = workstation(&[named("host"), MANDATORY]);
    assert!(default_device().is_host());
    crate::update_host(&mut [1u8]);
    taskwait();
    assert_eq!(drivers.map(MockDriver::loads), [0, 0, 0]);
    assert_eq!(devices().len(), 6);
    assert_eq!(drivers.map(MockDriver::loads), [1, 1, 1]);

    let drivers = workstation(&[named("cuda"), ("OMP_TARGET_OFFLOAD", "disabled")]);
    assert!(default_device().is_host() && devices().is_empty());
    assert_eq!(drivers.map(MockDriver::loads), [0, 0, 0]);
}

#[test]
fn software_is_chosen_only_on_request() {
    machine_without_gpu(&[]);
    assert!(default_device().is_host());
    machine_without_gpu(&[named("vulkan"), MANDATORY]);
    assert_eq!(default_device().name(), "pipe");
}

#[test]
fn mandatory_offload_says_why_each_back_end_has_no_gpu() {
    machine_without_gpu(&[MANDATORY]);
    let causes = ["mandatory", "cuda: no cuda driver", "OMP_DEFAULT_DEVICE=vulkan", "pipe"];
    assert_panics(&causes, default_device);
    assert!(Device::host().install(default_device).is_host());
    start(&[MANDATORY], &[]);
    assert_panics(&["without a back end"], default_device);
}

#[test]
fn a_missing_device_lists_those_that_are_available() {
    let cases = [
        ("cuda", "no cuda driver"),
        ("nvidia", "no cuda driver"),
        ("wgpu", "built without the wgpu back end"),
        ("vulkan:1", "the last is 0"),
        ("3", "the last is 0"),
    ];
    for (name, cause) in cases {
        machine_without_gpu(&[named(name)]);
        let setting = format!("OMP_DEFAULT_DEVICE={name} ");
        assert_panics(&[&setting, cause, "vulkan:0 (pipe), host"], default_device);
    }
}

#[test]
fn install_nests_survives_a_panic_and_stays_on_its_thread() {
    let machine = Machine::new();
    Device::host().install(|| {
        assert_panics(&["inner"], || machine.device.install(|| panic!("inner")));
        assert!(default_device().is_host());
        machine.on_threads(1, |_| assert_eq!(default_device(), machine.device));
    });
    assert_eq!(default_device(), machine.device);
}

#[test]
fn stats_belong_to_one_thread_and_one_device() {
    let machine = Machine::new();
    machine.on_threads(4, |index| {
        machine.device.count(|stats| stats.launches += index as u64);
        assert_eq!(machine.device.stats().launches, index as u64);
        assert_eq!(Device::host().stats(), Stats::default());
    });
    assert_eq!(machine.device.stats(), Stats::default());
}

#[test]
fn a_device_opens_once_and_taskwait_reports_its_failure() {
    let machine = Machine::new();
    machine.on_threads(8, |_| assert_eq!(machine.open().device, machine.device));
    assert_eq!(machine.gpu.calls("open"), 1);
    machine.gpu.fail_next("wait");
    assert_panics(&["wait failed"], taskwait);
}
