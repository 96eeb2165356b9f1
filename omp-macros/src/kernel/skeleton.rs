//! Has rustc confirm which binding each name means.
//!
//! A procedural macro compares names as text, but `macro_rules!` hygiene can keep two equal names
//! apart. The skeleton repeats a body's scopes with the user's own tokens, and gives each binding a
//! distinct type, so that any disagreement is a compile error.

use super::names;
use super::scopes::Scopes;
use crate::std_macro::{MacroKind, StdMacro};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use std::mem;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Item, Label, Lifetime, Local, Macro, Pat, PatIdent, Path};

/// A block for dead code, which compiles only if the names in `body` resolve as their text
/// suggests, with `bound` in scope. With `is_kernel`, that covers the names of std's macros too.
pub fn of<'a>(
    bound: impl IntoIterator<Item = &'a Pat>,
    body: &Expr,
    is_kernel: bool,
) -> TokenStream {
    let mut skeleton = Skeleton { is_kernel, ..Skeleton::default() };
    bound.into_iter().for_each(|pattern| skeleton.bind(pattern, false));
    skeleton.visit_expr(body);
    let statements = skeleton.statements;
    quote!({
        use ::omp::__private::front::witness as __omp_skeleton;
        #statements
    })
}

#[derive(Default)]
struct Skeleton {
    scopes: Scopes,
    statements: TokenStream,
    /// Whether the pattern being visited is refutable.
    refutable: bool,
    is_kernel: bool,
}

impl Skeleton {
    fn bind(&mut self, pattern: &Pat, refutable: bool) {
        self.refutable = refutable;
        self.visit_pat(pattern);
    }

    /// Visits a scope, which is a `break`'s target if it has a label.
    fn nested(&mut self, label: Option<&Label>, inside: impl FnOnce(&mut Self)) {
        let (outer, depth) = (mem::take(&mut self.statements), self.scopes.depth());
        let number = label.map(|_| self.scopes.enter_target(label, false));
        inside(self);
        self.scopes.leave(depth);
        let inner = mem::replace(&mut self.statements, outer);
        self.statements.extend(match number {
            Some(number) => {
                self.scopes.targets.pop();
                quote!(#label { #inner __omp_skeleton::Binding::<#number> };)
            }
            None => quote!({ #inner }),
        });
    }

    fn exit(&mut self, label: Option<&Lifetime>) {
        if let Some(label) = label
            && let Some(number) = self.scopes.find_target(Some(label))
        {
            self.statements.extend(quote_spanned!(label.span()=>
                if false { break #label __omp_skeleton::same_label::<#number, _>(); }
            ));
        }
    }
}

impl Visit<'_> for Skeleton {
    fn visit_expr(&mut self, expr: &Expr) {
        let label = match expr {
            Expr::Block(block) => block.label.as_ref(),
            Expr::Loop(repeated) => repeated.label.as_ref(),
            Expr::While(repeated) => repeated.label.as_ref(),
            _ => None,
        };
        match expr {
            Expr::Path(path) => {
                if let Some(name) = names::plain(path)
                    && let Some(number) = self.scopes.find(name)
                {
                    let check = quote_spanned!(name.span()=> resolves_to::<#number>(&#name));
                    self.statements.extend(quote!(__omp_skeleton::#check;));
                }
            }
            Expr::Let(test) => {
                self.visit_expr(&test.expr);
                self.bind(&test.pat, true);
            }
            Expr::If(branch) => {
                self.nested(None, |this| {
                    this.visit_expr(&branch.cond);
                    this.visit_block(&branch.then_branch);
                });
                branch.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
            }
            Expr::ForLoop(repeated) => {
                self.visit_expr(&repeated.expr);
                self.nested(repeated.label.as_ref(), |this| {
                    this.bind(&repeated.pat, false);
                    this.visit_block(&repeated.body);
                });
            }
            Expr::Closure(closure) => self.nested(None, |this| {
                closure.inputs.iter().for_each(|input| this.bind(input, false));
                this.visit_expr(&closure.body);
            }),
            Expr::Block(_) | Expr::Loop(_) | Expr::While(_) => {
                self.nested(label, |this| visit::visit_expr(this, expr));
            }
            Expr::Break(exit) => {
                self.exit(exit.label.as_ref());
                visit::visit_expr(self, expr);
            }
            Expr::Continue(exit) => self.exit(exit.label.as_ref()),
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.nested(None, |this| {
            this.bind(&arm.pat, true);
            this.visit_expr(&arm.body);
        });
    }

    fn visit_block(&mut self, block: &Block) {
        self.nested(None, |this| {
            names::items(&block.stmts).for_each(|item| this.scopes.hide(item));
            visit::visit_block(this, block);
        });
    }

    fn visit_local(&mut self, local: &Local) {
        local.init.iter().for_each(|init| self.visit_local_init(init));
        self.bind(&local.pat, local.init.as_ref().is_some_and(|init| init.diverge.is_some()));
    }

    fn visit_pat_ident(&mut self, pattern: &PatIdent) {
        let name = &pattern.ident;
        if name != "self" && names::is_binding(pattern, self.refutable) {
            let number = self.scopes.bind(name);
            // With `ref`, rustc reports an error if the name is a constant's.
            self.statements.extend(quote!(let ref #name = __omp_skeleton::Binding::<#number>;));
        }
        visit::visit_pat_ident(self, pattern);
    }

    /// A `use` can shadow a binding, so it is kept, along with the items that it may import.
    fn visit_item(&mut self, item: &Item) {
        if !self.is_kernel || super::refusal::item(item).is_none() {
            item.to_tokens(&mut self.statements);
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        let parsed = StdMacro::parse(call);
        if self.is_kernel && (parsed.is_some() || call.path.is_ident("cfg")) {
            self.statements.extend(is_not_shadowed(&call.path));
        }
        let Some(Ok(mut call)) = parsed else { return };
        call.operands_mut().into_iter().for_each(|operand| self.visit_expr(operand));
        if let MacroKind::Matches { pattern, .. } = &call.kind {
            self.nested(None, |this| this.bind(pattern, true));
        }
    }
}

/// A statement that is ambiguous if a user's macro shadows the macro of std named `path`. The
/// kernel would run std's.
fn is_not_shadowed(path: &Path) -> Option<TokenStream> {
    // The witness checks `s!`, which exists only with a feature.
    let name = path.get_ident().filter(|&name| name != "s")?;
    let arguments = match names::text(name).trim_start_matches("debug_") {
        "assert" | "cfg" => quote!(true),
        "assert_eq" | "assert_ne" => quote!(0, 0),
        "matches" => quote!(0, _),
        _ => quote!(""),
    };
    Some(quote!(if false {
        use __omp_skeleton::macros_that_kernels_run::*;
        #name!(#arguments);
    }))
}
