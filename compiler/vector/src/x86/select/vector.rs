//! Arithmetic on one part of a vector, or on a scalar float. In AVX2, a mask is a vector whose lanes
//! are all ones or zeros.

use super::Selector;
use crate::ir::{Op, Special, Value};
use crate::x86::evex;
use crate::x86::machine::{Arg, Reg, Size};
use iced_x86::Code::{self, *};
use omp_ir::{Binary, Compare, Convert, Type, Unary};

/// Picks the odd 32-bit lanes.
const ODD_LANES: u8 = 0xaa;
/// Keeps a rounding from raising the inexact flag.
const QUIET: u8 = 8;

/// The immediate that compares `a, b`, and the one that does the same to `b, a`.
pub fn predicates(op: Compare) -> [u8; 2] {
    match op {
        Compare::Eq | Compare::FEq => [0x00; 2],
        Compare::Ne | Compare::FNe => [0x04; 2],
        Compare::LtS | Compare::LtU => [0x01, 0x06],
        Compare::LeS | Compare::LeU => [0x02, 0x05],
        Compare::FLt => [0x11, 0x1e],
        Compare::FLe => [0x12, 0x1d],
    }
}

impl Selector<'_> {
    /// The first if `value` has 32-bit lanes, and the second if it has 64-bit ones.
    pub fn by_width(&self, value: Value, codes: [Code; 2]) -> Code {
        match self.function.ty(value).bits {
            64 if self.is_avx512() => evex::for_wide_lanes(codes[1]),
            64 => codes[1],
            _ => codes[0],
        }
    }

    pub fn vector(&mut self, value: Value, part: usize) -> Reg {
        match self.function.op(value) {
            _ if self.is_avx512() && self.function.element(value) == Type::Bool => {
                self.mask(value, part)
            }
            Op::Load(access) => self.load(access, self.function.ty(value), part),
            Op::Unary(op, a) => self.unary(op, a, part),
            Op::Binary(op, a, b) => self.binary(op, [a, b], part),
            Op::Special(op, a, b) => {
                let codes = match op {
                    Special::AndNot => [VEX_Vandnps_ymm_ymm_ymmm256; 2],
                    Special::MinS => {
                        [VEX_Vpminsd_ymm_ymm_ymmm256, EVEX_Vpminsq_zmm_k1z_zmm_zmmm512b64]
                    }
                    Special::MaxS => {
                        [VEX_Vpmaxsd_ymm_ymm_ymmm256, EVEX_Vpmaxsq_zmm_k1z_zmm_zmmm512b64]
                    }
                    Special::MinU => {
                        [VEX_Vpminud_ymm_ymm_ymmm256, EVEX_Vpminuq_zmm_k1z_zmm_zmmm512b64]
                    }
                    Special::MaxU => {
                        [VEX_Vpmaxud_ymm_ymm_ymmm256, EVEX_Vpmaxuq_zmm_k1z_zmm_zmmm512b64]
                    }
                    Special::Lesser => [VEX_Vminps_ymm_ymm_ymmm256, VEX_Vminpd_ymm_ymm_ymmm256],
                    Special::Greater => [VEX_Vmaxps_ymm_ymm_ymmm256, VEX_Vmaxpd_ymm_ymm_ymmm256],
                    Special::MulHalves => [VEX_Vpmuludq_ymm_ymm_ymmm256; 2],
                };
                let commutes = !matches!(op, Special::AndNot | Special::Lesser | Special::Greater);
                self.pair(self.by_width(a, codes), self.ordered([a, b], commutes), part, &[])
            }
            Op::Compare(op, a, b) => self.comparison(op, [a, b], part),
            Op::MulAdd(a, b, c) => self.mul_add([a, b], c, part),
            Op::Select(condition, a, b) => self.blend(condition, [a, b], part),
            Op::Resize(mask) if self.function.ty(mask).bits == 32 => {
                self.convert(Convert::SignExtend, mask, Type::I64, part)
            }
            Op::Resize(mask) => self.convert(Convert::Truncate, mask, Type::I32, part),
            Op::Convert(op, a) if self.function.ty(a).is_vector() => {
                self.convert(op, a, self.function.element(value), part)
            }
            Op::Convert(op, a) => self.float_from(op, a, value),
            op => unreachable!("{op:?} is not an operation on vectors"),
        }
    }

    /// Puts the operand that is best read from memory last, if they may change places.
    pub fn ordered(&self, [a, b]: [Value; 2], commutes: bool) -> [Value; 2] {
        // An older value is the more likely to be spilled.
        let rank = |it: Value| (!self.has_home(it), std::cmp::Reverse(it.index()));
        if commutes && rank(a) > rank(b) { [b, a] } else { [a, b] }
    }

    fn pair(&mut self, code: Code, [a, b]: [Value; 2], part: usize, more: &[Arg]) -> Reg {
        let inputs = [self.reg(a, part).into(), self.operand(b, part)];
        self.wide(code, &[&inputs[..], more].concat())
    }

    fn unary(&mut self, op: Unary, a: Value, part: usize) -> Reg {
        let bits = self.function.ty(a).bits;
        let (sign, round) =
            (1 << (bits - 1), [VEX_Vroundps_ymm_ymmm256_imm8, VEX_Vroundpd_ymm_ymmm256_imm8]);
        let (code, pattern) = match op {
            Unary::Not => (VEX_Vxorps_ymm_ymm_ymmm256, u64::MAX),
            Unary::FNeg => (VEX_Vxorps_ymm_ymm_ymmm256, sign),
            Unary::FAbs => (VEX_Vandps_ymm_ymm_ymmm256, !sign),
            Unary::Sqrt => {
                let inputs = [self.operand(a, part)];
                return self.wide(
                    self.by_width(a, [VEX_Vsqrtps_ymm_ymmm256, VEX_Vsqrtpd_ymm_ymmm256]),
                    &inputs,
                );
            }
            _ => {
                let modes = [Unary::RoundEven, Unary::Floor, Unary::Ceil, Unary::Trunc];
                let mode =
                    modes.iter().position(|&it| it == op).expect("the builder expands the rest");
                let inputs = [self.operand(a, part), Arg::byte(QUIET | mode as u8)];
                return self.wide(self.by_width(a, round), &inputs);
            }
        };
        let inputs = [self.reg(a, part).into(), self.in_each_lane(usize::from(bits / 8), pattern)];
        self.wide(self.by_width(a, [code; 2]), &inputs)
    }

    fn binary(&mut self, op: Binary, [a, b]: [Value; 2], part: usize) -> Reg {
        use Binary::*;
        if let (Shl | ShrU | ShrS, Some(count)) = (op, self.function.constant(b)) {
            let codes = match op {
                Shl => [VEX_Vpslld_ymm_ymm_imm8, VEX_Vpsllq_ymm_ymm_imm8],
                ShrU => [VEX_Vpsrld_ymm_ymm_imm8, VEX_Vpsrlq_ymm_ymm_imm8],
                _ => [VEX_Vpsrad_ymm_ymm_imm8, EVEX_Vpsraq_zmm_k1z_zmmm512b64_imm8],
            };
            let inputs = [self.reg(a, part).into(), Arg::byte(count.bits as u8)];
            return self.wide(self.by_width(a, codes), &inputs);
        }
        let codes = match op {
            MulHighU => return self.high_product([a, b], part),
            Add => [VEX_Vpaddd_ymm_ymm_ymmm256, VEX_Vpaddq_ymm_ymm_ymmm256],
            Sub => [VEX_Vpsubd_ymm_ymm_ymmm256, VEX_Vpsubq_ymm_ymm_ymmm256],
            Mul => [VEX_Vpmulld_ymm_ymm_ymmm256, EVEX_Vpmullq_zmm_k1z_zmm_zmmm512b64],
            And => [VEX_Vpand_ymm_ymm_ymmm256; 2],
            Or => [VEX_Vpor_ymm_ymm_ymmm256; 2],
            Xor => [VEX_Vpxor_ymm_ymm_ymmm256; 2],
            Shl => [VEX_Vpsllvd_ymm_ymm_ymmm256, VEX_Vpsllvq_ymm_ymm_ymmm256],
            ShrU => [VEX_Vpsrlvd_ymm_ymm_ymmm256, VEX_Vpsrlvq_ymm_ymm_ymmm256],
            ShrS => [VEX_Vpsravd_ymm_ymm_ymmm256, EVEX_Vpsravq_zmm_k1z_zmm_zmmm512b64],
            FAdd => [VEX_Vaddps_ymm_ymm_ymmm256, VEX_Vaddpd_ymm_ymm_ymmm256],
            FSub => [VEX_Vsubps_ymm_ymm_ymmm256, VEX_Vsubpd_ymm_ymm_ymmm256],
            FMul => [VEX_Vmulps_ymm_ymm_ymmm256, VEX_Vmulpd_ymm_ymm_ymmm256],
            FDiv => [VEX_Vdivps_ymm_ymm_ymmm256, VEX_Vdivpd_ymm_ymm_ymmm256],
            _ => unreachable!("the builder expands {op:?}"),
        };
        let commutes = matches!(op, Add | Mul | And | Or | Xor | FAdd | FMul);
        self.pair(self.by_width(a, codes), self.ordered([a, b], commutes), part, &[])
    }

    /// Multiplies the even lanes and the odd ones to 64 bits each, and takes the high halves.
    fn high_product(&mut self, factors: [Value; 2], part: usize) -> Reg {
        let even = factors.map(|it| self.reg(it, part));
        let down = |this: &mut Self, it: Reg| {
            this.wide(VEX_Vpsrlq_ymm_ymm_imm8, &[it.into(), Arg::byte(32)])
        };
        let odd = [0, 1].map(|side| match self.function.op(factors[side]) {
            Op::Constant(_) | Op::Splat(_) => even[side],
            _ => down(self, even[side]),
        });
        let [even, odd] =
            [even, odd].map(|it| self.wide(VEX_Vpmuludq_ymm_ymm_ymmm256, &it.map(Arg::Use)));
        if self.is_avx512() {
            return self.assembled(&[even.into(), odd.into()], |word| Some((word % 2, word | 1)));
        }
        let even = down(self, even);
        self.wide(
            VEX_Vpblendd_ymm_ymm_ymmm256_imm8,
            &[even.into(), odd.into(), Arg::byte(ODD_LANES)],
        )
    }

    fn comparison(&mut self, op: Compare, [a, b]: [Value; 2], part: usize) -> Reg {
        let predicates = match op {
            Compare::Eq => {
                let code =
                    self.by_width(a, [VEX_Vpcmpeqd_ymm_ymm_ymmm256, VEX_Vpcmpeqq_ymm_ymm_ymmm256]);
                return self.pair(code, self.ordered([a, b], true), part, &[]);
            }
            Compare::LtS => {
                let code =
                    self.by_width(a, [VEX_Vpcmpgtd_ymm_ymm_ymmm256, VEX_Vpcmpgtq_ymm_ymm_ymmm256]);
                return self.pair(code, [b, a], part, &[]);
            }
            Compare::FEq | Compare::FNe | Compare::FLt | Compare::FLe => predicates(op),
            _ => unreachable!("the builder expands {op:?}"),
        };
        let (code, operands) = (
            self.by_width(a, [VEX_Vcmpps_ymm_ymm_ymmm256_imm8, VEX_Vcmppd_ymm_ymm_ymmm256_imm8]),
            self.ordered([a, b], true),
        );
        self.pair(code, operands, part, &[Arg::byte(predicates[usize::from(operands[0] != a)])])
    }

    /// The instruction overwrites one operand, which is best one that has no later use.
    fn mul_add(&mut self, [a, b]: [Value; 2], c: Value, part: usize) -> Reg {
        let is_spare = |it: Value| {
            self.uses[it.index()] == 1
                && self.homes[it.index()].len() == self.parts(self.function.ty(it))
        };
        let (codes, [first, second, third]) = if is_spare(c) {
            let [a, b] = self.ordered([a, b], true);
            ([VEX_Vfmadd231ps_ymm_ymm_ymmm256, VEX_Vfmadd231pd_ymm_ymm_ymmm256], [c, a, b])
        } else {
            let order = if is_spare(b) || !self.has_home(b) { [b, a, c] } else { [a, b, c] };
            ([VEX_Vfmadd213ps_ymm_ymm_ymmm256, VEX_Vfmadd213pd_ymm_ymm_ymmm256], order)
        };
        let (first, inputs) =
            (self.reg(first, part), [self.reg(second, part).into(), self.operand(third, part)]);
        self.update(self.by_width(a, codes), first, &inputs)
    }

    fn blend(&mut self, condition: Value, [a, b]: [Value; 2], part: usize) -> Reg {
        let mask = match self.function.ty(condition).is_vector() {
            true => self.reg(condition, part),
            false => self.broadcast(condition),
        };
        if self.is_avx512() {
            return self.blend_by_mask(mask, [a, b], part);
        }
        let (code, inputs) = match [a, b].map(|it| self.function.op(it) == Op::Constant(0)) {
            [_, true] => (VEX_Vandps_ymm_ymm_ymmm256, vec![mask.into(), self.operand(a, part)]),
            [true, _] => (VEX_Vandnps_ymm_ymm_ymmm256, vec![mask.into(), self.operand(b, part)]),
            _ => (
                VEX_Vblendvps_ymm_ymm_ymmm256_ymm,
                vec![self.reg(b, part).into(), self.operand(a, part), mask.into()],
            ),
        };
        self.wide(code, &inputs)
    }

    /// A scalar in all lanes of a register. A mask serves for both lane widths.
    pub fn broadcast(&mut self, scalar: Value) -> Reg {
        let ty = self.function.ty(scalar);
        let from = match self.function.op(scalar) {
            Op::Load(access) if !self.has_home(scalar) => return self.load(access, ty, 0),
            Op::Compare(_, a, _) if self.function.element(a).is_float() => {
                let mask = self.vector(scalar, 0);
                let is_short = self.is_avx512() && self.function.element(a) == Type::F64;
                return if is_short { self.joined_masks([mask; 2]) } else { mask };
            }
            _ if ty.element.is_float() => return self.reg(scalar, 0),
            _ if ty.element == Type::Bool => {
                let truth = self.reg(scalar, 0);
                self.update(Neg_rm32, truth, &[])
            }
            _ => self.reg(scalar, 0),
        };
        if self.is_avx512() {
            let (code, size) = match ty.element {
                Type::Bool => (VEX_Kmovw_kr_r32, Size::Mask),
                Type::I32 => (EVEX_Vpbroadcastd_zmm_k1z_r32, Size::Whole),
                _ => (EVEX_Vpbroadcastq_zmm_k1z_r64, Size::Whole),
            };
            return self.make(code, size, &[from.into()]);
        }
        let low = self.make(
            self.by_width(scalar, [VEX_Vmovd_xmm_rm32, VEX_Vmovq_xmm_rm64]),
            Size::Xmm,
            &[Arg::Spillable(from)],
        );
        self.repeated(scalar, low)
    }

    /// The first lane of `low`, which has the width of `model`, in all lanes.
    pub fn repeated(&mut self, model: Value, low: Reg) -> Reg {
        self.wide(
            self.by_width(model, [VEX_Vbroadcastss_ymm_xmm, VEX_Vbroadcastsd_ymm_xmm]),
            &[low.xmm().into()],
        )
    }
}
