//! The kernels of the device rows, their sizes, and the grids of their hand-written peers.

use super::contest::{Element, Grid, Prelude, ResultHome, measure};
use super::peer::THREADS;
use super::{Entry, tiled};
use crate::kernels::streams::{Copying, Dot, Multiply, Triad};
use crate::kernels::{
    Kernel, Size, black_scholes, empty, histogram, mandelbrot, nbody, scan, spmv, stencil,
    transpose,
};

// No grid has over 65,535 groups, which is all that some devices allow.
const STREAM: &[Size] =
    &[(1 << 10, "1 Ki"), (64 << 10, "64 Ki"), (8 << 20, "8 Mi"), (30 << 20, "30 Mi")];
const SQUARE: &[Size] = &[(32, "32²"), (256, "256²"), (2048, "2048²"), (4000, "4000²")];
const PRODUCT: &[Size] = &[(32, "32²"), (128, "128²"), (384, "384²"), (2048, "2048²")];
const BODIES: &[Size] = &[(32, "32"), (512, "512"), (2 << 10, "2 Ki"), (8 << 10, "8 Ki")];
const OPTIONS: &[Size] = &[(256, "256"), (32 << 10, "32 Ki"), (2 << 20, "2 Mi"), (8 << 20, "8 Mi")];
/// The peers count on powers of two in these three.
const PIXELS: &[Size] = &[(16, "16²"), (256, "256²"), (1024, "1024²"), (2048, "2048²")];
const BYTES: &[Size] =
    &[(1 << 10, "1 Ki"), (256 << 10, "256 Ki"), (8 << 20, "8 Mi"), (128 << 20, "128 Mi")];
const SCAN: &[Size] =
    &[(1 << 10, "1 Ki"), (64 << 10, "64 Ki"), (4 << 20, "4 Mi"), (32 << 20, "32 Mi")];
const ROWS: &[Size] =
    &[(64, "64 rows"), (8 << 10, "8 Ki rows"), (512 << 10, "512 Ki rows"), (2 << 20, "2 Mi rows")];

pub fn entries() -> Vec<Entry> {
    let each = |groups| Grid { prelude: None, groups, result: ResultHome::Device };
    let (line, square) = (each(|n, _| n.div_ceil(THREADS)), each(|n, _| (n * n).div_ceil(THREADS)));
    let [singles, doubles] = [each(|n, _| n / 4 / THREADS), each(|n, _| n / 2 / THREADS)];
    let few = each(|n, units| (n / 4 / THREADS).min(8 * units));
    let dot = Grid { result: ResultHome::HostSum, ..few };
    let histogram = Grid { prelude: Some(Prelude::Clear), result: ResultHome::Host, ..few };
    let runs = each(|n, units| (n / 4 / THREADS).min(1 << (8 * units).ilog2()));
    vec![
        entry::<empty::Empty>(&[(4, "4")], line),
        entry::<Copying<f32>>(STREAM, singles),
        entry::<Copying<f64>>(STREAM, doubles),
        entry::<Multiply<f32>>(STREAM, singles),
        entry::<Multiply<f64>>(STREAM, doubles),
        entry::<Triad<f32>>(STREAM, singles),
        entry::<Triad<f64>>(STREAM, doubles),
        entry::<Dot<f32>>(STREAM, dot),
        entry::<Dot<f64>>(STREAM, dot),
        entry::<stencil::Stencil>(SQUARE, square),
        entry::<transpose::Transpose>(SQUARE, square),
        entry_with(tiled::multiply, PRODUCT, square),
        entry::<nbody::NBody>(BODIES, each(|n, _| n)),
        entry::<black_scholes::BlackScholes>(OPTIONS, line),
        entry::<mandelbrot::Mandelbrot>(PIXELS, square),
        entry::<histogram::Histogram>(BYTES, histogram),
        entry::<scan::Scan>(SCAN, Grid { prelude: Some(Prelude::Totals), ..runs }),
        entry::<spmv::Spmv>(ROWS, line),
    ]
}

fn entry<K: Kernel<Output: Element> + 'static>(sizes: &'static [Size], grid: Grid) -> Entry {
    entry_with(K::ours, sizes, grid)
}

fn entry_with<K: Kernel<Output: Element> + 'static>(
    ours: fn(&K, &mut [K::Output]),
    sizes: &'static [Size],
    grid: Grid,
) -> Entry {
    Entry {
        name: K::name(),
        sizes,
        // SAFETY: each kernel above has the sizes and the grid that its peers were written for.
        measure: Box::new(move |size, peer, effort| unsafe {
            measure(ours, grid, size, peer, effort)
        }),
    }
}
