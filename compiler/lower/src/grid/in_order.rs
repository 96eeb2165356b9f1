//! The kernel for iterations that can't be split: one thread runs them as the serial loop does.
//!
//! Where a driver has a loop budget, it is launched once for each piece of the iterations.

use super::GridLoop;
use crate::code::{Flow, Register};
use crate::language::{Frame, ReportWriter};
use crate::memory::{MemoryPlace, MemoryRegion};
use crate::message::RERUN_BYTE;
use crate::number::{Scalar, U32, U64};
use crate::{BufferRole, MAX_ITERATIONS, Workspace, WorkspacePurpose};
use omp_front::Type;
use omp_ir::{Address, Cell, Statement};

/// The iterations in a piece if the body has loops of its own, which need most of the loop budget.
const SHORT_PIECE: u64 = 16;

/// Tells the host, if `condition` holds, that the launch must be undone and run in order.
pub fn demand(reports: &ReportWriter<'_>, condition: Scalar<'_>) -> Flow<()> {
    let code = condition.code;
    code.when(condition, || {
        let offset = code.usize(RERUN_BYTE).id;
        let address = Address::Buffer { buffer: reports.status, offset, cell: Cell::I32 };
        code.push(Statement::Store(address, code.constant(U32, 0).id));
        Ok(())
    })
}

/// Writes the kernel. Gives the number of iterations in a piece, and whether the body has loops.
pub fn run<'a>(frame: &Frame<'a>, grid_loop: &GridLoop<'a>) -> Flow<(u64, bool)> {
    let (code, kernel) = (frame.code, &frame.kernel);
    let words = |role, name| {
        let region = MemoryRegion::Buffer(kernel.inputs.buffer(role, name, true));
        MemoryPlace::start(code, region, Type::Primitive(U64))
    };
    let workspace = Workspace { purpose: WorkspacePurpose::Progress, bytes: size_of::<u64>() };
    let progress = words(BufferRole::Workspace(workspace), "progress");
    let (totals, accumulators) = (words(BufferRole::Partials, "partials"), &kernel.accumulators);

    let (first, total, piece) = (progress.read(U64), grid_loop.total.cast(U64), code.register(U64));
    let originals = accumulators.originals(kernel.inputs).concat();
    let starts = originals.iter().zip(totals.read_words(&originals));
    accumulators
        .set_all(starts.map(|(&it, so_far)| first.equals(0).select(it, so_far)).collect())?;

    let (end, loops) = (Register::holding(total.min(first + piece.get())), code.loops());
    let iterate = |number: Scalar<'a>| grid_loop.iterate(frame, number.cast(grid_loop.total.ty));
    // After a panic, all iterations count as done, so that later pieces run none.
    let stop = || kernel.reports.record_fault().map(|()| end.set(total));
    kernel.reports.catch_to_report(|| code.count(first, end.get(), iterate), stop)?;
    progress.write(end.get())?;
    totals.write_words(&accumulators.load_all()?)?;

    let has_loops = code.loops() > loops + 1 + kernel.reports.loops.get();
    let length = match kernel.request.capabilities.loop_budget {
        Some(_) if has_loops => SHORT_PIECE,
        Some(budget) => u64::from(budget / 4).max(1),
        None => MAX_ITERATIONS,
    };
    code.in_prologue(|| piece.set(code.constant(U64, length)));
    Ok((length, has_loops))
}
