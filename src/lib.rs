#![doc = include_str!("../docs/directives.md")]

// Generated code names this crate as `::omp`, here too.
extern crate self as omp;

mod choice;
mod claim;
mod declarations;
mod directives;
mod items;
mod num;
mod reduce;
mod team;

pub use declarations::{DeviceCopy, DeviceView, declare_target};
pub use directives::*;
pub use num::{Float, Int, Num};
pub use omp_front::{DeviceCopy, DeviceView};
pub use omp_runtime::{
    Backend, Device, Error, ErrorKind, Mapped, Resident, Stats, catch, default_device, devices,
    is_initial_device, num_teams, num_threads, taskwait, team_num, thread_num, update_device,
    update_device_nowait, update_host, update_host_during,
};
pub use reduce::Reduce;

/// What most programs need.
pub mod prelude {
    pub use crate::directives::*;
    pub use crate::{DeviceCopy, DeviceView, declare_target};
    pub use crate::{Mapped, Reduce, taskwait, update_device, update_host};
}

/// What generated code calls. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::num::ReducedNumber;
    pub use omp_front as front;

    /// Iteration over expressions whose kind only their type shows.
    pub mod items {
        pub use crate::items::{Open, Repeatable, Unopenable, repeated_clone};
    }

    /// The questions about types that decide whether the host may split a loop.
    pub mod claim {
        pub use crate::claim::{Ask, Claim, If, LenOfStd, No, Tie};
        pub use crate::claim::{holds, is_decoy, only_points, owner_of, require_len_of_std};
    }

    /// Reductions that are written as an `if`.
    pub mod choice {
        pub use crate::choice::{accept, admits, chosen, leads, offer, splits, start};
    }

    /// The operators of reductions.
    pub mod operator {
        pub use crate::reduce::User;
        pub use omp_host::{All, Any, BitAnd, BitOr, BitXor, Max, Min, Product, Sum};
    }

    /// Support for the inner loops of `#[teams_distribute]`.
    pub mod team {
        pub use crate::team::identity;
    }

    pub use omp_runtime::generated as runtime;

    /// The names in an access table.
    pub mod table {
        pub use omp_plan::{Access, InnerLoop, Numbers, Table};
        pub use omp_plan::{AccessKind::*, Node::*, Operator::*, Step::*};
        pub use std::option::Option::{None, Some};
    }
}

/// Makes the manual's examples run as doctests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/devices.md")]
#[doc = include_str!("../docs/debugging.md")]
#[doc = include_str!("../docs/kernels.md")]
#[doc = include_str!("../docs/limits.md")]
#[doc = include_str!("../docs/openmp.md")]
struct Manual;
