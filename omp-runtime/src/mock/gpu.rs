//! A mock GPU: a [`HostQueue`] behind a layer that counts calls, injects failures, and panics when
//! the runtime breaks the contract of [`Queue`].

use crate::device::HostQueue;
use omp_backend::{
    Adapter, Allocation, Bytes, DeviceInfo, Dispatch, Error, Image, Mutex, MutexGuard, Pointer,
    Program, Queue, Result,
};
use omp_ir::Kernel;
use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::time::Duration;

pub(crate) struct MockGpu {
    info: DeviceInfo,
    queue: HostQueue,
    state: Mutex<MockState>,
}

#[derive(Default)]
pub(crate) struct MockState {
    /// The bytes of each live allocation.
    sizes: HashMap<Allocation, u64>,
    /// How often each call was made.
    calls: HashMap<&'static str, usize>,
    /// The calls that fail the next time.
    failures: Vec<&'static str>,
    /// How long an upload waits before it starts.
    pub(crate) upload_delay: Duration,
}

impl MockState {
    /// Panics unless `len` bytes from `start` are a non-empty range of a live allocation.
    fn assert_live(&self, start: Pointer, len: u64) {
        let size = self.sizes.get(&start.allocation).expect("a live allocation");
        assert!(len > 0 && u64::try_from(start.offset).unwrap() + len <= *size);
    }

    /// The bytes that are allocated.
    pub(crate) fn used(&self) -> usize {
        self.sizes.values().sum::<u64>() as usize
    }
}

impl MockGpu {
    pub(super) fn new(info: DeviceInfo) -> &'static Self {
        Box::leak(Box::new(Self { info, queue: HostQueue::default(), state: Mutex::default() }))
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, MockState> {
        self.state.lock()
    }

    pub(crate) fn calls(&self, call: &str) -> usize {
        self.state().calls.get(call).copied().unwrap_or(0)
    }

    pub(crate) fn fail_next(&self, call: &'static str) {
        self.state().failures.push(call);
    }

    /// Counts a call, checks the `len` bytes at each of `starts`, and fails if the test asked for
    /// that. No allocation is freed while the result is held.
    fn begin(
        &self,
        call: &'static str,
        starts: &[Pointer],
        len: u64,
    ) -> Result<MutexGuard<'_, MockState>> {
        let mut state = self.state();
        *state.calls.entry(call).or_default() += 1;
        starts.iter().for_each(|&start| state.assert_live(start, len));
        let Some(index) = state.failures.iter().position(|&failing| failing == call) else {
            return Ok(state);
        };
        state.failures.remove(index);
        Err(Error::Driver { call, code: "MOCK (1)".into(), advice: "the test asked for it".into() })
    }

    /// Reads element `index` of an array of `u32`, as a kernel would.
    pub(crate) fn get(&self, array: Pointer, index: usize) -> u32 {
        let (element, mut bytes) = (array.offset_by(4 * index as i64), [MaybeUninit::new(0); 4]);
        let _live = self.begin("get", &[element], 4).unwrap();
        // SAFETY: `begin` checked the range. Allocations start initialized, and tests call this
        // only for types without padding.
        unsafe {
            self.queue.download(&mut bytes, element).unwrap();
            u32::from_ne_bytes(bytes.map(|byte| byte.assume_init()))
        }
    }

    /// Writes element `index` of an array of `u32`, as a kernel would.
    pub(crate) fn set(&self, array: Pointer, index: usize, value: u32) {
        let element = array.offset_by(4 * index as i64);
        let _live = self.begin("set", &[element], 4).unwrap();
        // SAFETY: `begin` checked the range.
        unsafe { self.queue.upload(element, &value.to_ne_bytes().map(MaybeUninit::new)) }.unwrap();
    }
}

impl Adapter for &'static MockGpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn open(&self) -> Result<Box<dyn Queue>> {
        self.begin("open", &[], 0)?;
        Ok(Box::new(*self))
    }
}

impl Queue for &'static MockGpu {
    fn allocate(&self, bytes: u64) -> Result<Allocation> {
        assert!(bytes > 0 && bytes.is_multiple_of(256) && bytes <= self.info.max_allocation);
        let mut state = self.begin("allocate", &[], 0)?;
        if state.used() as u64 + bytes > self.info.memory {
            return Err(Error::OutOfMemory { bytes });
        }
        let allocation = self.queue.allocate(bytes)?;
        state.sizes.insert(allocation, bytes);
        // Garbage, so that a test notices if the runtime relies on zeros that it didn't write.
        // SAFETY: the range is the whole of the new allocation.
        unsafe { self.queue.fill(Pointer { allocation, offset: 0 }, bytes, 0xA5)? };
        Ok(allocation)
    }

    unsafe fn free(&self, allocation: Allocation) {
        self.state().sizes.remove(&allocation).expect("a live allocation");
        // SAFETY: the allocation was live, and `begin` refuses any later use of it.
        unsafe { self.queue.free(allocation) }
    }

    unsafe fn upload(&self, to: Pointer, from: &Bytes) -> Result<()> {
        let delay = self.state().upload_delay;
        std::thread::sleep(delay);
        let _live = self.begin("upload", &[to], from.len() as u64)?;
        // SAFETY: `begin` checked the range.
        unsafe { self.queue.upload(to, from) }
    }

    unsafe fn download(&self, to: &mut Bytes, from: Pointer) -> Result<()> {
        let _live = self.begin("download", &[from], to.len() as u64)?;
        // SAFETY: `begin` checked the range.
        unsafe { self.queue.download(to, from) }
    }

    unsafe fn fill(&self, to: Pointer, len: u64, byte: u8) -> Result<()> {
        let _live = self.begin("fill", &[to], len)?;
        // SAFETY: `begin` checked the range.
        unsafe { self.queue.fill(to, len, byte) }
    }

    unsafe fn copy(&self, to: Pointer, from: Pointer, len: u64) -> Result<()> {
        assert!(to.allocation != from.allocation || to.offset.abs_diff(from.offset) >= len);
        let _live = self.begin("copy", &[to, from], len)?;
        // SAFETY: `begin` checked both ranges, and the assertion that they don't overlap.
        unsafe { self.queue.copy(to, from, len) }
    }

    fn compile(&self, kernel: &Kernel) -> Result<Image> {
        self.queue.compile(kernel)
    }

    unsafe fn load(&self, _: &Kernel, _: &Image) -> Result<Program> {
        unreachable!("no kernel compiles for the mock")
    }

    unsafe fn launch(&self, _: Dispatch<'_>) -> Result<()> {
        unreachable!("no kernel compiles for the mock")
    }

    fn wait(&self) -> Result<()> {
        self.begin("wait", &[], 0).map(drop)
    }
}
