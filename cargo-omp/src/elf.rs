//! Reads the sections of an ELF executable, and appends the section of images.

use crate::error::{Error, Result};
use object::LittleEndian as LE;
use object::elf::{FileHeader64, SHN_LORESERVE, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader, SectionTable};
use object::{U32, U64, pod};
use omp_backend::embedded::{SECTION_NAME, SECTION_TYPE};
use std::path::Path;

type Header = FileHeader64<LE>;

fn parse<'a>(file: &'a [u8], path: &Path) -> Result<(&'a Header, SectionTable<'a, Header>)> {
    let parsed = Header::parse(file)
        .and_then(|header| Ok((header, header.sections(header.endian()?, file)?)));
    parsed.map_err(|_| refuse(path, "it is not a 64-bit little-endian ELF file, as Linux has"))
}

fn refuse(path: &Path, cause: impl ToString) -> Error {
    Error::Format { path: path.into(), cause: cause.to_string() }
}

/// The contents of the section called `name`, if there is one.
pub fn section<'a>(file: &'a [u8], name: &str, path: &Path) -> Result<Option<&'a [u8]>> {
    let found = parse(file, path)?.1.section_by_name(LE, name.as_bytes());
    found.map(|(_, section)| section.data(LE, file).map_err(|it| refuse(path, it))).transpose()
}

/// A copy of the executable with `images` in a new section. The loaded contents stay in place, and
/// the images, a new string table and a new section table are appended.
pub fn with_images(file: &[u8], images: &[u8], path: &Path) -> Result<Vec<u8>> {
    let (header, table) = parse(file, path)?;
    let mut sections: Vec<_> = table.iter().copied().collect();
    let names_at = usize::from(header.e_shstrndx(LE));
    if names_at >= sections.len() || sections.len() + 1 >= SHN_LORESERVE.into() {
        return Err(refuse(path, "it has no table of sections, or a full one"));
    }
    let names = sections[names_at].data(LE, file).map_err(|error| refuse(path, error))?;

    let mut result = file.to_vec();
    let mut append = |bytes: &[u8]| {
        result.resize(result.len().next_multiple_of(8), 0);
        let range = [result.len(), bytes.len()].map(|number| U64::new(LE, number as u64));
        result.extend(bytes);
        range
    };
    let [sh_offset, sh_size] = append(images);
    sections.push(SectionHeader64 {
        sh_name: U32::new(LE, names.len() as u32),
        sh_type: U32::new(LE, SECTION_TYPE),
        sh_offset,
        sh_size,
        sh_addralign: U64::new(LE, 8),
        sh_flags: U64::default(),
        sh_addr: U64::default(),
        sh_link: U32::default(),
        sh_info: U32::default(),
        sh_entsize: U64::default(),
    });
    let section = &mut sections[names_at];
    [section.sh_offset, section.sh_size] = append(&[names, SECTION_NAME.as_bytes(), &[0]].concat());

    let mut header = *header;
    [header.e_shoff, _] = append(pod::bytes_of_slice(&sections));
    header.e_shnum.set(LE, sections.len() as u16);
    result[..size_of::<Header>()].copy_from_slice(pod::bytes_of(&header));
    Ok(result)
}

#[test]
fn other_formats_are_refused() {
    let error =
        with_images(&[b'M', b'Z', 0, 0].repeat(100), &[], Path::new("app.exe")).unwrap_err();
    assert!(error.to_string().starts_with("\"app.exe\" can't hold images: it is not"), "{error}");
}
