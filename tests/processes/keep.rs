//! `OMP_KEEP` and `OMP_OFFLOAD_ARCH`.

use super::*;
use std::fs;
use std::path::Path;

fn is_parent() -> bool {
    let is_child = tools::in_child().is_some();
    if is_child {
        let mut values = [1; 9];
        (0..2).for_each(|_| add(&mut values, &[1; 9]));
        assert_eq!(values, [3; 9]);
    }
    !is_child
}

/// What follows the kernel's name in each file's.
fn endings(folder: &Path) -> Vec<String> {
    let ending = |entry: std::io::Result<fs::DirEntry>| {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(name.starts_with("__omp_offloading_processes_add_l"), "{name}");
        name.split_once('.').unwrap().1.to_owned()
    };
    let mut endings: Vec<_> = fs::read_dir(folder).unwrap().map(ending).collect();
    endings.sort();
    endings
}

#[test]
fn listed_architectures_are_kept_even_on_the_host() {
    if is_parent() {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("New Folder/kernels");
        assert_silent(rerun("").env("OMP_KEEP", &folder).env("OMP_OFFLOAD_ARCH", " SM_90 , spirv"));
        assert_eq!(endings(&folder), ["ir", "sm_90.ir", "sm_90.ptx", "spirv.ir", "spirv.spv"]);
    }
}

#[test]
fn a_device_keeps_the_code_that_it_loads() {
    if is_parent() {
        let folder = tempfile::tempdir().unwrap();
        assert_silent(on_stand_ins("")[0].env("OMP_KEEP", folder.path()));
        assert_eq!(endings(folder.path()), ["ir", "sm_75.ir", "sm_75.ptx"]);
    }
}

#[test]
fn a_bad_folder_or_architecture_is_an_error() {
    if is_parent() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let printed = tools::fails(rerun("").env("OMP_KEEP", file.path().join("kernels")));
        tools::assert_mentions(printed, &["OMP_KEEP", "can't be written there"]);
        let printed = tools::fails(rerun("").env("OMP_OFFLOAD_ARCH", "sm_90,voodoo"));
        tools::assert_mentions(printed, &["OMP_OFFLOAD_ARCH", "voodoo", "spirv"]);
    }
}
