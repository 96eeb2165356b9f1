//! Uploads, downloads, copies and fills at any alignment.
//!
//! wgpu moves only whole words, so the kernel in `transfers.wgsl` handles unaligned ranges.

use crate::device::WgpuDevice;
use crate::pipeline::Pipeline;
use crate::recorder::CommandRecorder;
use omp_backend::thresholds::{Crossing, Threshold};
use omp_backend::{Bytes, Error, Result, lock};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};
use wgpu::{Buffer, BufferSize, BufferUsages, MapMode};

/// The most bytes that are staged in one piece.
const CHUNK: Threshold = Threshold { real: 16 << 20, lowered: 8 << 10 };
/// The most staged bytes that may be pending before an upload waits for the device.
const MOST_STAGED: Threshold = Threshold { real: 64 << 20, lowered: 128 << 10 };
/// The bytes at the start of the readback buffer that hold the count of ended dispatches.
const HEADER: u64 = 8;

/// The bytes that one team of the transfer kernel handles per step, and its most teams.
const TEAM_BYTES: u64 = 64 * 4;
const MOST_TEAMS: u64 = 4096;

/// A byte's position in a wgpu buffer.
pub struct BufferOffset {
    pub buffer: Buffer,
    pub offset: u64,
}

impl BufferOffset {
    fn after(&self, bytes: usize) -> Self {
        Self { buffer: self.buffer.clone(), offset: self.offset + bytes as u64 }
    }
}

pub struct Transfers {
    pub device: WgpuDevice,
    pub recorder: Mutex<CommandRecorder>,
    kernel: Pipeline,
    /// A scratch word that stages the unaligned bytes at either end of an upload.
    edge: BufferOffset,
    /// The bytes uploaded since the last wait, which wgpu may still hold in staging memory.
    staged: AtomicUsize,
    readback: Mutex<Buffer>,
}

impl Transfers {
    pub fn new(device: WgpuDevice, keeps_receipts: bool) -> Result<Self> {
        // SAFETY: the kernel accesses only the words that its ranges touch, and callers of the
        // `Queue` methods keep those ranges inside allocations. Its loop is bounded by the length,
        // and its divisors are constants.
        let kernel = unsafe { Pipeline::new(&device, "copies", include_str!("transfers.wgsl")) }?;
        Ok(Self {
            recorder: Mutex::new(CommandRecorder::new(&device, keeps_receipts)?),
            kernel,
            edge: BufferOffset { buffer: device.storage(4)?, offset: 0 },
            staged: AtomicUsize::new(0),
            readback: Mutex::new(readback(&device, 4096)?),
            device,
        })
    }

    pub fn upload(&self, to: &BufferOffset, from: &Bytes) -> Result<()> {
        let head = (to.offset.wrapping_neg() as usize % 4).min(from.len());
        let tail = from.len() - (from.len() - head) % 4;
        let most = CHUNK.bytes();
        Crossing::Pieces.note(tail - head > most);
        for start in (head..tail).step_by(most) {
            let chunk = &from[start..tail.min(start + most)];
            self.write(&mut lock(&self.recorder), &to.after(start), chunk)?;
            if self.staged.fetch_add(chunk.len(), Ordering::Relaxed) >= MOST_STAGED.bytes() {
                self.wait()?;
            }
        }
        for ends in [0..head, tail..from.len()].into_iter().filter(|ends| !ends.is_empty()) {
            let (recorder, to) = (&mut lock(&self.recorder), to.after(ends.start));
            self.write(recorder, &self.edge, &from[ends.clone()])?;
            self.run_kernel(recorder, &to, ends.len() as u64, TransferSource::Copy(&self.edge));
        }
        self.device.check()
    }

