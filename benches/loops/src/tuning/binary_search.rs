//! The place of each query in a sorted table.

use crate::prelude::*;

#[contenders]
mod plain {
    #[declare_target]
    fn lower_bound(sorted: &[u32], key: u32) -> usize {
        let (mut low, mut high) = (0, sorted.len());
        while low < high {
            let middle = (low + high) / 2;
            if sorted[middle] < key {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    #[target]
    pub fn run(places: &mut [u32], sorted: &[u32], queries: &[u32]) {
        #[rayon(elements(places).for_each(|(i, mut places)| BODY))]
        #[parallel_for]
        for i in 0..queries.len() {
            places[i] = lower_bound(sorted, queries[i]) as u32;
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (n, entries) = bench.size((8_000_000, 50_000), (100_000, 50_000), (1001, 300));
    let mut sorted = random(entries, 1, |random| random.u32(..));
    sorted.sort_unstable();
    let inputs = plain::Inputs { sorted: &sorted, queries: &random(n, 2, |random| random.u32(..)) };
    bench.exactly(&format!("{n} in {entries}"), Shape::flat(n), &inputs)
}
