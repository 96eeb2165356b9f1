//! A pool of device memory, which keeps the driver's slow allocator out of launches.
//!
//! Small requests share big blocks, and a large one has a block to itself. A block that nothing
//! uses waits in a bounded cache for the next request of about its size.

use super::DeviceBuffer;
use crate::error::{Error, Result};
use crate::exit::DriverAccess;
use crate::range_set::RangeSet;
use omp_backend::Error::OutOfMemory;
use omp_backend::Mutex;
use omp_backend::thresholds::Threshold;
use omp_backend::{Allocation, DeviceInfo, Queue};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

/// Every buffer starts and ends on a multiple of this, so a kernel that reaches a byte through the
/// word around it stays inside the buffer.
const GRANULE: usize = 256;
const SHARED_BLOCK: Threshold = Threshold { real: 4 << 20, lowered: 16 << 10 };
/// A request is small if this many of its size fit a shared block.
const SMALL_PER_BLOCK: usize = 8;
/// The cache holds at most this many blocks, and this fraction of the device's memory.
const CACHED_BLOCKS: usize = 64;
const CACHED_FRACTION: u64 = 4;

pub(crate) struct Pool {
    queue: Arc<dyn Queue>,
    /// Whether its blocks come from [`Queue::allocate_mapped`].
    is_mapped: bool,
    memory: u64,
    max_allocation: usize,
    max_cached: usize,
    blocks: Mutex<Blocks>,
}

#[derive(Default)]
struct Blocks {
    in_use: BTreeMap<u64, PoolBlock>,
    /// The free ranges of the shared blocks in use: each one's size, allocation and start.
    holes: BTreeSet<(usize, u64, usize)>,
    /// The blocks that nothing uses, oldest first.
    cached: VecDeque<PoolBlock>,
}

struct PoolBlock {
    allocation: Allocation,
    size: usize,
    /// Whether small requests may use it.
    shared: bool,
    free: RangeSet,
}

impl Pool {
    pub(crate) fn new(queue: Box<dyn Queue>, info: &DeviceInfo) -> Self {
        let saturate = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
        Self {
            queue: queue.into(),
            is_mapped: false,
            memory: info.memory,
            max_allocation: saturate(info.max_allocation) / GRANULE * GRANULE,
            max_cached: saturate(info.memory / CACHED_FRACTION),
            blocks: Mutex::default(),
        }
    }

    /// An empty pool of host memory that the same device can write. It caches little, since such
    /// memory is pinned.
    pub(crate) fn of_mapped_memory(&self) -> Self {
        let (queue, max_cached) = (Arc::clone(&self.queue), 2 * SHARED_BLOCK.bytes());
        Self { queue, is_mapped: true, max_cached, blocks: Mutex::default(), ..*self }
    }

