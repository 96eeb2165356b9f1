//! Conversions whose result is a vector or a scalar float.

use super::Selector;
use crate::ir::Value;
use crate::x86::machine::{Arg, Reg, Size};
use iced_x86::Code::{self, *};
use omp_ir::{Convert, Type};

/// The instruction for lanes of these widths. The builder expands those that AVX2 lacks.
fn instruction(op: Convert, from: u32, to: u32) -> Code {
    use Convert::*;
    match (op, from, to) {
        (ZeroExtend, ..) => VEX_Vpmovzxdq_ymm_xmmm128,
        (SignExtend, ..) => VEX_Vpmovsxdq_ymm_xmmm128,
        (FloatToFloat, 32, _) => VEX_Vcvtps2pd_ymm_xmmm128,
        (FloatToFloat, ..) => VEX_Vcvtpd2ps_xmm_ymmm256,
        (SignedToFloat, 32, 32) => VEX_Vcvtdq2ps_ymm_ymmm256,
        (SignedToFloat, 32, _) => VEX_Vcvtdq2pd_ymm_xmmm128,
        (SignedToFloat, _, 32) => EVEX_Vcvtqq2ps_ymm_k1z_zmmm512b64_er,
        (SignedToFloat, ..) => EVEX_Vcvtqq2pd_zmm_k1z_zmmm512b64_er,
        (UnsignedToFloat, 32, 32) => EVEX_Vcvtudq2ps_zmm_k1z_zmmm512b32_er,
        (UnsignedToFloat, 32, _) => EVEX_Vcvtudq2pd_zmm_k1z_ymmm256b32_er,
        (UnsignedToFloat, _, 32) => EVEX_Vcvtuqq2ps_ymm_k1z_zmmm512b64_er,
        (UnsignedToFloat, ..) => EVEX_Vcvtuqq2pd_zmm_k1z_zmmm512b64_er,
        (FloatToSigned, 32, 32) => VEX_Vcvttps2dq_ymm_ymmm256,
        (FloatToSigned, 32, _) => EVEX_Vcvttps2qq_zmm_k1z_ymmm256b32_sae,
        (FloatToSigned, _, 32) => VEX_Vcvttpd2dq_xmm_ymmm256,
        (FloatToSigned, ..) => EVEX_Vcvttpd2qq_zmm_k1z_zmmm512b64_sae,
        (FloatToUnsigned, 32, 32) => EVEX_Vcvttps2udq_zmm_k1z_zmmm512b32_sae,
        (FloatToUnsigned, 32, _) => EVEX_Vcvttps2uqq_zmm_k1z_ymmm256b32_sae,
        (FloatToUnsigned, _, 32) => EVEX_Vcvttpd2udq_ymm_k1z_zmmm512b64_sae,
        (FloatToUnsigned, ..) => EVEX_Vcvttpd2uqq_zmm_k1z_zmmm512b64_sae,
        (Bitcast | Truncate, ..) => unreachable!("{op:?} only moves bits"),
        (FloatToHalf | HalfToFloat, ..) => unreachable!("{op:?} takes several instructions"),
    }
}

impl Selector<'_> {
    pub fn convert(&mut self, op: Convert, a: Value, to: Type, part: usize) -> Reg {
        let (from, to) = (u32::from(self.function.ty(a).bits), to.bits());
        let input = match op {
            Convert::Bitcast => return self.reg(a, part),
            Convert::Truncate => return self.truncated(a, part),
            Convert::FloatToHalf => return self.halves_of(a, part),
            Convert::HalfToFloat => return self.floats_of_halves(a, part),
            _ if from == to => self.operand(a, part),
            _ if from < to => self.half_of(a, part),
            _ => {
                let halves = [0, 1].map(|half| {
                    let inputs = [self.operand(a, 2 * part + half)];
                    self.make(instruction(op, from, to), Size::Half, &inputs)
                });
                return self.joined(halves);
            }
        };
        self.wide(instruction(op, from, to), &[input])
    }

    /// The 16-bit float nearest to each lane, extended with zeros.
    pub fn halves_of(&mut self, a: Value, part: usize) -> Reg {
        const TO_NEAREST: u8 = 0;
        let inputs = [self.reg(a, part).into(), Arg::byte(TO_NEAREST)];
        let packed = self.make(VEX_Vcvtps2ph_xmmm128_ymm_imm8, Size::Half, &inputs);
        self.wide(VEX_Vpmovzxwd_ymm_xmmm128, &[packed.into()])
    }

    /// The 16-bit float in the low bits of each lane. `a` may be a scalar.
    fn floats_of_halves(&mut self, a: Value, part: usize) -> Reg {
        let lanes =
            if self.function.ty(a).is_vector() { self.reg(a, part) } else { self.broadcast(a) };
        let packed = if self.is_avx512() {
            self.make(EVEX_Vpmovdw_ymmm256_k1z_zmm, Size::Half, &[lanes.into()])
        } else {
            // Packing saturates, so the high bits must go first.
            let inputs = [lanes.into(), self.zero().into(), Arg::byte(0b1010_1010)];
            let low = self.wide(VEX_Vpblendw_ymm_ymm_ymmm256_imm8, &inputs);
            let twice = self.wide(VEX_Vpackusdw_ymm_ymm_ymmm256, &[low.into(), low.into()]);
            self.wide(VEX_Vpermpd_ymm_ymmm256_imm8, &[twice.into(), Arg::byte(0b10_00)]).xmm()
        };
        self.wide(VEX_Vcvtph2ps_ymm_xmmm128, &[packed.into()])
    }

    fn truncated(&mut self, a: Value, part: usize) -> Reg {
        let [low, high] = [self.reg(a, 2 * part).into(), self.operand(a, 2 * part + 1)];
        if self.is_avx512() {
            return self.assembled(&[low, high], |word| Some((word / 8, word % 8 * 2)));
        }
        let inputs = [low, high, Arg::byte(0b10_00_10_00)];
        let mixed = self.wide(VEX_Vshufps_ymm_ymm_ymmm256_imm8, &inputs);
        self.wide(VEX_Vpermpd_ymm_ymmm256_imm8, &[mixed.into(), Arg::byte(0b11_01_10_00)])
    }

    pub fn float_from(&mut self, op: Convert, a: Value, result: Value) -> Reg {
        match op {
            Convert::Bitcast => return self.broadcast(a),
            Convert::HalfToFloat => return self.floats_of_halves(a, 0),
            _ => {}
        }
        let input = self.reg(a, 0);
        let low = match (self.function.element(a), self.function.element(result)) {
            (Type::F32, _) => {
                return self.wide(VEX_Vcvtps2pd_ymm_xmmm128, &[input.sized(Size::Half).into()]);
            }
            (Type::F64, _) => self.make(VEX_Vcvtpd2ps_xmm_ymmm256, Size::Half, &[input.into()]),
            (_, to) => {
                let codes = match to {
                    Type::F32 => [VEX_Vcvtsi2ss_xmm_xmm_rm32, VEX_Vcvtsi2ss_xmm_xmm_rm64],
                    _ => [VEX_Vcvtsi2sd_xmm_xmm_rm32, VEX_Vcvtsi2sd_xmm_xmm_rm64],
                };
                let rest = self.zero().xmm();
                self.make(self.by_width(a, codes), Size::Xmm, &[rest.into(), input.into()])
            }
        };
        self.repeated(result, low)
    }
}
