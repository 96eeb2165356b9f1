//! The buffers of a launch that hold none of the user's arrays.

use crate::data::HostSlice;
use crate::device::OpenDevice;
use crate::error::Result;
use crate::memory::DeviceBuffer;
use omp_backend::Pointer;
use omp_lower::{BufferRole, Lowered, Numbers, PRINT_BUFFER_WORDS, Workspace};
use std::sync::Arc;

const WORD: usize = size_of::<u64>();

/// The constant tables of a loop's kernels, uploaded to the device.
pub(crate) struct Constants(Vec<(Arc<[u8]>, DeviceBuffer)>);

impl Constants {
    pub(crate) fn upload(open: &'static OpenDevice, lowered: &Lowered) -> Result<Self> {
        let mut tables: Vec<(Arc<[u8]>, _)> = Vec::new();
        for role in lowered.buffers() {
            if let BufferRole::Constant(table) = role
                && tables.iter().all(|(known, _)| known != table)
            {
                let buffer = open.pool.allocate(table.len())?;
                buffer.upload(0, HostSlice::from(&**table).all_bytes())?;
                tables.push((Arc::clone(table), buffer));
            }
        }
        Ok(Self(tables))
    }

    pub(crate) fn pointer(&self, table: &Arc<[u8]>) -> Pointer {
        // Compare addresses first. Contents need comparing only for a table that duplicates one of
        // an earlier kernel of the loop.
        let same = self.0.iter().find(|(known, _)| Arc::ptr_eq(known, table));
        let found = same.or_else(|| self.0.iter().find(|(known, _)| known == table));
        found.expect("each was uploaded").1.pointer()
    }
}

/// The temporary device buffers of a launch, which the host never reads.
pub(crate) struct Workspaces(Vec<(Workspace, DeviceBuffer)>);

impl Workspaces {
    pub(crate) fn new(
        open: &'static OpenDevice,
        lowered: &Lowered,
        numbers: &Numbers<'_>,
    ) -> Result<Self> {
        let allocate = |workspace: Workspace| {
            let bytes = workspace.bytes_per_team(numbers.lengths);
            let bytes = bytes.saturating_mul(numbers.teams as usize);
            let buffer = open.pool.allocate(bytes)?;
            if workspace.is_zeroed() {
                buffer.fill(0, bytes, 0)?;
            }
            Ok((workspace, buffer))
        };
        lowered.workspaces().into_iter().map(allocate).collect::<Result<_>>().map(Self)
    }

    pub(crate) fn pointer(&self, workspace: Workspace) -> Pointer {
        self.0.iter().find(|(known, _)| *known == workspace).expect("each has room").1.pointer()
    }
}

/// The device buffer for a kernel's status, each team's partial reductions, and its printed output.
/// They share one buffer so that a single download fetches them all.
pub(crate) struct Scratch {
    buffer: Option<DeviceBuffer>,
    sections: Sections,
}

/// The end of each section of a [`Scratch`], in words.
#[derive(Clone, Copy)]
struct Sections {
    status: usize,
    partials: usize,
    prints: usize,
}

/// The contents of a [`Scratch`] after its launch.
pub(crate) struct KernelReports {
    words: Vec<u64>,
    sections: Sections,
}

impl Scratch {
    pub(crate) fn new(open: &'static OpenDevice, lowered: &Lowered, teams: u32) -> Result<Self> {
        let status = lowered.status_bytes() / WORD;
        let partials = status + lowered.partial_words() * teams as usize;
        let does_print = lowered.uses(&BufferRole::Prints);
        let prints = partials + if does_print { PRINT_BUFFER_WORDS } else { 0 };
        let buffer = (prints > 0).then(|| open.pool.allocate(prints * WORD)).transpose()?;
        if let Some(buffer) = &buffer {
            buffer.fill(0, status * WORD, 0xFF)?;
            buffer.fill(partials * WORD, usize::from(does_print) * WORD, 0)?;
        }
        Ok(Self { buffer, sections: Sections { status, partials, prints } })
    }

    /// The start of the section that has this role.
    pub(crate) fn pointer(&self, role: &BufferRole) -> Pointer {
        let start = match role {
            BufferRole::Partials => self.sections.status,
            BufferRole::Prints => self.sections.partials,
            _ => 0,
        };
        let buffer = self.buffer.as_ref().expect("a kernel that reports has room for it");
        buffer.pointer().offset_by((start * WORD) as i64)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.sections.prints * WORD
    }

    /// Downloads the buffer, which waits for the kernel. Without a buffer, it returns at once.
    pub(crate) fn read(self) -> Result<KernelReports> {
        let mut words = vec![0; self.sections.prints];
        if let Some(buffer) = &self.buffer {
            buffer.download_words(&mut words)?;
        }
        Ok(KernelReports { words, sections: self.sections })
    }
}

impl KernelReports {
    pub(crate) fn status(&self) -> &[u64] {
        &self.words[..self.sections.status]
    }

    pub(crate) fn partials(&self) -> &[u64] {
        &self.words[self.sections.status..self.sections.partials]
    }

    pub(crate) fn prints(&self) -> &[u64] {
        &self.words[self.sections.partials..]
    }
}
