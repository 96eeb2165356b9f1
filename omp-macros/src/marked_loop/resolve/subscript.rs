//! Translates resolved subscripts and inner ranges into the access table's terms.

use super::{LocalValue, Resolver};
use crate::generated::is_hidden;
use crate::marked_loop::nest::split_adaptors;
use crate::marked_loop::subview::measured_axis;
use crate::marked_loop::table::Step;
use crate::marked_loop::term::{
    self, BitOperation, IndexTerm, InnerRange, Parameter, TermKind, Typing,
};
use crate::marker::Marker;
use crate::place::{peeled, root_of};
use omp_plan::Operator;
use proc_macro2::Ident;
use std::rc::Rc;
use syn::{BinOp, Expr, ExprMethodCall, ExprRange, Lit, RangeLimits, Stmt, Type, UnOp};

const INTEGERS: &[&str] = &["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize"];

impl Resolver<'_> {
    /// The access table's step for a subscript. `chunk` names the size, if `chunks` generated the
    /// subscript.
    pub(super) fn subscript(
        &mut self,
        index: &Expr,
        chunk: Option<Ident>,
        inner_loops: &mut Vec<usize>,
    ) -> Step {
        let (mut axes, mut mentioned) = (Vec::new(), Vec::new());
        let mut node = |this: &mut Self, term: Rc<IndexTerm>| {
            term.variables(&mut axes, &mut mentioned);
            this.resolved.nodes.intern(&term)
        };
        let mut step = || {
            let Expr::Range(range) = peeled(index) else {
                let term = self.term(index)?;
                return node(self, term).map(omp_plan::Step::Index);
            };
            let start = range
                .start
                .as_ref()
                .map_or_else(|| IndexTerm::new(TermKind::Literal(0)), |start| self.term(start))?;
            let start = node(self, start)?;
            if let Some(size) = &chunk {
                let size = self
                    .resolved
                    .captures
                    .iter()
                    .position(|capture| capture.place.root == *size)?;
                let len =
                    node(self, IndexTerm::new(TermKind::Parameter(Parameter::Capture(size)))?)?;
                return Some(omp_plan::Step::Chunk { start, len });
            }
            let Some(end) = &range.end else {
                return Some(omp_plan::Step::Range { start, end: None });
            };
            let mut end = self.term(end)?;
            if is_inclusive(range) {
                end = IndexTerm::binary(Operator::Add, end, IndexTerm::new(TermKind::Literal(1))?)?;
            }
            Some(omp_plan::Step::Range { start, end: Some(node(self, end)?) })
        };
        let Some(step) = step() else { return Step::UNKNOWN };
        inner_loops.append(&mut mentioned);
        Step::Subscript(step, axes)
    }

    /// The term for the variable of a `for` over `items`, and whether the loop visits all of the
    /// term's values.
    pub(super) fn inner_range(&self, items: &Expr, number: usize) -> Option<(Rc<IndexTerm>, bool)> {
        let (Expr::Range(range), adaptors) = split_adaptors(items) else { return None };
        let (mut step, mut is_whole, mut is_reversed) = (None, true, false);
        for call in adaptors {
            match (call.method.to_string().as_str(), call.args.first()) {
                ("rev", None) => is_reversed = true,
                ("step_by", Some(by)) if is_whole && !is_reversed && step.is_none() => {
                    step = self.term(by);
                    is_whole = step.is_some();
                }
                ("step_by" | "skip" | "take", Some(_)) => is_whole = false,
                _ => return None,
            }
        }
        Some((self.over(range, number, step)?, is_whole))
    }

    /// The values of a subscript. A range has those of a variable that runs over it.
    pub(super) fn reach(&self, index: &Expr) -> Option<Rc<IndexTerm>> {
        let Expr::Range(range) = peeled(index) else { return self.any_term(index) };
        self.over(range, self.inner_loops_seen, None)
    }

    fn over(
        &self,
        range: &ExprRange,
        number: usize,
        step: Option<Rc<IndexTerm>>,
    ) -> Option<Rc<IndexTerm>> {
        let [start, end] = [&range.start, &range.end].map(|it| self.any_term(it.as_ref()?));
        let (start, end, inclusive) = (start?, end?, is_inclusive(range));
        IndexTerm::new(TermKind::Inner(InnerRange { number, start, end, inclusive, step }))
    }

    /// The term for `expr`, if the access table can hold it.
    pub(super) fn term(&self, expr: &Expr) -> Option<Rc<IndexTerm>> {
        self.any_term(expr).filter(|term| term.is_planned)
    }

    pub(super) fn any_term(&self, expr: &Expr) -> Option<Rc<IndexTerm>> {
        let expr = peeled(expr);
        match Marker::read(expr) {
            Some((Marker::Capture(capture), _)) => {
                self.resolved.captures[capture as usize].held.is_none().then_some(())?;
                return IndexTerm::new(TermKind::Parameter(Parameter::Capture(capture as usize)));
            }
            Some((Marker::Access(number), place)) => {
                let access = &self.resolved.accesses[number as usize];
                // A store through a borrow has the same marker.
                let is_element = access.path.len() == 1 && !matches!(place, Expr::Unary(_));
                return IndexTerm::new(TermKind::Element(
                    access.capture,
                    access.reach.clone().filter(|_| is_element)?,
                ));
            }
            Some(_) => return None,
            None => {}
        }
        match expr {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. })
                if !literal.suffix().starts_with('f') =>
            {
                let ty = INTEGERS.contains(&literal.suffix()).then(|| {
                    syn::parse_str(&format!("::core::primitive::{}", literal.suffix())).ok()
                });
                let value = literal.base10_parse::<u64>().ok()?;
                IndexTerm::typed(TermKind::Literal(value.into()), ty.flatten().map(Typing::Named))
            }
            Expr::Path(path) => match path.path.get_ident().map(|name| (name, self.local(name))) {
                Some((_, Some(LocalValue::Integer(term)))) => Some(Rc::clone(term)),
                Some((_, Some(LocalValue::Derived(_, term)))) => term.clone(),
                Some((_, Some(_))) => None,
                Some((name, None)) if name.to_string().starts_with(char::is_lowercase) => None,
                _ if self.has_own_items => None,
                _ => IndexTerm::new(TermKind::Parameter(Parameter::Item(Box::new(expr.clone())))),
            },
            Expr::Unary(unary) => match (unary.op, self.any_term(&unary.expr)?) {
                (UnOp::Deref(_), term)
                    if matches!(term.kind, TermKind::Parameter(_) | TermKind::Element(..)) =>
                {
                    Some(term)
                }
                (UnOp::Neg(_), term) => {
                    IndexTerm::binary(Operator::Sub, IndexTerm::new(TermKind::Literal(0))?, term)
                }
                _ => None,
            },
            Expr::Reference(borrow) if borrow.mutability.is_none() => {
                self.any_term(&borrow.expr).filter(|it| matches!(it.kind, TermKind::Element(..)))
            }
            Expr::Binary(binary) => {
                let (left, right) = (self.any_term(&binary.left)?, self.any_term(&binary.right)?);
                let bits = match binary.op {
                    BinOp::BitAnd(_) => BitOperation::And,
                    BinOp::BitOr(_) => BitOperation::Or,
                    BinOp::BitXor(_) => BitOperation::Xor,
                    other => return IndexTerm::binary(term::operator(&other)?, left, right),
                };
                IndexTerm::new(TermKind::Bits(bits, left, Some(right)))
            }
            Expr::Cast(cast) => {
                IndexTerm::typed(TermKind::Cast(self.any_term(&cast.expr)?), self.typing(&cast.ty))
            }
            Expr::Call(call) => {
                let Expr::Path(function) = &*call.func else { return None };
                let [ty, name] = &function.path.segments.iter().collect::<Vec<_>>()[..] else {
                    return None;
                };
                let is_integer = INTEGERS.iter().any(|integer| ty.ident == integer);
                if name.ident != "from" || !is_integer || call.args.len() != 1 {
                    return None;
                }
                let operand = TermKind::From(self.any_term(&call.args[0])?, ty.ident.clone());
                IndexTerm::typed(operand, Some(self.typing(&syn::parse_quote!(#ty))?))
            }
            Expr::Unsafe(block) if let [Stmt::Expr(value, None)] = &block.block.stmts[..] => {
                self.any_term(value)
            }
            Expr::MethodCall(call) => self.method_term(call),
            // The form that `items` generates for a range's item, whose dead branch gives the type.
            Expr::If(choice) if matches!(&*choice.cond, Expr::Lit(syn::ExprLit { lit: Lit::Bool(no), .. }) if !no.value) =>
            {
                let Expr::Block(otherwise) = &*choice.else_branch.as_ref()?.1 else { return None };
                let ([Stmt::Expr(like, None)], [Stmt::Expr(Expr::Cast(cast), None)]) =
                    (&choice.then_branch.stmts[..], &otherwise.block.stmts[..])
                else {
                    return None;
                };
                IndexTerm::typed(
                    TermKind::Cast(self.any_term(&cast.expr)?),
                    self.any_term(like)?.ty.clone(),
                )
            }
            _ => None,
        }
    }

    fn method_term(&self, call: &ExprMethodCall) -> Option<Rc<IndexTerm>> {
        let bits = |operation| {
            let argument =
                call.args.first().map_or(Some(None), |it| self.any_term(it).map(Some))?;
            IndexTerm::new(TermKind::Bits(operation, self.any_term(&call.receiver)?, argument))
        };
        let operator = match (call.method.to_string().as_str(), peeled(&call.receiver)) {
            ("len", receiver) if call.args.is_empty() => {
                let (Marker::Capture(capture), _) = Marker::read(receiver)? else { return None };
                self.resolved.captures[capture as usize].held.is_none().then_some(())?;
                return IndexTerm::new(TermKind::Parameter(Parameter::Length(capture as usize)));
            }
            (_, receiver) if let Some(axis) = measured_axis(call) => {
                let (Marker::Capture(capture), _) = Marker::read(receiver)? else { return None };
                return IndexTerm::new(TermKind::Parameter(Parameter::AxisLength(
                    capture as usize,
                    axis,
                )));
            }
            ("reverse_bits", _) if call.args.is_empty() => return bits(BitOperation::Reverse),
            _ if call.args.len() != 1 => return None,
            // The item is the count plus the receiver's value as a launch parameter. That is zero
            // for a range, and not a number for other items.
            ("sole_item" | "shared_item", receiver) if self.is_generated(receiver) => {
                return IndexTerm::binary(
                    Operator::Add,
                    self.any_term(&call.args[0])?,
                    self.any_term(receiver)?,
                );
            }
            ("min", _) => Operator::Min,
            ("max", _) => Operator::Max,
            // The receiver is a primitive, whose inherent method wins over any trait's.
            ("wrapping_add", Expr::Cast(_)) => Operator::Add,
            ("wrapping_add", _) => return bits(BitOperation::WrappingAdd),
            ("wrapping_mul", _) => return bits(BitOperation::WrappingMul),
            _ => return None,
        };
        IndexTerm::binary(
            operator,
            self.any_term(&call.receiver)?,
            self.any_term(call.args.first()?)?,
        )
    }

    fn is_generated(&self, capture: &Expr) -> bool {
        Marker::read(capture).and_then(|(_, place)| root_of(place)).is_some_and(is_hidden)
    }

    fn typing(&self, ty: &Type) -> Option<Typing> {
        match ty {
            Type::Group(group) => self.typing(&group.elem),
            Type::Path(_) if !self.has_own_items => Some(Typing::Named(Box::new(ty.clone()))),
            _ => None,
        }
    }
}

fn is_inclusive(range: &ExprRange) -> bool {
    matches!(range.limits, RangeLimits::Closed(_))
}
