//! The buffers that only a loop's kernels use: constant tables and workspaces.

use crate::data::HostSlice;
use crate::device::OpenDevice;
use crate::error::Result;
use crate::memory::DeviceBuffer;
use omp_backend::Pointer;
use omp_lower::{BufferRole, Lowered, Numbers, Workspace};
use std::sync::Arc;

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
