//! The buffers of a launch that hold none of the user's arrays.

use super::instance::Kernel;
use crate::data::HostSlice;
use crate::device::OpenDevice;
use crate::error::Result;
use crate::memory::Buffer;
use omp_backend::Pointer;
use omp_lower::{BufferRole, Lowered, PRINT_BUFFER_WORDS};

const WORD: usize = size_of::<u64>();

/// Puts a kernel's tables on the device, in the order of its buffers.
pub(super) fn upload_constants(
    open: &'static OpenDevice,
    lowered: &Lowered,
) -> Result<Vec<Buffer>> {
    let upload = |table: &[u8]| {
        let buffer = open.pool.allocate(table.len())?;
        buffer.upload(0, HostSlice::from(table).all_bytes())?;
        Ok(buffer)
    };
    let tables = lowered.buffers.iter().filter_map(|role| match role {
        BufferRole::Constant(table) => Some(upload(table)),
        _ => None,
    });
    tables.collect()
}

/// What a kernel reports: its status, each team's accumulators, and its prints. They lie in one
/// buffer, so that one copy brings all of them back.
pub(super) struct Scratch {
    buffer: Option<Buffer>,
    sections: Sections,
}

/// Where each part ends, in words.
#[derive(Clone, Copy)]
struct Sections {
    status: usize,
    partials: usize,
    prints: usize,
}

/// The contents of a [`Scratch`] after its launch.
pub(super) struct Reports {
    words: Vec<u64>,
    sections: Sections,
}

impl Scratch {
    pub(super) fn new(open: &'static OpenDevice, lowered: &Lowered, teams: u32) -> Result<Self> {
        let status = lowered.status_bytes() / WORD;
        let partials = status + lowered.partial_words() * teams as usize;
        let does_print = lowered.buffers.contains(&BufferRole::Prints);
        let prints = partials + if does_print { PRINT_BUFFER_WORDS } else { 0 };
        let buffer = (prints > 0).then(|| open.pool.allocate(prints * WORD)).transpose()?;
        if let Some(buffer) = &buffer {
            buffer.fill(0, status * WORD, 0xFF)?;
            buffer.fill(partials * WORD, usize::from(does_print) * WORD, 0)?;
        }
        Ok(Self { buffer, sections: Sections { status, partials, prints } })
    }

    /// The base of each of the kernel's buffers.
    pub(super) fn pointers(&self, kernel: &Kernel, arrays: &[Pointer]) -> Vec<Pointer> {
        let mut constants = kernel.constants.iter();
        let section = |start: usize| {
            let buffer = self.buffer.as_ref().expect("a kernel that reports has room for it");
            buffer.pointer().offset_by((start * WORD) as i64)
        };
        let pointer = |role: &BufferRole| match role {
            BufferRole::Array(number) => arrays[*number],
            BufferRole::Constant(_) => constants.next().expect("each was uploaded").pointer(),
            BufferRole::Status => section(0),
            BufferRole::Partials => section(self.sections.status),
            BufferRole::Prints => section(self.sections.partials),
        };
        kernel.lowered.buffers.iter().map(pointer).collect()
    }

    /// Waits for the kernel if it reports anything.
    pub(super) fn read(self) -> Result<Reports> {
        let mut words = vec![0; self.sections.prints];
        if let Some(buffer) = &self.buffer {
            buffer.download_words(&mut words)?;
        }
        Ok(Reports { words, sections: self.sections })
    }
}

impl Reports {
    pub(super) fn status(&self) -> &[u64] {
        &self.words[..self.sections.status]
    }

    pub(super) fn partials(&self) -> &[u64] {
        &self.words[self.sections.status..self.sections.partials]
    }

    pub(super) fn prints(&self) -> &[u64] {
        &self.words[self.sections.partials..]
    }
}
