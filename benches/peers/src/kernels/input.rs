//! What a kernel reads, in the forms that its contenders need.

use bytemuck::Pod;
use omp::prelude::*;

/// An array or a number.
pub trait Input {
    fn bytes(&self) -> &[u8];

    /// Runs `work` with an array present on the default device.
    fn with_present(&self, work: &mut dyn FnMut());
}

impl<T: DeviceCopy + Pod> Input for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }

    #[target]
    fn with_present(&self, work: &mut dyn FnMut()) {
        let array = &self[..];
        #[target_data(map(to: array))]
        {
            work();
        }
    }
}

impl Input for usize {
    fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }

    fn with_present(&self, work: &mut dyn FnMut()) {
        work();
    }
}
