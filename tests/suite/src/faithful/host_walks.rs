//! Host loops and closures that use much of a present array get and give current values.

use crate::data::{add, assert_copies, sum};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::fmt::Debug;

const LEN: usize = 4096;

struct Grid {
    cells: Vec<u32>,
    width: usize,
    total: u32,
}

impl Grid {
    #[target]
    fn blur(&mut self) {
        for y in 1..self.cells.len() / self.width {
            for x in 1..self.width {
                self.cells[y * self.width + x] += self.cells[y * self.width + x - 1] % 7;
                self.total += self.cells[x] % 3;
            }
        }
    }

    #[target]
    fn trace(&self) -> u32 {
        (0..self.cells.len()).map(|i| self.cells[i] % (i as u32 + 1)).sum()
    }
}

#[target]
fn walk(a: &mut [u32], way: usize) -> u32 {
    let (mut i, mut order) = (0, Vec::from_iter(0..a.len()));
    match way {
        0 => (1..a.len()).for_each(|i| a.swap(i, i / 2)),
        1 => order.sort_by_key(|&i| a[i] % 5),
        2 => {
            for pair in a.chunks_mut(2) {
                pair[0] += pair[1] % 3;
            }
        }
        3 => loop {
            a[i] ^= i as u32;
            i += 1;
            if i == a.len() {
                break;
            }
        },
        4 => {
            let at = |i: usize| a[i] as usize;
            i = order.iter().map(|&i| at(i)).sum();
        }
        5 => {
            let mut set = |i: usize| a[i] = i as u32 % 9;
            (0..LEN - 9).for_each(&mut set);
        }
        6 => {
            for start in (0..a.len()).step_by(1024) {
                let row = &mut a[start..start + 1024];
                for x in 0..row.len() {
                    row[x] += row[0] % 2 + x as u32;
                }
                add(row, 1);
            }
        }
        _ => {
            while i < a.len() {
                a[i] += 1;
                i += 1;
                if i % 2000 == 0 {
                    a[0] = sum(a) % 100;
                }
            }
        }
    }
    (i + order[LEN / 2]) as u32
}

#[case]
fn each_kind_of_loop_on_stale_and_current_arrays() -> impl Debug {
    let mut grid = Grid { cells: (0..LEN as u32).collect(), width: 64, total: 0 };
    let mut seen = Vec::new();
    #[target_data(map(tofrom: grid.cells))]
    for way in 0..8 {
        add(&mut grid.cells, 1);
        seen.extend([walk(&mut grid.cells, way), sum(&grid.cells), walk(&mut grid.cells, way)]);
        add(&mut grid.cells, 1);
        seen.push(grid.trace());
        grid.blur();
        seen.extend([sum(&grid.cells), grid.total]);
    }
    seen
}

#[scenario]
fn a_long_loop_fetches_its_array_once_and_an_edge_moves_alone() {
    let mut values = vec![1; LEN];
    #[target_data(map(tofrom: values))]
    for _ in 0..3 {
        add(&mut values, 1);
        assert_copies(0, 0, || {
            for y in 0..64 {
                values[y * 64] = 0;
            }
        });
        assert_copies(256, 0, || add(&mut values, 1));
        assert_copies(0, 4 * LEN as u64, || _ = walk(&mut values, 3));
    }
}

trait Tally {
    fn tally(&self) -> u32;
    fn double_first(&mut self);
    fn add_on_device(&mut self);
}

impl Tally for [u32] {
    fn tally(&self) -> u32 {
        self.iter().sum()
    }

    fn double_first(&mut self) {
        self[0] *= 2;
    }

    #[target]
    fn add_on_device(&mut self) {
        add(self, 3);
    }
}

#[case]
fn methods_that_are_on_no_list() -> impl Debug {
    let (mut values, mut seen) = (vec![1u32; 4], Vec::new());
    #[target_data(map(tofrom: values))]
    for round in 0..4 {
        values.add_on_device();
        match round {
            0 => seen.extend([values.tally(), values[1..].tally()]),
            1 => values.double_first(),
            2 => values[2..].double_first(),
            _ => seen.push(values.rsplit(|&value| value == 0).next().unwrap().tally()),
        }
        seen.push(sum(&values));
    }
    seen
}

#[scenario]
fn an_unknown_method_of_a_field_is_served_or_refused() {
    let mut grid = Grid { cells: [1; 4].into(), width: 2, total: 0 };
    let outcome = omp::catch(|| {
        #[target_data(map(tofrom: grid.cells))]
        {
            grid.cells.double_first();
            grid.cells.add_on_device();
            grid.cells.add_on_device();
            assert_eq!(sum(&grid.cells), 29);
            grid.cells.tally()
        }
    });
    assert!(outcome.map_or_else(|it| it.to_string().contains("update_host"), |it| it == 29));
}

