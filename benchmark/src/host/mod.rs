//! Host threads against serial Rust, rayon, and C with OpenMP.
//!
//! Each kernel's file has its three Rust contenders. Serial Rust and rayon share the code for a
//! piece of the work. The C contenders are in `c/`.

pub(crate) mod black_scholes;
mod c_peer;
pub(crate) mod empty;
pub(crate) mod histogram;
pub(crate) mod input;
pub(crate) mod kernel;
pub(crate) mod mandelbrot;
pub(crate) mod matmul;
pub(crate) mod nbody;
pub(crate) mod scan;
pub(crate) mod spmv;
pub(crate) mod stencil;
pub(crate) mod streams;
pub(crate) mod transpose;

use crate::{Effort, Error, Report, Row, Selection};
use c_peer::CPeer;
use kernel::Entry;
use streams::{Copying, Dot, Multiply, Triad};

const KERNELS: &[Entry] = &[
    Entry::of::<empty::Empty>(),
    Entry::of::<Copying<f32>>(),
    Entry::of::<Copying<f64>>(),
    Entry::of::<Multiply<f32>>(),
    Entry::of::<Multiply<f64>>(),
    Entry::of::<Triad<f32>>(),
    Entry::of::<Triad<f64>>(),
    Entry::of::<Dot<f32>>(),
    Entry::of::<Dot<f64>>(),
    Entry::of::<stencil::Stencil>(),
    Entry::of::<transpose::Transpose>(),
    Entry::of::<matmul::Matmul>(),
    Entry::of::<nbody::NBody>(),
    Entry::of::<black_scholes::BlackScholes>(),
    Entry::of::<mandelbrot::Mandelbrot>(),
    Entry::of::<histogram::Histogram>(),
    Entry::of::<scan::Scan>(),
    Entry::of::<spmv::Spmv>(),
];

/// Measures the selected rows, and shows each on stderr when it is done.
pub fn run(selection: &Selection) -> Result<Report, Error> {
    let all = KERNELS.iter().flat_map(|entry| entry.sizes.iter().map(move |size| (entry, size)));
    let selected: Vec<_> =
        all.filter(|(entry, size)| selection.includes(&(entry.name)(), size.1)).collect();
    let peers = if selected.is_empty() { Vec::new() } else { CPeer::compile_all()? };
    let mut rows = Vec::new();
    for (entry, &size) in selected {
        rows.push((entry.measure)(size, &peers, Effort::FULL)?);
        eprintln!("{}", rows[rows.len() - 1]);
    }
    Ok(Report { title: format!("Host, {} threads", rayon::current_num_threads()), rows })
}

/// Runs the Rust contenders once on each kernel's least size, and compares their results.
pub fn check() -> Result<Vec<Row>, Error> {
    KERNELS.iter().map(|entry| (entry.measure)(entry.sizes[0], &[], Effort::CHECK)).collect()
}
