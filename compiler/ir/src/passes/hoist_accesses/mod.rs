//! Moves the accesses that a loop repeats at one address out of it: loads to before the loop, and
//! stores to after it. A newcomer's `force[i].x += ..` in an inner loop then stays in a register.
//!
//! The loop's exit test is copied in front of it, and only what the first iteration is then sure to
//! run is moved. After a fault the arrays' contents are unspecified, so a store may be skipped there.

mod lazily;

use super::ranges::{LaunchRanges, exact_products};
use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// `is_fault` tells the statements after which the thread's launch has failed.
pub fn hoist_accesses(
    kernel: &mut Kernel,
    launch: LaunchRanges<'_>,
    is_fault: &dyn Fn(&Statement) -> bool,
) {
    let mut definitions = FxHashMap::default();
    visit(&kernel.body, &mut |statement| {
        if let Statement::Let(value, op) = *statement {
            definitions.insert(value, op);
        }
    });
    let exact_products = exact_products(kernel, launch);
    let mut body = std::mem::take(&mut kernel.body);
    Hoister { kernel, is_fault, definitions, exact_products }.block(&mut body);
    kernel.body = body;
}

struct Hoister<'a> {
    kernel: &'a mut Kernel,
    is_fault: &'a dyn Fn(&Statement) -> bool,
    definitions: FxHashMap<Value, Op>,
    exact_products: FxHashSet<Value>,
}

/// What a loop's body does, at any depth.
#[derive(Default)]
struct Contents {
    defined: FxHashSet<Value>,
    assigned: FxHashSet<Variable>,
    /// Each access, and whether it may write.
    accesses: Vec<(Address, bool)>,
    /// Whether it has atomics or barriers, and so shares memory with other threads.
    communicates: bool,
}

impl Contents {
    fn of(body: &[Statement]) -> Self {
        let mut contents = Self::default();
        visit(body, &mut |statement| {
            match *statement {
                Statement::Let(value, _) => _ = contents.defined.insert(value),
                Statement::Set(variable, _) => _ = contents.assigned.insert(variable),
                _ => {}
            }
            let is_load = matches!(statement, Statement::Let(_, Op::Load(_)));
            contents.accesses.extend(statement.address().map(|address| (address, !is_load)));
            let is_atomic =
                matches!(statement, Statement::Let(_, op) if !is_load && op.address().is_some());
            contents.communicates |= is_atomic || *statement == Statement::Barrier;
        });
        contents
    }

    fn stores_to(&self, address: Address) -> bool {
        self.accesses.contains(&(address, true))
    }
}