    pub(crate) fn queue(&self) -> DriverAccess<'_, dyn Queue> {
        DriverAccess::new(&*self.queue)
    }

    /// At least `bytes` of memory, and at least one word, with unspecified contents.
    pub(crate) fn allocate(&'static self, bytes: usize) -> Result<DeviceBuffer> {
        if bytes > self.max_allocation {
            return Err(Error::TooLarge { bytes: bytes as u64, limit: self.max_allocation as u64 });
        }
        let size = bytes.max(1).next_multiple_of(GRANULE);
        let shared_block = SHARED_BLOCK.bytes().min(self.max_allocation);
        let shared = size <= shared_block / SMALL_PER_BLOCK;
        let buffer =
            |(allocation, range)| DeviceBuffer { pool: self, allocation, range, is_pooled: true };

        let mut blocks = self.blocks.lock();
        if shared && let Some(&(_, allocation, start)) = blocks.holes.range((size, 0, 0)..).next() {
            return Ok(buffer(blocks.take(Allocation(allocation), start..start + size)));
        }
        let wanted = if shared { shared_block } else { size };
        let block = match blocks.reuse(wanted) {
            Some(block) => block,
            None => self.new_block(&mut blocks, wanted, size)?,
        };
        let allocation = block.allocation;
        blocks.in_use.insert(allocation.0, PoolBlock { shared, ..block });
        Ok(buffer(blocks.take(allocation, 0..size)))
    }

    /// A block of `wanted` bytes or, when memory is short, of only the `needed` ones.
    fn new_block(&self, blocks: &mut Blocks, wanted: usize, needed: usize) -> Result<PoolBlock> {
        let allocate = |size: usize| {
            let allocation = match self.is_mapped {
                true => self.queue().allocate_mapped(size as u64),
                false => self.queue().allocate(size as u64),
            }?;
            Ok(PoolBlock { allocation, size, shared: false, free: RangeSet::from(0..size) })
        };
        let mut block = allocate(wanted);
        if let Err(OutOfMemory { .. }) = block {
            self.empty_cache(blocks)?;
            block = allocate(needed);
        }
        block.map_err(|error| match error {
            OutOfMemory { bytes } => {
                let used = blocks.in_use.values().map(|block| block.size as u64).sum();
                Error::NoRoom { bytes, used, memory: self.memory }
            }
            other => other.into(),
        })
    }

    /// Gives the driver back all the blocks that nothing uses.
    pub(crate) fn release_cache(&self) -> omp_backend::Result<()> {
        self.empty_cache(&mut self.blocks.lock())
    }

    fn empty_cache(&self, blocks: &mut Blocks) -> omp_backend::Result<()> {
        self.trim(blocks, 0);
        // The driver gets memory back only once the work that used it is done.
        self.queue().wait()
    }

    pub(super) fn release(&self, allocation: Allocation, range: Range<usize>) {
        let mut blocks = self.blocks.lock();
        blocks.change(allocation, range, RangeSet::insert);
        let block = &blocks.in_use[&allocation.0];
        if block.free.covers(&(0..block.size))
            && let Some(block) = blocks.in_use.remove(&allocation.0)
        {
            blocks.holes.remove(&(block.size, allocation.0, 0));
            if block.size > self.max_cached {
                self.free(block);
            } else {
                blocks.cached.push_back(block);
                self.trim(&mut blocks, self.max_cached);
            }
        }
    }

    /// Frees the oldest cached blocks until at most `limit` bytes are left.
    fn trim(&self, blocks: &mut Blocks, limit: usize) {
        let mut bytes: usize = blocks.cached.iter().map(|block| block.size).sum();
        while (bytes > limit || blocks.cached.len() > CACHED_BLOCKS)
            && let Some(block) = blocks.cached.pop_front()
        {
            bytes -= block.size;
            self.free(block);
        }
    }

    fn free(&self, unused: PoolBlock) {
        // SAFETY: the block is this queue's, no buffer lies in it, and it is consumed here.
        unsafe { self.queue().free(unused.allocation) }
    }
}

impl Blocks {
    fn take(&mut self, allocation: Allocation, range: Range<usize>) -> (Allocation, Range<usize>) {
        self.change(allocation, range.clone(), RangeSet::remove);
        (allocation, range)
    }

    /// Applies `change` to a block's free ranges, and updates the index of holes around `range`.
    fn change(
        &mut self,
        allocation: Allocation,
        range: Range<usize>,
        change: fn(&mut RangeSet, Range<usize>),
    ) {
        let block = self.in_use.get_mut(&allocation.0).expect("a buffer's block is in use");
        let around = range.start.saturating_sub(1)..range.end + 1;
        let key = |hole: Range<usize>| (hole.len(), allocation.0, hole.start);
        block.free.overlapping(&around).for_each(|hole| _ = self.holes.remove(&key(hole)));
        change(&mut block.free, range);
        if block.shared {
            self.holes.extend(block.free.overlapping(&around).map(key));
        }
    }

    /// The smallest cached block that holds `size` bytes and wastes at most a quarter as many.
    fn reuse(&mut self, size: usize) -> Option<PoolBlock> {
        let fits = |block: &PoolBlock| block.size >= size && block.size - size <= size / 4;
        let fitting = self.cached.iter().enumerate().filter(|(_, block)| fits(block));
        let (index, _) = fitting.min_by_key(|(_, block)| block.size)?;
        self.cached.remove(index)
    }
}
