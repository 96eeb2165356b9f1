//! What a plain accessor returns has current values, however the function goes on to use it.

use crate::data::{add, assert_refused_if_stale};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::fmt::Debug;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Particle {
    x: u32,
    speed: [u32; 2],
}

impl Particle {
    fn kick(&mut self) {
        self.x += self.speed[0];
    }

    fn energy(&self) -> u32 {
        self.x * self.speed[1]
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Grid {
    cells: Vec<u32>,
    table: [u32; 3],
}

impl Index<(usize, usize)> for Grid {
    type Output = u32;

    fn index(&self, (y, x): (usize, usize)) -> &u32 {
        &self.cells[2 * y + x]
    }
}

impl IndexMut<(usize, usize)> for Grid {
    fn index_mut(&mut self, (y, x): (usize, usize)) -> &mut u32 {
        &mut self.cells[2 * y + x]
    }
}

struct World {
    particles: Vec<Particle>,
    grid: Grid,
}

impl World {
    fn new() -> Self {
        let grid = Grid { cells: vec![1; 4], table: [1; 3] };
        Self { particles: vec![Particle { x: 1, speed: [2, 3] }; 3], grid }
    }

    fn particles(&self) -> &[Particle] {
        &self.particles
    }

    fn at(&self, i: usize) -> &Particle {
        &self.particles[i]
    }

    fn at_mut(&mut self, i: usize) -> &mut Particle {
        &mut self.particles[i]
    }

    fn find(&mut self, i: usize) -> Option<&mut Particle> {
        self.particles.get_mut(i)
    }

    fn x(&self, i: usize) -> &u32 {
        &self.particles[i].x
    }

    fn ends(&mut self) -> (&mut Particle, &mut Particle) {
        let [first, .., last] = &mut self.particles[..] else { unreachable!() };
        (first, last)
    }

    fn even(&self) -> impl Iterator<Item = &Particle> {
        self.particles.iter().step_by(2)
    }

    fn even_mut(&mut self) -> impl Iterator<Item = &mut Particle> {
        self.particles.iter_mut().step_by(2)
    }

    fn each(&mut self, work: impl FnMut(&mut Particle)) {
        self.particles.iter_mut().for_each(work);
    }

    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn grid_mut(&mut self) -> &mut Grid {
        &mut self.grid
    }

    fn cells_mut(&mut self) -> &mut Vec<u32> {
        &mut self.grid.cells
    }

    #[target]
    fn step(&mut self) {
        #[parallel_for]
        for particle in self.particles.iter_mut() {
            particle.x += 1;
            particle.speed[0] += 1;
        }
        add(&mut self.grid.cells, 1);
        add(&mut self.grid.table, 1);
    }

    #[target]
    fn read(&mut self, round: u32) -> u32 {
        let mut sum = 0;
        match round {
            0 => sum = self.at(0).energy() + self.x(1),
            1 => {
                let (particle, x) = (self.at(1), self.x(2));
                sum = particle.energy() + particle.x + x;
            }
            2 => {
                for particle in self.even() {
                    sum += particle.x + particle.energy();
                }
            }
            3 => {
                for (i, &Particle { x, .. }) in self.even().enumerate() {
                    sum += x << i;
                }
            }
            4 => sum = self.even().map(|it| it.x).sum(),
            5 => sum = self.even().filter(|it| it.x > 3).map(|&it| it.energy()).sum(),
            6 => {
                for particle in self.particles() {
                    sum += particle.x;
                }
            }
            7 => sum = format!("{:?}", self.at(0)).bytes().map(u32::from).sum(),
            8 => sum = self.grid()[(1, 0)] + self.grid().table.iter().sum::<u32>(),
            9 => {
                let table = self.grid().table;
                sum = table[0];
            }
            10 => sum = u32::from(self.grid().cells == [12; 4]) + u32::from(*self.x(0) > 5),
            _ => {
                let mut even = self.even().enumerate();
                while let Some((i, particle)) = even.next() {
                    sum += particle.x << i;
                    even.next();
                }
            }
        }
        sum
    }

    #[target]
    fn write(&mut self, round: u32) {
        match round {
            0 => self.at_mut(0).kick(),
            1 => {
                let (first, last) = self.ends();
                first.kick();
                last.x += first.x;
            }
            2 => {
                for particle in self.even_mut() {
                    particle.kick();
                }
            }
            3 => self.even_mut().for_each(|it| it.x *= 2),
            4 => self.each(|it| it.kick()),
            5 => match self.find(1) {
                Some(particle) if particle.x > 3 => particle.x = 0,
                _ => {}
            },
            6 => self.grid_mut()[(0, 1)] += 5,
            7 => self.grid_mut()[(1, 1)] = 5,
            8 => self.grid_mut().table = [7, 8, 9],
            9 => {
                let last = self.cells_mut().pop().unwrap();
                self.cells_mut().push(2 * last);
            }
            _ => {}
        }
    }

    #[target]
    fn shorten(&mut self) -> Option<u32> {
        self.grid_mut().cells.pop()
    }
}

#[case]
fn results_are_read_and_written() -> impl Debug {
    let (mut world, mut seen) = (World::new(), Vec::new());
    #[target_data(map(tofrom: world.particles, world.grid.cells, world.grid.table))]
    {
        for round in 0..12 {
            world.step();
            seen.push(world.read(round));
        }
        for round in 0..11 {
            world.step();
            world.write(round);
        }
    }
    #[target_data(map(tofrom: world.grid.cells))]
    {
        world.step();
        seen.extend(world.shorten());
    }
    (seen, world.particles, world.grid)
}

struct Owner(Mapped<u32>);

impl Owner {
    fn new() -> Self {
        Self(Mapped::to(vec![1; 2]))
    }

    fn cells(&mut self) -> &mut [u32] {
        self.0.device_mut()
    }
}

#[scenario]
fn a_local_struct_hands_out_its_mapped_vector() {
    let mut owner = Owner::new();
    add(owner.cells(), 1);
    owner.cells()[0] += 1;
    add(owner.cells(), 1);
    assert_eq!(owner.cells(), [4, 3]);
}

#[target]
fn copy_of(grid: &Grid) -> Grid {
    grid.clone()
}

#[target]
fn describe(grid: Option<&Grid>) -> String {
    format!("{grid:?}")
}

#[parallel]
fn first_cells(grids: &[Grid], out: &mut [u32]) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = grids[i].cells[0];
    }
}

