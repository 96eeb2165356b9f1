//! Algebraic identities. Each holds for all operands, NaN and both zeros included.

use super::simplify::Simplifier;
use crate::*;

impl Simplifier<'_> {
    /// A simpler value equal to `op`, whose commutative operands are in order.
    pub(super) fn identity(&mut self, op: Op) -> Option<Value> {
        match op {
            Op::Unary(outer @ (Unary::Not | Unary::FNeg), a) => match self.facts.op(a) {
                Op::Unary(inner, original) if inner == outer => Some(original),
                _ => None,
            },
            Op::Convert(outer, a, _) => match (outer, self.facts.op(a)) {
                (
                    Convert::Truncate,
                    Op::Convert(Convert::ZeroExtend | Convert::SignExtend, x, _),
                )
                | (Convert::Bitcast, Op::Convert(Convert::Bitcast, x, _)) => Some(x),
                _ => None,
            },
            Op::Binary(Binary::And | Binary::Or, a, b) if a == b => Some(a),
            Op::Binary(Binary::Sub | Binary::Xor, a, b) if a == b => {
                Some(self.constant(self.kernel.type_of(a), 0))
            }
            Op::Binary(Binary::Add, a, b) if self.facts.constant(b).is_none() => {
                self.rejoined(a, b).or_else(|| self.rejoined(b, a))
            }
            Op::Binary(Binary::Sub, a, b) if self.facts.constant(b).is_none() => {
                self.difference(a, b)
            }
            Op::Binary(op, a, b) => match self.facts.constant(b)? {
                b if b.ty.is_float() => self.float_with_constant(op, a, b),
                b => self.with_constant(op, a, b).or_else(|| self.merge_constants(op, a, b)),
            },
            Op::Compare(op, a, b) => match self.decide(op, a, b) {
                Some(truth) => Some(self.constant(Type::Bool, truth.into())),
                None => self.compare_choice(op, a, b),
            },
            Op::Select(condition, a, b) => self.select(condition, a, b),
            _ => None,
        }
    }

    /// Simplifies `(x >> n << n) + (x & mask)` to `x`. It arises when a collapsed loop indexes a
    /// tile of its own shape.
    fn rejoined(&self, high: Value, low: Value) -> Option<Value> {
        let Op::Binary(Binary::Shl, quotient, count) = self.facts.op(high) else { return None };
        let Op::Binary(Binary::And, whole, mask) = self.facts.op(low) else { return None };
        let fits = self.facts.constant(mask)?.bits.checked_add(1)?
            == 1_u64.unbounded_shl(self.facts.constant(count)?.bits as u32);
        (fits && self.facts.op(quotient) == Op::Binary(Binary::ShrU, whole, count)).then_some(whole)
    }

    /// Simplifies `(b + x) - b` and `n * (i + x) - n * i`, which are the lengths of subslices.
    fn difference(&mut self, a: Value, b: Value) -> Option<Value> {
        let excess = |sum, part| match self.facts.op(sum) {
            Op::Binary(Binary::Add, x, y) if x == part => Some(y),
            Op::Binary(Binary::Add, x, y) if y == part => Some(x),
            _ => None,
        };
        let (Op::Binary(Binary::Mul, p, q), Op::Binary(Binary::Mul, r, s)) =
            (self.facts.op(a), self.facts.op(b))
        else {
            return excess(a, b);
        };
        let pairs = [(p, q, r, s), (p, q, s, r), (q, p, r, s), (q, p, s, r)];
        let mut common = pairs.into_iter().filter(|it| it.0 == it.2);
        let (factor, steps) =
            common.find_map(|(n, end, _, start)| Some((n, excess(end, start)?)))?;
        Some(self.value(Op::Binary(Binary::Mul, factor, steps)))
    }

    fn binary_with(&mut self, op: Binary, a: Value, bits: u64) -> Value {
        let b = self.constant(op.second_operand(self.kernel.type_of(a)), bits);
        self.value(Op::Binary(op, a, b))
    }

    fn with_constant(&mut self, op: Binary, a: Value, b: Constant) -> Option<Value> {
        use Binary::*;
        let ty = self.kernel.type_of(a);
        let (ones, width) = (Constant::new(ty, u64::MAX).bits, u64::from(ty.bits()));
        let power = b.bits.is_power_of_two().then(|| u64::from(b.bits.ilog2()));
        let bits_in_use = u64::MAX.unbounded_shr(self.facts.max(a).leading_zeros());
        Some(match (op, b.bits) {
            (Add | Or | Xor | Shl | ShrU | ShrS, 0) | (DivS, 1) => a,
            (Mul | And, 0) | (MulHighU, 0 | 1) => self.constant(ty, 0),
            (And, mask) if bits_in_use & !mask == 0 => a,
            (Or, mask) if mask == ones => self.constant(ty, ones),
            (Xor, mask) if mask == ones => self.value(Op::Unary(Unary::Not, a)),
            (Sub, bits) => self.binary_with(Add, a, bits.wrapping_neg()),
            (Mul, _) => self.binary_with(Shl, a, power?),
            (DivU, _) => self.binary_with(ShrU, a, power?),
            (RemU, _) => self.binary_with(And, a, (1 << power?) - 1),
            (DivS, _) if b.signed() > 0 => {
                // A shift rounds down, so a negative dividend first gains the divisor less one.
                let power = power?;
                let sign = self.binary_with(ShrS, a, width - 1);
                let bias = self.binary_with(ShrU, sign, width - power);
                let biased = self.value(Op::Binary(Add, a, bias));
                self.binary_with(ShrS, biased, power)
            }
            _ => return None,
        })
    }

    /// `(x op c) op b` as one operation.
    fn merge_constants(&mut self, op: Binary, a: Value, b: Constant) -> Option<Value> {
        use Binary::*;
        let Op::Binary(inner, x, c) = self.facts.op(a) else { return None };
        let first = self.facts.constant(c).filter(|_| inner == op)?.bits;
        let bits = match op {
            Add => first.wrapping_add(b.bits),
            Mul => first.wrapping_mul(b.bits),
            And => first & b.bits,
            Or => first | b.bits,
            Xor => first ^ b.bits,
            Shl | ShrU | ShrS if first + b.bits < self.kernel.type_of(x).bits().into() => {
                first + b.bits
            }
            _ => return None,
        };
        Some(self.binary_with(op, x, bits))
    }

    fn float_with_constant(&mut self, op: Binary, a: Value, b: Constant) -> Option<Value> {
        // The reciprocal of a moderate power of two is exact, and is normal in both float types.
        let is_moderate_power_of_two =
            |x: f64| x.to_bits() << 12 == 0 && (1e-30..1e30).contains(&x.abs());
        match op {
            Binary::FAdd if b.bits == b.sign_bit() => Some(a),
            Binary::FSub if b.bits == 0 => Some(a),
            Binary::FMul if b.float() == 1.0 => Some(a),
            Binary::FDiv | Binary::ApproxDiv if is_moderate_power_of_two(b.float()) => {
                let reciprocal = Constant::from_float(b.ty, b.float().recip());
                Some(self.binary_with(Binary::FMul, a, reciprocal.bits))
            }
            _ => None,
        }
    }

    /// The outcome of a comparison of integers, if their ranges settle it.
    fn decide(&self, op: Compare, a: Value, b: Value) -> Option<bool> {
        use Compare::*;
        let min = |value| self.facts.constant(value).map_or(0, |constant| constant.bits);
        let below = |a, b| self.facts.max_here(a) < min(b);
        let at_most = |a, b| self.facts.max_here(a) <= min(b);
        let opposite =
            |op| self.facts.truth(self.facts.shared(&Op::Compare(op, b, a))?).map(|it| !it);
        match op {
            LtU if let Some(truth) = opposite(LeU) => Some(truth),
            LtS if let Some(truth) = opposite(LeS) => Some(truth),
            Eq | LeU | LeS if a == b => Some(true),
            Ne | LtU | LtS if a == b => Some(false),
            Eq | Ne if below(a, b) || below(b, a) => Some(op == Ne),
            LtU if below(a, b) || at_most(b, a) => Some(below(a, b)),
            LeU if at_most(a, b) || below(b, a) => Some(at_most(a, b)),
            _ => None,
        }
    }

    /// Folds the comparison of a constant with a `Select` of two constants, as in a test of an
    /// enum's variant.
    fn compare_choice(&mut self, op: Compare, a: Value, b: Value) -> Option<Value> {
        let Op::Select(condition, first, second) = self.facts.op(a) else { return None };
        [first, second, b]
            .into_iter()
            .try_for_each(|value| self.facts.constant(value).map(drop))?;
        let [first, second] = [first, second].map(|choice| self.value(Op::Compare(op, choice, b)));
        Some(self.value(Op::Select(condition, first, second)))
    }

    fn select(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        let truth = |value| {
            self.facts.constant(value).filter(|it| it.ty == Type::Bool).map(|it| it.bits != 0)
        };
        let op = match (truth(condition), truth(a), truth(b)) {
            _ if a == b => return Some(a),
            (Some(truth), ..) => return Some(if truth { a } else { b }),
            (_, Some(false), Some(true)) => Op::Unary(Unary::Not, condition),
            (_, _, Some(false)) => Op::Binary(Binary::And, condition, a),
            (_, Some(true), _) => Op::Binary(Binary::Or, condition, b),
            _ if b == condition => Op::Binary(Binary::And, condition, a),
            _ if a == condition => Op::Binary(Binary::Or, condition, b),
            _ => match self.facts.op(condition) {
                Op::Unary(Unary::Not, opposite) => Op::Select(opposite, b, a),
                _ => return None,
            },
        };
        Some(self.value(op))
    }
}
