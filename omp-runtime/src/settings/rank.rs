//! This process's rank among those that an MPI launcher started on the machine.

use super::{Parsed, positive, read};
use crate::error::Result;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread::available_parallelism;

/// The variables for the local rank and the number of local ranks: Open MPI's, MPICH's and
/// MVAPICH's. Slurm's come last, since `mpirun` in a job passes on those of the job's script.
const LAUNCHERS: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"],
    ["MPI_LOCALRANKID", "MPI_LOCALNRANKS"],
    ["MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"],
];

/// A process that no launcher started is rank 0 of 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LocalRank {
    pub(crate) index: usize,
    count: usize,
    /// The CPUs that all local ranks have together, if the launcher says.
    cpus: Option<usize>,
    /// Whether a launcher started it, so that other machines may have ranks too.
    is_launched: bool,
}

impl LocalRank {
    pub(super) fn parse(environment: impl Fn(&str) -> Option<OsString>) -> Result<Self> {
        for [index, count] in LAUNCHERS {
            if let Some(index) = read(&environment, index, whole_number)? {
                let count = read(&environment, count, positive)?.unwrap_or(1);
                return Ok(Self { index, count, cpus: None, is_launched: true });
            }
        }
        let Some(index) = read(&environment, "SLURM_LOCALID", whole_number)? else {
            return Ok(Self { index: 0, count: 1, cpus: None, is_launched: false });
        };
        let node = read(&environment, "SLURM_NODEID", whole_number)?.unwrap_or(0);
        // A job's batch script runs outside any step, and so is the only task.
        let count = read(&environment, "SLURM_STEP_TASKS_PER_NODE", |list| tasks_on(node, list))?;
        let cpus = read(&environment, "SLURM_CPUS_ON_NODE", positive)?;
        Ok(Self { index, count: count.unwrap_or(1), cpus, is_launched: count.is_some() })
    }

    /// `path`, with the process id inserted under a launcher so that ranks don't overwrite each
    /// other's files. Local ranks would collide on a file system that several machines share.
    pub(super) fn own_file(self, path: PathBuf) -> PathBuf {
        let extension = path.extension().unwrap_or_default().display();
        let numbered = path.with_extension(format!("{}.{extension}", std::process::id()));
        if self.is_launched { numbered } else { path }
    }

    /// The host threads that this rank can run without taking another's CPUs.
    pub(super) fn threads(self) -> NonZeroUsize {
        let own = available_parallelism().unwrap_or(NonZeroUsize::MIN);
        if self.count == 1 { own } else { self.share(own, unbound_cpus) }
    }

    /// Limits `own`, the CPUs that this rank may run on, to an equal share of `all`. A rank that is
    /// bound to a whole socket, or not at all, shares its CPUs with other ranks.
    fn share(self, own: NonZeroUsize, all: impl FnOnce() -> Option<usize>) -> NonZeroUsize {
        let share = self.cpus.or_else(all).unwrap_or(own.get()) / self.count;
        NonZeroUsize::new(share).map_or(NonZeroUsize::MIN, |share| share.min(own))
    }
}

fn whole_number(text: &str) -> Parsed<usize> {
    text.parse().map_err(|_| "the launcher should have set it to a whole number".into())
}

/// Slurm lists each node's tasks, and writes `2(x3)` for `2,2,2`.
fn tasks_on(node: usize, list: &str) -> Parsed<usize> {
    let mut nodes = 0_usize;
    for run in list.split(',') {
        let (tasks, repeats) =
            run.trim().trim_end_matches(')').split_once("(x").unwrap_or((run, "1"));
        nodes = nodes.saturating_add(positive(repeats)?);
        if node < nodes {
            return positive(tasks);
        }
    }
    Err(format!("it should list the tasks of node {node}, as in 2(x3),1"))
}

