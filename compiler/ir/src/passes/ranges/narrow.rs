//! Computes in 32 bits the `I64`s that fit there. A GPU takes two or more instructions for each
//! 64-bit one.

use super::{Finding, LaunchRanges, walk};
use crate::passes::rewrite::{Rewriter, replace_operations};
use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem;

/// Leaves the conversions that cancel for [`optimize`](crate::passes::optimize()) to remove.
pub fn narrow_integers(kernel: &mut Kernel, launch: LaunchRanges<'_>) {
    let Some(findings) = walk::findings(kernel, launch) else { return };
    let (mut offsets, mut reads) = (FxHashSet::default(), FxHashMap::<Variable, Range>::default());
    visit(&kernel.body, &mut |statement| {
        offsets.extend(statement.address().map(Address::operand));
        if let Statement::Let(value, Op::Get(variable)) = *statement
            && kernel.type_of(value) == Type::I64
        {
            let range = findings[value.index()].result;
            reads.entry(variable).and_modify(|all| *all = all.join(range)).or_insert(range);
        }
    });
    let extensions = reads.into_iter().filter_map(|(it, range)| Some((it, extension(range)?)));
    let extensions: FxHashMap<_, _> = extensions.collect();

    replace_operations(kernel, |b, op| match op {
        // An access scales an index and adds a constant at no cost, if that is done in 64 bits.
        Op::Binary(Binary::Add | Binary::Mul | Binary::Shl, _, last)
            if offsets.contains(&b.current()) && matches!(b.facts(last).op, Op::Constant(_)) =>
        {
            None
        }
        _ => narrowed(b, op, findings[b.current().index()]),
    });
    extensions.keys().for_each(|&it| kernel.variables[it].0 = Type::I32);
    let mut body = mem::take(&mut kernel.body);
    convert_variables(kernel, &mut body, &extensions);
    kernel.body = body;
}

/// The conversion that restores a number of this range from its low half.
fn extension(range: Range) -> Option<Convert> {
    let signed = || range.is_within(Range::I32).then_some(Convert::SignExtend);
    range.is_within(Range::U32).then_some(Convert::ZeroExtend).or_else(signed)
}

fn narrowed(b: &mut Rewriter, op: Op, Finding { result, operands }: Finding) -> Option<Value> {
    use {Binary::*, Compare::*};
    let is_wide = |value| b.kernel.type_of(value) == Type::I64;
    let fit = |within| operands.iter().all(|it| it.is_within(within));
    let narrow = match op {
        Op::Binary(Add | Sub | Mul | And | Or | Xor, x, _) | Op::Select(_, x, _) if is_wide(x) => {
            op
        }
        Op::Binary(Shl, x, _) if is_wide(x) && operands[1].is_within(Range::up_to(31)) => op,
        Op::Binary(ShrU, x, _)
            if is_wide(x) && fit(Range::U32) && operands[1].is_within(Range::up_to(31)) =>
        {
            op
        }
        Op::Binary(DivU | RemU, x, _) if is_wide(x) && fit(Range::U32) => op,
        // Within this range, the quotient can't overflow.
        Op::Binary(DivS, x, _)
            if is_wide(x) && fit(Range { lo: Range::I32.lo + 1, ..Range::I32 }) =>
        {
            op
        }
        Op::Compare(_, x, _) if is_wide(x) && fit(Range::I32) => return Some(on_low_halves(b, op)),
        Op::Compare(order, x, y) if is_wide(x) && fit(Range::U32) => {
            let order = if order == LtS {
                LtU
            } else if order == LeS {
                LeU
            } else {
                order
            };
            return Some(on_low_halves(b, Op::Compare(order, x, y)));
        }
        Op::Convert(Convert::UnsignedToFloat, x, _)
            if is_wide(x) && operands[0].is_within(Range::U32) =>
        {
            return Some(on_low_halves(b, op));
        }
        Op::Convert(Convert::SignedToFloat, x, _)
            if is_wide(x) && operands[0].is_within(Range::I32) =>
        {
            return Some(on_low_halves(b, op));
        }
        _ => return None,
    };
    let (extension, low) = (extension(result)?, on_low_halves(b, narrow));
    Some(b.convert(extension, low, Type::I64))
}

fn on_low_halves(b: &mut Builder, mut op: Op) -> Value {
    op.map_operands(|it| match b.kernel.type_of(it) {
        Type::I64 => b.convert(Convert::Truncate, it, Type::I32),
        _ => it,
    });
    b.op(op)
}

/// Adapts the uses of the variables that have become `I32`s.
fn convert_variables(
    kernel: &mut Kernel,
    block: &mut Block,
    extensions: &FxHashMap<Variable, Convert>,
) {
    for mut statement in mem::take(block) {
        statement.blocks_mut().for_each(|inner| convert_variables(kernel, inner, extensions));
        match &mut statement {
            Statement::Let(_, op)
                if let Op::Get(variable) = *op
                    && let Some(&extension) = extensions.get(&variable) =>
            {
                *op = Op::Convert(extension, kernel.define(*op, block), Type::I64);
            }
            Statement::Set(variable, value) if extensions.contains_key(variable) => {
                *value = kernel.define(Op::Convert(Convert::Truncate, *value, Type::I32), block);
            }
            _ => {}
        }
        block.push(statement);
    }
}
