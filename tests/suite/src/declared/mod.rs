//! The functions and types that programs declare for kernels, and those of other crates.

mod array_views;
mod array_windows;
mod arrays;
mod closure_arguments;
mod complex;
mod crates;
mod enclosing_closures;
mod everyday_types;
mod function_names;
mod functions;
#[cfg(target_feature = "sse2")]
mod glam_formulas;
#[cfg(target_feature = "sse2")]
mod glam_values;
mod halves;
mod hidden_bounds;
mod modules;
mod names;
mod nested_items;
mod operators;
mod traits;
mod types;

/// A case that collects the value of `$body` for each `$i` in `0..$count`.
macro_rules! each {
    ($(#[$case:meta] fn $name:ident($i:ident in $count:expr) -> $ty:ty $body:block)*) => {$(
        #[$case]
        fn $name() -> Vec<$ty> {
            let mut results = vec![<$ty>::default(); $count];
            #[parallel_for]
            for $i in 0..results.len() {
                results[$i] = $body;
            }
            results
        }
    )*};
}
pub(crate) use each;

/// For one loop that no device may run, as it would call another function than the host does.
#[track_caller]
fn assert_runs_on_the_host(work: impl FnOnce()) {
    let before = omp::Device::host().stats().launches;
    work();
    assert_eq!(omp::Device::host().stats().launches, before + 1);
}
