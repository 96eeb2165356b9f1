//! Buffers and arrays, with every access checked.

use super::Violation;
use crate::{Array, Buffer, Cell, Kernel, Space};

/// One buffer of a launch.
#[derive(Debug)]
pub struct Memory<'a> {
    /// The allocation. Its first byte counts as aligned, wherever the host keeps it.
    pub bytes: &'a mut [u8],
    /// The buffer's base, in bytes from the start of the allocation. It may lie outside.
    pub base: i64,
}

/// One access to a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub struct Access {
    pub team: u32,
    pub buffer: Buffer,
    /// In bytes from the start of the allocation.
    pub position: usize,
    pub len: usize,
    pub effect: Effect,
}

/// What an [`Access`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Effect {
    Load,
    Store,
    /// An atomic exchange, whose new value doesn't depend on the old one.
    AtomicStore,
    AtomicUpdate,
}

impl Memory<'_> {
    pub(super) fn cell(&mut self, offset: u64, cell: Cell) -> Result<&mut [u8], Violation> {
        let (position, alignment) = (self.base.wrapping_add_unsigned(offset), cell.bytes());
        let len = self.bytes.len();
        let bytes = usize::try_from(position)
            .ok()
            .and_then(|start| self.bytes.get_mut(start..)?.get_mut(..alignment as usize))
            .ok_or(Violation::OutOfBounds { position, len })?;
        let aligned = position.cast_unsigned().is_multiple_of(alignment);
        if aligned { Ok(bytes) } else { Err(Violation::Misaligned { position, alignment }) }
    }
}

/// The arrays of one team. A private array has a separate part for each thread.
pub(super) struct ArrayContents<'a> {
    kernel: &'a Kernel,
    elements: Vec<Vec<[u8; 8]>>,
}

impl<'a> ArrayContents<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        let elements = kernel.arrays.iter().map(|(_, info)| {
            let parts = if info.space == Space::Private { kernel.team_size } else { 1 };
            vec![[0xcd; 8]; info.len as usize * parts as usize]
        });
        Self { kernel, elements: elements.collect() }
    }

    pub fn element(&mut self, array: Array, thread: u32, at: u64) -> Result<&mut [u8], Violation> {
        let info = self.kernel.arrays[array];
        let len = info.len as usize;
        if at >= u64::from(info.len) {
            return Err(Violation::OutOfBounds { position: at.cast_signed(), len });
        }
        let part = if info.space == Space::Private { thread as usize } else { 0 };
        let element = &mut self.elements[array.index()][part * len + at as usize];
        Ok(&mut element[..info.element.bits() as usize / 8])
    }
}

pub(super) fn read(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

pub(super) fn write(bytes: &mut [u8], bits: u64) {
    bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
}
