//! Prepares the present arrays that a `#[parallel]` loop reaches without its launch knowing: the
//! rows of an array of vectors, what its accessors return, and what the body gives to unknown
//! macros.

use super::macros::arguments_of_unknown_macros;
use super::mention::Mention;
use super::methods::*;
use super::names::Names;
use super::operands::without_stale_fields;
use super::serving::bare;
use super::token_paths::{TokenPath, field_paths};
use super::uses::{PlaceUse, UseFinder, UseKind};
use super::{HostCodeRewriter, fields, support};
use crate::generated::hidden;
use crate::place::{identifiers, peeled};
use crate::variables::{bindings, declares};
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprForLoop, parse_quote_spanned};

impl HostCodeRewriter {
    /// The statements that run before the loop, in a block that ends after it.
    pub(super) fn before_threads(&mut self, marked: &mut ExprForLoop) -> TokenStream {
        let code = Expr::ForLoop(marked.clone());
        let mut effects = self.rows(marked);
        for path in field_paths(arguments_of_unknown_macros(marked.body.to_token_stream())) {
            let mention = self.names.mention(&path.place).filter(|it| !declares(&code, &it.root));
            effects.extend(mention.and_then(|it| for_macro(&it, &path)));
        }
        Accessors { names: &self.names, code: &code }.visit_block_mut(&mut marked.body);
        effects
    }

    /// Lends the rows of each array that the loop writes. Refuses stale rows in one that it
    /// iterates over, and stale fields of structs that it looks into.
    fn rows(&self, marked: &ExprForLoop) -> TokenStream {
        let (code, mut places) = (Expr::ForLoop(marked.clone()), Vec::<NestedUse>::new());
        let sources = identifiers(marked.expr.to_token_stream());
        let mut note = |it: PlaceUse, place: &mut Expr| {
            let PlaceUse { mention, kind, subscripts, .. } = it;
            // The type of any other variable may not have been inferred yet.
            let is_typed = mention.is_typed || mention.is_indexed || it.method.is_some();
            let is_shadowing = matches!(place, Expr::Path(_))
                && kind == UseKind::Read
                && rebinds(&code, &mention.root);
            let is_outside =
                kind != UseKind::Length && (is_shadowing || !declares(&code, &mention.root));
            if !is_typed || !is_outside || !mention.may_lead_to_arrays() {
                return;
            }
            let is_source = sources.contains(&mention.root)
                && matches!(kind, UseKind::Borrowed(_) | UseKind::Handed(_) | UseKind::Read)
                && (!mention.is_indexed || mention.is_section);
            let is_number = matches!(kind, UseKind::Copied | UseKind::Assigned)
                && subscripts == 1
                && matches!(peeled(place), Expr::Field(_));
            // What only goes to a call is left to the callee.
            let is_handed = match kind {
                UseKind::Unknown => {
                    it.method.is_none_or(|it| !lists("unwrap expect as_ref map map_or", &it))
                }
                UseKind::Handed(_) => mention.base.depth() == 0 && !is_source,
                _ => matches!(kind, UseKind::Passed | UseKind::Copied | UseKind::Assigned),
            };
            let looks_inside = if mention.is_indexed { !is_number } else { !is_handed };
            let at = places.iter().position(|known| known.mention.base.is(&mention.base));
            let at = at.unwrap_or_else(|| {
                places.push(NestedUse {
                    mention,
                    is_written: false,
                    is_source: false,
                    looks_inside: false,
                });
                places.len() - 1
            });
            let known = &mut places[at];
            known.is_written |= kind.writes();
            known.is_source |= is_source;
            known.looks_inside |= looks_inside;
        };
        UseFinder::new(&self.names, &mut note).visit_expr_mut(&mut code.clone());
        places.iter().map(NestedUse::preparation).collect()
    }
}

/// Whether `code` shadows a variable by a part of itself, as in `if let Some(name) = name`.
fn rebinds(code: &Expr, name: &Ident) -> bool {
    struct Finder<'a>(&'a Ident, bool);

    impl Visit<'_> for Finder<'_> {
        fn visit_expr_let(&mut self, condition: &syn::ExprLet) {
            self.1 |= matches!(&*condition.expr, Expr::Path(it) if it.path.is_ident(self.0))
                && bindings(&condition.pat).iter().any(|it| it.ident == *self.0);
        }
    }

    let mut finder = Finder(name, false);
    finder.visit_expr(code);
    finder.1
}

