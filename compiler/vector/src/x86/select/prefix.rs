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
    /// Sums within each half of a register, then across the halves, and then across the parts.
    pub fn prefix_sum(&mut self, terms: Value) -> Vec<VReg> {
        let ty = self.function.ty(terms);
        let add = self.by_width(terms, [VEX_Vpaddd_ymm_ymm_ymmm256, VEX_Vpaddq_ymm_ymm_ymmm256]);
        let (shifts, last_of_half): (&[u8], _) =
            if ty.bits == 32 { (&[4, 8], 0b11_11_11_11) } else { (&[8], 0b11_10_11_10) };
        let mut earlier: Option<Reg> = None;
        self.each_part(ty, |this, part| {
            let mut sums = this.reg(terms, part);
            for &bytes in shifts {
                let moved = this.wide(VEX_Vpslldq_ymm_ymm_imm8, &[sums.into(), Arg::byte(bytes)]);
                sums = this.wide(add, &[sums.into(), moved.into()]);
            }
            let lasts = |this: &mut Self, of: Reg, halves: u8| {
                let each =
                    this.wide(VEX_Vpshufd_ymm_ymmm256_imm8, &[of.into(), Arg::byte(last_of_half)]);
                let inputs = [each.into(), each.into(), Arg::byte(halves)];
                this.wide(VEX_Vperm2i128_ymm_ymm_ymmm256_imm8, &inputs)
            };
            let low = lasts(this, sums, LOW_HALF_UP);
            sums = this.wide(add, &[sums.into(), low.into()]);
            if let Some(earlier) = earlier {
                let carry = lasts(this, earlier, HIGH_HALF_TWICE);
                sums = this.wide(add, &[sums.into(), carry.into()]);
            }
            earlier = Some(sums);
            sums.id
        })
    }

    pub fn last_lane(&mut self, vector: Value) -> Reg {
        // A run puts its scalar instructions before those that make the vector.
        self.end_run();
        let ty = self.function.ty(vector);
        let whole = self.reg(vector, self.parts(ty) - 1);
        let half = self.half(whole, 1).into();
        match ty.bits {
            32 => self.make(VEX_Vpextrd_rm32_xmm_imm8, Size::Dword, &[half, Arg::byte(3)]),
            _ => self.make(VEX_Vpextrq_rm64_xmm_imm8, Size::Qword, &[half, Arg::byte(1)]),
        }
    }
}
