//! Replaces each tagged closure by one that holds an environment and registers itself.

use super::description::describe;
use super::parts::{Part, Redirected, Runner, redirect};
use super::scopes::change_parsed;
use super::{MarkedClosure, take_tag};
use crate::diagnostics::Diagnostics;
use crate::generated::{front, hidden, label, quietly, runtime};
use crate::kernel::skeleton;
use crate::marked_loop::is_inspected;
use crate::variables::bindings;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprClosure, ItemFn, Pat, Stmt, parse_quote};

/// The tokens of `function`, with its marked closures expanded.
pub fn expand(
    function: ItemFn,
    closures: &[MarkedClosure],
    errors: &mut Diagnostics,
) -> TokenStream {
    let tokens = function.into_token_stream();
    if closures.is_empty() {
        return tokens;
    }
    // Earlier passes have left some code as plain tokens, which may hold tags.
    let Some(mut function) = errors.check(syn::parse2::<ItemFn>(tokens.clone())) else {
        return tokens;
    };
    Expander { closures, postponed: Vec::new(), errors }.visit_block_mut(&mut function.block);
    function.into_token_stream()
}

struct Expander<'a> {
    closures: &'a [MarkedClosure],
    /// The descriptions that the `let` being visited leaves to its block.
    postponed: Vec<Postponed>,
    errors: &'a mut Diagnostics,
}

/// The description of a closure in a `let`. It goes as late in the block as it can, since the
/// closure's uses may give its parameters their types.
struct Postponed {
    /// The statement that must precede the `let`.
    declaration: TokenStream,
    description: TokenStream,
    /// The items that it names, which no variable may shadow yet.
    items: Vec<Ident>,
}

