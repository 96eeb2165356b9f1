//! Runs cases on a device, through a safe layer over its queue.

use crate::author::GRANULE;
use crate::{Case, Outcome};
use omp_backend::{Allocation, DeviceInfo, Dispatch, Error, Pointer, Program, Queue};
use omp_ir::Kernel;
use std::mem::MaybeUninit;

#[derive(Clone, Copy)]
pub(crate) struct Device<'a> {
    pub queue: &'a dyn Queue,
    pub info: &'a DeviceInfo,
}

impl<'a> Device<'a> {
    /// New memory that starts with `bytes`.
    pub fn memory(self, bytes: &[u8]) -> Outcome<DeviceMemory<'a>> {
        let allocation = self.queue.allocate(bytes.len().next_multiple_of(GRANULE) as u64)?;
        let memory = DeviceMemory { queue: self.queue, allocation, len: bytes.len() };
        memory.upload(0, bytes)?;
        Ok(memory)
    }

    pub fn load(self, kernel: &Kernel) -> Outcome<Program> {
        omp_ir::validate(kernel, &self.info.capabilities)?;
        let image = self.queue.compile(kernel)?;
        // SAFETY: this queue has just compiled the image from the kernel.
        Ok(unsafe { self.queue.load(kernel, &image) }?)
    }

    pub fn check_refusal(self, kernel: &Kernel) -> Outcome {
        match self.load(kernel) {
            Ok(_) => Err("it was loaded, and should have been refused".into()),
            Err(error) if matches!(error.downcast_ref(), Some(Error::Unsupported(_))) => Ok(()),
            Err(error) => Err(error),
        }
    }

    pub fn check(self, case: &Case) -> Outcome {
        let mut expected = case.interpret(32)?;
        let program = self.load(&case.kernel)?;
        let memory = case
            .buffers
            .iter()
            .map(|data| self.memory(&data.bytes))
            .collect::<Outcome<Vec<_>>>()?;
        let bases = memory.iter().zip(&case.buffers);
        let buffers: Vec<_> =
            bases.map(|(memory, data)| memory.at(0, 0).offset_by(data.base)).collect();
        let launch =
            Dispatch { program, teams: case.teams, buffers: &buffers, arguments: &case.arguments };
        // SAFETY: the interpreter found this launch defined, over memory of the same sizes.
        unsafe { self.queue.launch(launch) }?;
        self.queue.wait()?;
        let actual = memory.iter().map(DeviceMemory::contents).collect::<Outcome<Vec<_>>>()?;
        if case.reports_subgroup_size {
            expected = case.interpret(actual[0][0].into())?;
        }
        Ok(case.compare(&expected, &actual)?)
    }
}

/// An allocation whose first `len` bytes are initialized.
pub(crate) struct DeviceMemory<'a> {
    queue: &'a dyn Queue,
    allocation: Allocation,
    len: usize,
}

impl DeviceMemory<'_> {
    /// The start of a range, which must lie inside.
    pub fn at(&self, start: usize, len: usize) -> Pointer {
        assert!(start + len <= self.len);
        Pointer { allocation: self.allocation, offset: start as i64 }
    }

    pub fn upload(&self, start: usize, bytes: &[u8]) -> Outcome {
        let mut copy = Box::new_uninit_slice(bytes.len());
        copy.write_copy_of_slice(bytes);
        // SAFETY: `at` checks the range.
        unsafe { self.queue.upload(self.at(start, bytes.len()), &copy) }?;
        // A queue that reads its source late gets the wrong bytes.
        copy.iter_mut().rev().take(4096).for_each(|byte| *byte = MaybeUninit::new(0xee));
        std::hint::black_box(copy);
        Ok(())
    }

    pub fn download(&self, start: usize, len: usize) -> Outcome<Vec<u8>> {
        let mut bytes = Box::new_zeroed_slice(len);
        // SAFETY: `at` checks the range.
        unsafe { self.queue.download(&mut bytes, self.at(start, len)) }?;
        // SAFETY: each byte is zero or comes from the device's initialized range.
        Ok(unsafe { bytes.assume_init() }.into_vec())
    }

    pub fn contents(&self) -> Outcome<Vec<u8>> {
        self.download(0, self.len)
    }

    pub fn fill(&self, start: usize, len: usize, byte: u8) -> Outcome {
        // SAFETY: `at` checks the range.
        Ok(unsafe { self.queue.fill(self.at(start, len), len as u64, byte) }?)
    }

    pub fn copy(&self, start: usize, source: &Self, from: usize, len: usize) -> Outcome {
        assert!(self.allocation != source.allocation || start.abs_diff(from) >= len);
        // SAFETY: `at` checks the ranges, and they don't overlap.
        Ok(unsafe { self.queue.copy(self.at(start, len), source.at(from, len), len as u64) }?)
    }
}

impl Drop for DeviceMemory<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the allocation's only owner.
        unsafe { self.queue.free(self.allocation) }
    }
}
