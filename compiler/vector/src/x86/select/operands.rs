//! Gives values as the operands of instructions, and makes the lazy ones.

use super::Selector;
use crate::ir::{Address, Definition, Node, Op, Ty, Value, visit};
use crate::x86::machine::{Arg, Memory, Reg, Size};
use iced_x86::Code::*;
use iced_x86::OpKind;
use omp_ir::Binary::{Shl, ShrS, ShrU};
use omp_ir::Type;
use std::collections::BTreeMap;

/// The most constants that are held in registers, with AVX2 and with AVX-512.
const MOST_HELD: [usize; 2] = [2, 10];

impl Selector<'_> {
    pub fn size(&self, ty: Ty) -> Size {
        match ty.element {
            _ if ty.is_mask() && self.is_avx512() => Size::Mask,
            _ if ty.is_vector() => Size::Whole,
            Type::F32 | Type::F64 => Size::Whole,
            Type::I64 => Size::Qword,
            Type::Bool | Type::I32 => Size::Dword,
        }
    }

    pub fn has_home(&self, value: Value) -> bool {
        !self.homes[value.index()].is_empty()
    }

    /// Puts the constant vectors in registers, if they are few. Otherwise each use takes a load.
    pub fn hold_constants(&mut self) {
        let mut equal: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let function = self.function;
        visit(&function.body, &mut |node| {
            let &Node::Let(user) = node else { return };
            // A shift has its count in the instruction.
            let is_shift = matches!(function.op(user), Op::Binary(Shl | ShrU | ShrS, ..));
            for value in function.op(user).operands().filter(|_| !is_shift) {
                let Definition { ty, op: Op::Constant(bits @ 1..) } = function.values[value] else {
                    continue;
                };
                if ty.is_vector() && !ty.is_mask() {
                    equal.entry((ty.bits, bits)).or_default().push(value);
                }
            }
        });
        // With many, the loop does enough else to hide their loads, and needs its registers.
        if equal.len() <= MOST_HELD[usize::from(self.is_avx512())] {
            for values in equal.into_values() {
                let home = self.reg(values[0], 0).id;
                values.into_iter().for_each(|it| self.homes[it.index()] = vec![home]);
            }
        }
    }

    /// One part of a value, in a register.
    pub fn reg(&mut self, value: Value, part: usize) -> Reg {
        let (home, ty) = (&self.homes[value.index()], self.function.ty(value));
        let size = self.size(ty);
        match (self.function.op(value), size) {
            _ if !home.is_empty() => Reg { id: home[part % home.len()], size },
            (_, Size::Mask) => self.mask(value, part),
            (Op::Constant(0), Size::Whole) => self.zero(),
            (_, Size::Whole) => self.copied(value, part, &[]),
            (Op::Constant(bits), _) => self.literal(bits).sized(size),
            _ => self.scalar(value),
        }
    }

    /// One part of a value, moved to a new register. `more` may hold a mask.
    pub fn copied(&mut self, value: Value, part: usize, more: &[Arg]) -> Reg {
        let broadcasts = [VEX_Vbroadcastss_ymm_m32, VEX_Vbroadcastsd_ymm_m64];
        let (codes, from) = match self.operand(value, part) {
            Arg::Broadcast(position) => (broadcasts, Arg::Pool(position)),
            Arg::Repeated(memory) => (broadcasts, memory.into()),
            from => ([VEX_Vmovups_ymm_ymmm256; 2], from),
        };
        self.wide(self.by_width(value, codes), &[&[from], more].concat())
    }

    /// One part of a value, in a register or in memory. The instruction that takes it must have
    /// lanes of the value's width, since a constant may be broadcast.
    pub fn operand(&mut self, value: Value, part: usize) -> Arg {
        let ty = self.function.ty(value);
        let (lane_bytes, is_vector) = (usize::from(ty.bits / 8), self.size(ty) == Size::Whole);
        match self.function.op(value) {
            _ if self.size(ty) == Size::Mask => self.reg(value, part).into(),
            _ if self.has_home(value) || !is_vector => Arg::Spillable(self.reg(value, part)),
            Op::Constant(truth) if ty.element == Type::Bool => {
                self.in_each_lane(lane_bytes, truth.wrapping_neg())
            }
            Op::Constant(bits) => self.in_each_lane(lane_bytes, bits),
            Op::Series(stride) => {
                let first = part * self.register_bytes() / lane_bytes;
                self.lanes(lane_bytes, |lane| stride.wrapping_mul((first + lane) as i64) as u64)
            }
            Op::Load(access) if !ty.is_vector() => Arg::Repeated(self.memory(access.address)),
            Op::Load(access) => {
                self.memory(access.address).plus((part * self.register_bytes()) as i32).into()
            }
            op => unreachable!("{op:?} is not lazy"),
        }
    }

    /// A register's worth of constants, each of `lane_bytes`.
    pub fn lanes(&mut self, lane_bytes: usize, lane: impl Fn(usize) -> u64) -> Arg {
        let bytes = (0..self.register_bytes() / lane_bytes)
            .flat_map(|it| lane(it).to_le_bytes().into_iter().take(lane_bytes));
        Arg::Pool(self.pooled(bytes.collect()))
    }

    pub fn in_each_lane(&mut self, lane_bytes: usize, bits: u64) -> Arg {
        if self.is_avx512() {
            Arg::Broadcast(self.pooled(bits.to_le_bytes()[..lane_bytes].to_vec()))
        } else {
            self.lanes(lane_bytes, |_| bits)
        }
    }

    /// The position of a constant, which is a multiple of its size.
    pub fn pooled(&mut self, bytes: Vec<u8>) -> u32 {
        let pool = &mut self.machine.pool;
        *self.constants.entry(bytes).or_insert_with_key(|bytes| {
            pool.resize(pool.len().next_multiple_of(bytes.len()), 0);
            pool.extend(bytes);
            (pool.len() - bytes.len()) as u32
        })
    }

    pub fn zero(&mut self) -> Reg {
        self.wide(VEX_Vpxor_ymm_ymm_ymmm256, &[Arg::Again, Arg::Again])
    }

    /// An integer in a register. The flags stay as they are.
    pub fn literal(&mut self, bits: u64) -> Reg {
        match u32::try_from(bits) {
            Ok(_) => self.make(
                Mov_r32_imm32,
                Size::Dword,
                &[Arg::Immediate(OpKind::Immediate32, bits as i64)],
            ),
            Err(_) => self.make(
                Mov_r64_imm64,
                Size::Qword,
                &[Arg::Immediate(OpKind::Immediate64, bits as i64)],
            ),
        }
    }

    /// A scalar constant that fits an instruction's 32 bits.
    pub fn short_constant(&self, value: Value) -> Option<i32> {
        let constant = self.function.constant(value)?;
        if constant.ty == Type::Bool {
            Some(constant.bits as i32)
        } else {
            constant.signed().try_into().ok()
        }
    }

    /// An address, without its index if that is a vector.
    pub fn memory(&mut self, Address { base, index, scale, displacement }: Address) -> Memory {
        let base = (self.function.op(base) != Op::Frame).then(|| self.reg(base, 0).id);
        let index = index.filter(|&it| !self.function.ty(it).is_vector()).map(|it| self.reg(it, 0));
        Memory { base, index, scale: if index.is_some() { scale } else { 1 }, displacement }
    }

    /// The low or the high half of a register.
    pub fn half(&mut self, whole: Reg, half: usize) -> Reg {
        match (half, whole.size) {
            (0, Size::Mask) => whole,
            (0, _) => whole.sized(Size::Half),
            (_, Size::Mask) => {
                self.make(VEX_Kshiftrw_kr_kr_imm8, Size::Mask, &[whole.into(), Arg::byte(8)])
            }
            _ => self.make(
                VEX_Vextractf128_xmmm128_ymm_imm8,
                Size::Half,
                &[whole.whole().into(), Arg::byte(1)],
            ),
        }
    }

    /// The lanes of a 32-bit vector that one part of a 64-bit vector has.
    pub fn half_of(&mut self, value: Value, wide_part: usize) -> Arg {
        let offset = wide_part % 2 * self.register_bytes() / 2;
        match self.operand(value, wide_part / 2) {
            Arg::Memory(memory) => memory.plus(offset as i32).into(),
            Arg::Pool(position) => Arg::Pool(position + offset as u32),
            constant @ Arg::Broadcast(_) => constant,
            _ => {
                let whole = self.reg(value, wide_part / 2);
                self.half(whole, wide_part % 2).into()
            }
        }
    }

    pub fn joined(&mut self, [low, high]: [Reg; 2]) -> Reg {
        self.wide(
            VEX_Vinsertf128_ymm_ymm_xmmm128_imm8,
            &[low.whole().into(), high.sized(Size::Half).into(), Arg::byte(1)],
        )
    }

    /// The number of 16-byte *sections* in a register. Most shuffles stay within one.
    pub fn sections(&self) -> usize {
        self.register_bytes() / 16
    }

    pub fn section(&mut self, whole: Reg, number: usize) -> Reg {
        let code = match number {
            0 => return whole.xmm(),
            _ if self.is_avx512() => EVEX_Vextractf32x4_xmmm128_k1z_zmm_imm8,
            _ => VEX_Vextractf128_xmmm128_ymm_imm8,
        };
        self.make(code, Size::Xmm, &[whole.whole().into(), Arg::byte(number as u8)])
    }

    /// A register of the section `first`, and of those that `later` gives by their numbers.
    pub fn of_sections(
        &mut self,
        first: Reg,
        mut later: impl FnMut(&mut Self, usize) -> Arg,
    ) -> Reg {
        let code = if self.is_avx512() {
            EVEX_Vinsertf32x4_zmm_k1z_zmm_xmmm128_imm8
        } else {
            VEX_Vinsertf128_ymm_ymm_xmmm128_imm8
        };
        (1..self.sections()).fold(first.whole(), |so_far, number| {
            let section = later(self, number);
            self.wide(code, &[so_far.into(), section, Arg::byte(number as u8)])
        })
    }
}
