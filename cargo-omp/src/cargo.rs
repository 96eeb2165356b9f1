//! Runs cargo, and collects the executables that it builds.

use crate::error::{Error, Result};
use crate::output::OutputMode;
use crate::selection::Selection;
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Message, Metadata, MetadataCommand, PackageId, TargetKind};
use std::env;
use std::io::{self, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// What a run of cargo has built, or found fresh.
#[derive(Default)]
pub struct Built {
    pub executables: Vec<Executable>,
    /// Where the shared libraries of crates and build scripts are.
    pub library_folders: Vec<PathBuf>,
}

pub struct Executable {
    pub target: BuildTarget,
    pub path: PathBuf,
}

/// The cargo target of an executable. It matches a real executable with its inspection copy.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct BuildTarget {
    package: PackageId,
    pub name: String,
    kinds: Vec<TargetKind>,
    /// Whether it is a test or a benchmark.
    pub is_test: bool,
}

fn cargo(subcommand: &str, selection: &Selection) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.arg(subcommand).args(selection.workspace_flags());
    command
}

/// The workspace's own packages, and its folders.
pub fn metadata(selection: &Selection) -> Result<Metadata> {
    let mut command = cargo("metadata", selection);
    command.args(["--format-version=1", "--no-deps"]);
    command.envs(selection.target_dir.iter().map(|folder| ("CARGO_TARGET_DIR", folder)));
    let output = command.output().map_err(Error::NoCargo)?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Metadata(complaint.trim().trim_start_matches("error: ").into()));
    }
    MetadataCommand::parse(String::from_utf8_lossy(&output.stdout))
        .map_err(|error| Error::Metadata(error.to_string()))
}

/// A cargo command that compiles the selected packages. The caller adds the targets and the message
/// format.
pub fn compiling(subcommand: &str, selection: &Selection, output: OutputMode) -> Command {
    let mut command = cargo(subcommand, selection);
    command.args(selection.package_flags()).args(output.quiet.then_some("--quiet"));
    command
}

/// Runs a cargo command that prints JSON messages. Errors among its diagnostics are shown.
pub fn run(command: &mut Command) -> Result<Built> {
    let mut child = command.stdout(Stdio::piped()).spawn().map_err(Error::NoCargo)?;
    let messages = BufReader::new(child.stdout.take().expect("it is piped"));
    let mut built = Built::default();
    for message in Message::parse_stream(messages).flatten() {
        built.note(message);
    }
    built.executables.sort_by(|a, b| a.target.cmp(&b.target));
    child.wait().map_err(Error::NoCargo)?.success().then_some(built).ok_or(Error::Build)
}

impl Built {
    fn note(&mut self, message: Message) {
        match message {
            Message::CompilerArtifact(artifact) => {
                if artifact.target.is_dylib() {
                    let folders = artifact.filenames.iter().filter_map(|file| file.parent());
                    self.library_folders.extend(folders.map(PathBuf::from));
                }
                let target = BuildTarget {
                    is_test: artifact.profile.test
                        || artifact.target.is_test()
                        || artifact.target.is_bench(),
                    package: artifact.package_id,
                    name: artifact.target.name,
                    kinds: artifact.target.kind,
                };
                let path = artifact.executable.map(PathBuf::from);
                self.executables.extend(path.map(|path| Executable { target, path }));
            }
            Message::BuildScriptExecuted(script) => {
                let folders = script.linked_paths.iter().map(|path| path.as_str());
                let folders = folders.map(|it| it.strip_prefix("native=").unwrap_or(it).into());
                let own = |folder: &PathBuf| folder.starts_with(&script.out_dir);
                self.library_folders.extend(folders.filter(own));
            }
            Message::CompilerMessage(it)
                if matches!(it.message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice) =>
            {
                _ = write!(io::stderr(), "{}", it.message);
            }
            _ => {}
        }
    }
}
