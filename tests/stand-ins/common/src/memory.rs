//! Memory that knows its blocks.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::ptr;

/// Every byte of a fresh block. Floats made of it are huge, so they don't vanish in a sum.
pub const GARBAGE: u8 = 0x7B;

/// Far more than staging needs, and little enough that a leak shows.
pub const PINNED_MEMORY: u64 = 256 << 20;

/// The inaccessible bytes on each side of a block: a whole number of pages of any usual size.
const GUARD: usize = 64 << 10;

/// All that the drivers promise.
const ALIGNMENT: usize = 256;

/// Blocks of device memory, or of pinned memory.
///
/// An address is a real host address, so native code can use it. No address is handed out twice.
/// A block ends within 256 bytes of a guard page, and a freed block becomes inaccessible.
#[derive(Debug)]
pub struct Memory {
    room: u64,
    /// The end of each block, by its start.
    live: BTreeMap<u64, u64>,
    freed: BTreeMap<u64, u64>,
    /// The starts of the live blocks that take no room.
    mapped: BTreeSet<u64>,
}

/// Why an address can't be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum BadAddress {
    #[error("{0:#x} is in a block that has been freed")]
    Freed(u64),
    #[error("{len} bytes at {address:#x} are not inside a block")]
    Outside { address: u64, len: u64 },
    #[error("{0:#x} is not the start of a block")]
    NotABlock(u64),
}

impl Memory {
    /// Memory that holds `capacity` bytes.
    pub const fn new(capacity: u64) -> Self {
        Self {
            room: capacity,
            live: BTreeMap::new(),
            freed: BTreeMap::new(),
            mapped: BTreeSet::new(),
        }
    }

    /// The address of a new block full of [`GARBAGE`], or `None` if there is no room.
    pub fn allocate(&mut self, bytes: u64) -> Option<u64> {
        let (room, start) = (self.room.checked_sub(bytes)?, self.new_block(bytes)?);
        self.room = room;
        Some(start)
    }

    /// The same for a block of the host's that is mapped into this memory, and so takes no room.
    pub fn map(&mut self, bytes: u64) -> Option<u64> {
        self.new_block(bytes).inspect(|&start| _ = self.mapped.insert(start))
    }

    fn new_block(&mut self, bytes: u64) -> Option<u64> {
        let padded = (bytes as usize).next_multiple_of(ALIGNMENT);
        let pages = padded.next_multiple_of(GUARD);
        // SAFETY: the mapping is new, and only its middle is opened and written.
        let start = unsafe {
            let middle = reserve(ptr::null_mut(), pages + 2 * GUARD, 0)?.add(GUARD);
            if libc::mprotect(middle.cast(), pages, libc::PROT_READ | libc::PROT_WRITE) != 0 {
                return None;
            }
            let start = middle.add(pages - padded);
            start.write_bytes(GARBAGE, padded);
            start.expose_provenance() as u64
        };
        self.live.insert(start, start + bytes);
        Some(start)
    }

    /// Frees the block that starts at `address`.
    pub fn free(&mut self, address: u64) -> Result<(), BadAddress> {
        self.block(address, 0)?;
        let end = self.live.remove(&address).ok_or(BadAddress::NotABlock(address))?;
        let page = page_size();
        let first_page = address as usize / page * page;
        let len = (end as usize).next_multiple_of(page) - first_page;
        // SAFETY: the pages hold nothing but this block.
        unsafe { reserve(ptr::with_exposed_provenance_mut(first_page), len, libc::MAP_FIXED) };
        if !self.mapped.remove(&address) {
            self.room += end - address;
        }
        self.freed.insert(address, end);
        Ok(())
    }

    /// The live block that holds all `len` bytes at `address`.
    pub fn block(&self, address: u64, len: u64) -> Result<Range<u64>, BadAddress> {
        let find = |blocks: &BTreeMap<u64, u64>| {
            let (&start, &end) = blocks.range(..=address).next_back()?;
            (address.checked_add(len)? <= end).then_some(start..end)
        };
        find(&self.live).ok_or_else(|| match find(&self.freed) {
            Some(_) => BadAddress::Freed(address),
            None => BadAddress::Outside { address, len },
        })
    }

    /// A pointer to the `len` bytes at `address`, good until their block is freed.
    pub fn resolve(&self, address: u64, len: u64) -> Result<*mut u8, BadAddress> {
        self.block(address, len).map(|_| ptr::with_exposed_provenance_mut(address as usize))
    }
}

fn page_size() -> usize {
    // SAFETY: the call has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Maps inaccessible pages, which take no memory.
///
/// # Safety
/// With `MAP_FIXED`, nothing uses the pages that are replaced.
unsafe fn reserve(at: *mut u8, len: usize, flags: libc::c_int) -> Option<*mut u8> {
    let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the caller vouches for `at`.
    let pages = unsafe { libc::mmap(at.cast(), len, libc::PROT_NONE, flags, -1, 0) };
    (pages != libc::MAP_FAILED).then_some(pages.cast())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_tracked_to_the_byte() {
        let mut memory = Memory::new(1000);
        let block = memory.allocate(600).unwrap();
        assert_eq!((block % 256, memory.room, memory.allocate(401)), (0, 400, None));
        // SAFETY: the byte was just resolved.
        assert_eq!(unsafe { *memory.resolve(block + 599, 1).unwrap() }, GARBAGE);
        for (address, len) in [(block + 599, 2), (block - 1, 1), (block + 1, u64::MAX)] {
            assert_eq!(memory.resolve(address, len), Err(BadAddress::Outside { address, len }));
        }
        assert_eq!(memory.free(block + 8), Err(BadAddress::NotABlock(block + 8)));
        memory.free(block).unwrap();
        assert_ne!(memory.allocate(1000).unwrap(), block);
        assert_eq!(memory.resolve(block, 4), Err(BadAddress::Freed(block)));
        assert_eq!(memory.free(block), Err(BadAddress::Freed(block)));
    }
}
