//! Speculative code, which runs where the serial loop might not run it: a scan's first pass, and
//! operands that the serial loop may skip. Its IR decides whether that is safe.

use super::ThreadShare;
use super::slice::{IrLocation, IrSlicer};
use crate::code::{Code, Flow, Mark, Scalars, Stop};
use crate::language::Frame;
use crate::memory::Value;
use crate::number::{Scalar, U32};
use crate::{Cause, SerialDependence};
use omp_ir::{Block, Label, Op, Space, Statement, Type, visit};
use std::collections::HashSet;
use std::rc::Rc;

/// A point in the kernel's declarations. Variables and arrays declared after it belong to the
/// speculative code.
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

    fn precedes(&self, location: IrLocation) -> bool {
        match location {
            IrLocation::Variable(variable) => variable.index() > self.variable,
            IrLocation::Array(array) => array.index() > self.array,
            IrLocation::Buffer(_) | IrLocation::Value(_) => false,
        }
    }
}

/// What some code does besides giving a value.
#[derive(Default)]
struct SideEffects {
    may_panic: bool,
    /// Whether the code writes outer storage, prints, or jumps out.
    has_others: bool,
    own_labels: Vec<Label>,
}

impl SideEffects {
    fn add(&mut self, block: &Block, boundary: &Boundary, fault: Label) {
        let panics = block.last() == Some(&Statement::Break(fault));
        for statement in block {
            match *statement {
                Statement::Block(label, _) | Statement::Loop(label, _) => {
                    self.own_labels.push(label)
                }
                Statement::Break(label) if label == fault => self.may_panic = true,
                Statement::Break(label) => self.has_others |= !self.own_labels.contains(&label),
                // These assignments only fill in the panic's report.
                Statement::Set(..) if panics => {}
                _ => {
                    let written = IrLocation::written_by(statement);
                    self.has_others |= written.is_some_and(|it| !boundary.precedes(it));
                }
            }
            statement.blocks().for_each(|inner| self.add(inner, boundary, fault));
        }
    }
}

impl<'a> Frame<'a> {
    /// A scan's first pass: computes what `iterate` adds to each of the scanned `shares`, with the
    /// iteration's side effects sliced away. If the slice panics, so will the real iteration.
    pub fn first_pass(
        &self,
        shares: &[Rc<ThreadShare<'a>>],
        iterate: impl FnOnce() -> Flow<()>,
    ) -> Flow<Vec<Scalars<'a>>> {
        self.first_pass_or(shares, iterate, || Ok(()))
    }

