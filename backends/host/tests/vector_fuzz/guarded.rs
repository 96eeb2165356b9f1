//! Memory between two pages that can't be touched.

use memmap2::MmapMut;

/// A multiple of every page size.
const GUARD_BYTES: usize = 64 << 10;
/// What the `MARGIN` bytes around the contents hold, so that a stray store shows.
const FILLER: u8 = 0xa5;
const MARGIN: usize = 512;

/// The end of a buffer that meets a guard page.
#[derive(Clone, Copy, Debug)]
pub enum Side {
    Start,
    End,
}

pub struct Guarded {
    map: MmapMut,
    /// Where the contents start and end.
    start: usize,
    end: usize,
}

impl Guarded {
    pub fn new(contents: &[u8], side: Side) -> Self {
        let room = contents.len().next_multiple_of(GUARD_BYTES);
        let mut map = MmapMut::map_anon(room + 2 * GUARD_BYTES).unwrap();
        let start = match side {
            Side::Start => GUARD_BYTES,
            Side::End => GUARD_BYTES + room - contents.len(),
        };
        let end = start + contents.len();
        map[start - MARGIN..end + MARGIN].fill(FILLER);
        map[start..end].copy_from_slice(contents);
        for guard in [0, GUARD_BYTES + room] {
            let pages = map[guard..].as_mut_ptr().cast();
            // SAFETY: the pages are part of our own map, and no later access of ours is to them.
            assert_eq!(unsafe { libc::mprotect(pages, GUARD_BYTES, libc::PROT_NONE) }, 0);
        }
        Self { map, start, end }
    }

    pub fn address(&mut self) -> u64 {
        self.map.as_mut_ptr().wrapping_add(self.start).expose_provenance() as u64
    }

    /// The contents. It panics if the bytes around them have changed.
    pub fn contents(&self) -> Vec<u8> {
        let low = (self.start - MARGIN).max(GUARD_BYTES);
        let high = (self.end + MARGIN).min(self.map.len() - GUARD_BYTES);
        let mut around = self.map[low..self.start].iter().chain(&self.map[self.end..high]);
        assert!(around.all(|&it| it == FILLER), "a store went outside its buffer");
        self.map[self.start..self.end].to_vec()
    }
}
