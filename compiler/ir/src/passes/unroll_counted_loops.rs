//! Runs short counted loops several iterations at a time, for a compiler that won't.
//!
//! The copies share one exit test and their addresses, and their loads are in flight together.

use crate::*;
use rustc_hash::FxHashMap;
use std::mem;

/// The numbers of copies, each with the most statements in a body that gets that many. In a longer
/// body, the loop's own cost hardly matters.
const FACTORS: [(u64, usize); 2] = [(16, 20), (4, 48)];

/// Puts unrolled loops before each such loop, which then runs what is left. Gives whether there
/// was any.
pub fn unroll_counted_loops(kernel: &mut Kernel) -> bool {
    let mut ones = Vec::new();
    visit(&kernel.body, &mut |statement| {
        if let Statement::Let(value, Op::Constant(Constant { bits: 1, .. })) = *statement {
            ones.push(value);
        }
    });
    let (mut body, labels) = (mem::take(&mut kernel.body), kernel.labels.len());
    let mut b = Builder::resume(kernel.clone());
    unroll_within(&mut b, &mut body, &ones);
    *kernel = Kernel { body, ..b.finish() };
    kernel.labels.len() > labels
}

fn unroll_within(b: &mut Builder, block: &mut Block, ones: &[Value]) {
    for statement in block {
        if let Statement::Loop(label, body) = statement
            && let Some(counted) = Counted::of(*label, body, ones)
        {
            let (after, label, body) = (b.label(), *label, mem::take(body));
            let both = b.block(|b| {
                for (copies, _) in FACTORS.into_iter().filter(|it| counted.size <= it.1) {
                    counted.write_unrolled(b, &body, copies, [label, after]);
                }
                b.push(Statement::Loop(label, body));
            });
            *statement = Statement::Block(after, both);
        } else {
            statement.blocks_mut().for_each(|inner| unroll_within(b, inner, ones));
        }
    }
}

/// A loop that starts with `if end <= counter { break }`, and adds one to the counter.
struct Counted {
    /// The position of that test.
    test: usize,
    /// The number of its statements.
    size: usize,
    order: Compare,
    counter: Variable,
    /// It is defined outside the loop.
    end: Value,
}

impl Counted {
    fn of(label: Label, body: &Block, ones: &[Value]) -> Option<Self> {
        let (mut definitions, mut assignments, mut size, mut is_plain) =
            (FxHashMap::default(), Vec::new(), 0, true);
        visit(body, &mut |statement| {
            size += 1;
            match *statement {
                Statement::Let(value, op) => _ = definitions.insert(value, op),
                Statement::Set(variable, value) => assignments.push((variable, value)),
                Statement::Loop(..) | Statement::Barrier => is_plain = false,
                _ => {}
            }
        });
        let test = body
            .iter()
            .position(|it| !matches!(it, Statement::Let(_, op) if op.address().is_none()))?;
        let Statement::If(condition, then, otherwise) = &body[test] else { return None };
        let &Op::Compare(order @ (Compare::LeU | Compare::LeS), end, index) =
            definitions.get(condition)?
        else {
            return None;
        };
        let &Op::Get(counter) = definitions.get(&index)? else { return None };
        assignments.retain(|it| it.0 == counter);
        let [(_, next)] = assignments[..] else { return None };
        let &Op::Binary(Binary::Add, from, step) = definitions.get(&next)? else { return None };
        let counts =
            from == index && ones.contains(&step) && body.contains(&Statement::Set(counter, next));
        let exits = then[..] == [Statement::Break(label)] && otherwise.is_empty();
        let suits =
            is_plain && FACTORS.iter().any(|it| size <= it.1) && !definitions.contains_key(&end);
        (counts && exits && suits).then_some(Self { test, size, order, counter, end })
    }

    /// `exits` are the original's label, and the one that its early exits go to instead.
    fn write_unrolled(
        &self,
        b: &mut Builder,
        body: &Block,
        copies: u64,
        [label, after]: [Label; 2],
    ) {
        let ty = b.kernel.type_of(self.end);
        let least = if self.order == Compare::LeS { 1 << (ty.bits() - 1) } else { 0 };
        // The limit is `end - (copies - 1)`, saturated.
        let is_short = b.compare_with(self.order, self.end, least + copies - 1);
        let (least, less) =
            (b.constant(ty, least), b.binary_with(Binary::Sub, self.end, copies - 1));
        let (limit, rest) = (b.select(is_short, least, less), b.label());
        let unrolled = b.block(|b| {
            let index = b.get(self.counter);
            let is_near_end = b.compare(self.order, limit, index);
            b.break_if(is_near_end, rest);
            for _ in 0..copies {
                let mut copy = body.clone();
                copy.remove(self.test);
                rename(&mut b.kernel, &mut copy, FxHashMap::from_iter([(label, after)]));
                copy.into_iter().for_each(|statement| b.push(statement));
            }
        });
        b.push(Statement::Loop(rest, unrolled));
    }
}

/// Gives a copy of some code its own values and labels.
fn rename(kernel: &mut Kernel, copy: &mut Block, mut labels: FxHashMap<Label, Label>) {
    let mut values = FxHashMap::default();
    visit_mut(copy, &mut |statement| {
        statement.map_operands(|it| values.get(&it).copied().unwrap_or(it));
        match statement {
            Statement::Let(value, _) => {
                let fresh = kernel.values.push(kernel.values[*value]);
                values.insert(mem::replace(value, fresh), fresh);
            }
            Statement::Block(label, _) => {
                let fresh = kernel.labels.push(LabelInfo);
                labels.insert(mem::replace(label, fresh), fresh);
            }
            Statement::Break(label) => *label = labels.get(label).copied().unwrap_or(*label),
            _ => {}
        }
    });
}
