//! Device memory.

mod buffer;
mod pool;
#[cfg(test)]
mod tests;

pub(crate) use buffer::Buffer;
pub(crate) use pool::Pool;
