//! Accesses that no subscript shows.

use omp::prelude::*;
use std::cell::Cell;

struct Rod {
    heat: Vec<f32>,
}

impl Rod {
    fn left(&self, i: usize) -> f32 {
        self.heat[i - 1]
    }

    #[parallel]
    fn through_a_method(&mut self) {
        #[parallel_for]
        for i in 1..self.heat.len() {
            self.heat[i] = self.left(i);
        }
    }
}

#[parallel]
fn pushes(all: &mut Vec<usize>) {
    #[parallel_for]
    for i in 0..9 {
        all.push(i);
    }
}

#[parallel]
fn shares_a_cell(count: &Cell<u32>) {
    #[parallel_for]
    for _ in 0..9 {
        count.set(count.get() + 1);
    }
}

#[parallel]
fn through_a_closure(a: &mut [f32]) {
    let left = |i: usize| a[i - 1];
    #[parallel_for]
    for i in 1..9 {
        a[i] = left(i);
    }
}

macro_rules! left {
    ($a:ident, $i:ident) => {
        $a[$i - 1]
    };
}

#[parallel]
fn through_a_macro(a: &mut [f32]) {
    #[parallel_for]
    for i in 1..9 {
        a[i] = left!(a, i);
    }
}

fn main() {}
