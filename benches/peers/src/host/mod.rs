//! Host threads against serial Rust, rayon, and C with OpenMP. The C contenders are in `c/`.

mod c_peer;
mod contest;

use crate::kernels::streams::{Copying, Dot, Multiply, Triad};
use crate::kernels::{
    Size, black_scholes, empty, histogram, mandelbrot, matmul, nbody, scan, spmv, stencil,
    transpose,
};
use crate::{Effort, Error, Report, Row, Selection};
use c_peer::CPeer;
use contest::{Entry, Peers};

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
    let compiled = if selected(selection).is_empty() { Vec::new() } else { CPeer::compile_all()? };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let rows = measure(selection, Peers::Tuned(&compiled))?;
    Ok(Report { title: format!("Host, {cores} cores"), rows })
}

/// Like [`run`], against each loop's own text without directives.
pub fn run_against_unmarked(selection: &Selection) -> Result<Report, Error> {
    let title = "Host, against the same source without directives".into();
    Ok(Report { title, rows: measure(selection, Peers::Unmarked)? })
}

fn selected(selection: &Selection) -> Vec<(&'static Entry, Size)> {
    let all = KERNELS.iter().flat_map(|entry| entry.sizes.iter().map(move |&size| (entry, size)));
    all.filter(|(entry, size)| selection.includes(&(entry.name)(), size.1)).collect()
}

fn measure(selection: &Selection, peers: Peers<'_>) -> Result<Vec<Row>, Error> {
    let row = |(entry, size): (&Entry, Size)| {
        (entry.measure)(size, peers, Effort::FULL).inspect(|row| eprintln!("{row}"))
    };
    selected(selection).into_iter().map(row).collect()
}

/// Runs the Rust contenders once on each kernel's least size, and compares their results.
pub fn check() -> Result<Vec<Row>, Error> {
    let row = |entry: &Entry| {
        (entry.measure)(entry.sizes[0], Peers::Unmarked, Effort::CHECK)?;
        (entry.measure)(entry.sizes[0], Peers::Tuned(&[]), Effort::CHECK)
    };
    KERNELS.iter().map(row).collect()
}
