//! Has the host statements of a function get and give the current values of present arrays.
//!
//! The places that may be present are those of the regions around a statement, those that the
//! function's parameters point to, and borrows of either. Each use of one is wrapped in a call of
//! the runtime, which takes any type and decides by address. So a wrong guess here costs a load, and
//! changes no result. Handing an array to a call is left free, since the callee may launch loops.

mod assignments;
mod borrows;
mod calls;
mod direct;
pub mod launch;
mod loops;
mod macros;
mod methods;
mod names;
mod originals;
mod places;

pub use originals::Originals;

use crate::directive::Kind;
use crate::generated::{hidden, runtime};
use crate::place::{identifiers, is_assigning, peeled};
use names::{Base, Names};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Block, Expr, Item, ItemFn, Lit, Stmt, parse_quote};

/// Rewrites a function's own statements, and leaves the bodies of its marked loops alone.
pub fn rewrite(function: &mut ItemFn) -> Originals {
    let original = function.clone();
    let mut done = Rewriter::default().function(function);
    // A loan may come later in the text than the use that ends it.
    if !done.loans.is_empty() {
        *function = original;
        done = Rewriter { known_loans: done.loans, ..Rewriter::default() }.function(function);
    }
    done.originals
}

#[derive(Default)]
struct Rewriter {
    names: Names,
    /// The places that are lent for as long as a borrow may last, and those of an earlier pass.
    loans: Vec<Base>,
    known_loans: Vec<Base>,
    /// What the call that is being rewritten is handed.
    handed: Vec<Base>,
    /// The tokens of each `macro_rules!` of the function, which may name its variables.
    local_macros: Vec<(syn::Ident, TokenStream)>,
    /// How many loops are around the expression, inside its region. `None` outside regions.
    loops_in_region: Option<usize>,
    is_in_header: bool,
    uses_lender: bool,
    originals: Originals,
    changes: usize,
}

