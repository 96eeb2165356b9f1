//! Writes out the turns of a short loop, so that its counter becomes a constant in each.

use super::simplify::Simplifier;
use crate::*;
use rustc_hash::FxHashMap;

/// The most times that a loop is entered, which counts a last turn that only leaves it.
const MAX_TURNS: usize = 9;
/// The same for a loop with no branch but its exit, whose copies don't nest.
const MAX_STRAIGHT_TURNS: usize = 17;
/// The most statements in the copies of one loop.
const MAX_UNROLLED: usize = 600;

impl Simplifier<'_> {
    /// The body of a block that does what the loop does, if that is short.
    pub(super) fn unrolled(&mut self, label: Label, body: &Block) -> Option<Block> {
        let mut size = 0;
        visit(body, &mut |_| size += 1);
        let is_straight = size == body.len() + 1;
        let limit = if is_straight { MAX_STRAIGHT_TURNS } else { MAX_TURNS };
        let most = (MAX_UNROLLED.min(*self.growth_left) / size.max(1) + 1).min(limit);
        let turns = self.turns(label, body, most)?;
        *self.growth_left -= (turns - 1) * size;
        Some((0..turns).flat_map(|_| self.relabelled(body)).collect())
    }

    /// Follows the constants through the loop's own statements, up to an exit that must be taken.
    fn turns(&self, label: Label, body: &Block, most: usize) -> Option<usize> {
        let mut variables = FxHashMap::<Variable, Option<Constant>>::default();
        let mut values = FxHashMap::<Value, Option<Constant>>::default();
        for turn in (1..=most).take_while(|_| most > 1) {
            for statement in body {
                let known = |value| match values.get(&value) {
                    Some(&inside) => inside,
                    None => self.facts.constant(self.renamed[value.index()]?),
                };
                match *statement {
                    Statement::Let(value, Op::Get(variable)) => {
                        let before = || self.facts.constant(self.facts.content(variable)?);
                        values.insert(
                            value,
                            variables.get(&variable).copied().unwrap_or_else(before),
                        );
                    }
                    Statement::Let(value, op) => {
                        let folds = op.operands().all(|it| known(it).is_some());
                        let fold = || evaluate(&op, |it| known(it).expect("it is known"))?.ok();
                        let result = (folds && !op.is_approximate()).then(fold).flatten();
                        values.insert(value, result);
                    }
                    Statement::Set(variable, value) => _ = variables.insert(variable, known(value)),
                    Statement::If(condition, ref then, _)
                        if then[..] == [Statement::Break(label)]
                            && known(condition).is_some_and(|it| it.bits != 0) =>
                    {
                        return Some(turn);
                    }
                    Statement::Break(_) => return None,
                    _ => visit(std::slice::from_ref(statement), &mut |inner| {
                        if let Statement::Set(variable, _) = *inner {
                            variables.insert(variable, None);
                        }
                    }),
                }
            }
        }
        None
    }

    /// A copy with labels of its own. The walk renames the values anyway.
    fn relabelled(&mut self, body: &Block) -> Block {
        let (mut copy, mut fresh) = (body.clone(), FxHashMap::default());
        visit_mut(&mut copy, &mut |statement| match statement {
            Statement::Loop(label, _) | Statement::Block(label, _) => {
                self.breaks.push(0);
                *label =
                    *fresh.entry(*label).insert_entry(self.kernel.labels.push(LabelInfo)).get();
            }
            Statement::Break(label) => *label = fresh.get(label).copied().unwrap_or(*label),
            _ => {}
        });
        copy
    }
}
