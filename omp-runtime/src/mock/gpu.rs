//! A device whose memory is on the host. It panics when the queue's contract is broken.

use crate::mutex::{Guard, Mutex};
use omp_backend::{
    Adapter, Allocation, Bytes, DeviceInfo, Dispatch, Error, Image, Pointer, Program, Queue, Result,
};
use omp_ir::Kernel;
use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::time::Duration;

pub(crate) struct Gpu {
    info: DeviceInfo,
    state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    memory: HashMap<Allocation, Vec<MaybeUninit<u8>>>,
    /// How often each call was made.
    calls: HashMap<&'static str, usize>,
    /// The calls that fail the next time.
    failures: Vec<&'static str>,
    /// How long an upload waits before it starts.
    pub(crate) upload_delay: Duration,
}

impl State {
    fn call(&mut self, call: &'static str) -> Result<()> {
        *self.calls.entry(call).or_default() += 1;
        let Some(index) = self.failures.iter().position(|&failing| failing == call) else {
            return Ok(());
        };
        self.failures.remove(index);
        Err(Error::Driver { call, code: "MOCK (1)".into(), advice: "the test asked for it".into() })
    }

    fn at(&mut self, pointer: Pointer, len: usize) -> &mut Bytes {
        assert!(len > 0);
        let block = self.memory.get_mut(&pointer.allocation).expect("a live allocation");
        &mut block[usize::try_from(pointer.offset).unwrap()..][..len]
    }

    /// The bytes that are allocated.
    pub(crate) fn used(&self) -> usize {
        self.memory.values().map(Vec::len).sum()
    }
}

impl Gpu {
    pub(super) fn new(info: DeviceInfo) -> &'static Self {
        Box::leak(Box::new(Self { info, state: Mutex::default() }))
    }

    pub(crate) fn state(&self) -> Guard<'_, State> {
        self.state.lock()
    }

    pub(crate) fn calls(&self, call: &str) -> usize {
        self.state().calls.get(call).copied().unwrap_or(0)
    }

    pub(crate) fn fail_next(&self, call: &'static str) {
        self.state().failures.push(call);
    }

    /// Reads element `index` of an array of `u32`, as a kernel would.
    pub(crate) fn get(&self, array: Pointer, index: usize) -> u32 {
        let mut state = self.state();
        let bytes = state.at(array.offset_by(4 * index as i64), 4);
        // SAFETY: allocations start initialized, and tests use this only on types without padding.
        u32::from_ne_bytes(unsafe { bytes.assume_init_ref() }.try_into().unwrap())
    }

    pub(crate) fn set(&self, array: Pointer, index: usize, value: u32) {
        self.state()
            .at(array.offset_by(4 * index as i64), 4)
            .write_copy_of_slice(&value.to_ne_bytes());
    }
}

pub(super) fn no_kernels() -> Error {
    Error::Unsupported("the mock runs no kernels".into())
}

impl Adapter for &'static Gpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn open(&self) -> Result<Box<dyn Queue>> {
        self.state().call("open")?;
        Ok(Box::new(*self))
    }
}

impl Queue for &'static Gpu {
    fn allocate(&self, bytes: u64) -> Result<Allocation> {
        assert!(bytes > 0 && bytes.is_multiple_of(256) && bytes <= self.info.max_allocation);
        let mut state = self.state();
        state.call("allocate")?;
        if state.used() as u64 + bytes > self.info.memory {
            return Err(Error::OutOfMemory { bytes });
        }
        let allocation = Allocation(state.calls["allocate"] as u64);
        // Not zeros, which the runtime must supply itself.
        state.memory.insert(allocation, [MaybeUninit::new(0xA5)].repeat(bytes as usize));
        Ok(allocation)
    }

    unsafe fn free(&self, allocation: Allocation) {
        self.state().memory.remove(&allocation).expect("a live allocation");
    }

    unsafe fn upload(&self, to: Pointer, from: &Bytes) -> Result<()> {
        let delay = self.state().upload_delay;
        std::thread::sleep(delay);
        let mut state = self.state();
        state.call("upload").map(|()| state.at(to, from.len()).copy_from_slice(from))
    }

    unsafe fn download(&self, to: &mut Bytes, from: Pointer) -> Result<()> {
        let mut state = self.state();
        state.call("download").map(|()| to.copy_from_slice(state.at(from, to.len())))
    }

    unsafe fn fill(&self, to: Pointer, len: u64, byte: u8) -> Result<()> {
        let mut state = self.state();
        state.call("fill").map(|()| state.at(to, len as usize).fill(MaybeUninit::new(byte)))
    }

    unsafe fn copy(&self, to: Pointer, from: Pointer, len: u64) -> Result<()> {
        assert!(to.allocation != from.allocation || to.offset.abs_diff(from.offset) >= len);
        let mut state = self.state();
        let bytes = state.at(from, len as usize).to_vec();
        state.call("copy").map(|()| state.at(to, bytes.len()).copy_from_slice(&bytes))
    }

    fn compile(&self, _: &Kernel) -> Result<Image> {
        Err(no_kernels())
    }

    unsafe fn load(&self, _: &Kernel, _: &Image) -> Result<Program> {
        Err(no_kernels())
    }

    unsafe fn launch(&self, _: Dispatch<'_>) -> Result<()> {
        Err(no_kernels())
    }

    fn wait(&self) -> Result<()> {
        self.state().call("wait")
    }
}
