//! Fuses the code of several rows. What is the same for all of them is written once, and they share
//! their loops and branches.

use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The values that differ between rows, given that `seeds` do and `common` don't.
pub fn per_row(function: &Function, seeds: &[Value], common: &[Value]) -> FxHashSet<Value> {
    let mut users = vec![Vec::new(); function.values.len()];
    for ((value, definition), merged) in function.values.iter().zip(function.merged_values()) {
        definition.op.operands().chain(merged).for_each(|it| users[it.index()].push(value));
    }
    let (mut differing, mut pending) = (FxHashSet::default(), seeds.to_vec());
    while let Some(value) = pending.pop() {
        if !common.contains(&value) && differing.insert(value) {
            pending.extend(&users[value.index()]);
        }
    }
    differing
}

/// Whether rows can run `region` together: they take one path, and could start over at any time.
pub fn can_fuse(function: &Function, region: &[Node], differing: &FxHashSet<Value>) -> bool {
    let mut can = true;
    visit(region, &mut |node| {
        can &= match node {
            Node::If(condition, then) => {
                !differing.contains(condition) || matches!(then[..], [Node::Replay])
            }
            Node::Lanes(it) => !differing.contains(&it.begin) && !differing.contains(&it.end),
            Node::Write(to, _) => {
                matches!(to.memory, Memory::Buffer(_)) && differing.contains(&to.offset)
            }
            Node::Let(value) => !function.op(*value).has_effect(),
            Node::Commit | Node::Report(_) | Node::Barrier => false,
            _ => true,
        };
    });
    can
}

pub struct Jam<'a> {
    pub function: &'a mut Function,
    pub differing: &'a FxHashSet<Value>,
    /// For each row, the copy of each value. One that is here from the start keeps its entry.
    pub rows: Vec<FxHashMap<Value, Value>>,
    pub labels: FxHashMap<Label, Label>,
}

impl Jam<'_> {
    pub fn region(&mut self, region: &[Node]) -> Region {
        let mut fused = Region::new();
        for node in region {
            match node {
                Node::Let(value) if self.rows[0].contains_key(value) => {}
                &Node::Let(value) => fused.extend(self.copies(value).into_iter().map(Node::Let)),
                &Node::Write(to, value) => fused.extend((0..self.rows.len()).map(|row| {
                    Node::Write(
                        Location { offset: self.of(row, to.offset), ..to },
                        self.of(row, value),
                    )
                })),
                Node::If(condition, then) => {
                    for row in 0..self.count(*condition) {
                        fused.push(Node::If(self.of(row, *condition), self.region(then)));
                    }
                }
                Node::Block(label, body) => {
                    fused.push(Node::Block(self.label(*label), self.region(body)))
                }
                Node::Loop(it) => {
                    let (first, label, body) = (
                        self.passed(it.label, &it.first),
                        self.label(it.label),
                        self.region(&it.body),
                    );
                    let next = it.next.as_ref().map(|next| self.passed(it.label, next));
                    fused.push(Node::Loop(Loop { label, first, next, body }));
                }
                Node::Jump(edge) => {
                    let Jump { label, arguments } = self.function.jumps[*edge].clone();
                    let arguments = self.passed(label, &arguments);
                    fused.push(self.function.jump(self.labels[&label], arguments));
                }
                Node::Lanes(it) => {
                    let (counter, [begin, end]) =
                        (self.copies(it.counter)[0], [it.begin, it.end].map(|it| self.of(0, it)));
                    fused.push(Node::Lanes(LaneLoop {
                        counter,
                        begin,
                        end,
                        body: self.region(&it.body),
                    }));
                }
                other => fused.push(other.clone()),
            }
        }
        fused
    }

    fn count(&self, value: Value) -> usize {
        if self.differing.contains(&value) { self.rows.len() } else { 1 }
    }

    fn of(&self, row: usize, value: Value) -> Value {
        self.rows[row].get(&value).copied().unwrap_or(value)
    }

    fn copies(&mut self, value: Value) -> Vec<Value> {
        let copies = (0..self.count(value)).map(|row| {
            let op = self.function.op(value).with_operands(|it| self.of(row, it));
            self.function.add(self.function.element(value), op)
        });
        let copies: Vec<_> = copies.collect();
        self.rows
            .iter_mut()
            .zip(copies.iter().cycle())
            .for_each(|(row, &copy)| _ = row.insert(value, copy));
        copies
    }

    fn label(&mut self, label: Label) -> Label {
        let merges = self.function.merges(label).to_vec();
        let merges = merges.into_iter().flat_map(|merge| self.copies(merge)).collect();
        *self.labels.entry(label).insert_entry(self.function.labels.push(Merges(merges))).get()
    }

    /// The arguments for the copies of a label's merges.
    fn passed(&self, label: Label, arguments: &[Value]) -> Vec<Value> {
        let pairs = self.function.merges(label).iter().zip(arguments);
        pairs
            .flat_map(|(&merge, &it)| (0..self.count(merge)).map(move |row| self.of(row, it)))
            .collect()
    }
}
