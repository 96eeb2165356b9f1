//! Unrolls an inner loop in which each lane walks along its own row, as in a matrix times a vector.
//! The copies load neighbouring elements, which one wide load for each lane then serves.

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
        let mut renamed: FxHashMap<_, _> = parameters.iter().copied().zip(current).collect();
        for node in &it.body {
            if let Node::Let(value) = *node {
                let op =
                    function.op(value).with_operands(|it| renamed.get(&it).copied().unwrap_or(it));
                let copy = function.add(function.element(value), op);
                renamed.insert(value, copy);
                body.push(Node::Let(copy));
            }
        }
        it.next.iter().flatten().map(|it| renamed.get(it).copied().unwrap_or(*it)).collect()
    });
    let first = std::mem::replace(&mut it.first, results);
    vec![
        Node::Let(limit),
        Node::Block(after, vec![Node::Loop(Loop { label, first, next: Some(next), body })]),
    ]
}
