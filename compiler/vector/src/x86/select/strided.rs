//! Loads and stores of the fields of neighbouring structs, by plain accesses and shuffles.
//!
//! A load stays between the first byte of its first lane and the last byte of its last. A store
//! touches only its own bytes. AVX-512 has better ways for most strides; see `permutes`.

use super::Selector;
use crate::x86::machine::{Arg, Memory, Reg, Size};
use iced_x86::Code::{self, *};

/// Makes `vpshufb` write a zero.
pub const ZERO_BYTE: u64 = 0x80;
/// The halves that `vperm2f128` takes: both low ones, or both high ones.
const HALVES: [u8; 2] = [0x20, 0x31];

/// Where a register is loaded from, in elements, and the position that each wanted element gets.
struct Blend {
    starts: Vec<usize>,
    /// For each wanted element, in the order of their addresses: its load, and its position there.
    picks: Vec<(usize, usize)>,
}

impl Blend {
    /// Chooses few loads in which `count` elements, `stride` apart, all get different positions.
    fn new(count: usize, stride: usize) -> Self {
        let one_each = || Self {
            starts: (0..count).map(|it| it * (stride - 1)).collect(),
            picks: (0..count).map(|it| (it, it)).collect(),
        };
        Self::greedy(count, stride)
            .filter(|it| it.starts.len() < count - 1)
            .unwrap_or_else(one_each)
    }

    fn greedy(count: usize, stride: usize) -> Option<Self> {
        let (mut starts, mut picks) = (Vec::new(), vec![None::<(usize, usize)>; count]);
        let last_start = (count - 1) * (stride - 1);
        // The last element and the first have one possible load each.
        for wanted in [count - 1].into_iter().chain(0..count - 1) {
            if picks[wanted].is_some() {
                continue;
            }
            let served = |start: usize| -> Vec<_> {
                let is_free = |position| !picks.iter().flatten().any(|pick| pick.1 == position);
                let open = (0..count).filter(|&it| picks[it].is_none());
                let placed = open.filter_map(|it| Some((it, (it * stride).checked_sub(start)?)));
                placed.filter(|&(_, position)| position < count && is_free(position)).collect()
            };
            let possible =
                (wanted * stride).saturating_sub(count - 1)..=last_start.min(wanted * stride);
            let options = possible.map(|start| (start, served(start)));
            let (start, served) = options
                .filter(|it| it.1.iter().any(|it| it.0 == wanted))
                .max_by_key(|it| it.1.len())?;
            served
                .into_iter()
                .for_each(|(it, position)| picks[it] = Some((starts.len(), position)));
            starts.push(start);
        }
        Some(Self { starts, picks: picks.into_iter().collect::<Option<_>>()? })
    }
}

