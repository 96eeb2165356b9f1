//! Dispatches on the kind of expression, and translates paths, places, struct literals and ranges.

use super::names::{self, start};
use super::refusal;
use super::translator::{Translated, Translator};
use crate::generated::{hidden, located};
use crate::marker::Marker;
use crate::place::peeled;
use crate::spans::standing_for;
use omp_syntax as tree;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprPath, ExprRange, ExprStruct, Member, RangeLimits};

impl Translator {
    pub fn expr(&mut self, expr: &Expr) -> Translated {
        let translated = self.unjoined(expr);
        match expr {
            Expr::Block(block) if block.label.is_none() => translated,
            Expr::Array(_) | Expr::Block(_) | Expr::If(_) | Expr::Match(_) | Expr::Loop(_) => {
                self.joined(expr, translated)
            }
            Expr::Call(_) | Expr::Cast(_) | Expr::MethodCall(_) => {
                (translated.0, standing_for(expr, translated.1))
            }
            _ => translated,
        }
    }

    fn unjoined(&mut self, expr: &Expr) -> Translated {
        if let Some((marker, inner)) = Marker::read(expr) {
            return match marker {
                Marker::Capture(number) => (tree::Expr::Capture(number), quote!((#inner))),
                Marker::Accumulator(number) => (tree::Expr::Accumulator(number), quote!((#inner))),
                Marker::Subscript(_) | Marker::Touch(..) => self.place(expr, false),
                Marker::Access(_) | Marker::Resliced => self.expr(inner),
            };
        }
        match expr {
            Expr::Paren(_) | Expr::Group(_) => self.expr(peeled(expr)),
            Expr::Lit(literal) => self.literal(&literal.lit, false, None),
            Expr::Path(path) => self.path(path),
            Expr::Const(block) => {
                let (slot, witness) = self.constant(block.const_token.span, block);
                (tree::Expr::Constant(slot), witness)
            }
            Expr::Field(_) | Expr::Index(_) => self.place(expr, false),
            Expr::Reference(reference) => {
                let (and, mutability) = (reference.and_token, reference.mutability);
                let (place, witness) = match peeled(&reference.expr) {
                    // It may be expected to be a slice, which only its elements may be told.
                    Expr::Array(array) => {
                        let (elements, witnesses) = self.coercible_list(&array.elems);
                        let span = array.bracket_token.span.join();
                        (tree::Expr::Array(elements), quote_spanned!(span=> [#(#witnesses),*]))
                    }
                    _ => self.place(&reference.expr, mutability.is_some()),
                };
                let borrow =
                    if mutability.is_some() { tree::Expr::BorrowMut } else { tree::Expr::Borrow };
                (borrow(place.into()), quote!((#and #mutability #witness)))
            }
            Expr::Unary(unary) => self.unary(unary),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assignment) => self.assign(assignment),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Tuple(tuple) => {
                let (fields, witnesses) = self.coercible_list(&tuple.elems);
                let span = tuple.paren_token.span.join();
                (tree::Expr::Tuple(fields), quote_spanned!(span=> (#(#witnesses,)*)))
            }
            Expr::Array(array) => {
                let (elements, witnesses) = self.list(&array.elems);
                let span = array.bracket_token.span.join();
                (tree::Expr::Array(elements), quote_spanned!(span=> [#(#witnesses),*]))
            }
            Expr::Repeat(repeat) => {
                let (value, witness) = self.coercible(&repeat.expr);
                let (span, len) = (repeat.bracket_token.span.join(), &repeat.len);
                let (ty, witness) = self.typed(span, quote_spanned!(span=> [#witness; #len]));
                (tree::Expr::Repeat(value.into(), ty), witness)
            }
            Expr::Struct(literal) => self.structure(literal),
            Expr::Range(range) => self.range(range),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Closure(closure) => self.closure(closure),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Block(block) => self.labelled_block(block),
            Expr::If(branch) => self.branch(branch),
            Expr::Match(choice) => self.choice(choice),
            Expr::Loop(repeated) => self.endless_loop(repeated),
            Expr::While(repeated) => self.while_loop(repeated),
            Expr::ForLoop(repeated) => self.for_loop(repeated),
            Expr::Break(exit) => self.break_out(exit),
            Expr::Continue(exit) => self.continue_loop(exit),
            Expr::Return(exit) => self.return_value(exit),
            Expr::Try(attempt) => self.attempt(attempt),
            _ => {
                self.errors.push(refusal::expression(expr));
                super::translator::unit()
            }
        }
    }

    /// Translates a place. `written` says that it is assigned, or borrowed with `&mut`.
    pub fn place(&mut self, expr: &Expr, written: bool) -> Translated {
        match peeled(expr) {
            Expr::Field(field) => {
                let ((base, witness), member) = (self.place(&field.base, written), &field.member);
                let witness = self.used_field(member, quote!(#witness.#member));
                (tree::Expr::Field(base.into(), names::field(member)), witness)
            }
            Expr::Index(index) => self.index(index, tree::Planned::No, written),
            marked if let Some((Marker::Touch(capture, kind), inner)) = Marker::read(marked) => {
                let (mut place, witness) = self.place(inner, written);
                let (mut part, mut fields) = (&mut place, Vec::new());
                while let tree::Expr::Field(base, name) = part {
                    fields.insert(0, name.clone());
                    part = base;
                }
                if let tree::Expr::Index(index) = part {
                    index.touch = Some(tree::Touch { capture, kind, fields });
                }
                (place, witness)
            }
            marked if let Some((Marker::Subscript(planned), inner)) = Marker::read(marked) => {
                match inner {
                    Expr::Index(index) => self.index(index, planned, written),
                    other => self.place(other, written),
                }
            }
            other => self.expr(other),
        }
    }

    /// Has rustc refuse a field that stays on the host. A tuple's fields may hold anything.
    fn used_field(&self, member: &Member, field: TokenStream) -> TokenStream {
        let Member::Named(name) = member else { return field };
        let is_generic = self.bounds.has_parameters();
        quote_spanned!(name.span()=> (*__omp_witness::used_field::<#is_generic, _>(&#field)))
    }

    fn path(&mut self, path: &ExprPath) -> Translated {
        if let Some(name) = names::plain(path)
            && let Some(local) = self.scopes.find(name)
        {
            self.scopes.uses.push(local);
            let name = witness_name(name);
            return (tree::Expr::Local(local), quote!(#name));
        }
        let span = path.path.segments.last().map_or_else(Span::call_site, |last| last.ident.span());
        if names::is_option(&path.path, "None") {
            let (ty, variable) = self.slots.type_slot(span);
            let witness = quote_spanned!(span=> __omp_witness::option(#variable, #path));
            return (tree::Expr::None(ty), witness);
        }
        if let Some(count) = super::closure::function_parameters(path) {
            let closure = self.calling(path, count, span);
            return self.expr(&closure);
        }
        let (slot, witness) = self.constant(span, path);
        (tree::Expr::Constant(slot), witness)
    }

    fn structure(&mut self, literal: &ExprStruct) -> Translated {
        let (qself, path) = (literal.qself.clone(), literal.path.clone());
        let fields = literal.fields.iter().map(|field| (field.member.clone(), &field.expr));
        self.record(&ExprPath { attrs: Vec::new(), qself, path }, fields, literal.rest.as_deref())
    }

    /// Translates a literal of the struct, tuple struct or variant `path`.
    pub fn record<'a>(
        &mut self,
        path: &ExprPath,
        values: impl Iterator<Item = (Member, &'a Expr)>,
        rest: Option<&Expr>,
    ) -> Translated {
        let (mut fields, mut witness) = (Vec::new(), TokenStream::new());
        for (member, value) in values {
            let (value, value_witness) = self.expr(value);
            fields.push(tree::FieldValue { name: names::field(&member), value });
            witness.extend(quote!(#member: #value_witness,));
        }
        let (rest, rest_witness) = self.optional(rest);
        witness.extend(rest_witness.map(|rest| quote!(..#rest)));
        let span = names::span_of(path);
        let (ty, variable) = self.slots.type_slot(span);
        let witness = quote_spanned!(span=> __omp_witness::of(#variable, #path { #witness }));
        let name = names::variant(&path.path);
        (tree::Expr::Struct(tree::Struct { ty, name, fields, rest }.into()), witness)
    }

    fn range(&mut self, range: &ExprRange) -> Translated {
        let (from, from_witness) = self.optional(range.start.as_deref());
        let (end, end_witness) = self.optional(range.end.as_deref());
        let (limits, span) = (range.limits, range.start.as_deref().map(start));
        let inclusive = matches!(limits, RangeLimits::Closed(_));
        let span = span.unwrap_or_else(|| names::span_of(limits));
        let witness = quote_spanned!(span=> (#from_witness #limits #end_witness));
        (tree::Expr::Range(tree::Range { start: from, end, inclusive }.into()), witness)
    }
}

/// A binding's name in the witness, which can't bind `self`.
pub fn witness_name(name: &Ident) -> Ident {
    if name == "self" { located(hidden("self"), name.span()) } else { name.clone() }
}
