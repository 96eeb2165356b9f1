//! Integers and conditions in general registers. An `I32` has its high half clear, and a `Bool` is
//! 0 or 1.

use super::Selector;
use crate::ir::{Address, Op, Value};
use crate::x86::machine::{Arg, Flags, Kind, Memory, RAX, RDX, Reg, Size};
use iced_x86::Code::{self, *};
use iced_x86::OpKind;
use omp_ir::{Binary, Compare, Convert, Type, Unary};
use std::cmp::Reverse;

/// The first for 32 bits, and the second for 64.
fn sized(size: Size, codes: [Code; 2]) -> Code {
    codes[usize::from(size == Size::Qword)]
}

fn immediate(size: Size, number: i32) -> Arg {
    Arg::Immediate(
        if size == Size::Qword { OpKind::Immediate32to64 } else { OpKind::Immediate32 },
        number.into(),
    )
}

impl Selector<'_> {
    pub fn scalar(&mut self, value: Value) -> Reg {
        let (ty, frame) = (
            self.function.ty(value),
            Memory { base: None, index: None, scale: 1, displacement: 0 },
        );
        let size = self.size(ty);
        match self.function.op(value) {
            Op::Frame => self.make(Lea_r64_m, size, &[frame.into()]),
            Op::Word(position) => {
                self.make(Mov_r64_rm64, size, &[frame.plus(8 * position as i32).into()])
            }
            Op::Load(access) => self.load_scalar(access),
            Op::Binary(op, a, b) => self.scalar_binary(op, size, a, b),
            Op::Select(condition, a, b) => {
                let [then, otherwise] = [a, b].map(|it| self.reg(it, 0).sized(Size::Qword));
                let flags = self.flags(condition);
                self.update(flags.conditional_move(), otherwise, &[Arg::Spillable(then)])
                    .sized(size)
            }
            _ if ty.element == Type::Bool => {
                let flags = self.flags(value);
                let byte = self.make(flags.set(), Size::Byte, &[]);
                self.make(Movzx_r32_rm8, size, &[byte.into()])
            }
            Op::Unary(Unary::Not, a) => {
                let a = self.reg(a, 0);
                self.update(sized(size, [Not_rm32, Not_rm64]), a, &[])
            }
            Op::Unary(Unary::CountOnes, a) => self.from(Popcnt_r32_rm32, size, a),
            Op::Unary(Unary::LeadingZeros, a) => self.from(Lzcnt_r32_rm32, size, a),
            Op::LowestBit(a) => self.from(Tzcnt_r64_rm64, size, a),
            Op::Convert(op, a) => self.integer_from(op, size, a),
            Op::Bits(mask) => self.bits(mask),
            Op::FetchAdd(address, a) => {
                self.end_run();
                let (memory, a, old) = (self.memory(address), self.reg(a, 0), self.fresh(size));
                let code = sized(size, [Xadd_rm32_r32, Xadd_rm64_r64]);
                self.push(Kind::Locked(code), vec![memory.into(), Arg::Update(a.id, old)]);
                old
            }
            Op::CompareExchange(address, expected, new) => {
                self.end_run();
                let ([expected, new], old) =
                    ([expected, new].map(|it| self.reg(it, 0)), self.fresh(size));
                let implied = [Arg::ImpliedUse(expected.id, RAX), Arg::ImpliedDef(old.id, RAX)];
                let args = [[self.memory(address).into(), new.into()], implied].concat();
                self.push(Kind::Locked(sized(size, [Cmpxchg_rm32_r32, Cmpxchg_rm64_r64])), args);
                old
            }
            op => unreachable!("{op:?} is not an operation on scalars"),
        }
    }

    pub fn add_in_place(&mut self, to: Address, term: Value) {
        self.end_run();
        let (to, size) = (self.memory(to).into(), self.size(self.function.ty(term)));
        if self.short_constant(term) == Some(1) {
            return self.effect(sized(size, [Inc_rm32, Inc_rm64]), &[to]);
        }
        let term = self.reg(term, 0).into();
        self.effect(sized(size, [Add_rm32_r32, Add_rm64_r64]), &[to, term]);
    }

    fn from(&mut self, code: Code, size: Size, a: Value) -> Reg {
        let a = self.operand(a, 0);
        self.make(code, size, &[a])
    }

    fn integer_from(&mut self, op: Convert, size: Size, a: Value) -> Reg {
        if op == Convert::FloatToHalf {
            let lanes = self.halves_of(a, 0);
            return self.make(VEX_Vmovd_rm32_xmm, size, &[lanes.xmm().into()]);
        }
        let (from, a) = (self.function.element(a), self.reg(a, 0));
        let (code, a) = match (op, from) {
            (Convert::ZeroExtend, _) => return a.sized(size),
            (Convert::SignExtend, _) => (Movsxd_r64_rm32, a),
            (Convert::Truncate, _) => (Mov_r32_rm32, a.sized(size)),
            (Convert::Bitcast, _) => {
                (sized(size, [VEX_Vmovd_rm32_xmm, VEX_Vmovq_rm64_xmm]), a.xmm())
            }
            (_, Type::F32) => {
                (sized(size, [VEX_Vcvttss2si_r32_xmmm32, VEX_Vcvttss2si_r64_xmmm32]), a.xmm())
            }
            _ => (sized(size, [VEX_Vcvttsd2si_r32_xmmm64, VEX_Vcvttsd2si_r64_xmmm64]), a.xmm()),
        };
        self.make(code, size, &[a.into()])
    }

    fn scalar_binary(&mut self, op: Binary, size: Size, a: Value, b: Value) -> Reg {
        use Binary::*;
        let (a, constant) = (self.reg(a, 0), self.short_constant(b));
        let pick = |codes| sized(size, codes);
        match (op, constant) {
            (Add, _) => {
                let index = constant.is_none().then(|| self.reg(b, 0).sized(Size::Qword));
                let sum = Memory {
                    base: Some(a.id),
                    index,
                    scale: 1,
                    displacement: constant.unwrap_or(0),
                };
                self.make(pick([Lea_r32_m, Lea_r64_m]), size, &[sum.into()])
            }
            (Mul, Some(number)) => {
                let code = pick([Imul_r32_rm32_imm32, Imul_r64_rm64_imm32]);
                self.make(code, size, &[Arg::Spillable(a), immediate(size, number)])
            }
            (And | Or | Xor, Some(number)) => {
                let codes = match op {
                    And => [And_rm32_imm32, And_rm64_imm32],
                    Or => [Or_rm32_imm32, Or_rm64_imm32],
                    _ => [Xor_rm32_imm32, Xor_rm64_imm32],
                };
                self.update(pick(codes), a, &[immediate(size, number)])
            }
            (Shl | ShrU | ShrS, _) => {
                let [fixed, variable] = match op {
                    Shl => [
                        [Shl_rm32_imm8, Shl_rm64_imm8],
                        [VEX_Shlx_r32_rm32_r32, VEX_Shlx_r64_rm64_r64],
                    ],
                    ShrU => [
                        [Shr_rm32_imm8, Shr_rm64_imm8],
                        [VEX_Shrx_r32_rm32_r32, VEX_Shrx_r64_rm64_r64],
                    ],
                    _ => [
                        [Sar_rm32_imm8, Sar_rm64_imm8],
                        [VEX_Sarx_r32_rm32_r32, VEX_Sarx_r64_rm64_r64],
                    ],
                };
                if let Some(count) = constant {
                    return self.update(pick(fixed), a, &[Arg::byte(count as u8)]);
                }
                let count = self.reg(b, 0);
                self.make(pick(variable), size, &[Arg::Spillable(a), count.into()])
            }
            (MulHighU, _) => {
                let inputs = [Arg::Again, self.reg(b, 0).into(), Arg::ImpliedUse(a.id, RDX)];
                self.make(pick([VEX_Mulx_r32_r32_rm32, VEX_Mulx_r64_r64_rm64]), size, &inputs)
            }
            (DivU, _) => {
                let (divisor, high) = (self.reg(b, 0), self.literal(0));
                let [quotient, rest] = [size; 2].map(|it| self.fresh(it));
                let inputs =
                    [divisor.into(), Arg::ImpliedUse(a.id, RAX), Arg::ImpliedUse(high.id, RDX)];
                let outputs = [Arg::ImpliedDef(quotient.id, RAX), Arg::ImpliedDef(rest.id, RDX)];
                self.effect(pick([Div_rm32, Div_rm64]), &[&inputs[..], &outputs].concat());
                quotient
            }
            _ => {
                let codes = match op {
                    Sub => [Sub_r32_rm32, Sub_r64_rm64],
                    Mul => [Imul_r32_rm32, Imul_r64_rm64],
                    And => [And_r32_rm32, And_r64_rm64],
                    Or => [Or_r32_rm32, Or_r64_rm64],
                    Xor => [Xor_r32_rm32, Xor_r64_rm64],
                    _ => unreachable!("{op:?} is not an operation on scalar integers"),
                };
                let b = self.operand(b, 0);
                self.update(pick(codes), a, &[b])
            }
        }
    }

    /// Sets the flags, and gives those that mean that `condition` holds.
    pub fn flags(&mut self, condition: Value) -> Flags {
        match self.function.op(condition) {
            Op::Unary(Unary::Not, opposite) => self.flags(opposite).opposite(),
            Op::Compare(op, a, b) if self.function.element(a).is_integer() => {
                self.compare(op, a, b)
            }
            Op::Compare(..) if self.is_avx512() => {
                let mask = self.mask(condition, 0);
                self.effect(VEX_Kortestw_kr_kr, &[mask.into(), Arg::Again]);
                Flags::NotEqual
            }
            Op::Any(mask) if self.is_avx512() => self.test_any(mask),
            Op::All(mask) if self.is_avx512() => self.test_all(mask),
            Op::Compare(..) => {
                let mask = self.vector(condition, 0);
                self.test(mask)
            }
            Op::Any(mask) => {
                let any =
                    self.folded(VEX_Vorps_ymm_ymm_ymmm256, mask, self.homes[mask.index()].len());
                self.test(any)
            }
            Op::All(mask) => {
                let all =
                    self.folded(VEX_Vandps_ymm_ymm_ymmm256, mask, self.homes[mask.index()].len());
                let bits = self.make(VEX_Vmovmskps_r32_ymm, Size::Dword, &[all.into()]);
                self.effect(Cmp_rm32_imm32, &[bits.into(), immediate(Size::Dword, 0xff)]);
                Flags::Equal
            }
            _ => {
                let truth = self.reg(condition, 0);
                self.effect(Test_rm32_r32, &[truth.into(), Arg::Again]);
                Flags::NotEqual
            }
        }
    }

    fn test(&mut self, mask: Reg) -> Flags {
        self.effect(VEX_Vtestps_ymm_ymmm256, &[mask.into(), Arg::Again]);
        Flags::NotEqual
    }

    /// A mask's first parts, combined into one.
    pub fn folded(&mut self, code: Code, mask: Value, parts: usize) -> Reg {
        self.end_run();
        let first = self.reg(mask, 0);
        (1..parts).fold(first, |so_far, part| {
            let next = self.operand(mask, part);
            self.make(code, first.size, &[so_far.into(), next])
        })
    }

    fn compare(&mut self, op: Compare, mut a: Value, mut b: Value) -> Flags {
        use Flags::*;
        // The second may stay in memory, and an older value is the more likely to be spilled.
        let rank = |it: Value| (self.function.constant(it).is_some(), Reverse(it.index()));
        let is_turned = rank(a) > rank(b);
        if is_turned {
            (a, b) = (b, a);
        }
        let a = self.reg(a, 0);
        let (codes, b) = match self.short_constant(b) {
            Some(number) => ([Cmp_rm32_imm32, Cmp_rm64_imm32], immediate(a.size, number)),
            None => ([Cmp_r32_rm32, Cmp_r64_rm64], self.operand(b, 0)),
        };
        self.effect(sized(a.size, codes), &[a.into(), b]);
        let both = match op {
            Compare::Eq => [Equal; 2],
            Compare::Ne => [NotEqual; 2],
            Compare::LtU => [Below, Above],
            Compare::LeU => [BelowOrEqual, AboveOrEqual],
            Compare::LtS => [Less, Greater],
            _ => [LessOrEqual, GreaterOrEqual],
        };
        both[usize::from(is_turned)]
    }

    fn bits(&mut self, mask: Value) -> Reg {
        self.end_run();
        let ty = self.function.ty(mask);
        let codes = if self.is_avx512() {
            [VEX_Kmovw_r32_kr, VEX_Kmovb_r32_kr]
        } else {
            [VEX_Vmovmskps_r32_ymm, VEX_Vmovmskpd_r32_ymm]
        };
        let (code, parts) = (self.by_width(mask, codes), self.parts(ty));
        let each = (0..parts).rev().fold(None, |higher, part| {
            let part = self.reg(mask, part);
            let bits = self.make(code, Size::Dword, &[part.into()]).sized(Size::Qword);
            Some(higher.map_or(bits, |higher| {
                let higher =
                    self.update(Shl_rm64_imm8, higher, &[Arg::byte(ty.lanes / parts as u8)]);
                self.update(Or_r64_rm64, higher, &[bits.into()])
            }))
        });
        each.expect("a mask has a part")
    }
}
