//! Outputs that are larger than the caches of most machines, and so are stored past them.

use crate::on_host;
use omp::prelude::*;

const BYTES: usize = 144 << 20;

#[target]
fn fill_inside(wide: &mut [[u64; 7]], narrow: &mut [u8], rows: usize, columns: usize) {
    #[parallel_for(collapse(2), num_threads(2))]
    for y in (0..rows).rev() {
        for x in 3..columns - 2 {
            let at = y * columns + x;
            wide[at] = [at as u64; 7];
            narrow[at + 1] = at as u8;
        }
    }
}

#[test]
fn two_outputs_with_gaps_between_their_rows() {
    let columns = 5003;
    let rows = BYTES / 56 / columns;
    let (mut wide, mut narrow) = (vec![[1; 7]; rows * columns], vec![1; rows * columns + 1]);
    on_host(|| fill_inside(&mut wide, &mut narrow, rows, columns));
    for (at, pair) in wide.into_iter().zip(&narrow[1..]).enumerate() {
        let value = if (3..columns - 2).contains(&(at % columns)) { at } else { 1 };
        assert_eq!(pair, ([value as u64; 7], &(value as u8)), "{at}");
    }
}

#[target]
fn running_totals(out: &mut [[u64; 8]]) -> (u64, u64) {
    let (mut total, mut count) = (5, 2);
    #[parallel_for(scan(+: total), reduction(+: count), num_threads(2))]
    for i in 0..out.len() {
        out[i] = [total; 8];
        total += i as u64;
        count += 1;
    }
    (total, count)
}

#[test]
fn a_scan_of_several_rounds() {
    let len = BYTES / 64 + 1;
    let (mut out, before) = (vec![[0; 8]; len], |i: usize| 5 + (i * i - i) as u64 / 2);
    assert_eq!(on_host(|| running_totals(&mut out)), (before(len), len as u64 + 2));
    assert_eq!((0..len).find(|&i| out[i] != [before(i); 8]), None);
}
