//! Rewrites macro calls that name a place which may be present.

use super::mention::{Base, Mention};
use super::operands::{Reading, without_stale_fields};
use super::token_paths::{TokenPath, field_paths};
use super::uses::PLAIN_MACROS;
use super::{HostCodeRewriter, fields, support};
use crate::place::identifiers;
use crate::std_macro::{MacroKind, Message, StdMacro};
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::visit_mut::VisitMut;
use syn::{Expr, LitStr, Macro, Token, parse_quote};

/// Macros that evaluate none of their arguments.
const INERT: &str = "stringify concat cfg env option_env include_str include_bytes compile_error";

impl HostCodeRewriter {
    /// Rewrites the arguments of a known macro. For an unknown macro, returns the runtime calls
    /// that must run before it.
    pub(super) fn macro_call(&mut self, call: &mut Macro) -> TokenStream {
        let before = self.changes;
        let mut spelled_out = call.clone();
        if let Some(this) = self_in_format_string(call.tokens.clone()) {
            let ends_in_comma = call.tokens.to_string().ends_with(',');
            let comma = (!ends_in_comma).then(|| quote!(,));
            spelled_out.tokens.extend(quote!(#comma #this = #this));
        }
        let (preceding, known) = self.with_preceding(|this| this.known_macro(&spelled_out));
        match known {
            Some(tokens) if self.changes > before => call.tokens = tokens,
            Some(_) => {}
            None => return self.unknown_macro(call),
        }
        preceding
    }

    fn known_macro(&mut self, call: &Macro) -> Option<TokenStream> {
        let name = &call.path.segments.last()?.ident;
        if self.local_macros.iter().any(|(local, _)| local == name) {
            return None;
        }
        if let Some(Ok(mut known)) = StdMacro::parse(call).filter(|_| name != "s") {
            if let MacroKind::Matches { value, pattern } = &mut known.kind {
                let alias = self.matched(value, &[pattern]);
                if let syn::Pat::Guard(guarded) = &mut **pattern {
                    self.scoped(|this| {
                        this.names.declare(&guarded.pat, alias);
                        this.condition(&mut guarded.guard, true);
                    });
                }
            } else {
                let reading = match known.kind {
                    MacroKind::Compare { .. } => Reading::Comparison,
                    _ => reading_of(call),
                };
                known.operands_mut().into_iter().for_each(|it| self.operand(it, reading));
            }
            return Some(known.to_macro().tokens);
        }
        match name.to_string().as_str() {
            inert if lists(INERT, inert) => Some(TokenStream::new()),
            "vec" => {
                let elements = &call.tokens;
                let mut array: Expr = syn::parse2(quote!([#elements])).ok()?;
                match &mut array {
                    Expr::Repeat(repeat) => self.scalar(&mut repeat.len),
                    Expr::Array(_) => {}
                    _ => return None,
                }
                self.visit_expr_mut(&mut array);
                let Some(TokenTree::Group(group)) = array.into_token_stream().into_iter().next()
                else {
                    return None;
                };
                Some(group.stream())
            }
            "write" | "writeln" => {
                let parse = |input: ParseStream<'_>| {
                    Ok((
                        input.parse::<Expr>()?,
                        input.parse::<Token![,]>()?,
                        input.parse::<Message>()?,
                    ))
                };
                let (mut to, _, mut message) = call.parse_body_with(parse).ok()?;
                self.destination(&mut to);
                self.message(&mut message);
                Some(quote!(#to, #message))
            }
            // `format!`, and the macros of logging crates.
            "format" | "format_args" | "error" | "warn" | "info" | "debug" | "trace" => {
                let mut message: Message = call.parse_body().ok()?;
                syn::parse2::<LitStr>(message.format.to_token_stream()).ok()?;
                self.message(&mut message);
                Some(message.into_token_stream())
            }
            _ => None,
        }
    }

    /// Rewrites the first argument of `write!`, which may be a slice or a vector of bytes.
    fn destination(&mut self, to: &mut Expr) {
        if self.names.mention(to).is_none() {
            let before = self.changes;
            self.served(to);
            if self.changes > before {
                *to = parse_quote!((#to));
            }
        } else if let Some(mention) = self.place(to)
            && !mention.is_indexed
            && (mention.is_writable == Some(true) || mention.is_variable_mutable)
        {
            let (support, span) = support(mention.root.span());
            self.changes += 1;
            self.preceding.extend(
                match mention.reference.is_some() && !mention.is_variable_mutable {
                    true => quote_spanned!(span=> #support::written_to(&mut *#to);),
                    false => quote_spanned!(span=> #support::written_to(&mut #to);),
                },
            );
        }
    }

    fn message(&mut self, message: &mut Message) {
        let reading = reading_of(&message.format);
        message.arguments.iter_mut().for_each(|(_, value)| self.operand(value, reading));
    }

    /// The calls that lend an unknown macro the arrays that it names, since it may do anything with
    /// them. Their value must live until the macro has run.
    fn unknown_macro(&mut self, call: &Macro) -> TokenStream {
        let mut tokens = call.tokens.clone();
        let mut called = identifiers(call.to_token_stream());
        for (name, definition) in self.local_macros.iter().rev() {
            if called.contains(name) {
                called.extend(identifiers(definition.clone()));
                tokens.extend(definition.clone());
            }
        }
        let (mut effect, mut seen) = (TokenStream::new(), Vec::new());
        for name in identifiers(tokens.clone()).into_iter().chain(in_format_strings(tokens.clone()))
        {
            let is_new = !seen.contains(&name)
                && (name == "self" || syn::parse2::<Ident>(quote!(#name)).is_ok());
            seen.push(name.clone());
            let Some(mention) = is_new.then(|| self.names.mention(&parse_quote!(#name))).flatten()
            else {
                continue;
            };
            self.carried.extend(mention.value().map(|it| Base { is_typed: false, ..it }));
            let mut places = mention.holds.clone();
            if (mention.is_array || mention.is_mapped) && !is_only_measured(&name, &tokens) {
                places.push((mention.base.clone(), mention.is_writable == Some(true)));
            }
            for (base, is_writable) in places {
                let ((support, span), place) = (support(name.span()), &base.expr);
                self.changes += 1;
                effect.extend(if is_writable {
                    let lender = self.lender();
                    self.loans.push(base.clone());
                    quote_spanned!(span=> #support::WholeMut((#place).__omp_mutable()).lend_all(#lender);)
                } else {
                    quote_spanned!(span=> #support::Whole(&#place).require_current();)
                });
            }
        }
        // An accessor may return any array of its receiver.
        for path in field_paths(tokens.clone()).iter().filter(|it| it.has_accessor()) {
            let is_unlent = |it: &Mention| it.is_typed && it.holds.is_empty() && !it.is_mapped;
            if self.names.mention(&path.place).filter(is_unlent).is_some() {
                let receiver = without_stale_fields(&fields::aligned(&path.place), 2);
                self.changes += 1;
                effect.extend(quote!(_ = &#receiver;));
            }
        }
        let watches = self.watches_of_macro(tokens);
        if !watches.is_empty() {
            self.changes += 1;
            effect.extend(quote!([#(#watches),*]));
        }
        effect
    }

    /// The checks for the places in `tokens` that may be arrays, but can't be lent: borrowing them
    /// mutably might not compile.
    fn watches_of_macro(&self, tokens: TokenStream) -> Vec<TokenStream> {
        let mut bases: Vec<Base> = Vec::new();
        let mut watches = Vec::new();
        for path in field_paths(tokens) {
            let Some(mention) = self.names.mention(&path.place) else { continue };
            let is_lent = mention.is_array || mention.is_mapped || !mention.holds.is_empty();
            if path.uses_elements(&mention)
                && !is_lent
                && !bases.iter().any(|it| it.is(&mention.base))
            {
                let ((support, _), may_write) =
                    (support(mention.root.span()), mention.is_writable != Some(false));
                let begin = |it: &_| quote!(#support::Receiver(#it).call(#may_write));
                let begin = fields::with_address(&path.place, false, begin);
                watches.push(quote!(#support::Watched::begin(#begin)));
                bases.push(mention.base);
            }
        }
        watches
    }
}

/// Whether `call` is none of the macros of std that give a value.
pub fn is_unknown(call: &Macro) -> bool {
    let name = call.path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default();
    ![PLAIN_MACROS, INERT].iter().any(|list| lists(list, &name))
}

/// How the format string in `tokens` reads its arguments.
fn reading_of(tokens: &impl ToTokens) -> Reading {
    if tokens.to_token_stream().to_string().contains("?}") {
        Reading::Debug
    } else {
        Reading::Display
    }
}

/// The delimited arguments of each macro in `code` that is not one of std's.
pub fn arguments_of_unknown_macros(code: TokenStream) -> TokenStream {
    let tokens: Vec<_> = code.into_iter().collect();
    let arguments = |(at, token): (usize, &TokenTree)| match (&tokens[..at], token) {
        ([.., TokenTree::Ident(name), TokenTree::Punct(bang)], TokenTree::Group(group))
            if bang.as_char() == '!'
                && syn::parse2::<Ident>(quote!(#name)).is_ok()
                && ![PLAIN_MACROS, INERT].iter().any(|list| lists(list, &name.to_string())) =>
        {
            let captured = in_format_strings(group.stream());
            quote!(#group ("" #(, #captured)*))
        }
        (_, TokenTree::Group(group)) => arguments_of_unknown_macros(group.stream()),
        _ => TokenStream::new(),
    };
    tokens.iter().enumerate().map(arguments).collect()
}

/// The names that the string literals in `tokens` would capture as format strings.
pub fn in_format_strings(tokens: TokenStream) -> Vec<Ident> {
    let names = |token| match token {
        TokenTree::Group(group) => in_format_strings(group.stream()),
        TokenTree::Literal(literal) => {
            let message = syn::parse2::<Message>(literal.to_token_stream());
            let names =
                message.into_iter().flat_map(|it| it.arguments).filter_map(|(name, _)| name);
            names.chain(self_in_format_string(literal.into_token_stream())).collect()
        }
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(names).collect()
}

/// The `self` that a format string among `tokens` captures.
fn self_in_format_string(tokens: TokenStream) -> Option<Ident> {
    let literal = tokens.into_iter().find(|token| matches!(token, TokenTree::Literal(_)))?;
    let text = literal.to_string().replace("{{", "");
    (text.contains("{self}") || text.contains("{self:")).then(|| Ident::new("self", literal.span()))
}

/// Whether `tokens` use the variable only for its length or its like.
fn is_only_measured(name: &Ident, tokens: &TokenStream) -> bool {
    let is_it = |it: &TokenPath| matches!(&it.place, Expr::Path(it) if it.path.is_ident(name));
    let measured =
        field_paths(tokens.clone()).iter().filter(|it| is_it(it) && it.is_measured()).count();
    let named = identifiers(tokens.clone()).into_iter().chain(in_format_strings(tokens.clone()));
    named.filter(|it| it == name).count() == measured
}
