//! An on-disk cache of compiled kernels, so that later runs skip the driver's compiler.
//!
//! An entry is one file: a checksum, the whole key, and the value. It is written under a temporary
//! name and then renamed, so processes need no lock. Any error counts as a cache miss.

use crate::switch;
use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::hash::{BuildHasher, DefaultHasher, Hasher, RandomState};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

const CAPACITY: u64 = 256 << 20;
/// The number of subfolders. Each has an equal share of the capacity, so eviction lists only one.
const SHARDS: u64 = 16;
/// File sizes are rounded up to this, to estimate the space that they take on disk.
const BLOCK: u64 = 4096;
/// Eviction removes only files with this extension.
const EXTENSION: &str = "omp-cache";

/// A key-value cache in a folder, which evicts the least recently used entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiskCache {
    folder: PathBuf,
    shard_capacity: u64,
}

impl DiskCache {
    /// A cache of at most `capacity` bytes. The folder is made when it is first written.
    pub fn new(folder: PathBuf, capacity: u64) -> Self {
        Self { folder, shard_capacity: capacity / SHARDS }
    }

    /// The process's cache, unless it is turned off.
    pub fn shared() -> Option<&'static Self> {
        static SHARED: LazyLock<Option<DiskCache>> =
            LazyLock::new(|| DiskCache::chosen_by(|variable| std::env::var_os(variable)));
        SHARED.as_ref()
    }

    /// The cache that `OMP_CACHE` names, or else one in the user's cache folder.
    pub fn chosen_by(environment: impl Fn(&str) -> Option<OsString>) -> Option<Self> {
        let absolute =
            |variable| environment(variable).map(PathBuf::from).filter(|it| it.is_absolute());
        let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        let value = environment("OMP_CACHE").unwrap_or_default();
        let folder = match value.to_str().map(str::trim) {
            Some(text) if switch(text) == Some(false) => return None,
            Some(text) if text.is_empty() || switch(text) == Some(true) => {
                absolute(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" })
                    .or_else(|| Some(absolute("HOME")?.join(in_home)))?
                    .join("omp-offload")
            }
            Some(text) => text.into(),
            None => value.into(),
        };
        Some(Self::new(std::path::absolute(folder).ok()?, CAPACITY))
    }

    /// The value that this version of the library stored under `key`.
    pub fn get(&self, key: &[&[u8]]) -> Option<Vec<u8>> {
        let key = serialize(key);
        let (file, mut entry) = (File::open(self.path(&key)).ok()?, Vec::new());
        (&file).take(self.shard_capacity).read_to_end(&mut entry).ok()?;
        let (checksum, contents) = entry.split_first_chunk()?;
        let value =
            contents.strip_prefix(&*key).filter(|_| *checksum == hash(contents).to_le_bytes())?;
        _ = file.set_modified(SystemTime::now());
        Some(value.to_vec())
    }

    /// Stores `value`, ignoring errors. `key` must include everything that the value depends on.
    pub fn put(&self, key: &[&[u8]], value: &[u8]) {
        let key = serialize(key);
        let contents = [&key, value].concat();
        let entry = [&hash(&contents).to_le_bytes(), &*contents].concat();
        let path = self.path(&key);
        let draft =
            path.with_extension(format!("{:x}.{EXTENSION}", RandomState::new().hash_one(())));
        let stored = self.make_room(&path, entry.len() as u64).and_then(|()| {
            File::create_new(&draft)?.write_all(&entry)?;
            fs::rename(&draft, &path)
        });
        if stored.is_err() {
            _ = fs::remove_file(draft);
        }
    }

    fn path(&self, key: &[u8]) -> PathBuf {
        let hash = hash(key);
        self.folder.join(format!("{:x}/{hash:016x}.{EXTENSION}", hash % SHARDS))
    }

    /// Evicts old entries from the shard of `path` until `bytes` more fit. Temporary files that a
    /// killed process left behind are evicted like entries.
    fn make_room(&self, path: &Path, bytes: u64) -> io::Result<()> {
        let room = self.shard_capacity.checked_sub(bytes.next_multiple_of(BLOCK));
        let mut room = room.ok_or(io::ErrorKind::FileTooLarge)?;
        let shard = path.parent().expect("an entry is in a shard");
        let mut builder = DirBuilder::new();
        // Entries are code, so only their owner may change them.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(shard)?;

        let paths = fs::read_dir(shard)?.flatten().map(|file| file.path());
        let mut entries: Vec<_> = paths
            .filter(|path| path.extension().is_some_and(|it| it == EXTENSION))
            .filter_map(|path| {
                let metadata = fs::symlink_metadata(&path).ok()?;
                Some((metadata.modified().ok()?, metadata.len(), path))
            })
            .collect();
        entries.sort();
        for (_, bytes, path) in entries.into_iter().rev() {
            match room.checked_sub(bytes.next_multiple_of(BLOCK)) {
                Some(rest) => room = rest,
                None => _ = fs::remove_file(path),
            }
        }
        Ok(())
    }
}

/// Serializes a key and the library's version, such that no key is a prefix of another.
fn serialize(key: &[&[u8]]) -> Vec<u8> {
    let mut bytes = format!("{} {}", env!("CARGO_PKG_VERSION"), key.len()).into_bytes();
    for part in key {
        bytes.extend(format!(" {}:", part.len()).bytes());
        bytes.extend_from_slice(part);
    }
    bytes
}

/// The hash may differ between Rust releases, which only causes a cache miss.
fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}
