//! Serves the repeated accesses that come after a branch or a check, as under `if i != j`.
//!
//! Those can't move in front of the loop, since their address may be invalid there. So they are made
//! the first time that they are reached, and a flag says that variables hold their values.

use super::{Contents, Hoister};
use crate::*;
use rustc_hash::FxHashMap;

/// How many operations deep an offset is followed.
const DEPTH: u32 = 12;

/// The statements that go around a loop.
#[derive(Default)]
struct Surroundings {
    before: Block,
    after: Block,
    /// The copy in `before` of each value that the loop defines.
    copies: FxHashMap<Value, Value>,
}

impl Hoister<'_> {
    /// The loop with its surroundings, if it needs any.
    pub fn with_lazy_accesses(&mut self, label: Label, body: &Block) -> Option<Block> {
        let (contents, mut has_loop) = (Contents::of(body), false);
        visit(body, &mut |statement| has_loop |= matches!(statement, Statement::Loop(..)));
        if has_loop || contents.communicates || self.escapes(body, &mut vec![label]) {
            return None;
        }
        let (mut body, mut around) = (body.clone(), Surroundings::default());
        self.serve_block(&mut body, &contents, &mut around);
        let Surroundings { before, after, .. } = around;
        (!before.is_empty()).then(|| [before, vec![Statement::Loop(label, body)], after].concat())
    }

    fn serve_block(&mut self, block: &mut Block, contents: &Contents, around: &mut Surroundings) {
        for inner in block.iter_mut().flat_map(Statement::blocks_mut) {
            self.serve_block(inner, contents, around);
        }
        let mut start = 0;
        while start < block.len() {
            // All loads of a run are reached if the first is.
            let length = block[start..].iter().take_while(|it| !self.may_leave(it)).count();
            let loads = (start..start + length).filter_map(|position| match block[position] {
                Statement::Let(_, Op::Load(address)) => self
                    .is_servable(address, &block[position..], contents)
                    .then_some((position, address)),
                _ => None,
            });
            let loads: Vec<_> = loads.collect();
            if let Some(&(first, _)) = loads.first() {
                let fetch = self.serve(loads.iter().map(|it| it.1), block, contents, around);
                start += fetch.len();
                block.splice(first..first, fetch);
            }
            start += length + 1;
        }
    }

    /// Whether a load at the start of `rest` has one address for each team, which only `rest` uses.
    fn is_servable(&self, address: Address, rest: &[Statement], contents: &Contents) -> bool {
        let count = |it: &Contents| it.accesses.iter().filter(|access| access.0 == address).count();
        let Address::Buffer { offset, cell, .. } = address else { return false };
        self.depends_on_team(offset, contents, DEPTH) == Some(true)
            && (cell.bytes() >= 4 || !contents.stores_to(address))
            && self.is_alone(address, contents)
            && count(contents) > 0
            && count(contents) == count(&Contents::of(rest))
    }

    /// `None` if the loop may change `value`, or it can't be computed in front of the loop.
    fn depends_on_team(&self, value: Value, contents: &Contents, depth: u32) -> Option<bool> {
        let (op, is_inside) = (self.definitions[&value], contents.defined.contains(&value));
        match op {
            Op::Query(_) => Some(true),
            _ if depth == 0 || op.address().is_some() || matches!(op, Op::Get(_)) => {
                (!is_inside).then_some(true)
            }
            _ if is_inside && self.may_be_undefined(op) => None,
            _ => op.operands().try_fold(false, |found, it| {
                Some(found | self.depends_on_team(it, contents, depth - 1)?)
            }),
        }
    }

    /// Whether `op` may rely on a branch around it to meet its needs.
    fn may_be_undefined(&self, op: Op) -> bool {
        use Binary::*;
        let lies_in = |value, range: std::ops::Range<i64>| matches!(self.definitions[&value], Op::Constant(it) if range.contains(&it.signed()));
        match op {
            Op::Binary(DivU | RemU | DivS, _, divisor) => !lies_in(divisor, 1..i64::MAX),
            Op::Binary(Shl | ShrU | ShrS, a, count) => {
                !lies_in(count, 0..self.kernel.type_of(a).bits().into())
            }
            Op::Convert(Convert::FloatToSigned | Convert::FloatToUnsigned, ..)
            | Op::ShuffleXor { .. } => true,
            _ => false,
        }
    }

    /// Puts variables in place of the accesses, and gives the statements that fill those once.
    fn serve(
        &mut self,
        addresses: impl Iterator<Item = Address>,
        block: &mut Block,
        contents: &Contents,
        around: &mut Surroundings,
    ) -> Block {
        let flag = self.kernel.variables.push(VariableInfo(Type::Bool));
        let [(no, define_no), (yes, define_yes)] =
            [0, 1].map(|it| self.define(Op::Constant(Constant::new(Type::Bool, it))));
        around.before.extend([define_no, Statement::Set(flag, no)]);
        let (mut fetch, mut stores) = (vec![define_yes, Statement::Set(flag, yes)], Block::new());
        for address in addresses {
            let Address::Buffer { buffer, offset, cell } = address else { continue };
            let outside =
                Address::Buffer { buffer, offset: self.copied(offset, contents, around), cell };
            let store = self.promote([address, outside], &mut fetch, block);
            stores.extend(store.into_iter().filter(|_| contents.stores_to(address)));
        }
        let [(was_fetched, get), (is_fetched, get_again)] =
            [(); 2].map(|()| self.define(Op::Get(flag)));
        if !stores.is_empty() {
            around.after.extend([get_again, Statement::If(is_fetched, stores, Block::new())]);
        }
        vec![get, Statement::If(was_fetched, Block::new(), fetch)]
    }

    /// An invariant value, as it is before the loop.
    fn copied(&mut self, value: Value, contents: &Contents, around: &mut Surroundings) -> Value {
        if !contents.defined.contains(&value) {
            return value;
        }
        if let Some(&copy) = around.copies.get(&value) {
            return copy;
        }
        let mut op = self.definitions[&value];
        op.map_operands(|operand| self.copied(operand, contents, around));
        let (copy, statement) = self.define(op);
        around.before.push(statement);
        *around.copies.entry(value).or_insert(copy)
    }
}
