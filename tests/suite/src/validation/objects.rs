//! Structs and their methods: mapped by default, by a region, and by `Resident`.

use super::kernels::seen;
use super::{BYTES, N, counting};
use crate::data::{assert_copies, either, is_mapped, read_unseen};
use omp::Resident;
use omp::prelude::*;
use omp_suite_macros::scenario;

/// A struct with no heap storage. No kernel touches `handle`, which must survive each copy.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Sample {
    count: u32,
    weights: [u32; 3],
    handle: usize,
}

const FRESH: Sample = Sample { count: 1, weights: [2; 3], handle: usize::MAX - 7 };
const MARKED: Sample = Sample { count: 2, weights: [2, 2, 5], ..FRESH };

#[target]
fn mark(one: &mut Sample, many: &mut [Sample]) {
    #[serial]
    {
        one.count += 1;
        one.weights[2] = 5;
        for sample in many.iter_mut() {
            sample.count += 1;
            sample.weights[2] = 5;
        }
    }
}

#[scenario]
fn plain_structs_go_both_ways_by_default() {
    let (mut one, mut many) = (FRESH, [FRESH; 5]);
    mark(&mut one, &mut many);
    assert_eq!((one, many), (MARKED, [MARKED; 5]));
}

#[scenario]
fn plain_structs_enter() {
    let (one, many, mut copies) = (Resident::to(MARKED), Mapped::to(vec![MARKED; 5]), [FRESH; 6]);
    let (one, many) = (one.device(), many.device());
    assert_copies(0, size_of_val(&copies) as u64, || {
        #[parallel_for]
        for i in 0..6 {
            copies[i] = if i < 5 { many[i] } else { *one };
        }
    });
    assert_eq!(copies, [MARKED; 6]);
}

#[scenario]
fn plain_structs_enter_and_leave() {
    let (mut one, mut many) = (Resident::to(FRESH), Mapped::to(vec![FRESH; 5]));
    mark(one.device_mut(), many.device_mut());
    assert_eq!(read_unseen(many.device()), [either(FRESH, MARKED); 5]);
    assert_eq!((Resident::into_inner(one), many.into_vec()), (MARKED, vec![MARKED; 5]));
}

static STEP: u32 = 3;

struct Counters {
    counts: [u32; N],
    used: usize,
}

#[declare_target]
impl Counters {
    fn bonus() -> u32 {
        10
    }
}

impl Counters {
    #[target]
    fn advance_with_a_clause(&mut self) {
        #[serial(map(tofrom: self.counts))]
        {
            for i in 0..self.used {
                self.counts[i] += STEP;
            }
        }
    }

    #[target]
    fn advance_with_no_clause(&mut self) {
        #[serial]
        {
            for i in 0..self.used {
                self.counts[i] += Self::bonus();
            }
        }
    }
}

#[scenario]
fn a_method_maps_the_fields_of_its_object() {
    let mut counters = Box::new(Counters { counts: [1; N], used: N - 1 });
    counters.advance_with_a_clause();
    assert_eq!(counters.counts[N - 2..], [4, 1]);
    counters.advance_with_no_clause();
    assert_eq!(counters.counts[N - 2..], [14, 1]);
}

/// A struct that owns an array.
#[derive(DeviceView)]
struct Table {
    values: Vec<u32>,
    total: u32,
}

impl Table {
    fn new() -> Self {
        Self { values: counting(0), total: 0 }
    }

    #[target]
    fn advance(&mut self) {
        #[serial]
        {
            self.total = 0;
            for i in 0..self.values.len() {
                self.values[i] += 1;
                self.total += self.values[i];
            }
        }
    }

    #[track_caller]
    fn assert_advanced(&self, times: u32) {
        assert_eq!((&self.values, self.total), (&counting(times), counting(times).iter().sum()));
    }
}

#[scenario]
fn a_region_maps_the_fields_of_an_object() {
    let (mut on_stack, mut on_heap) = (Table::new(), Box::new(Table::new()));
    for table in [&mut on_stack, &mut *on_heap] {
        #[target_data(map(tofrom: table.values, table.total))]
        {
            assert!(omp::default_device().is_present(&table.values));
            table.advance();
        }
        table.assert_advanced(1);
    }
}

#[scenario]
fn an_object_enters_changes_and_leaves() {
    let mut table = Resident::to(Table::new());
    for _ in 0..3 {
        table.device_mut().advance();
    }
    assert_eq!(read_unseen(&table.device().values)[0], either(0, 3));
    let read = || assert_eq!(seen(&table.device().values), counting(3));
    assert_copies(0, BYTES, read);
    let table = Resident::into_inner(table);
    assert!(!is_mapped(&table.values));
    table.assert_advanced(3);
}
