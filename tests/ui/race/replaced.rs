//! Uses of a variable that would mean something else in its replacement.

use omp::prelude::*;

#[target]
fn exchanged_references<'a>(mut old: &'a mut u32, mut new: &'a mut u32) {
    #[serial]
    {
        std::mem::swap(&mut old, &mut new);
    }
}

#[target]
fn a_borrow_of_an_atomic_read(a: &mut [u32]) {
    #[parallel_for]
    for i in 0..a.len() {
        #[atomic]
        let ref mut value = a[i];
        *value += 1;
    }
}

#[target]
fn other_items_in_each_row(values: &[u32]) -> u32 {
    let (mut rows, mut sum) = (values.chunks(2), 0);
    #[parallel_for(collapse(2), reduction(+: sum))]
    for _ in 0..3 {
        for value in rows.next().unwrap().iter() {
            sum += *value;
        }
    }
    sum
}

#[target]
fn items_that_the_body_changes(a: &mut [usize]) {
    #[parallel_for(collapse(2))]
    for i in 0..2 {
        for (j, x) in vec![a[0]].into_iter().enumerate() {
            a[i + j] = x + 1;
        }
    }
}

trait Kind {
    fn kind(&self) -> usize;
}

impl Kind for [usize] {
    fn kind(&self) -> usize {
        1
    }
}

impl Kind for Vec<usize> {
    fn kind(&self) -> usize {
        2
    }
}

#[parallel]
fn a_method_of_the_vector(values: &mut Vec<usize>) {
    #[serial]
    {
        values[0] = values.kind();
    }
}

#[parallel]
fn the_size_of_the_vector(mut values: Vec<usize>) {
    #[serial]
    {
        values[0] = size_of_val(&values);
    }
}

#[target]
fn a_guard_hides_the_total(values: &[u32]) {
    #[teams_distribute]
    for _ in 0..1 {
        let mut sum = 0;
        #[parallel_for(reduction(+: sum))]
        for t in 0..4 {
            sum += u32::from(matches!(values[t], sum if sum > 2));
        }
        assert!(sum > 0);
    }
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(u8, align(4))]
enum Padded {
    First,
    Second,
}

struct Grid {
    cells: Vec<u32>,
}

impl Grid {
    fn totals(&self) -> [u32; 2] {
        [self.cells[0], self.cells.iter().sum()]
    }

    fn decay(&mut self) -> usize {
        self.cells.iter_mut().for_each(|cell| *cell /= 2);
        2
    }
}

#[target]
fn items_from_the_written_struct(grid: &mut Grid) {
    #[parallel_for(collapse(2))]
    for i in 0..2 {
        for (j, total) in grid.totals().into_iter().enumerate() {
            grid.cells[i * 2 + j] = total;
        }
    }
}

#[target]
fn a_range_that_writes(grid: &mut Grid) {
    #[parallel_for(collapse(2))]
    for i in 0..2 {
        for j in 0..grid.decay() {
            grid.cells[i * 2 + j] = 64;
        }
    }
}

#[parallel]
fn an_atomic_through_a_variable(bins: &mut [u64]) {
    #[parallel_for(unsafe(independent))]
    for i in 0..100 {
        let bin = &mut bins[i % 2];
        #[atomic]
        *bin += 1;
    }
}

fn main() {}
