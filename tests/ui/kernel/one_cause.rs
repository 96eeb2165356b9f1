//! Each cause is met several times, and draws one error.

use omp::prelude::*;
use std::cell::Cell;
use std::collections::{HashMap, VecDeque};
use std::time::Duration;

#[derive(Clone, Copy)]
struct Underived {
    x: f32,
}

const ORIGIN: Underived = Underived { x: 0.0 };

#[declare_target]
fn midpoint(a: Underived, b: Underived) -> Underived {
    Underived { x: (a.x + b.x) / 2.0 }
}

#[target]
fn without_a_derive(out: &mut [Underived], points: &[Underived], centre: Underived) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = midpoint(midpoint(points[i], centre), ORIGIN);
    }
}

#[derive(Clone, Copy, DeviceCopy)]
struct Interval {
    start: Duration,
    end: Duration,
}

#[declare_target]
impl Interval {
    fn length(&self) -> Duration {
        self.end - self.start
    }
}

#[target]
fn with_foreign_fields(out: &mut [f32], intervals: &[Interval]) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = (intervals[i].length() + intervals[0].length()).as_secs_f32();
    }
}

#[derive(Clone, Copy, DeviceCopy)]
struct Length(f32);

impl Length {
    fn new(metres: f32) -> Self {
        Self(metres)
    }
}

impl std::ops::Add for Length {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

fn zero<T: Default>() -> T {
    T::default()
}

#[target]
fn with_three_unmarked_callees(out: &mut [Length]) {
    #[parallel_for]
    for length in out.iter_mut() {
        *length = *length + Length::new(zero::<f32>()) + Length::new(zero::<f32>());
    }
}

#[target]
fn with_a_foreign_constructor(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = (Duration::from_millis(i as u64) + Duration::from_millis(1)).as_secs_f32();
    }
}

#[target]
fn with_a_cell(out: &mut [f32], count: &Cell<f32>) {
    #[parallel_for]
    for x in out.iter_mut() {
        count.set(count.get() + 1.0);
        *x = count.get();
    }
}

#[target]
fn with_a_cell_in_a_closure(out: &mut [f32], count: Cell<f32>) {
    let next = |x: f32| count.replace(x) + count.get();
    #[parallel_for]
    for x in out.iter_mut() {
        *x = next(*x);
    }
}

#[declare_target]
fn both(table: &HashMap<usize, f32>, i: usize) -> f32 {
    table[&i] + table[&0]
}

#[target]
fn with_a_map(out: &mut [f32], table: &HashMap<usize, f32>) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = table[&i] + both(table, i);
    }
}

#[target]
fn into_a_queue(queue: &mut VecDeque<f32>) {
    #[parallel_for]
    for i in 0..4 {
        queue[i] = queue[i] + 1.0;
    }
}

#[target]
fn without_a_reduction(values: &[f32]) -> f32 {
    let mut sum = 0.0;
    #[parallel_for]
    for value in values {
        sum += value;
        sum += 1.0;
    }
    sum
}

#[derive(DeviceCopy)]
struct NotCopy(f32);

fn main() {}
