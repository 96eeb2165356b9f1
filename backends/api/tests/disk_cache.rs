//! The disk cache, on real folders.

use omp_backend::DiskCache;
use std::path::{Path, PathBuf};
use std::{fs, thread};

const CAPACITY: u64 = 1 << 20;

fn files(folder: &Path) -> Vec<PathBuf> {
    let shards = fs::read_dir(folder).unwrap().map(|shard| shard.unwrap().path());
    shards.flat_map(|shard| fs::read_dir(shard).unwrap()).map(|it| it.unwrap().path()).collect()
}

#[test]
fn a_value_is_found_under_its_own_key_alone() {
    let folder = tempfile::tempdir().unwrap();
    let open = || DiskCache::new(folder.path().join("not/yet made"), CAPACITY);
    assert_eq!(open().get(&[b"ab", b"c"]), None);
    open().put(&[b"ab", b"c"], b"code");
    assert_eq!(open().get(&[b"ab", b"c"]).unwrap(), b"code");
    for other in [&[&b"a"[..], b"bc"][..], &[b"abc"], &[b"ab"], &[b"ab", b"c", b""]] {
        assert_eq!(open().get(other), None);
    }
}

#[test]
fn any_damage_is_a_miss_and_is_repaired() {
    let folder = tempfile::tempdir().unwrap();
    let cache = DiskCache::new(folder.path().into(), CAPACITY);
    cache.put(&[b"other"], b"other code");
    let other = files(folder.path()).remove(0);
    let misplaced = fs::read(&other).unwrap();
    fs::remove_file(other).unwrap();
    cache.put(&[b"key"], b"code");
    let path = files(folder.path()).remove(0);
    let entry = fs::read(&path).unwrap();
    let flipped = |at: usize| [&entry[..at], &[entry[at] ^ 1], &entry[at + 1..]].concat();
    let damaged = (0..entry.len()).flat_map(|at| [entry[..at].to_vec(), flipped(at)]);
    for bytes in damaged.chain([[&entry[..], &[0]].concat(), misplaced]) {
        fs::write(&path, bytes).unwrap();
        assert_eq!(cache.get(&[b"key"]), None);
    }
    cache.put(&[b"key"], b"code");
    assert_eq!(cache.get(&[b"key"]).unwrap(), b"code");
}

/// Permissions don't stop root, but a file in the folder's place does.
#[test]
fn a_folder_that_cannot_be_written_is_a_miss() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let cache = DiskCache::new(file.path().into(), CAPACITY);
    cache.put(&[b"key"], b"code");
    assert_eq!(cache.get(&[b"key"]), None);
}

#[test]
fn it_stays_within_its_capacity_and_keeps_what_is_used() {
    let folder = tempfile::tempdir().unwrap();
    let cache = DiskCache::new(folder.path().into(), CAPACITY);
    cache.put(&[b"used"], &[1; 7000]);
    let foreign = files(folder.path())[0].with_file_name("notes.txt");
    fs::write(&foreign, "").unwrap();
    for number in 0..500_u32 {
        cache.put(&[&number.to_le_bytes()], &[2; 7000]);
        assert!(cache.get(&[b"used"]).is_some(), "{number}");
    }
    cache.put(&[b"too large"], &vec![3; CAPACITY as usize]);
    let bytes: u64 = files(folder.path()).iter().map(|it| it.metadata().unwrap().len()).sum();
    assert!((CAPACITY / 2..=CAPACITY).contains(&bytes), "{bytes}");
    assert!(foreign.exists());
}

/// They share only the folder, as processes do.
#[test]
fn readers_see_whole_entries_while_others_write() {
    let folder = tempfile::tempdir().unwrap();
    thread::scope(|scope| {
        for byte in 1..=4 {
            let cache = DiskCache::new(folder.path().into(), 16 * CAPACITY);
            scope.spawn(move || {
                for _ in 0..50 {
                    cache.put(&[b"key"], &vec![byte; 5000 * usize::from(byte)]);
                    let value = cache.get(&[b"key"]).unwrap();
                    assert_eq!(value, vec![value[0]; 5000 * usize::from(value[0])]);
                }
            });
        }
    });
    assert_eq!(files(folder.path()).len(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn the_environment_moves_it_or_turns_it_off() {
    let chosen = |variables: &[(&str, &str)]| {
        DiskCache::chosen_by(|name| variables.iter().find(|it| it.0 == name).map(|it| it.1.into()))
    };
    let at = |folder: &str| Some(DiskCache::new(folder.into(), 256 << 20));
    let home = ("HOME", "/me");
    assert_eq!(chosen(&[]), None);
    for off in [" Off ", "0", "NO", "\tfalse"] {
        assert_eq!(chosen(&[home, ("OMP_CACHE", off)]), None);
    }
    for on in ["1", " On", "TRUE", "yes"] {
        assert_eq!(chosen(&[home, ("OMP_CACHE", on)]), at("/me/.cache/omp-offload"));
    }
    assert_eq!(chosen(&[home, ("OMP_CACHE", " /Some/Place ")]), at("/Some/Place"));
    assert_eq!(chosen(&[home, ("OMP_CACHE", "")]), at("/me/.cache/omp-offload"));
    assert_eq!(chosen(&[home, ("XDG_CACHE_HOME", "/caches")]), at("/caches/omp-offload"));
    assert_eq!(chosen(&[home, ("XDG_CACHE_HOME", "relative")]), at("/me/.cache/omp-offload"));
}
