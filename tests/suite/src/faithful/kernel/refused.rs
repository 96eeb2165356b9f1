//! The loops that are meant to stay on the host. Their warnings name this file, and no others do.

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
pub(super) use refused;
