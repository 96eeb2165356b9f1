//! A host statement that names a present array gets and gives current values.

use crate::data::{add, assert_copies, sum};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::fmt::{Debug, Write};
use std::mem;

#[scenario]
fn only_what_is_needed_moves() {
    let mut values = vec![1; 1000];
    #[target_data(map(tofrom: values))]
    {
        assert_copies(0, 0, || add(&mut values, 1));
        assert_copies(0, 0, || assert_eq!(values.len(), 1000));
        assert_copies(0, 4, || assert_eq!([values[3], values[3]], [2, 2]));
        assert_copies(0, 0, || values[5] = 7);
        assert_copies(0, 4, || values[6] += 1);
        assert_copies(0, 0, || values[10..20].fill(0));
        assert_copies(0, 8, || assert_eq!(values[30..32].to_vec(), [2, 2]));
        assert_copies(48, 0, || assert_eq!(sum(&values), 1986));
        assert_copies(0, 0, || {
            let (low, high) = values.split_at_mut(500);
            for part in high.chunks_mut(250) {
                add(part, sum(low) / 500);
            }
        });
        for value in &mut values[..2] {
            *value = 0;
        }
        add(&mut values, 1);
        assert_copies(0, 0, || add(values.as_mut_slice(), 1));
    }
    assert_eq!([values[0], values[5], values[6], values[10], values[999]], [2, 9, 5, 2, 5]);
}

