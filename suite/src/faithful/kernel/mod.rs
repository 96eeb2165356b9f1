//! A kernel runs what Rust would run, or its loop stays on the host.

mod adapters;
mod methods;
mod traits;
mod values;

/// Cases that collect the value of `$body` for each `$i` in `0..$count`.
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
use each;

/// Scenarios in which `$body` gives `$expected`, in a loop that no device may run.
macro_rules! refused {
    ($($name:ident: $body:expr => $expected:expr;)*) => {$(
        #[omp_suite_macros::scenario(uses_host)]
        fn $name() {
            let mut results = [0u32];
            #[parallel_for]
            for result in &mut results {
                *result = 0;
            }
            let launches = || omp::Device::host().stats().launches;
            let before = launches();
            #[parallel_for]
            for result in &mut results {
                *result = $body;
            }
            assert_eq!((results[0], launches() - before), ($expected, 1));
        }
    )*};
}
use refused;
