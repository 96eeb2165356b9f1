//! Device memory: owned buffers, and the pool that they come from.

mod buffer;
mod pool;
#[cfg(test)]
mod tests;

pub(crate) use buffer::DeviceBuffer;
pub(crate) use pool::Pool;