#[case]
fn reads_of_every_kind() -> impl Debug {
    macro_rules! second {
        ($array:expr) => {
            $array[1]
        };
    }
    let (mut vector, mut array, mut seen) = (vec![1u32, 2, 3], [4u32, 5, 6], String::new());
    #[target_data(map(tofrom: vector, array))]
    for round in 0..12 {
        add(&mut vector, 1);
        add(&mut array, 2);
        let copy = match round {
            0 => vector.clone(),
            1 => Vec::from(array),
            2 => vector.iter().zip(&array).map(|(a, b)| a * b).collect(),
            3 => [&vector[..], &array[..]].concat(),
            4 => vec![second!(vector); usize::from(vector != array)],
            5 => array.into_iter().chain(vector.last().copied()).collect(),
            6 => array.map(|value| value + vector[0].pow(2)).into(),
            7 => [&vector, &vector].iter().map(|it| it[0]).collect(),
            8 => match array {
                [first, .., last] if first < vector[2] => vec![first, last],
                [_, rest @ ..] => rest.into(),
            },
            9 => {
                let (kept, show) = (&vector[1..], |i: usize| vector[i]);
                writeln!(seen, "{vector:?} {array:?} {}", matches!(array[0], 24)).unwrap();
                vec![kept[0], show(0), kept[1]]
            }
            10 => std::thread::scope(|scope| scope.spawn(|| vector.to_vec()).join().unwrap()),
            _ => {
                let (was, mut all) = (array, Vec::new());
                for value in &vector {
                    all.push(value + was[0]);
                }
                all
            }
        };
        seen += &format!("{copy:?}\n");
    }
    seen
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Body {
    mass: u32,
    place: [u32; 2],
}

impl Body {
    fn absorb(&mut self, mass: u32) {
        self.mass += mass;
    }

    fn distance(&self, other: &Self) -> u32 {
        self.place[0].abs_diff(other.place[1])
    }
}

#[case]
fn writes_of_every_kind() -> impl Debug {
    macro_rules! bump {
        ($place:expr) => {
            $place += 1
        };
    }
    #[target]
    fn run(values: &mut [u32], bodies: &mut [Body]) -> Option<Vec<u32>> {
        #[target_data(map(tofrom: values, bodies))]
        for round in 0.. {
            add(values, round);
            #[parallel_for]
            for (body, value) in bodies.iter_mut().zip(values.iter()) {
                *body = Body { mass: body.mass + *value, place: [body.place[1] + 1, *value] };
            }
            match round {
                0 => values[values.len() - 1] = values[0],
                1 => values.swap(0, values.len() - 1),
                2 => values.fill(values[1]),
                3 => values[1] *= values[2],
                4 => values.sort_by_key(|&value| u32::MAX - value),
                5 => (values[0], bodies[1].mass) = (bodies[0].place[1], values[0]),
                6 => bodies[bodies.len() - 1].absorb(bodies[0].mass),
                7 => {
                    for body in bodies.iter() {
                        values[0] += bodies[0].distance(body);
                    }
                }
                8 => bump!(values[2]),
                9 => mem::swap(&mut values[0], &mut bodies[0].place[0]),
                10 => add(&mut bodies[1].place, 3),
                11 => {
                    let Body { ref mut mass, .. } = bodies[0];
                    *mass += *values.first()?;
                }
                12 => {
                    let rest = values.split_first_mut()?.1;
                    rest[0] += 1;
                    add(rest, 5);
                    rest[1] += rest[0];
                }
                #[cfg(false)]
                13 => values[0] = missing,
                _ => return Some(values.to_vec()),
            }
        }
        None
    }
    let (mut values, mut bodies) = ([1, 2, 3], [Body { mass: 1, place: [2, 3] }; 2]);
    (run(&mut values, &mut bodies), values, bodies)
}

#[case]
fn in_a_callee_of_the_region() -> impl Debug {
    #[derive(Clone, Debug)]
    struct Model {
        cells: Vec<u32>,
    }
    impl Model {
        #[target]
        fn step(&mut self) -> u32 {
            add(&mut self.cells, 1);
            self.cells[0] = self.cells[1] * 2;
            peek(&self.cells) + self.cells.iter().sum::<u32>()
        }

        #[target]
        fn run(&mut self) -> impl Debug + use<> {
            #[target_data(map(tofrom: self.cells))]
            {
                let steps = [self.step(), self.step()];
                add(&mut self.cells, 1);
                (steps, format!("{self:?}"))
            }
        }
    }
    #[target]
    fn peek(cells: &[u32]) -> u32 {
        #[target_data(map(to: cells))]
        {
            cells[2] + cells.iter().max().unwrap()
        }
    }
    Model { cells: vec![1, 2, 3] }.run()
}

#[case]
fn arrays_are_swapped_replaced_and_resized() -> impl Debug {
    let (mut a, mut b, mut x, mut y) = ([1u32; 3], [0u32; 3], vec![1u32; 500], vec![2u32; 500]);
    let mut sums = Vec::new();
    #[target_data(map(tofrom: a, b, x, y))]
    for step in 0..8 {
        #[parallel_for]
        for i in 0..3 {
            b[i] = 2 * a[i] + x[i];
            y[i] += b[i];
        }
        add(&mut x, 1);
        match step {
            0 => mem::swap(&mut a, &mut b),
            1 => (a, b, x, y) = (b, a, y, x),
            2 => {
                let old = x;
                (x, a) = (y, b);
                y = old;
            }
            3 => y.push(x[0]),
            4 => sums.push(mem::replace(&mut a, [7; 3])[0]),
            _ => x = vec![step; 500],
        }
        sums.push(sum(&x) + sum(&y));
    }
    (sums, a, b, x[0], y[0], y.len())
}

#[case]
fn a_callee_swaps_in_a_vector_of_its_own() -> impl Debug {
    #[target]
    fn step(cells: &mut Vec<u32>) {
        let mut next = cells.clone();
        add(&mut next, sum(cells) % 7 + 1);
        mem::swap(cells, &mut next);
    }
    let mut cells = vec![1; 500];
    #[target_data(map(tofrom: cells))]
    for _ in 0..4 {
        add(&mut cells, 1);
        step(&mut cells);
    }
    cells[0]
}

#[scenario]
fn a_plain_function_that_replaces_a_vector_is_caught_before_its_address_is_used_again() {
    fn refill(cells: &mut Vec<u32>, value: u32) {
        *cells = vec![value; 500];
    }
    let (mut cells, mut sums) = (vec![0; 500], Vec::new());
    let outcome = omp::catch(|| {
        #[target_data(map(to: cells))]
        for step in 1..5 {
            refill(&mut cells, step);
            sums.push(sum(&cells));
        }
    });
    assert!([500, 1000, 1500, 2000].starts_with(&sums), "{sums:?}");
    assert!(outcome.map_or_else(|it| it.to_string().contains("`cells`"), |()| sums.len() == 4));
    add(&mut cells, 1);
}

#[case]
fn a_struct_is_copied_and_replaced_with_its_mapped_field() -> impl Debug {
    #[derive(Clone, Copy, Debug)]
    #[allow(dead_code)]
    struct Named {
        name: &'static str,
        cells: [u32; 3],
    }
    #[target]
    fn cells_of(named: &Named) -> [u32; 3] {
        named.cells
    }
    let (mut one, mut other) =
        (Named { name: "one", cells: [1; 3] }, Named { name: "other", cells: [5; 3] });
    let mut seen = Vec::new();
    #[target_data(map(tofrom: one.cells))]
    for step in 0..4 {
        add(&mut one.cells, 1);
        match step {
            0 => seen.push(one),
            1 => mem::swap(&mut one, &mut other),
            2 => other.cells = cells_of(&one),
            _ => one = seen[0],
        }
    }
    (one, other, seen)
}

#[case]
fn methods_of_an_ndarray() -> impl Debug {
    let (mut grid, mut seen) = (ndarray::Array2::<u32>::zeros((2, 3)), Vec::new());
    #[target_data(map(tofrom: grid))]
    for step in 0..5 {
        #[parallel_for]
        for y in 0..2 {
            grid[[y, 1]] += step + 1;
        }
        match step {
            0 => seen.push(grid.sum() + grid[[1, 1]].pow(2)),
            1 => grid.row_mut(0).fill(9),
            2 => grid.mapv_inplace(|value| value * 2),
            3 => grid[[0, 1]] += 1,
            _ => seen.extend(grid.iter()),
        }
    }
    (grid.into_raw_vec_and_offset(), seen)
}

#[case]
fn through_borrows_that_a_call_gives_back() -> impl Debug {
    fn halves(values: &mut [u32]) -> (&mut [u32], &mut [u32]) {
        values.split_at_mut(values.len() / 2)
    }
    let mut values = [1, 2, 3, 4];
    #[target_data(map(tofrom: values))]
    {
        let (low, high) = halves(&mut values);
        add(low, 1);
        high[0] += low[0];
        add(high, 1);
    }
    values
}

/// Each of these has a name or a shape that a present array could have.
#[case]
fn other_types_are_left_as_they_are() -> impl Debug {
    use std::collections::HashMap;
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    #[derive(Default)]
    struct Shelf<'a> {
        names: HashMap<u32, String>,
        parts: Vec<&'a mut [u32]>,
        flag: AtomicU32,
    }
    impl Shelf<'_> {
        #[target]
        fn tidy(&mut self, words: &mut Vec<String>, flags: &[AtomicU32]) -> Option<&String> {
            add(self.parts[0], self.flag.swap(1, Relaxed) + flags[0].swap(2, Relaxed) + 1);
            self.parts[0][1] += 1;
            self.names.insert(1, words[0].to_uppercase());
            let (one, same) = (self.names.get(&1)?, self.names.get(&1)?);
            words[0].push_str(&self.names[&1]);
            words.push(one.clone() + same);
            #[allow(clippy::ptr_arg)]
            words.retain(|word| word != "x");
            self.names.get(&1)
        }
    }
    let (mut part, mut words) = ([1, 2], vec![String::from("a")]);
    let mut shelf = Shelf { parts: vec![&mut part], ..Shelf::default() };
    let name = shelf.tidy(&mut words, &[AtomicU32::new(3)]).cloned();
    (name, words, part)
}
