//! Handles the parts of a value that a pattern reads before `rebinding` can serve its variables:
//! those under `&`, a literal or a constant, and those that a guard names.
//!
//! The pattern shows where such parts lie, even in a type whose name doesn't, such as a `Result`.

use super::names::is_indexed;
use super::operands::is_inert;
use super::places::{names, subscripts_of};
use super::serving::{field_root, is_call};
use super::{HostCodeRewriter, fields, support};
use crate::generated::hidden;
use crate::kernel::source;
use crate::place::{is_place, peeled, root_of};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, Member, Pat, parse_quote};

/// The variables of a pattern that are used before they can be bound again.
#[derive(Clone, Copy)]
enum EarlyVariables<'p> {
    None,
    NamedIn(&'p Expr),
    All,
}

impl HostCodeRewriter {
    /// Serves those parts of the scrutinee `value` that `patterns` read early. A place can't be
    /// changed, so it is only checked, by statements that go to `preceding`.
    pub(super) fn serve_early_reads(
        &mut self,
        value: &mut Expr,
        written: &Expr,
        patterns: &[&Pat],
    ) {
        let whole = hidden("whole");
        let Some(serving) = self.serving_of(patterns, &whole) else { return };
        if is_place(written) {
            if subscripts_of(&mut written.clone()).into_iter().all(|it| is_inert(it)) {
                match root_of(written) {
                    Some(_) => self.check_early_reads(value, patterns),
                    None => self.check_in_result(value, patterns),
                }
            }
        } else if !extends_temporary(written) {
            let served = quote!((match (#value,) {
                (mut #whole,) => { { let #whole = &mut #whole; #serving } #whole }
            }));
            self.replace(value, served);
        }
    }

    /// Checks the early reads of `place`. Only the fields that are read are borrowed, since others
    /// may be moved out or lent.
    fn check_early_reads(&mut self, place: &Expr, patterns: &[&Pat]) {
        let whole = hidden("whole");
        for &pattern in patterns {
            let guarded = if let Pat::Guard(it) = pattern { Some(it) } else { None };
            if let Some(fields) =
                fields_of(guarded.map_or(pattern, |it| &it.pat), is_declared_struct)
            {
                for (member, part) in fields {
                    let pat = Box::new(part.clone());
                    let guarded = guarded.map(|it| Pat::Guard(syn::PatGuard { pat, ..it.clone() }));
                    let part = guarded.as_ref().unwrap_or(part);
                    self.check_early_reads(&parse_quote!((#place).#member), &[part]);
                }
            } else if let Some(serving) = self.serving_of(&[pattern], &whole) {
                let is_field = matches!(peeled(place), Expr::Field(_));
                let place = if is_field { fields::aligned(place) } else { quote!(#place) };
                self.changes += 1;
                self.preceding.extend(quote!({ let #whole = &#place; #serving }));
            }
        }
    }

    /// Like [`Self::check_early_reads`], for a field of a call's result. The call must run once.
    fn check_in_result(&mut self, place: &mut Expr, patterns: &[&Pat]) {
        let (result, mut part) = (hidden("result"), place.clone());
        let Some(call) = field_root(&mut part).filter(|it| is_call(it)) else { return };
        let call = std::mem::replace(call, parse_quote!(#result));
        let (checks, ()) = self.with_preceding(|this| this.check_early_reads(&part, patterns));
        if let Some(root) = field_root(place) {
            self.replace(root, quote!((match (#call,) { (#result,) => { #checks #result } })));
        }
    }

    /// Replaces a pattern that can't fail and that reads early by a variable. Returns the
    /// statements that serve that variable, and then take it apart.
    pub(super) fn deferred(&mut self, pattern: &mut Pat) -> TokenStream {
        let pattern = if let Pat::Type(typed) = pattern { &mut *typed.pat } else { pattern };
        let whole = hidden(format!("bound_{}", self.changes));
        let Some(serving) = self.serving_of(&[pattern], &whole) else { return quote!() };
        self.changes += 1;
        let written = std::mem::replace(pattern, parse_quote!(mut #whole));
        quote!({ let #whole = &mut #whole; #serving } let #written = #whole;)
    }

    /// The statements that serve what `patterns` read early behind the reference `whole`.
    fn serving_of(&mut self, patterns: &[&Pat], whole: &Ident) -> Option<TokenStream> {
        let is_in_chain = self.is_in_chain;
        let early = |pattern: &Pat| {
            // A `cfg` may remove a binding, so such a pattern is never bound again.
            let has_attributes = pattern.to_token_stream().to_string().contains('#');
            if is_in_chain || has_attributes { EarlyVariables::All } else { EarlyVariables::None }
        };
        let serving = |lender: &TokenStream| {
            let each = patterns.iter().map(|it| serving(it, early(it), whole, lender));
            each.collect::<TokenStream>()
        };
        (!self.is_in_header && !serving(&quote!()).is_empty()).then(|| serving(&self.lender()))
    }

    /// Refuses a stale array of a fixed size that `pattern` would copy out of `place`.
    pub(super) fn check_copied_fields(&mut self, place: &Expr, pattern: &Pat) {
        match pattern {
            Pat::Type(syn::PatType { pat, .. }) | Pat::Guard(syn::PatGuard { pat, .. }) => {
                return self.check_copied_fields(place, pat);
            }
            Pat::Ident(binding) if binding.by_ref.is_none() => return self.check_copy(place),
            _ => {}
        }
        let (checks, ()) = self.with_preceding(|this| {
            for (member, part) in fields_of(pattern, is_struct).into_iter().flatten() {
                this.check_copied_fields(&parse_quote!((#place).#member), part);
            }
        });
        if !checks.is_empty() {
            // Behind a reference, the pattern only borrows.
            let (support, _) = support(Span::call_site());
            self.preceding
                .extend(quote!(if !#support::is_reference(&raw const #place) { #checks }));
        }
    }

    /// Refuses a stale array of a fixed size in `place`, which is about to be copied.
    pub(super) fn check_copy(&mut self, place: &Expr) {
        if !is_indexed(place) && !self.is_in_header {
            let (support, _) = support(Span::call_site());
            self.changes += 1;
            self.preceding.extend(quote!(#support::require_current_copy(&raw const #place);));
        }
    }
}

/// The fields that `pattern` takes apart, if it is that of a tuple or a struct and names each.
fn fields_of(pattern: &Pat, is_struct: fn(&syn::Path) -> bool) -> Option<Vec<(Member, &Pat)>> {
    let parts = match pattern {
        Pat::Struct(record) if is_struct(&record.path) => {
            let fields = record.fields.iter().filter(|it| it.attrs.is_empty());
            return Some(fields.map(|it| (it.member.clone(), &*it.pat)).collect());
        }
        Pat::Tuple(tuple) => &tuple.elems,
        Pat::TupleStruct(tuple) if is_struct(&tuple.path) => &tuple.elems,
        _ => return None,
    };
    let front = parts.iter().take_while(|it| !is_rest(it));
    let front: Vec<_> = front.enumerate().map(|(position, it)| (position.into(), it)).collect();
    (front.len() + 1 >= parts.len()).then_some(front)
}

/// Like [`is_struct`], where its file must show that.
fn is_declared_struct(path: &syn::Path) -> bool {
    path.get_ident()
        .is_some_and(|name| source::declares(&["struct"], name) && !source::imports_variants(name))
}

/// Whether the `path` of a pattern seems to be that of a struct, and not of a variant.
fn is_struct(path: &syn::Path) -> bool {
    let owner = path.segments.iter().rev().nth(1);
    !owner.is_some_and(|it| it.ident.to_string().starts_with(char::is_uppercase))
        && !["Some", "Ok", "Err"].iter().any(|it| path.is_ident(it))
        && !path.get_ident().is_some_and(source::imports_variants)
}

/// The statements that serve the early reads of `pattern`. `part` refers to what it is matched
/// with.
fn serving(
    pattern: &Pat,
    early: EarlyVariables<'_>,
    part: &Ident,
    lender: &TokenStream,
) -> TokenStream {
    let inner = |pattern: &Pat| serving(pattern, early, part, lender);
    let opened = |outline: TokenStream, pattern: &Pat| {
        let serving = inner(pattern);
        (!serving.is_empty()).then(|| {
            quote!(#[allow(unreachable_patterns, clippy::all)] match #part {
                #outline => { #serving }
                _ => {}
            })
        })
    };
    let each = |parts: &syn::punctuated::Punctuated<Pat, _>, enclose: &dyn Fn(_) -> _| {
        let outline = |chosen| {
            let parts = parts.iter().enumerate().map(|(position, it)| match it {
                _ if is_rest(it) => quote!(..),
                _ if position == chosen => quote!(#part),
                _ => quote!(_),
            });
            enclose(quote!(#(#parts,)*))
        };
        let parts = parts.iter().enumerate().filter(|(_, it)| !is_rest(it));
        parts.filter_map(|(position, it)| opened(outline(position), it)).collect::<TokenStream>()
    };
    let serve = |is_array: bool| {
        let (support, _) = support(Span::call_site());
        quote!(#[allow(unused_variables)] let #part = #support::early(#part, #is_array, #lender);)
    };
    let (is_array, inside) = match pattern {
        Pat::Type(syn::PatType { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => {
            return inner(pat);
        }
        Pat::Guard(guarded) if !matches!(early, EarlyVariables::All) => {
            return serving(&guarded.pat, EarlyVariables::NamedIn(&guarded.guard), part, lender);
        }
        Pat::Guard(guarded) => return inner(&guarded.pat),
        Pat::Or(cases) => return cases.cases.iter().map(inner).collect(),
        Pat::Ident(binding) => {
            let is_early = match early {
                // It may be a constant.
                _ if binding.ident.to_string().starts_with(char::is_uppercase) => {
                    binding.ident != "None"
                }
                EarlyVariables::None => false,
                EarlyVariables::NamedIn(guard) => names(guard, &binding.ident),
                EarlyVariables::All => true,
            };
            let inside = binding.subpat.iter().map(|(_, it)| inner(it));
            return is_early.then(|| serve(false)).into_iter().chain(inside).collect();
        }
        Pat::Reference(reference) => {
            let (serve, inside) = (serve(true), inner(&reference.pat));
            let is_leaf = !matches!(*reference.pat, Pat::Tuple(_) | Pat::TupleStruct(_));
            return if is_leaf { serve } else { quote!(#serve #inside) };
        }
        Pat::Lit(_) | Pat::Range(_) | Pat::Path(_) | Pat::Const(_) => return serve(true),
        Pat::Macro(_) => return serve(true),
        Pat::Tuple(tuple) => (false, each(&tuple.elems, &|parts| quote!((#parts)))),
        Pat::TupleStruct(syn::PatTupleStruct { path, elems, qself: None, .. }) => {
            (false, each(elems, &|parts| quote!(#path(#parts))))
        }
        Pat::Slice(slice) => (true, each(&slice.elems, &|parts| quote!([#parts]))),
        Pat::Struct(syn::PatStruct { path, fields, qself: None, .. }) => {
            let field = |syn::FieldPat { attrs, member, pat, .. }: &syn::FieldPat| {
                opened(quote!(#path { #member: #part, .. }), pat).map(|it| quote!(#(#attrs)* #it))
            };
            (false, fields.iter().filter_map(field).collect())
        }
        _ => return quote!(),
    };
    if inside.is_empty() { inside } else { [serve(is_array), inside].into_iter().collect() }
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(binding) => binding.subpat.as_ref().is_some_and(|(_, it)| is_rest(it)),
        other => matches!(other, Pat::Rest(_)),
    }
}

/// Whether a `let` with this value extends the life of a temporary, which a wrapping `match` would
/// cut short.
pub fn extends_temporary(value: &Expr) -> bool {
    match peeled(value) {
        Expr::Reference(borrow) => root_of(&borrow.expr).is_none(),
        Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
            elems.iter().any(extends_temporary)
        }
        Expr::Call(call) if crate::region::is_constructor(&call.func) => {
            call.args.iter().any(extends_temporary)
        }
        Expr::Struct(record) => record.fields.iter().any(|it| extends_temporary(&it.expr)),
        _ => false,
    }
}
