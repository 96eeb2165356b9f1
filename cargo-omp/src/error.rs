//! The tool's errors, and their messages.

use crate::architecture::BadArchitecture;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Architecture(#[from] BadArchitecture),
    #[error(transparent)]
    Release(#[from] omp_inspect::OtherRelease),
    #[error("{0}")]
    Setting(String),
    #[error("cargo can't be started: {0}")]
    NoCargo(io::Error),
    #[error("{0}")]
    Metadata(String),
    #[error("cargo could not build the program; its messages are above")]
    Build,
    #[error(
        "this command needs Linux on x86-64, AArch64 or RISC-V. Elsewhere, kernels are compiled at \
         their first launch, and OMP_KEEP writes their code"
    )]
    Platform,
    #[error(
        "the selection has no executable, and images are embedded only in those; choose one with \
         --bin, --example or --test"
    )]
    NoExecutable,
    #[error("{path:?} can't be {action}: {cause}")]
    File { path: PathBuf, action: &'static str, cause: io::Error },
    #[error("{path:?} can't hold images: {cause}")]
    Format { path: PathBuf, cause: String },
    #[error("the images in {0:?} are damaged; run `cargo omp build` again")]
    Damaged(PathBuf),
    #[error(
        "the copy of `{name}` that describes its kernels can't be started: {cause}. It must run on \
         this machine, so name another machine's target with --target, not in cargo's configuration"
    )]
    CannotRun { name: String, cause: io::Error },
    #[error("`{name}` stopped while it described its kernels ({status})")]
    Stopped { name: String, status: ExitStatus },
    #[error("`{name}` can't compile its kernels: {cause}")]
    Refused { name: String, cause: String },
    #[error("no selected executable has been built; run `cargo omp build`, or give a file's path")]
    NothingBuilt,
    #[error("no image matches; `cargo omp images` lists the kernels and their architectures")]
    NoMatch,
    #[error("--raw writes one image, but {0} match; give a kernel's whole name, and --arch")]
    SeveralMatches(usize),
    #[error("the result can't be written: {0}")]
    Output(io::Error),
}

impl Error {
    /// Wraps an I/O error with `path` and the failed `action`, such as "read".
    pub fn file(path: &Path, action: &'static str) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.into(), action, cause }
    }
}
