//! Running a test in a process of its own.

use crate::needs::relay_skips;
use std::ffi::OsStr;
use std::process::{Command, Output};
use std::{env, thread};

const CASE_VARIABLE: &str = "OMP_TEST_CASE";

/// The command that runs the calling test again, with [`in_child`] giving `case`.
pub fn rerun(case: &str) -> Command {
    let test = thread::current();
    let mut command = Command::new(env::current_exe().expect("the test has a path"));
    command.args(["--exact", test.name().expect("a test's thread has its name"), "--nocapture"]);
    command.env(CASE_VARIABLE, case);
    command
}

/// The command that runs `program` with the variables that `model` would have.
pub fn with_environment_of(model: &Command, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, value) in model.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command
}

/// In a process that [`rerun`] started, the case that it was given.
pub fn in_child() -> Option<String> {
    env::var(CASE_VARIABLE).ok()
}

/// Standard output, and then standard error.
pub fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&*output.stdout, &output.stderr].concat()).into_owned()
}

/// Runs a test program, and gives what it printed. What it skipped is also shown.
///
/// # Panics
/// Unless it ran a test, and passed.
#[track_caller]
pub fn passes(command: &mut Command) -> String {
    let output = command.output().expect("the test can be started");
    let printed = printed(&output);
    let ran = printed.contains("test result: ok.") && !printed.contains("ok. 0 passed;");
    assert!(output.status.success() && ran, "{command:?}: {}\n{printed}", output.status);
    relay_skips(&printed);
    printed
}

/// Runs a program, and gives what it printed.
///
/// # Panics
/// If it succeeds.
#[track_caller]
pub fn fails(command: &mut Command) -> String {
    let output = command.output().expect("the program can be started");
    let printed = printed(&output);
    assert!(!output.status.success(), "{command:?} did not fail:\n{printed}");
    printed
}
