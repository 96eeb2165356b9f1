//! Code that runs where the serial loop might not run it: a scan's first pass, and the operands
//! that depend on what other iterations have done. Whether it may is decided on its IR.

use super::Share;
use super::slice::{Location, Slicer};
use crate::code::{Code, Flow, Leaves, Mark, Register, Stop};
use crate::language::Frame;
use crate::number::{Scalar, U32};
use crate::{Cause, Dependence};
use omp_ir::{Block, Label, Op, Space, Statement, Type, Value, visit};
use std::collections::HashSet;
use std::rc::Rc;

/// Tells the variables and arrays that are declared from now on from those that were before.
struct Boundary {
    variable: usize,
    array: usize,
}

impl Boundary {
    fn here(code: &Code) -> Self {
        Self {
            variable: code.register(U32).variable.index(),
            array: code.array(Space::Private, Type::I32, 1).index(),
        }
    }

    fn precedes(&self, location: Location) -> bool {
        match location {
            Location::Variable(variable) => variable.index() > self.variable,
            Location::Array(array) => array.index() > self.array,
            Location::Buffer(_) | Location::Value(_) => false,
        }
    }
}

/// What some code does besides giving a value.
#[derive(Default)]
struct Effects {
    may_panic: bool,
    /// It writes, prints, or leaves.
    has_others: bool,
    own_labels: Vec<Label>,
}

impl Effects {
    fn add(&mut self, block: &Block, boundary: &Boundary, fault: Label) {
        let panics = block.last() == Some(&Statement::Break(fault));
        for statement in block {
            match *statement {
                Statement::Block(label, _) | Statement::Loop(label, _) => {
                    self.own_labels.push(label)
                }
                Statement::Break(label) if label == fault => self.may_panic = true,
                Statement::Break(label) => self.has_others |= !self.own_labels.contains(&label),
                // The panic's report.
                Statement::Set(..) if panics => {}
                _ => {
                    let written = Location::written_by(statement);
                    self.has_others |= written.is_some_and(|it| !boundary.precedes(it));
                }
            }
            statement.blocks().for_each(|inner| self.add(inner, boundary, fault));
        }
    }
}

impl<'a> Frame<'a> {
    /// What `iterate` combines into each of the scanned `shares`, found without any of its effects.
    /// If it panics, so does the real iteration.
    pub fn first_pass(
        &self,
        shares: &[Rc<Share<'a>>],
        iterate: impl FnOnce() -> Flow<()>,
    ) -> Flow<Vec<Leaves<'a>>> {
        let (code, kernel, all) = (self.code, &self.kernel, &self.kernel.accumulators.shares);
        let contributions = || shares.iter().map(|it| it.contribution.get()).collect::<Vec<_>>();
        shares.iter().for_each(|share| share.contribution.set(&share.identity));
        let results = Location::all_read_by(&code.block(contributions).0);
        let (totals, loaded) = code.block(|| all.load());
        loaded?;
        let slice = || {
            let boundary = Boundary::here(code);
            all.first_pass.replace(Some(HashSet::new()));
            all.loops_before_first_pass.set(all.open_loops.get());
            let (body, end) = code.block(|| kernel.reports.muted(iterate));
            let self_checked = &all.first_pass.take().unwrap_or_default();
            if let Err(refusal @ Stop::Refused(_)) = end {
                return Err(refusal);
            }
            let is_private = &|it| boundary.precedes(it) || results.contains(&it);
            let (unknown, fault) = (Location::all_read_by(&totals), self.fault_label());
            let slice = Slicer { unknown, is_private, fault, self_checked }.slice(body, &results);
            let slice = slice.ok_or(Cause::NeedsOrder(Dependence::Contribution))?;
            code.append(slice);
            Ok(())
        };
        kernel.reports.catch(slice, || Ok(())).map(|()| contributions())
    }

    /// Has the first pass keep the loads that `fill` writes, even after a check that it lacks.
    pub(super) fn self_checked<T>(&self, fill: impl FnOnce() -> T) -> T {
        let (block, result) = self.code.block(fill);
        let mut loads: Vec<Value> = Vec::new();
        visit(&block, &mut |statement| {
            if let Statement::Let(value, Op::Load(_)) = *statement {
                loads.push(value);
            }
        });
        let mut first_pass = self.kernel.accumulators.shares.first_pass.borrow_mut();
        first_pass.iter_mut().for_each(|known| known.extend(&loads));
        self.code.append(block);
        result
    }

    /// Writes `fill`, which may only give a value or panic, and says whether it can panic.
    pub fn without_effects<T>(
        &self,
        otherwise: Dependence,
        fill: impl FnOnce() -> Flow<T>,
    ) -> (Flow<T>, bool) {
        let (boundary, mut effects) = (Boundary::here(self.code), Effects::default());
        let (block, result) = self.code.block(fill);
        effects.add(&block, &boundary, self.fault_label());
        self.code.append(block);
        if effects.has_others && !matches!(result, Err(Stop::Refused(_))) && self.runs_in_parts() {
            return (Err(Cause::NeedsOrder(otherwise).into()), effects.may_panic);
        }
        (result, effects.may_panic)
    }

    /// The right operand of `&&` or `||` in the update of a share. An earlier iteration may have
    /// settled the result, so a panic here only means that the loop has to be run in order.
    pub(super) fn skippable(&self, operand: impl FnOnce() -> Flow<Scalar<'a>>) -> Flow<Scalar<'a>> {
        let (kernel, result) = (&self.kernel, Register::holding(self.code.bool(false)));
        let shares = &kernel.accumulators.shares;
        let evaluate = || {
            let open_loops = shares.open_loops.get();
            let (value, may_panic) = self.without_effects(Dependence::ShortCircuit, operand);
            shares.skips_panics.update(|skips| skips || may_panic);
            // It may never end where the serial loop skips it.
            if shares.open_loops.get() > open_loops {
                return Err(Cause::NeedsOrder(Dependence::ShortCircuit).into());
            }
            value.map(|value| result.set(value))
        };
        let give_up = || {
            // The second pass knows whether the operand is due.
            if !shares.is_first_pass() {
                super::in_order::demand(kernel.reports, self.code.bool(true))?;
                return kernel.reports.resume();
            }
            Ok(())
        };
        kernel.reports.catch(evaluate, give_up).map(|()| result.get())
    }

    /// Whether the code that is being written will run, and beside other iterations.
    pub(super) fn runs_in_parts(&self) -> bool {
        let (_, is_for_race_check) =
            self.code.block(|| self.code.mark(Mark::Counter, &[]).is_some());
        !self.kernel.request.is_in_order() && !is_for_race_check
    }

    fn fault_label(&self) -> Label {
        match self.code.block(|| self.kernel.reports.resume::<()>()).0[..] {
            [Statement::Break(label)] => label,
            _ => unreachable!("resuming a panic is one jump"),
        }
    }
}
