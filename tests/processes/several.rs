//! Several devices in one process: Vulkan, the stand-ins and, if it is built, wgpu.

use super::*;
use omp::Device;
use std::sync::Barrier;
use std::thread;

const LENGTH: usize = 300;
const BYTES: u64 = (LENGTH * size_of::<u32>()) as u64;

/// In a child, one device of each back end.
fn one_of_each() -> Option<Vec<Device>> {
    if tools::in_child().is_none() {
        let mut child = tools::rerun("");
        let child = tools::cuda_stand_in(tools::hip_stand_in(on_vulkan(&mut child)?)?);
        tools::assert_no_validation_messages(&tools::passes(mandatory(child)));
        return None;
    }
    let wgpu = cfg!(feature = "wgpu").then_some("wgpu");
    let backends = ["vulkan", "cuda", "hip"].into_iter().chain(wgpu);
    Some(backends.map(|name| tools::require_device(name, omp::devices()).expect(name)).collect())
}

#[target]
fn while_present(shared: &[u32], own: &mut [u32], work: impl FnOnce(&mut [u32])) {
    #[target_data(map(to: shared), map(tofrom: own))]
    {
        work(own);
    }
}

#[test]
fn threads_drive_the_devices_at_once_each_with_its_own_table() {
    let Some(devices) = one_of_each() else { return };
    let shared: Vec<_> = (0..LENGTH as u32).collect();
    let all_mapped = Barrier::new(devices.len());
    let drive = |device: Device, rounds: u32| {
        let mut own = vec![0; LENGTH];
        while_present(&shared, &mut own, |own| {
            all_mapped.wait();
            let places: Vec<_> =
                devices.iter().map(|it| (it.is_present(&shared), it.is_present(own))).collect();
            all_mapped.wait();
            assert!(devices.iter().map(|&it| (true, it == device)).eq(places), "{device}");
            (0..rounds).for_each(|_| add(own, &shared));
        });
        assert!(shared.iter().map(|x| x * rounds).eq(own), "{device}");
        let stats = device.stats();
        let totals = (stats.launches, stats.bytes_to_device, stats.bytes_to_host);
        assert_eq!(totals, (rounds.into(), 2 * BYTES, BYTES), "{device}");
    };
    thread::scope(|scope| {
        for (&device, rounds) in devices.iter().zip(20..) {
            scope.spawn(move || device.install(|| drive(device, rounds)));
        }
    });
    assert!(devices.iter().all(|device| !device.is_present(&shared)));
}

#[test]
fn data_goes_from_one_device_to_another_as_loops_need_it() {
    let Some(devices) = one_of_each() else { return };
    let pairs = devices.iter().flat_map(|&home| devices.iter().map(move |&other| (home, other)));
    for (home, other) in pairs.filter(|(home, other)| home != other) {
        let seen_by_other = |values: &[u32]| {
            let (mut seen, launches) = ([0; LENGTH], other.stats().launches);
            other.install(|| add(&mut seen, values));
            assert_eq!(other.stats().launches, launches + 1);
            seen
        };
        let (ones, mut values) = ([1; LENGTH], [10; LENGTH]);
        home.install(|| {
            while_present(&ones, &mut values, |values| {
                add(values, &ones);
                let fetched = home.stats().bytes_to_host;
                assert_eq!([seen_by_other(values), seen_by_other(values)], [[11; LENGTH]; 2]);
                assert_eq!(home.stats().bytes_to_host - fetched, BYTES, "from {home}");

                other.install(|| add(&mut values[..1], &[100]));
                let sent = home.stats().bytes_to_device;
                add(values, &ones);
                assert_eq!(home.stats().bytes_to_device - sent, 4, "to {home}");
            });
        });
        assert_eq!(values[..3], [112, 12, 12], "on {home} and {other}");
    }
}

#[test]
fn the_example_gives_each_device_a_part() {
    let Some(devices) = one_of_each() else { return };
    let Some(mut example) = examples::example("all_devices", &[]) else { return };
    let output = example.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    for device in devices.into_iter().chain([Device::host()]) {
        tools::assert_mentions(tools::printed(&output), &[&format!("{device}: 10 loops"), "match"]);
    }
}
