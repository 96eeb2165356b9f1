//! Selects the SPIR-V instructions for each IR operation.

use super::Emitter;
use super::access::atomic_opcode;
use super::target::lacks;
use omp_backend::Result;
use omp_ir::{self as ir, Binary, Compare, Convert, Fusion, Query, Type, Unary, Value};
use rspirv::spirv::{BuiltIn, Capability, Decoration, GlslStd450Op as Glsl, Op, Scope, Word};

impl Emitter<'_> {
    /// Emits `op`, whose result has type `ty`.
    pub(super) fn op(&mut self, op: ir::Op, ty: Type) -> Result<Word> {
        Ok(match op {
            ir::Op::Constant(constant) => self.module.constant(ty, constant.bits),
            ir::Op::Argument(index) => self.parameters[self.kernel.buffers.len() + index as usize],
            ir::Op::Query(query) => self.query(query),
            ir::Op::Misalignment(buffer) => {
                let low = self.module.op(Op::UConvert, ty, &[self.parameters[buffer.index()]]);
                let mask = self.module.i32(3);
                self.module.op(Op::BitwiseAnd, ty, &[low, mask])
            }
            ir::Op::Get(variable) => {
                let pointer = self.variable(variable);
                self.module.op(Op::Load, ty, &[pointer])
            }
            ir::Op::Load(address) => self.load(address),
            ir::Op::Unary(op, a) => self.unary(op, ty, a)?,
            ir::Op::Binary(op, a, b) => self.binary(op, ty, a, b)?,
            ir::Op::Compare(op, a, b) => {
                let operands = self.operands([a, b]);
                self.module.op(compare_opcode(op), ty, &operands)
            }
            ir::Op::MulAdd(Fusion::Fused, ..) if !self.target.capabilities.fused_mul_add => {
                return Err(lacks(self.kernel, "an exact FMA"));
            }
            ir::Op::Convert(Convert::FloatToHalf | Convert::HalfToFloat, ..) => {
                return Err(lacks(self.kernel, "exact conversions of 16-bit floats"));
            }
            ir::Op::MulAdd(fusion, a, b, c) => {
                let operands = self.operands([a, b, c]);
                let id = self.module.glsl(Glsl::Fma, ty, &operands);
                if fusion == Fusion::Fused {
                    self.module.builder.decorate(id, Decoration::NoContraction, []);
                }
                id
            }
            ir::Op::Select(condition, a, b) => {
                let operands = self.operands([condition, a, b]);
                self.module.op(Op::Select, ty, &operands)
            }
            ir::Op::Convert(Convert::Bitcast, a, _) => {
                self.module.op(Op::Bitcast, ty, &[self.values[&a]])
            }
            ir::Op::Convert(Convert::SignExtend, a, _) if self.target.hide_sign_extension => {
                // Shifts left and back, by a count that the driver can't tell is 32.
                let count = [self.module.i32(32), self.unknown_zeros.expect("the target hides")[0]];
                let count = self.module.op(Op::BitwiseXor, Type::I32, &count);
                let wide = self.module.op(Op::UConvert, ty, &[self.values[&a]]);
                let high = self.module.op(Op::ShiftLeftLogical, ty, &[wide, count]);
                self.module.op(Op::ShiftRightArithmetic, ty, &[high, count])
            }
            ir::Op::Convert(op, a, _) => {
                let operands = self.operands([a]);
                self.module.op(convert_opcode(op), ty, &operands)
            }
            ir::Op::Atomic(op, address, a) => {
                self.atomic(atomic_opcode(op), address, &[self.values[&a]])
            }
            ir::Op::CompareExchange { address, expected, new } => {
                let operands = self.operands([new, expected]);
                self.atomic(Op::AtomicCompareExchange, address, &operands)
            }
            ir::Op::ShuffleXor { value, mask } => {
                self.module.require(Capability::GroupNonUniform);
                self.module.require(Capability::GroupNonUniformShuffle);
                let (scope, mask) =
                    (self.module.i32(Scope::Subgroup as u32), self.module.i32(mask));
                self.module.op(
                    Op::GroupNonUniformShuffleXor,
                    ty,
                    &[scope, self.values[&value], mask],
                )
            }
        })
    }

    /// The operands of one instruction, with floats made opaque if the target needs that.
    ///
    /// Every unsound float optimization relies on a fact about an operand: that it is a constant, a
    /// product, or equal to the other operand. XORing its bits with a zero that is known only at
    /// run time, and a different zero for the next operand, hides all such facts from the driver.
    pub(super) fn operands<const N: usize>(&mut self, values: [Value; N]) -> [Word; N] {
        std::array::from_fn(|position| {
            let (id, ty) = (self.values[&values[position]], self.kernel.type_of(values[position]));
            let (Some(zeros), Type::F32 | Type::F64) = (self.unknown_zeros, ty) else { return id };
            let (mut zero, mut integer) = (zeros[position % 2], Type::I32);
            if ty == Type::F64 {
                // Sign-extended so that both halves are opaque, including the sign and exponent.
                integer = Type::I64;
                zero = self.module.op(Op::SConvert, integer, &[zero]);
            }
            let bits = self.module.op(Op::Bitcast, integer, &[id]);
            let bits = self.module.op(Op::BitwiseXor, integer, &[bits, zero]);
            self.module.op(Op::Bitcast, ty, &[bits])
        })
    }

    fn query(&mut self, query: Query) -> Word {
        let built_in = match query {
            Query::Thread => return self.module.coordinate(BuiltIn::LocalInvocationId, 0),
            Query::Team => return self.module.coordinate(BuiltIn::WorkgroupId, 0),
            Query::Teams => return self.module.coordinate(BuiltIn::NumWorkgroups, 0),
            Query::Lane => BuiltIn::SubgroupLocalInvocationId,
            Query::Subgroup => BuiltIn::SubgroupId,
            Query::SubgroupSize => BuiltIn::SubgroupSize,
        };
        self.module.require(Capability::GroupNonUniform);
        let ty = self.module.ty(Type::I32);
        self.module.built_in(built_in, ty)
    }

    fn unary(&mut self, op: Unary, ty: Type, a: Value) -> Result<Word> {
        let a = self.operands([a]);
        Ok(match op {
            Unary::Not if ty == Type::Bool => self.module.op(Op::LogicalNot, ty, &a),
            Unary::Not => self.module.op(Op::Not, ty, &a),
            Unary::CountOnes => self.module.op(Op::BitCount, ty, &a),
            Unary::LeadingZeros => {
                // `FindUMsb` returns -1 for zero, so the difference is 32 there.
                let operands = [self.module.i32(31), self.module.glsl(Glsl::FindUMsb, ty, &a)];
                self.module.op(Op::ISub, ty, &operands)
            }
            Unary::ReverseBits => self.module.op(Op::BitReverse, ty, &a),
            Unary::FNeg => self.exact(Op::FNegate, ty, &a),
            Unary::FAbs => self.absolute(ty, a[0]),
            Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::RoundEven => {
                self.rounded(op, ty, a[0])
            }
            Unary::Sqrt => return Err(lacks(self.kernel, "an exact square root")),
            Unary::ApproxSqrt => self.module.glsl(Glsl::Sqrt, ty, &a),
            Unary::ApproxExp2 => self.module.glsl(Glsl::Exp2, ty, &a),
            Unary::ApproxLog2 => self.module.glsl(Glsl::Log2, ty, &a),
            Unary::ApproxSin => self.module.glsl(Glsl::Sin, ty, &a),
            Unary::ApproxCos => self.module.glsl(Glsl::Cos, ty, &a),
        })
    }

    fn binary(&mut self, op: Binary, ty: Type, a: Value, b: Value) -> Result<Word> {
        let operands = self.operands([a, b]);
        let opcode = match op {
            Binary::Add => Op::IAdd,
            Binary::Sub => Op::ISub,
            Binary::Mul => Op::IMul,
            Binary::MulHighU => return Ok(self.mul_high(ty, operands)),
            Binary::DivU => Op::UDiv,
            Binary::RemU => Op::UMod,
            Binary::DivS => Op::SDiv,
            Binary::And if ty == Type::Bool => Op::LogicalAnd,
            Binary::Or if ty == Type::Bool => Op::LogicalOr,
            Binary::Xor if ty == Type::Bool => Op::LogicalNotEqual,
            Binary::And => Op::BitwiseAnd,
            Binary::Or => Op::BitwiseOr,
            Binary::Xor => Op::BitwiseXor,
            Binary::Shl => Op::ShiftLeftLogical,
            Binary::ShrU => Op::ShiftRightLogical,
            Binary::ShrS => Op::ShiftRightArithmetic,
            Binary::FAdd => return Ok(self.exact(Op::FAdd, ty, &operands)),
            Binary::FSub => return Ok(self.exact(Op::FSub, ty, &operands)),
            Binary::FMul => return Ok(self.exact(Op::FMul, ty, &operands)),
            Binary::FDiv => return Err(lacks(self.kernel, "exact division")),
            Binary::ApproxDiv => return Ok(self.exact(Op::FDiv, ty, &operands)),
            Binary::FMin | Binary::FMax => return Ok(self.extreme(op, ty, [a, b])),
        };
        Ok(self.module.op(opcode, ty, &operands))
    }

    /// A float instruction that the driver may not fuse or reassociate.
    pub(super) fn exact(&mut self, op: Op, ty: Type, operands: &[Word]) -> Word {
        let id = self.module.op(op, ty, operands);
        self.module.builder.decorate(id, Decoration::NoContraction, []);
        id
    }

    /// The high half of an unsigned product, from plain multiplications. `OpUMulExtended` is
    /// avoided because no shading language emits it for 64 bits, so drivers hardly test it.
    fn mul_high(&mut self, ty: Type, operands: [Word; 2]) -> Word {
        let module = &mut self.module;
        let half = module.i32(32);
        if ty == Type::I32 {
            let wide = operands.map(|a| module.op(Op::UConvert, Type::I64, &[a]));
            let product = module.op(Op::IMul, Type::I64, &wide);
            let high = module.op(Op::ShiftRightLogical, Type::I64, &[product, half]);
            return module.op(Op::UConvert, ty, &[high]);
        }
        let mask = module.constant(ty, u32::MAX.into());
        let mut op = |op, a, b| module.op(op, ty, &[a, b]);
        let low = operands.map(|a| op(Op::BitwiseAnd, a, mask));
        let high = operands.map(|a| op(Op::ShiftRightLogical, a, half));
        let [lowest, left, right, highest] = [(low, low), (high, low), (low, high), (high, high)]
            .map(|(a, b)| op(Op::IMul, a[0], b[1]));
        let carry = op(Op::ShiftRightLogical, lowest, half);
        let left = op(Op::IAdd, left, carry);
        let middle = op(Op::BitwiseAnd, left, mask);
        let right = op(Op::IAdd, right, middle);
        let [left, right] = [left, right].map(|sum| op(Op::ShiftRightLogical, sum, half));
        let carries = op(Op::IAdd, left, right);
        op(Op::IAdd, highest, carries)
    }
}

fn compare_opcode(op: Compare) -> Op {
    match op {
        Compare::Eq => Op::IEqual,
        Compare::Ne => Op::INotEqual,
        Compare::LtU => Op::ULessThan,
        Compare::LeU => Op::ULessThanEqual,
        Compare::LtS => Op::SLessThan,
        Compare::LeS => Op::SLessThanEqual,
        Compare::FEq => Op::FOrdEqual,
        Compare::FNe => Op::FUnordNotEqual,
        Compare::FLt => Op::FOrdLessThan,
        Compare::FLe => Op::FOrdLessThanEqual,
    }
}

fn convert_opcode(op: Convert) -> Op {
    match op {
        Convert::ZeroExtend | Convert::Truncate => Op::UConvert,
        Convert::SignExtend => Op::SConvert,
        Convert::SignedToFloat => Op::ConvertSToF,
        Convert::UnsignedToFloat => Op::ConvertUToF,
        Convert::FloatToSigned => Op::ConvertFToS,
        Convert::FloatToUnsigned => Op::ConvertFToU,
        Convert::FloatToFloat => Op::FConvert,
        Convert::Bitcast => Op::Bitcast,
        Convert::FloatToHalf | Convert::HalfToFloat => unreachable!("it has been refused"),
    }
}
