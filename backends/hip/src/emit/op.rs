//! Selects the LLVM instructions for each IR operation.
//!
//! Each method prints any helper instructions, and returns the text of the final instruction, which
//! its caller assigns to a register.

use super::syntax::{overload, register, type_name};
use super::{Emitter, Refusal};
use omp_ir::{Binary, Compare, Constant, Convert, Fusion, Op, Query, Type, Unary, Value};

impl Emitter<'_> {
    /// A value as an operand, with its type.
    pub(super) fn typed(&self, value: Value) -> String {
        format!("{} {}", type_name(self.kernel.type_of(value)), register(value))
    }

    pub(super) fn op(&mut self, op: Op) -> Result<String, Refusal> {
        Ok(match op {
            Op::Constant(constant) => literal(constant),
            Op::Argument(index) => format!("bitcast i64 %argument{index} to i64"),
            Op::Query(query) => self.query(query),
            Op::Misalignment(buffer) => {
                let address = self.temporary(format!("ptrtoint {} to i32", self.base(buffer)));
                format!("and i32 {address}, 3")
            }
            Op::Get(variable) => {
                let ty = type_name(self.kernel.variables[variable].0);
                format!("load {ty}, {}", self.variable(variable))
            }
            Op::Load(address) => self.load(address),
            Op::Unary(op, a) => self.unary(op, a)?,
            Op::Binary(op, a, b) => self.binary(op, a, b),
            Op::Compare(op, a, b) => {
                format!("{} {}, {}", predicate(op), self.typed(a), register(b))
            }
            Op::MulAdd(fusion, a, b, c) => {
                let name = match fusion {
                    Fusion::Fused => "fma",
                    Fusion::Either => "fmuladd",
                };
                self.overloaded(name, self.kernel.type_of(a), &[a, b, c].map(register))
            }
            Op::Select(condition, a, b) => {
                format!("select {}, {}, {}", self.typed(condition), self.typed(a), self.typed(b))
            }
            Op::Convert(Convert::FloatToHalf, a, _) => {
                // Without a fence, LLVM merges a product into this, and loses a zero's sign.
                let fenced = self.overloaded("arithmetic.fence", Type::F32, &[register(a)]);
                let fenced = self.temporary(fenced);
                let half = self.temporary(format!("fptrunc float {fenced} to half"));
                let bits = self.temporary(format!("bitcast half {half} to i16"));
                format!("zext i16 {bits} to i32")
            }
            Op::Convert(Convert::HalfToFloat, a, _) => {
                let bits = self.temporary(format!("trunc {} to i16", self.typed(a)));
                let half = self.temporary(format!("bitcast i16 {bits} to half"));
                format!("fpext half {half} to float")
            }
            Op::Convert(op, a, to) => {
                let op = conversion(op, self.kernel.type_of(a), to);
                format!("{op} {} to {}", self.typed(a), type_name(to))
            }
            Op::Atomic(op, address, value) => self.atomic(op, address, value),
            Op::CompareExchange { address, expected, new } => {
                self.compare_exchange(address, expected, new)
            }
            Op::ShuffleXor { value, mask } => self.shuffle_xor(value, mask)?,
        })
    }

    /// The call of an intrinsic whose operands and result all have the type `ty`.
    fn overloaded(&mut self, name: &str, ty: Type, operands: &[String]) -> String {
        let arguments: Vec<_> = operands.iter().map(|name| (type_name(ty), &**name)).collect();
        self.call(type_name(ty), &format!("{name}.{}", overload(ty)), &arguments)
    }

    /// Lane and subgroup numbers follow from the thread number, because wavefronts hold a team's
    /// threads in order.
    fn query(&mut self, query: Query) -> String {
        let wave_size = self.target.wave_size();
        match query {
            Query::Thread => self.call("i32", "amdgcn.workitem.id.x", &[]),
            Query::Team => self.call("i32", "amdgcn.workgroup.id.x", &[]),
            Query::Teams => "trunc i64 %teams to i32".into(),
            Query::Lane => format!("urem i32 {}, {wave_size}", self.queried(Query::Thread)),
            Query::Subgroup => format!("udiv i32 {}, {wave_size}", self.queried(Query::Thread)),
            Query::SubgroupSize => literal(Constant { ty: Type::I32, bits: wave_size.into() }),
        }
    }

    fn queried(&mut self, query: Query) -> String {
        let instruction = self.query(query);
        self.temporary(instruction)
    }

    fn shuffle_xor(&mut self, value: Value, mask: u32) -> Result<String, Refusal> {
        // LLVM aborts the process if it must select an instruction that the chip lacks.
        if !self.target.capabilities().subgroups {
            return Err(Refusal::Capability("shuffles"));
        }
        let lane = self.queried(Query::Lane);
        let source = self.temporary(format!("xor i32 {lane}, {mask}"));
        let byte = self.temporary(format!("shl i32 {source}, 2"));
        Ok(self.call("i32", "amdgcn.ds.bpermute", &[("i32", &byte), ("i32", &register(value))]))
    }

    fn unary(&mut self, op: Unary, a: Value) -> Result<String, Refusal> {
        let intrinsic = match op {
            Unary::Not => return Ok(format!("xor {}, -1", self.typed(a))),
            Unary::FNeg => return Ok(format!("fneg {}", self.typed(a))),
            Unary::LeadingZeros => {
                return Ok(self.call("i32", "ctlz.i32", &[("i32", &register(a)), ("i1", "false")]));
            }
            Unary::Sqrt => return Err(Refusal::Capability("an exact square root")),
            Unary::CountOnes => "ctpop",
            Unary::ReverseBits => "bitreverse",
            Unary::FAbs => "fabs",
            Unary::Floor => "floor",
            Unary::Ceil => "ceil",
            Unary::Trunc => "trunc",
            // Old versions lack `roundeven`, and `rint` equals it in the default rounding mode.
            Unary::RoundEven => "rint",
            Unary::ApproxSqrt => "amdgcn.sqrt",
            Unary::ApproxExp2 => "exp2",
            Unary::ApproxLog2 => "log2",
            Unary::ApproxSin => "sin",
            Unary::ApproxCos => "cos",
        };
        Ok(self.overloaded(intrinsic, self.kernel.type_of(a), &[register(a)]))
    }

    fn binary(&mut self, op: Binary, a: Value, b: Value) -> String {
        let instruction = match op {
            Binary::MulHighU => return self.mul_high(a, b),
            Binary::FMin => return self.extremum("minnum", a, b),
            Binary::FMax => return self.extremum("maxnum", a, b),
            Binary::Add => "add",
            Binary::Sub => "sub",
            Binary::Mul => "mul",
            Binary::DivU => "udiv",
            Binary::RemU => "urem",
            Binary::DivS => "sdiv",
            Binary::And => "and",
            Binary::Or => "or",
            Binary::Xor => "xor",
            Binary::Shl => "shl",
            Binary::ShrU => "lshr",
            Binary::ShrS => "ashr",
            Binary::FAdd => "fadd",
            Binary::FSub => "fsub",
            Binary::FMul => "fmul",
            Binary::FDiv => "fdiv",
            Binary::ApproxDiv => "fdiv arcp afn",
        };
        let is_narrow_count = self.kernel.type_of(a) != self.kernel.type_of(b);
        let b = if is_narrow_count {
            self.temporary(format!("zext {} to i64", self.typed(b)))
        } else {
            register(b)
        };
        format!("{instruction} {}, {b}", self.typed(a))
    }

    fn mul_high(&mut self, a: Value, b: Value) -> String {
        let width = if self.kernel.type_of(a) == Type::I64 { 64 } else { 32 };
        let wide = format!("i{}", 2 * width);
        let [a, b] = [a, b].map(|x| self.temporary(format!("zext {} to {wide}", self.typed(x))));
        let product = self.temporary(format!("mul {wide} {a}, {b}"));
        let high = self.temporary(format!("lshr {wide} {product}, {width}"));
        format!("trunc {wide} {high} to i{width}")
    }

    /// A float `min` or `max`. The hardware returns NaN for a signaling NaN operand, so both
    /// operands are quieted first.
    fn extremum(&mut self, intrinsic: &str, a: Value, b: Value) -> String {
        let ty = self.kernel.type_of(a);
        let quiet = [a, b].map(|x| {
            let call = self.overloaded("canonicalize", ty, &[register(x)]);
            self.temporary(call)
        });
        self.overloaded(intrinsic, ty, &quiet)
    }
}

