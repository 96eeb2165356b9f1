//! Moves a thread's largest arrays to a buffer.
//!
//! A driver reserves private memory for every thread that could ever be resident, or refuses the
//! kernel. A buffer needs room only for the teams of one launch.

use crate::*;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::mem;

/// Leaves at most `limit` bytes of private arrays in use. If that takes a change, the kernel gets
/// one more buffer, and the result is the bytes that it needs for each team.
///
/// The unused arrays are left for [`optimize`](super::optimize()) to remove.
pub fn spill_private_arrays(kernel: &mut Kernel, limit: u64) -> Option<u64> {
    let size = |info: &ArrayInfo| u64::from(info.len) * Cell::of(info.element).bytes();
    let mut private: Vec<_> =
        kernel.arrays.iter().filter(|it| it.1.space == Space::Private).collect();
    private.sort_by_key(|it| Reverse(size(it.1)));
    let mut left: u64 = private.iter().map(|it| size(it.1)).sum();
    let (mut starts, mut team_bytes) = (FxHashMap::default(), 0);
    for (array, info) in private {
        if left > limit {
            left -= size(info);
            starts.insert(array, team_bytes);
            team_bytes += (size(info) * u64::from(kernel.team_size)).next_multiple_of(8);
        }
    }
    if starts.is_empty() {
        return None;
    }
    let body = mem::take(&mut kernel.body);
    let mut b = Builder::resume(kernel.clone());
    let [team, thread] = [Query::Team, Query::Thread].map(|query| {
        let number = b.op(Op::Query(query));
        b.widened(number)
    });
    let team_start = b.binary_with(Binary::Mul, team, team_bytes);
    let buffer = b.buffer("large locals", true);
    Spill { buffer, team_start, thread, starts }.rewrite(&mut b, body);
    *kernel = b.finish();
    Some(team_bytes)
}

struct Spill {
    buffer: Buffer,
    team_start: Value,
    thread: Value,
    /// Where each array starts in its team's part of the buffer.
    starts: FxHashMap<Array, u64>,
}

impl Spill {
    fn rewrite(&self, b: &mut Builder, block: Block) {
        for mut statement in block {
            for inner in statement.blocks_mut() {
                *inner = b.block(|b| self.rewrite(b, mem::take(inner)));
            }
            if let Some(address) = statement.address_mut()
                && let Address::Array { array, index } = *address
                && let Some(&start) = self.starts.get(&array)
            {
                *address = self.locate(b, start, Cell::of(b.kernel.arrays[array].element), index);
            }
            b.push(statement);
        }
    }

    /// The threads' copies of one element are adjacent, so that their accesses coalesce.
    fn locate(&self, b: &mut Builder, start: u64, cell: Cell, index: Value) -> Address {
        let column = b.binary_with(Binary::Mul, self.thread, cell.bytes());
        let own = b.binary(Binary::Add, self.team_start, column);
        let (index, row_bytes) = (b.widened(index), cell.bytes() * u64::from(b.kernel.team_size));
        let row = b.binary_with(Binary::Mul, index, row_bytes);
        let offset = b.binary(Binary::Add, own, row);
        Address::Buffer {
            buffer: self.buffer,
            offset: b.binary_with(Binary::Add, offset, start),
            cell,
        }
    }
}
