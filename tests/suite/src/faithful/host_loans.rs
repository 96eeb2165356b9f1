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

#[target]
fn second_after_adding(values: &mut [u32], others: &mut [u32]) -> u32 {
    let (_, rest) = values.split_first_mut().unwrap();
    for part in [&mut rest[..], &mut others[..]] {
        add(part, 10);
    }
    rest[0]
}

#[target]
fn fill_rows(rows: &mut [[u32; 2]]) {
    for i in 0..rows.len() {
        rows[i][0] = 1;
        assert!(sum(&rows[i]) > 0);
        rows[i][1] = 2;
    }
}

#[scenario]
fn a_loan_lasts_while_its_borrower_does() {
    assert_eq!(second_after_adding(Mapped::to(vec![1, 2]).device_mut(), &mut [0]), 12);
    let mut rows = Mapped::to(vec![[5; 2]; 100]);
    fill_rows(rows.device_mut());
    assert_eq!(sum(rows.device().as_flattened()), 300);
}

#[derive(DeviceView)]
struct Grid {
    cells: Vec<u32>,
}

#[target]
fn steps(grid: &mut Grid, swaps: bool) -> Vec<u32> {
    let mut seen = Vec::new();
    for _ in 0..4 {
        let mut next: Vec<u32> = vec![0; 1000];
        #[parallel_for]
        for i in 0..1000 {
            next[i] = grid.cells[i] + 1;
        }
        seen.push(next[0]);
        if swaps {
            std::mem::swap(&mut grid.cells, &mut next);
            add(&mut next, 10);
            seen.push(next[0]);
        } else {
            grid.cells = next;
        }
    }
    seen
}

#[scenario]
fn storage_that_leaves_a_resident_is_no_longer_present() {
    let mut grid = omp::Resident::to(Grid { cells: vec![1; 1000] });
    assert_eq!(steps(grid.device_mut(), false), [2, 3, 4, 5]);
    assert_eq!(steps(grid.device_mut(), true), [6, 15, 7, 16, 8, 17, 9, 18]);
    assert!(omp::default_device().is_present(&grid.device().cells));
    assert_eq!(grid.cells[999], 9);
}

#[derive(DeviceView)]
struct World {
    grid: Grid,
}

struct Window<'a> {
    values: &'a [u32],
}

#[parallel]
fn total(windows: &[Window<'_>]) -> u32 {
    let mut total = 0;
    #[parallel_for(reduction(+: total))]
    for i in 0..2 {
        total += windows[0].values[i];
    }
    total
}

#[target]
fn second(way: u32, world: &mut World) -> u32 {
    add(&mut world.grid.cells, 10);
    match way {
        0 => {
            let cells = &world.grid.cells;
            return cells.repeat(1)[1];
        }
        1 => {
            let Grid { cells } = &mut world.grid;
            let mut exchange = |i, j| cells.swap(i, j);
            exchange(0, 1);
        }
        2 => {
            let one = [1];
            world.grid.cells.swap(0, sum(&one) as usize);
        }
        _ => return total(&[Window { values: &world.grid.cells }]) - 11,
    }
    world.grid.cells[0]
}

#[scenario]
fn a_method_behind_an_unknown_reference_is_refused() {
    for way in 0..4 {
        let mut world = omp::Resident::to(World { grid: Grid { cells: vec![1, 2] } });
        assert_refused_if_stale(|| assert_eq!(second(way, world.device_mut()), 12));
    }
}

#[target]
fn firsts(arrays: &[Mapped<u32>]) -> Vec<u32> {
    arrays.iter().map(Mapped::device).map(|it| it[0]).collect()
}

#[scenario]
fn device_is_called_by_its_path() {
    let mut arrays = [Mapped::to(vec![1, 2])];
    add(arrays[0].device_mut(), 10);
    assert_eq!(firsts(&arrays), [11]);
    let [values] = arrays.each_mut().map(Mapped::device_mut);
    add(values, 10);
    assert_eq!(values[1], 22);
}

struct Counter(u32);

impl Counter {
    fn mean(&mut self) -> u32 {
        self.0 += 1;
        self.0
    }
}

#[target]
fn add_mean(values: &mut [u32], counter: &mut Counter) {
    add(values, counter.mean());
    let positions = 0..values.len();
    values[positions.max().unwrap()] += values[0];
}

#[scenario]
fn two_residents_swap_their_storage() {
    let [mut one, mut other] = [1, 5].map(|it| omp::Resident::to(Grid { cells: vec![it; 2] }));
    std::mem::swap(&mut one.cells, &mut other.cells);
    let cells = &mut other.cells;
    add(&mut one.device_mut().cells, 10);
    add_mean(cells, &mut Counter(9));
    assert_eq!((&cells[..], &one.cells[..]), (&[11, 22][..], &[15, 15][..]));
}
