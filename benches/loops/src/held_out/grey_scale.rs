//! The brightness of each pixel of an image with three bytes for each.

use crate::prelude::*;

#[contenders]
mod plain {

    #[target]
    pub fn run(grey: &mut [u8], rgb: &[u8]) {
        #[rayon(elements(grey).for_each(|(i, mut grey)| BODY))]
        #[parallel_for]
        for i in 0..rgb.len() / 3 {
            let (red, green, blue) =
                (rgb[3 * i] as u32, rgb[3 * i + 1] as u32, rgb[3 * i + 2] as u32);
            grey[i] = ((299 * red + 587 * green + 114 * blue + 500) / 1000) as u8;
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let n = bench.size(100_000_000, 1920 * 1080, 1001);
    bench.exactly(
        &n.to_string(),
        Shape::flat(n),
        &plain::Inputs { rgb: &random(3 * n, 1, |random| random.u8(..)) },
    )
}
