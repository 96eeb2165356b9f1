//! Subscripts that only the race check on the IR can follow. A refusal would run them on the host.

use omp::prelude::*;
use omp_suite_macros::case;
use std::fmt::Debug;

#[declare_target]
fn flat(x: usize, y: usize, width: usize) -> usize {
    y * width + x
}

#[declare_target]
fn unflat(at: usize, width: usize) -> (usize, usize) {
    (at % width, at / width)
}

#[derive(Clone, Copy, DeviceCopy)]
struct Extent {
    x: usize,
    y: usize,
    z: usize,
}

#[declare_target]
impl Extent {
    fn at(&self, x: usize, y: usize, z: usize) -> usize {
        (z * self.y + y) * self.x + x
    }
}

fn ramp(len: usize) -> Vec<usize> {
    (0..len).map(|at| at * at % 13).collect()
}

#[case]
fn helpers_methods_and_closures() -> impl Debug {
    let (mut cells, extent) = (ramp(60), Extent { x: 3, y: 4, z: 5 });
    let mut pairs: Vec<_> = (0..12).map(|at| (at, 0)).collect();
    #[parallel_for]
    for z in 0..extent.z {
        let at = |x, y| extent.at(x, y, z);
        for y in 0..extent.y {
            for x in 0..extent.x {
                cells[at(x, y)] += x;
            }
        }
    }
    #[parallel_for(collapse(2))]
    for y in 0..3 {
        for x in 1..4 {
            pairs[flat(x, y, 4)].1 = pairs[flat(x - 1, y, 4)].0;
        }
    }
    #[teams_distribute]
    for y in 0..10 {
        #[parallel_for]
        for x in 0..6 {
            cells[flat(x, y, 6)] *= y;
        }
    }
    (cells, pairs)
}

#[case]
fn quotients_and_remainders() -> impl Debug {
    let (mut cells, mut rows, w, h) = (ramp(35), [[0; 4]; 3], 7, 5);
    #[parallel_for]
    for i in 0..w * h {
        let (x, y) = unflat(i, w);
        cells[flat(y, x, h)] += i;
    }
    #[parallel_for]
    for i in 0..w * h {
        cells[(i + 3) % (w * h)] += i;
    }
    #[parallel_for]
    for i in 0..(w * h) as i32 {
        cells[(i % w as i32 * h as i32 + i / w as i32) as usize] *= 2;
    }
    #[parallel_for]
    for i in 0..(w - 2) * (h - 2) {
        cells[(i / (w - 2) + 1) * w + i % (w - 2) + 1] *= 3;
    }
    #[parallel_for]
    for i in 0..12 {
        rows[i / 4][i % 4] = i;
    }
    (cells, rows)
}

#[case]
fn a_condition_has_a_remainder() -> Vec<usize> {
    let (mut cells, w, h) = (ramp(35), 7, 5);
    #[parallel_for(collapse(2))]
    for y in 0..h {
        for x in 0..w {
            if x % 3 == 0 {
                cells[flat(x, y, w)] += y;
            }
        }
    }
    cells
}

#[case]
fn three_axes_in_one_counter() -> Vec<usize> {
    let (mut cells, n) = (ramp(60), Extent { x: 3, y: 4, z: 5 });
    #[parallel_for]
    for i in 0..cells.len() {
        let (x, y, z) = (i % n.x, i / n.x % n.y, i / (n.x * n.y));
        cells[(x * n.y + y) * n.z + z] += i;
    }
    #[parallel_for]
    for i in 0..cells.len() {
        let (rest, z) = unflat(i, n.x * n.y);
        cells[n.at(rest % n.x, rest / n.x, z)] *= 2;
    }
    cells
}

#[case]
fn butterflies_by_shift_and_mask() -> Vec<usize> {
    let mut values = ramp(32);
    for stage in 0..5u32 {
        let half = 1 << stage;
        #[parallel_for]
        for pair in 0..values.len() / 2 {
            let top = ((pair >> stage) << (stage + 1)) + (pair & (half - 1));
            (values[top], values[top + half]) = (values[top] + values[top + half], values[top] ^ 5);
        }
    }
    values
}

#[case]
fn triangles() -> impl Debug {
    let (mut packed, mut square, n) = (ramp(15), ramp(25), 5);
    #[parallel_for(collapse(2))]
    for i in 0..n {
        for j in 0..=i {
            packed[i * (i + 1) / 2 + j] += 10 * i + j;
        }
    }
    #[parallel_for(collapse(2))]
    for i in 0..n {
        for j in i..n {
            let value = square[i * n + j] + j;
            square[i * n + j] = value;
            square[j * n + i] = value * 2;
        }
    }
    #[parallel_for]
    for i in 0..n {
        for j in 0..i {
            square.swap(i * n + j, j * n + i);
        }
    }
    (packed, square)
}

#[case]
fn the_columns_of_a_triangle() -> Vec<usize> {
    let (mut square, n) = (ramp(25), 5);
    #[parallel_for]
    for x in 0..n {
        for y in x..n {
            square[flat(x, y, n)] += 10 * x + y;
        }
    }
    square
}

