//! Checked accesses to each state space.

use super::{Fault, FaultKind};
use crate::ptx::{Access, Entry, Space, VARIABLE_SHIFT, Variable};
use omp_stand_in::{GARBAGE, Memory};
use std::ops::Range;
use std::ptr;

/// All memory that a block's warps have in common.
pub struct Storage<'a> {
    variables: &'a [Variable],
    global: &'a Memory,
    /// The allocation that was used last. The next lane nearly always wants the same one.
    recent: Range<u64>,
    parameters: Vec<u8>,
    shared: Vec<u8>,
    local_bytes: usize,
}

impl<'a> Storage<'a> {
    pub fn new(entry: &'a Entry, parameters: Vec<u8>, global: &'a Memory) -> Self {
        let shared = vec![0; entry.bytes_in(Space::Shared)];
        let local_bytes = entry.bytes_in(Space::Local);
        Self { variables: &entry.variables, global, recent: 0..0, parameters, shared, local_bytes }
    }

    pub fn start_block(&mut self) {
        self.shared.fill(GARBAGE);
    }

    /// The `N` bytes that `lane` accesses. `local` is the local memory of the whole warp.
    #[inline(always)]
    pub fn cell<'b, const N: usize>(
        &'b mut self,
        access: Access,
        base: u64,
        local: &'b mut [u8],
        lane: usize,
    ) -> Result<&'b mut [u8; N], Fault> {
        let address = base.wrapping_add_signed(access.offset.into());
        if address & (u64::from(access.alignment) - 1) != 0 {
            return Err(fault(FaultKind::MisalignedAddress, access, address));
        }
        let bytes = match access.space {
            Space::Global => return self.global_cell(address),
            Space::Param => &mut self.parameters,
            Space::Shared => &mut self.shared,
            Space::Local => &mut local[lane * self.local_bytes..],
        };
        let index = (address >> VARIABLE_SHIFT).wrapping_sub(1) as usize;
        let offset = (address % (1 << VARIABLE_SHIFT)) as usize;
        let variable = self.variables.get(index).filter(|variable| variable.space == access.space);
        match variable.filter(|variable| offset + N <= variable.bytes) {
            None => Err(fault(FaultKind::IllegalAddress, access, address)),
            Some(variable) if variable.alignment < N => {
                Err(fault(FaultKind::MisalignedAddress, access, address))
            }
            Some(variable) => {
                Ok(bytes[variable.offset + offset..].first_chunk_mut().expect("it has storage"))
            }
        }
    }

    #[inline(always)]
    fn global_cell<const N: usize>(&mut self, address: u64) -> Result<&mut [u8; N], Fault> {
        if address < self.recent.start || address.saturating_add(N as u64) > self.recent.end {
            let block = self.global.block(address, N as u64);
            self.recent = block.map_err(|bad| FaultKind::IllegalAddress.because(bad))?;
        }
        // SAFETY: the bytes lie in a live block, and only this launch is using device memory.
        Ok(unsafe { &mut *ptr::with_exposed_provenance_mut(address as usize) })
    }
}

#[cold]
fn fault(kind: FaultKind, Access { space, bytes, .. }: Access, address: u64) -> Fault {
    kind.because(format_args!("{kind:?}: {bytes} bytes at {address:#x} in the {space:?} space"))
}