impl Hoister<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(block) {
            statement.blocks_mut().for_each(|inner| self.block(inner));
            match statement {
                Statement::Loop(label, body) => match self.hoisted(label, &body) {
                    Some(better) => block.push(better),
                    None => block.extend(self.finished_loop(label, body)),
                },
                _ => block.push(statement),
            }
        }
    }

    fn finished_loop(&mut self, label: Label, body: Block) -> Block {
        self.with_lazy_accesses(label, &body).unwrap_or_else(|| vec![Statement::Loop(label, body)])
    }

    fn hoisted(&mut self, label: Label, body: &Block) -> Option<Statement> {
        let test = body
            .iter()
            .position(|it| !matches!(it, Statement::Let(_, op) if op.address().is_none()))?;
        let Statement::If(_, then, otherwise) = &body[test] else { return None };
        let mut contents = Contents::of(body);
        if [&then[..], otherwise].concat() != [Statement::Break(label)] || contents.communicates {
            return None;
        }
        let (mut before, mut inside, mut promoted) = (Block::new(), Block::new(), Vec::new());
        let mut is_sure = true;
        for (position, statement) in body.iter().enumerate() {
            let mut is_invariant = is_sure;
            statement.for_each_operand(|it| is_invariant &= !contents.defined.contains(&it));
            let moves = is_invariant
                && match statement {
                    Statement::Let(_, Op::Get(variable)) => !contents.assigned.contains(variable),
                    &Statement::Let(_, Op::Load(address)) => {
                        let (is_stored, is_alone) =
                            (contents.stores_to(address), self.is_alone(address, &contents));
                        if is_alone
                            && is_stored
                            && self.can_sink(address, label, body)
                            && !promoted.contains(&address)
                        {
                            promoted.push(address);
                        }
                        is_alone && !is_stored
                    }
                    Statement::Let(..) => true,
                    Statement::If(_, then, otherwise) => {
                        otherwise.is_empty()
                            && then.iter().any(self.is_fault)
                            && !self.escapes(then, &mut Vec::new())
                            && !uses_any(then, &contents.defined)
                    }
                    _ => false,
                };
            if let (true, Statement::Let(value, _)) = (moves, statement) {
                contents.defined.remove(value);
            }
            is_sure &= moves || position == test || !self.may_leave(statement);
            if moves { &mut before } else { &mut inside }.push(statement.clone());
        }
        if promoted.is_empty() && before.iter().all(|it| it.address().is_none()) {
            return None;
        }
        let skipped = self.kernel.labels.push(LabelInfo);
        let mut all = self.first_test(&body[..=test], skipped);
        all.append(&mut before);
        let stores: Vec<_> =
            promoted.iter().flat_map(|&it| self.promote([it; 2], &mut all, &mut inside)).collect();
        all.extend(self.finished_loop(label, inside));
        all.extend(stores);
        Some(Statement::Block(skipped, all))
    }

    fn define(&mut self, op: Op) -> (Value, Statement) {
        let value = self.kernel.values.push(ValueInfo(self.kernel.result_type(&op)));
        self.definitions.insert(value, op);
        (value, Statement::Let(value, op))
    }

    /// A copy of the loop's exit test that goes to `skipped`.
    fn first_test(&mut self, test: &[Statement], skipped: Label) -> Block {
        let (mut copy, mut renamed) = (test.to_vec(), FxHashMap::default());
        visit_mut(&mut copy, &mut |statement| {
            statement.map_operands(|it| renamed.get(&it).copied().unwrap_or(it));
            match *statement {
                Statement::Let(old, op) => {
                    *statement = {
                        let (new, statement) = self.define(op);
                        renamed.insert(old, new);
                        statement
                    }
                }
                Statement::Break(_) => *statement = Statement::Break(skipped),
                _ => {}
            }
        });
        copy
    }

    /// Whether nothing at another address can change what `address` holds, or see it change.
    fn is_alone(&self, address: Address, contents: &Contents) -> bool {
        let is_stored = contents.stores_to(address);
        contents.accesses.iter().all(|&(other, writes)| {
            other == address || !(writes || is_stored) || self.are_apart(address, other)
        })
    }

    /// Keeps what `address` holds in a variable while `body` runs. Gives the final store. `outside`
    /// is the same address, in terms that hold around the loop.
    fn promote(
        &mut self,
        [address, outside]: [Address; 2],
        before: &mut Block,
        body: &mut Block,
    ) -> [Statement; 2] {
        let variable = self.kernel.variables.push(VariableInfo(self.kernel.type_at(address)));
        let (first, load) = self.define(Op::Load(outside));
        before.extend([load, Statement::Set(variable, first)]);
        visit_mut(body, &mut |statement| match *statement {
            _ if statement.address() != Some(address) => {}
            Statement::Let(value, _) => *statement = Statement::Let(value, Op::Get(variable)),
            Statement::Store(_, value) => *statement = Statement::Set(variable, value),
            _ => {}
        });
        let (last, get) = self.define(Op::Get(variable));
        [get, Statement::Store(outside, last)]
    }

    /// Whether every whole iteration stores to `address`, and the loop ends only at its label.
    fn can_sink(&self, address: Address, label: Label, body: &[Statement]) -> bool {
        let keeps_value = !matches!(address, Address::Buffer { cell, .. } if cell.bytes() < 4);
        let is_stored =
            body.iter().any(|it| matches!(*it, Statement::Store(to, _) if to == address));
        keeps_value && is_stored && !self.escapes(body, &mut vec![label])
    }

    /// Whether code can leave by a label that isn't in `own`, other than after a fault.
    fn escapes(&self, block: &[Statement], own: &mut Vec<Label>) -> bool {
        block.iter().take_while(|it| !(self.is_fault)(it)).any(|statement| {
            match *statement {
                Statement::Break(label) => return !own.contains(&label),
                Statement::Block(label, _) | Statement::Loop(label, _) => own.push(label),
                _ => {}
            }
            statement.blocks().any(|inner| self.escapes(inner, own))
        })
    }

    /// Whether what follows `statement` may not run. An inner loop may never end.
    fn may_leave(&self, statement: &Statement) -> bool {
        let (statement, mut stops) = (std::slice::from_ref(statement), false);
        visit(statement, &mut |it| {
            stops |= matches!(it, Statement::Loop(..)) || (self.is_fault)(it)
        });
        stops || self.escapes(statement, &mut Vec::new())
    }

    /// Whether two accesses are to different memories, or to different fields of structs.
    fn are_apart(&self, a: Address, b: Address) -> bool {
        let (
            Address::Buffer { buffer, offset, cell },
            Address::Buffer { buffer: other, offset: to, cell: size },
        ) = (a, b)
        else {
            return !matches!((a, b), (Address::Array { array, .. }, Address::Array { array: other, .. }) if array == other);
        };
        let [(a, a_start), (b, b_start)] =
            [offset, to].map(|it| self.split(it, Binary::Add).unwrap_or((it, 0)));
        let period = if a == b {
            Some(1 << 62)
        } else {
            self.stride(a).filter(|&it| it > 0 && Some(it) == self.stride(b))
        };
        buffer != other
            || period.is_some_and(|period| {
                let ahead = b_start.wrapping_sub(a_start).rem_euclid(period);
                (cell.bytes() as i64..=period - size.bytes() as i64).contains(&ahead)
            })
    }

    /// A number that divides `value`. A product that wraps keeps only its factors of two.
    fn stride(&self, value: Value) -> Option<i64> {
        match self.split(value, Binary::Mul) {
            Some((_, factor)) if self.exact_products.contains(&value) => Some(factor),
            Some((_, factor)) => Some(factor & factor.wrapping_neg()),
            None => self.split(value, Binary::Shl).map(|(_, count)| 1 << count),
        }
    }

    /// The first operand and the constant, if `value` is `op` of those.
    fn split(&self, value: Value, op: Binary) -> Option<(Value, i64)> {
        match self.definitions[&value] {
            Op::Binary(own, a, b)
                if own == op
                    && let Op::Constant(it) = self.definitions[&b] =>
            {
                Some((a, it.signed()))
            }
            _ => None,
        }
    }
}

/// Whether `block` reads any of `values` that it doesn't define itself.
fn uses_any(block: &[Statement], values: &FxHashSet<Value>) -> bool {
    let (own, mut found) = (Contents::of(block).defined, false);
    visit(block, &mut |statement| {
        found |= matches!(statement, Statement::Let(_, Op::Get(_) | Op::Load(_)));
        statement.for_each_operand(|it| found |= values.contains(&it) && !own.contains(&it));
    });
    found
}
