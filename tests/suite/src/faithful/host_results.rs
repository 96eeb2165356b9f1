//! Host code gets and gives current values through the borrows that plain functions return.

use crate::data::{add, assert_copies};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::collections::VecDeque;
use std::fmt::Debug;

fn row(values: &[u32], y: usize) -> &[u32] {
    &values[2 * y..][..2]
}

fn row_mut(values: &mut [u32], y: usize) -> &mut [u32] {
    &mut values[2 * y..][..2]
}

struct Holder<'a> {
    row: &'a [u32],
}

#[case]
fn a_returned_borrow_that_is_kept_in_something() -> impl Debug {
    let mut values = vec![1; 18];
    let mut seen = Vec::new();
    #[target_data(map(tofrom: values))]
    {
        add(&mut values, 1);
        let mut holder = Holder { row: row(&values, 0) };
        seen.push(holder.row[0]);
        holder.row = row(&values, 1);
        let pair = (row(&values, 2), Some(row(&values, 3)));
        let nth = |y: usize| row(&values, y);
        let rows: Vec<_> = (5..6).map(|y| row(&values, y)).collect();
        let mut queue = VecDeque::new();
        queue.push_back(&values[12..14]);
        queue.push_front(row(&values, 7));
        seen.extend([holder.row[0], pair.0[0], pair.1.unwrap()[0], nth(4)[0], rows[0][0]]);
        seen.extend([queue[0][0], queue[1][0]]);
        let last = (Some(row_mut(&mut values, 8)), 1);
        last.0.unwrap()[0] += 10;
        add(&mut values, 1);
    }
    (seen, values)
}

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Cell {
    heat: i32,
}

struct Grid {
    cells: Vec<Cell>,
}

impl Grid {
    fn cell(&mut self, at: usize) -> &mut Cell {
        &mut self.cells[at]
    }

    fn heat(&self, at: usize) -> &i32 {
        &self.cells[at].heat
    }

    #[target]
    fn warm(&mut self) {
        #[parallel_for]
        for cell in self.cells.iter_mut() {
            cell.heat += 5;
        }
    }
}

#[case]
fn a_returned_reference_to_an_element() -> impl Debug {
    let mut grid = Grid { cells: vec![Cell { heat: 1 }; 6] };
    #[target_data(map(tofrom: grid.cells))]
    {
        grid.warm();
        grid.cell(0).heat += *grid.heat(1) + grid.heat(2).abs();
        *grid.cell(3) = Cell { heat: 0 };
        let cell = grid.cell(4);
        cell.heat *= 2;
        grid.warm();
    }
    grid.cells
}

struct Settings(u8);

impl Settings {
    fn get<T: From<u8>>(&self, key: &str) -> T {
        T::from(self.0 + key.len() as u8)
    }
}

#[target]
fn configure(values: &mut [u32], settings: &Settings) {
    values.iter_mut().for_each(|value| *value += 1);
    let term = settings.get("term");
    add(values, term);
}

#[case]
fn a_result_whose_type_only_its_use_shows() -> impl Debug {
    let mut values = vec![1; 3];
    configure(&mut values, &Settings(2));
    values
}

#[target]
fn swap_ends(values: &mut [u32]) {
    values.swap(0, values.len() - 1);
    add(values, 1);
}

#[scenario]
fn a_swap_moves_its_two_elements() {
    let mut values = Mapped::to((0..1000).collect());
    add(values.device_mut(), 1);
    assert_copies(8, 8, || swap_ends(values.device_mut()));
    assert_eq!([values[0], values[1], values[999]], [1001, 3, 2]);
}
