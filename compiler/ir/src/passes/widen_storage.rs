//! Rewrites 8- and 16-bit buffer accesses as 32-bit ones.

use crate::*;
use std::mem;

/// Replaces `U8` and `U16` accesses, for a device without
/// [`narrow_storage`](Capabilities::narrow_storage).
///
/// Each access goes to the aligned word around it, which lies in the same allocation. Other threads
/// may be writing the rest of that word, so in a writable buffer even loads are atomic.
pub fn widen_storage(kernel: &mut Kernel) {
    let body = mem::take(&mut kernel.body);
    let mut b = Builder::resume(kernel.clone());
    widen(&mut b, body);
    *kernel = b.finish();
}

fn widen(b: &mut Builder, block: Block) {
    for statement in block {
        let nested = |b: &mut Builder, body| b.block(|b| widen(b, body));
        let statement = match statement {
            Statement::Let(value, Op::Load(address)) if let Some(field) = locate(b, address) => {
                let word = if field.writable {
                    let zero = b.i32(0);
                    b.op(Op::Atomic(Atomic::Or, field.word, zero))
                } else {
                    b.op(Op::Load(field.word))
                };
                let low = b.binary(Binary::ShrU, word, field.shift);
                Statement::Let(value, Op::Binary(Binary::And, low, field.mask))
            }
            Statement::Store(address, value) if let Some(field) = locate(b, address) => {
                let place = b.binary(Binary::Shl, field.mask, field.shift);
                let others = b.unary(Unary::Not, place);
                b.op(Op::Atomic(Atomic::And, field.word, others));
                let low = b.binary(Binary::And, value, field.mask);
                let bits = b.binary(Binary::Shl, low, field.shift);
                b.op(Op::Atomic(Atomic::Or, field.word, bits));
                continue;
            }
            Statement::If(condition, then, otherwise) => {
                Statement::If(condition, nested(b, then), nested(b, otherwise))
            }
            Statement::Loop(label, body) => Statement::Loop(label, nested(b, body)),
            Statement::Block(label, body) => Statement::Block(label, nested(b, body)),
            other => other,
        };
        b.push(statement);
    }
}

/// The bits `mask << shift` of a little-endian word.
struct BitField {
    word: Address,
    shift: Value,
    mask: Value,
    writable: bool,
}

/// Where `address` lies in its word, if it is narrow.
fn locate(b: &mut Builder, address: Address) -> Option<BitField> {
    let Address::Buffer { buffer, offset, cell: cell @ (Cell::U8 | Cell::U16) } = address else {
        return None;
    };
    let base = b.op(Op::Misalignment(buffer));
    let low = b.convert(Convert::Truncate, offset, Type::I32);
    let sum = b.binary(Binary::Add, base, low);
    let byte = b.binary_with(Binary::And, sum, 3);
    let back = b.convert(Convert::ZeroExtend, byte, Type::I64);
    let offset = b.binary(Binary::Sub, offset, back);
    Some(BitField {
        word: Address::Buffer { buffer, offset, cell: Cell::I32 },
        shift: b.binary_with(Binary::Shl, byte, 3),
        mask: b.i32((1 << (8 * cell.bytes())) - 1),
        writable: b.kernel.buffers[buffer].writable,
    })
}