    /// Writes `bytes` at the word-aligned position `to`, after all earlier commands. The rest of
    /// the last word is overwritten too.
    fn write(
        &self,
        recorder: &mut CommandRecorder,
        to: &BufferOffset,
        bytes: &Bytes,
    ) -> Result<()> {
        if recorder.has_commands() {
            recorder.submit(&self.device);
        }
        let size = BufferSize::new(bytes.len().next_multiple_of(4) as u64).expect("it has a byte");
        let stage = || {
            let mut view = self.device.queue.write_buffer_with(&to.buffer, to.offset, size)?;
            let start = view.slice(..).as_raw_element_ptr().cast();
            // SAFETY: `view` is at least `bytes.len()` long. Uninitialized bytes are harmless
            // there, since only the device reads it.
            unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), start.as_ptr(), bytes.len()) };
            Some(())
        };
        self.device.attempt(stage)?.ok().flatten().ok_or(Error::OutOfMemory { bytes: size.get() })
    }

    pub fn download(&self, to: &mut Bytes, from: &BufferOffset) -> Result<()> {
        (0..)
            .step_by(CHUNK.bytes())
            .zip(to.chunks_mut(CHUNK.bytes()))
            .try_for_each(|(start, chunk)| self.read(chunk, &from.after(start)))
    }

    /// Waits for all earlier work, checks that no dispatch was aborted, and fills `to`, which may
    /// be empty.
    fn read(&self, to: &mut Bytes, from: &BufferOffset) -> Result<()> {
        let (device, lead) = (&self.device, from.offset % 4);
        let size = (lead + to.len() as u64).next_multiple_of(4);
        let mut staging = lock(&self.readback);
        if staging.size() < HEADER + size {
            *staging = readback(device, size)?;
        }
        let mut recorder = lock(&self.recorder);
        let receipts = recorder.receipts.as_ref().map(|it| (it.ended.clone(), it.begun));
        let encoder = recorder.encoder(device);
        encoder.copy_buffer_to_buffer(&from.buffer, from.offset - lead, &staging, HEADER, size);
        if let Some((ended, _)) = &receipts {
            encoder.copy_buffer_to_buffer(ended, 0, &staging, 0, 4);
        }
        recorder.submit(device);
        drop(recorder);

        let (sender, mapped) = mpsc::channel();
        staging.map_async(MapMode::Read, ..HEADER + size, move |result| _ = sender.send(result));
        device.wait()?;
        // The callback may run in another thread's wait, so this blocks until it has.
        if mapped.recv() != Ok(Ok(())) {
            return Err(device.lose("map_async", "no mapping"));
        }
        let view = staging.get_mapped_range(..HEADER + size);
        let view = view.map_err(|cause| device.lose("get_mapped_range", cause))?;
        if receipts.is_some_and(|(_, begun)| view[..4] != begun.to_le_bytes()) {
            return Err(device.lose("a kernel", "stopped by the system"));
        }
        to.write_copy_of_slice(&view[(HEADER + lead) as usize..][..to.len()]);
        drop(view);
        staging.unmap();
        Ok(())
    }

    pub fn fill(&self, to: &BufferOffset, len: u64, byte: u8) -> Result<()> {
        let recorder = &mut lock(&self.recorder);
        if byte == 0 && (to.offset | len).is_multiple_of(4) {
            recorder.encoder(&self.device).clear_buffer(&to.buffer, to.offset, Some(len));
        } else {
            self.run_kernel(recorder, to, len, TransferSource::Fill(byte));
        }
        self.device.check()
    }

    pub fn copy(&self, to: &BufferOffset, from: &BufferOffset, len: u64) -> Result<()> {
        let recorder = &mut lock(&self.recorder);
        // wgpu refuses a copy whose source and destination are the same buffer.
        if to.buffer != from.buffer && (to.offset | from.offset | len).is_multiple_of(4) {
            let encoder = recorder.encoder(&self.device);
            encoder.copy_buffer_to_buffer(&from.buffer, from.offset, &to.buffer, to.offset, len);
        } else {
            self.run_kernel(recorder, to, len, TransferSource::Copy(from));
        }
        self.device.check()
    }

    fn run_kernel(
        &self,
        recorder: &mut CommandRecorder,
        to: &BufferOffset,
        len: u64,
        source: TransferSource<'_>,
    ) {
        let (buffer, copies, origin) = match source {
            TransferSource::Copy(from) => (&from.buffer, 1, from.offset as u32),
            TransferSource::Fill(byte) => (&to.buffer, 0, byte.into()),
        };
        let teams = len.div_ceil(TEAM_BYTES).min(MOST_TEAMS) as u32;
        let parameters = [to.offset as u32, len as u32, copies, origin];
        let buffer = |binding| if binding == 1 { &to.buffer } else { buffer };
        recorder.dispatch(&self.device, (&self.kernel, teams), &parameters, buffer);
    }

    pub fn flush(&self) -> Result<()> {
        lock(&self.recorder).submit(&self.device);
        self.device.check()
    }

    pub fn wait(&self) -> Result<()> {
        self.staged.store(0, Ordering::Relaxed);
        if lock(&self.recorder).receipts.is_some() {
            return self.read(&mut [], &self.edge);
        }
        self.flush().and_then(|()| self.device.wait())
    }
}

enum TransferSource<'a> {
    Copy(&'a BufferOffset),
    Fill(u8),
}

/// Creates a readback buffer for `bytes`, rounded up so that it seldom has to grow.
fn readback(device: &WgpuDevice, bytes: u64) -> Result<Buffer> {
    let room = bytes.next_power_of_two().min(CHUNK.get() + 4);
    device.buffer(HEADER + room, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
}
