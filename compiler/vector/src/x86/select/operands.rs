//! Gives values as the operands of instructions, and makes the lazy ones.

use super::Selector;
use crate::ir::{Address, Op, Ty, Value};
use crate::x86::machine::{Arg, Memory, Reg, Size};
use iced_x86::Code::*;
use iced_x86::OpKind;
use omp_ir::Type;

pub const REGISTER_BYTES: usize = 32;

impl Selector<'_> {
    pub fn size(&self, ty: Ty) -> Size {
        match ty.element {
            _ if ty.is_vector() => Size::Ymm,
            Type::F32 | Type::F64 => Size::Ymm,
            Type::I64 => Size::Qword,
            Type::Bool | Type::I32 => Size::Dword,
        }
    }

    pub fn has_home(&self, value: Value) -> bool {
        !self.homes[value.index()].is_empty()
    }

    /// One part of a value, in a register.
    pub fn reg(&mut self, value: Value, part: usize) -> Reg {
        let (home, ty) = (&self.homes[value.index()], self.function.ty(value));
        let size = self.size(ty);
        match (self.function.op(value), size) {
            _ if !home.is_empty() => Reg { id: home[part % home.len()], size },
            (Op::Constant(0), Size::Ymm) => self.zero(),
            (_, Size::Ymm) => {
                let from = self.operand(value, part);
                self.wide(VEX_Vmovups_ymm_ymmm256, &[from])
            }
            (Op::Constant(bits), _) => self.literal(bits).sized(size),
            _ => self.scalar(value),
        }
    }

    /// One part of a value, in a register or in memory.
    pub fn operand(&mut self, value: Value, part: usize) -> Arg {
        let ty = self.function.ty(value);
        let (lane_bytes, is_vector) = (usize::from(ty.bits / 8), self.size(ty) == Size::Ymm);
        match self.function.op(value) {
            _ if self.has_home(value) || !is_vector => Arg::Spillable(self.reg(value, part)),
            Op::Constant(truth) if ty.element == Type::Bool => {
                self.lanes(lane_bytes, |_| truth.wrapping_neg())
            }
            Op::Constant(bits) => self.lanes(lane_bytes, |_| bits),
            Op::Series(stride) => {
                let first = part * REGISTER_BYTES / lane_bytes;
                self.lanes(lane_bytes, |lane| stride.wrapping_mul((first + lane) as i64) as u64)
            }
            Op::Load(access) => {
                self.memory(access.address).plus((part * REGISTER_BYTES) as i32).into()
            }
            op => unreachable!("{op:?} is not lazy"),
        }
    }

    /// A register's worth of constants, each of `lane_bytes`.
    pub fn lanes(&mut self, lane_bytes: usize, lane: impl Fn(usize) -> u64) -> Arg {
        let bytes = (0..REGISTER_BYTES / lane_bytes)
            .flat_map(|it| lane(it).to_le_bytes().into_iter().take(lane_bytes));
        let pool = &mut self.machine.pool;
        Arg::Pool(*self.constants.entry(bytes.collect()).or_insert_with_key(|bytes| {
            pool.extend(bytes);
            (pool.len() - bytes.len()) as u32
        }))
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
        match half {
            0 => whole.xmm(),
            _ => self.make(
                VEX_Vextractf128_xmmm128_ymm_imm8,
                Size::Xmm,
                &[whole.ymm().into(), Arg::byte(1)],
            ),
        }
    }

    /// The lanes of a 32-bit vector that one part of a 64-bit vector has.
    pub fn half_of(&mut self, value: Value, wide_part: usize) -> Arg {
        match self.operand(value, wide_part / 2) {
            Arg::Memory(memory) => memory.plus(16 * (wide_part % 2) as i32).into(),
            Arg::Pool(position) => Arg::Pool(position + 16 * (wide_part % 2) as u32),
            _ => {
                let whole = self.reg(value, wide_part / 2);
                self.half(whole, wide_part % 2).into()
            }
        }
    }

    pub fn joined(&mut self, [low, high]: [Reg; 2]) -> Reg {
        self.wide(
            VEX_Vinsertf128_ymm_ymm_xmmm128_imm8,
            &[low.ymm().into(), high.xmm().into(), Arg::byte(1)],
        )
    }
}
