//! Shortens the way from one row's end to the next row's first load, in code without lanes. Rows are
//! often so short that this way takes as long as they do.

use super::counted::Counted;
use crate::analysis::{Analysis, Shape};
use crate::build::Sum;
use crate::ir::*;
use omp_ir::{Binary, Compare, Type};

/// Makes a loop over `0..end - start` count from `start` to `end`. The elements of `a[start..end]`
/// then need no address of their own.
pub fn count_from_start(
    function: &mut Function,
    analysis: &Analysis,
    it: &mut Loop,
    counted: &Counted,
) {
    let Op::Binary(Binary::Sub, end, start) = function.op(counted.end) else { return };
    let [ends, starts, _] = analysis.ranges.operands(counted.end);
    let position = function.merges(it.label).iter().position(|&it| it == counted.counter);
    let (Some(position), Some(next)) = (position, &mut it.next) else { return };
    if function.op(counted.begin) != Op::Constant(0) || !ends.join(starts).is_natural() {
        return;
    }
    let ty = function.element(end);
    let [counter, one] = [Op::Merge, Op::Constant(1)].map(|op| function.add(ty, op));
    let is_over = function.add(Type::Bool, Op::Compare(Compare::LeU, end, counter));
    (it.first[position], next[position]) =
        (start, function.add(ty, Op::Binary(Binary::Add, counter, one)));
    function.labels[it.label].0[position] = counter;
    function.values[counted.counter].op = Op::Binary(Binary::Sub, counter, start);
    it.body[counted.test] = Node::If(is_over, vec![Node::Jump(counted.exit)]);
    it.body.splice(..0, [counted.counter, is_over].map(Node::Let));
    it.body.push(Node::Let(next[position]));
}

/// Where a trip of `teams` loads what the last trip has loaded, as with `starts[i]` and
/// `starts[i + 1]`, has it take that value instead. `analysis` is of the same code in lanes.
pub fn carry_loads(function: &mut Function, analysis: &Analysis, teams: &mut Loop) {
    let constant_read = |node: &Node| {
        let &Node::Let(value) = node else { return None };
        let Op::Read(from @ Location { memory: Memory::Buffer(buffer), .. }) = function.op(value)
        else {
            return None;
        };
        (!analysis.source.kernel.buffers[buffer].writable).then_some((value, from))
    };
    let reads: Vec<_> = teams.body.iter().filter_map(constant_read).collect();
    let carried = reads.iter().find_map(|&(value, from)| {
        let Shape::Affine(stride) = analysis.shapes.of(from.offset) else { return None };
        let is_next = |to: Location| {
            (to.memory, to.cell) == (from.memory, from.cell)
                && Sum::distance(function, from.offset, to.offset) == Some(stride)
        };
        Some((value, from, reads.iter().find(|it| is_next(it.1))?.0))
    });
    // A stride holds only within a segment.
    let Some((value, from, ahead)) = carried.filter(|_| analysis.shapes.splits.is_empty()) else {
        return;
    };

    // The first trip loads it in the old place, after whatever check it has.
    let (ty, team) = (function.element(value), function.merges(teams.label)[0]);
    let [last, none, loaded] =
        [Op::Merge, Op::Constant(0), Op::Read(from)].map(|op| function.add(ty, op));
    let is_first = function.add(Type::Bool, Op::Compare(Compare::Eq, team, teams.first[0]));
    let label = function.labels.push(Merges(vec![value]));
    let load = vec![Node::Let(loaded), function.jump(label, vec![loaded])];
    let choice =
        vec![Node::Let(is_first), Node::If(is_first, load), function.jump(label, vec![last])];
    let place = teams.body.iter_mut().find(|node| matches!(node, Node::Let(it) if *it == value));
    *place.expect("it is among the reads") = Node::Block(label, choice);
    function.values[value].op = Op::Merge;
    function.labels[teams.label].0.push(last);
    teams.first.push(none);
    teams.next.iter_mut().for_each(|next| next.push(ahead));
}
