//! Splits 64-bit atomics into pairs of 32-bit ones, where the result is the same.

use crate::*;
use std::collections::{HashMap, HashSet};
use std::mem;

/// Splits the 64-bit atomics on a buffer if they are all `Add`, all `And`, all `Or` or all `Xor`,
/// and no old value is used. Other atomics stay.
///
/// Such updates commute and only the final value is seen, which is right however the halves
/// interleave.
pub fn split_atomics(kernel: &mut Kernel) {
    let used = kernel.used_values();
    let mut splittable = HashMap::new();
    visit(&kernel.body, &mut |statement| {
        if let Statement::Let(value, op @ (Op::Atomic(..) | Op::CompareExchange { .. })) = statement
            && let Some(Address::Buffer { buffer, cell: Cell::I64, .. }) = op.address()
        {
            let update = commuting(op).filter(|_| !used.contains(value));
            let shared = splittable.entry(buffer).or_insert(update);
            *shared = shared.filter(|_| *shared == update);
        }
    });
    let buffers = splittable.into_iter().filter_map(|(buffer, update)| update.map(|_| buffer));
    let buffers: HashSet<_> = buffers.collect();
    if !buffers.is_empty() {
        let body = mem::take(&mut kernel.body);
        let mut b = Builder::resume(kernel.clone());
        split(&mut b, body, &buffers);
        *kernel = b.finish();
    }
}

fn commuting(op: &Op) -> Option<Atomic> {
    match *op {
        Op::Atomic(update @ (Atomic::Add | Atomic::And | Atomic::Or | Atomic::Xor), ..) => {
            Some(update)
        }
        _ => None,
    }
}

fn split(b: &mut Builder, block: Block, buffers: &HashSet<Buffer>) {
    for mut statement in block {
        if let Statement::Let(_, Op::Atomic(update, address, operand)) = statement
            && let Address::Buffer { buffer, offset, cell: Cell::I64 } = address
            && buffers.contains(&buffer)
        {
            let offsets = [offset, b.binary_with(Binary::Add, offset, 4)];
            let halves = offsets.map(|offset| Address::Buffer { buffer, offset, cell: Cell::I32 });
            update_halves(b, update, halves, operand);
            continue;
        }
        for inner in statement.blocks_mut() {
            *inner = b.block(|b| split(b, mem::take(inner), buffers));
        }
        b.push(statement);
    }
}

fn update_halves(b: &mut Builder, update: Atomic, halves: [Address; 2], operand: Value) {
    let [low, mut high] = b.halves(operand);
    let old = b.op(Op::Atomic(update, halves[0], low));
    if update == Atomic::Add {
        let sum = b.binary(Binary::Add, old, low);
        let carries = b.compare(Compare::LtU, sum, old);
        let carried = b.binary_with(Binary::Add, high, 1);
        high = b.select(carries, carried, high);
    }
    let has_effect = b.compare_with(Compare::Ne, high, if update == Atomic::And { !0 } else { 0 });
    b.when(has_effect, |b| _ = b.op(Op::Atomic(update, halves[1], high)));
}
