//! `target enter data` and `target exit data`, which are `Mapped` and `Resident` here.

use super::kernels::{add, seen};
use super::{BYTES, N, both_devices, counting};
use crate::case::assert_panics;
use crate::data::{assert_copies, is_mapped};
use omp::prelude::*;
use omp::{Device, Resident, default_device};
use omp_suite_macros::scenario;
use std::sync::Mutex;

static GLOBAL: Mutex<[u32; N]> = Mutex::new([0; N]);

#[derive(DeviceView)]
struct Table {
    scale: u32,
    inline: [u32; 4],
    values: Vec<u32>,
}

#[declare_target]
impl Table {
    fn at(&self, i: usize) -> u32 {
        self.values[i] * self.scale + self.inline[i % 4]
    }
}

impl Table {
    const BYTES: u64 = BYTES + 16;

    fn new() -> Self {
        Self { scale: 1, inline: [2; 4], values: counting(0) }
    }

    #[target]
    fn read(&self) -> Vec<u32> {
        let mut read = vec![0; N];
        #[parallel_for]
        for i in 0..N {
            read[i] = self.at(i);
        }
        read
    }

    #[target]
    fn advance(&mut self) {
        #[parallel_for]
        for i in 0..self.values.len() {
            self.values[i] += self.scale;
        }
    }
}

#[derive(DeviceView)]
struct Nested<T: DeviceCopy> {
    table: Table,
    extra: Vec<T>,
}

#[scenario]
fn a_vector_enters() {
    let values = Mapped::to(counting(0));
    assert_copies(0, BYTES, || assert_eq!(seen(values.device()), counting(0)));
}

#[scenario]
fn a_vector_enters_and_leaves() {
    let mut values = Mapped::to(counting(0));
    assert_copies(0, 0, || add(values.device_mut(), 1));
    let values = values.into_vec();
    assert!(!is_mapped(&values));
    assert_eq!(values, counting(1));
}

#[scenario]
fn a_slice_finds_entered_data() {
    let mut values = Mapped::to(vec![0; N]);
    assert_copies(0, 0, || add(&mut values.device_mut()[7..9], 1));
    assert_eq!(values.into_vec()[6..10], [0, 1, 1, 0]);
}

#[scenario]
fn a_global_enters() {
    let mut global = GLOBAL.lock().unwrap();
    global.fill(1);
    let resident = Resident::to(&mut *global);
    assert_copies(0, BYTES, || assert_eq!(seen(*resident.device()), [1; N]));
}

#[scenario]
fn a_global_enters_and_leaves() {
    let mut global = GLOBAL.lock().unwrap();
    global.fill(1);
    let mut resident = Resident::to(&mut *global);
    assert_copies(0, 0, || add(*resident.device_mut(), 1));
    assert_copies(0, BYTES, || drop(resident));
    assert!(!is_mapped(&*global));
    assert_eq!(*global, [2; N]);
}

#[scenario]
fn a_struct_enters() {
    let table = Resident::to(Table::new());
    assert_copies(0, BYTES, || assert_eq!(table.device().read(), counting(2)));
}

#[scenario]
fn a_struct_enters_and_leaves() {
    let mut table = Resident::to(Table::new());
    assert_copies(0, 0, || table.device_mut().advance());
    let table = Resident::into_inner(table);
    assert!(!is_mapped(&table.values));
    assert_eq!(table.values, counting(1));
}

#[scenario]
fn nested_generic_structs_enter_and_leave() {
    let mut nested = Resident::to(Nested { table: Table::new(), extra: counting(5) });
    assert_copies(0, 0, || {
        nested.device_mut().table.advance();
        add(&mut nested.device_mut().extra, 1);
    });
    let nested = Resident::into_inner(nested);
    assert_eq!((nested.table.values, nested.extra), (counting(1), counting(6)));
}

#[scenario]
fn entering_can_be_conditional() {
    for condition in [true, false] {
        let mut values = counting(0);
        let device = if condition { default_device() } else { Device::host() };
        let mut resident = device.install(|| Resident::to(&mut values));
        let bytes = if condition { 0 } else { BYTES };
        assert_copies(bytes, bytes, || add(resident.device_mut(), 1));
        assert_copies(0, BYTES - bytes, || update_host(resident.device_mut()));
        drop(resident);
        assert_eq!(values, counting(1));
    }
}

#[scenario(uses_host)]
fn data_enters_and_leaves_a_chosen_device() {
    let [tested, _] = both_devices();
    for device in both_devices() {
        let mut values = device.install(|| Mapped::to(counting(0)));
        assert_eq!(tested.is_present(values.device()), device == tested);
        device.install(|| add(values.device_mut(), 1));
        assert_eq!(values.into_vec(), counting(1));
    }
}

#[scenario]
fn a_method_maps_its_object_by_default() {
    let mut table = Table::new();
    assert_copies(BYTES, BYTES, || table.advance());
    assert_eq!(table.read(), counting(3));
}

#[scenario]
fn a_region_maps_all_of_an_object() {
    let table = Table::new();
    assert_copies(Table::BYTES, 2 * BYTES, || {
        #[target_data(map(to: table))]
        {
            assert_eq!([table.read(), table.read()], [counting(2), counting(2)]);
        }
    });
}

#[scenario]
fn present_demands_all_of_an_object() {
    let read = |table: &Table| {
        #[target_data(map(present: table))]
        {
            table.read()
        }
    };
    let table = Table::new();
    assert_eq!(read(&Resident::to(&table)), counting(2));
    if !default_device().is_host() {
        let _part = Resident::to(&table.inline);
        assert_panics(&["is not present"], || read(&table));
    }
}
