use super::*;
use crate::device::Backend;
use crate::mock::{MockDriver, assert_mentions, environment, registrations};

fn parse(variable: &str, value: &str) -> Result<Settings> {
    let drivers = [MockDriver::new(Backend::Cuda, []), MockDriver::new(Backend::Hip, [])];
    let settings = Settings::parse(environment(&[(variable, value)]), &registrations(&drivers));
    assert!(drivers.iter().all(|driver| driver.loads() == 0));
    settings
}

#[test]
fn a_blank_value_means_unset() {
    for variable in ["DEFAULT_DEVICE", "TARGET_OFFLOAD", "NUM_THREADS", "KEEP", "OFFLOAD_ARCH"] {
        let settings = parse(&format!("OMP_{variable}"), " \t").unwrap();
        assert_eq!((settings.default_device, settings.offload), (None, OffloadPolicy::Default));
        assert_eq!(settings.num_threads, std::thread::available_parallelism().unwrap());
        assert!(settings.keep.is_none() && settings.architectures.is_empty());
    }
}

#[test]
fn case_and_spaces_do_not_matter() {
    for (typed, clean) in [
        (" HOST ", "host"),
        ("2", "2"),
        ("Cuda : 1", "cuda:1"),
        ("vulkan:0", "vulkan:0"),
        ("Radeon\n", "radeon"),
    ] {
        let selector = parse("OMP_DEFAULT_DEVICE", typed).unwrap().default_device.unwrap();
        assert_eq!(selector.to_string(), clean);
    }
    let policy = |text| parse("OMP_TARGET_OFFLOAD", text).unwrap().offload;
    assert_eq!(policy(" MANDATORY"), OffloadPolicy::Mandatory);
    assert_eq!(policy("Disabled "), OffloadPolicy::Disabled);
    assert_eq!(policy("default"), OffloadPolicy::Default);
}

#[test]
fn the_first_thread_count_decides() {
    for text in ["6", " 6 ", "6,2", "6 , 2,1", "6,"] {
        assert_eq!(parse("OMP_NUM_THREADS", text).unwrap().num_threads.get(), 6, "{text}");
    }
}

#[test]
fn a_directory_keeps_its_case() {
    assert_eq!(parse("OMP_KEEP", " My Kernels ").unwrap().keep, Some("My Kernels".into()));
}

#[test]
fn architectures_are_listed_once_with_their_back_ends() {
    let settings = parse("OMP_OFFLOAD_ARCH", "CUDA90, hip7;cuda90  cuda60,,").unwrap();
    let listed: Vec<_> =
        settings.architectures.iter().map(|a| (&*a.name, a.compiler.name())).collect();
    assert_eq!(listed, [("cuda90", "cuda"), ("hip7", "hip"), ("cuda60", "cuda")]);
    assert_eq!(settings.architectures[0].capabilities, omp_ir::Capabilities::FULL);
}

#[test]
fn a_bad_value_names_the_variable_and_the_choices() {
    let cases: [(_, &[_], _); 5] = [
        ("OMP_DEFAULT_DEVICE", &["GPU", "-1", "cuda:", "cuda:x", "host:1"], "cuda, hip, vulkan"),
        ("OMP_TARGET_OFFLOAD", &["yes"], "default, mandatory or disabled"),
        ("OMP_NUM_THREADS", &["0", "-2", "two", "4,0", ",", "4,,2", "4097"], "from 1 to 4096"),
        ("OMP_OFFLOAD_ARCH", &["cuda90,z80"], "(cuda, hip) knows `z80`"),
        ("OMP_OFFLOAD_ARCH", &["hipx"], "`hipx`: no such chip"),
    ];
    for (variable, values, advice) in cases {
        for value in values {
            assert_mentions(
                &parse(variable, value).unwrap_err().to_string(),
                &[variable, value, advice],
            );
        }
    }
}

#[test]
fn switches_and_the_path_of_a_timeline() {
    for (text, is_on) in [("1", true), (" True", true), ("ON", true), ("0", false), ("", false)] {
        assert_eq!(parse("OMP_INFO", text).unwrap().info, is_on);
        assert_eq!(parse("OMP_CHECK", text).unwrap().check, is_on);
        assert_eq!(parse("OMP_PROFILE", text).unwrap().profile == Profiling::Table, is_on);
    }
    let profile = parse("OMP_PROFILE", " My Run.JSON ").unwrap().profile;
    assert_eq!(profile, Profiling::Timeline("My Run.JSON".into()));
}
