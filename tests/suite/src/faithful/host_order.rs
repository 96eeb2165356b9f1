//! Rewriting host code keeps the order of its operands and destructors, and its iterators' methods.

use crate::data::add;
use num_complex::Complex;
use omp::prelude::*;
use omp_suite_macros::scenario;
use std::cell::RefCell;
use std::ops::Range;

#[target]
fn add_next(complex: &mut [Complex<f32>], real: &mut [u32]) {
    let mut positions = (0..2).cycle();
    let mut next = || positions.next().unwrap();
    complex[next()] += complex[next()];
    real[next()] += real[next()];
}

struct Noisy<'a>(u32, &'a RefCell<Vec<u32>>);

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0);
    }
}

#[target]
fn take<'a>((_first, _): (Noisy<'a>, Noisy<'a>), _third: Noisy<'a>, _: Noisy<'a>) {}

fn take_plainly<'a>((_first, _): (Noisy<'a>, Noisy<'a>), _third: Noisy<'a>, _: Noisy<'a>) {}

fn span(values: &[u32]) -> Range<u64> {
    0..(values.len() as u64) << 50
}

#[target]
fn jumps(values: &[u32]) -> (Vec<u64>, usize) {
    (span(values).step_by(1 << 49).collect(), span(values).count())
}

#[scenario]
fn operands_destructors_and_jumps_are_rusts() {
    let (mut complex, mut real) = ([1.0, 10.0].map(Complex::from), [0, 9]);
    add(&mut real, 1);
    add_next(&mut complex, &mut real);
    assert_eq!((complex.map(|it| it.re), real), ([11.0, 10.0], [1, 11]));

    let [marked, plain] = [take, take_plainly].map(|take| {
        let order = RefCell::default();
        take((Noisy(1, &order), Noisy(2, &order)), Noisy(3, &order), Noisy(4, &order));
        order.into_inner()
    });
    assert_eq!(marked, plain);
    assert_eq!(jumps(&[1]), (vec![0, 1 << 49], 1 << 50));
}
