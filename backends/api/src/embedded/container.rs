//! Version 1 of LLVM's offload binary: a header, one entry, its strings, and the image.

use std::ffi::CStr;

const MAGIC: [u8; 4] = [0x10, 0xFF, 0x10, 0xAD];
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 32;
const ENTRY_BYTES: usize = 40;
/// `OFK_OpenMP`, which LLVM's tools show as the producer.
const OPENMP: u16 = 1;

/// One kernel's code for one architecture. No string holds a NUL.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Embedded<'a> {
    /// The back end that compiled it.
    pub backend: &'a str,
    /// As in [`Image`](crate::Image).
    pub arch: &'a str,
    /// As in [`Image`](crate::Image).
    pub extension: &'a str,
    /// The symbol that the code exports.
    pub kernel: &'a str,
    /// The [`digest`](super::digest) of the kernel that it was compiled from.
    pub digest: &'a str,
    /// The loop's file and line. It is only displayed.
    pub source: &'a str,
    /// A description of the launches that this variant of the kernel serves. It is only displayed.
    pub variant: &'a str,
    /// The code.
    pub code: &'a [u8],
}

impl<'a> Embedded<'a> {
    /// LLVM's image kind for the code, as a number and a name, and the target triple.
    pub fn kind(&self) -> (u16, &'static str, &'static str) {
        match self.extension {
            "co" => (1, "elf", "amdgcn-amd-amdhsa"),
            "ptx" => (5, "ptx", "nvptx64-nvidia-cuda"),
            "spv" => (6, "spirv", "spirv1.5-unknown-vulkan1.2"),
            _ => (0, "other", "unknown-unknown-unknown"),
        }
    }

    fn strings(&mut self) -> [(&'static str, &mut &'a str); 7] {
        [
            ("arch", &mut self.arch),
            ("omp.backend", &mut self.backend),
            ("omp.extension", &mut self.extension),
            ("omp.kernel", &mut self.kernel),
            ("omp.digest", &mut self.digest),
            ("omp.source", &mut self.source),
            ("omp.variant", &mut self.variant),
        ]
    }

    /// Encodes an offload binary. It is padded to a multiple of 8 bytes, so another can follow.
    pub fn encode(&self) -> Vec<u8> {
        let (kind, _, triple) = self.kind();
        let mut strings = vec![("triple", triple)];
        strings.extend(self.clone().strings().map(|(key, value)| (key, *value)));
        let offsets_at = HEADER_BYTES + ENTRY_BYTES;
        let text_at = offsets_at + 16 * strings.len();
        let (mut offsets, mut text) = (Vec::new(), Vec::new());
        for string in strings.iter().flat_map(|&(key, value)| [key, value]) {
            offsets.push(text_at + text.len());
            text.extend(string.bytes().chain([0]));
        }
        let code_at = (text_at + text.len()).next_multiple_of(8);
        let size = (code_at + self.code.len()).next_multiple_of(8);

        let words = |numbers: &[usize]| -> Vec<u8> {
            numbers.iter().flat_map(|&number| (number as u64).to_le_bytes()).collect()
        };
        let mut binary = [MAGIC, VERSION.to_le_bytes()].concat();
        binary.extend(words(&[size, HEADER_BYTES, ENTRY_BYTES]));
        binary.extend([kind, OPENMP, 0, 0].into_iter().flat_map(u16::to_le_bytes));
        binary.extend(words(&[offsets_at, strings.len(), code_at, self.code.len()]));
        binary.extend([words(&offsets), text].concat());
        binary.resize(code_at, 0);
        binary.extend(self.code);
        binary.resize(size, 0);
        binary
    }

    /// The images in a section, or `None` if it is damaged. Other compilers' images are skipped.
    pub fn decode_all(mut section: &'a [u8]) -> Option<Vec<Self>> {
        let mut images = Vec::new();
        while !section.is_empty() {
            let size = number(section, 8, 8).filter(|&size| size >= HEADER_BYTES)?;
            let binary = section.split_off(..size)?;
            if number(binary.strip_prefix(&MAGIC)?, 0, 4)? == VERSION as usize {
                images.extend(Some(Self::decode(binary)?).filter(|it| !it.digest.is_empty()));
            }
        }
        Some(images)
    }

    fn decode(binary: &'a [u8]) -> Option<Self> {
        let word = |bytes: &[u8], index: usize| number(bytes, index.checked_mul(8)?, 8);
        let entry = binary.get(word(binary, 2)?..)?;
        let offsets = binary.get(word(entry, 1)?..)?;
        let string = |index| {
            CStr::from_bytes_until_nul(binary.get(word(offsets, index)?..)?).ok()?.to_str().ok()
        };
        let code = binary.get(word(entry, 3)?..)?.get(..word(entry, 4)?)?;
        let mut image = Self { code, ..Self::default() };
        for pair in 0..word(entry, 2)? {
            let (key, value) = (string(2 * pair)?, string(2 * pair + 1)?);
            if let Some((_, field)) = image.strings().into_iter().find(|known| known.0 == key) {
                *field = value;
            }
        }
        Some(image)
    }
}

/// The little-endian number in the `size` bytes from `at`.
pub(super) fn number(bytes: &[u8], at: usize, size: usize) -> Option<usize> {
    let digits = bytes.get(at..)?.get(..size)?;
    digits.iter().rfold(0, |high, &digit| high << 8 | u64::from(digit)).try_into().ok()
}

#[test]
fn images_come_back_and_damage_is_survived() {
    let first = Embedded { arch: "sm_90", digest: "1f", code: b"odd", ..Embedded::default() };
    let second = Embedded { extension: "co", source: "a \"b\"/é.rs:3", ..first.clone() };
    let foreign = Embedded { digest: "", ..first.clone() };
    let section = [first.encode(), foreign.encode(), second.encode()].concat();
    assert_eq!(Embedded::decode_all(&section), Some(vec![first, second]));
    assert_eq!(Embedded::decode_all(&section[..section.len() - 1]), None);
    for (at, byte) in (0..section.len()).flat_map(|at| [(at, 0), (at, 0xFF)]) {
        let mut damaged = section.clone();
        damaged[at] = byte;
        assert!(Embedded::decode_all(&damaged).is_none_or(|images| images.len() <= 3));
    }
}
