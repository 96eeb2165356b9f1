//! Rewrites one comparison as an update of its `Choice`.

use super::comparison::{Comparison, members};
use super::{Choice, support};
use crate::generated::hidden;
use crate::marked_loop::atomic::SPECULATIVE;
use crate::marked_loop::intrinsic::{self, SKIPPABLE};
use crate::place::{FieldPath, peeled, peeled_mut, same_tokens};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, Member, UnOp, parse_quote, parse_quote_spanned};

impl Choice {
    /// The code for `found`, or `None` unless it stores in the key what it has compared.
    pub(super) fn update(&self, found: &Comparison) -> Option<Expr> {
        let Comparison { before, candidate, key, after, assignments, retested, .. } = found;
        let value_of = |target| {
            assignments.iter().find(|(it, _)| same_tokens(it, target)).map(|it| it.1.clone())
        };
        let mut values: Vec<_> = self.targets.iter().map(value_of).collect::<Option<_>>()?;
        (assignments.len() == values.len()).then_some(())?;

        let [tested, new] = ["tested", "candidate"].map(hidden);
        let is_tuple = matches!(key, Expr::Tuple(_));
        let compared = if is_tuple { members(candidate) } else { vec![candidate] };
        (compared.len() == members(key).len()).then_some(())?;
        // The values with `()` for each part that the test has evaluated.
        let (mut stored, mut untested) = (Vec::new(), values.clone());
        for (place, compared) in members(key).into_iter().zip(compared) {
            let (not, place, compared) = match (inverted(place), inverted(compared)) {
                (Some(place), Some(compared)) => (Some(quote!(!)), place, compared),
                _ => (None, place, compared),
            };
            let (target, fields) = self.locate(place)?;
            let (part, rest) = written_part(&mut values[target], &fields);
            is_field_of(compared, part, rest).then_some(())?;
            *written_part(&mut untested[target], &fields).0 = parse_quote!(());
            let target = syn::Index::from(target);
            stored.push(quote!(#not #new.#target #(.#fields)*));
        }

        let (span, total) = (key.span(), &self.total);
        let (support, generics) = (support(span), self.generics(span));
        let call = |name, value: &Expr| intrinsic::call(name, span, quote!(#value));
        let mut update = if after.is_empty() && values.iter().all(is_free) {
            quote!(#total = #total.combine(#support::offer #generics(#tested, (#(#values,)*)));)
        } else {
            let after = after.iter().map(|test| call(SKIPPABLE, test));
            // Without effects, what the test has evaluated can't panic the second time.
            let values = values.iter().zip(&untested).map(|(value, untested)| {
                let guard = if is_free(untested) { SPECULATIVE } else { SKIPPABLE };
                if is_free(value) { value.clone() } else { call(guard, value) }
            });
            let stored = if is_tuple { quote!((#(#stored,)*)) } else { quote!(#(#stored)*) };
            quote!(if #support::admits(#total, #tested) #(&& #after)* {
                let #new = (#(#values,)*);
                #total = #total.combine(#support::accept #generics(#tested, #stored, #new));
            })
        };
        if let Some(first) = retested {
            let (again, leads) = (call(SPECULATIVE, first), hidden("leads"));
            update = quote! {
                let #leads = #support::leads(#total, #tested.0);
                let #tested = if #leads { #tested } else { (#again, #tested.1) };
                if #leads || !#support::leads(#total, #tested.0) { #update }
            };
        }
        let block = quote!({ let #tested = #candidate; #update });
        Some(match before.is_empty() {
            true => parse_quote!(#block),
            false => parse_quote_spanned!(span=> if #(#before)&&* #block),
        })
    }

    /// The position of the target that holds `place`, and the fields that lead from there to it.
    fn locate(&self, place: &Expr) -> Option<(usize, Vec<Member>)> {
        let place = FieldPath::of(place)?;
        self.targets.iter().enumerate().find_map(|(position, target)| {
            let target = FieldPath::of(target).filter(|it| it.overlaps(&place))?;
            Some((position, place.fields.get(target.fields.len()..)?.to_vec()))
        })
    }
}

/// The operand of `!`.
fn inverted(expr: &Expr) -> Option<&Expr> {
    let Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. }) = expr else { return None };
    Some(peeled(expr))
}

/// Follows `fields` into the tuples and structs that `value` writes out. Gives the part that it
/// reaches, and the remaining fields.
fn written_part<'e, 'f>(value: &'e mut Expr, fields: &'f [Member]) -> (&'e mut Expr, &'f [Member]) {
    let value = peeled_mut(value);
    let position = match (&*value, fields.first()) {
        (Expr::Tuple(tuple), Some(Member::Unnamed(it))) => {
            Some(it.index as usize).filter(|&it| it < tuple.elems.len())
        }
        (Expr::Struct(record), Some(name)) => {
            record.fields.iter().position(|it| it.member == *name)
        }
        _ => None,
    };
    match (value, position) {
        (Expr::Tuple(tuple), Some(at)) => written_part(&mut tuple.elems[at], &fields[1..]),
        (Expr::Struct(record), Some(at)) => {
            let field = &mut record.fields[at];
            field.colon_token.get_or_insert_default();
            written_part(&mut field.expr, &fields[1..])
        }
        (value, _) => (value, fields),
    }
}

/// Whether `expr` is spelled as `base` with these fields, which may look through a `*`.
fn is_field_of(expr: &Expr, base: &Expr, fields: &[Member]) -> bool {
    match (peeled(expr), fields.split_last()) {
        (expr, None) => same_tokens(expr, peeled(base)),
        (Expr::Field(field), Some((last, rest))) if field.member == *last => {
            let pointer = match peeled(base) {
                Expr::Unary(it) if matches!(it.op, UnOp::Deref(_)) => Some(&it.expr),
                _ => None,
            };
            is_field_of(&field.base, base, rest)
                || pointer.is_some_and(|pointer| is_field_of(&field.base, pointer, rest))
        }
        _ => false,
    }
}

/// Whether `value` only puts variables and constants together, so that any iteration may evaluate it.
pub fn is_free(value: &Expr) -> bool {
    match peeled(value) {
        Expr::Path(_) | Expr::Lit(_) => true,

        Expr::Cast(it) => is_free(&it.expr),
        Expr::Tuple(it) => it.elems.iter().all(is_free),
        Expr::Array(it) => it.elems.iter().all(is_free),
        Expr::Struct(it) => it.rest.is_none() && it.fields.iter().all(|field| is_free(&field.expr)),
        Expr::Call(it) => same_tokens(&it.func, quote!(Some)) && it.args.iter().all(is_free),
        _ => false,
    }
}
