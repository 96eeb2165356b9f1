//! Translates operators, subscripts and assignments.

use super::coercion::is_plain_place;
use super::names::{self, start};
use super::translator::{Translated, Translator};
use crate::marker::Marker;
use crate::place::{peeled, spelling};
use crate::spans::standing_for;

use omp_syntax::{self as tree, Operator, Planned, Slot};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{BinOp, Expr, ExprAssign, ExprBinary, ExprIndex, ExprPath, ExprUnary, UnOp, parse_quote};

/// The slot for an operator's implementation, which the operands' types decide.
pub struct OverloadSlot {
    pub slot: Slot,
    variable: Ident,
    span: Span,
}

impl OverloadSlot {
    /// A non-assigning operation that uses this slot.
    fn operation(
        &self,
        operator: Operator,
        left: tree::Expr,
        right: Option<tree::Expr>,
        line: tree::Line,
    ) -> tree::Operation {
        let (overload, primitive_operands) = (Some(self.slot), None);
        tree::Operation {
            operator,
            left,
            right,
            assigns: false,
            overload,
            primitive_operands,
            line,
        }
    }

    pub fn left(&self, operand: &TokenStream) -> TokenStream {
        let variable = &self.variable;
        quote_spanned!(self.span=> (*__omp_witness::left(#variable, &#operand)))
    }

    pub fn right(&self, operand: &TokenStream) -> TokenStream {
        let variable = &self.variable;
        quote_spanned!(self.span=> (*__omp_witness::right(#variable, &#operand)))
    }
}

impl Translator {
    /// Adds a slot for the operator whose trait is `name`.
    pub fn overload(&mut self, name: &str, unary: bool, span: Span) -> OverloadSlot {
        let shape =
            if unary { quote!(__omp_witness::overload::Operands<_, ()>) } else { quote!(_) };
        let (variable, name) = (self.slots.shaped_variable(span, &shape), Ident::new(name, span));
        let fact = if name == "PartialEq" || name == "PartialOrd" {
            quote!(__omp_witness::comparison(__omp_witness::overload::#name, #variable).comparison_fact())
        } else if name == "From" && self.bounds.has_into() {
            quote_spanned!(span=> ::omp::__private::front::parameter::conversion_fact(#variable))
        } else {
            let need = quote_spanned!(span=> __omp_witness::OperatorOf(__omp_witness::overload::#name, #variable));
            self.slots.gates.of_callee(name.to_string(), &need, span)
        };
        OverloadSlot { slot: self.slots.fact(fact), variable, span }
    }

    pub fn unary(&mut self, unary: &ExprUnary) -> Translated {
        let (token, span) = (unary.op, names::span_of(unary.op));
        let operator = match (token, peeled(&unary.expr)) {
            (UnOp::Neg(_), Expr::Lit(literal)) => return self.literal(&literal.lit, true, None),
            (UnOp::Neg(_), _) => Operator::Neg,
            (UnOp::Not(_), _) => Operator::Not,
            _ => {
                let (pointer, witness) = self.expr(&unary.expr);
                return (tree::Expr::Deref(pointer.into()), quote!((#token #witness)));
            }
        };
        let (left, witness) = self.expr(&unary.expr);
        let overload = self.overload(&format!("{operator:?}"), true, span);
        let (witness, line) = (overload.left(&witness), self.slots.line(span));
        let operation = overload.operation(operator, left, None, line);
        (tree::Expr::Operation(operation.into()), quote!((#token #witness)))
    }

    pub fn binary(&mut self, binary: &ExprBinary) -> Translated {
        let token = binary.op;
        let meaning = meaning(token);
        let assigns = matches!(meaning, Some((_, true)));
        let (left, mut left_witness) = self.place(&binary.left, assigns);
        let (right, mut right_witness) = self.expr(&binary.right);
        let syntax = match meaning {
            None if matches!(token, BinOp::And(_)) => tree::Expr::And(left.into(), right.into()),
            None => tree::Expr::Or(left.into(), right.into()),
            Some((operator, _)) => {
                let name = trait_name(operator, assigns);
                let overload = self.overload(&name, false, names::span_of(token));
                left_witness = standing_for(&binary.left, overload.left(&left_witness));
                right_witness = standing_for(&binary.right, overload.right(&right_witness));
                let variable = &overload.variable;
                let primitive_operands = (assigns && !matches!(left, tree::Expr::Local(_)))
                    .then(|| self.slots.fact(quote!(#variable.order_fact())));
                let line = self.slots.line(start(&binary.left));
                let operation = overload.operation(operator, left, Some(right), line);
                let operation = tree::Operation { assigns, primitive_operands, ..operation };
                tree::Expr::Operation(operation.into())
            }
        };
        (syntax, quote!((#left_witness #token #right_witness)))
    }

    /// Translates an operator that is called by its path, as in `Add::add(a, b)`.
    pub fn operator_call(
        &mut self,
        operator: Operator,
        path: &ExprPath,
        operands: [&Expr; 2],
    ) -> Translated {
        let [(left, left_witness), (right, right_witness)] = operands.map(|it| self.expr(it));
        let (name, span) = (trait_name(operator, false), names::span_of(path));
        let overload = self.overload(&name, false, span);
        let operands = [overload.left(&left_witness), overload.right(&right_witness)];
        let [owner, method] = [&name, &name.to_lowercase()].map(|name| Ident::new(name, span));
        let witness = quote_spanned!(span=>
            (*__omp_witness::same_function(&#path, &::core::ops::#owner::#method))(#(#operands),*)
        );
        let operation = overload.operation(operator, left, Some(right), self.slots.line(span));
        (tree::Expr::Operation(operation.into()), witness)
    }

    pub fn index(&mut self, subscript: &ExprIndex, planned: Planned, written: bool) -> Translated {
        let (base, base_witness) = self.place(&subscript.expr, written);
        let (index, index_witness) = self.expr(&subscript.index);
        let span = subscript.bracket_token.span.join();
        let overload = self.overload(if written { "IndexMut" } else { "Index" }, false, span);
        // If the base can't be indexed, its subscripts draw one error, at the first.
        let first = *self.first_subscripts.entry(spelling(&subscript.expr)).or_insert(span);
        // A parameter that kernels can't use has an error of its own, and its subscripts need none.
        let is_parameter =
            matches!(base, tree::Expr::Local(it) if self.typed_parameters.contains(&it));
        let base_witness = match is_parameter {
            true => {
                quote_spanned!(span=> __omp_witness::probe_of(&#base_witness).receiver_in_a_kernel())
            }
            false => base_witness,
        };
        let indexed = overload.left(&quote_spanned!(first=> *#base_witness.indexed_in_a_kernel()));
        let indexed = standing_for(&subscript.expr, indexed);
        let index_witness = standing_for(&subscript.index, overload.right(&index_witness));
        let line = self.slots.line(start(&subscript.expr));
        // Record both `Index` and `IndexMut`, since only lowering knows whether a method or a
        // pattern borrows the element mutably.
        let (variable, other) =
            (&overload.variable, if written { quote!(Index) } else { quote!(IndexMut) });
        let other = self.slots.fact(quote!(__omp_witness::overload::optional(__omp_witness::overload::#other, #variable).optional_fact()));
        let (shared, mutable) =
            if written { (other, overload.slot) } else { (overload.slot, other) };
        let index = tree::Index { base, index, shared, mutable, planned, touch: None, line };
        (tree::Expr::Index(index.into()), quote_spanned!(span=> #indexed[#index_witness]))
    }

    pub fn assign(&mut self, assignment: &ExprAssign) -> Translated {
        let ExprAssign { left, eq_token, right, .. } = assignment;
        if destructures(peeled(left)) {
            let mut parts = TokenStream::new();
            let pattern = self.assignees(left, &mut parts);
            return self.expr(&parse_quote!({ let #pattern = #right; #parts }));
        }
        let (place, place_witness) = self.place(left, true);
        let (value, value_witness) =
            if is_plain_place(left) { self.expr(right) } else { self.coercible(right) };
        let syntax = tree::Expr::Assign(place.into(), value.into());
        (syntax, quote!((#place_witness #eq_token #value_witness)))
    }

    /// The pattern that the left side of a destructuring assignment stands for. Appends an
    /// assignment for each of its places to `assignments`.
    fn assignees(&mut self, left: &Expr, assignments: &mut TokenStream) -> TokenStream {
        match peeled(left) {
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => {
                let parts = elems.iter().map(|part| self.assignees(part, assignments));
                let parts = quote!(#(#parts,)*);
                if matches!(peeled(left), Expr::Tuple(_)) {
                    quote!((#parts))
                } else {
                    quote!([#parts])
                }
            }
            Expr::Struct(syn::ExprStruct { path, fields, dot2_token, .. }) => {
                let parts: Vec<_> =
                    fields.iter().map(|it| self.assignees(&it.expr, assignments)).collect();
                let members = fields.iter().map(|field| &field.member);
                quote!(#path { #(#members: #parts,)* #dot2_token })
            }
            call @ Expr::Call(syn::ExprCall { func, args, .. }) if destructures(call) => {
                let parts = args.iter().map(|part| self.assignees(part, assignments));
                quote!(#func(#(#parts),*))
            }
            Expr::Infer(_) => quote!(_),
            Expr::Range(range) if range.start.is_none() && range.end.is_none() => quote!(..),
            place => {
                let value = self.temporary(start(place));
                assignments.extend(quote!((#place) = #value;));
                quote!(#value)
            }
        }
    }
}

/// Whether the left side of an assignment is a pattern. A call is one, unless it is a marker.
fn destructures(left: &Expr) -> bool {
    match left {
        Expr::Call(_) => Marker::read(left).is_none(),
        _ => matches!(left, Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_) | Expr::Infer(_)),
    }
}

/// The binary operator that `path` names, as `Add::add` does.
pub fn named(path: &ExprPath) -> Option<Operator> {
    use Operator::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};
    let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
    let (function, owner) = (names.next()?, names.next()?);
    [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr].into_iter().find(|&operator| {
        let name = trait_name(operator, false);
        *owner == name && *function == name.to_lowercase()
    })
}

fn trait_name(operator: Operator, assigns: bool) -> String {
    match operator {
        Operator::Eq | Operator::Ne => "PartialEq".into(),
        Operator::Lt | Operator::Le | Operator::Gt | Operator::Ge => "PartialOrd".into(),
        _ => format!("{operator:?}{}", if assigns { "Assign" } else { "" }),
    }
}

/// The operator and whether it assigns, or `None` for `&&` and `||`.
fn meaning(token: BinOp) -> Option<(Operator, bool)> {
    macro_rules! table {
        ($($name:ident $(| $assigning:ident)?),*) => {
            match token {
                $(
                    BinOp::$name(_) => Some((Operator::$name, false)),
                    $(BinOp::$assigning(_) => Some((Operator::$name, true)),)?
                )*
                _ => None,
            }
        };
    }
    table! {
        Add | AddAssign, Sub | SubAssign, Mul | MulAssign, Div | DivAssign, Rem | RemAssign,
        BitAnd | BitAndAssign, BitOr | BitOrAssign, BitXor | BitXorAssign,
        Shl | ShlAssign, Shr | ShrAssign, Eq, Ne, Lt, Le, Gt, Ge
    }
}
