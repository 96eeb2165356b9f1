//! Running a test in a process of its own, since a process loads its driver only once.

use crate::FAIL_VARIABLE;
use std::env::{self, consts};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{iter, thread};
use tempfile::TempDir;

const CASE_VARIABLE: &str = "OMP_STAND_IN_CASE";

/// The `cdylib` called `name` that cargo built beside the running test. Its crate must also be an
/// `rlib`, or cargo doesn't build it for tests.
pub fn built_library(name: &str) -> PathBuf {
    let file = format!("{}{name}{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    let path = env::current_exe().expect("the test has a path").with_file_name(file);
    assert!(path.exists(), "{} has not been built", path.display());
    path
}

/// In a process that [`DriverFolder`] started, the case that it was given.
pub fn in_child() -> Option<String> {
    env::var(CASE_VARIABLE).ok()
}

/// A temporary folder that holds a library under a driver's file names.
#[derive(Debug)]
pub struct DriverFolder(TempDir);

impl DriverFolder {
    /// Links each of `names` to `library`.
    pub fn new(library: &Path, names: &[&str]) -> Self {
        let folder = TempDir::new().expect("a temporary folder can be made");
        for name in names {
            std::os::unix::fs::symlink(library, folder.path().join(name)).expect("a link is made");
        }
        Self(folder)
    }

    /// The command that runs the calling test again, with this folder first in `LD_LIBRARY_PATH`,
    /// `OMP_STAND_IN_FAIL` set to `fail`, and [`in_child`] giving `case`.
    pub fn command(&self, fail: &str, case: &str) -> Command {
        let test = thread::current();
        let inherited = env::var_os("LD_LIBRARY_PATH");
        let path =
            iter::once(self.0.path().into()).chain(inherited.iter().flat_map(env::split_paths));
        let mut command = Command::new(env::current_exe().expect("the test has a path"));
        command
            .args(["--exact", test.name().expect("a test's thread has its name"), "--nocapture"])
            .env("LD_LIBRARY_PATH", env::join_paths(path).expect("no folder's name has a colon"))
            .env(FAIL_VARIABLE, fail)
            .env(CASE_VARIABLE, case);
        command
    }

    /// Runs [`command`](Self::command), and gives what it printed.
    ///
    /// # Panics
    /// Unless the test ran and passed.
    #[track_caller]
    pub fn passes(&self, fail: &str, case: &str) -> String {
        let Output { status, stdout, stderr } =
            self.command(fail, case).output().expect("the test can be started");
        let printed = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
        let passed = status.success() && printed.contains(" 1 passed;");
        assert!(passed, "case {case:?} with {FAIL_VARIABLE}={fail:?}: {status}\n{printed}");
        printed
    }
}