#[parallel]
fn first_column(grid: &Grid, out: &mut [u32]) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = grid[(i, 0)];
    }
}

#[parallel]
fn from_rows(rows: &[Vec<u32>], other: &Option<&Vec<u32>>, out: &mut [u32]) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = rows[0][i] + other.unwrap()[i];
    }
}

fn from_row(row: &Vec<u32>, out: &mut [u32]) {
    from_rows(std::slice::from_ref(row), &Some(row), out);
}

#[scenario(uses_host)]
fn a_struct_that_is_no_device_type_is_refused_while_it_is_stale() {
    let (mut grids, mut out) = ([World::new().grid], [0]);
    #[target_data(map(tofrom: grids[0].cells))]
    {
        add(&mut grids[0].cells, 1);
        assert_refused_if_stale(|| copy_of(&grids[0]));
        assert_refused_if_stale(|| describe(grids.first()));
        assert_refused_if_stale(|| first_cells(&grids, &mut out));
        assert_refused_if_stale(|| first_column(&grids[0], &mut out));
        from_row(&grids[0].cells, &mut out);
        assert_eq!(out, [4]);
        update_host(&mut grids[0].cells);
        first_cells(&grids, &mut out);
        assert_eq!((copy_of(&grids[0]).cells, out), (vec![2; 4], [2]));
    }
}

#[target]
fn describe_start(grid: &mut Grid) -> String {
    add(&mut grid.table[2..], 1);
    format!("{:?}", &grid.table[..2])
}

#[case]
fn a_current_part_of_a_stale_field_is_not_refused() -> String {
    let mut grid = Grid { cells: Vec::new(), table: [1; 3] };
    #[target_data(map(tofrom: grid.table))]
    {
        describe_start(&mut grid)
    }
}

impl World {
    #[parallel]
    fn positions(&self, out: &mut [u32]) {
        #[parallel_for]
        for i in 0..out.len() {
            let particle = self.at(i);
            out[i] = self.particles()[i].x + particle.x;
        }
    }
}

#[case(uses_host)]
fn a_parallel_loop_calls_accessors() -> [u32; 3] {
    let (mut world, mut out) = (World::new(), [0; 3]);
    #[target_data(map(tofrom: world.particles))]
    {
        world.step();
        world.positions(&mut out);
    }
    out
}
