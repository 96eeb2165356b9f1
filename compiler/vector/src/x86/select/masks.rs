//! AVX-512's masks. One part of a mask has a bit for each of 16 or 8 lanes. With 8, the next 8 bits
//! may hold anything.

use super::Selector;
use super::vector::predicates;
use crate::ir::{Node, Op, Special, Value};
use crate::x86::machine::{Arg, Flags, Off, Reg, Size};
use iced_x86::Code::*;
use omp_ir::{Binary, Compare, Unary};

/// The bit of a comparison's immediate that gives the opposite answer, even for a NaN.
const OPPOSITE: u8 = 4;

impl Selector<'_> {
    /// Whether a vector is best made by its user, with one masked instruction in place of two.
    pub fn takes_users_mask(&self, value: Value, following: &[Node]) -> bool {
        if !self.is_avx512() || !self.function.ty(value).is_vector() {
            return false;
        }
        let is_mask = self.function.ty(value).is_mask();
        match (self.function.op(value), self.near_user(value, following)) {
            (Op::Compare(..), Some(user)) => match user {
                Op::Special(Special::AndNot, ..) | Op::Binary(Binary::And, ..) => true,
                _ => matches!(user, Op::Unary(Unary::Not, _)),
            },
            (Op::Binary(Binary::MulHighU, ..), _) => false,
            // Each of these is one instruction, with lanes of the value's width.
            (Op::Unary(..) | Op::Binary(..) | Op::Special(..), Some(Op::Select(_, then, _))) => {
                !is_mask && then == value
            }
            _ => false,
        }
    }

    /// One part of a mask, or the comparison of two scalar floats in all lanes of their width.
    pub fn mask(&mut self, value: Value, part: usize) -> Reg {
        let is_lazy_comparison =
            |it: Value| !self.has_home(it) && matches!(self.function.op(it), Op::Compare(..));
        let (code, operands) = match self.function.op(value) {
            Op::Constant(truth) => {
                let code = if truth == 0 { VEX_Kxorw_kr_kr_kr } else { VEX_Kxnorw_kr_kr_kr };
                return self.make(code, Size::Mask, &[Arg::Again; 2]);
            }
            Op::Compare(..) => return self.compared(value, true, None, part),
            Op::Unary(Unary::Not, a) if is_lazy_comparison(a) => {
                return self.compared(a, false, None, part);
            }
            Op::Special(Special::AndNot, a, within) if is_lazy_comparison(a) => {
                return self.compared(a, false, Some(within), part);
            }
            Op::Binary(Binary::And, a, b) if is_lazy_comparison(a) || is_lazy_comparison(b) => {
                let (comparison, within) = if is_lazy_comparison(b) { (b, a) } else { (a, b) };
                return self.compared(comparison, true, Some(within), part);
            }
            Op::Resize(narrow) if self.function.ty(narrow).bits == 32 => {
                let whole = self.reg(narrow, part / 2);
                return self.half(whole, part % 2);
            }
            Op::Resize(wide) => {
                let halves = [0, 1].map(|half| self.reg(wide, 2 * part + half));
                return self.joined_masks(halves);
            }
            Op::Unary(Unary::Not, a) => (VEX_Knotw_kr_kr, vec![a]),
            Op::Special(Special::AndNot, a, b) => (VEX_Kandnw_kr_kr_kr, vec![a, b]),
            Op::Binary(Binary::And, a, b) => (VEX_Kandw_kr_kr_kr, vec![a, b]),
            Op::Binary(Binary::Or, a, b) => (VEX_Korw_kr_kr_kr, vec![a, b]),
            Op::Binary(Binary::Xor, a, b) => (VEX_Kxorw_kr_kr_kr, vec![a, b]),
            op => unreachable!("{op:?} is not an operation on masks"),
        };
        let inputs: Vec<_> = operands.into_iter().map(|it| self.reg(it, part).into()).collect();
        self.make(code, Size::Mask, &inputs)
    }

    pub fn joined_masks(&mut self, [low, high]: [Reg; 2]) -> Reg {
        self.make(VEX_Kunpckbw_kr_kr_kr, Size::Mask, &[high.into(), low.into()])
    }

    /// The lanes of `within` in which `comparison` is `truth`.
    fn compared(
        &mut self,
        comparison: Value,
        truth: bool,
        within: Option<Value>,
        part: usize,
    ) -> Reg {
        let Op::Compare(op, a, b) = self.function.op(comparison) else {
            unreachable!("it is a comparison")
        };
        let codes = match op {
            _ if self.function.element(a).is_float() => [
                EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae,
                EVEX_Vcmppd_kr_k1_zmm_zmmm512b64_imm8_sae,
            ],
            Compare::LtU | Compare::LeU => {
                [EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8, EVEX_Vpcmpuq_kr_k1_zmm_zmmm512b64_imm8]
            }
            _ => [EVEX_Vpcmpd_kr_k1_zmm_zmmm512b32_imm8, EVEX_Vpcmpq_kr_k1_zmm_zmmm512b64_imm8],
        };
        let within = within.map(|it| Arg::Masked(self.reg(it, part), Off::Kept));
        let [first, second] = self.ordered([a, b], true);
        let predicate = predicates(op)[usize::from(first != a)] ^ if truth { 0 } else { OPPOSITE };
        let inputs =
            [self.reg(first, part).into(), self.operand(second, part), Arg::byte(predicate)];
        self.make(self.by_width(a, codes), Size::Mask, &[&inputs, within.as_slice()].concat())
    }

    pub fn blend_by_mask(&mut self, mask: Reg, [then, otherwise]: [Value; 2], part: usize) -> Reg {
        let otherwise =
            (self.function.op(otherwise) != Op::Constant(0)).then(|| self.reg(otherwise, part));
        let masked = Arg::Masked(mask, if otherwise.is_some() { Off::Kept } else { Off::Zero });
        let is_arithmetic =
            matches!(self.function.op(then), Op::Unary(..) | Op::Binary(..) | Op::Special(..));
        if is_arithmetic && !self.has_home(then) {
            let result = self.vector(then, part);
            let args = &mut self.run.insts.last_mut().expect("it has been made").1.args;
            args[0] = otherwise.map_or(args[0], |it| Arg::Update(it.id, result));
            args.push(masked);
            return result;
        }
        let Some(otherwise) = otherwise else { return self.copied(then, part, &[masked]) };
        let codes = [EVEX_Vpblendmd_zmm_k1z_zmm_zmmm512b32, EVEX_Vpblendmq_zmm_k1z_zmm_zmmm512b64];
        let inputs = [otherwise.into(), self.operand(then, part), masked];
        self.wide(self.by_width(then, codes), &inputs)
    }

    pub fn test_any(&mut self, mask: Value) -> Flags {
        // The test joins the last part to the others.
        let last = self.homes[mask.index()].len().saturating_sub(1);
        let others = self.folded(VEX_Korw_kr_kr_kr, mask, last);
        let inputs = [others.into(), self.reg(mask, last).into()];
        self.effect(self.by_width(mask, [VEX_Kortestw_kr_kr, VEX_Kortestb_kr_kr]), &inputs);
        Flags::NotEqual
    }

    pub fn test_all(&mut self, mask: Value) -> Flags {
        let all = self.folded(VEX_Kandw_kr_kr_kr, mask, self.homes[mask.index()].len());
        let test = self.by_width(mask, [VEX_Kortestw_kr_kr, VEX_Kortestb_kr_kr]);
        self.effect(test, &[all.into(), Arg::Again]);
        // The carry flag says that all bits are set.
        Flags::Below
    }
}