#[case]
fn segments() -> Vec<usize> {
    let (mut values, starts, narrow) = (ramp(10), [0, 3, 3, 7, 10], vec![0u32, 2, 2, 9]);
    #[parallel_for]
    for row in 0..4 {
        for at in starts[row]..starts[row + 1] {
            values[at] += row;
        }
    }
    #[parallel_for]
    for row in 1..narrow.len() {
        let (start, end) = (narrow[row - 1] as usize, narrow[row] as usize);
        let sum: usize = values[start..end].iter().sum();
        values[start..end].iter_mut().for_each(|value| *value += sum);
    }
    #[parallel_for]
    for bounds in starts.windows(2) {
        values[bounds[0]..bounds[1]].reverse();
    }
    values
}

#[case]
fn segments_whose_starts_are_on_the_device() -> Vec<usize> {
    let (mut starts, mut values, mut total) = (vec![9, 8, 7, 6, 5], vec![0; 10], 0);
    #[target_data(map(tofrom: starts))]
    {
        #[parallel_for(scan(+: total))]
        for row in 0..5 {
            total += row;
            starts[row] = total;
        }
        #[parallel_for]
        for row in 0..4 {
            values[starts[row]..starts[row + 1]].fill(row);
        }
    }
    values
}

const WIDTH: usize = 4;
const SHIFTS: [usize; 2] = [0, 3];

#[case]
fn constants_in_subscripts() -> Vec<usize> {
    let mut cells = ramp(40);
    #[parallel_for(collapse(2))]
    for y in 0..10 {
        for x in 0..WIDTH {
            cells[flat(x, y, WIDTH)] += x;
        }
    }
    cells
}

#[case(uses_host)]
fn constants_and_queries_hide_no_race() -> Vec<usize> {
    let (mut cells, launches) = (ramp(40), || omp::default_device().stats().launches);
    let before = launches();
    #[parallel_for]
    for i in 0..30 {
        cells[i + WIDTH] = cells[i] + 1;
    }
    #[parallel_for]
    for i in 0..30 {
        cells[flat(i, SHIFTS[1], 1)] = cells[i] + 1;
    }
    #[parallel_for]
    for i in 0..30 {
        cells[flat(i, omp::team_num(), 1)] += cells[i];
    }
    assert!(omp::default_device().is_host() || launches() == before);
    #[parallel_for]
    for cell in &mut cells {
        *cell += 1;
    }
    cells
}

#[case]
fn rows_by_two_subscripts() -> impl Debug {
    let (mut cells, mut source, w) = (ramp(20), ramp(9), 4);
    source[0] = 5;
    #[parallel_for]
    for y in 0..5 {
        cells[y * w..][..w].reverse();
        cells[y * w..][1..=2].copy_from_slice(&source[y..][..2]);
        for x in 0..w {
            cells[y * w..][x] += source[y..][x];
        }
    }
    cells
}

#[case(panics)]
fn a_second_subscript_out_of_range() -> Vec<usize> {
    let (mut cells, w) = (ramp(11), 4);
    #[parallel_for]
    for y in 0..3 {
        cells[y * w..][..w].fill(y);
    }
    cells
}

#[case]
fn positions_from_enumerate() -> Vec<usize> {
    let (mut cells, source, w) = (ramp(20), ramp(30), 4);
    #[parallel_for]
    for y in 0..5 {
        for (x, (a, b)) in source[y..y + w].iter().zip(&source[7..]).enumerate().skip(1) {
            cells[y * w + x] += a * b;
        }
        for (x, pair) in source[..2 * w].chunks(2).enumerate() {
            cells[y * w + x] += pair[1];
        }
    }
    cells
}

#[case]
fn positions_in_a_segment() -> Vec<usize> {
    let (mut cells, source, starts) = (ramp(12), ramp(12), vec![0, 3, 3, 8, 12]);
    #[parallel_for]
    for row in 0..4 {
        let (start, end) = (starts[row], starts[row + 1]);
        for offset in 0..end - start {
            cells[start + offset] += offset;
        }
    }
    #[parallel_for]
    for row in 0..4 {
        let (start, end) = (starts[row], starts[row + 1]);
        for (offset, value) in source[start..end].iter().enumerate() {
            cells[start + offset] *= value + row;
        }
    }
    cells
}

#[case]
fn segments_in_any_order() -> Vec<usize> {
    let (mut cells, starts) = (ramp(12), vec![0, 3, 3, 8, 9, 12]);
    #[parallel_for]
    for row in (0..5).rev() {
        for at in (starts[row]..starts[row + 1]).rev() {
            cells[at] += row;
        }
    }
    #[parallel_for]
    for row in (0..5).step_by(2) {
        cells[starts[row]..starts[row + 1]].reverse();
    }
    cells
}

#[case]
fn a_packed_triangle_in_32_bits() -> Vec<u32> {
    let mut cells = vec![0; 21];
    #[parallel_for(collapse(2))]
    for i in 0..6u32 {
        for j in 0..=i {
            cells[(i * (i + 1) / 2 + j) as usize] = 10 * i + j;
        }
    }
    cells
}

#[derive(Clone, Copy, DeviceCopy)]
struct Segment {
    start: usize,
    end: usize,
    weight: u8,
}

#[case]
fn segments_with_two_bounds_each() -> Vec<usize> {
    let segments = [(0, 2, 9), (3, 7, 1), (7, 7, 5), (8, 10, 0)];
    let segments = segments.map(|(start, end, weight)| Segment { start, end, weight }).to_vec();
    let mut cells = ramp(10);
    #[parallel_for]
    for segment in &segments {
        for at in segment.start..segment.end {
            cells[at] += usize::from(segment.weight);
        }
    }
    cells
}
