//! The protocol in which a program that uses omp-offload describes its loops to `cargo omp`.
//!
//! The tool builds a copy of the program with [`BUILD_VARIABLE`] set. Only in that build do the
//! macros store a [`Source`] for each marked loop in a section, and register each instantiation
//! before `main`. When started with a [`Request`], the copy writes an [`Answer`] and exits.

#![forbid(unsafe_code)]

mod answer;
mod source;

pub use answer::*;
pub use source::*;

use nanoserde::{DeBin, SerBin};

/// The environment variable that is set while the copy is compiled.
pub const BUILD_VARIABLE: &str = "CARGO_OMP_INSPECTING";
/// The environment variable that is set while the copy runs. It names a file that holds the
/// request, which the copy overwrites with its answer.
pub const FILE_VARIABLE: &str = "CARGO_OMP_REQUEST";
/// The ELF section that holds each loop's encoded [`Source`].
pub const SOURCES_SECTION: &str = ".omp.sources";
/// The ELF section that marks a copy that answers before `main`. A copy without it has no kernel.
pub const HOOK_SECTION: &str = ".omp.hook";

/// The prefix of every message, since only the same release can decode it.
const RELEASE: &str = concat!("omp-offload ", env!("CARGO_PKG_VERSION"), "\n");

/// Why a message can't be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the program uses {0}, but this is cargo-omp {version}; install the cargo-omp of the \
     program's release",
    version = env!("CARGO_PKG_VERSION")
)]
pub struct OtherRelease(String);

/// Encodes a message.
pub fn encode(message: &impl SerBin) -> Vec<u8> {
    [RELEASE.as_bytes(), &message.serialize_bin()].concat()
}

/// Decodes the message at the start of `bytes`, and advances past it.
pub fn decode<T: DeBin>(bytes: &mut &[u8]) -> Result<T, OtherRelease> {
    let Some(body) = bytes.strip_prefix(RELEASE.as_bytes()) else {
        let line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
        return Err(OtherRelease(String::from_utf8_lossy(&line[..line.len().min(40)]).into()));
    };
    let mut end = 0;
    let message = T::de_bin(&mut end, body);
    *bytes = body.get(end..).unwrap_or_default();
    message.map_err(|_| OtherRelease("another revision of omp-offload".into()))
}

#[test]
fn messages_follow_each_other_and_name_their_release() {
    let bytes = [encode(&1_u32), encode(&"two".to_owned()), b"omp-offload 0.0.1\n".into()].concat();
    let rest = &mut &bytes[..];
    assert_eq!((decode(rest), decode(rest)), (Ok(1_u32), Ok("two".to_owned())));
    assert_eq!(decode::<u32>(rest), Err(OtherRelease("omp-offload 0.0.1".into())));
}
