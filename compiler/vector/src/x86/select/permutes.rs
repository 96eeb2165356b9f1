//! AVX-512's strided loads and stores: whole registers of memory, permuted to or from the lanes.
//!
//! Masks keep each access to its own bytes. Only an unmasked load reads those between its lanes.

use super::Selector;
use super::strided::ZERO_BYTE;
use crate::x86::machine::{Arg, Memory, Off, Reg, Size};
use iced_x86::Code::*;

/// The 32-bit words in a register.
const WORDS: usize = 16;
/// Up to this stride in bytes, each window holds two lanes or more. Beyond it, each lane is loaded alone.
const MAX_LOAD_STRIDE: u32 = 32;
/// The widest stride of a permuted store, in fields. Each window takes a permute for each field.
const MAX_STORE_STRIDE: usize = 4;

/// One of several registers, and a word in it.
type Pick = (usize, usize);

/// A register's worth of memory.
struct Window {
    start: Memory,
    /// For each of its words, the field and the word of that field's register, if it has one.
    words: [Option<Pick>; WORDS],
}

/// The address of the lowest of `lanes` lanes.
fn lowest(first: Memory, stride: i32, lanes: usize) -> Memory {
    first.plus(stride.min(0) * (lanes as i32 - 1))
}

/// The position in memory of one of `count` lanes. It also gives the lane at a position.
fn ranked(lane: usize, stride: i32, count: usize) -> usize {
    if stride < 0 { count - 1 - lane } else { lane }
}

/// The fewest windows that hold each word of the fields once. They lie within the lanes' span.
fn windows(first: Memory, bytes: u8, stride: i32, fields: usize) -> Vec<Window> {
    let (size, step) = (usize::from(bytes / 4), stride.unsigned_abs() as usize / 4);
    let lanes = WORDS / size;
    let last_start = (lanes - 1) * step + fields * size - WORDS;
    let (mut windows, mut start) = (Vec::new(), 0);
    for (rank, word) in (0..lanes).flat_map(|rank| (0..fields * size).map(move |it| (rank, it))) {
        let position = rank * step + word;
        if windows.is_empty() || position >= start + WORDS {
            start = position.min(last_start);
            let start = lowest(first, stride, lanes).plus(4 * start as i32);
            windows.push(Window { start, words: [None; WORDS] });
        }
        let pick = (word / size, ranked(rank, stride, lanes) * size + word % size);
        windows.last_mut().expect("one is open").words[position - start] = Some(pick);
    }
    windows
}

/// A bit for each position below 64 that `is_set`.
fn bits(is_set: impl Fn(usize) -> bool) -> u64 {
    (0..64).filter(|&it| is_set(it)).map(|it| 1 << it).sum()
}

