//! Gives the lanes to inner loops, where each iteration of the marked loop fills a row.
//!
//! With a row in each lane, every access would be a gather or a scatter. An inner loop can have the
//! lanes instead if it carries nothing but its counter, and its stores go to neighbouring elements
//! that no other of its iterations touches.

use super::commits;
use super::counted::{Counted, defined_in};
use crate::MAX_TEAMS;
use crate::analysis::{Analysis, Range, Shape, Version};
use crate::build::Sum;
use crate::import::Source;
use crate::ir::*;
use omp_ir::{Binary, Compare, Convert, Type};
use rustc_hash::FxHashSet;

/// An inner loop that can't have this many trips would leave too many lanes idle.
const LEAST_TRIPS: i64 = 16;
/// A store with a longer stride is as slow as a scatter.
const MAX_STRIDE: u64 = 64;

pub fn move_inwards(outer: &Analysis) -> Option<Analysis> {
    let (mut scatters, mut has_atomics) = (false, false);
    visit(&outer.source.function.body, &mut |node| {
        has_atomics |= matches!(*node, Node::Let(it) if outer.source.function.op(it).has_effect());
        let Node::Loop(it) = node else { return };
        visit(&it.body, &mut |node| {
            scatters |= matches!(node, Node::Write(to @ Location { memory: Memory::Buffer(_), .. }, _) if !is_plain(outer, to));
        });
    });
    if !scatters || has_atomics || outer.source.kernel.team_size > 1 {
        return None;
    }
    // A loop that turns out to be dependent stays scalar, and those inside it get their turn.
    let mut dependent = FxHashSet::default();
    loop {
        let mut mover =
            Mover { outer, source: outer.source.clone(), dependent: &dependent, moved: Vec::new() };
        mover.function()?;
        let Mover { source, moved, .. } = mover;
        let inner = Analysis::new(source, Version::Masked);
        let before = dependent.len();
        visit(&inner.source.function.body, &mut |node| match node {
            Node::Lanes(it) if !is_independent(&inner, it) => {
                dependent.extend(
                    moved.iter().filter(|moved| moved.0 == it.counter).map(|moved| moved.1),
                );
            }
            _ => {}
        });
        if dependent.len() == before {
            return Some(inner);
        }
    }
}

/// An ordinary loop over the iterations of a lane loop, and the block that it must lie in.
pub fn one_by_one(function: &mut Function, teams: LaneLoop) -> (Label, Loop) {
    let (done, label) = (
        function.labels.push(Merges::default()),
        function.labels.push(Merges(vec![teams.counter])),
    );
    let one = function.add(Type::I32, Op::Constant(1));
    let is_over = function.add(Type::Bool, Op::Compare(Compare::LeS, teams.end, teams.counter));
    let next = function.add(Type::I32, Op::Binary(Binary::Add, teams.counter, one));
    let test = [
        Node::Let(is_over),
        Node::If(is_over, vec![function.jump(done, Vec::new())]),
        Node::Let(next),
    ];
    let team_loop = Loop {
        label,
        first: vec![teams.begin],
        next: Some(vec![next]),
        body: test.into_iter().chain(teams.body).collect(),
    };
    (done, team_loop)
}

fn is_plain(analysis: &Analysis, location: &Location) -> bool {
    analysis.shapes.of(location.offset).stride().is_some_and(|it| it.unsigned_abs() <= MAX_STRIDE)
}

fn accesses(function: &Function, region: &[Node]) -> Vec<(Location, bool)> {
    let mut accesses = Vec::new();
    visit(region, &mut |node| match *node {
        Node::Write(location, _) => accesses.push((location, true)),
        Node::Let(value) => {
            let op = function.op(value);
            accesses.extend(op.location().map(|location| (location, op.has_effect())));
        }
        _ => {}
    });
    accesses
}

/// Whether the lanes of a group touch different bytes wherever one of them writes.
fn is_independent(analysis: &Analysis, lanes: &LaneLoop) -> bool {
    let (function, shapes) = (&analysis.source.function, &analysis.shapes);
    let all = accesses(function, &lanes.body);
    let is_own_struct = |written: Location, other: Location| {
        let (Shape::Affine(stride), Some(ahead)) =
            (shapes.of(written.offset), Sum::distance(function, written.offset, other.offset))
        else {
            return false;
        };
        let span = (written.cell.bytes() as i64)
            .max(ahead.saturating_add(other.cell.bytes() as i64))
            .saturating_sub(ahead.min(0));
        span <= stride.abs()
    };
    all.iter().filter(|access| access.1).all(|&(written, _)| match written.memory {
        Memory::Array(array) => !analysis.source.is_shared[array.index()],
        memory => {
            let mut others = all.iter().filter(|other| other.0.memory == memory);
            is_plain(analysis, &written)
                && shapes.is_early(written.offset)
                && others.all(|other| is_own_struct(written, other.0))
        }
    })
}

