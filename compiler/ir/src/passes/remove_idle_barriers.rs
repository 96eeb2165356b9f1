//! Removes the barriers that separate no conflicting accesses.

use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// Removes unneeded barriers, so that lowering can put one wherever it might be needed.
///
/// A barrier stays if an access since the previous barrier conflicts with an access before the
/// next: both use the same buffer or team array, and at least one writes. Two accesses don't
/// conflict if both are under `thread == 0`, or both have the index `thread`. Barriers in the
/// deepest loops are tried first.
pub fn remove_idle_barriers(kernel: &mut Kernel) {
    let mut graph = FlowGraph::new(kernel);
    let mut by_depth = graph.barriers.clone();
    by_depth.sort_by_key(|&(_, depth)| Reverse(depth));
    for (node, _) in by_depth {
        let [before, after] = [EARLIER, LATER].map(|direction| graph.reach(node, direction));
        let conflicts = |a: &SharedAccess| after.iter().any(|b| a.conflicts_with(b));
        if kernel.team_size == 1 || !before.iter().any(conflicts) {
            graph.nodes[node].event = FlowEvent::Nothing;
        }
    }
    let mut stays =
        graph.barriers.iter().map(|&(node, _)| graph.nodes[node].event == FlowEvent::Barrier);
    sweep(&mut kernel.body, &mut stays);
}

fn sweep(block: &mut Block, stays: &mut impl Iterator<Item = bool>) {
    block.retain_mut(|statement| {
        statement.blocks_mut().for_each(|inner| sweep(inner, stays));
        !matches!(statement, Statement::Barrier) || stays.next().expect("each has a verdict")
    });
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SharedMemory {
    Buffer(Buffer),
    Array(Array),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SharedAccess {
    memory: SharedMemory,
    writes: bool,
    by_leader: bool,
    /// Whether the index is the thread's number, so that each thread has an element to itself.
    is_own: bool,
}

impl SharedAccess {
    fn conflicts_with(&self, other: &Self) -> bool {
        self.memory == other.memory
            && (self.writes || other.writes)
            && !(self.by_leader && other.by_leader)
            && !(self.is_own && other.is_own)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FlowEvent {
    Nothing,
    Access(SharedAccess),
    Barrier,
}

const EARLIER: usize = 0;
const LATER: usize = 1;

struct FlowNode {
    event: FlowEvent,
    /// The predecessors at `EARLIER`, and the successors at `LATER`.
    neighbours: [Vec<usize>; 2],
}

/// The control-flow graph of a kernel's shared accesses and barriers.
#[derive(Default)]
struct FlowGraph {
    nodes: Vec<FlowNode>,
    /// Each barrier's node and the number of loops around it, in the kernel's order.
    barriers: Vec<(usize, u32)>,
    exits: FxHashMap<Label, usize>,
    definitions: FxHashMap<Value, Op>,
}

/// The loops and conditions around a block.
#[derive(Clone, Copy)]
struct Enclosing<'a> {
    kernel: &'a Kernel,
    loops: u32,
    by_leader: bool,
}

impl FlowGraph {
    fn new(kernel: &Kernel) -> Self {
        let mut graph = Self::default();
        let start = graph.node(FlowEvent::Nothing, None);
        graph.add(&kernel.body, start, Enclosing { kernel, loops: 0, by_leader: false });
        graph
    }

    fn node(&mut self, event: FlowEvent, earlier: Option<usize>) -> usize {
        let node = self.nodes.len();
        self.nodes.push(FlowNode { event, neighbours: Default::default() });
        self.link(earlier, node);
        node
    }

    fn link(&mut self, earlier: Option<usize>, later: usize) {
        if let Some(earlier) = earlier {
            self.nodes[earlier].neighbours[LATER].push(later);
            self.nodes[later].neighbours[EARLIER].push(earlier);
        }
    }

    /// Adds a block that follows `last`, and gives the node at its end if that is reached.
    fn add(&mut self, block: &Block, mut last: usize, context: Enclosing<'_>) -> Option<usize> {
        for statement in block {
            if let Statement::Let(value, op) = *statement {
                self.definitions.insert(value, op);
            }
            last = match statement {
                Statement::Barrier => {
                    self.barriers.push((self.nodes.len(), context.loops));
                    self.node(FlowEvent::Barrier, Some(last))
                }
                Statement::Break(label) => {
                    self.link(Some(last), self.exits[label]);
                    return None;
                }
                Statement::If(condition, then, otherwise) => {
                    let by_leader = context.by_leader || self.picks_leader(*condition);
                    let ends = [
                        self.add(then, last, Enclosing { by_leader, ..context }),
                        self.add(otherwise, last, context),
                    ];
                    let after = self.node(FlowEvent::Nothing, ends[0]);
                    self.link(ends[1], after);
                    after
                }
                Statement::Loop(label, body) | Statement::Block(label, body) => {
                    let repeats = matches!(statement, Statement::Loop(..));
                    let [head, after] =
                        [Some(last), None].map(|it| self.node(FlowEvent::Nothing, it));
                    self.exits.insert(*label, after);
                    let loops = context.loops + u32::from(repeats);
                    let end = self.add(body, head, Enclosing { loops, ..context });
                    self.link(end, if repeats { head } else { after });
                    after
                }
                _ => context
                    .access(statement, &self.definitions)
                    .map_or(last, |it| self.node(it, Some(last))),
            };
        }
        Some(last)
    }

    fn picks_leader(&self, condition: Value) -> bool {
        let op = |value| self.definitions[&value];
        matches!(op(condition), Op::Compare(Compare::Eq, a, b)
            if op(a) == Op::Query(Query::Thread)
                && matches!(op(b), Op::Constant(Constant { bits: 0, .. })))
    }

    /// The accesses that can be reached from `barrier` in one direction without crossing another
    /// barrier.
    fn reach(&self, barrier: usize, direction: usize) -> FxHashSet<SharedAccess> {
        let (mut seen, mut accesses) = (FxHashSet::default(), FxHashSet::default());
        let mut pending = self.nodes[barrier].neighbours[direction].clone();
        while let Some(node) = pending.pop() {
            let FlowNode { event, neighbours } = &self.nodes[node];
            if *event != FlowEvent::Barrier && seen.insert(node) {
                if let FlowEvent::Access(access) = *event {
                    accesses.insert(access);
                }
                pending.extend(&neighbours[direction]);
            }
        }
        accesses
    }
}

impl Enclosing<'_> {
    fn access(
        self,
        statement: &Statement,
        definitions: &FxHashMap<Value, Op>,
    ) -> Option<FlowEvent> {
        let memory = match statement.address()? {
            Address::Buffer { buffer, .. } => {
                self.kernel.buffers[buffer].writable.then_some(SharedMemory::Buffer(buffer))?
            }
            Address::Array { array, .. } => (self.kernel.arrays[array].space == Space::Team)
                .then_some(SharedMemory::Array(array))?,
        };
        let writes = !matches!(statement, Statement::Let(_, Op::Load(_)));
        let is_own = definitions[&statement.address()?.operand()] == Op::Query(Query::Thread);
        Some(FlowEvent::Access(SharedAccess { memory, writes, by_leader: self.by_leader, is_own }))
    }
}
