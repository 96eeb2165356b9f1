//! Finds whether a program's own `+=` is *leafwise*: it joins each number with its counterpart, by
//! an operator that gives the same total in any order.
//!
//! Zeros are then an identity for a whole sum if they are one for its start, so the sum may be
//! computed in parts. The test lowers the function alone, and follows its IR on symbols.

use super::Accumulators;
use super::symbols::Symbols;
use crate::code::{Code, Flow, Scalars, Stop};
use crate::language::{CodeOrigin, Frame, Lowering, ReportWriter};
use crate::memory::{Inputs, Value};
use crate::message::Messages;
use crate::number::{Combine, Scalar, U64};
use crate::team::Team;
use crate::{Assumptions, Combiner, FloatMode, Request, Variant};
use omp_front::{Describe, Primitive, Type};
use omp_ir::{self as ir, Capabilities};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Whether `add_assign`, which adds one `ty` to another, is leafwise.
pub fn is_leafwise(add_assign: Describe, ty: &Type) -> bool {
    let code = Code::new("add_assign", 1);
    let operand = || ty.leaves().into_iter().map(|it| code.argument().reinterpret(it)).collect();
    let (totals, terms): (Scalars<'_>, Scalars<'_>) = (operand(), operand());
    let ids = |numbers: Scalars<'_>| numbers.iter().map(|it| it.id).collect::<Vec<_>>();
    let allowed = totals.iter().zip(&terms).map(|(&total, &term)| ids(joins(total, term)));
    let allowed: Vec<_> = allowed.collect();
    let Ok(sums) = lower_alone(&code, add_assign, ty, [&totals, &terms]) else { return false };

    let Some(symbols) = Symbols::of(&code.finish().body) else { return false };
    let is_allowed =
        |(&sum, forms): (_, Vec<_>)| forms.iter().any(|&it| symbols.are_equal(sum, it));
    sums.iter().zip(allowed).all(is_allowed)
}

/// The forms in which a leaf may take a term.
fn joins<'a>(total: Scalar<'a>, term: Scalar<'a>) -> Scalars<'a> {
    use Combiner::{BitAnd, BitOr, BitXor, Max, Min, Sum};
    let combiners: &[_] = match total.ty {
        Primitive::Bool => &[BitAnd, BitOr, BitXor],
        _ if total.is_float() => &[Sum, Min, Max],
        _ => &[Sum, Min, Max, BitAnd, BitOr, BitXor],
    };
    // A sum's start comes first, so a leaf may also keep that.
    let mut forms = vec![total];
    for (a, b) in [(total, term), (term, total)] {
        forms.extend(combiners.iter().map(|it| it.apply(a, b)));
        if a.ty == Primitive::Bool {
            forms.extend([a.code.or(a, || Ok(b)), a.code.and(a, || Ok(b))].into_iter().flatten());
        } else if !a.is_float() {
            let tests = [a.below(b), a.above(b), a.at_most(b), a.at_least(b)];
            forms.extend(tests.map(|test| test.select(a, b)));
        }
    }
    // Other tests of floats would take a NaN or a signed zero, depending on the order.
    if total.is_float() {
        forms.extend([term.below(total), term.above(total)].map(|test| test.select(term, total)));
    }
    forms
}

/// Writes `total += term`, and gives the total's leaves afterwards.
fn lower_alone(
    code: &Code,
    add_assign: Describe,
    ty: &Type,
    [total, term]: [&Scalars<'_>; 2],
) -> Flow<Vec<ir::Value>> {
    let variant = Variant::ALONE;
    let request = Request {
        name: "add_assign",
        body: add_assign,
        axes: &[],
        captures: &[],
        reductions: &[],
        user: None,
        teams: false,
        floats: FloatMode::Exact,
        variant,
        assumptions: &Assumptions::default(),
        capabilities: Capabilities::FULL,
        library: |_, _, _| None,
    };
    let (inputs, position) = (Inputs::new(code), Cell::default());
    let reports = ReportWriter::new(&inputs, code.register(U64), Messages::new(&request));
    let kernel = Rc::new(Lowering {
        code,
        request: &request,
        inputs: &inputs,
        reports: &reports,
        team: Team::new(&inputs, &reports, &request, 0),
        captures: Vec::new(),
        accumulators: Accumulators::new(&inputs, &request, std::iter::empty())?,
        position: &position,
        callables: RefCell::default(),
        products: RefCell::default(),
        uses_own_math: Cell::new(false),
        is_race_check: false,
        ignores_borrows: false,
    });
    let (frame, mut sums) = (kernel.frame(add_assign, CodeOrigin::User, &[]), None);
    let add = || {
        let sum = frame.add_assigned(add_assign, ty, total.clone(), term.clone())?;
        sums = Some(sum.iter().map(|it| it.id).collect());
        Ok(())
    };
    reports.catch(add, || Ok(()))?;
    sums.ok_or_else(Stop::mismatch)
}

impl<'a> Frame<'a> {
    /// The leaves of `total` after a call of `add_assign`.
    pub(super) fn add_assigned(
        &self,
        add_assign: Describe,
        ty: &Type,
        total: Scalars<'a>,
        term: Scalars<'a>,
    ) -> Flow<Scalars<'a>> {
        let total = Value::from_leaves(ty, total)?.temporary(self.code)?;
        let operands = vec![Value::Reference(total.clone()), Value::from_leaves(ty, term)?];
        self.enter(add_assign, CodeOrigin::User, "Add")?.run(operands)?;
        total.load()?.leaves()
    }
}
