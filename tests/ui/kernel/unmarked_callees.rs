use omp::prelude::*;

fn double(x: f32) -> f32 {
    2.0 * x
}

#[derive(Clone, Copy, DeviceCopy)]
struct Length(f32);

impl Length {
    fn from_a_length_in_metres(metres: f32) -> Self {
        Self(metres)
    }

    fn feet(self) -> f32 {
        self.0 / 0.3048
    }
}

impl std::ops::Add for Length {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[target]
fn function(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = double(1.0);
    }
}

#[target]
fn method(out: &mut [f32], length: Length) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = length.feet();
    }
}

#[target]
fn associated(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = Length::from_a_length_in_metres(1.0).0;
    }
}

#[target]
fn operator(out: &mut [f32], length: Length) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = (length + length).0;
    }
}

impl std::iter::Sum<f32> for Length {
    fn sum<I: Iterator<Item = f32>>(metres: I) -> Self {
        Self(metres.sum())
    }
}

#[declare_target]
fn total(metres: [f32; 2]) -> Length {
    metres.into_iter().sum()
}

#[target]
fn of_std(out: &mut [f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        let mut row = [2, 1];
        row.select_nth_unstable(1);
        out[i] = row[0] as f32;
    }
}

fn main() {}
