//! Allocating, copying and filling.

use super::*;
use std::ffi::{c_int, c_uint};

/// Bytes in one of the two memories.
#[derive(Clone, Copy)]
pub struct Span {
    on_device: bool,
    address: u64,
    pub len: usize,
}

impl State {
    /// The host's side must be pinned, or the real call would not be asynchronous.
    pub(super) fn resolve(&self, Span { on_device, address, len }: Span) -> *mut u8 {
        let (memory, name) = if on_device {
            (&self.device, "device memory")
        } else {
            (&self.pinned, "pinned memory")
        };
        valid(name, memory.resolve(address, len as u64))
    }
}

#[unsafe(no_mangle)]
extern "C" fn hipMalloc(address: &mut u64, size: u64) -> Status {
    enter_on_device("hipMalloc", |state| {
        let block = if state.failures.out_of_memory() { None } else { state.device.allocate(size) };
        *address = block.ok_or(OUT_OF_MEMORY)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipFree(address: u64) -> Status {
    enter_on_device("hipFree", |state| {
        state.finish_all()?;
        valid("hipFree", state.device.free(address));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipHostMalloc(address: &mut u64, size: u64, flags: c_uint) -> Status {
    enter_on_device("hipHostMalloc", |state| {
        const COHERENT: c_uint = 0x4000_0000;
        const MAPPED: c_uint = 2;
        if flags & !MAPPED != COHERENT {
            misuse("without hipHostMallocCoherent, a wait for an event may leave memory stale");
        }
        let start =
            if flags & MAPPED == 0 { state.pinned.allocate(size) } else { state.device.map(size) };
        *address = start.ok_or(OUT_OF_MEMORY)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipHostGetDevicePointer(address: &mut u64, host: u64, _flags: c_uint) -> Status {
    enter("hipHostGetDevicePointer", |state| {
        state.resolve(Span { on_device: true, address: host, len: 1 });
        *address = host;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipHostFree(address: u64) -> Status {
    enter("hipHostFree", |state| {
        let freed = state.pinned.free(address);
        valid("hipHostFree", freed.or_else(|bad| state.device.free(address).or(Err(bad))));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemcpyAsync(
    to: u64,
    from: u64,
    len: usize,
    kind: c_uint,
    stream: Handle,
) -> Status {
    enter("hipMemcpyAsync", |state| {
        let (from_device, to_device) = match kind {
            1 => (false, true),
            2 => (true, false),
            3 => (true, true),
            _ => misuse(format_args!("the stand-in knows no copy of kind {kind}")),
        };
        let to = Span { on_device: to_device, address: to, len };
        let from = Span { on_device: from_device, address: from, len };
        if state.resolve(to).addr().abs_diff(state.resolve(from).addr()) < len {
            misuse("the ranges of hipMemcpyAsync overlap");
        }
        state.submit(stream, Work::Copy { to, from })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemsetAsync(address: u64, byte: c_int, len: usize, stream: Handle) -> Status {
    enter("hipMemsetAsync", |state| {
        let to = Span { on_device: true, address, len };
        state.resolve(to);
        state.submit(stream, Work::Fill { to, byte: byte as u8 })
    })
}
