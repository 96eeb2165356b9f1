//! The shortcuts that host threads take, which must not change a result.

mod alike;
mod allocations;
mod comparands;
mod idling;
mod lanes;
mod lookups;
mod ordered_totals;
mod ragged;
mod streaming;
mod tiles;

fn on_host<R>(work: impl FnOnce() -> R) -> R {
    omp::Device::host().install(work)
}
