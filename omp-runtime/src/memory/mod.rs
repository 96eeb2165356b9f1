//! Device memory.

mod buffer;
mod pool;
#[cfg(test)]
mod tests;

pub(crate) use buffer::DeviceBuffer;
pub(crate) use pool::Pool;
