//! Finds the images' section in an executable, without reading the rest of it.

use super::container::number;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};

/// The name that LLVM gives the section.
pub const SECTION_NAME: &str = ".llvm.offloading";
/// `SHT_LLVM_OFFLOADING`, by which the section is found.
pub const SECTION_TYPE: u32 = 0x6fff_4c0b;

const SECTION_HEADER_BYTES: u64 = 64;

/// The concatenated contents of the offloading sections of a 64-bit little-endian ELF file.
pub fn read_sections(file: &mut (impl Read + Seek)) -> io::Result<Vec<u8>> {
    let mut read = |start: u64, len: u64| {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(start))?;
        file.by_ref().take(len).read_to_end(&mut bytes)?;
        if bytes.len() as u64 == len { Ok(bytes) } else { Err(ErrorKind::UnexpectedEof.into()) }
    };
    let field = |bytes: &[u8], at, size| number(bytes, at, size).unwrap_or(0) as u64;
    let header: io::Result<Vec<u8>> = read(0, 64);
    let header = header.ok().filter(|header| header.starts_with(b"\x7fELF\x02\x01"));
    let header = header.ok_or_else(|| io::Error::other("it is not 64-bit little-endian ELF"))?;
    let table = read(field(&header, 40, 8), field(&header, 60, 2) * SECTION_HEADER_BYTES)?;
    let mut contents = Vec::new();
    for section in table.chunks(SECTION_HEADER_BYTES as usize) {
        if field(section, 4, 4) == SECTION_TYPE.into() {
            contents.extend(read(field(section, 24, 8), field(section, 32, 8))?);
        }
    }
    Ok(contents)
}
