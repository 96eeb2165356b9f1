//! Selects the PTX instructions for each IR operation.
//!
//! Float arithmetic always names its rounding mode, because the assembler may fuse a `mul` and an
//! `add` that have none.

use super::Emitter;
use super::memory::Location;
use super::register::{PtxRegister, bits, signed, unsigned};
use omp_ir::{Binary, Compare, Constant, Convert, Op, Query, Type, Unary};

const WARP_SIZE: u32 = 32;

impl Emitter<'_> {
    pub(super) fn op(&mut self, d: PtxRegister, op: Op) {
        let r = self.registers;
        match op {
            Op::Constant(constant) => self.constant(d, constant),
            Op::Argument(index) => {
                let word = self.kernel.buffers.len() + index as usize;
                emit!(self, "ld.param.u64 {d}, [$words+{}]", 8 * word);
            }
            Op::Query(query) => self.query(d, query),
            Op::Misalignment(buffer) => {
                emit!(self, "cvt.u32.u64 {d}, %buffer{}", buffer.index());
                emit!(self, "and.b32 {d}, {d}, 3");
            }
            Op::Get(variable) => emit!(self, "mov.{} {d}, {}", bits(d.ty), r[variable]),
            Op::Load(address) => self.load(d, address),
            Op::Unary(op, a) => emit!(self, "{} {d}, {}", unary(op, d.ty), r[a]),
            Op::Binary(op, a, b) => {
                let (name, ty) = binary(op, d.ty);
                emit!(self, "{name}.{ty} {d}, {}, {}", r[a], r[b]);
            }
            Op::Compare(op, a, b) => {
                let (name, ty) = compare(op, r[a].ty);
                emit!(self, "setp.{name}.{ty} {d}, {}, {}", r[a], r[b]);
            }
            Op::MulAdd(_, a, b, c) => {
                emit!(self, "fma.rn.{} {d}, {}, {}, {}", unsigned(d.ty), r[a], r[b], r[c]);
            }
            // `selp` doesn't take predicates.
            Op::Select(condition, a, b) if d.ty == Type::Bool => {
                emit!(self, "mov.pred {d}, {}", r[b]);
                emit!(self, "@{} mov.pred {d}, {}", r[condition], r[a]);
            }
            Op::Select(condition, a, b) => {
                emit!(self, "selp.{} {d}, {}, {}, {}", bits(d.ty), r[a], r[b], r[condition]);
            }
            Op::Convert(Convert::FloatToHalf, a, _) => {
                emit!(self, "cvt.rn.f16.f32 %half, {}", r[a]);
                emit!(self, "cvt.u32.u16 {d}, %half");
            }
            Op::Convert(Convert::HalfToFloat, a, _) => {
                emit!(self, "cvt.u16.u32 %half, {}", r[a]);
                emit!(self, "cvt.f32.f16 {d}, %half");
            }
            Op::Convert(op, a, to) => emit!(self, "{} {d}, {}", convert(op, r[a].ty, to), r[a]),
            Op::Atomic(op, address, a) => self.atomic(d, op, address, r[a]),
            Op::CompareExchange { address, expected, new } => {
                let (Location { space, at }, ty) = (self.locate(address), bits(d.ty));
                emit!(self, "atom.{space}.cas.{ty} {d}, {at}, {}, {}", r[expected], r[new]);
            }
            Op::ShuffleXor { value, mask } => {
                let last_lane = WARP_SIZE - 1;
                emit!(
                    self,
                    "shfl.sync.bfly.b32 {d}, {}, {mask}, {last_lane}, 0xffffffff",
                    r[value]
                );
            }
        }
    }

    pub(super) fn constant(&mut self, d: PtxRegister, Constant { ty, bits }: Constant) {
        match ty {
            Type::Bool => emit!(self, "mov.pred {d}, {bits}"),
            Type::I32 | Type::I64 => emit!(self, "mov.{} {d}, {bits:#x}", unsigned(ty)),
            Type::F32 => emit!(self, "mov.f32 {d}, 0f{bits:08X}"),
            Type::F64 => emit!(self, "mov.f64 {d}, 0d{bits:016X}"),
        }
    }

    fn query(&mut self, d: PtxRegister, query: Query) {
        match query {
            Query::Thread => emit!(self, "mov.u32 {d}, %tid.x"),
            Query::Team => emit!(self, "mov.u32 {d}, %ctaid.x"),
            Query::Teams => emit!(self, "mov.u32 {d}, %nctaid.x"),
            Query::Lane => emit!(self, "mov.u32 {d}, %laneid"),
            // `%warpid` won't do: it is a slot in the multiprocessor, and can change as a warp
            // runs.
            Query::Subgroup => {
                self.query(d, Query::Thread);
                emit!(self, "shr.u32 {d}, {d}, {}", WARP_SIZE.ilog2());
            }
            Query::SubgroupSize => emit!(self, "mov.u32 {d}, {WARP_SIZE}"),
        }
    }
}

