//! Builds a code object by running a `clang` executable, which links with `ld.lld`.

use super::BuildFailure;
use crate::library::installations;
use crate::target_id::TargetId;
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::{fmt, thread};

/// The versions to look for as `clang-N`. 15 is the first with opaque pointers, and the upper end
/// leaves room for future releases.
const VERSIONS: RangeInclusive<u32> = 15..=32;

#[derive(Clone)]
pub struct Clang(PathBuf);

impl Clang {
    /// The programs to try, which need not exist: ROCm's own, and then those in `PATH`.
    pub fn candidates() -> impl Iterator<Item = Self> {
        let folder = if cfg!(windows) { "bin" } else { "llvm/bin" };
        let rocm = installations().into_iter().map(move |root| root.join(folder).join("clang"));
        let numbered = VERSIONS.rev().map(|version| format!("clang-{version}").into());
        rocm.chain(["amdclang".into(), "clang".into()]).chain(numbered).map(Self)
    }

    pub fn build(
        &self,
        source: &str,
        target: &TargetId,
        options: &[&str],
    ) -> Result<Vec<u8>, BuildFailure> {
        let mut command = Command::new(&self.0);
        command.args(["--target=amdgcn-amd-amdhsa", &format!("-mcpu={target}")]).args(options);
        command.args(["-fno-crash-diagnostics", "-x", "ir", "-", "-o", "-"]);
        match filter(&mut command, source) {
            Ok(output) if output.status.success() && output.stdout.starts_with(b"\x7fELF") => {
                Ok(output.stdout)
            }
            Ok(output) if String::from_utf8_lossy(&output.stderr).contains("invalid target ID") => {
                Err(BuildFailure::UnknownProcessor)
            }
            Ok(Output { status, stderr, .. }) => {
                Err(BuildFailure::from_log(&stderr, format_args!("no code object, {status}")))
            }
            Err(error) if is_missing(&error) => Err(BuildFailure::Missing),
            Err(error) => Err(BuildFailure::Other(error.to_string())),
        }
    }
}

/// Whether a spawn failed because the program doesn't exist. `PermissionDenied` counts, since one
/// unsearchable folder in `PATH` gives that error for every missing program.
fn is_missing(error: &io::Error) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | NotADirectory | PermissionDenied)
}

/// Runs `command` with `input` as its standard input.
fn filter(command: &mut Command, input: &str) -> io::Result<Output> {
    let (reader, mut writer) = io::pipe()?;
    let child = command.stdin(reader).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    // Closes our copy of the pipe's read end, which would block the writer after the child exits.
    command.stdin(Stdio::null());
    thread::scope(|scope| {
        // A write error is ignored: a child that stops reading reports why on stderr.
        thread::Builder::new().spawn_scoped(scope, move || writer.write_all(input.as_bytes()))?;
        child.wait_with_output()
    })
}

impl fmt::Display for Clang {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(f)
    }
}
