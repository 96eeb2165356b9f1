//! What the stand-in has in place of a code object: the LLVM IR, under a line that says what it was
//! built for, and ended by a NUL.

use std::ffi::CStr;

const MAGIC: &str = "; HIP stand-in image ";

pub struct Image<'a> {
    pub target_id: &'a str,
    /// The version of the code object format.
    pub version: u32,
    pub source: &'a str,
}

impl<'a> Image<'a> {
    pub fn to_bytes(&self) -> Vec<u8> {
        format!("{MAGIC}{} {}\n{}\0", self.target_id, self.version, self.source).into()
    }

    /// An ELF file has a NUL in its first 16 bytes, and so is refused as well.
    pub fn parse(bytes: &'a CStr) -> Option<Self> {
        let (header, source) = bytes.to_str().ok()?.strip_prefix(MAGIC)?.split_once('\n')?;
        let (target_id, version) = header.split_once(' ')?;
        Some(Self { target_id, version: version.parse().ok()?, source })
    }
}
