//! Fully unrolls short loops, so that the counter becomes a constant in each copy.

use super::simplify::Simplifier;
use crate::*;
use rustc_hash::FxHashMap;

/// The most iterations of an unrolled loop, counting a last one that only exits.
const MAX_TRIPS: usize = 9;
/// The limit for a loop whose only branch is its exit, since its copies don't nest.
const MAX_STRAIGHT_TRIPS: usize = 17;
/// The most statements in the copies of one loop.
const MAX_UNROLLED: usize = 600;

impl Simplifier<'_> {
    /// The unrolled iterations of a loop, as the body of a block with its label, if they are few
    /// and small.
    pub(super) fn unrolled(&mut self, label: Label, body: &Block) -> Option<Block> {
        let mut size = 0;
        visit(body, &mut |_| size += 1);
        let is_straight = size == body.len() + 1;
        let limit = if is_straight { MAX_STRAIGHT_TRIPS } else { MAX_TRIPS };
        let most = (MAX_UNROLLED.min(*self.growth_left) / size.max(1) + 1).min(limit);
        let trips = self.trips(label, body, most)?;
        *self.growth_left -= (trips - 1) * size;
        Some((0..trips).flat_map(|_| self.relabelled(body)).collect())
    }

    /// Counts a loop's iterations, up to `most`, by evaluating the constants in its top-level
    /// statements until an exit must be taken.
    fn trips(&self, label: Label, body: &Block, most: usize) -> Option<usize> {
        let mut variables = FxHashMap::<Variable, Option<Constant>>::default();
        let mut values = FxHashMap::<Value, Option<Constant>>::default();
        for trip in (1..=most).take_while(|_| most > 1) {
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
                        return Some(trip);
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

    /// A copy of `body` with fresh labels. Its values needn't be fresh, since the walk renames
    /// them.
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
