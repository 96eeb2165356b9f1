//! The persistent worker threads.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use super::clock::{self, Ticks};
use super::job::TeamJob;
use super::mailbox::{LINGER, Mailbox};
use super::share::WorkShare;
use super::sync::thread;
use omp_backend::fork::{Starting, forks, get_or_init};

/// Threads that launch at the same time each get a team, up to this many. Further ones run inline.
const TEAMS: usize = 8;
const MOST_MEMBERS: usize = 1024;
/// The stack size of a main thread, so that a body which fits in the serial loop fits on a worker.
pub(crate) const STACK_SIZE: usize = 8 << 20;

/// Workers that serve one launching thread at a time. That thread is member 0.
pub(crate) struct Team {
    workers: Vec<Arc<Mailbox>>,
    shares: Vec<WorkShare>,
    /// The count of [`forks`] when the workers were started. A forked child has none of them.
    forks: u64,
}

impl Team {
    pub const fn new() -> Self {
        Self { workers: Vec::new(), shares: Vec::new(), forks: 0 }
    }

    /// The first team that is free, so that a lone launcher always meets the same threads.
    pub fn acquire() -> Option<MutexGuard<'static, Self>> {
        static ALL: [Mutex<Team>; TEAMS] = [const { Mutex::new(Team::new()) }; TEAMS];
        ALL.iter().find_map(|team| match team.try_lock() {
            Ok(team) => Some(team),
            // A loop's panic is resumed only after its workers have stopped.
            Err(TryLockError::Poisoned(team)) => Some(team.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        })
    }

    /// Starts any missing workers, and gives the number of members, which the system may limit.
    pub fn grow(&mut self, members: usize) -> usize {
        if std::mem::replace(&mut self.forks, forks()) != self.forks {
            self.workers.clear();
        }
        while self.workers.len() + 1 < members.min(MOST_MEMBERS) {
            let (member, mailbox) = (self.workers.len() + 1, Arc::<Mailbox>::default());
            self.workers.push(Arc::clone(&mailbox));
            let thread =
                thread::Builder::new().name(format!("omp-{member}")).stack_size(STACK_SIZE);
            let starting = Starting::soon();
            let work = move || {
                drop(starting);
                mailbox.serve(member, member < cores())
            };
            if thread.spawn(work).is_err() {
                self.workers.pop();
                break;
            }
        }
        self.shares.resize_with(self.workers.len() + 1, WorkShare::default);
        members.min(self.shares.len())
    }

    pub fn shares(&self, members: usize) -> &[WorkShare] {
        &self.shares[..members]
    }

    /// Runs the job on this thread, and on those of the other `members` that wake before it is
    /// done. Gives the time that they all spent in the body.
    pub fn run(&self, members: usize, job: &TeamJob<'_>) -> Ticks {
        let workers = &self.workers[..members - 1];
        // SAFETY: the team's lock makes this thread the only launcher, each worker is a different
        // member from 1 on, and nothing unwinds before the job is withdrawn below.
        let own = unsafe {
            workers.iter().for_each(|worker| worker.offer(job));
            job.take_part(0)
        };
        if job.needs_everyone() {
            workers.iter().for_each(|worker| worker.await_start());
        }
        workers.iter().map(|worker| worker.withdraw()).fold(own, Ticks::saturating_add)
    }
}

/// Records that a short loop could use workers, and says whether another did just before. If so,
/// the workers are awake, or a burst of launches will repay waking them.
pub(crate) fn is_in_demand() -> bool {
    static LAST: AtomicU64 = AtomicU64::new(0);
    let (now, last) = (clock::now(), LAST.load(Relaxed));
    LAST.store(now, Relaxed);
    now.saturating_sub(last) < LINGER
}

/// The cores that this process may use, within its affinity mask and its container's quota.
pub(crate) fn cores() -> usize {
    static CORES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *get_or_init(&CORES, || thread::available_parallelism().map_or(1, usize::from))
}
