//! Translates patterns. The witness keeps them as written, except for `self`, `Some` and `None`.

use super::expr::witness_name;
use super::source;
use super::translator::Translator;
use super::{literal, names};
use crate::place::peeled;
use omp_syntax::{Bound, FieldPattern, Literal, Local, Pattern, Sequence};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, Lit, Pat, PatIdent, RangeLimits, Token, UnOp, parse_quote_spanned};

/// What the parts of one pattern share.
#[derive(Clone, Copy)]
struct PatternContext {
    refutable: bool,
    /// The number of the pattern's first binding. Alternatives reuse the bindings from here on.
    first: Local,
}

impl Translator {
    /// Binds the pattern's names in the current scope.
    pub fn pattern(&mut self, pattern: &Pat, refutable: bool) -> (Pattern, TokenStream) {
        let mut witness = pattern.clone();
        let context = PatternContext { refutable, first: self.scopes.next_local() };
        let syntax = match self.subpattern(&mut witness, context) {
            Pattern::BindMut(local) => Pattern::Bind(local),
            other => other,
        };
        (syntax, if matches!(witness, Pat::Or(_)) { quote!((#witness)) } else { quote!(#witness) })
    }

    fn subpattern(&mut self, pattern: &mut Pat, context: PatternContext) -> Pattern {
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => Pattern::Wild,
            Pat::Paren(inner) => self.subpattern(&mut inner.pat, context),
            Pat::Ident(name) if names::is_binding(name, context.refutable) => {
                self.binding(name, context)
            }
            Pat::Ident(_) | Pat::Path(_) => self.named_value(pattern),
            Pat::Lit(ExprLit { lit: Lit::ByteStr(text), .. }) => {
                let byte = |byte: u8| Pattern::Equal(Bound::Literal(Literal::Int(byte.into())));
                let front = text.value().into_iter().map(byte).collect();
                Pattern::Slice(Sequence { front, rest: None, back: Vec::new() }.into())
            }
            Pat::Lit(literal) => {
                self.bound(&Expr::Lit(literal.clone())).map_or(Pattern::Wild, Pattern::Equal)
            }
            Pat::Range(range) => Pattern::Range(
                range.start.as_deref().and_then(|start| self.bound(start)),
                range.end.as_deref().and_then(|end| self.bound(end)),
                matches!(range.limits, RangeLimits::Closed(_)),
            ),
            Pat::Reference(inner) => {
                Pattern::Deref(self.subpattern(&mut inner.pat, context).into())
            }
            Pat::Or(cases) => Pattern::Or(
                cases.cases.iter_mut().map(|case| self.subpattern(case, context)).collect(),
            ),
            Pat::TupleStruct(some) if names::is_option(&some.path, "Some") => {
                let span = names::span_of(&some.path);
                some.path = parse_quote_spanned!(span=> ::core::option::Option::Some);
                let payload = some.elems.first_mut().map(|inner| self.subpattern(inner, context));
                Pattern::Some(payload.unwrap_or(Pattern::Wild).into())
            }
            Pat::TupleStruct(tuple) => {
                let fields = Pattern::Tuple(self.sequence(&mut tuple.elems, context));
                Pattern::Named(names::variant(&tuple.path), fields.into())
            }
            Pat::Tuple(tuple) => Pattern::Tuple(self.sequence(&mut tuple.elems, context)),
            Pat::Slice(slice) => Pattern::Slice(self.sequence(&mut slice.elems, context)),
            Pat::Struct(record) => {
                let fields = record.fields.iter_mut().map(|field| FieldPattern {
                    name: names::field(&field.member),
                    pattern: self.subpattern(&mut field.pat, context),
                });
                Pattern::Named(
                    names::variant(&record.path),
                    Pattern::Struct(fields.collect()).into(),
                )
            }
            _ => {
                self.errors
                    .error(pattern, "a kernel can't use this pattern; test the value with `if`");
                Pattern::Wild
            }
        }
    }

    fn binding(&mut self, binding: &mut PatIdent, context: PatternContext) -> Pattern {
        let earlier = self.scopes.find(&binding.ident).filter(|&local| local >= context.first);
        let local = earlier.unwrap_or_else(|| self.scopes.bind(&binding.ident));
        // The pattern of `self` doesn't show a `mut`.
        let is_mutable = binding.mutability.is_some() && binding.by_ref.is_none();
        self.scopes.mutable.extend(is_mutable.then_some(local));
        binding.ident = witness_name(&binding.ident);
        let bound = match (binding.by_ref, binding.mutability) {
            (Some(_), mutability) => Pattern::BindRef(local, mutability.is_some()),
            (None, Some(_)) => Pattern::BindMut(local),
            (None, None) => Pattern::Bind(local),
        };
        match &mut binding.subpat {
            Some((_, inner)) if !matches!(**inner, Pat::Rest(_)) => {
                Pattern::Both(bound.into(), self.subpattern(inner, context).into())
            }
            _ => bound,
        }
    }

    /// Translates `None`, a constant or a unit variant.
    fn named_value(&mut self, pattern: &mut Pat) -> Pattern {
        let span = names::span_of(&pattern);
        let path = syn::parse2::<syn::Path>(pattern.to_token_stream());
        if let Ok(path) = &path
            && Self::is_of_generic_enum(path)
        {
            return Pattern::Named(names::variant(path), Pattern::Wild.into());
        }
        if path.is_ok_and(|path| names::is_option(&path, "None")) {
            *pattern = Pat::Path(parse_quote_spanned!(span=> ::core::option::Option::None));
            return Pattern::None;
        }
        Pattern::Equal(self.pattern_constant(pattern))
    }

    /// Whether `path` seems to be a variant of a generic enum. Away from the pattern, rustc could
    /// not infer its type as a constant.
    fn is_of_generic_enum(path: &syn::Path) -> bool {
        let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
        let (Some(name), Some(owner)) = (names.next(), names.next()) else { return false };
        names::text(name).contains(char::is_lowercase) && source::declares_generic_enum(owner)
    }

    fn pattern_constant(&mut self, path: impl ToTokens) -> Bound {
        let (slot, witness) = self.constant(names::span_of(&path), path);
        self.pattern_constants.extend(quote!(#witness;));
        Bound::Constant(slot)
    }

    fn bound(&mut self, value: &Expr) -> Option<Bound> {
        let (negated, magnitude) = match peeled(value) {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => (true, &*unary.expr),
            other => (false, other),
        };
        match peeled(magnitude) {
            Expr::Lit(number) => {
                self.errors.check(literal::value(&number.lit, negated)).map(Bound::Literal)
            }
            _ => Some(self.pattern_constant(value)),
        }
    }

    fn sequence(
        &mut self,
        parts: &mut Punctuated<Pat, Token![,]>,
        context: PatternContext,
    ) -> Box<Sequence> {
        let mut sequence = Sequence { front: Vec::new(), rest: None, back: Vec::new() };
        for part in parts {
            let is_rest = is_rest(part);
            let part = self.subpattern(part, context);
            match sequence.rest {
                Some(_) => sequence.back.push(part),
                None if is_rest => sequence.rest = Some(part),
                None => sequence.front.push(part),
            }
        }
        sequence.into()
    }
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => name.subpat.as_ref().is_some_and(|(_, inner)| is_rest(inner)),
        _ => matches!(pattern, Pat::Rest(_)),
    }
}
