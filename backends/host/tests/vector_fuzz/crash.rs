//! Names the seed when compiled code crashes or hangs, which no panic would do.

use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A seed that takes longer is taken to hang.
const PATIENCE_SECONDS: u32 = 120;

static SEED: AtomicU64 = AtomicU64::new(0);

/// Blames `seed` for the signals that arrive until it is dropped. There is one at a time.
pub struct Blame;

impl Blame {
    pub fn new(seed: u64) -> Self {
        SEED.store(seed, Relaxed);
        let handler = tell as extern "C" fn(_) as libc::sighandler_t;
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGALRM] {
            // SAFETY: the handler takes no lock, allocates nothing, and never returns.
            unsafe { libc::signal(signal, handler) };
        }
        // SAFETY: it only sets a timer.
        unsafe { libc::alarm(PATIENCE_SECONDS) };
        Self
    }
}

impl Drop for Blame {
    fn drop(&mut self) {
        // SAFETY: it only clears a timer.
        unsafe { libc::alarm(0) };
    }
}

extern "C" fn tell(signal: libc::c_int) {
    let mut line = std::io::Cursor::new([0; 64]);
    _ = writeln!(line, "seed {} ended with signal {signal}", SEED.load(Relaxed));
    // SAFETY: the cursor has written that many bytes. Both calls may be made in a handler.
    unsafe {
        libc::write(libc::STDERR_FILENO, line.get_ref().as_ptr().cast(), line.position() as usize);
        libc::_exit(1);
    }
}
