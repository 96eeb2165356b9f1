//! One result of every thread, and how far a device may stray from the interpreter in it.

use crate::case::SLOT;
use omp_ir::{Binary, Constant, Fusion, Op, Type, Unary, evaluate};

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub what: String,
    pub ty: Type,
    /// The operation under test, on `v0`, `v1` and `v2`, and each thread's operands.
    pub source: Option<(Op, Vec<Row>)>,
}

pub(crate) type Row = Vec<Constant>;

/// The result of `op` on `row`, if it is defined.
pub(crate) fn result(op: &Op, row: &[Constant]) -> Option<Constant> {
    evaluate(op, |value| row[value.index()])?.ok()
}

impl Column {
    /// Describes the first thread whose result is wrong.
    pub fn compare(&self, expected: &[u8], actual: &[u8]) -> Result<(), String> {
        if expected == actual {
            return Ok(());
        }
        let slots = expected.as_chunks::<SLOT>().0.iter().zip(actual.as_chunks::<SLOT>().0);
        for (thread, slots) in slots.enumerate().filter(|(_, (a, b))| a != b) {
            let [expected_bits, bits] = [slots.0, slots.1].map(|slot| u64::from_le_bytes(*slot));
            let [expected, actual] = [expected_bits, bits].map(|bits| Constant::new(self.ty, bits));
            let source = self.source.as_ref().map(|(op, rows)| (op, &rows[thread][..]));
            let rest_is_equal = expected_bits ^ expected.bits == bits ^ actual.bits;
            if !(rest_is_equal && self.ty.is_float() && is_close(source, expected, actual)) {
                let row = source.iter().flat_map(|(_, row)| *row).enumerate();
                let operands: String = row.map(|(n, value)| format!(", v{n} = {value}")).collect();
                return Err(format!(
                    "{}, thread {thread}{operands}: expected {expected} ({expected_bits:#x}) \
                     and got {actual} ({bits:#x})",
                    self.what
                ));
            }
        }
        Ok(())
    }
}

fn is_close(source: Option<(&Op, &[Constant])>, expected: Constant, actual: Constant) -> bool {
    let (wanted, got) = (expected.float(), actual.float());
    if wanted.is_nan() && got.is_nan() {
        return true;
    }
    let Some((op, row)) = source else { return false };
    let within = |scale: f64, bits: i32| (wanted - got).abs() <= scale * 0.5f64.powi(bits);
    match *op {
        Op::Binary(Binary::FMin | Binary::FMax, ..) => {
            got == 0.0 && row.iter().all(|operand| operand.float() == 0.0)
        }
        Op::MulAdd(Fusion::Either, a, b, c) => result(&Op::MulAdd(Fusion::Fused, a, b, c), row)
            .is_some_and(|fused| fused == Constant::from_float(actual.ty, got)),
        Op::Unary(Unary::ApproxSqrt, _) | Op::Binary(Binary::ApproxDiv, ..) => {
            within(wanted.abs(), 20)
        }
        // The IR promises no more than the hardware does, so these follow the loosest: Vulkan's.
        Op::Unary(Unary::ApproxExp2, _) => within(wanted * (4.0 + 2.0 * row[0].float().abs()), 23),
        Op::Unary(Unary::ApproxLog2, _) => within(wanted.abs().max(1.0), 20),
        Op::Unary(Unary::ApproxSin | Unary::ApproxCos, _) => within(1.0, 11),
        _ => false,
    }
}
