//! Sums across the lanes of a vector of integers.

use super::Selector;
use crate::ir::Value;
use crate::x86::machine::{Arg, Reg, Size};
use iced_x86::Code::*;
use regalloc2::VReg;

/// Makes `vperm2i128` put the low half in the high one, above zeros.
const LOW_HALF_UP: u8 = 0x08;
/// Makes it put the high half in both.
const HIGH_HALF_TWICE: u8 = 0x11;

impl Selector<'_> {
    /// Sums within each register, and then across the parts.
    pub fn prefix_sum(&mut self, terms: Value) -> Vec<VReg> {
        let ty = self.function.ty(terms);
        let add = self.by_width(terms, [VEX_Vpaddd_ymm_ymm_ymmm256, VEX_Vpaddq_ymm_ymm_ymmm256]);
        let (words, mut earlier) = (ty.bits / 32, None);
        self.each_part(ty, |this, part| {
            let mut sums = this.reg(terms, part);
            let distances = std::iter::successors(Some(words), |it| Some(2 * it));
            let lanes = this.machine.instructions.lanes();
            for distance in distances.take_while(|&it| it < lanes) {
                let lower = this.lower_sums(sums, words, distance);
                sums = this.wide(add, &[sums.into(), lower.into()]);
            }
            if let Some(earlier) = earlier {
                let carry = this.last_in_all(earlier, words);
                sums = this.wide(add, &[sums.into(), carry.into()]);
            }
            earlier = Some(sums);
            sums.id
        })
    }

    /// What each lane adds in the step that reaches back `distance` 32-bit words. A lane has `words`.
    fn lower_sums(&mut self, sums: Reg, words: u8, distance: u8) -> Reg {
        if self.is_avx512() {
            let inputs = [sums.into(), self.zero().into(), Arg::byte(16 - distance)];
            self.wide(EVEX_Valignd_zmm_k1z_zmm_zmmm512b32_imm8, &inputs)
        } else if distance < 4 {
            self.wide(VEX_Vpslldq_ymm_ymm_imm8, &[sums.into(), Arg::byte(4 * distance)])
        } else {
            self.lasts_of_halves(sums, words, LOW_HALF_UP)
        }
    }

    fn last_in_all(&mut self, sums: Reg, words: u8) -> Reg {
        if self.is_avx512() {
            let words = usize::from(words);
            self.assembled(&[sums.into()], |word| Some((0, 16 - words + word % words)))
        } else {
            self.lasts_of_halves(sums, words, HIGH_HALF_TWICE)
        }
    }

    /// Fills each half with its last lane, and then moves the halves.
    fn lasts_of_halves(&mut self, sums: Reg, words: u8, halves: u8) -> Reg {
        let last = if words == 1 { 0b11_11_11_11 } else { 0b11_10_11_10 };
        let each = self.wide(VEX_Vpshufd_ymm_ymmm256_imm8, &[sums.into(), Arg::byte(last)]);
        self.wide(
            VEX_Vperm2i128_ymm_ymm_ymmm256_imm8,
            &[each.into(), each.into(), Arg::byte(halves)],
        )
    }

    pub fn last_lane(&mut self, vector: Value) -> Reg {
        // A run puts its scalar instructions before those that make the vector.
        self.end_run();
        let ty = self.function.ty(vector);
        let whole = self.reg(vector, self.parts(ty) - 1);
        let top = self.section(whole, self.sections() - 1).into();
        match ty.bits {
            32 => self.make(VEX_Vpextrd_rm32_xmm_imm8, Size::Dword, &[top, Arg::byte(3)]),
            _ => self.make(VEX_Vpextrq_rm64_xmm_imm8, Size::Qword, &[top, Arg::byte(1)]),
        }
    }
}
