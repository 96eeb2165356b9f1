//! Resolves macro calls in a loop's body, and guards against what an unknown macro could declare.

use super::place::Usage;
use super::{Doubt, ElementUse, Resolver};
use crate::function::Mode;
use crate::generated::{PREFIX, hidden};
use crate::marked_loop::intrinsic::{self, IN_MACRO};
use crate::marker::change_arguments;
use crate::place::identifiers;
use crate::std_macro::{MacroKind, Message, StdMacro};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, Macro, Stmt, Token, parse_quote};

/// Macros of std, beyond `StdMacro`'s, whose arguments are plain expressions. Only the host can run
/// them.
const HOST_MACROS: &[&str] = &["format", "vec", "write", "writeln"];

impl Resolver<'_> {
    /// Resolves the arguments of a known macro. An unknown macro uses the host closure's own
    /// captures, which rustc refuses for an accumulator, or for a written array with no stand-in.
    pub(super) fn macro_call(&mut self, call: &mut Macro) {
        self.scoped(|this| {
            this.conditional = true;
            if let Some(known) = StdMacro::parse(call) {
                // A user's macro may have the same name and take other arguments.
                if known.is_err() && this.function.mode == Mode::Parallel {
                    return this.forget_elements();
                }
                let Some(mut known) = this.diagnostics.check(known) else { return };
                known.operands_mut().into_iter().for_each(|operand| this.visit_expr_mut(operand));
                if let MacroKind::Matches { pattern, .. } = &mut known.kind {
                    this.pattern(pattern);
                }
                let resolved = known.to_macro();
                if this.function.mode == Mode::Target {
                    *call = resolved;
                } else if resolved.tokens.to_string().contains(PREFIX) {
                    call.tokens = resolved.tokens;
                }
                return;
            }
            this.forget_elements();
            if this.function.mode == Mode::Parallel && is_host_macro(call) {
                this.host_macro(call);
            }
        });
    }

    fn host_macro(&mut self, call: &mut Macro) {
        let writes =
            call.path.segments.iter().any(|name| name.ident.to_string().starts_with("write"));
        let written = call.tokens.clone();
        if !call.path.segments.iter().any(|name| name.ident == "vec") {
            call.tokens = with_captures_named(call, writes).unwrap_or(written.clone());
        }
        change_arguments(call, |position, argument| match argument {
            Expr::Assign(named) => self.visit_expr_mut(&mut named.right),
            _ if writes && position == 0 => {
                self.place(argument, Usage::Receiver(Doubt::LikelyWrites))
            }
            _ => self.visit_expr_mut(argument),
        });
        // A user's macro may have the same name, so its arguments change only where they must.
        if !call.tokens.to_string().contains(PREFIX) {
            call.tokens = written;
        }
    }

    /// Records the array accesses in an unknown macro's arguments. If there are any, returns an
    /// [`IN_MACRO`] call of `value` and those accesses.
    pub(super) fn accesses_in(&mut self, call: &Macro, value: impl ToTokens) -> Option<Expr> {
        let is_known = is_host_macro(call) || matches!(StdMacro::parse(call), Some(Ok(_)));
        if is_known || self.function.mode == Mode::Target {
            return None;
        }
        let mut uses = Vec::new();
        find_uses(call.tokens.clone(), &mut uses);
        let mut accesses = Vec::new();
        for (name, subscript) in &uses {
            let variable =
                self.function.variables.find(name).filter(|_| self.local(name).is_none());
            let is_only_indexed = uses.iter().all(|(other, it)| other != name || it.is_some());
            let is_reduced = self.reductions.iter().any(|each| each.place.root == *name);
            let (Some(variable), Some(subscript)) = (variable, subscript) else { continue };
            if is_only_indexed && !is_reduced && self.function.variables.is_writable(name) {
                let usage = if variable.is_array() {
                    Usage::Receiver(Doubt::LikelyReads)
                } else {
                    Usage::Read
                };
                let mut access = parse_quote!(#name #subscript);
                self.conditionally(|this| this.place(&mut access, usage));
                let captures = self.resolved.captures.iter_mut();
                captures
                    .filter(|it| it.place.root == *name)
                    .for_each(|it| it.is_unclaimable = true);
                accesses.push(access);
            }
        }
        let arguments = quote!(#value #(, #accesses)*);
        (!accesses.is_empty()).then(|| intrinsic::call(IN_MACRO, Span::call_site(), arguments))
    }

    /// Marks every element borrow as read, since an unknown macro may read through any of them.
    fn forget_elements(&mut self) {
        self.elements.iter_mut().for_each(|(_, usage)| *usage = ElementUse::Otherwise);
    }

    /// A statement that fails to compile if a macro in `block` declares a constant or a static
    /// named like a captured variable. Such an item would shadow the variable throughout the block.
    pub(super) fn guard_block(&self, block: &Block) -> Option<Stmt> {
        block.stmts.iter().find(|statement| self.unknown_macro(statement).is_some())?;
        let mut names = identifiers(block.to_token_stream());
        names.retain(|name| {
            self.is_tracked(name)
                && name != "self"
                && !name.to_string().starts_with(char::is_uppercase)
        });
        names.sort();
        names.dedup();
        Some(parse_quote!({ #(let ref #names = ();)* }))
    }

    pub(super) fn unknown_macro<'s>(&self, statement: &'s Stmt) -> Option<&'s Macro> {
        let Stmt::Macro(syn::StmtMacro { mac, .. }) = statement else { return None };
        let is_known = StdMacro::parse(mac).is_some() || is_host_macro(mac);
        (self.function.mode == Mode::Parallel && !is_known).then_some(mac)
    }

    pub(super) fn is_tracked(&self, name: &Ident) -> bool {
        self.local(name).is_none() && self.function.variables.get(name).is_some()
    }

    /// Appends `statement` to `statements`. An unknown macro could declare a name that it is
    /// passed, and so shadow a variable that `later` code reaches through a view. So the variable's
    /// address is compared before and after the macro, which costs nothing once optimized.
    pub(super) fn guard_names(&self, statement: Stmt, later: &[Stmt], statements: &mut Vec<Stmt>) {
        let given = self.unknown_macro(&statement).map(|call| identifiers(call.tokens.clone()));
        let mut names: Vec<_> =
            given.into_iter().flatten().filter(|it| self.is_tracked(it)).collect();
        if !names.is_empty() {
            // Searched as text, since a format string may name the variable.
            let later = quote!(#(#later)*).to_string();
            let words = || later.split(|it: char| !it.is_alphanumeric() && it != '_');
            names.retain(|name| words().any(|word| name.unraw() == word));
        }
        if names.is_empty() {
            return statements.push(statement);
        }
        let before = hidden("addresses");
        let addresses: Expr = parse_quote!([#((&raw const #names).cast::<()>()),*]);
        let message =
            "omp: a macro declares a variable that hides another in a marked loop; rename one";
        statements.push(parse_quote!(let #before = #addresses;));
        statements.push(statement);
        statements.push(parse_quote!(::core::assert!(#before == #addresses, #message);));
    }
}

/// The arguments of `format!` or `write!`, with `name = name` for each variable that the format
/// string captures, so that it can be resolved like any other use.
fn with_captures_named(call: &Macro, has_destination: bool) -> Option<TokenStream> {
    let parse = |input: ParseStream<'_>| {
        let destination = match has_destination {
            true => Some((input.parse::<Expr>()?, input.parse::<Token![,]>()?)),
            false => None,
        };
        let (destination, message) =
            (destination.iter().map(|it| &it.0), input.parse::<Message>()?);
        Ok(quote!(#(#destination,)* #message))
    };
    call.parse_body_with(parse).ok()
}

/// Each name in `tokens` with the subscript that follows it, if any. `name.len()` is left out.
fn find_uses(tokens: TokenStream, uses: &mut Vec<(Ident, Option<Group>)>) {
    let tokens: Vec<_> = tokens.into_iter().map(without_dereference).collect();
    let is = |position: Option<usize>, text: &str| {
        position.and_then(|at| tokens.get(at)).is_some_and(|token| token.to_string() == text)
    };
    for (at, token) in tokens.iter().enumerate() {
        let is_member = is(at.checked_sub(1), ".") && !is(at.checked_sub(2), ".");
        match (token, tokens.get(at + 1)) {
            (TokenTree::Group(group), _) => find_uses(group.stream(), uses),
            (TokenTree::Ident(_), _)
                if is_member || is(Some(at + 1), ".") && is(Some(at + 2), "len") => {}
            (TokenTree::Ident(name), Some(TokenTree::Group(subscript)))
                if subscript.delimiter() == Delimiter::Bracket
                    && syn::parse2::<Expr>(subscript.stream()).is_ok() =>
            {
                uses.push((name.clone(), Some(subscript.clone())));
            }
            (TokenTree::Ident(name), _) => uses.push((name.clone(), None)),
            _ => {}
        }
    }
}

/// Turns `(*name)` into `name`, and leaves other tokens alone.
fn without_dereference(token: TokenTree) -> TokenTree {
    let TokenTree::Group(group) = &token else { return token };
    match &Vec::from_iter(group.stream())[..] {
        [TokenTree::Punct(star), name @ TokenTree::Ident(_)]
            if star.as_char() == '*' && group.delimiter() == Delimiter::Parenthesis =>
        {
            name.clone()
        }
        _ => token,
    }
}

pub fn is_host_macro(call: &Macro) -> bool {
    call.path.segments.last().is_some_and(|last| HOST_MACROS.iter().any(|name| last.ident == name))
}
