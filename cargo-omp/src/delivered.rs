//! Finds the executables that `cargo omp build` has written, without building.

use crate::error::{Error, Result};
use crate::selection::Selection;
use crate::{cargo, configuration};
use cargo_metadata::{Package, Target};
use std::path::{Path, PathBuf};

/// The suffix of the copy of a test executable that has the images.
pub const COPY_SUFFIX: &str = ".offload";

/// The built executables that `cargo omp build` would write for this selection.
pub fn selected(selection: &Selection) -> Result<Vec<PathBuf>> {
    let metadata = cargo::metadata(selection)?;
    let is_among = |package: &Package, specs: &[String]| {
        specs.iter().any(|spec| spec.split('@').next() == Some(package.name.as_str()))
    };
    let mut packages = match selection.workspace || !selection.package.is_empty() {
        true => metadata.workspace_packages(),
        false => metadata.workspace_default_packages(),
    };
    packages.retain(|it| {
        selection.workspace || selection.package.is_empty() || is_among(it, &selection.package)
    });
    packages.retain(|it| !is_among(it, &selection.exclude));

    let profile = match selection.profile() {
        "dev" | "test" => "debug",
        "bench" => "release",
        other => other,
    };
    let mut machines = configuration::target_folders(selection)?;
    if machines.is_empty() {
        machines.push(String::new());
    }
    let (delivered, mut paths) = (&metadata.target_directory, Vec::new());
    for machine in machines {
        let folder = delivered.join(&machine).join(profile).into_std_path_buf();
        let built = metadata.build_directory.as_ref().unwrap_or(delivered);
        let deps = built.join(machine).join(profile).join("deps").into_std_path_buf();
        let targets = packages.iter().flat_map(|package| &package.targets);
        paths.extend(targets.flat_map(|it| files(it, selection, &folder, &deps)));
    }
    paths.retain(|path| path.is_file());
    paths.sort();
    paths.dedup();
    if paths.is_empty() { Err(Error::NothingBuilt) } else { Ok(paths) }
}

fn files(target: &Target, selection: &Selection, folder: &Path, deps: &Path) -> Vec<PathBuf> {
    let is_chosen =
        |names: &[String], all: bool| all || selection.all_targets || names.contains(&target.name);
    let mut files = Vec::new();
    if target.is_bin()
        && is_chosen(&selection.bin, selection.bins || selection.target_flags().is_empty())
    {
        files.push(folder.join(&target.name));
    }
    if target.is_example() && is_chosen(&selection.example, selection.examples) {
        files.push(folder.join("examples").join(&target.name));
    }
    if (target.test && is_chosen(&selection.test, selection.tests))
        || (target.is_bench() && is_chosen(&selection.bench, selection.benches))
    {
        let prefix = format!("{}-", target.name.replace('-', "_"));
        let is_copy = |name: &str| name.starts_with(&prefix) && name.ends_with(COPY_SUFFIX);
        let entries = deps.read_dir().into_iter().flatten().flatten();
        let copies = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_copy));
        files.extend(copies.map(|entry| entry.path()));
    }
    files
}
