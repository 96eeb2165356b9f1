//! Copies between the host and a device through a bounded amount of pinned memory.
//!
//! A copy engine reads and writes only pinned memory, and does so after the call that asked for it.
//! Each direction therefore has two pinned buffers: the host works on one while the device works on
//! the other.

use crate::thresholds::{Crossing, Threshold};
use crate::{Bytes, HostCopy, Result, Stream, lock};
use std::ptr::NonNull;
use std::slice;
use std::sync::Mutex;

/// [`Queue::upload`](crate::Queue::upload) and [`Queue::download`](crate::Queue::download) for a
/// [`Stream`]. Each pinned buffer is allocated when it is first needed.
///
/// The directions share nothing, so a thread that waits in a download holds up no upload.
pub struct Staging<S: Stream> {
    stream: S,
    /// Fills and empties the pinned buffers.
    pub host_copy: HostCopy,
    uploads: Mutex<Uploads<S::Event>>,
    downloads: Mutex<DoubleBuffer<S::Event>>,
}

/// Pinned memory, and the event that tells when the stream is done with it.
#[derive(Clone, Copy)]
struct PinnedBuffer<E> {
    memory: NonNull<u8>,
    done: E,
}

// SAFETY: pinned memory and a driver's events belong to no thread.
unsafe impl<E> Send for PinnedBuffer<E> {}

type DoubleBuffer<E> = [Option<PinnedBuffer<E>>; 2];

/// Uploads are packed into one buffer until it is full, so a small one is a single driver call.
struct Uploads<E> {
    buffers: DoubleBuffer<E>,
    current: usize,
    /// The bytes of the current buffer that the stream may still read.
    used: usize,
}

/// Copy engines are fastest from aligned addresses.
const ALIGNMENT: usize = 256;
/// The two sides work at once on all pieces of a copy but one, so there should be this many, unless
/// they would be too small to repay a driver call.
const PIECES: usize = 8;
const LEAST_PIECE: usize = 1 << 20;

impl<S: Stream> Staging<S> {
    /// Takes over `stream`, which is dropped after the pinned memory has been freed.
    pub fn new(stream: S) -> Self {
        let uploads = Uploads { buffers: [None; 2], current: 0, used: 0 };
        Self {
            stream,
            host_copy: Bytes::copy_from_slice,
            uploads: Mutex::new(uploads),
            downloads: Mutex::new([None; 2]),
        }
    }

    /// The stream, for all other work.
    pub fn stream(&self) -> &S {
        &self.stream
    }

    /// Copies to the device address `to`. `from` is not read after the call returns, which waits
    /// only if both buffers are full of earlier uploads.
    ///
    /// # Safety
    /// The device range is live until the stream has made the copy.
    pub unsafe fn upload(&self, to: u64, from: &Bytes) -> Result<()> {
        let uploads = &mut *lock(&self.uploads);
        let room = Self::room_for(from);
        for (piece, to) in from.chunks(room).zip((to..).step_by(room)) {
            if uploads.used + piece.len() > room {
                self.switch(uploads)?;
            }
            let buffer = self.provide(&mut uploads.buffers[uploads.current])?;
            let start = uploads.used;
            uploads.used = (start + piece.len()).next_multiple_of(ALIGNMENT);
            // SAFETY: the piece fits in the buffer from `start`, which no earlier upload uses, and
            // those bytes are not reused until `switch` has waited for the stream. Our caller
            // guarantees that the device range is live.
            unsafe {
                let pinned = buffer.memory.as_ptr().add(start);
                (self.host_copy)(slice::from_raw_parts_mut(pinned.cast(), piece.len()), piece);
                self.stream.start_upload(to, pinned, piece.len())?;
            }
        }
        Ok(())
    }

