//! A marked loop sees the newest values of present data, wherever it runs.

use omp::prelude::*;
use omp::{Device, Resident};
use omp_suite_macros::scenario;

#[target]
fn add(values: &mut [u32], term: u32, offloads: bool) {
    #[parallel_for(if(offloads))]
    for value in values.iter_mut() {
        *value += term;
    }
}

/// A `Mapped` whose values the host doesn't have yet.
fn results(values: &[u32]) -> Mapped<u32> {
    let mut mapped = Mapped::to(values.iter().map(|value| value - 1).collect());
    add(mapped.device_mut(), 1, true);
    mapped
}

#[scenario(uses_host)]
fn on_the_host_between_loops_on_the_device() {
    let mut values = results(&[1, 2]);
    for (term, offloads) in [(10, false), (100, true), (1000, false), (10_000, false)] {
        add(values.device_mut(), term, offloads);
    }
    Device::host().install(|| add(&mut values.device_mut()[1..], 5, true));
    add(values.device_mut(), 1, true);
    assert_eq!(*values, [11_112, 11_118]);
}

#[derive(DeviceView)]
struct Table {
    values: Vec<u32>,
}

impl Table {
    fn at(&self, i: usize) -> u32 {
        self.values[i]
    }

    #[parallel]
    fn sum(&self) -> u32 {
        let mut sum = 0;
        #[parallel_for(reduction(+: sum))]
        for i in 0..self.values.len() {
            sum += self.at(i);
        }
        sum
    }
}

#[scenario(uses_host)]
fn under_parallel_whatever_the_types() {
    #[parallel]
    fn pick<'a, T: Copy + Send + Sync>(to: &mut [T], from: &'a [T], last: &mut [Option<&'a T>]) {
        #[parallel_for]
        for i in 0..to.len() - 1 {
            (to[i], last[i]) = (from[i], from.last());
        }
    }
    #[parallel]
    fn double(values: &mut [u32]) {
        let items = values.iter_mut();
        #[parallel_for]
        for value in items {
            *value *= 2;
        }
    }
    let (mut to, from, mut last) = (results(&[1, 2]), results(&[7, 8]), [None]);
    pick(to.device_mut(), from.device(), &mut last);
    add(to.device_mut(), 1, true);
    double(to.device_mut());
    add(to.device_mut(), 1, true);
    assert_eq!((&*to, last), (&[17, 7][..], [Some(&8)]));

    let mut table = Resident::to(Table { values: vec![1, 2] });
    add(&mut table.device_mut().values, 10, true);
    assert_eq!([table.device().sum(), table.device().sum(), table.sum()], [23; 3]);
}

#[scenario]
fn in_bounds_clauses_and_operands() {
    let (mut count, mut out) = (vec![0usize; 2], vec![0u32; 6]);
    #[kernels(map(tofrom: count, out))]
    {
        count.fill(3);
        for i in 0..count[0] {
            out[i] = 4;
        }
        out[count[1] + 1..].fill(out[0] + 1);
        #[parallel_for(collapse(2), if(count[0] == 3), thread_limit(count[1]))]
        for i in 0..1 {
            for j in 1..count[1] {
                out[3 * i + j] += 10;
            }
        }
    }
    assert_eq!(out, [4, 14, 14, 0, 5, 5]);
}

#[scenario]
fn marked_loops_in_kernels_while_other_data_is_present() {
    let (mut other, mut out) = (results(&[1, 2]), vec![0u32; 2]);
    add(other.device_mut(), 1, true);
    #[kernels(map(tofrom: out))]
    {
        #[parallel_for]
        for i in 0..2 {
            out[i] += 10;
        }
    }
    assert_eq!((&*other, &*out), (&[2, 3][..], &[10, 10][..]));
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Window {
    start: usize,
    total: u32,
}

impl Window {
    #[target]
    fn add_up(&mut self, values: &[u32]) {
        #[parallel_for(reduction(+: self.total))]
        for i in 0..2 {
            self.total += values[self.start + i];
        }
    }

    #[target]
    fn clear(&self, values: &mut [u32]) {
        #[parallel_for]
        for i in 0..2 {
            values[self.start + i] = self.total;
        }
    }
}

#[scenario]
fn through_references_to_elements() {
    #[target]
    fn total(slot: &mut u32, values: &[u32]) {
        #[parallel_for(reduction(+: *slot))]
        for value in values {
            *slot += *value;
        }
    }
    #[target]
    fn shift(values: &mut [u32], by: &u32) {
        #[parallel_for]
        for value in values.iter_mut() {
            *value += *by;
        }
    }
    let (mut values, mut sums) = (results(&[1, 2, 3, 4]), results(&[5, 6]));
    total(&mut sums.device_mut()[0], values.device());
    add(sums.device_mut(), 1, true);
    shift(values.device_mut(), &sums.device()[0]);
    assert_eq!((&*values, &*sums), (&[17, 18, 19, 20][..], &[16, 7][..]));

    let mut windows = Mapped::to(vec![Window { start: 0, total: 0 }; 2]);
    #[parallel_for]
    for window in windows.iter_mut() {
        *window = Window { start: 2, total: 100 };
    }
    windows.device_mut()[0].add_up(values.device());
    windows.device()[1].clear(values.device_mut());
    assert_eq!((windows[0].total, &*values), (139, &[17, 18, 100, 100][..]));
}

#[scenario]
fn writes_through_an_owner_are_never_lost() {
    let mut values = results(&[1; 4]);
    let host = values.host_mut();
    host[0] = 10;
    add(host, 1, true);
    host[1] += 20;
    add(&mut host[1..], 1, true);
    values[2] = 0;
    add(&mut values, 1, true);
    assert_eq!(values.to_vec(), [12, 24, 1, 4]);

    let mut borrowed = [1; 2];
    let mut resident = Resident::to(&mut borrowed);
    add(*resident.device_mut(), 1, true);
    resident[0] += 5;
    add(*resident.device_mut(), 1, true);
    drop(resident);
    assert_eq!(borrowed, [8, 3]);
}

#[scenario]
fn a_resident_with_a_field_that_changes_behind_a_shared_reference() {
    #[derive(DeviceView)]
    struct Logged {
        values: Vec<u32>,
        #[omp(skip)]
        log: std::sync::Mutex<Vec<u32>>,
    }
    let mut logged = Resident::to(Logged { values: vec![1], log: Default::default() });
    for _ in 0..2 {
        add(&mut logged.device_mut().values, 1, true);
        let handed = logged.device();
        logged.log.lock().unwrap().push(logged.values[0] + handed.values[0]);
    }
    assert_eq!(Resident::into_inner(logged).log.into_inner().unwrap(), [4, 6]);
}

#[scenario]
fn from_keeps_what_no_loop_wrote() {
    let mut values = [9u32; 7];
    #[parallel_for(map(from: values))]
    for i in 1..3 {
        values[2 * i] = 1;
    }
    assert_eq!(values, [9, 9, 1, 9, 1, 9, 9]);
}
