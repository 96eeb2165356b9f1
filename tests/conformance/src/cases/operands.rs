//! Chooses operands: edge values first, then random ones.

use crate::column::{Row, result};
use fastrand::Rng;
use omp_ir::*;

/// How many edge values are paired with each other.
const PAIRED: usize = 18;
/// How many edge values also appear as literals.
pub(super) const LITERALS: usize = 6;

/// The edge values of `ty`, the most telling first.
pub(super) fn edges(ty: Type) -> Vec<Constant> {
    if ty.is_float() {
        return float_edges(ty);
    }
    let min = 1 << (ty.bits() - 1);
    let edges: &[u64] = &[
        [0, 1, u64::MAX, min, 8, 7],
        [2, 31, 32, 63, min - 1, min + 1],
        [!1, !6, 0xffff, 0x8000_0000, 0xffff_ffff, 0x1_0001_0000],
        // Ties and near-ties in conversions to floats, where rounding twice goes wrong.
        [(1 << 24) + 1, (1 << 24) + 3, (1 << 53) + 1, (1 << 53) + 3, !(1 << 24), !(1 << 53)],
        [(1 << 60) + (1 << 36) + 1, min + (min >> 24) + 1, min + (min >> 24), min + 1025, 255, 128],
    ]
    .concat();
    let count = if ty == Type::Bool { 2 } else { edges.len() };
    edges[..count].iter().map(|&bits| Constant::new(ty, bits)).collect()
}

fn float_edges(ty: Type) -> Vec<Constant> {
    let (max, min, epsilon) = match ty {
        Type::F32 => (f32::MAX.into(), f32::MIN_POSITIVE.into(), f32::EPSILON.into()),
        _ => (f64::MAX, f64::MIN_POSITIVE, f64::EPSILON),
    };
    let below = |power: i32| 2f64.powi(power) * (1.0 - epsilon / 2.0);
    let edges = [
        [0.0, -0.0, 1.0, f64::INFINITY, f64::NAN, -3.0],
        [-1.0, f64::NEG_INFINITY, max, -max, min, 0.5],
        [1.0 + epsilon, below(0), epsilon / 2.0, 0.1, 2.0, 1e10],
        [-0.5, 1.5, -1.5, 2.5, -2.5, below(-1)],
        [1.0 / epsilon + 1.0, 0.5 / epsilon + 0.5, -below(0), -min, 1e-30, 1e300],
        [below(31), below(32), below(63), below(64), 2f64.powi(31), 2f64.powi(63)],
        [-(2f64.powi(31)), -(2f64.powi(63)), -2147483648.5, 16777217.0, 16777219.0, -1e-300],
    ];
    edges.as_flattened().iter().map(|&value| Constant::from_float(ty, value)).collect()
}

fn random(rng: &mut Rng, ty: Type) -> Constant {
    if ty.is_float() {
        let exponent = if rng.bool() { rng.i32(-2..5) } else { rng.i32(-40..66) };
        return Constant::from_float(ty, (rng.f64() * 2.0 - 1.0) * 2f64.powi(exponent));
    }
    let bits = Constant::new(ty, rng.u64(..)).bits;
    Constant::new(ty, if rng.bool() { bits } else { bits >> rng.u32(..ty.bits()) })
}

/// `count` rows on which all devices agree about `op`, or none if there are none. `choices` has the
/// edge values of each operand. An operand with one choice is never random.
pub(super) fn rows(op: &Op, choices: &[&[Constant]], count: usize) -> Vec<Row> {
    let mut rng = Rng::with_seed(1);
    let varying = choices.iter().filter(|edges| edges.len() > 1).count();
    let limit = [usize::MAX, usize::MAX, PAIRED, 6][varying];
    let mut rows = choices.iter().fold(vec![Row::new()], |rows, edges| {
        let extend =
            |row: Row| edges.iter().take(limit).map(move |&edge| [&row[..], &[edge]].concat());
        rows.into_iter().flat_map(extend).collect()
    });
    rows.retain(|row| is_portable(op, row));
    let attempts =
        if varying == 0 { 0 } else { count.saturating_sub(rows.len()).min(count / 4) * 3 };
    for _ in 0..attempts {
        let pick = |edges: &&[Constant]| match edges {
            [only] => *only,
            _ => random(&mut rng, edges[0].ty),
        };
        let mut row: Row = choices.iter().map(pick).collect();
        if matches!(op, Op::MulAdd(..)) && varying == 3 && rng.bool() {
            // What is left is the product's rounding error, or zero without fusion.
            row[2] = Constant::from_float(row[2].ty, -row[0].float() * row[1].float());
        }
        if is_portable(op, &row) {
            rows.push(row);
        }
    }
    rows.iter().cycle().take(count).cloned().collect()
}

fn is_portable(op: &Op, row: &[Constant]) -> bool {
    let Some(result) = result(op, row) else { return false };
    let all = |low: f64, high: f64| row.iter().all(|x| (low..high).contains(&x.float().abs()));
    let in_domain = match *op {
        Op::Unary(Unary::ApproxSqrt | Unary::ApproxLog2, _) => {
            row[0].float() > 0.0 && all(1e-30, 1e30)
        }
        Op::Unary(Unary::ApproxExp2, _) => all(0.0, 30.0),
        Op::Unary(Unary::ApproxSin | Unary::ApproxCos, _) => all(0.0, std::f64::consts::PI),
        Op::Binary(Binary::ApproxDiv, ..) => all(1e-12, 1e12),
        // These may round up to the least normal number from below, where a device may flush.
        Op::Binary(Binary::FMul | Binary::FDiv, ..) => !is_tiny(result, 2.0),
        Op::MulAdd(..) => {
            !is_tiny(Constant::from_float(result.ty, row[0].float() * row[1].float()), 2.0)
        }
        _ => true,
    };
    in_domain && !row.iter().chain([&result]).any(|&value| is_tiny(value, 1.0))
}

/// Whether `value` is a float between zero and `factor` times the least normal number.
fn is_tiny(value: Constant, factor: f64) -> bool {
    let least = if value.ty == Type::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    value.ty.is_float() && value.float() != 0.0 && value.float().abs() < least * factor
}
