//! What a test does without its device or tool: it says so and passes, or under `CI=true` fails.

use std::env::{self, consts};
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;
use std::thread;

/// Starts the line that says why a test is skipped.
const SKIPPED: &str = "skipped: ";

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

/// The first of `devices` on `backend`, or `None` after a line that says why the test is skipped.
///
/// Pass `omp::devices()`. They are told apart by how they display, as in `vulkan:0 (llvmpipe)`, so
/// that the back ends' tests can use this crate without building the runtime.
///
/// # Panics
/// If there is none and `CI` is `true`.
#[track_caller]
pub fn require_device<D: Copy + Display>(backend: &str, devices: &[D]) -> Option<D> {
    let prefix = format!("{backend}:");
    let found = devices.iter().copied().find(|device| device.to_string().starts_with(&prefix));
    require_ok(&format!("a {backend} device"), found.ok_or("none is listed"))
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
            announce_skip(what, error);
            None
        }
    }
}

/// Says that the calling test is skipped for lack of `what`, and doesn't fail under `CI=true`.
///
/// This is for hardware, which no script can install. For anything else, use [`require_ok`].
pub fn announce_skip(what: &str, why: impl Display) {
    let test = thread::current();
    show(&format!("{SKIPPED}{} needs {what}: {why}", test.name().unwrap_or("a test")));
}

/// Repeats the skips in what a child process `printed`, which nobody would see otherwise.
pub(crate) fn relay_skips(printed: &str) {
    printed.lines().filter_map(|line| Some(&line[line.find(SKIPPED)?..])).for_each(show);
}

/// The test harness would hide `eprintln!` for a test that passes.
fn show(line: &str) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Sets `OMP_SIMD` for a child, if this CPU has the instructions that `setting` starts with.
pub fn vector_code<'a>(command: &'a mut Command, setting: &str) -> Option<&'a mut Command> {
    let is_present = cfg_select! {
        target_arch = "x86_64" => match setting.starts_with("avx512") {
            true => is_x86_feature_detected!("avx512vl")
                && is_x86_feature_detected!("avx512bw")
                && is_x86_feature_detected!("avx512dq"),
            false => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c"),
        },
        _ => false,
    };
    if !is_present {
        announce_skip(&format!("OMP_SIMD={setting}"), "this CPU lacks the instructions");
    }
    is_present.then(|| command.env("OMP_SIMD", setting))
}
