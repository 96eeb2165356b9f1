//! Loom's primitives under the names that the team uses.
//!
//! Workers never exit, but loom's threads must. So a worker that has called [`retire`] unwinds
//! where it would next fall asleep.

use loom::sync::{LockResult, MutexGuard};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

pub use loom::hint;
pub use loom::sync::Mutex;
pub use loom::sync::atomic::{AtomicPtr, AtomicU8, AtomicU64};

struct Retirement;

loom::thread_local! {
    static HAS_RETIRED: Cell<bool> = Cell::new(false);
}

pub fn retire() {
    HAS_RETIRED.with(|it| it.set(true));
}

#[derive(Default)]
pub struct Condvar(loom::sync::Condvar);

impl Condvar {
    pub fn wait_while<'a, T>(
        &self,
        mut guard: MutexGuard<'a, T>,
        mut condition: impl FnMut(&mut T) -> bool,
    ) -> LockResult<MutexGuard<'a, T>> {
        while condition(&mut guard) {
            if HAS_RETIRED.with(Cell::get) {
                drop(guard);
                panic::resume_unwind(Box::new(Retirement));
            }
            guard = self.0.wait(guard)?;
        }
        Ok(guard)
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}

pub mod thread {
    use super::*;
    use std::io;
    use std::num::NonZero;

    pub use loom::thread::yield_now;

    /// Two cores, so that the first worker has a core and spins, and the second has none.
    pub fn available_parallelism() -> io::Result<NonZero<usize>> {
        Ok(NonZero::new(2).unwrap())
    }

    pub struct Builder;

    impl Builder {
        pub fn new() -> Self {
            Self
        }

        pub fn name(self, _: String) -> Self {
            self
        }

        pub fn stack_size(self, _: usize) -> Self {
            self
        }

        pub fn spawn<T>(self, life: impl FnOnce() -> T + Send + 'static) -> io::Result<()> {
            let until_retirement = || match panic::catch_unwind(AssertUnwindSafe(life)) {
                Err(payload) if !payload.is::<Retirement>() => panic::resume_unwind(payload),
                _ => {}
            };
            loom::thread::Builder::new().stack_size(16 << 10).spawn(until_retirement).map(drop)
        }
    }
}