struct Mover<'a> {
    outer: &'a Analysis,
    source: Source,
    dependent: &'a FxHashSet<Label>,
    /// The counter of each new lane loop, and the label of the loop that it was.
    moved: Vec<(Value, Label)>,
}

impl Mover<'_> {
    /// Fails if some innermost loop would be left without lanes.
    fn function(&mut self) -> Option<()> {
        let mut body = std::mem::take(&mut self.source.function.body);
        let Some(Node::Lanes(mut teams)) = body.pop() else { return None };
        self.region(&mut teams.body)?;

        let function = &mut self.source.function;
        let (done, teams) = one_by_one(function, teams);
        body.push(Node::Block(done, vec![Node::Loop(teams)]));
        function.body = body;
        function.remove_dead_code();
        commits::mark(function);
        self.share_arrays();
        Some(())
    }

    /// Only an array that no code but one lane loop touches has a copy for each lane.
    fn share_arrays(&mut self) {
        let (function, is_shared) = (&self.source.function, &mut self.source.is_shared);
        let (all, mut lane_loops) = (accesses(function, &function.body), Vec::new());
        visit(&function.body, &mut |node| {
            if let Node::Lanes(it) = node {
                lane_loops.push(accesses(function, &it.body));
            }
        });
        for (array, _) in self.source.kernel.arrays.iter() {
            let count = |list: &[(Location, bool)]| {
                list.iter().filter(|it| it.0.memory == Memory::Array(array)).count()
            };
            is_shared[array.index()] = lane_loops.iter().all(|own| count(own) < count(&all));
        }
    }

    /// Gives whether the region has a lane loop now.
    fn region(&mut self, region: &mut Region) -> Option<bool> {
        let mut has_lanes = false;
        if let Some(Node::Loop(it)) = region.last()
            && let Some(replacement) = self.lane_loop(it)
        {
            region.pop();
            self.region(region)?;
            region.extend(replacement);
            return Some(true);
        }
        for node in region {
            let is_loop = matches!(node, Node::Loop(_));
            let inside = node.region_mut().map_or(Some(false), |inner| self.region(inner))?;
            if is_loop && !inside {
                return None;
            }
            has_lanes |= inside;
        }
        Some(has_lanes)
    }

    /// The nodes that replace a loop, if its form allows lanes.
    fn lane_loop(&mut self, it: &Loop) -> Option<[Node; 4]> {
        let Counted { counter: index, begin, end, test, exit } =
            Counted::of(it, self.outer, Range::up_to(MAX_TEAMS.into()))?;
        let function = &mut self.source.function;
        let Jump { label: after, arguments } = function.jumps[exit].clone();
        let mut body = it.body.clone();
        body.remove(test);
        let finished = function.labels.push(Merges::default());
        let is_fit = !self.dependent.contains(&it.label)
            && self.outer.ranges.of(end).hi >= LEAST_TRIPS
            && function.merges(it.label).len() == 1
            && arguments.iter().all(|argument| !defined_in(function, it).contains(argument))
            && accesses(function, &body).iter().any(|access| access.1)
            && keep_inside(function, &mut body, finished);
        if !is_fit {
            return None;
        }
        let [counter, zero] = [Op::Merge, Op::Constant(0)].map(|op| function.add(Type::I32, op));
        let [begin, end] = [begin, end].map(|bound| match function.element(bound) {
            Type::I64 => function.add(Type::I32, Op::Convert(Convert::Truncate, bound)),
            _ => function.add(Type::I32, Op::Binary(Binary::Add, bound, zero)),
        });
        function.values[index].op = match function.element(index) {
            Type::I64 => Op::Convert(Convert::ZeroExtend, counter),
            _ => Op::Binary(Binary::Add, counter, zero),
        };
        function.labels[it.label].0.clear();
        body.insert(0, Node::Let(index));
        body.push(function.jump(finished, Vec::new()));
        self.moved.push((counter, it.label));
        let lanes = LaneLoop { counter, begin, end, body: vec![Node::Block(finished, body)] };
        Some([
            Node::Let(begin),
            Node::Let(end),
            Node::Lanes(lanes),
            function.jump(after, arguments),
        ])
    }
}

/// Makes the faults of a body go to `finished`. Gives whether nothing else leaves the body.
fn keep_inside(function: &mut Function, body: &mut Region, finished: Label) -> bool {
    let (mut own, mut stays) = (vec![finished], true);
    visit(body, &mut |node| {
        if let Node::Block(label, _) = node {
            own.push(*label);
        }
    });
    visit_regions(body, &mut |region| match &mut region[..] {
        [.., Node::Report(_), last] => *last = function.jump(finished, Vec::new()),
        [.., Node::Jump(edge)] => stays &= own.contains(&function.jumps[*edge].label),
        _ => {}
    });
    stays
}
