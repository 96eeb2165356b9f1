//! OpenMP-style offload for stable Rust.

mod declarations;
mod directives;
mod num;

pub use declarations::{DeviceCopy, DeviceView, declare_target};
pub use directives::{parallel, target};
pub use num::{Float, Int, Num};
pub use omp_front::DeviceCopy;
pub use omp_runtime::{
    Backend, Device, Mapped, Stats, default_device, devices, is_initial_device, taskwait,
    update_device, update_host,
};

/// What most programs need.
pub mod prelude {
    pub use crate::{DeviceCopy, DeviceView, declare_target, parallel, target};
    pub use crate::{Mapped, taskwait, update_device, update_host};
}

/// What generated code calls. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use omp_front as front;
    pub use omp_host as host;
    pub use omp_runtime::generated as runtime;

    /// The names in an access table.
    pub mod table {
        pub use omp_plan::{Access, InnerLoop, Numbers, Table};
        pub use omp_plan::{AccessKind::*, Node::*, Operator::*, Step::*};
        pub use std::option::Option::{None, Some};
    }
}
