//! Functions that kernels call for the inner loops of `#[teams_distribute]`.

use crate::{DeviceCopy, declare_target};
use omp_host::Operator;

/// The identity of the reduction operator `O`. The argument only fixes the type.
#[declare_target]
pub fn identity<O: Operator<T>, T: DeviceCopy>(_like: T) -> T {
    O::IDENTITY
}
