//! The cargo flags that select what to build, which the tool passes on to cargo.

use std::ffi::OsString;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Selection, as in `cargo build`")]
pub struct Selection {
    /// A package to use
    #[arg(long, short, value_name = "SPEC")]
    pub package: Vec<String>,
    /// All packages of the workspace
    #[arg(long, alias = "all")]
    pub workspace: bool,
    /// A package to leave out
    #[arg(long, value_name = "SPEC")]
    pub exclude: Vec<String>,
    /// The library
    #[arg(long)]
    pub lib: bool,
    /// A binary
    #[arg(long, value_name = "NAME")]
    pub bin: Vec<String>,
    /// All binaries
    #[arg(long)]
    pub bins: bool,
    /// An example
    #[arg(long, value_name = "NAME")]
    pub example: Vec<String>,
    /// All examples
    #[arg(long)]
    pub examples: bool,
    /// A test
    #[arg(long, value_name = "NAME")]
    pub test: Vec<String>,
    /// All tests
    #[arg(long)]
    pub tests: bool,
    /// A benchmark
    #[arg(long, value_name = "NAME")]
    pub bench: Vec<String>,
    /// All benchmarks
    #[arg(long)]
    pub benches: bool,
    /// All targets
    #[arg(long)]
    pub all_targets: bool,
    /// Features to turn on
    #[arg(long, short = 'F')]
    features: Vec<String>,
    /// Turn on all features
    #[arg(long)]
    all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    no_default_features: bool,
    /// Use the release profile
    #[arg(long, short, conflicts_with = "profile")]
    release: bool,
    /// The profile
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The machine to build for
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// The folder for what is built
    #[arg(long, value_name = "FOLDER")]
    pub target_dir: Option<PathBuf>,
    /// The path of Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// The number of parallel jobs
    #[arg(long, short, value_name = "N", allow_negative_numbers = true)]
    jobs: Option<String>,
    /// Set a value of cargo's configuration
    #[arg(long, value_name = "KEY=VALUE")]
    pub config: Vec<String>,
    /// Leave Cargo.lock as it is
    #[arg(long)]
    locked: bool,
    /// Don't use the network
    #[arg(long)]
    offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    frozen: bool,
}

impl Selection {
    pub fn profile(&self) -> &str {
        self.profile.as_deref().unwrap_or(if self.release { "release" } else { "dev" })
    }

    /// The flags that every cargo command takes.
    pub fn workspace_flags(&self) -> Vec<OsString> {
        [
            valued("manifest-path", &self.manifest_path),
            valued("config", &self.config),
            given([("locked", self.locked), ("offline", self.offline), ("frozen", self.frozen)]),
        ]
        .concat()
    }

    /// The flags that choose packages, features and the profile.
    pub fn package_flags(&self) -> Vec<OsString> {
        [
            valued("package", &self.package),
            valued("exclude", &self.exclude),
            valued("features", &self.features),
            valued("profile", &self.profile),
            valued("jobs", &self.jobs),
            given([
                ("workspace", self.workspace),
                ("all-features", self.all_features),
                ("no-default-features", self.no_default_features),
                ("release", self.release),
            ]),
        ]
        .concat()
    }

    /// The flags that choose among a package's targets.
    pub fn target_flags(&self) -> Vec<OsString> {
        [
            valued("bin", &self.bin),
            valued("example", &self.example),
            valued("test", &self.test),
            valued("bench", &self.bench),
            given([
                ("lib", self.lib),
                ("bins", self.bins),
                ("examples", self.examples),
                ("tests", self.tests),
                ("benches", self.benches),
                ("all-targets", self.all_targets),
            ]),
        ]
        .concat()
    }
}

/// `--flag=value` for each value. Joining them keeps a value from being parsed as a flag.
pub fn valued<'a, T: AsRef<std::ffi::OsStr> + 'a>(
    flag: &str,
    values: impl IntoIterator<Item = &'a T>,
) -> Vec<OsString> {
    let joined = |value: &T| {
        let mut word = OsString::from(format!("--{flag}="));
        word.push(value);
        word
    };
    values.into_iter().map(joined).collect()
}

fn given<const N: usize>(flags: [(&str, bool); N]) -> Vec<OsString> {
    flags.into_iter().filter(|flag| flag.1).map(|flag| format!("--{}", flag.0).into()).collect()
}
