//! Removes the barriers that keep no conflicting accesses apart.

use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// Lets lowering put a barrier wherever one might be needed.
///
/// A barrier stays if something that can run since the barrier before it, and something that can
/// run before the next, use the same buffer or team array and not only to read it. Accesses that
/// both stand under `thread == 0`, or both have the index `thread`, are in order anyway. Barriers
/// in loops are the first to go.
pub fn remove_idle_barriers(kernel: &mut Kernel) {
    let mut graph = Graph::new(kernel);
    let mut by_depth = graph.barriers.clone();
    by_depth.sort_by_key(|&(_, depth)| Reverse(depth));
    for (node, _) in by_depth {
        let [before, after] = [EARLIER, LATER].map(|direction| graph.reach(node, direction));
        let conflicts = |a: &Access| after.iter().any(|b| a.conflicts_with(b));
        if kernel.team_size == 1 || !before.iter().any(conflicts) {
            graph.nodes[node].step = Step::Nothing;
        }
    }
    let mut stays = graph.barriers.iter().map(|&(node, _)| graph.nodes[node].step == Step::Barrier);
    sweep(&mut kernel.body, &mut stays);
}

fn sweep(block: &mut Block, stays: &mut impl Iterator<Item = bool>) {
    block.retain_mut(|statement| {
        statement.blocks_mut().for_each(|inner| sweep(inner, stays));
        !matches!(statement, Statement::Barrier) || stays.next().expect("each has a verdict")
    });
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shared {
    Buffer(Buffer),
    Array(Array),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Access {
    memory: Shared,
    writes: bool,
    by_leader: bool,
    /// Whether each thread has an element to itself.
    is_own: bool,
}

impl Access {
    fn conflicts_with(&self, other: &Self) -> bool {
        self.memory == other.memory
            && (self.writes || other.writes)
            && !(self.by_leader && other.by_leader)
            && !(self.is_own && other.is_own)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Nothing,
    Access(Access),
    Barrier,
}

const EARLIER: usize = 0;
const LATER: usize = 1;

struct Node {
    step: Step,
    /// In each direction.
    neighbours: [Vec<usize>; 2],
}

/// The order in which accesses and barriers can run.
#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    /// Each barrier's node and the number of loops around it, in the kernel's order.
    barriers: Vec<(usize, u32)>,
    exits: FxHashMap<Label, usize>,
    definitions: FxHashMap<Value, Op>,
}

/// What encloses a block.
#[derive(Clone, Copy)]
struct Context<'a> {
    kernel: &'a Kernel,
    loops: u32,
    by_leader: bool,
}

impl Graph {
    fn new(kernel: &Kernel) -> Self {
        let mut graph = Self::default();
        let start = graph.node(Step::Nothing, None);
        graph.add(&kernel.body, start, Context { kernel, loops: 0, by_leader: false });
        graph
    }

    fn node(&mut self, step: Step, earlier: Option<usize>) -> usize {
        let node = self.nodes.len();
        self.nodes.push(Node { step, neighbours: Default::default() });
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
    fn add(&mut self, block: &Block, mut last: usize, context: Context<'_>) -> Option<usize> {
        for statement in block {
            if let Statement::Let(value, op) = *statement {
                self.definitions.insert(value, op);
            }
            last = match statement {
                Statement::Barrier => {
                    self.barriers.push((self.nodes.len(), context.loops));
                    self.node(Step::Barrier, Some(last))
                }
                Statement::Break(label) => {
                    self.link(Some(last), self.exits[label]);
                    return None;
                }
                Statement::If(condition, then, otherwise) => {
                    let by_leader = context.by_leader || self.picks_leader(*condition);
                    let ends = [
                        self.add(then, last, Context { by_leader, ..context }),
                        self.add(otherwise, last, context),
                    ];
                    let after = self.node(Step::Nothing, ends[0]);
                    self.link(ends[1], after);
                    after
                }
                Statement::Loop(label, body) | Statement::Block(label, body) => {
                    let repeats = matches!(statement, Statement::Loop(..));
                    let [head, after] = [Some(last), None].map(|it| self.node(Step::Nothing, it));
                    self.exits.insert(*label, after);
                    let loops = context.loops + u32::from(repeats);
                    let end = self.add(body, head, Context { loops, ..context });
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

    /// The accesses between a barrier and its neighbours in one direction.
    fn reach(&self, barrier: usize, direction: usize) -> FxHashSet<Access> {
        let (mut seen, mut accesses) = (FxHashSet::default(), FxHashSet::default());
        let mut pending = self.nodes[barrier].neighbours[direction].clone();
        while let Some(node) = pending.pop() {
            let Node { step, neighbours } = &self.nodes[node];
            if *step != Step::Barrier && seen.insert(node) {
                if let Step::Access(access) = *step {
                    accesses.insert(access);
                }
                pending.extend(&neighbours[direction]);
            }
        }
        accesses
    }
}

impl Context<'_> {
    fn access(self, statement: &Statement, definitions: &FxHashMap<Value, Op>) -> Option<Step> {
        let memory = match statement.address()? {
            Address::Buffer { buffer, .. } => {
                self.kernel.buffers[buffer].writable.then_some(Shared::Buffer(buffer))?
            }
            Address::Array { array, .. } => {
                (self.kernel.arrays[array].space == Space::Team).then_some(Shared::Array(array))?
            }
        };
        let writes = !matches!(statement, Statement::Let(_, Op::Load(_)));
        let is_own = definitions[&statement.address()?.operand()] == Op::Query(Query::Thread);
        Some(Step::Access(Access { memory, writes, by_leader: self.by_leader, is_own }))
    }
}
