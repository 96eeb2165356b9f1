//! No write is lost, and no value is stale, however a borrow reaches host code.

use crate::data::{add, assert_refused_if_stale, sum};
use ndarray::Array1;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::io::Write;
use std::ptr::{addr_eq, eq};

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Cell {
    values: [u32; 2],
    x: u32,
}

impl Cell {
    #[target]
    fn is_large(&self) -> bool {
        self.values[0] > 5 && self.x > 5
    }
}

#[case]
fn an_item_is_used_after_a_launch_on_its_field() -> (Vec<Cell>, Vec<[u32; 2]>) {
    let (mut cells, mut seen) = (vec![Cell { values: [1; 2], x: 1 }; 2], Vec::new());
    #[target_data(map(tofrom: cells))]
    for cell in cells.iter_mut() {
        add(&mut cell.values, 10);
        let copy = *cell;
        seen.push(copy.values);
        cell.values = [7; 2];
    }
    (cells, seen)
}

#[case]
fn a_closure_returns_what_it_has_cut() -> Vec<Vec<u32>> {
    let mut rows = vec![vec![1; 4]];
    #[target_data(map(tofrom: rows[0]))]
    for chunk in rows.iter_mut().flat_map(|row| row.chunks_mut(2)) {
        add(chunk, 10);
        chunk[0] += 1;
    }
    rows
}

#[target]
fn initialize(values: &mut Mapped<u32>) {
    for value in values.device_mut().iter_mut() {
        *value = 1;
    }
    values[0] = 5;
}

fn plain_caller() -> Vec<u32> {
    let mut values = Mapped::to(vec![0; 2]);
    initialize(&mut values);
    add(&mut values, 10);
    values[1] += 1;
    values.to_vec()
}

#[scenario]
fn two_lenders_hold_one_range() {
    assert_eq!(plain_caller(), [15, 12]);
}

struct Owner {
    values: Mapped<u32>,
    plain: Vec<u32>,
}

impl Owner {
    fn new() -> Option<Self> {
        Some(Self { values: Mapped::to(vec![1; 2]), plain: vec![1; 2] })
    }

    fn position(&self, i: usize) -> &u32 {
        &self.plain[i]
    }

    fn cells(&mut self) -> &mut [u32] {
        self.values.device_mut()
    }

    #[target]
    fn repeated(&self) -> Vec<u32> {
        self.plain.repeat(sum(&self.plain) as usize)
    }
}

type Row<'a> = &'a [u32];

#[target]
fn corner(rows: Vec<Row>) -> u32 {
    rows[0][0]
}

#[scenario]
fn a_plain_function_borrows_from_a_local_owner() {
    let mut owners = vec![Owner::new().unwrap()];
    let cells = Owner::cells(&mut owners[0]);
    add(cells, 10);
    cells[0] += 1;
    for owner in &mut owners {
        let cells = owner.cells();
        add(cells, 10);
        assert_eq!(cells[0], 22);
    }
    add(owners[0].cells(), 1);
    assert_eq!(corner(vec![owners[0].values.device()]), 23);
}

#[scenario]
fn a_method_has_the_name_of_an_iterators() {
    let mut owner = Owner::new().unwrap();
    #[target_data(map(tofrom: owner.plain))]
    {
        add(&mut owner.plain, 1);
        assert_eq!(format!("{}", owner.position(0)), "2");
        add(&mut owner.plain, 1);
        assert_refused_if_stale(|| assert_eq!(owner.repeated()[0], 3));
    }
}

#[scenario]
fn a_method_compares_a_field_of_a_stale_element() {
    let mut cells = Mapped::to(vec![Cell { values: [9; 2], x: 1 }; 2]);
    #[parallel_for]
    for cell in cells.iter_mut() {
        cell.x += 10;
    }
    assert!(cells.device()[0].is_large());
}

#[case]
fn macros_and_conditions_name_the_array() -> (Vec<u8>, Vec<String>, Option<u8>) {
    let (mut bytes, mut texts) = (vec![0u8; 4], vec![Vec::new(); 3]);
    #[target_data(map(tofrom: bytes))]
    let last = {
        write!(&mut bytes[..], "\0i").unwrap();
        #[parallel_for]
        for byte in bytes.iter_mut() {
            *byte += 1;
        }
        write!(texts[bytes[0] as usize], "x").unwrap();
        let last = bytes.pop_if(|it| *it > 0);
        #[cfg(false)]
        let bytes = [0u8; 4];
        write!(texts[0], "{}", bytes[1]).unwrap();
        last
    };
    (bytes, texts.into_iter().flat_map(String::from_utf8).collect(), last)
}

#[case]
fn operators_and_arguments_of_ndarray() -> (Array1<u32>, Array1<u32>, u32) {
    let (mut x, mut y) = (Array1::<u32>::ones(4), Array1::<u32>::ones(4));
    #[target_data(map(tofrom: x))]
    let dot = {
        x *= 2;
        #[parallel_for]
        for i in 0..4 {
            x[i] += 10;
        }
        let dot = y.dot(&x);
        y.assign(&x);
        dot
    };
    (x, y, dot)
}

#[target]
fn addresses(values: &[u32]) -> [bool; 3] {
    let (first, start) = (&values[0], values.as_ptr());
    let distance = (&values[1] as *const u32).addr() - values.as_ptr().addr();
    [eq(first, start), addr_eq(start, first), distance == 4]
}

#[scenario]
fn imported_comparisons_see_the_arrays_own_addresses() {
    let mut values = Mapped::to(vec![1; 2]);
    add(values.device_mut(), 1);
    assert_eq!(addresses(values.device()), [true; 3]);
}

#[scenario]
fn two_structs_have_one_name() {
    macro_rules! first_after_launch {
        ($($field:ident)*) => {{
            #[derive(Clone, Copy, DeviceCopy)]
            struct Point { x: u32, $($field: u32),* }

            fn first(points: &[Point]) -> Option<&Point> {
                points.first()
            }

            #[target]
            fn run(points: &mut [Point]) -> u32 {
                #[target_data(map(tofrom: points))]
                {
                    #[parallel_for]
                    for point in points.iter_mut() {
                        point.x += 10;
                    }
                    first(points).copied().unwrap().x
                }
            }
            run(&mut [Point { x: 1, $($field: 0),* }; 2])
        }};
    }
    assert_eq!([first_after_launch!(), first_after_launch!(y)], [11; 2]);
}

struct Flush<'a>(&'a mut [u32]);

impl Drop for Flush<'_> {
    fn drop(&mut self) {
        add(omp::Resident::to(&mut *self.0).device_mut(), 10);
    }
}

#[scenario]
fn a_resident_lives_and_ends_during_a_panic() {
    let mut values = [1; 2];
    let work = std::panic::AssertUnwindSafe(|| {
        let _flush = Flush(&mut values);
        std::panic::resume_unwind(Box::new(()))
    });
    assert!(std::panic::catch_unwind(work).is_err());
    assert_eq!(values, [11; 2]);
}
