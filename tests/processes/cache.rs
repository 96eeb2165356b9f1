//! A later process uses what an earlier one compiled.

use super::*;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Each file, and the number that changes when it is replaced.
fn entries(folder: &Path) -> Vec<(PathBuf, u64)> {
    let shards = fs::read_dir(folder).unwrap().map(|shard| shard.unwrap().path());
    let files = shards.flat_map(|shard| fs::read_dir(shard).unwrap()).map(Result::unwrap);
    files.map(|file| (file.path(), file.metadata().unwrap().ino())).collect()
}

#[test]
fn compiled_code_is_stored_used_and_repaired() {
    if tools::in_child().is_some() {
        let mut values = [1, 2];
        add(&mut values, &[10, 20]);
        return assert_eq!((values, launches()), ([11, 22], [1, 0]));
    }
    let (mut vulkan, mut hip) = (tools::rerun(""), tools::rerun(""));
    forget_settings(&mut hip).env("OMP_DEFAULT_DEVICE", "hip");
    for command in [on_vulkan(&mut vulkan), tools::hip_stand_in(&mut hip)].into_iter().flatten() {
        let folder = tempfile::tempdir().unwrap();
        let mut run = || {
            assert_silent(command.env("OMP_CACHE", folder.path()));
            entries(folder.path())
        };
        let first = run();
        let [(path, _)] = &first[..] else { panic!("one kernel gave {first:?}") };
        assert_eq!(run(), first, "a hit stores nothing");
        let entry = fs::read(path).unwrap();
        fs::write(path, &entry[..entry.len() - 1]).unwrap();
        assert_eq!(run().len(), 1);
        assert_eq!(fs::read(path).unwrap(), entry);
    }
}