/// The path of the runtime's half, and a span for generated code that is shown at `span`.
fn support(span: Span) -> (TokenStream, Span) {
    let span = Span::call_site().located_at(span);
    let runtime = runtime(span);
    (quote_spanned!(span=> #runtime::host_code), span)
}

impl Rewriter {
    fn function(mut self, function: &mut ItemFn) -> Self {
        let mentioned = identifiers(function.block.to_token_stream());
        let mut prologue: Vec<Stmt> = Vec::new();
        // A reference to a number may point into a present array.
        for (name, is_mutable) in self.names.declare_parameters(&function.sig) {
            let (support, _) = support(name.span());
            if !mentioned.contains(&name) {
                continue;
            } else if is_mutable {
                let lender = self.lender();
                prologue.push(parse_quote!(#support::Lender::scalar(#lender, &mut *#name);));
            } else if name != "self" {
                prologue.push(parse_quote!(let #name = &*#support::scalar(#name);));
            }
        }
        self.visit_block_mut(&mut function.block);
        prologue.splice(..0, self.lender_declaration());
        if self.changes > 0 {
            let (support, _) = support(Span::call_site());
            prologue.insert(0, parse_quote!(#[allow(unused_imports)] use #support::methods::*;));
        }
        function.block.stmts.splice(..0, prologue);
        self
    }

    /// A reference to the lender of the function or closure.
    fn lender(&mut self) -> TokenStream {
        self.uses_lender = true;
        let lender = hidden("lender");
        quote!(&#lender)
    }

    fn lender_declaration(&self) -> Option<Stmt> {
        let (lender, (support, _)) = (hidden("lender"), support(Span::call_site()));
        self.uses_lender.then(|| parse_quote!(let #lender = #support::Lender::new();))
    }

    /// Code that may outlive the function has a lender of its own.
    fn with_own_lender(&mut self, visit: impl FnOnce(&mut Self)) -> Option<Stmt> {
        let outer = (std::mem::take(&mut self.uses_lender), self.loops_in_region.take());
        visit(self);
        let declaration = self.lender_declaration();
        (self.uses_lender, self.loops_in_region) = outer;
        declaration
    }

    fn replace(&mut self, expr: &mut Expr, tokens: TokenStream) {
        self.changes += 1;
        *expr = parse_quote!(#tokens);
    }

    /// Has `effect` come before `expr`.
    fn precede(&mut self, expr: &mut Expr, effect: &TokenStream) {
        if !effect.is_empty() {
            let (support, _) = support(Span::call_site());
            self.replace(expr, quote!(#support::after({ #effect }, #expr)));
        }
    }

    /// Rewrites the value that a pattern takes apart.
    fn bound<R>(&mut self, value: &mut Expr, rewrite: impl FnOnce(&mut Self, &mut Expr) -> R) -> R {
        let (original, before) = (value.clone(), self.changes);
        let result = rewrite(self, value);
        if self.changes > before {
            self.originals.note(value, original);
        }
        result
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let (outer, moves) = (self.names.mark(), self.names.moves());
        visit(self);
        self.names.forget_since(outer);
        self.names.keep_moves(moves);
    }

    fn loop_body(&mut self, body: &mut Block) {
        let outer = self.loops_in_region;
        self.loops_in_region = outer.map(|loops| loops + 1);
        self.visit_block_mut(body);
        self.loops_in_region = outer;
    }

    /// An expression that has no directive, or whose directives have been seen to.
    fn plain(&mut self, expr: &mut Expr) {
        if self.names.mention(expr).is_some() {
            return self.value(expr);
        } else if self.names.is_direct(expr) {
            return places::subscripts_of(expr).into_iter().for_each(|it| self.visit_expr_mut(it));
        }
        match expr {
            Expr::Reference(_) => self.escaping_borrow(expr),
            Expr::RawAddr(raw) => self.subscripts(&mut raw.expr),
            // A cast reborrows a `&mut`, though it expects no type of it.
            Expr::Cast(cast)
                if matches!((&*cast.expr, &*cast.ty), (Expr::Field(_), syn::Type::Ptr(_))) =>
            {
                self.subscripts(&mut cast.expr)
            }
            Expr::Unary(unary) if matches!(peeled(&unary.expr), Expr::Field(_)) => {
                let (operand, before) = (&mut *unary.expr, self.changes);
                self.visit_expr_mut(operand);
                // The result's type must not be expected of the operand, which may be a reference.
                if self.changes > before && !matches!(unary.op, syn::UnOp::Deref(_)) {
                    *operand = parse_quote!((#operand,).0);
                }
            }
            Expr::Assign(_) => self.assignment(expr),
            Expr::Binary(binary) if is_assigning(&binary.op) => self.compound_assignment(expr),
            Expr::Binary(binary) if is_equality(binary) => {
                self.operand(&mut binary.left);
                self.operand(&mut binary.right);
            }
            Expr::Binary(binary) if is_comparison(&binary.op) => {
                self.ordered(&mut binary.left);
                self.ordered(&mut binary.right);
            }
            Expr::Call(_) | Expr::MethodCall(_) | Expr::Struct(_) => _ = self.call(expr),
            Expr::Macro(call) => {
                let effect = self.macro_call(&mut call.mac);
                self.precede(expr, &effect);
            }
            Expr::ForLoop(inner) => self.scoped(|this| {
                let alias = this.bound(&mut inner.expr, Self::items);
                this.names.declare(&inner.pat, alias);
                this.loop_body(&mut inner.body);
            }),
            Expr::While(inner) => self.scoped(|this| {
                this.visit_expr_mut(&mut inner.cond);
                this.loop_body(&mut inner.body);
            }),
            Expr::Loop(inner) => self.loop_body(&mut inner.body),
            Expr::If(branch) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut branch.cond);
                    this.visit_block_mut(&mut branch.then_branch);
                });
                branch.else_branch.iter_mut().for_each(|(_, other)| self.visit_expr_mut(other));
            }
            Expr::Let(condition) => {
                let alias =
                    self.bound(&mut condition.expr, |this, it| this.matched(it, &[&condition.pat]));
                self.names.declare(&condition.pat, alias);
            }
            Expr::Match(choice) => self.arms(choice, Self::visit_expr_mut),
            Expr::Return(leave) => leave.expr.iter_mut().for_each(|it| self.result(it)),
            Expr::Break(leave) if leave.label.is_some() || self.loops_in_region == Some(0) => {
                leave.expr.iter_mut().for_each(|it| self.result(it));
            }
            Expr::Closure(closure) => self.scoped(|this| {
                closure.inputs.iter().for_each(|input| this.names.declare_input(input));
                let body = &mut *closure.body;
                if let Some(lender) = this.with_own_lender(|this| this.visit_expr_mut(body)) {
                    *body = parse_quote!({ #lender #[allow(unused_braces)] #body });
                }
            }),
            Expr::Async(task) => {
                let lender = self.with_own_lender(|this| this.visit_block_mut(&mut task.block));
                task.block.stmts.splice(..0, lender);
            }
            Expr::Const(_) => {}
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn arms(&mut self, choice: &mut syn::ExprMatch, mut body: impl FnMut(&mut Self, &mut Expr)) {
        let patterns: Vec<_> = choice.arms.iter().map(|arm| &arm.pat).collect();
        let alias = self.matched(&mut choice.expr, &patterns);
        for arm in &mut choice.arms {
            self.scoped(|this| {
                this.names.declare(&arm.pat, alias);
                if let syn::Pat::Guard(guarded) = &mut arm.pat {
                    this.visit_expr_mut(&mut guarded.guard);
                }
                body(this, &mut arm.body);
            });
        }
    }
}

/// Whether it is `==` or `!=` of what may be arrays.
fn is_equality(binary: &syn::ExprBinary) -> bool {
    let is_number =
        |it: &Expr| matches!(it, Expr::Lit(it) if matches!(it.lit, Lit::Int(_) | Lit::Float(_)));
    matches!(binary.op, BinOp::Eq(_) | BinOp::Ne(_))
        && !is_number(&binary.left)
        && !is_number(&binary.right)
}

fn is_comparison(op: &BinOp) -> bool {
    matches!(
        op,
        BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_)
    )
}

impl VisitMut for Rewriter {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if !self.directed(expr) && !self.two_versions(expr) {
            self.plain(expr);
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|this| visit_mut::visit_block_mut(this, block));
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Local(local) => {
                crate::directive::Directive::move_to_value(local);
                let alias = local.init.as_mut().and_then(|init| {
                    init.diverge.iter_mut().for_each(|(_, other)| self.visit_expr_mut(other));
                    self.bound(&mut init.expr, |this, it| this.matched(it, &[&local.pat]))
                });
                self.names.declare(&local.pat, alias);
            }
            Stmt::Macro(call) => {
                let effect = self.macro_call(&mut call.mac);
                // The macro may declare variables, so it can't go in a block.
                if !effect.is_empty() {
                    let conditions = call.attrs.iter().filter(|it| it.path().is_ident("cfg"));
                    let both = quote!(#(#conditions)* { #effect }; #call);
                    *statement = Stmt::Expr(Expr::Verbatim(both), None);
                }
            }
            Stmt::Item(Item::Macro(definition)) => {
                let name = definition.ident.clone();
                self.local_macros.extend(name.map(|name| (name, definition.mac.tokens.clone())));
            }
            Stmt::Item(_) => {}
            Stmt::Expr(expr, semicolon) => match split_attributes(expr) {
                // Only a block is sure to take the attributes, whatever the expression becomes.
                Some((attributes, mut bare)) => {
                    let before = self.changes;
                    self.visit_expr_mut(&mut bare);
                    if self.changes > before {
                        *expr = parse_quote!(#(#attributes)* { #bare #semicolon });
                    }
                }
                None => self.visit_expr_mut(expr),
            },
        }
    }

    /// These hold only constants.
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_path_mut(&mut self, _: &mut syn::Path) {}

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
}

/// The attributes of a statement that is a call or an assignment, and the rest of it.
fn split_attributes(expr: &Expr) -> Option<(Vec<Attribute>, Expr)> {
    if !matches!(
        peeled(expr),
        Expr::Assign(_) | Expr::Binary(_) | Expr::Call(_) | Expr::MethodCall(_)
    ) {
        return None;
    }
    let split = |input: ParseStream<'_>| {
        let attributes = Attribute::parse_outer(input)?;
        Ok((attributes, input.parse::<TokenStream>()?))
    };
    let (attributes, rest) = split.parse2(expr.to_token_stream()).ok()?;
    let are_plain = !attributes.is_empty() && attributes.iter().all(|it| Kind::of(it).is_none());
    are_plain.then(|| Some((attributes, syn::parse2(rest).ok()?)))?
}