/// The CPUs that the process could use if it weren't bound: the machine's, or its container's.
#[cfg(target_os = "linux")]
fn unbound_cpus() -> Option<usize> {
    unsafe extern "C" {
        fn sched_setaffinity(thread: i32, bytes: usize, mask: *const u64) -> i32;
    }

    // Lift the binding on a temporary thread, so that the calling thread keeps its own.
    let ask = || {
        let everywhere = [u64::MAX; 16];
        // SAFETY: the pointer and the size describe `everywhere`, which the call only reads. Thread
        // 0 means the calling thread.
        unsafe { sched_setaffinity(0, size_of_val(&everywhere), everywhere.as_ptr()) };
        available_parallelism().ok().map(NonZeroUsize::get)
    };
    std::thread::Builder::new().spawn(ask).ok()?.join().ok()?
}

/// Elsewhere the parallelism that a process is told of doesn't depend on its binding.
#[cfg(not(target_os = "linux"))]
fn unbound_cpus() -> Option<usize> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mock::{assert_mentions, environment};

    fn rank(variables: &[(&str, &str)]) -> LocalRank {
        LocalRank::parse(environment(variables)).unwrap()
    }

    #[test]
    fn an_mpi_launcher_overrides_the_job_that_it_runs_in() {
        let job = [("SLURM_LOCALID", "0"), ("SLURM_CPUS_ON_NODE", "16")];
        assert_eq!(
            rank(&job),
            LocalRank { index: 0, count: 1, cpus: Some(16), is_launched: false }
        );
        for [index, count] in LAUNCHERS {
            let found = rank(&[&job[..], &[(index, " 3 "), (count, "4")]].concat());
            assert_eq!(found, LocalRank { index: 3, count: 4, cpus: None, is_launched: true });
        }
    }

    #[test]
    fn slurm_lists_the_tasks_of_each_node() {
        for (node, count) in [("0", 4), ("2", 4), ("3", 2), ("4", 7), ("5", 7)] {
            let tasks = ("SLURM_STEP_TASKS_PER_NODE", "4(x3),2,7(x2)");
            let found = rank(&[("SLURM_LOCALID", "1"), ("SLURM_NODEID", node), tasks]);
            assert_eq!((found.index, found.count), (1, count));
        }
    }

    #[test]
    fn a_bad_value_names_its_variable() {
        let tasks = "SLURM_STEP_TASKS_PER_NODE";
        for bad in [("MPI_LOCALRANKID", "first"), (tasks, "2(x"), (tasks, "2")] {
            let variables = [bad, ("SLURM_LOCALID", "1"), ("SLURM_NODEID", "1")];
            let error = LocalRank::parse(environment(&variables)).unwrap_err();
            assert_mentions(&error.to_string(), &[bad.0, bad.1]);
        }
    }

    #[test]
    fn a_rank_has_its_own_file_even_if_it_is_alone_on_its_machine() {
        let file = |variables: &[(&str, &str)]| rank(variables).own_file("a.b.json".into());
        let (job, step) = (("SLURM_LOCALID", "0"), ("SLURM_STEP_TASKS_PER_NODE", "1(x4)"));
        assert_eq!([file(&[]), file(&[job])], ["a.b.json"; 2].map(PathBuf::from));
        let numbered = PathBuf::from(format!("a.b.{}.json", std::process::id()));
        assert_eq!(file(&[job, step]), numbered);
        assert_eq!(file(&[("MPI_LOCALRANKID", "0"), ("MPI_LOCALNRANKS", "1")]), numbered);
    }

    #[test]
    fn ranks_divide_the_cpus_that_they_share() {
        let threads = |count, cpus, own| {
            let own = NonZeroUsize::new(own).unwrap();
            LocalRank { index: 0, count, cpus, is_launched: true }.share(own, || Some(64)).get()
        };
        // Unbound, bound to a socket, to a quarter, and to a core.
        assert_eq!([64, 32, 16, 1].map(|own| threads(4, None, own)), [16, 16, 16, 1]);
        assert_eq!(threads(4, Some(8), 8), 2);
        assert_eq!(threads(100, None, 64), 1);
    }
}
