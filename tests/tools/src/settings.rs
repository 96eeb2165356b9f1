//! Child processes with known settings and devices, and the warnings that they give.

use crate::{assert_mentions, cuda_stand_in, hip_stand_in, no_drivers, passes, rerun};
use std::env;
use std::process::Command;

/// Takes all `OMP_` variables from the process, and turns off its disk cache and its backtraces.
pub fn forget_settings(command: &mut Command) -> &mut Command {
    let settings = env::vars_os().map(|(name, _)| name);
    for name in settings.filter(|name| name.as_encoded_bytes().starts_with(b"OMP_")) {
        command.env_remove(name);
    }
    command.env("OMP_CACHE", "off").env_remove("RUST_BACKTRACE")
}

/// Forbids falling back to the host.
pub fn mandatory(command: &mut Command) -> &mut Command {
    command.env("OMP_TARGET_OFFLOAD", "mandatory")
}

/// The calling test again, with no driver and no settings.
pub fn without_drivers(case: &str) -> Command {
    let mut command = rerun(case);
    no_drivers(forget_settings(&mut command));
    command
}

/// The calling test again, on each stand-in that can run here.
pub fn on_stand_ins(case: &str) -> Vec<Command> {
    let (mut cuda, mut hip) = (without_drivers(case), rerun(case));
    cuda_stand_in(&mut cuda).env("OMP_DEFAULT_DEVICE", "cuda");
    forget_settings(&mut hip).env("OMP_DEFAULT_DEVICE", "hip");
    if hip_stand_in(&mut hip).is_some() { vec![cuda, hip] } else { vec![cuda] }
}

/// The warnings of a test that passes.
#[track_caller]
pub fn warnings(command: &mut Command) -> Vec<String> {
    let printed = passes(command);
    printed.lines().filter_map(|line| Some(line.split_once("omp: warning: ")?.1.into())).collect()
}

/// Asserts that a test passes with no warning.
#[track_caller]
pub fn assert_silent(command: &mut Command) {
    assert_eq!(warnings(command), [""; 0], "{command:?}");
}

/// Asserts that a test passes with one warning, which has all of `parts`.
#[track_caller]
pub fn assert_warns_once(command: &mut Command, parts: &[&str]) {
    let warnings = warnings(command);
    assert_eq!(warnings.len(), 1, "{command:?}: {warnings:#?}");
    assert_mentions(&warnings[0], parts);
}
