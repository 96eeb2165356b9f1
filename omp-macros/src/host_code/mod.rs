//! Rewrites a function's host statements, so that they read and write the current values of arrays
//! that are present on a device.
//!
//! A variable is *tracked* if it is a parameter, if a region maps it, or if a value that came from
//! a tracked variable is bound to it or stored in it. Each statement keeps two invariants:
//!
//! 1. A value that may lead to stale memory goes only to a tracked variable, or straight to a call
//!    that is not std's. Anywhere else it is *served* first. See `serving.rs`.
//! 2. No variable refers to a single stale element. See `rebinding.rs`.
//!
//! Each use of a tracked place is wrapped in a runtime call that takes any type and decides by
//! address. So wrapping a place needlessly costs a load, and changes no result.
//!
//! The runtime's half is `host_code`. These files use its terms:
//!
//! - To *hand* an array to a call is to pass it on with no copy, since the callee may launch loops.
//! - To *serve* a value is to make all that it leads to current, by a loan or a mirror.
//! - A *loan* is a `&mut` that host code keeps. Launches copy that range in and out until the
//!   function's *lender* sees the place borrowed again.
//! - A *mirror* is a second host buffer with the current values, for code that has only a `&`. A
//!   *keeper* frees mirrors when the array's owner goes out of scope.
//! - The *direct version* of an unmarked loop is a copy with no per-element checks. Its *guard*
//!   tests whether it may run.

mod addresses;
mod assignments;
mod borrows;
mod calls;
mod chains;
mod closures;
mod direct;
mod early_reads;
mod exits;
mod fields;
mod flow;
mod guard;
mod items;
mod keepers;
pub mod launch;
mod lines;
mod lookahead;
mod loops;
mod macros;
mod mention;
mod methods;
mod names;
mod opaque;
mod operands;
mod originals;
mod patterns;
mod place_macros;
mod places;
mod rebinding;
mod receivers;
mod results;
mod serving;
mod shapes;
mod statements;
mod subscripts;
mod threads;
mod token_paths;
mod uses;

pub use closures::is_closure_guard;
pub use methods::is_of_std;
pub use originals::Originals;

use crate::function::Mode;
use crate::generated::{hidden, runtime};
use crate::place::{FieldPath, identifiers, is_assigning};
use addresses::may_be_pointer;
use chains::Consumer;
use lookahead::Lookahead;
use mention::Base;
use names::{AliasInfo, Names};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, ItemFn, Pat, Stmt, parse_quote};

/// Rewrites a function's own statements, and leaves the bodies of its marked loops alone.
pub fn rewrite(function: &mut ItemFn, mode: Mode) -> Originals {
    let original = function.clone();
    let mut pass = |late_borrowers, known_loans, known_kept| {
        let has_device = mode == Mode::Target;
        let mut rewriter =
            HostCodeRewriter { has_device, known_loans, known_kept, ..HostCodeRewriter::default() };
        rewriter.names.late_borrowers = late_borrowers;
        function.clone_from(&original);
        rewriter.function(function)
    };
    let (mut borrowers, mut done) = (0, pass(Vec::new(), Vec::new(), Vec::new()));
    while done.names.late_borrowers.len() > borrowers {
        borrowers = done.names.late_borrowers.len();
        done = pass(done.names.late_borrowers, Vec::new(), Vec::new());
    }
    // A loan may come later in the text than the use that ends it, and a region comes after the
    // `let` that needs its keeper. So a last pass starts with what the one before found.
    if !done.loans.is_empty() || !done.kept.is_empty() {
        done = pass(done.names.late_borrowers, done.loans, done.kept);
    }
    done.originals
}

#[derive(Default)]
struct HostCodeRewriter {
    names: Names,
    lookahead: Lookahead,
    /// The places that this pass has lent, and those that the first pass lent.
    loans: Vec<Base>,
    known_loans: Vec<Base>,
    /// The numbers of the variables that need a keeper, found by this pass and by the first.
    kept: Vec<usize>,
    known_kept: Vec<usize>,
    /// The places that are handed to the call being rewritten.
    handed: Vec<Base>,
    /// The places that the values of the expressions being rewritten may borrow.
    carried: Vec<Base>,
    /// The places that the source of the iterator chain being duplicated may borrow.
    chain_source: Vec<Base>,
    /// What becomes of the items of the call that is rewritten next.
    consumer: Consumer,
    /// The patterns that the condition being rewritten has bound, with what is known of them.
    conditions: Vec<(Pat, Option<AliasInfo>)>,
    /// Whether that condition joins `let`s with `&&`, or is a guard.
    is_in_chain: bool,
    /// Statements that must run before the construct that is being rewritten.
    preceding: TokenStream,
    /// The loops and labelled blocks around the expression.
    break_targets: Vec<exits::BreakTarget>,
    /// The tokens of each `macro_rules!` of the function, which may name its variables.
    local_macros: Vec<(syn::Ident, TokenStream)>,
    /// The macros that the statement being rewritten uses as places.
    place_macros: place_macros::PlaceMacros,
    /// The places whose loans the enclosing direct versions rely on.
    claimed: Vec<Base>,
    /// How many loops are around the expression, inside its region. `None` outside regions.
    loops_in_region: Option<usize>,
    has_device: bool,
    /// `Some` inside a loop that has a direct version, and true if that loop can't launch anything.
    copied: Option<bool>,
    copies: usize,
    /// Whether the code is `unsafe`, so that evaluating a place before its use may be invalid.
    is_unsafe: bool,
    is_async: bool,
    is_in_header: bool,
    uses_lender: bool,
    originals: Originals,
    changes: usize,
}

