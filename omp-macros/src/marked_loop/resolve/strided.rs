//! Resolves the methods of an `ndarray` array that the loop writes, where they don't use all of it.

use super::Resolver;
use super::place::Usage;
use crate::generated::is_hidden;
use crate::marked_loop::subview::{Subview, SubviewCut, is_on_an_array};
use crate::marked_loop::table::{Access, Step};
use crate::marker::Marker;
use crate::place::{FieldPath, peeled, peeled_mut};
use crate::strided::{is_measuring, support};
use omp_plan::AccessKind;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprMethodCall, ExprRange, RangeLimits, UnOp, parse_quote, parse_quote_spanned};

impl Resolver<'_> {
    /// Resolves `expr` and returns true, if it measures a written array or takes a view of a part.
    pub(super) fn strided_call(&mut self, expr: &mut Expr) -> bool {
        let Expr::MethodCall(call) = expr else { return false };
        let is_written = |place: &FieldPath| {
            self.local(&place.root).is_none() && self.written_places.contains(place)
        };
        let Some(place) = FieldPath::of(&call.receiver).filter(is_written) else { return false };
        if !is_on_an_array(call) {
            return false;
        } else if is_measuring(call) {
            self.place(&mut call.receiver, Usage::Length);
            call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            return true;
        } else if Subview::of(call).is_none() {
            return false;
        }
        let source = self.sources.iter().find(|it| it.slice == place.root && is_hidden(&it.slice));
        let written =
            source.map_or_else(|| Expr::MethodCall(call.clone()), |it| it.written.clone());
        self.place(&mut call.receiver, Usage::Length);
        call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        if let Some(access) = self.subview_access(call, written) {
            *expr = Marker::Access(self.resolved.accesses.len() as u32).wrap(expr);
            self.resolved.accesses.push(access);
        }
        true
    }

    /// The access of a call whose receiver and arguments are resolved.
    fn subview_access(&mut self, call: &mut ExprMethodCall, written: Expr) -> Option<Access> {
        let (Marker::Capture(capture), _) = Marker::read(peeled(&call.receiver))? else {
            return None;
        };
        self.resolved.captures[capture as usize].is_unclaimable = true;
        let basis = call.args.iter().map(|it| self.basis(it)).max().unwrap_or_default();
        let mut subview = Subview::of(call)?;
        let is_slicing = matches!(subview.cut, SubviewCut::Slicing(..));
        let whole = self.subscript(&parse_quote!(..), None, &mut Vec::new());
        let step = |subscript: Option<&mut Expr>| match subscript {
            Some(cut) if is_slicing => self.cut(cut).unwrap_or_else(|| whole.clone()),
            Some(subscript) => self.subscript(subscript, None, &mut Vec::new()),
            None => whole.clone(),
        };
        let mut path: Vec<_> = subview.subscripts(call).into_iter().map(step).collect();
        while path.len() > 1 && path.pop_if(|last| *last == whole).is_some() {}
        if let SubviewCut::Slicing(slicing) = &subview.cut {
            call.args = parse_quote!(#slicing);
        }
        Some(Access {
            capture: capture as usize,
            path,
            kind: if subview.is_mutable { AccessKind::Update } else { AccessKind::Read },
            conditional: true,
            may_be_removed: self.is_removable,
            doubt: None,
            basis,
            reach: None,
            is_resliced: false,
            written,
        })
    }

    /// The step for a part of `s![..]`, if it is a subscript or an `a..b` that the plan can follow.
    /// Its numbers are then checked not to count from the end.
    fn cut(&mut self, cut: &mut Expr) -> Option<Step> {
        let step = self.subscript(cut, None, &mut Vec::new());
        let numbers = match peeled_mut(cut) {
            Expr::Range(ExprRange { start, end, limits: RangeLimits::HalfOpen(_), .. }) => {
                vec![start.as_deref_mut()?, end.as_deref_mut()?]
            }
            Expr::Range(_) => return None,
            subscript => vec![subscript],
        };
        let is_negated =
            |it: &Expr| matches!(peeled(it), Expr::Unary(it) if matches!(it.op, UnOp::Neg(_)));
        if step == Step::UNKNOWN || numbers.iter().any(|it| is_negated(it)) {
            return None;
        }
        for number in numbers {
            let support = support(number.span());
            *number = parse_quote_spanned!(number.span()=> #support::from_the_start(#number));
        }
        Some(step)
    }
}
