//! Translates closures, and functions that are passed in place of a closure.

use super::block::without_type;
use super::lookup::Companion;
use super::translator::{Translated, Translator};
use super::{names, operator};
use crate::derive::functions;
use crate::place::peeled;
use omp_syntax::{self as tree, Local, builtin};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::mem;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprClosure, ExprPath, Token, parse_quote};

impl Translator {
    pub fn closure(&mut self, closure: &ExprClosure) -> Translated {
        if let Some(keyword) = closure.asyncness {
            return self.refuse(keyword, super::refusal::ASYNC);
        }
        let (first_own, first_use) = (self.scopes.next_local(), self.scopes.uses.len());
        let outer_targets = mem::take(&mut self.scopes.targets);
        let (mut parameters, mut inputs) = (Vec::new(), Vec::new());
        let mut bindings = TokenStream::new();
        let (body, witness) = self.scoped(|this| {
            for input in &closure.inputs {
                let (pattern, declared) = without_type(input);
                let span = names::span_of(declared.map_or(quote!(#pattern), |ty| quote!(#ty)));
                let (name, annotation) = (this.temporary(span), declared.iter());
                let (ty, value) = this.typed_if(declared.is_some(), span, quote!(#name));
                let (pattern, pattern_witness) = this.pattern(pattern, false);
                parameters.push(tree::Parameter { pattern, ty });
                inputs.push(quote!(#name #(: #annotation)*));
                bindings.extend(quote!(let #pattern_witness = #value;));
            }
            this.coercible(&closure.body)
        });

        self.scopes.targets = outer_targets;

        let used = self.scopes.uses[first_use..].iter().copied();
        let used: BTreeSet<Local> = used.filter(|&local| local < first_own).collect();
        let mutable = used.intersection(&self.scopes.mutable).copied().collect();
        let (moved, borrowed) = used.into_iter().partition(|_| closure.capture.is_some());
        let syntax = tree::Closure { parameters, body, moved, borrowed, mutable };
        let ExprClosure { inputs_begin, inputs_end, output, .. } = closure;
        // rustc borrow-checks a closure even in dead code, unless the closure's own body is dead
        // too.
        let witness = quote!((#inputs_begin #(#inputs),* #inputs_end #output {
            __omp_witness::never();
            #bindings
            #witness
        }));
        (tree::Expr::Closure(syntax.into()), witness)
    }

    /// The arguments of a call of `name`, with a function's name turned into a closure:
    /// `map(f32::sqrt)` becomes `map(|x| f32::sqrt(x))`.
    pub fn with_closures<'a>(
        &mut self,
        name: &Ident,
        arguments: &'a Punctuated<Expr, Token![,]>,
    ) -> Vec<Cow<'a, Expr>> {
        let mut arguments: Vec<_> = arguments.iter().map(Cow::Borrowed).collect();
        if let Some(count) = builtin::closure_parameters(&names::text(name))
            && let Some(last) = arguments.last_mut()
            && let Expr::Path(path) = peeled(last)
            && self.is_item(path)
            && let Some(function) = path.path.segments.last().map(|segment| &segment.ident)
            && names::text(function).contains(char::is_lowercase)
            // Elsewhere a variant is more likely the argument of a user's method.
            && (!names::is_capitalized(function) || names::text(name).contains("map") || name == "and_then")
        {
            *last = Cow::Owned(self.calling(path, count, function.span()));
        }
        arguments
    }

    /// A closure that passes its `count` parameters on to `function`.
    pub fn calling(&mut self, function: &ExprPath, count: usize, span: Span) -> Expr {
        let inputs: Vec<_> = (0..count).map(|_| self.temporary(span)).collect();
        let call = quote::quote_spanned!(span=> #function(#(#inputs),*));
        parse_quote!(|#(#inputs),*| #call)
    }
}

/// The number of parameters of the item `path`, if it seems to be a function that kernels can call.
pub fn function_parameters(path: &ExprPath) -> Option<usize> {
    let mut segments = path.path.segments.iter().rev().map(|segment| &segment.ident);
    let (name, owner) = (segments.next().filter(|it| !names::is_capitalized(it))?, segments.next());
    let (text, is_associated) = (names::text(name), Companion::is_associated(path));
    let of_std = || match &*text {
        "from" => Some(1),
        _ if operator::named(path).is_some() => Some(2),
        _ => builtin::number_parameters(&text),
    };
    let may_be_of_std = is_associated || owner.is_some_and(|it| it == "cmp");
    let of_std = || of_std().filter(|_| may_be_of_std);
    match owner.filter(|_| is_associated) {
        Some(owner) if names::is_primitive(owner) => {
            of_std().or_else(|| functions::parameters(Some(owner), name))
        }
        owner => functions::parameters(owner, name).or_else(of_std),
    }
}
