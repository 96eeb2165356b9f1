//! A device against hand-written kernels on the same driver, with the data present.

mod contest;
mod copies;
mod entries;
mod peer;
mod tiled;
mod transfers;

use crate::kernels::Size;
use crate::{Effort, Error, Report, Row, Selection};
use omp::Device;
use peer::Peer;

/// Which of each kernel's sizes to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizes {
    /// The small one alone.
    Least,
    /// A small one, one that fits in the caches, and one that doesn't.
    All,
}

type Measure = dyn Fn(Size, Option<&mut dyn Peer>, Effort) -> Result<Row, Error>;

/// The rows of one kernel.
struct Entry {
    name: String,
    /// Of four, the third is the largest for a CPU, and the fourth for a GPU.
    sizes: &'static [Size],
    measure: Box<Measure>,
}

/// Measures the selected rows, and hands each to `show` when it is done. Where there is no
/// hand-written peer, ours runs alone, and the title says why.
pub fn run(
    device: Device,
    selection: &Selection,
    (sizes, effort): (Sizes, Effort),
    mut show: impl FnMut(&Row),
) -> Result<Report, Error> {
    let mut title = device.to_string();
    if device.is_software() {
        title += ", a software device";
    }
    let places: &[usize] = match sizes {
        Sizes::Least => &[0],
        Sizes::All if device.is_host() || device.is_software() => &[0, 1, 2],
        Sizes::All => &[0, 1, 3],
    };
    let mut peer = peer::open(device).inspect_err(|why| title += &format!("; {why}")).ok();
    let transfers = transfers::entries().into_iter().filter(|_| !device.is_host());
    let mut rows = Vec::new();
    for entry in entries::entries().into_iter().chain(transfers) {
        let sizes = places.iter().filter_map(|&place| entry.sizes.get(place));
        for &size in sizes.filter(|size| selection.includes(&entry.name, size.1)) {
            let row = device
                .install(|| (entry.measure)(size, peer.as_deref_mut().map(|it| it as _), effort));
            peer.iter_mut().for_each(|peer| peer.free_all());
            show(rows.push_mut(row?));
        }
    }
    Ok(Report { title, rows })
}
