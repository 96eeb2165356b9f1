//! Allocating, copying and filling.

use super::context::Context;
use super::stream::Work;
use super::{Code, Handle, Out, Outcome, reject, require};
use omp_stand_in::{BadAddress, Memory};
use std::ptr;

const DEVICE_MAP: u32 = 2;

/// An address, and the memory that it must be in.
#[derive(Clone, Copy)]
pub enum TypedAddress {
    Device(u64),
    Pinned(u64),
}

impl Context {
    /// Addresses are checked when work is queued and again when it runs, to catch an early free.
    fn resolve(&self, place: TypedAddress, len: usize) -> *mut u8 {
        let (memory, name, address) = match place {
            TypedAddress::Device(address) => (&self.memory, "device", address),
            TypedAddress::Pinned(address) => (&self.pinned, "pinned", address),
        };
        let pointer = memory.resolve(address, len as u64);
        pointer.unwrap_or_else(|bad| reject(format_args!("in {name} memory, {bad}")))
    }

    fn start_copy(
        &mut self,
        to: TypedAddress,
        from: TypedAddress,
        len: usize,
        stream: Handle,
    ) -> Outcome {
        let distance = self.resolve(to, len).addr().abs_diff(self.resolve(from, len).addr());
        require(distance >= len, "the ranges overlap");
        self.stream(stream).push(Work::Copy { to, from, len });
        Ok(())
    }

    pub fn copy(&self, to: TypedAddress, from: TypedAddress, len: usize) {
        // SAFETY: both ranges are live, and `start_copy` found them apart.
        unsafe { ptr::copy_nonoverlapping(self.resolve(from, len), self.resolve(to, len), len) }
    }

    pub fn fill(&self, to: TypedAddress, byte: u8, len: usize) {
        // SAFETY: the range is live.
        unsafe { self.resolve(to, len).write_bytes(byte, len) }
    }
}

fn allocate(memory: &mut Memory, bytes: usize) -> Result<u64, Code> {
    require(bytes > 0, "the size is zero");
    memory.allocate(bytes as u64).ok_or(Code::OutOfMemory)
}

fn freed(result: Result<(), BadAddress>) -> Outcome {
    result.map_err(|bad| reject(bad))
}

export! {
    fn cuMemAlloc_v2(driver, address: Out<u64>, bytes: usize) needs Context {
        if driver.failures.out_of_memory() {
            return Err(Code::OutOfMemory);
        }
        address.set(allocate(&mut driver.current().memory, bytes)?)
    }

    fn cuMemFree_v2(driver, address: u64) needs Context {
        freed(driver.current().memory.free(address))
    }

    fn cuMemHostAlloc(driver, address: Out<usize>, bytes: usize, flags: u32) needs Context {
        require(flags < 8, "the flags are unknown");
        let context = driver.current();
        let start = match flags & DEVICE_MAP {
            0 => allocate(&mut context.pinned, bytes)?,
            _ => context.memory.map(bytes as u64).ok_or(Code::OutOfMemory)?,
        };
        address.set(start as usize)
    }

    fn cuMemHostGetDevicePointer_v2(driver, address: Out<u64>, host: usize, flags: u32)
        needs Context
    {
        require(flags == 0, "the flags are unknown");
        driver.current().resolve(TypedAddress::Device(host as u64), 1);
        address.set(host as u64)
    }

    fn cuMemFreeHost(driver, address: usize) needs Context {
        let (context, address) = (driver.current(), address as u64);
        freed(context.pinned.free(address).or_else(|bad| context.memory.free(address).or(Err(bad))))
    }

    fn cuMemcpyHtoDAsync_v2(driver, to: u64, from: usize, len: usize, stream: Handle)
        needs Context
    {
        driver.current().start_copy(TypedAddress::Device(to), TypedAddress::Pinned(from as u64), len, stream)
    }

    fn cuMemcpyDtoHAsync_v2(driver, to: usize, from: u64, len: usize, stream: Handle)
        needs Context
    {
        driver.current().start_copy(TypedAddress::Pinned(to as u64), TypedAddress::Device(from), len, stream)
    }

    fn cuMemcpyDtoDAsync_v2(driver, to: u64, from: u64, len: usize, stream: Handle) needs Context {
        driver.current().start_copy(TypedAddress::Device(to), TypedAddress::Device(from), len, stream)
    }

    fn cuMemsetD8Async(driver, to: u64, byte: u8, len: usize, stream: Handle) needs Context {
        let (context, to) = (driver.current(), TypedAddress::Device(to));
        context.resolve(to, len);
        context.stream(stream).push(Work::Fill { to, byte, len });
        Ok(())
    }
}
