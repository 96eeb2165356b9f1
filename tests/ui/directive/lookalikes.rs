use omp::prelude::*;
use std::slice::IterMut;

struct Grid(Vec<u32>);

impl Grid {
    fn iter_mut(&mut self) -> IterMut<'_, u32> {
        self.0.iter_mut()
    }

    fn fill(&mut self, inside: u32) {
        self.0[1..].fill(inside);
    }
}

#[target]
fn own_fill(grid: &mut Grid) {
    #[kernels]
    {
        grid.fill(1);
    }
}

mod limits {
    pub fn clamp(value: u32) -> u32 {
        value.min(9)
    }
}

#[parallel]
fn hidden_by_an_import(values: &mut [u32], clamp: fn(u32) -> u32) {
    #[parallel_for]
    for value in values.iter_mut() {
        use limits::*;
        *value = clamp(*value);
    }
}

macro_rules! declare_step {
    () => {
        const step: u32 = 2;
    };
}

#[parallel]
fn hidden_by_a_macros_item(values: &mut [u32], step: u32) {
    #[parallel_for]
    for value in values.iter_mut() {
        declare_step!();
        *value += step;
    }
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Packed(u8, u32);

#[parallel]
fn unaligned_atomic(counts: &mut [Packed]) {
    #[parallel_for]
    for _ in 0..9 {
        #[atomic]
        counts[0].1 += 1;
    }
}

#[parallel]
fn cloned_in_each_inner_iteration(names: &[String]) {
    #[parallel_for(collapse(2))]
    for name in names.iter().cloned() {
        for k in 0..2 {
            println!("{name} {k}");
        }
    }
}

#[parallel]
fn pointer_with_methods_of_its_own(count: &std::cell::RefCell<u32>) {
    let mut count = count.borrow_mut();
    #[serial]
    {
        *count += 1;
        println!("{}", size_of_val(&count));
    }
}

fn main() {}
