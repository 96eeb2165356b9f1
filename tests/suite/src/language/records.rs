//! The user's own types, their methods and their operators.

use super::compare::pairs;
use omp::prelude::*;
use omp_suite_macros::scenario;
use std::cmp::Ordering;
use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg};

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
enum Phase {
    #[default]
    Solid,
    Liquid = 5,
    Gas = -2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
struct Point(f32, f32);

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
struct Cell {
    alive: bool,
    mass: f64,
    age: i8,
    phase: Phase,
    corners: [Point; 2],
}

/// Equal and ordered by its key alone.
#[derive(Clone, Copy, DeviceCopy)]
struct Keyed {
    key: i32,
    extra: i32,
}

#[declare_target]
impl PartialEq for Keyed {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

#[declare_target]
impl PartialOrd for Keyed {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.key.partial_cmp(&other.key).filter(|_| self.extra >= 0)
    }
}

#[declare_target]
impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

#[declare_target]
impl Mul<Point> for f32 {
    type Output = Point;
    fn mul(self, point: Point) -> Point {
        Point(self * point.0, self * point.1)
    }
}

#[declare_target]
impl Neg for Point {
    type Output = Self;
    fn neg(self) -> Self {
        -1.0 * self
    }
}

#[declare_target]
impl AddAssign for Point {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[declare_target]
impl From<f32> for Point {
    fn from(both: f32) -> Self {
        Self(both, both)
    }
}

#[declare_target]
impl Index<usize> for Point {
    type Output = f32;
    fn index(&self, axis: usize) -> &f32 {
        if axis == 0 { &self.0 } else { &self.1 }
    }
}

#[declare_target]
impl IndexMut<usize> for Point {
    fn index_mut(&mut self, axis: usize) -> &mut f32 {
        if axis == 0 { &mut self.0 } else { &mut self.1 }
    }
}

#[declare_target]
trait Aging {
    fn age_mut(&mut self) -> &mut i8;

    fn grow<const YEARS: i8>(&mut self) {
        *self.age_mut() += YEARS;
    }
}

#[declare_target]
impl Aging for Cell {
    fn age_mut(&mut self) -> &mut i8 {
        &mut self.age
    }
}

#[declare_target]
impl Cell {
    fn new(mass: f64) -> Self {
        Self { mass, ..Self::default() }
    }

    fn melted(mut self) -> Self {
        self.phase = match self.phase {
            Phase::Solid => Phase::Liquid,
            Phase::Liquid | Phase::Gas => Phase::Gas,
        };
        self
    }
}

fn cells() -> Vec<Cell> {
    let cell = |(phase, age)| {
        let corners = [Point(age as f32, 1.5), Point(-2.0, 0.25)];
        Cell { alive: age > 0, mass: f64::from(age) / 3.0, age, phase, corners }
    };
    pairs(&[Phase::Solid, Phase::Liquid, Phase::Gas], &[-7, 0, 126]).into_iter().map(cell).collect()
}

#[scenario]
fn structs_and_enums() {
    each_agrees!(pairs(&cells(), &[0, 1]), |(mut cell, age): (Cell, i8)| -> Cell {
        [
            cell.melted(),
            [cell].map(Cell::melted)[0],
            Cell::new(cell.mass * 2.0),
            Cell { alive: !cell.alive, age: cell.phase as i8, ..cell },
            {
                cell.grow::<2>();
                cell
            },
            {
                let Cell { corners: [Point(x, _), second], age, .. } = &mut cell;
                *x += second.1 + *age as f32;
                cell
            },
            Cell { alive: cell == cell.melted() && cell.phase != Phase::Solid, ..cell },
            {
                assert_ne!(cell, Cell { age, ..cell });
                cell
            },
        ]
    });
}

#[scenario]
fn operators() {
    each_agrees!(pairs(&[Point(1.5, -2.0), Point(0.0, 7.0)], &[0, 1]), |(mut p, k): (
        Point,
        usize
    )|
     -> Point {
        [
            p + 2.0 * -p,
            {
                p += Point::from(3.0);
                p += 0.5.into();
                p
            },
            {
                p[k] += p[1 - k];
                p
            },
        ]
    });
    each_agrees!(pairs(&[-1, 0, 1], &[-1, 0, 1]), |(a, b): (i32, i32)| -> [bool; 4] {
        [{
            let (x, y) = (Keyed { key: a, extra: b }, Keyed { key: b, extra: 9 });
            [x == y, (x, 1) != (y, 1), x < y, x >= y]
        }]
    });
}

#[derive(DeviceView)]
struct Mesh {
    #[omp(skip)]
    name: String,
    starts: Vec<u32>,
    weights: Vec<f32>,
    scale: f32,
}

#[declare_target]
impl Mesh {
    fn row(&self, row: usize) -> &[f32] {
        &self.weights[self.starts[row] as usize..self.starts[row + 1] as usize]
    }
}

/// Too large to be passed in a launch's arguments.
#[derive(Clone, Copy, DeviceCopy)]
struct Table {
    offset: i16,
    entries: [f64; 20],
}

#[scenario]
fn captures() {
    #[target]
    fn gather(out: &mut [f64], mesh: &Mesh, table: Table, cell: Cell, extra: (Option<i8>, &[u8])) {
        #[parallel_for]
        for i in 0..out.len() {
            let row = mesh.row(i).iter().sum::<f32>() * mesh.scale + cell.corners[i % 2].0;
            let whole = table.offset + i16::from(extra.0.unwrap_or(1)) + i16::from(extra.1[i]);
            out[i] = f64::from(row) + table.entries[7 * i] + cell.mass + f64::from(whole);
        }
    }
    let (starts, weights) = (vec![0, 2, 2, 3], vec![1.0, 2.0, 4.0]);
    let mesh = Mesh { name: "three rows".into(), starts, weights, scale: 0.5 };
    let table = Table { offset: -100, entries: std::array::from_fn(|k| k as f64) };
    let cell = Cell { mass: 0.25, ..cells()[0] };
    let mut out = [0.0; 3];
    gather(&mut out, &mesh, table, cell, (Some(-10), &[0, 200, 1]));
    assert_eq!(out, [-115.25, 95.25, -99.75], "{}", mesh.name);
}
