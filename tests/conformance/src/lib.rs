//! The tests that every back end of omp-offload passes.
//!
//! [`check`] runs kernels on a device and in the IR's interpreter, compares every byte that they
//! leave, and then tests the contract of [`Queue`](omp_backend::Queue). [`kernels`] gives the same
//! kernels for outside checkers, and [`cases`] gives them with their inputs for tests of passes.

mod author;
mod case;
mod cases;
mod column;
mod device;
mod queue;

pub use case::Case;
pub use cases::{cases, idiom_case, random_case};

use omp_backend::Adapter;
use omp_ir::{Capabilities, Kernel};

/// What went wrong in one test, for people.
type Failure = Box<dyn std::error::Error + Send + Sync>;
type Outcome<T = ()> = Result<T, Failure>;

/// Every kernel that [`check`] compiles for a device with `capabilities`. Each has its own name.
pub fn kernels(capabilities: &Capabilities) -> Vec<Kernel> {
    let mut kernels: Vec<_> = cases(capabilities).into_iter().map(|case| case.kernel).collect();
    kernels.push(queue::kernel(capabilities));
    kernels
}

/// Opens the device and runs all tests that its capabilities allow.
///
/// # Panics
/// With a list of all the tests that failed.
#[track_caller]
pub fn check(adapter: &dyn Adapter) {
    check_refusing(adapter, &[]);
}

/// [`check`] for a device that must refuse exactly the kernels called `refused`, as unsupported.
///
/// # Panics
/// With a list of all the tests that failed.
#[track_caller]
pub fn check_refusing(adapter: &dyn Adapter, refused: &[&str]) {
    let info = adapter.info();
    let queue = adapter.open().unwrap_or_else(|error| panic!("{}: {error}", info.name));
    let device = device::Device { queue: &*queue, info };
    let cases = cases(&info.capabilities);
    let run = |case: &Case| match refused.contains(&&*case.kernel.name) {
        true => device.check_refusal(&case.kernel),
        false => device.check(case),
    };
    let failures: Vec<_> = (cases.iter().map(|case| (&*case.kernel.name, run(case))))
        .chain(queue::TESTS.iter().map(|(name, test)| (*name, test(device))))
        .filter_map(|(name, outcome)| Some(format!("{name}: {}", outcome.err()?)))
        .collect();
    let (name, tests) = (&info.name, cases.len() + queue::TESTS.len());
    let (count, list) = (failures.len(), failures.join("\n"));
    assert!(failures.is_empty(), "{count} of {tests} tests failed on {name}:\n{list}");
    println!("{tests} conformance tests passed on {name} ({})", info.arch);
}
