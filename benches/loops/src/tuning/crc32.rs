//! The checksum of each record, by a table look-up for each byte.

use crate::prelude::*;

#[contenders]
mod plain {
    #[declare_target]
    fn checksum(record: &[u8], table: &[u32]) -> u32 {
        !record.iter().fold(!0, |crc: u32, &byte| table[usize::from(crc as u8 ^ byte)] ^ (crc >> 8))
    }

    #[target]
    pub fn run(sums: &mut [u32], bytes: &[u8], table: &[u32], record_len: usize) {
        #[rayon(sums.par_iter_mut().zip(bytes.par_chunks_exact(record_len)).for_each(|(sum, record)| BODY))]
        #[parallel_for]
        for (sum, record) in sums.iter_mut().zip(bytes.chunks_exact(record_len)) {
            *sum = checksum(record, table);
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (n, record_len) = bench.size((600_000, 100), (20_000, 100), (203, 45));
    let shift = |crc: u32, _| if crc & 1 == 1 { 0xedb8_8320 ^ (crc >> 1) } else { crc >> 1 };
    let table = &Vec::from_iter((0..256).map(|byte| (0..8).fold(byte, shift)));
    let bytes = &random(n * record_len, 1, |random| random.u8(..));
    let inputs = plain::Inputs { bytes, table, record_len };
    bench.exactly(&format!("{n} of {record_len} bytes"), Shape::flat(n), &inputs)
}
