//! Reads the settings in cargo's configuration that no stable cargo command reports.

use crate::error::{Error, Result};
use crate::selection::Selection;
use cargo_config2::Config;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn load() -> Result<Config> {
    Config::load().map_err(|error| Error::Metadata(error.to_string()))
}

/// The subfolders of the target directory for the triples that `--target` or `build.target` names,
/// if any.
pub fn target_folders(selection: &Selection) -> Result<Vec<String>> {
    let given = selection.target.clone().map(|target| vec![target]);
    let given = given.or_else(|| selection.config.iter().rev().find_map(|it| build_target(it)));
    let config = load()?;
    let unreadable = |error: cargo_config2::Error| Error::Metadata(error.to_string());
    let targets = config.build_target_for_cli(given.unwrap_or_default()).map_err(unreadable)?;
    let folder = |target: String| match target.strip_suffix(".json") {
        Some(file) => Ok(Path::new(file).file_name().unwrap_or_default().to_string_lossy().into()),
        None if target == "host-tuple" => {
            config.host_triple().map(String::from).map_err(unreadable)
        }
        None => Ok(target),
    };
    targets.into_iter().map(folder).collect()
}

/// The `build.target` in one `--config` argument, which is either TOML or the path of a TOML file.
fn build_target(argument: &str) -> Option<Vec<String>> {
    let text = fs::read_to_string(argument).unwrap_or_else(|_| argument.into());
    let target = text.parse::<toml::Table>().ok()?.get("build")?.get("target")?.clone();
    target.as_str().map(|only| vec![only.into()]).or_else(|| target.try_into().ok())
}

/// The folder of std's shared library, which `-C prefer-dynamic` and `dylib` crates need.
pub fn std_folder() -> Result<Option<PathBuf>> {
    let output = Command::from(load()?.rustc()).args(["--print", "target-libdir"]).output().ok();
    let printed = output.and_then(|output| String::from_utf8(output.stdout).ok());
    Ok(printed.map(|folder| folder.trim_end().into()).filter(|it: &PathBuf| it.is_dir()))
}
