//! The buffers that only a loop's kernels use: constant tables and workspaces.

use crate::data::HostSlice;
use crate::device::OpenDevice;
use crate::error::Result;
use crate::memory::DeviceBuffer;
use omp_backend::Pointer;
use omp_lower::{BufferRole, Lowered, Numbers, claims};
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
pub(crate) struct Workspaces(Vec<(BufferRole, DeviceBuffer)>);

impl Workspaces {
    pub(crate) fn new(
        open: &'static OpenDevice,
        lowered: &Lowered,
        numbers: &Numbers<'_>,
    ) -> Result<Self> {
        let mut buffers = Vec::<(BufferRole, DeviceBuffer)>::new();
        for role in lowered.buffers() {
            let (bytes, zeroed) = match *role {
                _ if buffers.iter().any(|(known, _)| known == role) => continue,
                BufferRole::Workspace(workspace) => {
                    let bytes = workspace
                        .bytes_per_team(numbers.lengths)
                        .saturating_mul(numbers.teams as usize);
                    (bytes, if workspace.is_zeroed() { bytes } else { 0 })
                }
                // A spare cell is written before it is used.
                BufferRole::Claims(array) => {
                    let len = numbers.lengths[array];
                    (size_of::<u32>() * claims::cells(len), size_of::<u32>() * (1 + len))
                }
                _ => continue,
            };
            let buffer = open.pool.allocate(bytes)?;
            if zeroed > 0 {
                buffer.fill(0, zeroed, 0)?;
            }
            buffers.push((role.clone(), buffer));
        }
        Ok(Self(buffers))
    }

    pub(crate) fn pointer(&self, role: &BufferRole) -> Pointer {
        self.0.iter().find(|(known, _)| known == role).expect("each has room").1.pointer()
    }
}
