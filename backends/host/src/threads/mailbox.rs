//! How a launching thread hands a job to one worker, and takes it back.

use std::sync::PoisonError;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::clock::{self, MICROSECOND, Ticks};
use super::job::TeamJob;
use super::sync::{AtomicPtr, AtomicU8, AtomicU64, Condvar, Mutex, hint, thread};

/// How long a waiting thread spins before it yields or sleeps.
const SPIN: Ticks = 20 * MICROSECOND;
/// How long a worker stays awake after a job, yielding its core to whoever wants it.
pub(crate) const LINGER: Ticks = 200 * MICROSECOND;

/// The worker is awake and has no job.
const IDLE: u8 = 0;
/// The worker sleeps on `wakeup`.
const ASLEEP: u8 = 1;
/// There is a job, which the launcher may still withdraw.
const OFFERED: u8 = 2;
/// The worker is using the job.
const TAKEN: u8 = 3;
/// The worker is using the job, and the launcher sleeps on `wakeup`.
const AWAITED: u8 = 4;

#[derive(Default)]
#[repr(C, align(128))]
pub(crate) struct Mailbox {
    state: AtomicU8,
    job: AtomicPtr<()>,
    /// The time that the worker spent in the job's body. It comes back in the state's cache line.
    busy: AtomicU64,
    lock: Mutex<()>,
    wakeup: Condvar,
}

impl Mailbox {
    /// # Safety
    ///
    /// The caller must be the only launcher, and call [`Self::withdraw`] while the job is alive.
    /// Nobody else may take part in the job as this worker's member.
    pub unsafe fn offer(&self, job: &TeamJob<'_>) {
        self.job.store(std::ptr::from_ref(job).cast_mut().cast(), Relaxed);
        self.busy.store(0, Relaxed);
        if self.state.swap(OFFERED, AcqRel) == ASLEEP {
            self.wake();
        }
    }

    /// Returns once the worker has taken the job that it was offered.
    pub fn await_start(&self) {
        while self.state.load(Acquire) == OFFERED {
            thread::yield_now();
        }
    }

    /// Returns once the worker is done with the job, and at once if it hasn't started. Gives the
    /// time that it spent in the body.
    pub fn withdraw(&self) -> Ticks {
        let is_done = || self.state.load(Acquire) < OFFERED;
        let was_withdrawn = || self.state.load(Relaxed) == OFFERED && self.change(OFFERED, IDLE);
        if !(is_done() || was_withdrawn() || spin(SPIN, hint::spin_loop, is_done)) {
            self.change(TAKEN, AWAITED);
            self.sleep_while(AWAITED);
        }
        self.busy.load(Relaxed)
    }

    /// A worker's main loop. A worker with no core of its own sleeps as soon as it is idle.
    pub fn serve(&self, member: usize, has_core: bool) -> ! {
        let is_offered = || self.state.load(Relaxed) == OFFERED;
        loop {
            let found = has_core
                && (spin(SPIN, hint::spin_loop, is_offered)
                    || spin(LINGER, thread::yield_now, is_offered));
            if !found && self.change(IDLE, ASLEEP) {
                self.sleep_while(ASLEEP);
            }
            if self.change(OFFERED, TAKEN) {
                // SAFETY: the launcher's `withdraw` doesn't return while the state is `TAKEN`, so
                // the job is alive. The caller of `offer` reserves this member for us.
                let busy =
                    unsafe { (*self.job.load(Relaxed).cast::<TeamJob<'_>>()).take_part(member) };
                self.busy.store(busy, Relaxed);
                if self.state.swap(IDLE, Release) == AWAITED {
                    self.wake();
                }
            }
        }
    }

    fn change(&self, from: u8, to: u8) -> bool {
        self.state.compare_exchange(from, to, AcqRel, Acquire).is_ok()
    }

    fn sleep_while(&self, state: u8) {
        let guard = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
        drop(self.wakeup.wait_while(guard, |()| self.state.load(Acquire) == state));
    }

    fn wake(&self) {
        // Taking the lock keeps the notification from falling between a sleeper's check and its
        // wait.
        drop(self.lock.lock());
        self.wakeup.notify_all();
    }
}

/// Waits for `is_ready`, and says whether it came within `time`.
fn spin(time: Ticks, pause: impl Fn(), is_ready: impl Fn() -> bool) -> bool {
    let start = clock::now();
    while !is_ready() {
        if clock::now().wrapping_sub(start) > time {
            return false;
        }
        pause();
    }
    true
}
