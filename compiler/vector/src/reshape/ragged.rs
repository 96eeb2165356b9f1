//! Takes the lanes away from a loop that does little more than walk rows of different lengths, as in
//! a sparse matrix times a vector.
//!
//! Each lane would load its row an element at a time, and idle until the longest row ends. Scalar
//! code makes the same loads without those costs, and the processor overlaps its rows by itself.

use super::counted::Counted;
use super::inner_lanes::one_by_one;
use super::{row_bounds, unroll};
use crate::analysis::{Analysis, Range, Shape, Treatment, Version};
use crate::build::Sum;
use crate::ir::*;
use omp_ir::{Binary, Unary};

/// With more arithmetic than this for each gather, vectors win after all.
const OPERATIONS_PER_GATHER: usize = 2;
/// The copies of an inner loop's body. Processors predict a row's end from the last taken branches,
/// and so see further back if those are fewer.
const COPIES: usize = 4;

pub fn one_row_at_a_time(analysis: &Analysis) -> Option<Analysis> {
    let function = &analysis.source.function;
    let Some(Node::Lanes(teams)) = function.body.last() else { return None };
    let (mut loops, mut has_atomics) = (Vec::new(), false);
    visit(&teams.body, &mut |node| match node {
        Node::Loop(it) => loops.push(it),
        &Node::Let(value) => has_atomics |= function.op(value).has_effect(),
        _ => {}
    });
    if has_atomics || loops.is_empty() || !loops.iter().all(|it| walks_ragged_rows(analysis, it)) {
        return None;
    }
    let mut source = analysis.source.clone();
    let Some(Node::Lanes(mut teams)) = source.function.body.pop() else { return None };
    let function = &mut source.function;
    visit_regions(&mut teams.body, &mut |region| {
        // A new counter would hide that these checks can't fail.
        let never_holds = |it| analysis.ranges.of(it) == Range::of(0);
        region.retain(|node| !matches!(node, Node::If(it, then) if never_holds(*it) && matches!(then[..], [Node::Replay])));
        if let Some(Node::Loop(it)) = region.last_mut() {
            if let Some(counted) = Counted::of(it, analysis, Range::up_to(i64::MAX)) {
                row_bounds::count_from_start(function, analysis, it, &counted);
            }
            unroll::with_exits(function, it, COPIES);
        }
    });
    let (done, mut teams) = one_by_one(function, teams);
    row_bounds::carry_loads(function, analysis, &mut teams);
    function.body.push(Node::Block(done, vec![Node::Loop(teams)]));
    function.remove_dead_code();
    source.is_shared.fill(true);
    Some(Analysis::new(source, Version::Masked))
}

fn walks_ragged_rows(analysis: &Analysis, it: &Loop) -> bool {
    let (function, shapes) = (&analysis.source.function, &analysis.shapes);
    let Some(Counted { counter, end, .. }) = Counted::of(it, analysis, Range::ANY) else {
        return false;
    };
    let (mut gathers, mut walks, mut operations) = (0, false, 0);
    let carried = function.merges(it.label);
    visit(&it.body, &mut |node| {
        let Node::Let(value) = *node else { return };
        let is_varying =
            shapes.of(value) == Shape::Varying && shapes.treatment(value) == Treatment::Plain;
        match function.op(value) {
            Op::Read(from) if shapes.of(from.offset) == Shape::Varying => {
                let mut sum = Sum::default();
                sum.add(function, from.offset, 1);
                let is_counter = |it| {
                    it == counter
                        || matches!(function.op(it), Op::Convert(_, narrow) if narrow == counter)
                };
                walks |= sum.terms().iter().any(|term| is_counter(term.0));
                gathers += 1;
            }
            // A scalar takes as long to divide as a vector.
            Op::Binary(Binary::FDiv | Binary::ApproxDiv, ..)
            | Op::Unary(Unary::Sqrt | Unary::ApproxSqrt, _) => {
                operations += 16 * usize::from(is_varying)
            }
            // Addresses and their checks come almost free in scalar code.
            Op::Compare(_, a, _) if function.element(a).is_integer() => {}
            _ if function.element(value) == omp_ir::Type::Bool
                || analysis.is_index[value.index()] => {}
            _ => operations += usize::from(is_varying),
        }
    });
    // An address that comes from the last trip's loads makes scalar code wait, as in a checksum.
    let is_chased = carried.iter().any(|&it| it != counter && analysis.is_index[it.index()]);
    let is_ragged = shapes.of(end) == Shape::Varying;
    walks && is_ragged && !is_chased && operations <= OPERATIONS_PER_GATHER * gathers
}
