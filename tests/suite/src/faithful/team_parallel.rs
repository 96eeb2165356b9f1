//! Inner loops whose iterations are seen to be apart, so that a device warns of no race.

use omp::prelude::*;
use omp_suite_macros::case;
use std::hint::black_box;

fn numbers(count: u32) -> Vec<u32> {
    (0..count).map(|it| it * it % 97).collect()
}

#[case]
fn many_stores_next_to_each_other_and_in_planes() -> Vec<u32> {
    let (n, mut cells) = (black_box(20), numbers(2 * 200));
    #[teams_distribute]
    for block in cells.chunks_mut(200) {
        #[parallel_for]
        for t in 0..20 {
            (block[t * 7], block[t * 7 + 2], block[t * 7 + 4], block[t * 7 + 6]) = (1, 2, 3, 4);
        }
        #[parallel_for]
        for t in 0..n {
            block[t] += block[t + 9 * n];
            block[t + n] += 1;
            block[t + 2 * n] += 2;
            block[t + 3 * n] += 3;
            block[t + 5 * n] += 5;
            block[t + 8 * n] += block[t + 4 * n];
        }
    }
    cells
}

#[case]
fn rows_with_any_index_inside() -> Vec<u32> {
    let (width, mut cells) = (black_box(7), numbers(2 * 100));
    #[teams_distribute]
    for block in cells.chunks_mut(100) {
        #[parallel_for]
        for row in block.chunks_mut(width) {
            let pick = row[0] as usize % row.len();
            row[pick..].reverse();
            if let Some(cell) = row.get_mut(pick + 1) {
                *cell += 1;
            }
        }
        #[parallel_for]
        for t in -20..20i16 {
            block[(t + 20) as usize] += 1;
        }
        #[parallel_for]
        for t in 0..10u32 {
            for k in (t as usize * width..(t as usize + 1) * width).step_by(2) {
                block[k] += t;
            }
        }
    }
    cells
}

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Node {
    weight: [u32; 2],
    total: u64,
}

#[case]
fn other_fields_colours_and_an_elimination() -> (Vec<Node>, Vec<u32>) {
    let node = |it| Node { weight: [it, it / 2], total: 0 };
    let mut nodes: Vec<_> = numbers(60).into_iter().map(node).collect();
    let (n, mut cells) = (black_box(6), numbers(2 * 36));
    #[teams_distribute]
    for (nodes, matrix) in nodes.chunks_mut(30).zip(cells.chunks_mut(36)) {
        #[parallel_for]
        for t in 0..30 {
            let other = nodes[t].weight[0] as usize % 30;
            nodes[t].total = nodes[other].weight[t % 2].into();
        }
        #[parallel_for]
        for t in (1..35).step_by(2) {
            matrix[t] = matrix[t - 1] ^ matrix[t + 1];
        }
        for k in 0..n {
            #[parallel_for(collapse(2))]
            for i in k + 1..n {
                for j in k + 1..n {
                    matrix[i * n + j] ^= matrix[i * n + k] & matrix[k * n + j];
                }
            }
        }
    }
    (nodes, cells)
}

#[case(panics)]
fn a_panic_at_an_inner_total_is_on_its_line() -> [u32; 8] {
    let mut out = [1; 8];
    #[teams_distribute]
    for part in out.chunks_mut(4) {
        let mut total = 0;
        #[parallel_for(scan(+: total))]
        for k in 0..4 {
            part[k] = 8 / total;
            total += 1;
        }
    }
    out
}
