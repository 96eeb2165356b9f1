//! Rewrites the parts of a directive that run on the host: its clauses, and its loops' iterators.

use super::mention::Base;
use super::methods::{CUTS, ITERATOR_CUTS, VIEWS, is_named};
use super::names::Names;
use super::{HostCodeRewriter, support};
use crate::directive::{Clauses, Directive, DirectiveKind, attributes_of};
use crate::place::{peeled, root_of};
use crate::variables::declares;
use omp_syntax::builtin::lists;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, ExprForLoop, Meta, Stmt, Token};

const EXPRESSION_CLAUSES: &str = "if device num_teams thread_limit num_threads schedule";
const ITERATORS: &str = "iter iter_mut into_iter zip enumerate copied cloned rev step_by skip take";

impl HostCodeRewriter {
    /// Rewrites `expr` if it has a directive other than `#[atomic]`. Returns whether it has one.
    pub(super) fn directed(&mut self, expr: &mut Expr) -> bool {
        let is_directive = |it: &Attribute| {
            DirectiveKind::of(it).is_some_and(|kind| kind != DirectiveKind::Atomic)
        };
        if !attributes_of(expr).is_some_and(|all| all.iter().any(is_directive)) {
            return false;
        }
        let mut effects = TokenStream::new();
        if !self.directives(expr, &mut effects) {
            effects.extend(self.before_handing(&used_by(&self.names, expr)));
        }
        if !effects.is_empty() {
            let all = attributes_of(expr).into_iter().flatten();
            let conditions: Vec<_> =
                all.filter(|it| it.path().is_ident("cfg")).map(|it| it.clone()).collect();
            self.replace(expr, quote!(#(#conditions)* { #effects #expr }));
        }
        true
    }

    /// Rewrites the directives on `expr`, and appends to `effects` the calls that must run before
    /// the whole statement. Returns whether `expr` is the body of a data region, and so host code.
    fn directives(&mut self, expr: &mut Expr, effects: &mut TokenStream) -> bool {
        let (outer, loops) = (self.names.mark(), self.loops_in_region);
        let mut last = None;
        for attribute in attributes_of(expr).into_iter().flatten() {
            let Some(kind) = DirectiveKind::of(attribute) else { continue };
            // Errors in the clauses are reported when the directive is expanded.
            let clauses = Directive { kind, attribute: attribute.clone() }.clauses(&kind.clauses());
            let clauses = clauses.unwrap_or_default();
            if let Meta::List(list) = &mut attribute.meta {
                list.tokens = self.clauses(list.tokens.clone());
            }
            if kind == DirectiveKind::TargetData && last.is_none() {
                effects.extend(self.watches(&clauses.maps));
            }
            if matches!(kind, DirectiveKind::TargetData | DirectiveKind::Kernels) {
                self.names.map(&clauses.maps);
                self.loops_in_region = Some(0);
            }
            last = Some((kind, clauses));
        }
        let is_region = matches!(last, Some((DirectiveKind::TargetData, _)));
        match (last, &mut *expr) {
            (Some((DirectiveKind::TargetData, _)), _) => self.plain(expr),
            (Some((DirectiveKind::Kernels, _)), Expr::Block(block)) => {
                block.block.stmts.iter_mut().for_each(|it| self.kernels_statement(it, effects));
            }
            (Some((_, clauses)), Expr::ForLoop(marked)) => {
                self.marked_loop(marked, &clauses, effects)
            }
            _ => {}
        }
        // `effects` run before the statement's own regions begin, so forget their maps.
        self.names.forget_since(outer);
        self.loops_in_region = loops;
        is_region
    }

    fn kernels_statement(&mut self, statement: &mut Stmt, effects: &mut TokenStream) {
        match statement {
            Stmt::Expr(Expr::ForLoop(marked), _)
                if marked.attrs.iter().all(|it| DirectiveKind::of(it).is_none()) =>
            {
                self.marked_loop(marked, &Clauses::default(), effects);
            }
            Stmt::Expr(marked @ Expr::ForLoop(_), _) => _ = self.directives(marked, effects),
            Stmt::Expr(Expr::MethodCall(call), _) => {
                self.source(&mut call.receiver);
                for argument in &mut call.args {
                    if call.method == "fill" {
                        self.visit_expr_mut(argument)
                    } else {
                        self.source(argument)
                    }
                }
            }
            _ => {}
        }
    }

    fn marked_loop(
        &mut self,
        marked: &mut ExprForLoop,
        clauses: &Clauses,
        effects: &mut TokenStream,
    ) {
        // A plain variable is an array or a local number. Any other target may lie in a present
        // array.
        for target in clauses.reductions.iter().map(|it| &it.variable) {
            let is_pointee = matches!(peeled(target), Expr::Unary(_));
            let is_field = matches!(peeled(target), Expr::Field(_));
            if is_pointee || (is_field && self.names.mention(target).is_some()) {
                let (support, span) = support(target.span());
                effects.extend(quote_spanned!(span=> #support::changed_scalar(&mut #target);));
            }
        }
        if !self.has_device {
            effects.extend(self.before_threads(marked));
        }
        self.headers(marked, clauses.collapse.as_ref().map_or(1, |(depth, _)| *depth));
    }

    fn headers(&mut self, marked: &mut ExprForLoop, depth: usize) {
        let outer = std::mem::replace(&mut self.is_in_header, true);
        self.source(&mut marked.expr);
        self.is_in_header = outer;
        if let ([Stmt::Expr(Expr::ForLoop(inner), _)], 2..) = (&mut marked.body.stmts[..], depth) {
            self.scoped(|this| {
                this.names.declare(&marked.pat, None);
                this.headers(inner, depth - 1);
            });
        }
    }

    /// Rewrites the subscripts and arguments in a marked loop's iterator. The launch itself brings
    /// the arrays up to date.
    fn source(&mut self, items: &mut Expr) {
        match items {
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. }) => self.source(expr),
            // The launch sees only a copy of these elements.
            Expr::MethodCall(call)
                if call.method == "into_iter"
                    && self
                        .names
                        .mention(&call.receiver)
                        .is_some_and(|it| it.is_indexed && !it.is_section && !it.has_sequences) =>
            {
                _ = self.borrowing(&mut call.receiver)
            }
            Expr::MethodCall(call)
                if [ITERATORS, ITERATOR_CUTS, VIEWS, CUTS].iter().any(|it| is_named(it, call))
                    || crate::strided::is_traversal(call) =>
            {
                self.source(&mut call.receiver);
                for argument in &mut call.args {
                    if call.method == "zip" {
                        self.source(argument)
                    } else {
                        self.visit_expr_mut(argument)
                    }
                }
            }
            Expr::Call(call) if call.func.to_token_stream().to_string().ends_with("zip") => {
                call.args.iter_mut().for_each(|argument| self.source(argument));
            }
            _ => self.subscripts(items),
        }
    }

    /// The clauses, with their expressions and the subscripts of their sections rewritten.
    fn clauses(&mut self, tokens: TokenStream) -> TokenStream {
        let (mut name, outer) = (String::new(), std::mem::replace(&mut self.is_in_header, true));
        let clause = |token| match token {
            TokenTree::Group(group) if lists(EXPRESSION_CLAUSES, &name) => self.expressions(&group),
            TokenTree::Group(group) if lists("map create", &name) => {
                let section = |token| match token {
                    TokenTree::Group(it) if it.delimiter() == Delimiter::Bracket => {
                        self.expressions(&it)
                    }
                    other => other,
                };
                regroup(&group, group.stream().into_iter().map(section).collect())
            }
            other => {
                name = other.to_string();
                other
            }
        };
        let tokens = tokens.into_iter().map(clause).collect();
        self.is_in_header = outer;
        tokens
    }

    fn expressions(&mut self, group: &Group) -> TokenTree {
        // `schedule(static, n)` starts with a keyword.
        let mut tokens = group.stream().into_iter().peekable();
        let keyword = tokens.next_if(|token| token.to_string() == "static");
        let comma = keyword.as_ref().and_then(|_| tokens.next());
        let before = self.changes;
        let mut parsed = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens.collect());
        parsed.iter_mut().flatten().for_each(|expr| self.visit_expr_mut(expr));
        match parsed {
            Ok(parsed) if self.changes > before => regroup(group, quote!(#keyword #comma #parsed)),
            _ => group.clone().into(),
        }
    }
}

fn regroup(group: &Group, tokens: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), tokens);
    new.set_span(group.span());
    new.into()
}

/// The places that may be present and that the marked loop `code` borrows.
fn used_by(names: &Names, code: &Expr) -> Vec<Base> {
    struct BorrowedPlaces<'a>(&'a Names, &'a Expr, Vec<Base>);

    impl Visit<'_> for BorrowedPlaces<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            match self.0.mention(expr) {
                Some(it) if root_of(expr).is_some_and(|root| !declares(self.1, root)) => {
                    self.2.push(it.base)
                }
                _ => visit::visit_expr(self, expr),
            }
        }

        fn visit_item(&mut self, _: &syn::Item) {}
    }

    let mut uses = BorrowedPlaces(names, code, Vec::new());
    uses.visit_expr(code);
    uses.2
}
