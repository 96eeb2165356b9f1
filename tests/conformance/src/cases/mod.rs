//! The kernels of the suite, by subject.

mod atomics;
mod control;
mod idioms;
mod launch;
mod memory;
mod operands;
mod operations;
mod random;
mod teams;

use crate::Case;
pub use idioms::idiom_case;
use omp_ir::Capabilities;
pub use random::random_case;

/// Every launch that [`check`](crate::check) makes on a device with `capabilities`.
pub fn cases(capabilities: &Capabilities) -> Vec<Case> {
    let mut cases = launch::cases(capabilities);
    cases.extend(operations::cases(capabilities));
    cases.extend(control::cases(capabilities));
    cases.extend(memory::cases(capabilities));
    cases.extend(teams::cases(capabilities));
    cases.extend(atomics::cases(capabilities));
    cases.extend((0..32).map(|seed| random_case(seed, capabilities)));
    cases.extend((0..8).map(|seed| idiom_case(seed, capabilities)));
    cases
}