impl VisitMut for Expander<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Closure(closure) = expr
            && let Some(number) = take_tag(closure)
        {
            let expanded = self.closure(number, closure);
            *expr = self.errors.check(expanded).unwrap_or_else(|| expr.clone());
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let verbatim = |tokens| Stmt::Expr(Expr::Verbatim(tokens), None);
        let mut waiting: Vec<Postponed> = Vec::new();
        for mut statement in std::mem::take(&mut block.stmts) {
            let outer = self.postponed.len();
            self.visit_stmt_mut(&mut statement);
            if let Stmt::Local(local) = &statement {
                let conditions = local.attrs.iter().filter(|it| it.path().is_ident("cfg"));
                let (conditions, names) = (quote!(#(#conditions)*), bindings(&local.pat));
                let is_shadowed =
                    |it: &mut Postponed| names.iter().any(|name| it.items.contains(&name.ident));
                let due = waiting.extract_if(.., is_shadowed);
                block.stmts.extend(due.map(|it| verbatim(it.description)));
                for Postponed { declaration, description, items } in self.postponed.drain(outer..) {
                    block.stmts.push(verbatim(quote!(#conditions #declaration)));
                    let description = quote!(#conditions #description);
                    waiting.push(Postponed { declaration, description, items });
                }
            }
            block.stmts.push(statement);
        }
        if waiting.is_empty() {
            return;
        }
        let (descriptions, front) = (waiting.iter().map(|it| &it.description), front());
        let tail = block.stmts.pop_if(|last| match last {
            Stmt::Macro(call) => call.semi_token.is_none(),
            other => matches!(other, Stmt::Expr(_, None)),
        });
        block.stmts.push(verbatim(match tail {
            Some(tail) => {
                quote!(if true { #tail } else { #(#descriptions)* #front::witness::never() })
            }
            None => quote!(#(#descriptions)*),
        }));
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        change_parsed(call, |argument| self.visit_expr_mut(argument));
    }
}

impl Expander<'_> {
    /// `rewritten` is the closure as host code.
    fn closure(&mut self, number: usize, rewritten: &ExprClosure) -> syn::Result<Expr> {
        let marked @ MarkedClosure { written, kernel, outside, .. } = &self.closures[number];
        if let Some(keyword) = written.asyncness {
            return Err(syn::Error::new_spanned(keyword, crate::kernel::refusal::ASYNC));
        }

        let host = redirect(rewritten, outside, Runner::Host, &kernel.parts)?;
        let (marking, runtime) = (hidden(format!("marking_{number}")), runtime(Span::call_site()));
        let mut description = describe(marked, &marking)?;
        let mut declaration = quote!(let #marking = #runtime::closure::Marking::OPEN;);
        let names = names_check(written, &kernel.parts);
        let (environment, closure) = with_environment(rewritten, &host, kernel.parts.len());
        if marked.is_bound {
            let (declaration, description) =
                (std::mem::take(&mut declaration), std::mem::take(&mut description));
            self.postponed.push(Postponed {
                declaration,
                description,
                items: kernel.items.clone(),
            });
        }
        let span = Span::call_site().located_at(written.span());
        let (made, variable) = (label("closure", span), hidden("environment"));
        let (front, quietly) = (front(), quietly());
        let register = match is_inspected() {
            true => quote_spanned!(span=> #marking.register_before_main()),
            false => quote_spanned!(span=> #marking.register()),
        };
        // The value of a `break` keeps the block's expected type, from which rustc infers the
        // closure's signature. Nothing after the first one runs.
        Ok(Expr::Verbatim(quote!((#made: {
            #declaration
            #quietly
            let #variable = #marking.environment(#environment);
            #quietly
            unsafe { #register };
            if true {
                break #made #closure;
            }
            #quietly
            if false {
                #names
                #front::witness::never();
                break #made #marking.closure();
            };
            #description
            #front::witness::never()
        }))))
    }
}

/// The environment of `closure`, and the closure that uses it. Only the first `kernel_parts` of the
/// body's parts go to kernels.
fn with_environment(
    closure: &ExprClosure,
    Redirected { body, parts, .. }: &Redirected,
    kernel_parts: usize,
) -> (TokenStream, ExprClosure) {
    let (runtime, environment) = (runtime(Span::call_site()), hidden("environment"));
    let list = |member: &dyn Fn(&Part) -> TokenStream| {
        let (for_kernels, for_host) = parts.split_at(kernel_parts);
        let for_kernels = for_kernels.iter().rfold(quote!(()), |rest, part| {
            let (kind, member) =
                (if part.is_code { quote!(Code) } else { quote!(Data) }, member(part));
            quote!((#runtime::closure::#kind(#member), #rest))
        });
        let for_host = for_host.iter().map(member);
        quote!((#for_kernels, (#(#for_host,)*)))
    };
    let moves = closure.capture;
    let borrows = list(&|Part { place, .. }| match moves {
        Some(_) => quote!(match &#place { part => unsafe { #runtime::closure::detached(part) } }),
        None => quote!(&#place),
    });
    let pattern = list(&|part| part.reference.to_token_stream());
    let owned = parts.iter().map(|part| &part.reference).filter(|_| moves.is_some());
    let (mut closure, quietly) = (closure.clone(), quietly());
    // A closure that captures nothing stays one, and can still become a function pointer.
    if !parts.is_empty() {
        let body = match body {
            Expr::Block(it) if it.label.is_none() && it.attrs.is_empty() => {
                it.block.stmts.iter().map(Stmt::to_token_stream).collect()
            }
            other => other.to_token_stream(),
        };
        closure.capture = Some(Default::default());
        *closure.body = Expr::Verbatim(quote!({
            #quietly
            let #pattern = #environment();
            #(#quietly let #owned = #runtime::closure::within(&#environment, #owned);)*
            #[allow(unused_parens)]
            { #body }
        }));
    }
    (quote!(#moves || #borrows), closure)
}

/// A block that compiles only if macro hygiene resolves the closure's names as `redirect` did.
fn names_check(closure: &ExprClosure, parts: &[Part]) -> TokenStream {
    let roots = parts.iter().map(|part| &part.place.root).filter(|&root| root != "self");
    let roots: Vec<Pat> = roots.map(|root| parse_quote!(#root)).collect();
    skeleton::of(roots.iter().chain(&closure.inputs), &closure.body, true)
}
