//! Sorts 32-bit keys by their bytes, from the lowest to the highest.
//!
//! Usage: `radix_sort [KEYS]`

#![forbid(unsafe_code)]

mod common;

use omp::prelude::*;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Instant;

const DIGITS: usize = 256;
/// The keys that one iteration counts and moves.
const BLOCK: usize = 2048;

#[declare_target]
fn digit(key: u32, shift: u32) -> usize {
    (key >> shift) as usize % DIGITS
}

/// Moves the keys into the order of one digit. Equal digits keep their order.
#[target]
fn pass(keys: &[u32], sorted: &mut [u32], targets: &mut [u32], shift: u32) {
    let blocks = keys.len().div_ceil(BLOCK);
    let mut places = vec![[0u32; DIGITS]; blocks];
    #[parallel_for]
    for (counts, block) in places.iter_mut().zip(keys.chunks(BLOCK)) {
        for &key in block {
            counts[digit(key, shift)] += 1;
        }
    }
    let mut before = 0;
    #[parallel_for(collapse(2), scan(+: before))]
    for digit in 0..DIGITS {
        for block in 0..blocks {
            let count = places[block][digit];
            places[block][digit] = before;
            before += count;
        }
    }

    #[parallel_for]
    for ((next, block), targets) in
        places.iter_mut().zip(keys.chunks(BLOCK)).zip(targets.chunks_mut(BLOCK))
    {
        for (&key, target) in block.iter().zip(targets) {
            let place = &mut next[digit(key, shift)];
            *target = *place;
            *place += 1;
        }
    }
    #[parallel_for(independent)]
    for (&key, &target) in keys.iter().zip(&*targets) {
        sorted[target as usize] = key;
    }
}

#[target]
fn sort(keys: &mut [u32]) {
    let (mut spare, mut targets) = (vec![0; keys.len()], vec![0; keys.len()]);
    #[target_data(map(tofrom: keys), create(spare, targets))]
    for shift in [0, 16] {
        pass(keys, &mut spare, &mut targets, shift);
        pass(&spare, keys, &mut targets, shift + 8);
    }
}

/// Safe code on rayon can scatter only to atomics, and nothing checks that it has no conflict.
fn pass_on_rayon(keys: &[AtomicU32], sorted: &[AtomicU32], shift: u32) {
    let mut places = vec![[0u32; DIGITS]; keys.len().div_ceil(BLOCK)];
    places.par_iter_mut().zip(keys.par_chunks(BLOCK)).for_each(|(counts, block)| {
        block.iter().for_each(|key| counts[digit(key.load(Relaxed), shift)] += 1);
    });
    let mut before = 0;
    for digit in 0..DIGITS {
        for counts in &mut places {
            before += std::mem::replace(&mut counts[digit], before);
        }
    }
    places.par_iter_mut().zip(keys.par_chunks(BLOCK)).for_each(|(next, block)| {
        for key in block.iter().map(|key| key.load(Relaxed)) {
            let place = &mut next[digit(key, shift)];
            sorted[*place as usize].store(key, Relaxed);
            *place += 1;
        }
    });
}

fn sort_on_rayon(keys: &[u32]) -> Vec<u32> {
    let [keys, spare] = [(); 2].map(|()| Vec::from_iter(keys.iter().map(|&it| AtomicU32::new(it))));
    for shift in [0, 16] {
        pass_on_rayon(&keys, &spare, shift);
        pass_on_rayon(&spare, &keys, shift + 8);
    }
    keys.into_iter().map(AtomicU32::into_inner).collect()
}

fn main() {
    let count = common::argument(1, "the number of keys", 1..=1 << 28, 1 << 24);
    let mut random = fastrand::Rng::with_seed(1);
    let keys: Vec<_> = (0..count).map(|_| random.u32(..)).collect();
    let mut expected = keys.clone();
    expected.sort_unstable();
    println!("{count} keys");

    let start = Instant::now();
    let on_rayon = sort_on_rayon(&keys);
    println!("On rayon:\n  {:.3} s", start.elapsed().as_secs_f64());
    let results = common::on_host_and_device(|| {
        let mut keys = keys.clone();
        sort(&mut keys);
        keys
    });
    assert!(results.iter().chain([&on_rayon]).all(|keys| *keys == expected), "a key is misplaced");
    println!("All keys are in order.");
}
