//! Unrolls inner loops that walk along a row, as in a matrix times a vector. If each lane has its
//! own row, the copies load neighbouring elements, which one wide load for each lane then serves.

use super::counted::{Counted, defined_in};
use crate::analysis::{Analysis, Range, Shape, Version};
use crate::build::Sum;
use crate::ir::*;
use omp_ir::{Binary, Compare, Type};
use rustc_hash::FxHashMap;

/// The most nodes in a body that is unrolled.
const MAX_BODY: usize = 48;
/// With a shorter stride, a lane's row is a small struct, which shuffles take apart.
const LEAST_ROW_BYTES: u64 = 32;
/// The bounds within which a few more trips can't overflow a counter.
const BOUNDS: Range = Range { lo: 0, hi: 1 << 62 };

pub fn along_rows(analysis: &Analysis) -> Option<Analysis> {
    if analysis.source.tile.is_some() {
        return None;
    }
    let (mut source, mut is_changed) = (analysis.source.clone(), false);
    let mut body = std::mem::take(&mut source.function.body);
    visit_regions(&mut body, &mut |region| {
        if let Some(Node::Loop(it)) = region.last_mut()
            && is_straight(it)
            && let Some(counted) = Counted::of(it, analysis, BOUNDS)
            && let Some(copies) = copies(analysis, it, &counted)
        {
            let ahead = unrolled(&mut source.function, it, &counted, copies);
            let position = region.len() - 1;
            region.splice(position..position, ahead);
            is_changed = true;
        }
    });
    source.function.body = body;
    source.function.remove_dead_code();
    is_changed.then(|| Analysis::new(source, Version::Masked))
}

/// Whether the exit test is the only branch. Any other loop may have been changed since the analysis.
fn is_straight(it: &Loop) -> bool {
    let mut others = it.body.iter().filter(|node| !matches!(node, Node::Let(_)));
    matches!((others.next(), others.next()), (Some(Node::If(_, then)), None) if matches!(then[..], [Node::Jump(_)]))
}

/// How many copies fill a wide load, if the loop would gain from them.
fn copies(analysis: &Analysis, it: &Loop, counted: &Counted) -> Option<usize> {
    let (function, shapes) = (&analysis.source.function, &analysis.shapes);
    let is_uniform =
        [counted.counter, counted.end].iter().all(|&it| shapes.of(it) == Shape::Uniform);
    if !is_uniform || it.body.len() > MAX_BODY {
        return None;
    }
    let mut changing = defined_in(function, it);
    it.body.iter().find_map(|node| {
        let Node::Let(value) = *node else { return None };
        let op = function.op(value);
        if op.is_pure() && op.operands().all(|it| !changing.contains(&it)) {
            changing.remove(&value);
        }
        let Op::Read(Location { memory: Memory::Buffer(_), offset, cell }) = op else {
            return None;
        };
        let mut sum = Sum::default();
        sum.add(function, offset, 1);
        let steps: Vec<_> = sum.terms().iter().filter(|term| changing.contains(&term.0)).collect();
        let is_far =
            shapes.of(offset).stride().is_none_or(|it| it.unsigned_abs() >= LEAST_ROW_BYTES);
        let window = if cell.bytes() < 4 { 4 } else { 16 };
        (is_far && steps == [&(counted.counter, cell.bytes() as i64)])
            .then_some(window / cell.bytes() as usize)
    })
}

/// The nodes that go before the loop, and run it `copies` trips at a time. It is left with the rest.
fn unrolled(function: &mut Function, it: &mut Loop, counted: &Counted, copies: usize) -> Vec<Node> {
    let parameters = function.merges(it.label).to_vec();
    let [own, results] = [(); 2].map(|()| {
        parameters
            .iter()
            .map(|&it| function.add(function.element(it), Op::Merge))
            .collect::<Vec<_>>()
    });
    let [label, after] =
        [&own, &results].map(|merges| function.labels.push(Merges(merges.clone())));
    let ty = function.element(counted.end);
    let spare = function.add(ty, Op::Constant(copies as u64 - 1));
    let limit = function.add(ty, Op::Binary(Binary::Sub, counted.end, spare));
    let position =
        parameters.iter().position(|&it| it == counted.counter).expect("it is a parameter");
    let is_over = function.add(Type::Bool, Op::Compare(Compare::LeS, limit, own[position]));
    let mut body =
        vec![Node::Let(is_over), Node::If(is_over, vec![function.jump(after, own.clone())])];
    let next = (0..copies).fold(own, |current, _| {
        let lets = it.body.iter().filter(|node| matches!(node, Node::Let(_)));
        append_trip(function, it, lets, current, &mut body)
    });
    let first = std::mem::replace(&mut it.first, results);
    vec![
        Node::Let(limit),
        Node::Block(after, vec![Node::Loop(Loop { label, first, next: Some(next), body })]),
    ]
}

/// Repeats a loop's body `copies` times, with all its exits, if it is short and has no block.
pub fn with_exits(function: &mut Function, it: &mut Loop, copies: usize) {
    let (mut size, mut is_flat) = (0, true);
    visit(&it.body, &mut |node| {
        size += 1;
        is_flat &= matches!(node, Node::Let(_) | Node::If(..) | Node::Jump(_) | Node::Replay);
    });
    if let Some(next) = it.next.clone().filter(|_| is_flat && size <= MAX_BODY) {
        let mut body = it.body.clone();
        let next = (1..copies)
            .fold(next, |current, _| append_trip(function, it, &it.body, current, &mut body));
        (it.body, it.next) = (body, Some(next));
    }
}

/// Appends a copy of some of a loop's nodes, for the trip with these parameters. Gives those of the
/// next trip.
fn append_trip<'n>(
    function: &mut Function,
    it: &Loop,
    nodes: impl IntoIterator<Item = &'n Node>,
    parameters: Vec<Value>,
    body: &mut Region,
) -> Vec<Value> {
    let mut renamed = function.merges(it.label).iter().copied().zip(parameters).collect();
    body.extend(nodes.into_iter().map(|node| copy(function, node, &mut renamed)));
    it.next.iter().flatten().map(|it| renamed.get(it).copied().unwrap_or(*it)).collect()
}

fn copy(function: &mut Function, node: &Node, renamed: &mut FxHashMap<Value, Value>) -> Node {
    let new = |value| renamed.get(&value).copied().unwrap_or(value);
    match *node {
        Node::Let(value) => {
            let copy = function.add(function.element(value), function.op(value).with_operands(new));
            renamed.insert(value, copy);
            Node::Let(copy)
        }
        Node::If(condition, ref then) => {
            Node::If(new(condition), then.iter().map(|it| copy(function, it, renamed)).collect())
        }
        Node::Jump(edge) => {
            let Jump { label, arguments } = function.jumps[edge].clone();
            function.jump(label, arguments.into_iter().map(new).collect())
        }
        Node::Replay => Node::Replay,
        _ => unreachable!("a loop with other nodes is not unrolled"),
    }
}
