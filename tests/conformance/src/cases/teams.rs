//! Threads that talk to each other: team arrays, barriers and shuffles.

use crate::Case;
use crate::author::{Author, grid_position, number_types, offset, team_size};
use omp_ir::*;

pub(super) fn cases(capabilities: &Capabilities) -> Vec<Case> {
    let size = team_size(capabilities);
    let mut cases = vec![
        exchange(size, &number_types(capabilities)),
        tree_sum(size),
        all_team_memory(size, capabilities.team_memory),
    ];
    cases.extend(capabilities.subgroups.then(|| shuffles(size)));
    cases
}

/// Each thread reads what the thread at the team's other end wrote.
fn exchange(team_size: u32, types: &[Type]) -> Case {
    let mut k = Author::new("barriers", team_size, 3);
    let (id, thread, mask) = (k.id, k.op(Op::Query(Query::Thread)), u64::from(team_size - 1));
    for &ty in types {
        // The odd length misaligns a next array that is packed without care.
        let array = k.array(Space::Team, ty, team_size + 1);
        let bytes = vec![0; k.threads() * 8];
        let buffer = k.data("mailboxes", true, bytes, 0);
        let in_array = [thread, k.binary_with(Binary::Xor, thread, mask)]
            .map(|index| Address::Array { array, index });
        let in_buffer = [id, k.binary_with(Binary::Xor, id, mask)].map(|id| Address::Buffer {
            buffer,
            offset: offset(&mut k, id, 8, 0),
            cell: Cell::of(ty),
        });
        for (place, [own, other]) in [("a team array", in_array), ("a buffer", in_buffer)] {
            for round in 0..2 {
                let value = k.scramble(id, round, ty);
                k.store(own, value);
                k.push(Statement::Barrier);
                k.record_op(format!("{ty} through {place}"), Op::Load(other));
                k.push(Statement::Barrier);
            }
        }
    }
    k.finish()
}

/// Barriers in a loop, after branches that diverge, and under a condition that differs by team.
fn tree_sum(team_size: u32) -> Case {
    let mut k = Author::new("tree_sum", team_size, 3);
    let (id, thread, team) = (k.id, k.op(Op::Query(Query::Thread)), k.op(Op::Query(Query::Team)));
    let array = k.array(Space::Team, Type::I64, team_size);
    let at = |index| Address::Array { array, index };
    let takes_part = k.compare_with(Compare::Ne, team, 1);
    k.only_if(takes_part, |k| {
        let value = k.scramble(id, 0, Type::I64);
        k.store(at(thread), value);
        k.repeat(team_size.ilog2(), |k, level| {
            k.push(Statement::Barrier);
            let (half, label) = (k.i32(team_size / 2), k.label());
            let stride = k.binary(Binary::ShrU, half, level);
            let body = k.nested(|k| {
                let idle = k.compare(Compare::LeU, stride, thread);
                k.break_if(idle, label);
                let partner = k.binary(Binary::Add, thread, stride);
                let [a, b] = [thread, partner].map(|index| k.op(Op::Load(at(index))));
                let sum = k.binary(Binary::Add, a, b);
                k.store(at(thread), sum);
            });
            k.push(Statement::Block(label, body));
        });
        k.push(Statement::Barrier);
        let first = k.i32(0);
        k.record_op("the team's sum", Op::Load(at(first)));
    });
    k.finish()
}

fn all_team_memory(team_size: u32, bytes: u32) -> Case {
    let mut k = Author::new("all_team_memory", team_size, 2);
    let (id, thread, len) = (k.id, k.op(Op::Query(Query::Thread)), bytes / 4);
    let array = k.array(Space::Team, Type::I32, len);
    let (last, mirror) =
        (k.i32(len - 1), k.binary_with(Binary::Xor, thread, (team_size - 1).into()));
    let [own, other] = [thread, mirror].map(|thread| {
        let distance = k.binary_with(Binary::Mul, thread, (len / team_size).into());
        Address::Array { array, index: k.binary(Binary::Sub, last, distance) }
    });
    k.store(own, id);
    k.push(Statement::Barrier);
    k.record_op("another thread's number", Op::Load(other));
    k.finish()
}

fn shuffles(team_size: u32) -> Case {
    let mut k = Author::new("shuffles", team_size, 2);
    let [lane, subgroup, size] =
        [Query::Lane, Query::Subgroup, Query::SubgroupSize].map(|query| k.op(Op::Query(query)));
    // The IR does not say which threads make up a subgroup, so results go by subgroup and lane.
    let first = k.binary(Binary::Mul, subgroup, size);
    let in_team = k.binary(Binary::Add, first, lane);
    let id = grid_position(&mut k, in_team);
    k.slot = offset(&mut k, id, 8, 0);
    k.record("subgroup_size", size);
    k.record("lane", lane);
    k.record("subgroup", subgroup);
    let (value, sum) = (k.scramble(id, 0, Type::I32), k.variable(Type::I32));
    k.set(sum, value);
    for mask in [0, 1, 2, 3, 4, 7, 8, 16, 31, 32, 63, 64] {
        let limit = k.i32(mask);
        let fits = k.compare(Compare::LtU, limit, size);
        k.only_if(fits, |k| {
            k.record_op(format!("shuffle_xor {mask}"), Op::ShuffleXor { value, mask });
            let own = k.get(sum);
            let other = k.op(Op::ShuffleXor { value: own, mask });
            let smaller = k.compare(Compare::LtU, other, own);
            k.only_if(smaller, |k| {
                let total = k.binary(Binary::Add, own, other);
                k.set(sum, total);
            });
        });
    }
    k.record_op("shuffles between branches that diverge", Op::Get(sum));
    Case { reports_subgroup_size: true, ..k.finish() }
}
