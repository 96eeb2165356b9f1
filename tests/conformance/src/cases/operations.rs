//! Every pure operation on every type, with operands from memory and with literals.

use super::operands::{LITERALS, edges, rows};
use crate::Case;
use crate::author::{Author, number_types, team_size};
use omp_ir::*;

pub(super) fn cases(capabilities: &Capabilities) -> Vec<Case> {
    let mut types = number_types(capabilities);
    types.push(Type::Bool);
    let mut cases = Vec::new();
    for &ty in &types {
        let mut operations = operations(ty, &types);
        operations.retain(|(op, _)| capabilities.missing_for(op).is_none());
        cases.push(from_memory(ty, &operations, team_size(capabilities)));
        cases.push(with_literals(ty, &operations, team_size(capabilities)));
    }
    cases
}

/// An operation on `v0`, `v1` and `v2`, with the edge values of each.
type Operation = (Op, Vec<Vec<Constant>>);

fn operations(ty: Type, types: &[Type]) -> Vec<Operation> {
    let [a, b, c] = [0, 1, 2].map(Value::new);
    let mut all = Vec::new();
    let mut add = |op, types: &[Type]| all.push((op, types.iter().copied().map(edges).collect()));
    add(Op::Select(a, b, c), &[Type::Bool, ty, ty]);
    for &op in Unary::ALL.iter().filter(|op| op.accepts(ty)) {
        add(Op::Unary(op, a), &[ty]);
    }
    for &op in Binary::ALL.iter().filter(|op| op.accepts(ty)) {
        add(Op::Binary(op, a, b), &[ty, op.second_operand(ty)]);
    }
    for &op in Compare::ALL.iter().filter(|op| op.accepts(ty)) {
        add(Op::Compare(op, a, b), &[ty, ty]);
    }
    for &fusion in Fusion::ALL.iter().filter(|_| ty.is_float()) {
        add(Op::MulAdd(fusion, a, b, c), &[ty, ty, ty]);
    }
    for &op in Convert::ALL {
        // `half_conversions` has operands that suit these.
        if matches!(op, Convert::FloatToHalf | Convert::HalfToFloat) {
            continue;
        }
        for &to in types.iter().filter(|&&to| op.accepts(ty, to)) {
            add(Op::Convert(op, a, to), &[ty]);
        }
    }
    all.extend(half_conversions(ty));
    all
}

/// Conversions of 16-bit floats, at the edges of their range and at ties. Narrowing gets no NaN,
/// whose bits are unspecified.
fn half_conversions(from: Type) -> Option<Operation> {
    const HALVES: [u64; 10] =
        [0, 1, 0x3ff, 0x400, 0x3c01, 0x7bff, 0x7c00, 0x7e00, 0x8000, 0xffff_bc00];
    let (least, spacing) = (2f64.powi(-24), 2f64.powi(-10));
    let ties = [
        0.5 * least,
        1.5 * least,
        1023.5 * least,
        1.0 + 0.5 * spacing,
        1.0 + 1.5 * spacing,
        65520.0,
    ];
    let others = [0.0, 0.6 * least, 0.1, 65519.0, 1e30, f64::INFINITY];
    let floats = ties.into_iter().chain(others).flat_map(|it| [it, -it]);
    let (op, to, operands) = match from {
        Type::I32 => {
            (Convert::HalfToFloat, Type::F32, HALVES.map(|it| Constant::new(from, it)).into())
        }
        Type::F32 => (
            Convert::FloatToHalf,
            Type::I32,
            floats.map(|it| Constant::from_float(from, it)).collect(),
        ),
        _ => return None,
    };
    Some((Op::Convert(op, Value::new(0), to), vec![operands]))
}

fn from_memory(ty: Type, operations: &[Operation], team_size: u32) -> Case {
    let mut k = Author::new(format!("operations_{ty}"), team_size, 384 / team_size);
    let input = k.data("operands", false, Vec::new(), 0);
    for (op, edges) in operations {
        apply(&mut k, input, *op, &edges.iter().map(Vec::as_slice).collect::<Vec<_>>());
    }
    if ty.is_float() {
        never_fused(&mut k, input, ty);
    }
    k.finish()
}

/// Emitters spell literals their own way, and drivers simplify around them.
fn with_literals(ty: Type, operations: &[Operation], team_size: u32) -> Case {
    let mut k = Author::new(format!("literals_{ty}"), team_size, 1);
    let input = k.data("operands", false, Vec::new(), 0);
    for constant in edges(ty) {
        k.record_op(format!("const {constant}"), Op::Constant(constant));
    }
    for (op, edges) in operations {
        let literals = if matches!(op, Op::Binary(..)) { LITERALS } else { 2 };
        for position in 0..edges.len() {
            for literal in edges[position].chunks(1).take(literals) {
                let mut choices: Vec<_> = edges.iter().map(Vec::as_slice).collect();
                choices[position] = literal;
                apply(&mut k, input, *op, &choices);
            }
        }
    }
    k.finish()
}

/// Records `op`. An operand with one choice is a literal.
fn apply(k: &mut Author, input: Buffer, op: Op, choices: &[&[Constant]]) {
    let rows = rows(&op, choices, k.threads());
    if rows.is_empty() {
        return;
    }
    let mut applied = op;
    applied.map_operands(|operand| match *choices[operand.index()] {
        [literal] => k.op(Op::Constant(literal)),
        ref edges => load(k, input, edges[0].ty, |thread| rows[thread][operand.index()].bits),
    });
    k.record_op(format!("{} = {op}", k.kernel.result_type(&applied)), applied);
    k.columns.last_mut().expect("a column was just added").source = Some((op, rows));
}

fn load(k: &mut Author, input: Buffer, ty: Type, bits: impl Fn(usize) -> u64) -> Value {
    let address = k.column(input, ty, bits);
    let loaded = k.op(Op::Load(address));
    if ty == Type::Bool { k.compare_with(Compare::Ne, loaded, 0) } else { loaded }
}

/// Sequences whose result changes if a driver fuses or reassociates them.
fn never_fused(k: &mut Author, input: Buffer, ty: Type) {
    let near_one = |thread: usize| Constant::from_float(ty, 1.0 + 1.0 / (thread + 3) as f64);
    let x = load(k, input, ty, |thread| near_one(thread).bits);
    let y = load(k, input, ty, |thread| Constant::from_float(ty, -near_one(thread).float()).bits);
    let square = k.binary(Binary::FMul, x, x);
    k.record_op("x * x + y", Op::Binary(Binary::FAdd, square, y));
    let large = k.op(Op::Constant(Constant::from_float(ty, 1e6)));
    let sum = k.binary(Binary::FAdd, x, large);
    k.record_op("x + 1e6 - 1e6", Op::Binary(Binary::FSub, sum, large));
}
