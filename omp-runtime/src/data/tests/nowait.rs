use super::*;
use std::time::{Duration, Instant};

#[test]
fn an_upload_takes_the_values_at_once_and_does_not_wait() {
    let machine = Machine::new();
    let mut values = Mapped::to(vec![1u32; 3]);
    let waits = machine.gpu.calls("wait");
    values.device_mut()[1] = 2;
    update_device_nowait(&values.device()[1..]);
    values.device_mut()[1] = 3;
    assert_eq!(machine.gpu.calls("wait"), waits);
    assert_eq!(machine.read(values.device()), [1, 2, 1]);
}

#[test]
fn a_download_proceeds_during_the_work_and_counts_for_the_caller() {
    let machine = Machine::new();
    let mut values = Mapped::to(vec![1u32; 3]);
    machine.increment(values.device_mut());
    let deadline = Instant::now() + Duration::from_secs(60);
    update_host_during(&mut values.device_mut()[1..], || {
        while machine.gpu.calls("download") == 0 {
            assert!(Instant::now() < deadline, "the copy has not begun");
            std::thread::yield_now();
        }
    });
    assert_eq!((values.device(), machine.traffic()), (&[1, 2, 2][..], (12, 8)));
}

#[test]
fn absent_data_is_left_alone_and_failures_reach_the_caller() {
    let machine = Machine::new();
    update_device_nowait(&[1u32]);
    assert_eq!(update_host_during(&mut [1u32], || 5), 5);
    let mut values = Mapped::to(vec![1u32; 3]);
    machine.gpu.fail_next("download");
    assert_panics(&["download"], || update_host_during(values.device_mut(), || ()));
    assert_eq!(machine.traffic(), (12, 0));
}

#[test]
fn a_device_without_addresses_shares_nothing() {
    let machine = Machine::new();
    let values = Mapped::to(vec![1u32; 3]);
    assert_eq!(machine.device.pointer(&[1u32]), None);
    assert_panics(&["has no addresses"], || machine.device.pointer(values.device()));
}
