//! Host code gets and gives current values of arrays that lie in fields, rows and other types.

use crate::data::{add, assert_copies, assert_refused_if_stale};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::cell::RefCell;
use std::fmt::Debug;
use std::ops::{Deref, DerefMut, Index};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice;

macro_rules! twice {
    ($value:expr) => {
        2 * $value
    };
}

macro_rules! set {
    ($place:expr, $value:expr) => {
        $place = $value
    };
}

trait Kick {
    fn kick(&mut self, by: u32);
}

impl Kick for u32 {
    fn kick(&mut self, by: u32) {
        *self += by;
    }
}

#[derive(Clone, Debug, DeviceView)]
struct Simulation {
    cells: Vec<u32>,
    limits: Vec<u32>,
    steps: u32,
}

impl Index<(usize, usize)> for Simulation {
    type Output = u32;

    fn index(&self, (y, x): (usize, usize)) -> &u32 {
        &self.cells[2 * y + x]
    }
}

impl Simulation {
    fn new() -> Self {
        Self { cells: vec![1, 2, 3, 4], limits: vec![2; 4], steps: 0 }
    }

    fn itself(&mut self) -> &mut Self {
        self
    }

    #[target]
    fn call_on_elements(&mut self) -> (u32, bool) {
        add(&mut self.cells, 100);
        self.cells[0].kick(self.limits[1]);
        (self.cells[1].leading_zeros(), self.cells > self.limits)
    }

    #[target]
    fn use_fields_of_a_result(&mut self) -> [u32; 3] {
        add(&mut self.cells, 100);
        let first = self.itself().cells[0];
        self.itself().cells[1] = 7;
        add(&mut self.cells, 100);
        let sum = self.itself().cells.iter().sum();
        self.itself().cells.fill(9);
        add(&mut self.cells[1..], 1);
        self.itself().cells.reverse();
        add(&mut self.cells, 1);
        [first, sum, self.cells[3]]
    }

    #[target]
    fn count_after_a_loan(&mut self) {
        self.cells.iter_mut().for_each(|cell| *cell += 1);
        #[parallel_for]
        for cell in self.cells.iter() {
            #[atomic]
            self.steps += *cell;
        }
    }

    #[target]
    fn set_by_macro(&mut self) {
        set!(self.cells[1], 9);
    }

    #[target]
    fn bits_through_own_index(&mut self) -> u32 {
        self[(0, 1)].count_zeros()
    }

    #[parallel]
    fn double_by_macro(&self, out: &mut [u32]) {
        #[parallel_for]
        for (i, out) in out.iter_mut().enumerate() {
            *out = twice!(self.cells[i]);
        }
    }
}

#[case]
fn methods_of_a_struct_that_is_mapped_whole() -> impl Debug {
    let mut simulation = Simulation::new();
    let seen;
    #[target_data(map(tofrom: simulation))]
    {
        seen = (simulation.call_on_elements(), simulation.use_fields_of_a_result());
        simulation.count_after_a_loan();
        add(&mut simulation.limits, 1);
    }
    (seen, simulation)
}

#[target]
fn sum_first_cells(all: &mut [Simulation]) -> impl Debug + use<> {
    let mut seen = Vec::new();
    for simulation in all.iter_mut() {
        add(&mut simulation.cells, 100);
        seen.push(simulation.cells[0]);
        simulation.cells[1] = 0;
    }
    seen.push(all.iter().map(|it| it.cells[2]).sum());
    (seen, all[0].cells.clone(), format!("{:?}", all[0].cells))
}

#[case]
fn arrays_that_elements_own() -> impl Debug {
    let mut all = [Simulation::new()];
    let seen;
    #[target_data(map(tofrom: all[0].cells))]
    {
        seen = sum_first_cells(&mut all);
    }
    (seen, all)
}

#[parallel]
fn raise_rows(rows: &mut [Vec<u32>]) {
    #[parallel_for]
    for row in rows.iter_mut() {
        row[0] += row[1];
    }
}

#[case(uses_host)]
fn rows_that_are_mapped_apart() -> impl Debug {
    let (mut rows, mut seen) = (vec![vec![1; 2]; 2], Vec::new());
    #[target_data(map(tofrom: rows[0], rows[1]))]
    {
        add(&mut rows[0], 10);
        add(&mut rows[1], 20);
        for row in &rows {
            seen.push(row[0]);
        }
        if let [first, _] = &mut rows[..] {
            seen.push(first[1]);
        }
        for row in &mut rows {
            row[1] = 5;
        }
        rows[1][0].kick(3);
        add(&mut rows[0], 100);
        raise_rows(&mut rows);
        add(&mut rows[1], 100);
    }
    (seen, rows)
}

#[case]
fn a_marked_loop_over_a_copy() -> u32 {
    let (mut values, mut pairs, mut sum) = (vec![1u32; 3], vec![[1u32; 2]; 2], 0);
    #[target_data(map(tofrom: values, pairs))]
    {
        add(&mut values, 10);
        add(pairs.as_flattened_mut(), 100);
        #[parallel_for(reduction(+: sum))]
        for value in values.clone() {
            sum += value;
        }
        #[parallel_for(reduction(+: sum))]
        for value in pairs[1].into_iter() {
            sum += value;
        }
    }
    sum
}

#[target]
fn through_bounds(mut values: impl AsRef<[u32]> + AsMut<[u32]>) -> u32 {
    let sum = values.as_ref().iter().sum();
    values.as_mut()[0] = 5;
    sum
}

#[target]
fn first_of_first(slices: Vec<&[u32]>) -> u32 {
    slices[0][0]
}

