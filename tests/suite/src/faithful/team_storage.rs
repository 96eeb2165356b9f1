//! A team shares the storage that its inner loops write, however they reach it.

use omp::prelude::*;
use omp_suite_macros::case;

#[case]
fn tiles_that_are_swapped_by_reference() -> [u32; 80] {
    let mut out = [0; 80];
    #[teams_distribute]
    for block in out.chunks_mut(40) {
        let (mut a, mut b) = ([1u32; 40], [0; 40]);
        let (mut old, mut new) = (&mut a, &mut b);
        for round in 0..3 {
            #[parallel_for]
            for t in 0..40 {
                new[t] = old[39 - t] + t as u32;
            }
            if round == 1 {
                std::mem::swap(&mut old, &mut new);
            } else {
                (old, new) = (new, old);
            }
        }
        block.copy_from_slice(old);
    }
    out
}

#[derive(Clone, Copy, DeviceCopy)]
struct Bin {
    hits: u64,
    cells: [u16; 70],
}

#[declare_target]
fn cells_of(bin: &mut Bin) -> &mut [u16] {
    &mut bin.cells
}

#[case]
fn temporaries_fields_and_the_locals_of_patterns() -> [u64; 2] {
    let mut sums = [0; 2];
    #[teams_distribute]
    for team in 0..2 {
        let tile = &mut [[7u8; 3]; 70];
        let [mut first, mut second] = [Bin { hits: 1, cells: [2; 70] }; 2];
        let cells = cells_of(if team == 0 { &mut first } else { &mut second });
        #[parallel_for]
        for t in 0..70 {
            tile[t][team] = t as u8;
            cells[t] += t as u16;
        }
        #[parallel_for]
        for t in 0..70 {
            #[atomic]
            first.hits += u64::from(tile[69 - t][0]) * u64::from(second.cells[t]);
        }
        sums[team] = first.hits + u64::from(first.cells[69]);
    }
    sums
}

#[case]
fn options_that_an_inner_loop_replaces() -> [u32; 2] {
    let (values, mut out) = ([3u32, 5, 8, 13], [0; 2]);
    #[teams_distribute]
    for team in 0..2 {
        let mut found = [None; 4];
        #[parallel_for]
        for t in 0..4 {
            found[t] = (t != team).then(|| values[t]);
        }
        let mut sum = 0;
        #[parallel_for(reduction(+: sum))]
        for t in 0..4 {
            sum += found[3 - t].unwrap_or(100) * values[t];
        }
        out[team] = sum;
    }
    out
}
