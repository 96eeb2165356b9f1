//! The runtime's mutex, which ignores poisoning and is never held across another thread's fork.

pub(crate) use omp_backend::Mutex;
