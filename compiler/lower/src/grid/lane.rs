//! The kernel for the host's vector code: one iteration, as a team of one thread. The vector
//! compiler supplies the loop around it.

use super::GridLoop;
use crate::code::Flow;
use crate::language::Frame;
use crate::lowered::Argument;
use crate::memory::{MemoryPlace, MemoryRegion, Place};
use crate::number::{U32, U64};
use crate::{BufferRole, REDUCTION_LANES};
use omp_ir::Query;

pub fn run<'a>(frame: &Frame<'a>, grid_loop: &GridLoop<'a>) -> Flow<()> {
    let (code, kernel) = (frame.code, &frame.kernel);
    let (inputs, team) = (kernel.inputs, code.query(Query::Team));
    let iteration = match kernel.request.variant.short {
        true => team,
        false => inputs.argument(Argument::FirstIteration) + team.cast(U64),
    };
    let lane =
        (team + inputs.argument(Argument::FirstLane).cast(U32)) & (REDUCTION_LANES as i64 - 1);
    let lanes = kernel.request.reductions.iter().enumerate().map(|(number, reduction)| {
        let buffer = inputs.buffer(BufferRole::Lanes(number), "lanes", true);
        let first = MemoryPlace::start(code, MemoryRegion::Buffer(buffer), reduction.ty.clone());
        Place::Memory(first.advanced(lane.cast(U64)))
    });
    let shares: Vec<_> = lanes.zip(&kernel.accumulators.own).collect();
    kernel.reports.catch_at_once(|| {
        shares.iter().try_for_each(|(lane, share)| share.store(lane.load()?))?;
        grid_loop.iterate(frame, iteration)?;
        shares.iter().try_for_each(|(lane, share)| lane.store(share.load()?))
    })
}