impl Selector<'_> {
    /// A register with the word of `sources` that `pick` gives for each position. The other words
    /// may hold anything.
    pub fn assembled(&mut self, sources: &[Arg], pick: impl Fn(usize) -> Option<Pick>) -> Reg {
        let order = |this: &mut Self, index: &dyn Fn(usize, Pick) -> usize| {
            let order = this.lanes(4, |word| pick(word).map_or(0, |it| index(word, it) as u64));
            this.wide(VEX_Vmovups_ymm_ymmm256, &[order])
        };
        let first_two = order(self, &|_, (source, word)| source % 2 * WORDS + word);
        let (first, second) = match *sources {
            [only] => return self.wide(VEX_Vpermps_ymm_ymm_ymmm256, &[first_two.into(), only]),
            [Arg::Use(first), second, ..] => (first, second),
            _ => (self.wide(VEX_Vmovups_ymm_ymmm256, &sources[..1]), sources[1]),
        };
        let merge = EVEX_Vpermi2d_zmm_k1z_zmm_zmmm512b32;
        let both = self.update(merge, first_two, &[first.into(), second]);
        (2..sources.len()).fold(both, |so_far, next| {
            let order =
                order(self, &|own, (source, word)| if source == next { WORDS + word } else { own });
            self.update(merge, order, &[so_far.into(), sources[next]])
        })
    }

    /// Gives `None` if the lanes are too far apart. [`can_mask`](crate::InstructionSet::can_mask)
    /// admits no such load.
    pub fn load_permuted(
        &mut self,
        first: Memory,
        bytes: u8,
        stride: i32,
        mask: Option<Reg>,
    ) -> Option<Reg> {
        if bytes < 4 || stride % i32::from(bytes) != 0 {
            return Some(self.load_bytes(first, bytes.into(), stride, mask));
        }
        if stride.unsigned_abs() > MAX_LOAD_STRIDE {
            return None;
        }
        let (windows, on) =
            (windows(first, bytes, stride, 1), mask.map(|it| self.as_vector(it, bytes)));
        let sources = windows.iter().map(|window| match on {
            Some(on) => {
                let mask = Arg::Masked(self.words_on(window, on), Off::Zero);
                self.wide(VEX_Vmovups_ymm_ymmm256, &[window.start.into(), mask]).into()
            }
            None => Arg::from(window.start),
        });
        let sources: Vec<_> = sources.collect();
        Some(self.assembled(&sources, |word| {
            let position = |it: &Window| it.words.iter().position(|&it| it == Some((0, word)));
            windows.iter().enumerate().find_map(|(number, it)| Some((number, position(it)?)))
        }))
    }

    /// Stores `fields`, which follow each other in each lane's struct.
    pub fn store_permuted(
        &mut self,
        first: Memory,
        bytes: u8,
        stride: i32,
        fields: &[Reg],
        mask: Option<Reg>,
    ) {
        let (size, step) = (usize::from(bytes), stride.unsigned_abs() as usize);
        let is_near = (size * fields.len()..=size * MAX_STORE_STRIDE).contains(&step);
        if is_near && size < 4 && step <= 4 {
            let mask = self.bytes_on(size, stride, mask);
            let (to, packed) = (lowest(first, stride, WORDS), self.packed(fields[0], size, stride));
            return self.store_whole(EVEX_Vmovdqu8_zmmm512_k1z_zmm, to, packed, Some(mask));
        }
        if !is_near || size < 4 || step % size != 0 {
            assert!(mask.is_none(), "`can_mask` admits no such store");
            return self.store_structs(first, bytes.into(), stride, fields);
        }
        let on = mask.map(|it| self.as_vector(it, bytes));
        let sources: Vec<_> = fields.iter().map(|&it| it.into()).collect();
        for window in windows(first, bytes, stride, fields.len()) {
            let words = self.assembled(&sources, |word| window.words[word]);
            let mask = match on {
                Some(on) => Some(self.words_on(&window, on)),
                None => window.words.contains(&None).then(|| self.used_words(&window)),
            };
            self.store_whole(VEX_Vmovups_ymmm256_ymm, window.start, words, mask);
        }
    }

    /// A mask as a vector with all ones in the lanes that are on.
    fn as_vector(&mut self, mask: Reg, bytes: u8) -> Reg {
        self.wide(
            if bytes == 8 { EVEX_Vpmovm2q_zmm_kr } else { EVEX_Vpmovm2d_zmm_kr },
            &[mask.into()],
        )
    }

    fn constant_mask(&mut self, bits: u64) -> Reg {
        let bits = Arg::Pool(self.pooled(bits.to_le_bytes().to_vec()));
        self.make(VEX_Kmovq_kr_km64, Size::Mask, &[bits])
    }

    fn used_words(&mut self, window: &Window) -> Reg {
        self.constant_mask(bits(|word| window.words.get(word).is_some_and(Option::is_some)))
    }

    /// The words of a window whose lanes are set in the vector `on`.
    fn words_on(&mut self, window: &Window, on: Reg) -> Reg {
        let moved = self.assembled(&[on.into()], |word| window.words[word].map(|it| (0, it.1)));
        let used = self.lanes(4, |word| window.words[word].is_some().into());
        self.make(EVEX_Vptestmd_kr_k1_zmm_zmmm512b32, Size::Mask, &[moved.into(), used])
    }

    /// Lanes at most 4 bytes apart lie in one register. Each four of them start at a whole word, so
    /// a permute takes them to their section, and a shuffle then moves their bytes into place.
    fn load_bytes(&mut self, first: Memory, bytes: usize, stride: i32, mask: Option<Reg>) -> Reg {
        let (step, mask) = (stride.unsigned_abs() as usize, self.bytes_on(bytes, stride, mask));
        let inputs = [lowest(first, stride, WORDS).into(), Arg::Masked(mask, Off::Zero)];
        let mut sections = self.wide(EVEX_Vmovdqu8_zmm_k1z_zmmm512, &inputs);
        if stride != 4 {
            let pick = |word| Some((0, ranked(word / 4, stride, 4) * step + word % 4));
            sections = self.assembled(&[sections.into()], pick);
        }
        let order = self.lanes(1, |position| match (position / 4 % 4, position % 4) {
            (lane, byte) if byte < bytes => (ranked(lane, stride, 4) * step + byte) as u64,
            _ => ZERO_BYTE,
        });
        self.wide(VEX_Vpshufb_ymm_ymm_ymmm256, &[sections.into(), order])
    }

    /// The reverse of [`Self::load_bytes`]: the lanes' bytes as they lie in memory, among zeros.
    fn packed(&mut self, lanes: Reg, bytes: usize, stride: i32) -> Reg {
        let step = stride.unsigned_abs() as usize;
        let order = self.lanes(1, |position| match (position % 16 / step, position % 16 % step) {
            (rank @ ..4, byte) if byte < bytes => (4 * ranked(rank, stride, 4) + byte) as u64,
            _ => ZERO_BYTE,
        });
        let sections = self.wide(VEX_Vpshufb_ymm_ymm_ymmm256, &[lanes.into(), order]);
        if stride == 4 {
            return sections;
        }
        // If any words are left over, the last one of each section is zero.
        self.assembled(&[sections.into()], |word| match word / step {
            rank @ ..4 => Some((0, 4 * ranked(rank, stride, 4) + word % step)),
            _ => Some((0, WORDS - 1)),
        })
    }

    /// A mask of the bytes that the lanes have in memory, from the lowest on.
    fn bytes_on(&mut self, bytes: usize, stride: i32, mask: Option<Reg>) -> Reg {
        let step = stride.unsigned_abs() as usize;
        let Some(mask) = mask else {
            return self.constant_mask(bits(|it| it < 15 * step + bytes && it % step < bytes));
        };
        let on = self.as_vector(mask, 4);
        let packed = self.packed(on, bytes, stride);
        self.make(EVEX_Vpmovb2m_kr_zmm, Size::Mask, &[packed.into()])
    }
}
