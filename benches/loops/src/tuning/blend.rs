//! A translucent image over an opaque one, with a byte for each channel.

use crate::prelude::*;

#[derive(Clone, Copy, Debug, DeviceCopy, Pod, Zeroable)]
#[repr(C)]
pub struct Rgba {
    r: u8,
    g: u8,
    b: u8,
    a: u8,
}

#[contenders]
mod plain {
    #[declare_target]
    fn mix(front: u8, back: u8, alpha: u8) -> u8 {
        let (front, back, alpha) = (u32::from(front), u32::from(back), u32::from(alpha));
        ((front * alpha + back * (255 - alpha) + 127) / 255) as u8
    }

    #[target]
    pub fn run(out: &mut [Rgba], front: &[Rgba], back: &[Rgba]) {
        #[rayon(out.par_iter_mut().zip(front).zip(back).for_each(|((pixel, f), b)| BODY))]
        #[parallel_for]
        for ((pixel, f), b) in out.iter_mut().zip(front).zip(back) {
            *pixel = Rgba {
                r: mix(f.r, b.r, f.a),
                g: mix(f.g, b.g, f.a),
                b: mix(f.b, b.b, f.a),
                a: 255,
            };
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (width, height) = bench.size((7680, 4320), (1600, 900), (131, 75));
    let n = width * height;
    let image = |seed| random(n, seed, |random| bytemuck::cast(random.u32(..)));
    let inputs = plain::Inputs { front: &image(1), back: &image(2) };
    bench.exactly(&format!("{width} x {height}"), Shape::flat(n), &inputs)
}
