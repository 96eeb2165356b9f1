//! The 32-bit MurmurHash3 of each key. All keys have the same number of words.

use crate::prelude::*;

#[contenders]
mod plain {
    #[declare_target]
    fn murmur3(key: &[u32], seed: u32) -> u32 {
        let mut hash = seed;
        for word in key {
            hash ^= word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
            hash = hash.rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64);
        }
        hash ^= 4 * key.len() as u32;
        hash = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
        hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
        hash ^ (hash >> 16)
    }

    #[target]
    pub fn run(hashes: &mut [u32], keys: &[u32], key_len: usize, seed: u32) {
        #[rayon(hashes.par_iter_mut().zip(keys.par_chunks(key_len)).for_each(|(hash, key)| BODY))]
        #[parallel_for]
        for (hash, key) in hashes.iter_mut().zip(keys.chunks(key_len)) {
            *hash = murmur3(key, seed);
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (n, key_len) = (bench.size(11_000_000, 300_000, 1001), 6);
    let keys = &random(n * key_len, 1, |random| random.u32(..));
    let inputs = plain::Inputs { keys, key_len, seed: 42 };
    bench.exactly(&format!("{n} x {} bytes", 4 * key_len), Shape::flat(n), &inputs)
}
