//! What the loops inside `#[teams_distribute]` call in kernels.

use crate::{DeviceCopy, declare_target};
use omp_host::Operator;

/// The identity of `O`, in the type of the argument.
#[declare_target]
pub fn identity<O: Operator<T>, T: DeviceCopy>(_like: T) -> T {
    O::IDENTITY
}