fn unary(op: Unary, ty: Type) -> String {
    let (bits, float) = (bits(ty), unsigned(ty));
    match op {
        Unary::Not => format!("not.{bits}"),
        Unary::CountOnes => format!("popc.{bits}"),
        Unary::LeadingZeros => format!("clz.{bits}"),
        Unary::ReverseBits => format!("brev.{bits}"),
        Unary::FNeg => format!("neg.{float}"),
        Unary::FAbs => format!("abs.{float}"),
        Unary::Floor => format!("cvt.rmi.{float}.{float}"),
        Unary::Ceil => format!("cvt.rpi.{float}.{float}"),
        Unary::Trunc => format!("cvt.rzi.{float}.{float}"),
        Unary::RoundEven => format!("cvt.rni.{float}.{float}"),
        Unary::ApproxSqrt if ty == Type::F32 => "sqrt.approx.f32".into(),
        Unary::Sqrt | Unary::ApproxSqrt => format!("sqrt.rn.{float}"),
        Unary::ApproxExp2 => "ex2.approx.f32".into(),
        Unary::ApproxLog2 => "lg2.approx.f32".into(),
        Unary::ApproxSin => "sin.approx.f32".into(),
        Unary::ApproxCos => "cos.approx.f32".into(),
    }
}

fn binary(op: Binary, ty: Type) -> (&'static str, &'static str) {
    match op {
        Binary::Add => ("add", signed(ty)),
        Binary::Sub => ("sub", signed(ty)),
        Binary::Mul => ("mul.lo", signed(ty)),
        Binary::MulHighU => ("mul.hi", unsigned(ty)),
        Binary::DivU => ("div", unsigned(ty)),
        Binary::RemU => ("rem", unsigned(ty)),
        Binary::DivS => ("div", signed(ty)),
        Binary::And => ("and", bits(ty)),
        Binary::Or => ("or", bits(ty)),
        Binary::Xor => ("xor", bits(ty)),
        Binary::Shl => ("shl", bits(ty)),
        Binary::ShrU => ("shr", unsigned(ty)),
        Binary::ShrS => ("shr", signed(ty)),
        Binary::FAdd => ("add.rn", signed(ty)),
        Binary::FSub => ("sub.rn", signed(ty)),
        Binary::FMul => ("mul.rn", signed(ty)),
        Binary::ApproxDiv if ty == Type::F32 => ("div.approx", signed(ty)),
        Binary::FDiv | Binary::ApproxDiv => ("div.rn", signed(ty)),
        Binary::FMin => ("min", signed(ty)),
        Binary::FMax => ("max", signed(ty)),
    }
}

fn compare(op: Compare, ty: Type) -> (&'static str, &'static str) {
    match op {
        Compare::Eq | Compare::FEq => ("eq", signed(ty)),
        Compare::Ne => ("ne", signed(ty)),
        // `ne` is false if an operand is NaN, where Rust's `!=` is true.
        Compare::FNe => ("neu", signed(ty)),
        Compare::LtU => ("lo", unsigned(ty)),
        Compare::LeU => ("ls", unsigned(ty)),
        Compare::LtS | Compare::FLt => ("lt", signed(ty)),
        Compare::LeS | Compare::FLe => ("le", signed(ty)),
    }
}

fn convert(op: Convert, from: Type, to: Type) -> String {
    let (rounding, spell): (_, fn(Type) -> &'static str) = match op {
        Convert::Bitcast => return format!("mov.{}", bits(to)),
        Convert::FloatToHalf | Convert::HalfToFloat => unreachable!("it takes two instructions"),
        Convert::ZeroExtend | Convert::Truncate => ("", unsigned),
        Convert::SignExtend => ("", signed),
        Convert::SignedToFloat => (".rn", signed),
        Convert::UnsignedToFloat => (".rn", unsigned),
        Convert::FloatToSigned => (".rzi", signed),
        Convert::FloatToUnsigned => (".rzi", unsigned),
        // PTX rejects a rounding mode on a widening conversion.
        Convert::FloatToFloat => (if to == Type::F32 { ".rn" } else { "" }, signed),
    };
    format!("cvt{rounding}.{}.{}", spell(to), spell(from))
}
