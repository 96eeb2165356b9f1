//! What a test does without its device or tool: it says so and passes, or under `CI=true` fails.

use std::env::{self, consts};
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

/// The program called `tool` in `PATH`, or `None` after a line that says why the test is skipped.
///
/// # Panics
/// If it is missing and `CI` is `true`.
#[track_caller]
pub fn require(tool: &str) -> Option<PathBuf> {
    let (path, file) =
        (env::var_os("PATH").unwrap_or_default(), [tool, consts::EXE_SUFFIX].concat());
    let found = env::split_paths(&path).map(|folder| folder.join(&file)).find(|at| at.is_file());
    require_ok(tool, found.ok_or("it is not in PATH; scripts/test installs it"))
}

/// What was `found`, or `None` after a line that says why the test is skipped.
///
/// # Panics
/// If it is missing and `CI` is `true`.
#[track_caller]
pub fn require_ok<T, E: Display>(what: &str, found: Result<T, E>) -> Option<T> {
    let in_ci = env::var("CI").is_ok_and(|ci| ci.trim().eq_ignore_ascii_case("true"));
    match found {
        Ok(found) => Some(found),
        Err(error) if in_ci => panic!("with CI=true, this test must have {what}: {error}"),
        Err(error) => {
            // The test harness would hide `eprintln!` for a test that passes.
            let line = format!("skipped: this test needs {what}: {error}\n");
            let _ = io::stderr().write_all(line.as_bytes());
            None
        }
    }
}
