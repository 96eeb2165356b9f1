//! Has a kernel sound an alarm when it writes to the status buffer.
//!
//! That buffer takes atomics, so it must be in the device's memory, and reading it would add a copy
//! to each launch. The alarm takes one store, so it can be in memory that the host reads in place.

use crate::BufferRole;
use crate::message::LATCH_WORD;
use omp_ir::{Address, Atomic, Block, Buffer, Builder, Cell, Compare, Kernel, Op, Statement};
use std::mem;

/// Adds a buffer for [`BufferRole::Alarm`] to the kernel and to its `roles`.
pub fn add(kernel: &mut Kernel, roles: &mut Vec<BufferRole>) {
    let Some(status) = roles.iter().position(|role| *role == BufferRole::Status) else { return };
    let body = mem::take(&mut kernel.body);
    let mut b = Builder::resume(kernel.clone());
    let alarm = Alarm { status: Buffer::new(status), alarm: b.buffer("alarm", true) };
    roles.push(BufferRole::Alarm);
    alarm.add_to(&mut b, body, false);
    *kernel = b.finish();
}

struct Alarm {
    status: Buffer,
    alarm: Buffer,
}

impl Alarm {
    /// `has_sounded` says whether every path to the block has sounded the alarm.
    fn add_to(&self, b: &mut Builder, block: Block, mut has_sounded: bool) {
        for mut statement in block {
            let reports = matches!(statement.address(), Some(Address::Buffer { buffer, .. }) if buffer == self.status);
            if reports && !mem::replace(&mut has_sounded, true) {
                self.sound(b);
            }
            for inner in statement.blocks_mut() {
                *inner = b.block(|b| self.add_to(b, mem::take(inner), has_sounded));
            }
            b.push(statement);
        }
    }

    /// Only the thread that clears the latch stores, since each store crosses the bus.
    fn sound(&self, b: &mut Builder) {
        let (zero, start, latch) = (b.i32(0), b.i64(0), b.i64(8 * LATCH_WORD as u64));
        let cell = |buffer, offset| Address::Buffer { buffer, offset, cell: Cell::I32 };
        let before = b.op(Op::Atomic(Atomic::Exchange, cell(self.status, latch), zero));
        let is_first = b.compare(Compare::Ne, before, zero);
        b.when(is_first, |b| b.push(Statement::Store(cell(self.alarm, start), zero)));
    }
}