/// Serves the results of a loop's calls of the user's methods on tracked variables, such as
/// `self.row(y)`.
struct Accessors<'a> {
    names: &'a Names,
    code: &'a Expr,
}

impl Accessors<'_> {
    /// A field's method counts only if its result `is_indexed`, since most fields are numbers.
    fn serve(&self, value: &mut Expr, is_indexed: bool) {
        let Expr::MethodCall(call) = peeled(value) else { return };
        let is_std =
            may_borrow(call) || is_of_iterators(call) || is_any(&[NEUTRAL, ON_NUMBERS], call);
        let is_struct = |it: &Mention| {
            let is_whole = it.base.depth() == 0 && !it.is_indexed && it.is_behind_reference;
            (is_whole || is_indexed) && it.may_lead_to_arrays() && !declares(self.code, &it.root)
        };
        if !is_std && self.names.mention(&call.receiver).is_some_and(|it| is_struct(&it)) {
            let ((support, span), call) = (support(value.span()), bare(value));
            *value = parse_quote_spanned!(span=> #support::served_briefly(#call));
        }
    }
}

impl VisitMut for Accessors<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        match expr {
            Expr::Index(index) => self.serve(&mut index.expr, true),
            Expr::Field(syn::ExprField { base: value, .. })
            | Expr::Unary(syn::ExprUnary { expr: value, op: syn::UnOp::Deref(_), .. })
            | Expr::MethodCall(syn::ExprMethodCall { receiver: value, .. })
            | Expr::Let(syn::ExprLet { expr: value, .. })
            | Expr::Match(syn::ExprMatch { expr: value, .. })
            | Expr::ForLoop(syn::ExprForLoop { expr: value, .. }) => self.serve(value, false),
            _ => {}
        }
    }

    fn visit_local_init_mut(&mut self, init: &mut syn::LocalInit) {
        visit_mut::visit_local_init_mut(self, init);
        self.serve(&mut init.expr, false);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

/// How a loop uses a place behind which arrays may lie.
struct NestedUse {
    mention: Mention,
    is_written: bool,
    is_source: bool,
    /// Whether it may reach the fields of structs in the place.
    looks_inside: bool,
}

impl NestedUse {
    fn preparation(&self) -> TokenStream {
        let Self { mention, is_written, is_source, looks_inside } = self;
        let ((support, span), place) = (support(mention.root.span()), &mention.base.expr);
        let (lender, whole) = (hidden("row_lender"), whole(mention));
        let mut statements = match (is_written, is_source) {
            (true, _) => quote_spanned!(span=>
                let #lender = #support::Lender::new();
                #support::WholeMut((#place).__omp_mutable()).lend_rows(&#lender);
            ),
            (false, true) => quote_spanned!(span=> #whole.require_current_rows();),
            (false, false) => TokenStream::new(),
        };
        // The launch itself serves a device type.
        if *looks_inside && mention.is_typed {
            let value = quote!(*#support::inspected(#support::entered(#whole.0)));
            let checked = without_stale_fields(&value, 2);
            statements
                .extend(quote_spanned!(span=> if !#whole.has_device_type() { _ = &#checked; }));
        }
        statements
    }
}

/// The statement that keeps an unknown macro from reading stale values of a place.
fn for_macro(mention: &Mention, path: &TokenPath) -> Option<TokenStream> {
    let ((support, span), name) = (support(mention.root.span()), &mention.root);
    let is_field = mention.base.depth() > 0;
    if mention.is_array && mention.reference == Some(false) {
        return Some(quote_spanned!(span=> let #name = #support::Escaping(#name).get();));
    }
    // If a writable variable is indexed, the launch sees that use and updates the array itself.
    let is_seen = path.is_indexed && !is_field && mention.is_writable == Some(true);
    let whole = whole(mention);
    (path.uses_elements(mention) && !is_seen)
        .then(|| quote_spanned!(span=> #whole.require_current();))
}

/// The runtime's probe for reading all of a place's base.
fn whole(mention: &Mention) -> TokenStream {
    let ((support, span), place) = (support(mention.root.span()), &mention.base.expr);
    let place = if mention.base.depth() > 0 { fields::aligned(place) } else { quote!(#place) };
    quote_spanned!(span=> #support::Whole(&#place))
}
