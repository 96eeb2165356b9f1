//! Adds a probe that detects whether a driver has ended loops early.

use crate::*;
use std::mem;

/// How many iterations the probe counts.
const TRIPS: u64 = 3;

/// Makes a thread store the `I32` 1 at `offset` in the writable `buffer` if a driver with a
/// [`loop_budget`](Capabilities::loop_budget) ended any of its loops. The launch's other results
/// are then worthless.
///
/// A flag that is set at a loop's exits won't do, since the driver's optimizer proves it true. But
/// once the budget is spent, every loop ends after one iteration. So each thread finishes with a
/// short probe loop, and counts its iterations. That costs the kernel's loops nothing, and also
/// covers a budget that a whole subgroup shares. A thread whose budget runs out within the probe
/// reports a cut too.
///
/// Until then, a thread that was cut must stay within its arrays. So each loop's results are hidden
/// from the driver, which would otherwise drop the checks that an exit test implies.
pub fn detect_cut_loops(kernel: &mut Kernel, buffer: Buffer, offset: u64) {
    let mut has_loop = false;
    visit(&kernel.body, &mut |statement| has_loop |= matches!(statement, Statement::Loop(..)));
    if !has_loop {
        return;
    }
    let body = mem::take(&mut kernel.body);
    let mut b = Builder::resume(kernel.clone());
    let (sum, trips) = (b.variable(Type::I64), b.variable(Type::I32));
    // The driver doesn't know that the step is nonzero, so it can't fold the count.
    let teams = b.op(Op::Query(Query::Teams));
    let never = b.compare_with(Compare::Eq, teams, 0);
    hide_results(&mut b, body, never);
    let step = b.convert(Convert::ZeroExtend, teams, Type::I64);
    let last = b.binary_with(Binary::Mul, step, TRIPS - 1);

    let probe = b.label();
    let body = b.block(|b| {
        let so_far = b.get(sum);
        let done = b.compare(Compare::LtU, last, so_far);
        b.break_if(done, probe);
        let next = b.binary(Binary::Add, so_far, step);
        b.set(sum, next);
        let count = b.get(trips);
        let count = b.binary_with(Binary::Add, count, 1);
        b.set(trips, count);
    });
    b.push(Statement::Loop(probe, body));

    let count = b.get(trips);
    let cut = b.compare_with(Compare::Ne, count, TRIPS);
    b.when(cut, |b| {
        let (offset, one) = (b.i64(offset), b.i32(1));
        // Many threads may report at once.
        b.op(Op::Atomic(
            Atomic::Exchange,
            Address::Buffer { buffer, offset, cell: Cell::I32 },
            one,
        ));
    });
    *kernel = b.finish();
}

/// Appends `block`, in which each loop is followed by code that might change the integers it sets.
fn hide_results(b: &mut Builder, block: Block, never: Value) {
    for mut statement in block {
        let mut results = Vec::new();
        if let Statement::Loop(_, body) = &statement {
            visit(body, &mut |it| match *it {
                Statement::Set(variable, _) if !results.contains(&variable) => {
                    results.push(variable)
                }
                _ => {}
            });
        }
        for inner in statement.blocks_mut() {
            *inner = b.block(|b| hide_results(b, mem::take(inner), never));
        }
        b.push(statement);
        for variable in results {
            let ty = b.kernel.variables[variable].0;
            if ty.is_integer() {
                let (other, value) = (b.constant(ty, u64::MAX), b.get(variable));
                let hidden = b.select(never, other, value);
                b.set(variable, hidden);
            }
        }
    }
}