/// A constant, written as a bitcast of its bits so that every float stays exact.
fn literal(Constant { ty, bits }: Constant) -> String {
    let integer = match ty {
        Type::Bool => format!("i1 {}", bits != 0),
        Type::I32 | Type::F32 => format!("i32 {}", bits as i32),
        Type::I64 | Type::F64 => format!("i64 {}", bits as i64),
    };
    format!("bitcast {integer} to {}", type_name(ty))
}

fn predicate(op: Compare) -> &'static str {
    match op {
        Compare::Eq => "icmp eq",
        Compare::Ne => "icmp ne",
        Compare::LtU => "icmp ult",
        Compare::LeU => "icmp ule",
        Compare::LtS => "icmp slt",
        Compare::LeS => "icmp sle",
        Compare::FEq => "fcmp oeq",
        Compare::FNe => "fcmp une",
        Compare::FLt => "fcmp olt",
        Compare::FLe => "fcmp ole",
    }
}

fn conversion(op: Convert, from: Type, to: Type) -> &'static str {
    match op {
        Convert::ZeroExtend => "zext",
        Convert::SignExtend => "sext",
        Convert::Truncate => "trunc",
        Convert::SignedToFloat => "sitofp",
        Convert::UnsignedToFloat => "uitofp",
        Convert::FloatToSigned => "fptosi",
        Convert::FloatToUnsigned => "fptoui",
        Convert::FloatToFloat if (from, to) == (Type::F32, Type::F64) => "fpext",
        Convert::FloatToFloat => "fptrunc",
        Convert::Bitcast => "bitcast",
        Convert::FloatToHalf | Convert::HalfToFloat => {
            unreachable!("it takes several instructions")
        }
    }
}