#[parallel]
fn spread(values: &[u32], other: Option<&[u32]>, out: &mut [usize]) {
    #[parallel_for]
    for (i, out) in out.iter_mut().enumerate() {
        let numbers = twice!(values[i]) + other.map_or(0, |it| it[i]);
        *out = 100 * numbers as usize + format!("{values:?}").len();
    }
}

#[scenario(uses_host)]
fn borrows_inside_other_values() {
    type Reader = Box<dyn Fn(&[u32]) -> u32>;
    let (mut owner, mut out) = (Mapped::to(vec![1; 2]), [0; 2]);
    let first: Reader = Box::new(|values| values[0]);
    let last: [Reader; 1] = [Box::new(|values| values[1])];
    add(owner.device_mut(), 100);
    assert_copies(0, 4, || assert_eq!(owner.device()[1], 101));
    spread(owner.device(), Some(owner.device()), &mut out);
    assert_eq!(out, [30_310; 2]);
    assert_eq!([first_of_first(vec![owner.device()]), first(owner.device())], [101; 2]);
    assert_eq!(last[0](owner.device()), 101);
    assert_eq!(through_bounds(owner.device_mut()), 202);
    add(owner.device_mut(), 1);
    assert_eq!(owner.into_vec(), [6, 102]);
}

struct Column(Vec<u32>);

impl Deref for Column {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

impl DerefMut for Column {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.0
    }
}

#[case]
fn slice_methods_through_deref() -> impl Debug {
    let (mut column, cell) = (Column(vec![1; 2]), RefCell::new(vec![1; 2]));
    let (mut guard, mut seen) = (cell.borrow_mut(), Vec::<u32>::new());
    #[target_data(map(tofrom: column.0, guard[..]))]
    {
        add(&mut column.0, 10);
        seen.push(column.iter().sum());
        column.fill(3);
        add(&mut column.0, 10);
        column.iter_mut().for_each(|value| *value *= 2);
        add(&mut column.0, 10);
        add(&mut guard, 5);
        seen.extend(guard.to_vec());
    }
    (seen, column.0)
}

#[derive(Clone, Copy, Debug)]
struct Inline {
    cells: [u32; 2],
    count: u32,
}

#[case]
fn copies_of_a_struct_with_a_mapped_field() -> impl Debug {
    let mut inline = Inline { cells: [1; 2], count: 0 };
    let seen;
    #[target_data(map(tofrom: inline.cells))]
    {
        add(&mut inline.cells, 1);
        let updated = Inline { count: inline.count + 1, ..inline };
        add(&mut inline.cells, 1);
        let Inline { cells, .. } = inline;
        add(&mut inline.cells, 1);
        let first = move || inline.cells[0];
        seen = (updated, cells, first());
    }
    seen
}

mod own_fill {
    use super::*;

    trait FillFirst {
        fn fill(&mut self, value: u32);
    }

    impl FillFirst for Vec<u32> {
        fn fill(&mut self, value: u32) {
            self[0] = value;
        }
    }

    #[case]
    fn a_fill_that_is_not_the_slices_keeps_the_rest() -> Vec<u32> {
        let mut values = vec![1; 3];
        #[target_data(map(tofrom: values))]
        {
            add(&mut values, 1);
            values.fill(9);
        }
        values
    }
}

#[target]
fn overwrite(values: &mut [u32], from: &[u32]) {
    values.copy_from_slice(from);
}

#[scenario]
fn a_copy_that_panics_keeps_the_results() {
    let mut values = Mapped::to(vec![1; 3]);
    add(values.device_mut(), 1);
    assert!(catch_unwind(AssertUnwindSafe(|| overwrite(values.device_mut(), &[5]))).is_err());
    assert_eq!(values.into_vec(), [2; 3]);
}

#[target]
fn overwrite_if_given(values: &mut [u32], from: Option<&[u32]>) -> Option<()> {
    values.copy_from_slice(from?);
    Some(())
}

#[scenario]
fn a_copy_that_is_left_early_keeps_the_results() {
    let mut values = Mapped::to(vec![1; 3]);
    add(values.device_mut(), 1);
    assert_eq!(overwrite_if_given(values.device_mut(), None), None);
    assert_eq!(values.into_vec(), [2; 3]);
}

#[target]
fn copy_of(inline: &Inline) -> Inline {
    *inline
}

#[target]
fn swap_in_first(rows: &mut [Vec<u32>]) {
    rows[0].swap(0, 0);
}

#[target]
fn contains(column: &Column, value: u32) -> bool {
    column.contains(&value)
}

#[scenario(uses_host)]
fn uses_that_cannot_be_served_are_refused() {
    let (mut simulation, mut column) = (Simulation::new(), Column(vec![1]));
    let mut inline = Inline { cells: [1; 2], count: 0 };
    #[target_data(map(tofrom: simulation, column.0, inline.cells))]
    {
        add(&mut simulation.cells, 1);
        add(&mut column.0, 1);
        add(&mut inline.cells, 1);
        assert_refused_if_stale(|| simulation.bits_through_own_index());
        assert_refused_if_stale(|| simulation.double_by_macro(&mut [0; 2]));
        assert_refused_if_stale(|| simulation.set_by_macro());
        assert_refused_if_stale(|| swap_in_first(slice::from_mut(&mut simulation.cells)));
        assert_refused_if_stale(|| contains(&column, 2));
        assert_refused_if_stale(|| copy_of(&inline));
        update_host(&mut simulation.cells);
        simulation.set_by_macro();
        add(&mut simulation.cells, 1);
    }
    assert_eq!(simulation.cells, [3, 10, 5, 6]);
}
