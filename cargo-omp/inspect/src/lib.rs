//! What a program that uses omp-offload tells `cargo omp` about its loops.
//!
//! The tool builds a copy of the program with [`BUILD_VARIABLE`] set. Only then do the macros leave
//! a [`Source`] for each marked loop in a section, and have each instantiation register itself before
//! `main`. Started with a [`Request`], that copy writes an [`Answer`] and exits.

#![forbid(unsafe_code)]

mod answer;
mod source;

pub use answer::*;
pub use source::*;

use nanoserde::{DeBin, SerBin};

/// Set while the copy is compiled.
pub const BUILD_VARIABLE: &str = "CARGO_OMP_INSPECTING";
/// Set while the copy runs. It names a file that holds the request, and then the answer.
pub const FILE_VARIABLE: &str = "CARGO_OMP_REQUEST";
/// The section with the sources.
pub const SOURCES_SECTION: &str = ".omp.sources";
/// A copy that has this section answers before `main`. One that lacks it has no kernel.
pub const HOOK_SECTION: &str = ".omp.hook";

/// Starts each message, since only one release can read it.
const RELEASE: &str = concat!("omp-offload ", env!("CARGO_PKG_VERSION"), "\n");

/// Why a message can't be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the program uses {0}, but this is cargo-omp {version}; install the cargo-omp of the \
     program's release",
    version = env!("CARGO_PKG_VERSION")
)]
pub struct OtherRelease(String);

/// The bytes of a message.
pub fn encode(message: &impl SerBin) -> Vec<u8> {
    [RELEASE.as_bytes(), &message.serialize_bin()].concat()
}

/// Takes the message that `bytes` start with.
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
