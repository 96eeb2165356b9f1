use super::*;
use crate::mock::{MockDriver, info, random_range, start};
use crate::{Backend, Device, devices};

#[test]
fn it_crosses_threads_and_caught_panics() {
    fn shared<T: Send + Sync + std::panic::RefUnwindSafe>(value: T) -> T {
        value
    }
    let machine = Machine::new();
    let (device, mut values) = shared((machine.device, Mapped::to(vec![1u32; 2])));
    machine.increment(values.device_mut());
    machine
        .on_threads(1, |_| assert_eq!((&*values, device.stats().bytes_to_host), (&[2, 2][..], 8)));
}

#[test]
fn host_copies_only_what_changed() {
    let machine = Machine::new();
    let mut values = Mapped::to(vec![1u32; 4]);
    values.host();
    machine.increment(&mut values.device_mut()[1..3]);
    let stale = values.device();
    assert_eq!((&*values, stale), (&[1, 2, 2, 1][..], &[1; 4][..]));
    assert_eq!(values.host(), [1, 2, 2, 1]);
    let values = values.into_vec();
    assert_eq!(machine.traffic(), (16, 8));
    assert!(!machine.device.is_present(&values));
}

#[test]
fn host_changes_go_up_with_the_next_loop_that_borrows_them() {
    let machine = Machine::new();
    let mut values = Mapped::create(vec![7u32; 4]);
    assert_eq!(values.host(), [7; 4]);
    values.host_mut().fill(10);
    machine.increment(&mut values.device_mut()[..1]);
    assert_eq!(machine.traffic(), (4, 0));
    update_host(values.device_mut());
    assert_eq!(values.host(), [11, 10, 10, 10]);
    assert_eq!(machine.read(values.device()), [11, 10, 10, 10]);
    drop(values);
    assert_eq!(machine.traffic(), (16, 4));
}

#[test]
fn it_behaves_as_a_plain_vector() {
    let machine = Machine::new();
    let mut rng = fastrand::Rng::with_seed(2);
    let (mut mapped, mut plain) = (Mapped::to(vec![0u32; 24]), vec![0u32; 24]);
    for step in 0..3000 {
        let part = random_range(&mut rng, 24);
        match rng.u8(..8) {
            0 => {
                [mapped.host_mut(), &mut plain].into_iter().for_each(|a| a[part.clone()].fill(step))
            }
            1 => assert_eq!(mapped.host(), plain),
            2 => assert_eq!(machine.read(&mapped[part.clone()]), plain[part]),
            3 => {
                update_host(&mut mapped[part.clone()]);
                assert_eq!(mapped[part.clone()], plain[part]);
            }
            4 => assert_eq!(*mapped, plain),
            way => {
                let values = if way == 5 { &mut *mapped } else { mapped.device_mut() };
                machine.increment(&mut values[part.clone()]);
                plain[part].iter_mut().for_each(|value| *value += 1);
            }
        }
    }
    assert_eq!(mapped.into_vec(), plain);
}

#[test]
fn a_walk_over_results_copies_ever_larger_blocks() {
    let machine = Machine::new();
    let mut values = Mapped::to(vec![1u32; 100_000]);
    machine.increment(values.device_mut());
    assert!(values.device().iter().all(|value| *current(value) == 2));
    assert_eq!(machine.traffic().1, 400_000);
    assert!(machine.gpu.calls("download") < 40);
}

#[test]
fn without_room_it_is_a_plain_vector() {
    let machine = Machine::with(&[], |info| info.memory = 1024);
    let mut values = Mapped::to(vec![1u32; 1000]);
    machine.increment(&mut values[..2]);
    assert_eq!((&values.host()[1..3], warnings().len()), (&[2, 1][..], 1));
}

#[test]
fn an_update_finds_the_device_and_prefers_the_default() {
    let gpu = info("Mock", omp_backend::Vendor::Amd, omp_backend::DeviceKind::Discrete);
    start(&[], &[MockDriver::new(Backend::Hip, [gpu.clone(), gpu])]);
    let [first, second] = *devices() else { panic!("not two devices") };
    let downloaded = || [first, second].map(|device| device.stats().bytes_to_host);
    let mut values = second.install(|| Mapped::to(vec![1u32; 4]));
    Device::host().install(|| update_host(&mut values.device_mut()[..1]));
    assert_eq!(downloaded(), [0, 4]);
    let _region = region("values", To, values.device());
    update_host(&mut values.device_mut()[..2]);
    second.install(|| update_host(&mut values.device_mut()[..3]));
    assert_eq!(downloaded(), [8, 16]);
}
