//! The frame: the memory through which a call gets its parameters and tells how it ended. The code
//! also keeps local arrays and spilled registers there, so it needs next to no stack.

use crate::Error;
use omp_ir::{Buffer, Kernel};
use std::ops::Range;

/// A frame starts at a multiple of this many bytes.
pub const FRAME_ALIGNMENT: usize = 64;
pub(crate) const MAX_LANES: u8 = 64;
pub(crate) const MAX_ARRAY_BYTES: usize = 64 << 20;

// The words at the start of every frame.
pub(crate) const BEGIN: usize = 0;
pub(crate) const END: usize = 1;
pub(crate) const TEAMS: usize = 2;
/// The first team of the group that is to be replayed, or [`NO_TEAM`].
pub(crate) const REPLAY: usize = 3;
/// The lowest team that has reported a fault, above its lane, or [`NO_TEAM`].
pub(crate) const FAULTED: usize = 4;
pub(crate) const BUFFERS: usize = 5;

pub(crate) const LANE_BITS: u32 = MAX_LANES.ilog2();
pub(crate) const NO_TEAM: u64 = u64::MAX;

/// The layout of a program's frame.
#[derive(Clone, Debug)]
pub struct Frame {
    pub(crate) arguments: Range<usize>,
    pub(crate) report: Range<usize>,
    bytes: usize,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending<'a> {
    /// All teams have run.
    Done,
    /// The teams before this one have run, and one of the next [`group`](crate::Program::group)
    /// faults. Those have had no effect that running them again would repeat.
    Replay(u32),
    /// This is the lowest team that faults, with the words that it reports.
    Fault(u32, &'a [u64]),
}

impl Frame {
    pub(crate) fn new(kernel: &Kernel, report_words: usize) -> Self {
        let first = Self::first_argument(kernel);
        let arguments = first..first + kernel.arguments as usize;
        let report = arguments.end..arguments.end + report_words;
        Self { bytes: 8 * report.end, arguments, report }
    }

    pub(crate) fn first_argument(kernel: &Kernel) -> usize {
        BUFFERS + kernel.buffers.len()
    }

    /// Makes room for `bytes`, and gives their offset.
    pub(crate) fn reserve(&mut self, bytes: usize) -> usize {
        let start = self.bytes.next_multiple_of(FRAME_ALIGNMENT);
        self.bytes = start + bytes;
        start
    }

    /// Like [`Self::reserve`], for the arrays of a kernel.
    pub(crate) fn reserve_array(&mut self, bytes: usize) -> Result<usize, Error> {
        let start = self.reserve(bytes);
        if self.bytes > MAX_ARRAY_BYTES { Err(Error::LargeArrays(self.bytes)) } else { Ok(start) }
    }

    /// The size of the frame.
    pub fn words(&self) -> usize {
        self.bytes.div_ceil(8)
    }

    /// Fills in what the calls of one launch have in common: the address of each buffer, the
    /// arguments, and the number of teams.
    pub fn prepare(&self, frame: &mut [u64], buffers: &[u64], arguments: &[u64], teams: u32) {
        frame[TEAMS] = teams.into();
        frame[BUFFERS..self.arguments.start].copy_from_slice(buffers);
        frame[self.arguments.clone()].copy_from_slice(arguments);
    }

    /// Changes the address of one buffer.
    #[inline]
    pub fn set_buffer(&self, frame: &mut [u64], buffer: Buffer, address: u64) {
        frame[BUFFERS..self.arguments.start][buffer.index()] = address;
    }

    /// Changes one argument.
    #[inline]
    pub fn set_argument(&self, frame: &mut [u64], position: usize, word: u64) {
        frame[self.arguments.clone()][position] = word;
    }

    /// Says which teams the next call runs. There must be at least one.
    #[inline]
    pub fn set_teams(&self, frame: &mut [u64], teams: Range<u32>) {
        assert!(teams.start < teams.end && u64::from(teams.end) <= frame[TEAMS]);
        (frame[BEGIN], frame[END]) = (teams.start.into(), teams.end.into());
        (frame[REPLAY], frame[FAULTED]) = (NO_TEAM, NO_TEAM);
    }

    /// How the last call ended.
    #[inline]
    pub fn ending<'a>(&self, frame: &'a [u64]) -> Ending<'a> {
        match (frame[FAULTED], frame[REPLAY]) {
            (NO_TEAM, NO_TEAM) => Ending::Done,
            (NO_TEAM, team) => Ending::Replay(team as u32),
            (rank, _) => Ending::Fault((rank >> LANE_BITS) as u32, &frame[self.report.clone()]),
        }
    }
}