impl Selector<'_> {
    pub fn load_strided(&mut self, first: Memory, bytes: u8, stride: i32) -> Reg {
        if bytes < 4 || stride % i32::from(bytes) != 0 {
            return self.load_narrow(first, bytes.into(), stride as usize);
        }
        let (bytes, count) = (i32::from(bytes), self.register_bytes() / usize::from(bytes));
        let lowest = first.plus(stride.min(0) * (count as i32 - 1));
        let Blend { starts, mut picks } =
            Blend::new(count, (stride / bytes).unsigned_abs() as usize);
        let (at, words) = (|start: usize| Arg::from(lowest.plus(start as i32 * bytes)), 8 / count);
        let loaded = self.wide(VEX_Vmovups_ymm_ymmm256, &[at(starts[0])]);
        let blended = starts.iter().enumerate().skip(1).fold(loaded, |so_far, (load, &start)| {
            let taken = picks
                .iter()
                .filter(|pick| pick.0 == load)
                .map(|pick| ((1 << words) - 1) << (words * pick.1));
            self.wide(
                VEX_Vblendps_ymm_ymm_ymmm256_imm8,
                &[so_far.into(), at(start), Arg::byte(taken.sum())],
            )
        });
        if stride < 0 {
            picks.reverse();
        }
        self.permuted(blended, &picks.iter().map(|pick| pick.1).collect::<Vec<_>>())
    }

    /// The lanes of `vector` at these positions.
    fn permuted(&mut self, vector: Reg, positions: &[usize]) -> Reg {
        if positions.is_sorted() {
            return vector;
        }
        if positions.len() == 4 {
            let order = positions.iter().rfold(0, |order, &it| order << 2 | it as u8);
            return self.wide(VEX_Vpermpd_ymm_ymmm256_imm8, &[vector.into(), Arg::byte(order)]);
        }
        let order = self.lanes(4, |lane| positions[lane] as u64);
        let order = self.wide(VEX_Vmovups_ymm_ymmm256, &[order]);
        self.wide(VEX_Vpermps_ymm_ymm_ymmm256, &[order.into(), vector.into()])
    }

    /// Loads four lanes into each half of a register, and moves their bytes into place.
    fn load_narrow(&mut self, first: Memory, bytes: usize, stride: usize) -> Reg {
        let span = 7 * stride + bytes;
        let (code, size) =
            if span >= 16 { (VEX_Vmovups_xmm_xmmm128, 16) } else { (VEX_Vmovq_xmm_xmmm64, 8) };
        let starts = [0, span - size];
        let halves =
            starts.map(|start| self.make(code, Size::Xmm, &[first.plus(start as i32).into()]));
        let order = self.lanes(1, |position| match (position / 4, position % 4) {
            (lane, byte) if byte < bytes => (lane * stride + byte - starts[lane / 4]) as u64,
            _ => ZERO_BYTE,
        });
        let both = self.joined(halves);
        self.wide(VEX_Vpshufb_ymm_ymm_ymmm256, &[both.into(), order])
    }

    /// Stores `fields`, which follow each other in each lane's struct.
    pub fn store_strided(&mut self, first: Memory, bytes: u8, stride: i32, fields: &[Reg]) {
        let bytes = i32::from(bytes);
        match *fields {
            [field] if stride == bytes => self.store_packed(first, bytes, field),
            [field] if stride == -bytes && bytes >= 4 => {
                let count = self.register_bytes() / bytes as usize;
                let reversed = self.permuted(field, &(0..count).rev().collect::<Vec<_>>());
                self.effect(
                    VEX_Vmovups_ymmm256_ymm,
                    &[first.plus(stride * (count as i32 - 1)).into(), reversed.into()],
                );
            }
            _ => self.store_structs(first, bytes, stride, fields),
        }
    }

    /// Stores each lane's fields in as few pieces as it can. It serves both sets.
    pub fn store_structs(
        &mut self,
        mut first: Memory,
        bytes: i32,
        stride: i32,
        mut fields: &[Reg],
    ) {
        while !fields.is_empty() {
            let count = 1 << fields.len().min(16 / bytes.max(4) as usize).ilog2();
            let (now, later) = fields.split_at(count);
            let rows = self.interleaved(now, bytes);
            self.store_rows(first, bytes * count as i32, stride, &rows);
            (first, fields) = (first.plus(bytes * count as i32), later);
        }
    }

    /// Transposes one, two or four fields within each section of their registers.
    pub fn interleaved(&mut self, fields: &[Reg], bytes: i32) -> Vec<Reg> {
        let zip = |this: &mut Self, codes: [Code; 2], pair: [Reg; 2]| {
            codes.map(|it| this.wide(it, &pair.map(Arg::Use)))
        };
        let singles = [VEX_Vunpcklps_ymm_ymm_ymmm256, VEX_Vunpckhps_ymm_ymm_ymmm256];
        let doubles = [VEX_Vunpcklpd_ymm_ymm_ymmm256, VEX_Vunpckhpd_ymm_ymm_ymmm256];
        match *fields {
            [a, b] => zip(self, if bytes == 4 { singles } else { doubles }, [a, b]).to_vec(),
            [a, b, c, d] => {
                let [front, back] = [[a, b], [c, d]].map(|pair| zip(self, singles, pair));
                [0, 1].map(|side| zip(self, doubles, [front[side], back[side]])).concat()
            }
            _ => fields.to_vec(),
        }
    }

    /// Stores structs of `size` bytes. The first sections of `rows` hold the first ones, in order, and
    /// so on.
    fn store_rows(&mut self, first: Memory, size: i32, stride: i32, rows: &[Reg]) {
        if let (true, &[a, b]) = (size == stride && !self.is_avx512(), rows) {
            for (half, order) in (0..).zip(HALVES) {
                let whole = self.wide(
                    VEX_Vperm2f128_ymm_ymm_ymmm256_imm8,
                    &[a.into(), b.into(), Arg::byte(order)],
                );
                self.effect(
                    VEX_Vmovups_ymmm256_ymm,
                    &[first.plus(half * self.register_bytes() as i32).into(), whole.into()],
                );
            }
            return;
        }
        let mut to = first;
        for section in 0..self.sections() {
            for &row in rows {
                let row = Arg::from(self.section(row, section));
                for position in 0..16 / size.max(4) as u8 {
                    let at = Arg::from(to);
                    match (size, position) {
                        (16, _) => self.effect(VEX_Vmovups_xmmm128_xmm, &[at, row]),
                        (8, 0) => self.effect(VEX_Vmovlps_m64_xmm, &[at, row]),
                        (8, _) => self.effect(VEX_Vmovhps_m64_xmm, &[at, row]),
                        (4, 0) => self.effect(VEX_Vmovss_m32_xmm, &[at, row]),
                        (4, _) => self
                            .effect(VEX_Vextractps_rm32_xmm_imm8, &[at, row, Arg::byte(position)]),
                        (1, _) => {}
                        _ => self.effect(
                            VEX_Vpextrw_r32m16_xmm_imm8,
                            &[at, row, Arg::byte(2 * position)],
                        ),
                    }
                    if size % 2 == 1 {
                        let last = [
                            to.plus(size - 1).into(),
                            row,
                            Arg::byte(4 * position + size as u8 - 1),
                        ];
                        self.effect(VEX_Vpextrb_r32m8_xmm_imm8, &last);
                    }
                    to = to.plus(stride);
                }
            }
        }
    }

    /// Stores the low one, two or three bytes of each lane, with no gaps.
    fn store_packed(&mut self, first: Memory, bytes: i32, field: Reg) {
        let size = bytes as usize;
        let order =
            self.lanes(1, |position| (position % 16 / size * 4 + position % 16 % size) as u64 % 16);
        let packed = self.wide(VEX_Vpshufb_ymm_ymm_ymmm256, &[field.into(), order]);
        for half in 0..2 {
            let (to, half) =
                (first.plus(4 * bytes * half as i32), Arg::from(self.half(packed, half)));
            self.effect(
                if bytes == 1 { VEX_Vmovss_m32_xmm } else { VEX_Vmovlps_m64_xmm },
                &[to.into(), half],
            );
            if bytes == 3 {
                self.effect(VEX_Vextractps_rm32_xmm_imm8, &[to.plus(8).into(), half, Arg::byte(2)]);
            }
        }
    }
}