#[case]
fn borrows_that_reach_closures_or_come_back_from_calls() -> impl Debug {
    fn with<R>(values: &mut [u32], work: impl FnOnce(&mut [u32]) -> R) -> R {
        work(values)
    }
    fn tail(values: &mut [u32]) -> &mut [u32] {
        &mut values[1..]
    }
    fn pairs(values: &[u32]) -> impl Iterator<Item = &[u32]> {
        values.chunks(2)
    }
    let (mut values, mut seen) = (vec![1u32; 4], Vec::new());
    #[target_data(map(tofrom: values))]
    for round in 0..8 {
        add(&mut values, 1);
        let first = |values| *<[u32]>::first(values).unwrap();
        match round {
            0 => seen.push(with(&mut values, |values| values[1])),
            1 => with(&mut values, |values| values[1] += 5),
            2 => seen.push(first(&values)),
            3 => seen.extend(pairs(&values).map(|pair| pair[1])),
            4 => tail(&mut values)[0] += 7,
            5 => seen.push(tail(&mut values).iter().sum()),
            6 => {
                for pair in pairs(&values) {
                    seen.push(pair[0]);
                }
            }
            _ => {
                let last = pairs(&values).last().unwrap();
                seen.push(last[0]);
            }
        }
        seen.push(sum(&values));
    }
    seen
}

#[case]
fn borrows_that_are_stored_converted_or_taken_apart() -> impl Debug {
    fn all(values: &[u32]) -> &[u32] {
        values
    }
    let (mut values, mut seen) = (vec![1u32; 2], Vec::new());
    #[target_data(map(tofrom: values))]
    for round in 0..6 {
        add(&mut values, 1);
        let (mut kept, mut list): (&[u32], Vec<&[u32]>) = (&[0], Vec::new());
        seen.push(match round {
            0 => {
                if kept[0] == 0 {
                    kept = all(&values);
                }
                kept[0].to_string()
            }
            1 => {
                list.push(all(&values));
                list[0][1].to_string()
            }
            2 => format!("{:?}", Vec::from(all(&values))),
            3 => format!("{:?}", [all(&values), kept].concat()),
            4 => {
                let [first, ..] = all(&values) else { unreachable!() };
                first.to_string()
            }
            _ => {
                let shown: &dyn Debug = &values;
                format!("{shown:?}")
            }
        });
    }
    seen
}

#[scenario]
fn rows_of_a_vector_of_vectors_are_served_or_refused() {
    #[target]
    fn ends(rows: &[Vec<u32>]) -> [u32; 2] {
        [rows.iter().map(|row| row[0]).sum(), rows[0].clone()[1]]
    }
    let mut rows = vec![vec![1, 2]; 2];
    let joined = omp::catch(|| {
        #[target_data(map(tofrom: rows[0]))]
        {
            add(&mut rows[0], 1);
            assert_eq!(ends(&rows), [3, 3]);
            rows.concat()
        }
    });
    assert!(
        joined.map_or_else(|it| it.to_string().contains("update_host"), |it| it == [2, 3, 1, 2])
    );
}

#[case]
fn a_moved_vector_is_given_another_in_branches() -> impl Debug {
    let (mut x, mut y, mut sums) = (vec![1u32; 500], vec![2u32; 500], Vec::new());
    #[target_data(map(tofrom: x, y))]
    for step in 0..4 {
        add(&mut x, 1);
        add(&mut y, 1);
        let old = x;
        if step % 2 == 0 {
            x = y;
            y = old;
        } else {
            x = old;
        }
        add(&mut x, 1);
        if step > 1 {
            x = Vec::new();
            sums.push(x.len() as u32);
            x = vec![step; 500];
        }
        sums.push(sum(&x) + sum(&y));
    }
    (sums, x[0], y[0])
}

#[case]
fn fields_of_packed_structs() -> impl Debug {
    #[derive(Clone, Copy, Default)]
    #[repr(C, packed)]
    struct Record {
        tag: u8,
        size: u32,
    }
    #[target]
    fn grow(first: &mut Record, rest: &mut [Record]) -> u32 {
        (first.tag, first.size) = (1, 2);
        first.size += rest[0].size.pow(2);
        for i in 1..rest.len() {
            rest[i].size = rest[i - 1].size + first.size;
            rest[i].size *= u32::from(rest[i].size != first.size) + 1;
        }
        rest[1].size + first.size.trailing_zeros()
    }
    grow(&mut Record::default(), &mut [Record { tag: 0, size: sum(&[1, 2]) }; 2])
}

#[scenario(uses_host)]
fn a_parallel_loop_hands_out_borrows_of_a_stale_slice() {
    #[parallel]
    fn reversed(values: &[u32]) -> Vec<u32> {
        let mut borrows = vec![&0; values.len()];
        #[parallel_for]
        for i in 0..values.len() {
            borrows[i] = &values[values.len() - 1 - i];
        }
        borrows.into_iter().copied().collect()
    }
    let mut values = vec![1, 2, 3];
    #[target_data(map(tofrom: values))]
    {
        add(&mut values, 1);
        assert_eq!(reversed(&values), [4, 3, 2]);
    }
}
