//! Kernels, compiled for the CPU.

mod clang;
mod machine;
mod retarget;
mod team;

pub use clang::host_compiler;

use libloading::Library;
use machine::Machine;
use omp_stand_in::{Memory, misuse};
use retarget::{Signature, retarget};
use std::sync::atomic::{AtomicU64, Ordering};

/// The functions that [`retarget`] exports.
#[derive(Clone, Copy)]
struct Entries {
    /// Fills the team arrays with garbage.
    start_team: unsafe extern "C" fn(&Machine<'_>),
    /// Runs the machine's current thread, given a word for each parameter.
    run_thread: unsafe extern "C" fn(*const u64),
}

pub struct Program {
    pub signature: Signature,
    entries: Entries,
    _library: Library,
}

impl Program {
    /// Compiles and loads an AMDGPU module. IR that isn't valid is a misuse.
    pub fn build(source: &str) -> Self {
        Self::try_build(source).unwrap_or_else(|error| misuse(format_args!("{error}\n{source}")))
    }

    fn try_build(source: &str) -> Result<Self, Box<dyn std::error::Error>> {
        // The loader would take a path that it has seen for the same library.
        static BUILT: AtomicU64 = AtomicU64::new(0);
        let (signature, module) = retarget(source)?;
        let folder = tempfile::tempdir()?;
        let output = folder.path().join(format!("{}.so", BUILT.fetch_add(1, Ordering::Relaxed)));
        clang::build(&module, &output)?;
        // SAFETY: the library has no initializer, and `retarget` gave the functions these types.
        unsafe {
            let library = Library::new(&output)?;
            let (start_team, run_thread) =
                (*library.get("start_team")?, *library.get("run_thread")?);
            Ok(Self { signature, entries: Entries { start_team, run_thread }, _library: library })
        }
    }

    /// Runs the teams one after another. A module's globals serve one launch at a time.
    pub fn run(&mut self, teams: u32, words: &[u64], memory: &Memory) {
        assert_eq!(words.len(), self.signature.parameters);
        let machine = Machine::new(&self.signature.name, memory);
        let Entries { start_team, run_thread } = self.entries;
        let start_team = |team| {
            machine.team.set(team);
            // SAFETY: the machine outlives the team.
            unsafe { start_team(&machine) }
        };
        // SAFETY: a team has been started, and the kernel checks each of its accesses.
        let run_thread = || unsafe { run_thread(words.as_ptr()) };
        let grid = team::Grid { machine: &machine, teams, threads: self.signature.team_size };
        if self.signature.cooperates {
            grid.run_together(start_team, &run_thread);
        } else {
            grid.run_apart(start_team, run_thread);
        }
    }
}
