//! Data that is present on one device and used on another.

use super::*;

/// Runs `program` on Vulkan and the CUDA stand-in, in one process.
fn check_on_two(expected: &[&[&str]], program: impl FnOnce(Device, Device)) {
    let Some(vulkan) = tools::require_device("vulkan", omp::devices()) else { return };
    if tools::in_child().is_some() {
        return program(vulkan, tools::require_device("cuda", omp::devices()).unwrap());
    }
    let mut command = tools::rerun("");
    let command = tools::cuda_stand_in(tools::forget_settings(&mut command));
    assert_reports(tools::mandatory(command), expected);
}

#[target]
fn while_present(device: Device, values: &mut [u32], work: impl FnOnce(&mut [u32])) {
    #[target_data(device(device), map(to: values))]
    {
        work(values);
    }
}

#[test]
fn a_loop_on_another_device_reads_current_values() {
    check_on_two(&[], |vulkan, cuda| {
        let mut values = vulkan.install(|| Mapped::to(vec![1; 4]));
        vulkan.install(|| fill(&mut values.device_mut()[2..], 5));
        assert_eq!(cuda.install(|| sum(values.device())), 12);
    });
}

#[test]
fn data_on_both_needs_no_update() {
    check_on_two(&[], |vulkan, cuda| {
        while_present(vulkan, &mut [1; 4], |values| {
            while_present(cuda, values, |values| {
                vulkan.install(|| fill(values, 5));
                assert_eq!(sum(values), 20);
            });
        });
    });
}

#[test]
fn each_device_may_write_its_own_part_or_all() {
    check_on_two(&[], |vulkan, cuda| {
        while_present(vulkan, &mut [1; 4], |values| {
            while_present(cuda, values, |values| {
                vulkan.install(|| add(&mut values[..2], &[1; 2]));
                add(&mut values[2..], &[2; 2]);
                assert_eq!([vulkan.install(|| sum(&values[..2])), sum(&values[2..])], [4, 6]);
                vulkan.install(|| fill(values, 1));
                fill(values, 9);
                assert_eq!([vulkan.install(|| sum(values)), sum(values)], [36, 36]);
            });
        });
    });
}

#[test]
fn the_host_takes_a_turn() {
    check(&[], || {
        let (mut values, host) = (Mapped::to(vec![1; 4]), Device::host());
        add(values.device_mut(), &[1; 4]);
        assert_eq!(host.install(|| sum(values.device())), 8);
        host.install(|| add(values.device_mut(), &[1; 4]));
        assert_eq!(sum(values.device()), 12);
    });
}
