//! An unknown macro sees current values through any variable that borrows a present array.

use crate::data::{add, assert_refused_if_stale};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::fmt::Debug;

macro_rules! first {
    ($array:expr) => {
        $array[0]
    };
}

macro_rules! bump {
    ($array:expr) => {
        $array[0] += 1
    };
}

macro_rules! same {
    ($value:expr) => {
        $value
    };
}

struct Table {
    cells: Vec<u32>,
    rows: Vec<Vec<u32>>,
}

struct Window<'a> {
    cells: &'a [u32],
}

fn all(cells: &[u32]) -> &[u32] {
    cells
}

fn odd(cells: &[u32]) -> impl Iterator<Item = &u32> {
    cells.iter().step_by(2)
}

impl Table {
    fn new() -> Self {
        Self { cells: vec![1, 2, 3], rows: vec![vec![4, 5]] }
    }

    fn cells(&self) -> &[u32] {
        &self.cells
    }

    fn cells_mut(&mut self) -> &mut [u32] {
        &mut self.cells
    }

    fn window(&self) -> Window<'_> {
        Window { cells: &self.cells }
    }

    #[target]
    fn step(&mut self) {
        add(&mut self.cells, 10);
        add(&mut self.rows[0], 10);
    }

    #[target]
    fn through_variables(&mut self, round: u32) -> u32 {
        match round {
            0 => {
                let cells = self.cells();
                first!(cells)
            }
            1 => {
                let typed: &[u32] = &self.cells;
                same!(typed.iter().sum())
            }
            2 => {
                let changed = self.cells_mut();
                add(changed, 1);
                bump!(changed);
                add(changed, 1);
                first!(changed)
            }
            3 => {
                for row in &mut self.rows {
                    bump!(row);
                }
                0
            }
            4 => self.rows.iter().map(|item| first!(item)).sum(),
            5 => first_of(Some(self.cells())),
            6 => {
                let odd = odd(&self.cells);
                same!(odd.sum())
            }
            _ => {
                let captured = all(&self.cells);
                macro_rules! last {
                    () => {
                        captured[2]
                    };
                }
                last!()
            }
        }
    }

    #[target]
    fn without_variables(&self, round: u32) -> u32 {
        match round {
            0 => first!(&self.cells),
            1 => same!(self.cells()[0]),
            2 => same!(all(&self.cells)[0]),
            _ => {
                let window = self.window();
                first!(window.cells)
            }
        }
    }
}

#[target]
fn first_of(cells: Option<&[u32]>) -> u32 {
    first!(cells.unwrap_or(&[0]))
}

#[case]
fn variables_in_macros() -> impl Debug {
    let (mut table, mut seen) = (Table::new(), Vec::new());
    #[target_data(map(tofrom: table.cells, table.rows[0]))]
    for round in 0..8 {
        table.step();
        #[cfg(false)]
        bump!(table.cells);
        seen.push(table.through_variables(round));
    }
    (seen, table.cells, table.rows)
}

#[scenario]
fn fields_and_accessors_in_macros_are_refused() {
    let mut table = Table::new();
    #[target_data(map(tofrom: table.cells))]
    {
        add(&mut table.cells, 10);
        for round in 0..4 {
            assert_refused_if_stale(|| table.without_variables(round));
        }
    }
}
