//! The passes that a kernel gets only for a device. The vector compiler has its own ways to the
//! same ends, which need the plain form.

use crate::grid::Draft;
use crate::lowered::{Argument, Teams};
use crate::{Assumptions, BufferRole, GridSize, Request};
use omp_ir::passes::{self, LaunchRanges, Preamble};
use omp_ir::{
    Address, Block, Buffer, Cell, Constant, Kernel, MAX_PARAMETERS, Op, Statement, Type, ValueInfo,
    visit_mut,
};

/// Optimizes further a kernel whose [panics are marked](mark_panics), and drops the `assumptions`
/// that it has no use for. A float, such as the time of a step, may then change freely.
pub fn optimize(
    kernel: &mut Kernel,
    draft: &Draft,
    request: &Request<'_>,
    assumptions: &mut Assumptions,
) -> Preamble {
    let is_mark = panic_marks(draft);
    let integers = draft.arguments.iter().zip(kernel.integer_arguments()).filter(|it| it.1);
    let used: Vec<_> = integers.map(|it| *it.0).chain([Argument::Iterations]).collect();
    assumptions.retain(|it| used.contains(&it));
    let arguments: &Vec<_> = &draft.arguments.iter().map(|&it| assumptions.range(it)).collect();
    let ranges = LaunchRanges {
        arguments,
        teams: most_teams(draft, request, assumptions),
        cuts_loops: request.capabilities.loop_budget.is_some(),
    };

    passes::fold_conditions(kernel, ranges);
    passes::optimize(kernel);
    passes::hoist_accesses(kernel, ranges, &is_mark);
    remove(&mut kernel.body, &is_mark);
    passes::optimize(kernel);
    if request.capabilities.wants_unrolling && passes::unroll_counted_loops(kernel) {
        passes::optimize(kernel);
    }

    passes::share_addresses(kernel);
    passes::narrow_integers(kernel, ranges);
    passes::optimize(kernel);
    if request.variant.small_arrays {
        let is_array = |it: Buffer| matches!(draft.buffers[it.index()], BufferRole::Array(_));
        passes::narrow_offsets(kernel, is_array);
    }
    passes::expand_divisions(kernel);
    passes::optimize(kernel);

    // Two more parameters are for the alarm and for spilled arrays.
    let room = MAX_PARAMETERS.saturating_sub(draft.buffers.len() + draft.arguments.len() + 2);
    let preamble = passes::hoist_invariants(kernel, room);
    if preamble != Preamble::default() {
        passes::optimize(kernel);
    }
    preamble
}

/// Unless the user chooses their number, there are no more teams than iterations.
fn most_teams(draft: &Draft, request: &Request<'_>, assumptions: &Assumptions) -> u32 {
    let iterations = assumptions.range(Argument::Iterations);
    let is_bounded =
        matches!((draft.teams, request.variant.grid_size), (Teams::Same, GridSize::Full))
            && iterations.is_natural();
    u32::try_from(iterations.hi.max(1)).ok().filter(|_| is_bounded).unwrap_or(u32::MAX)
}

/// Puts a store before each jump that ends in a reported panic, since labels don't survive the
/// optimizer. It stores a byte to the status buffer, whose real accesses are all wider.
pub fn mark_panics(kernel: &mut Kernel, draft: &Draft) {
    let buffer = status(draft);
    let [(offset, first), (byte, second)] = [Type::I64, Type::I32].map(|ty| {
        let value = kernel.values.push(ValueInfo(ty));
        (value, Statement::Let(value, Op::Constant(Constant::new(ty, 0))))
    });
    let mark = Statement::Store(Address::Buffer { buffer, offset, cell: Cell::U8 }, byte);
    visit_mut(&mut kernel.body, &mut |statement| {
        for block in statement.blocks_mut() {
            if matches!(block.last(), Some(Statement::Break(label)) if draft.panic_labels.contains(label))
            {
                block.insert(block.len() - 1, mark.clone());
            }
        }
    });
    kernel.body.splice(..0, [first, second]);
}

fn status(draft: &Draft) -> Buffer {
    let position = draft.buffers.iter().position(|it| *it == BufferRole::Status);
    Buffer::new(position.expect("every kernel is written with a status buffer"))
}

fn panic_marks(draft: &Draft) -> impl Fn(&Statement) -> bool + use<> {
    let buffer = status(draft);
    move |statement| matches!(statement.address(), Some(Address::Buffer { buffer: to, cell: Cell::U8, .. }) if to == buffer)
}

fn remove(block: &mut Block, is_mark: &impl Fn(&Statement) -> bool) {
    block.retain_mut(|statement| {
        statement.blocks_mut().for_each(|inner| remove(inner, is_mark));
        !is_mark(statement)
    });
}