    /// Copies from the device address `from`, after all earlier work. After a failure, each byte of
    /// `to` is either as it was or the device's.
    ///
    /// # Safety
    /// The device range is live until the stream has made the copy.
    pub unsafe fn download(&self, to: &mut Bytes, from: u64) -> Result<()> {
        let buffers = &mut *lock(&self.downloads);
        let (room, mut under_way) = (Self::room_for(to), None);
        for (index, piece) in to.chunks_mut(room).enumerate() {
            let buffer = self.provide(&mut buffers[index % 2])?;
            let from = from + (index * room) as u64;
            // SAFETY: the piece fits in the buffer, whose previous piece has been collected. A copy
            // left over from a failed download comes earlier in the stream. Our caller guarantees
            // that the device range is live.
            unsafe {
                self.stream.start_download(buffer.memory.as_ptr(), from, piece.len())?;
                self.stream.record(buffer.done)?;
            }
            if let Some((piece, buffer)) = under_way.replace((piece, buffer)) {
                self.collect(piece, buffer)?;
            }
        }
        under_way.map_or(Ok(()), |(piece, buffer)| self.collect(piece, buffer))
    }

    /// The size of the pieces into which `copy` is split.
    fn room_for(copy: &Bytes) -> usize {
        let real =
            (copy.len() / PIECES).next_multiple_of(ALIGNMENT).max(LEAST_PIECE).min(S::BUFFER_BYTES)
                as u64;
        let room = Threshold { real, lowered: real.min(8 << 10) }.bytes();
        Crossing::Pieces.note(copy.len() > room);
        room
    }

    /// Waits for the download of `piece` into `buffer`, and copies it out.
    fn collect(&self, piece: &mut Bytes, buffer: PinnedBuffer<S::Event>) -> Result<()> {
        // SAFETY: the event lives until `self` is dropped, and was recorded after the last copy
        // into the buffer, so the buffer holds `piece.len()` finished bytes after the wait.
        unsafe {
            self.stream.wait_for(buffer.done)?;
            let pinned = slice::from_raw_parts(buffer.memory.as_ptr().cast(), piece.len());
            (self.host_copy)(piece, pinned);
        }
        Ok(())
    }

    /// Switches to the other upload buffer, once the stream has read it. A failure changes nothing.
    fn switch(&self, uploads: &mut Uploads<S::Event>) -> Result<()> {
        let next = 1 - uploads.current;
        if let Some(full) = uploads.buffers[uploads.current] {
            // SAFETY: a buffer's event is destroyed only when `self` is dropped.
            unsafe { self.stream.record(full.done)? };
        }
        if let Some(earlier) = uploads.buffers[next] {
            // SAFETY: the event is not destroyed yet. The previous `switch` recorded it.
            unsafe { self.stream.wait_for(earlier.done)? };
        }
        (uploads.current, uploads.used) = (next, 0);
        Ok(())
    }

    /// The buffer in `slot`, which is allocated on first use.
    fn provide(&self, slot: &mut Option<PinnedBuffer<S::Event>>) -> Result<PinnedBuffer<S::Event>> {
        if let Some(buffer) = *slot {
            return Ok(buffer);
        }
        let done = self.stream.create_event()?;
        let memory = self.stream.allocate_pinned(S::BUFFER_BYTES).inspect_err(|_| {
            // SAFETY: the event is new, and nothing else has it.
            unsafe { self.stream.destroy_event(done) }
        })?;
        Ok(*slot.insert(PinnedBuffer { memory, done }))
    }
}

impl<S: Stream> Drop for Staging<S> {
    fn drop(&mut self) {
        let pairs = [lock(&self.uploads).buffers, *lock(&self.downloads)];
        for PinnedBuffer { memory, done } in pairs.into_iter().flatten().flatten() {
            // SAFETY: `provide` created the event and the memory, and nothing uses them after this.
            // The memory is leaked unless the stream is known to be done with it.
            unsafe {
                if self.stream.record(done).and_then(|()| self.stream.wait_for(done)).is_ok() {
                    self.stream.free_pinned(memory);
                }
                self.stream.destroy_event(done);
            }
        }
    }
}
