//! Builds the inspection copy of a program, and runs it to get its loops and kernels.

use crate::cargo::{self, BuildTarget, Built, Executable};
use crate::error::{Error, Result};
use crate::output::OutputMode;
use crate::selection::{Selection, valued};
use crate::{configuration, elf};
use cargo_metadata::Metadata;
use omp_inspect::{Answer, BUILD_VARIABLE, FILE_VARIABLE, HOOK_SECTION, SOURCES_SECTION};
use omp_inspect::{Instance, Request, Source};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs, io};

/// A profile setting that no user would choose. Cargo keeps builds with different settings apart,
/// so the copy gets its own `omp-offload` and dependents, and shares all other crates.
const SEPARATE_PROFILE: &str = "package.omp-offload.codegen-units=61";

/// The marked loops in one executable.
pub struct InspectedProgram {
    pub target: BuildTarget,
    /// Sorted by file and line.
    pub loops: Vec<InspectedLoop>,
}

pub struct InspectedLoop {
    pub source: Source,
    /// Empty if the loop runs only on the host, or if no code in the executable calls it.
    pub instances: Vec<Instance>,
}

pub struct Inspector<'a> {
    selection: &'a Selection,
    pub metadata: Metadata,
    output: OutputMode,
}

impl<'a> Inspector<'a> {
    pub fn new(selection: &'a Selection, output: OutputMode) -> Result<Self> {
        if env::consts::OS != "linux"
            || !["x86_64", "aarch64", "riscv64"].contains(&env::consts::ARCH)
        {
            return Err(Error::Platform);
        }
        Ok(Self { selection, metadata: cargo::metadata(selection)?, output })
    }

    /// The selected executables, with their kernels compiled for `architectures`.
    pub fn executables(&self, architectures: &[String]) -> Result<Vec<InspectedProgram>> {
        self.inspect(self.command("build").args(self.selection.target_flags()), architectures)
    }

    /// The selected libraries, as their unit tests use them.
    pub fn libraries(&self) -> Result<Vec<InspectedProgram>> {
        self.inspect(self.command("test").args(["--lib", "--no-run"]), &[])
    }

    /// The cargo command that builds the copy. It ignores `--target`, since the copy must run here.
    fn command(&self, subcommand: &str) -> Command {
        // A JSON string is also a valid TOML string.
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let Metadata { target_directory, build_directory, .. } = &self.metadata;
        let mut settings =
            vec![format!("profile.{}.{SEPARATE_PROFILE}", quoted(self.selection.profile()))];
        let shared = build_directory.as_ref().unwrap_or(target_directory).as_str();
        // Cargo would read braces as a template.
        if !shared.contains(['{', '}']) {
            settings.push(format!("build.build-dir={}", quoted(shared)));
        }
        let mut command = cargo::compiling(subcommand, self.selection, self.output);
        command.args(valued("config", &settings)).arg("--message-format=json");
        command
            .args(valued("target-dir", [&target_directory.join("omp")]))
            .env(BUILD_VARIABLE, "1");
        command
    }

    fn inspect(
        &self,
        build: &mut Command,
        architectures: &[String],
    ) -> Result<Vec<InspectedProgram>> {
        self.output.progress("Preparing", "a copy of the program that describes its loops");
        let Built { executables, mut library_folders } = cargo::run(build)?;
        library_folders.extend(configuration::std_folder()?);
        let request =
            Request { architectures: architectures.into(), shows_progress: !self.output.quiet };
        let inspect = |executable: Executable| {
            let file = fs::read(&executable.path).map_err(Error::file(&executable.path, "read"))?;
            let section = |name| elf::section(&file, name, &executable.path);
            let mut loops = loops(section(SOURCES_SECTION)?.unwrap_or_default())?;
            // A copy without the hook must not be started, since it would run `main`.
            if section(HOOK_SECTION)?.is_some() {
                self.output.progress("Inspecting", &executable.target.name);
                for instance in ask(&executable, &request, &library_folders)? {
                    let source: Source = omp_inspect::decode(&mut &instance.source[..])?;
                    match loops.iter_mut().find(|known| known.source == source) {
                        Some(known) => known.instances.push(instance),
                        None => loops.push(InspectedLoop { source, instances: vec![instance] }),
                    }
                }
            }
            loops.sort_by(|a, b| {
                (&a.source.file, a.source.line).cmp(&(&b.source.file, b.source.line))
            });
            Ok(InspectedProgram { target: executable.target, loops })
        };
        executables.into_iter().map(inspect).collect()
    }
}

fn loops(mut section: &[u8]) -> Result<Vec<InspectedLoop>> {
    let mut sources: Vec<Source> = Vec::new();
    while !section.is_empty() {
        let source = omp_inspect::decode(&mut section)?;
        if !sources.contains(&source) {
            sources.push(source);
        }
    }
    // A team's inner loops are also expanded alone, just for type checking, so they are dropped.
    let is_in = |inner: &Source, team: &Source| {
        (team.directive == "teams_distribute"
            && inner.directive == "parallel_for"
            && !inner.offloads)
            && (&inner.file, &inner.function) == (&team.file, &team.function)
            && (team.line..=team.last_line).contains(&inner.line)
    };
    let outer = sources.iter().filter(|inner| !sources.iter().any(|team| is_in(inner, team)));
    Ok(outer
        .map(|source| InspectedLoop { source: source.clone(), instances: Vec::new() })
        .collect())
}

fn ask(executable: &Executable, request: &Request, libraries: &[PathBuf]) -> Result<Vec<Instance>> {
    let name = executable.target.name.clone();
    let file = tempfile::NamedTempFile::new().map_err(Error::file(&env::temp_dir(), "written"))?;
    let path = file.path();
    fs::write(path, omp_inspect::encode(request)).map_err(Error::file(path, "written"))?;

    let mut command = Command::new(&executable.path);
    command.env(FILE_VARIABLE, path).stdin(Stdio::null()).stdout(io::stderr());
    let usual = env::var_os("LD_LIBRARY_PATH").filter(|usual| !usual.is_empty());
    let folders = libraries.iter().cloned().chain(usual.iter().flat_map(env::split_paths));
    command.envs(env::join_paths(folders).map(|folders| ("LD_LIBRARY_PATH", folders)));
    match command.status() {
        Err(cause) => return Err(Error::CannotRun { name, cause }),
        Ok(status) if !status.success() => return Err(Error::Stopped { name, status }),
        Ok(_) => {}
    }
    let answer = fs::read(path).map_err(Error::file(path, "read"))?;
    let Answer { error, instances } = omp_inspect::decode(&mut &answer[..])?;
    error.map_or(Ok(instances), |cause| Err(Error::Refused { name, cause }))
}
