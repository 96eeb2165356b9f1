//! Atomics, alone for their results and under contention for their indivisibility.

use super::operands::edges;
use crate::Case;
use crate::author::{Author, offset, team_size};
use omp_ir::*;

pub(super) fn cases(capabilities: &Capabilities) -> Vec<Case> {
    let mut cases = Vec::new();
    for ty in [Type::I32, Type::I64] {
        for (place, in_team) in [("buffer", false), ("team", true)] {
            if in_team && ty == Type::I64 && !capabilities.team_atomics64 {
                continue;
            }
            let mut k = Author::new(format!("atomics_{place}_{ty}"), team_size(capabilities), 3);
            alone(&mut k, ty, in_team);
            contended(&mut k, ty, in_team);
            cases.push(k.finish());
        }
    }
    for (ty, present) in [Type::F32, Type::F64].into_iter().zip(capabilities.atomic_fadd) {
        if present {
            cases.push(float_sum(ty, capabilities));
        }
    }
    use Atomic::*;
    cases.push(totals("atomic_totals", &[Add, And, Or, Xor], capabilities));
    cases.push(totals("atomic_extremes", &[MinU, MaxU], capabilities));
    cases
}

/// 64-bit updates whose results nobody reads. Some devices have no others.
fn totals(name: &str, ops: &[Atomic], capabilities: &Capabilities) -> Case {
    let mut k = Author::new(name, team_size(capabilities), 3);
    let id = k.id;
    let operand = k.scramble(id, 0, Type::I64);
    // So few threads share a place that `And` and `Or` leave some of its bits.
    let place = k.binary_with(Binary::RemU, id, 97);
    let offset = offset(&mut k, place, 8, 0);
    for &op in ops {
        let buffer = k.data(&op.to_string(), true, vec![0x55; 97 * 8], 0);
        k.op(Op::Atomic(op, Address::Buffer { buffer, offset, cell: Cell::I64 }, operand));
    }
    k.finish()
}

fn on_integers() -> impl Iterator<Item = Atomic> {
    Atomic::ALL.iter().copied().filter(|op| op.accepts(Type::I32))
}

/// Every thread adds its number, and no sum on the way is rounded.
fn float_sum(ty: Type, capabilities: &Capabilities) -> Case {
    let mut k = Author::new(format!("atomics_buffer_{ty}"), team_size(capabilities), 3);
    let address = shared_place(&mut k, "a sum", Constant::from_float(ty, 0.5), None);
    let thread = k.op(Op::Query(Query::Thread));
    let addend = k.convert(Convert::UnsignedToFloat, thread, ty);
    k.op(Op::Atomic(Atomic::FAdd, address, addend));
    k.finish()
}

/// Each thread updates a place of its own, over pairs of edge values.
fn alone(k: &mut Author, ty: Type, in_team: bool) {
    let (edges, buffer) = (edges(ty), k.data("own places", true, Vec::new(), 0));
    let [initial, operand] = [1, 18].map(|period| {
        let address = k.column(buffer, ty, |thread| edges[thread / period % 18].bits);
        k.op(Op::Load(address))
    });
    let address = if in_team {
        let array = k.array(Space::Team, ty, k.kernel.team_size);
        Address::Array { array, index: k.op(Op::Query(Query::Thread)) }
    } else {
        k.column(buffer, ty, |_| 0)
    };
    let new = k.constant(ty, 0x1234_5678_9abc_def0);
    let updates = on_integers().map(|op| Op::Atomic(op, address, operand));
    for op in updates.chain([Op::CompareExchange { address, expected: operand, new }]) {
        k.store(address, initial);
        k.record_op(format!("the result of {op}"), op);
        k.record_op(format!("memory after {op}"), Op::Load(address));
    }
}

/// All threads update the same places, in ways whose outcome does not depend on their order.
fn contended(k: &mut Author, ty: Type, in_team: bool) {
    let (id, thread) = (k.id, k.op(Op::Query(Query::Thread)));
    let operand = k.scramble(id, 0, ty);
    let mut places = Vec::new();
    let mut place = |k: &mut Author, what: &str, initial: u64| {
        let address = shared_place(k, what, Constant::new(ty, initial), in_team.then_some(thread));
        places.push((what.to_owned(), address));
        address
    };
    for op in on_integers().filter(|&op| op != Atomic::Exchange) {
        let address = place(k, &format!("contended {op}"), 0x5555_5555_5555_5555);
        k.op(Op::Atomic(op, address, operand));
    }

    let (counter, one) = (place(k, "a ticket counter", 0), k.constant(ty, 1));
    let mut ticket = k.op(Op::Atomic(Atomic::Add, counter, one));
    if ty == Type::I64 {
        ticket = k.convert(Convert::Truncate, ticket, Type::I32);
    }
    let (hash, sum) = (k.scramble(ticket, 0, ty), place(k, "the hash of all tickets", 0));
    k.op(Op::Atomic(Atomic::Add, sum, hash));

    // Every thread writes the same number, so exactly one sees the first.
    let (flag, sum) = (place(k, "contended exchange", 1000), place(k, "the exchanged values", 0));
    let old = k.op(Op::Atomic(Atomic::Exchange, flag, one));
    k.op(Op::Atomic(Atomic::Add, sum, old));

    let address = place(k, "a compare-exchange loop", 0);
    add_by_compare_exchange(k, address, operand);

    if in_team {
        k.push(Statement::Barrier);
        places.into_iter().for_each(|(what, address)| k.record_op(what, Op::Load(address)));
    }
}

/// A place that starts as `initial`: in a team array if there is a `thread` number, else a buffer.
fn shared_place(k: &mut Author, what: &str, initial: Constant, thread: Option<Value>) -> Address {
    let zero = k.i32(0);
    let Some(thread) = thread else {
        let buffer = k.data(what, true, initial.bits.to_le_bytes().to_vec(), -3);
        return Address::Buffer {
            buffer,
            offset: offset(k, zero, 1, 3),
            cell: Cell::of(initial.ty),
        };
    };
    let address = Address::Array { array: k.array(Space::Team, initial.ty, 1), index: zero };
    let (is_first, value) = (k.compare(Compare::Eq, thread, zero), k.op(Op::Constant(initial)));
    k.only_if(is_first, |k| k.store(address, value));
    k.push(Statement::Barrier);
    address
}

fn add_by_compare_exchange(k: &mut Author, address: Address, addend: Value) {
    let ty = k.kernel.type_of(addend);
    let (guess, label) = (k.variable(ty), k.label());
    let body = k.nested(|k| {
        let expected = k.get(guess);
        let new = k.binary(Binary::Add, expected, addend);
        let old = k.op(Op::CompareExchange { address, expected, new });
        let stored = k.compare(Compare::Eq, old, expected);
        k.break_if(stored, label);
        k.set(guess, old);
    });
    k.push(Statement::Loop(label, body));
}