    /// [`first_pass`](Self::first_pass), which runs `on_panic` if the slice panics.
    pub(super) fn first_pass_or(
        &self,
        shares: &[Rc<ThreadShare<'a>>],
        iterate: impl FnOnce() -> Flow<()>,
        on_panic: impl FnOnce() -> Flow<()>,
    ) -> Flow<Vec<Scalars<'a>>> {
        let (code, kernel, all) = (self.code, &self.kernel, &self.kernel.accumulators.shares);
        let contributions = || shares.iter().map(|it| it.contribution.get()).collect::<Vec<_>>();
        shares.iter().for_each(|share| share.contribution.set(&share.identity));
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
            let terms = || shares.iter().for_each(|it| _ = it.lane_updates.terms());
            let results = IrLocation::all_read_by(&code.block(|| (contributions(), terms())).0);
            let is_private = &|it| boundary.precedes(it) || results.contains(&it);
            let (unknown, fault) = (IrLocation::all_read_by(&totals), self.fault_label());
            let slice = IrSlicer { unknown, is_private, fault, self_checked }.slice(body, &results);
            let slice = slice.ok_or(Cause::NeedsOrder(SerialDependence::Contribution))?;
            code.append(slice);
            Ok(())
        };
        kernel.reports.catch(slice, on_panic).map(|()| contributions())
    }

    /// Marks the loads in `fill` as guarded by their own bounds check, so that the first pass keeps
    /// them even after it has dropped an earlier check.
    pub(super) fn self_checked<T>(&self, fill: impl FnOnce() -> T) -> T {
        let (block, result) = self.code.block(fill);
        let mut loads: Vec<omp_ir::Value> = Vec::new();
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

    /// Lowers `fill`, and also gives whether it can panic. Any other side effect makes a parallel
    /// loop run in order, for the reason `otherwise`.
    pub fn without_effects<T>(
        &self,
        otherwise: SerialDependence,
        fill: impl FnOnce() -> Flow<T>,
    ) -> (Flow<T>, bool) {
        let (result, effects) = self.with_effects(fill);
        if effects.has_others && !matches!(result, Err(Stop::Refused(_))) && self.runs_in_parts() {
            return (Err(Cause::NeedsOrder(otherwise).into()), effects.may_panic);
        }
        (result, effects.may_panic)
    }

    /// Lowers `fill`, and gives its value unless it has a side effect other than a panic.
    pub fn only_if_pure<T>(&self, fill: impl FnOnce() -> Flow<T>) -> Flow<Option<T>> {
        let (result, effects) = self.with_effects(fill);
        result.map(|value| (!effects.has_others).then_some(value))
    }

    fn with_effects<T>(&self, fill: impl FnOnce() -> Flow<T>) -> (Flow<T>, SideEffects) {
        let (boundary, mut effects) = (Boundary::here(self.code), SideEffects::default());
        let (block, result) = self.code.block(fill);
        effects.add(&block, &boundary, self.fault_label());
        self.code.append(block);
        (result, effects)
    }

    /// Lowers the right operand of `&&` or `||` in a reduction's update. The serial loop skips the
    /// operand once the result is settled, so a panic here only demands a rerun in order.
    pub(super) fn skippable(&self, operand: impl FnOnce() -> Flow<Scalar<'a>>) -> Flow<Scalar<'a>> {
        let otherwise = self.code.bool(false).into();
        self.skippable_or(otherwise, || operand().map(Value::from))?.scalar()
    }

    /// [`skippable`](Self::skippable) for a value of any type. A scan's first pass gets `otherwise`
    /// if the operand panics.
    pub fn skippable_or(
        &self,
        otherwise: Value<'a>,
        operand: impl FnOnce() -> Flow<Value<'a>>,
    ) -> Flow<Value<'a>> {
        if !self.runs_in_parts() {
            return operand();
        }
        let (kernel, result) = (&self.kernel, otherwise.temporary(self.code)?);
        let shares = &kernel.accumulators.shares;
        let evaluate = || {
            let open_loops = shares.open_loops.get();
            let (value, may_panic) = self.without_effects(SerialDependence::ShortCircuit, operand);
            shares.skips_panics.update(|skips| skips || may_panic);
            // A `loop` or `while` may never end in an iteration where the serial loop skips it.
            if shares.open_loops.get() > open_loops {
                return Err(Cause::NeedsOrder(SerialDependence::ShortCircuit).into());
            }
            result.store(value?)
        };
        let give_up = || {
            // A scan's second pass has the true total, and so evaluates the operand only when the
            // serial loop does.
            if !shares.is_first_pass() {
                super::in_order::demand(kernel.reports, self.code.bool(true))?;
                return kernel.reports.resume();
            }
            Ok(())
        };
        kernel.reports.catch(evaluate, give_up).and_then(|()| result.load())
    }

    /// Makes the loop run in order for the reason `otherwise`, unless it `may_split`.
    pub fn in_order_unless(&self, may_split: bool, otherwise: SerialDependence) -> Flow<()> {
        match may_split || !self.runs_in_parts() {
            true => Ok(()),
            false => Err(Cause::NeedsOrder(otherwise).into()),
        }
    }

    /// Whether the current code will run in parallel with other iterations. It won't in an in-order
    /// kernel, or if it is lowered only for the race check.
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