/// The path of the runtime's `host_code` module, and a span for generated code that has call-site
/// hygiene and is reported at `span`.
fn support(span: Span) -> (TokenStream, Span) {
    let span = Span::call_site().located_at(span);
    let runtime = runtime(span);
    (quote_spanned!(span=> #runtime::host_code), span)
}

impl HostCodeRewriter {
    fn function(mut self, function: &mut ItemFn) -> Self {
        let mentioned = identifiers(function.block.to_token_stream());
        let mut prologue: Vec<Stmt> = Vec::new();
        // A parameter that is a reference to a number may point into a present array.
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
        self.lookahead = Lookahead::of(&function.block);
        prologue.extend(self.rebindings_of_parameters(&mut function.sig));
        self.is_unsafe =
            function.sig.to_token_stream().into_iter().any(|it| it.to_string() == "unsafe");
        self.is_async = function.sig.asyncness.is_some();
        let keepers = self.keepers_of_parameters(&function.sig);
        self.visit_block_mut(&mut function.block);
        keepers::surround(function, &keepers);
        // The temporaries of the body's last expression may borrow the lender.
        if let Some(lender) = self.lender_declaration() {
            prologue.insert(0, lender);
            rebinding::precede_block(&mut function.block, std::mem::take(&mut prologue));
        }
        if self.changes > 0 {
            let (support, _) = support(Span::call_site());
            prologue.insert(0, parse_quote!(#[allow(unused_imports)] use #support::methods::*;));
            prologue.extend(crate::library::refusal_of_std_paths());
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

    /// Visits a closure or an `async` block, which may outlive the function and so gets its own
    /// lender. `outside` counts the variables before its parameters. Returns that lender's
    /// declaration, if it is used.
    fn with_own_lender(&mut self, outside: usize, visit: impl FnOnce(&mut Self)) -> Option<Stmt> {
        let outer = (std::mem::take(&mut self.uses_lender), self.loops_in_region.take());
        let captured = std::mem::replace(&mut self.names.captured, outside);
        visit(self);
        self.names.captured = captured;
        let declaration = self.lender_declaration();
        (self.uses_lender, self.loops_in_region) = outer;
        declaration
    }

    fn replace(&mut self, expr: &mut Expr, tokens: TokenStream) {
        self.changes += 1;
        *expr = parse_quote!(#tokens);
    }

    /// Makes the statements of `effect` run before `expr`.
    fn precede(&mut self, expr: &mut Expr, effect: &TokenStream) {
        if !effect.is_empty() {
            let (support, _) = support(Span::call_site());
            // `expr` may never return. rustc then warns of the next argument, where that is
            // allowed.
            self.replace(
                expr,
                quote!(#support::between({ #effect }, #expr, #[allow(unreachable_code)] ())),
            );
        }
    }

    /// Rewrites a value that is bound to a pattern, and records the original in `originals`.
    fn bound<R>(&mut self, value: &mut Expr, rewrite: impl FnOnce(&mut Self, &mut Expr) -> R) -> R {
        let (original, before) = (value.clone(), self.changes);
        let result = rewrite(self, value);
        if self.changes > before {
            self.originals.note(value, original);
        }
        result
    }

    /// Rewrites an expression that has no directive, or whose directives have been handled.
    fn plain(&mut self, expr: &mut Expr) {
        if self.names.mention(expr).is_some() {
            return self.value(expr);
        }
        if matches!(expr, Expr::Binary(binary) if is_assigning(&binary.op)) {
            return self.compound_assignment(expr);
        }
        let before = (lines::start_of(expr), self.changes);
        self.operands(expr);
        self.keep_line(expr, before);
    }

    /// Keeps the line at which `expr` panics, given its first span and the change count from before
    /// the rewrite. That is also needed with no change here: a region will rewrite each `?`, and a
    /// loop's direct version has been rewritten already.
    fn keep_line(&self, expr: &mut Expr, (start, changes): (Option<Span>, usize)) {
        if let Some(start) = start
            && (self.changes > changes || self.loops_in_region.is_some() || self.copied.is_some())
        {
            lines::keep(expr, start);
        }
    }

    fn operands(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Reference(_) => self.escaping_borrow(expr),
            Expr::RawAddr(raw) => self.subscripts(&mut raw.expr),
            // A cast reborrows a `&mut` field, but wouldn't reborrow the result of a wrapping call.
            Expr::Cast(cast)
                if matches!((&*cast.expr, &*cast.ty), (Expr::Field(_), syn::Type::Ptr(_))) =>
            {
                self.subscripts(&mut cast.expr)
            }
            Expr::Cast(cast) if matches!(shapes::pointee(&cast.ty), syn::Type::TraitObject(_)) => {
                self.served(&mut cast.expr)
            }
            Expr::Cast(cast) if shapes::is_number(&cast.ty) => match may_be_pointer(&cast.expr) {
                true => self.addresses(&mut [&mut cast.expr]),
                false => self.scalar(&mut cast.expr),
            },
            Expr::Cast(syn::ExprCast { expr: inner, .. })
            | Expr::Try(syn::ExprTry { expr: inner, .. })
            | Expr::Paren(syn::ExprParen { expr: inner, .. })
            | Expr::Group(syn::ExprGroup { expr: inner, .. }) => self.unserved(inner),
            Expr::Unary(unary) if !matches!(unary.op, syn::UnOp::Deref(_)) => {
                let (operand, before) = (&mut *unary.expr, self.changes);
                self.scalar(operand);
                // Without the tuple, rustc would expect the operand to have the result's type,
                // though it may be a reference.
                if self.changes > before {
                    *operand = parse_quote!((#operand,).0);
                }
            }
            Expr::Assign(_) => self.assignment(expr),
            Expr::Binary(syn::ExprBinary { left, op, right, .. })
                if is_comparison(op) && (may_be_pointer(left) || may_be_pointer(right)) =>
            {
                self.addresses(&mut [left, right]);
            }
            Expr::Binary(binary) if is_comparison(&binary.op) => {
                let check = self.comparison(binary);
                self.precede(expr, &check);
            }
            Expr::Binary(binary) => {
                self.scalar(&mut binary.left);
                self.scalar(&mut binary.right);
            }
            Expr::Range(range) => {
                range.start.iter_mut().chain(&mut range.end).for_each(|it| self.scalar(it))
            }
            Expr::MethodCall(call) if addresses::reads_addresses(call) => {
                let pointers = [&mut *call.receiver].into_iter().chain(&mut call.args);
                self.addresses(&mut pointers.collect::<Vec<_>>());
            }
            Expr::Call(_) | Expr::MethodCall(_) | Expr::Struct(_) => self.call(expr),
            // This field isn't present. Its struct stays unwrapped, though another field may be
            // mapped.
            Expr::Field(_) if FieldPath::of(expr).is_some() => {}
            Expr::Field(syn::ExprField { base: pointer, .. })
            | Expr::Unary(syn::ExprUnary { expr: pointer, op: syn::UnOp::Deref(_), .. }) => {
                self.pointer(pointer)
            }
            Expr::Index(index) => self.indexed_result(index),
            Expr::Unsafe(inner) => {
                let outer = std::mem::replace(&mut self.is_unsafe, true);
                self.visit_block_mut(&mut inner.block);
                self.is_unsafe = outer;
            }
            Expr::Macro(_) => self.macro_expression(expr),
            Expr::ForLoop(inner) => {
                let variables = self.items(inner);
                self.for_body(inner, &variables);
            }
            Expr::While(inner) => self.while_loop(inner),
            Expr::Loop(syn::ExprLoop { label, body, .. }) => {
                self.break_target(label.as_ref(), true, |this| this.loop_body(body));
            }
            Expr::If(branch) => self.branches(branch, Self::visit_block_mut, Self::visit_expr_mut),
            Expr::Let(_) => self.let_condition(expr),
            Expr::Match(choice) => self.arms(choice, Self::visit_expr_mut),
            Expr::Return(leave) => leave.expr.iter_mut().for_each(|it| self.returned(it)),
            Expr::Break(leave) => self.break_value(leave),
            Expr::Closure(_) => self.closure(expr, &|_| Some(AliasInfo::default()), false),
            Expr::Async(task) => {
                let outer = std::mem::replace(&mut self.is_async, true);
                let lender = self.with_own_lender(self.names.mark().0, |this| {
                    this.visit_block_mut(&mut task.block)
                });
                self.is_async = outer;
                rebinding::precede_block(&mut task.block, Vec::from_iter(lender));
            }
            // A `break` may skip any part of a labelled block.
            Expr::Block(syn::ExprBlock { label: Some(label), block, .. }) => {
                self.break_target(Some(label), false, |this| {
                    this.conditionally(|this| this.visit_block_mut(block))
                });
            }
            Expr::Array(array) => self.array_elements(array, Self::served),
            Expr::Const(_) => {}
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

fn is_comparison(op: &BinOp) -> bool {
    matches!(
        op,
        BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_)
    )
}
