//! Parses the environment variables that configure the runtime.

mod architecture;
mod rank;
mod selector;
mod simd;
#[cfg(test)]
mod tests;

pub(crate) use architecture::Architecture;
pub(crate) use rank::LocalRank;
pub(crate) use selector::{DeviceFamily, Selector};
pub(crate) use simd::Simd;

use crate::device::{Registration, VisibleDevices};
use crate::error::{Error, Result};
use omp_host::Distribution;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// More threads than any machine has, and few enough to start.
const MAX_THREADS: usize = 4096;

/// A value, or why the text is not one.
type Parsed<T> = std::result::Result<T, String>;

#[derive(Debug)]
pub(crate) struct Settings {
    /// `OMP_DEFAULT_DEVICE`.
    pub(crate) default_device: Option<Selector>,
    /// `OMP_TARGET_OFFLOAD`.
    pub(crate) offload: OffloadPolicy,
    /// This process's local MPI rank.
    pub(crate) rank: LocalRank,
    /// `CUDA_VISIBLE_DEVICES` and its like.
    pub(crate) visibility: VisibleDevices,
    /// `OMP_NUM_THREADS`, or else this rank's CPUs.
    pub(crate) num_threads: NonZeroUsize,
    /// `OMP_NUM_TEAMS`.
    pub(crate) num_teams: Option<usize>,
    /// `OMP_TEAMS_THREAD_LIMIT`.
    pub(crate) thread_limit: Option<usize>,
    /// `OMP_SCHEDULE`, which `schedule(runtime)` follows.
    pub(crate) schedule: Option<Distribution>,
    /// `OMP_SIMD`.
    pub(crate) simd: Simd,
    /// `OMP_KEEP`.
    pub(crate) keep: Option<PathBuf>,
    /// `OMP_OFFLOAD_ARCH`, without repeats.
    pub(crate) architectures: Vec<Architecture>,
    /// `OMP_INFO`.
    pub(crate) info: bool,
    /// `OMP_PROFILE`.
    pub(crate) profile: Profiling,
    /// `OMP_CHECK`.
    pub(crate) check: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Profiling {
    #[default]
    Off,
    Table,
    Timeline(PathBuf),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OffloadPolicy {
    #[default]
    Default,
    Mandatory,
    Disabled,
}

impl Settings {
    pub(crate) fn parse(
        environment: impl Fn(&str) -> Option<OsString>,
        backends: &[Registration],
    ) -> Result<Self> {
        let architectures = |list: &str| Architecture::parse_list(list, backends);
        let rank = LocalRank::parse(&environment)?;
        let profiling =
            |text: &str| profiling(text, environment("OMP_PROFILE").and_then(path), rank);
        Ok(Self {
            default_device: read(&environment, "OMP_DEFAULT_DEVICE", Selector::parse)?,
            offload: read(&environment, "OMP_TARGET_OFFLOAD", policy)?.unwrap_or_default(),
            rank,
            visibility: VisibleDevices::parse(&environment),
            num_threads: read(&environment, "OMP_NUM_THREADS", thread_count)?
                .unwrap_or_else(|| rank.threads()),
            num_teams: read(&environment, "OMP_NUM_TEAMS", positive)?,
            thread_limit: read(&environment, "OMP_TEAMS_THREAD_LIMIT", positive)?,
            schedule: read(&environment, "OMP_SCHEDULE", schedule)?.flatten(),
            simd: read(&environment, "OMP_SIMD", Simd::parse)?.unwrap_or_default(),
            keep: environment("OMP_KEEP").and_then(path),
            architectures: read(&environment, "OMP_OFFLOAD_ARCH", architectures)?
                .unwrap_or_default(),
            info: read(&environment, "OMP_INFO", switch)?.unwrap_or_default(),
            profile: read(&environment, "OMP_PROFILE", profiling)?.unwrap_or_default(),
            check: read(&environment, "OMP_CHECK", switch)?.unwrap_or_default(),
        })
    }
}

/// Hands `parse` the variable's value, trimmed and in lower case, unless it is unset or empty.
fn read<T>(
    environment: impl Fn(&str) -> Option<OsString>,
    variable: &'static str,
    parse: impl FnOnce(&str) -> Parsed<T>,
) -> Result<Option<T>> {
    let raw = environment(variable).unwrap_or_default();
    let raw = raw.to_string_lossy();
    match raw.trim() {
        "" => Ok(None),
        value => parse(&value.to_ascii_lowercase()).map(Some).map_err(|cause| Error::BadSetting {
            variable,
            value: value.to_owned(),
            cause,
        }),
    }
}

fn switch(text: &str) -> Parsed<bool> {
    omp_backend::switch(text).ok_or_else(|| "use 1 or 0".into())
}

/// Parses `OMP_PROFILE`. `text` is its value in lower case, and `path` is the value as typed.
fn profiling(text: &str, path: Option<PathBuf>, rank: LocalRank) -> Parsed<Profiling> {
    match (switch(text), path) {
        (Ok(true), _) => Ok(Profiling::Table),
        (Ok(false), _) => Ok(Profiling::Off),
        (_, Some(path)) if text.ends_with(".json") => Ok(Profiling::Timeline(rank.own_file(path))),
        _ => Err("use 1 for a table, 0, or a path that ends in .json for a timeline".into()),
    }
}

fn policy(text: &str) -> Parsed<OffloadPolicy> {
    match text {
        "default" => Ok(OffloadPolicy::Default),
        "mandatory" => Ok(OffloadPolicy::Mandatory),
        "disabled" => Ok(OffloadPolicy::Disabled),
        _ => Err("use default, mandatory or disabled".into()),
    }
}

/// OpenMP lists a count for each level of nesting. Nested loops run inline, so the first decides.
fn thread_count(list: &str) -> Parsed<NonZeroUsize> {
    let count =
        |text: &str| text.trim().parse().ok().filter(|n: &NonZeroUsize| n.get() <= MAX_THREADS);
    let counts: Option<Vec<_>> = list.split_terminator(',').map(count).collect();
    counts.and_then(|counts| counts.first().copied()).ok_or_else(|| {
        format!("use a number from 1 to {MAX_THREADS}, or a list of them such as 8,1")
    })
}

fn positive(text: &str) -> Parsed<usize> {
    let number = text.trim().parse().ok().filter(|&number| number > 0);
    number.ok_or_else(|| "use a whole number of 1 or more".into())
}

/// `[modifier:]kind[,chunk]`. Each thread's chunks are always in order, as either modifier allows.
fn schedule(text: &str) -> Parsed<Option<Distribution>> {
    let text = match text.split_once(':') {
        Some((modifier, rest)) if matches!(modifier.trim(), "monotonic" | "nonmonotonic") => rest,
        _ => text,
    };
    let (kind, chunk) =
        text.split_once(',').map_or((text, None), |(kind, chunk)| (kind, Some(chunk)));
    match (kind.trim(), chunk.map(|chunk| positive(chunk).map(|chunk| chunk as u64)).transpose()) {
        ("static", Ok(chunk)) => Ok(Some(Distribution::Static(chunk))),
        ("dynamic", Ok(chunk)) => Ok(Some(Distribution::Dynamic(chunk.unwrap_or(1)))),
        ("guided", Ok(chunk)) => Ok(Some(Distribution::Guided(chunk.unwrap_or(1)))),
        ("auto", Ok(_)) => Ok(None),
        _ => {
            Err("use static, dynamic, guided or auto, perhaps with a chunk size, as in dynamic,64"
                .into())
        }
    }
}

/// A path keeps its letter case, and need not be Unicode.
fn path(value: OsString) -> Option<PathBuf> {
    let path = value.to_str().map_or(value.as_os_str(), |text| text.trim().as_ref());
    (!path.is_empty()).then(|| path.into())
}
