//! Reads of a place.

use super::names::{Alias, Mention, is_plain_name};
use super::shapes::pointee;
use super::{Rewriter, fields, support};
use crate::generated::hidden;
use crate::place::{identifiers, peeled};
use crate::variables::bindings;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, Pat, UnOp, parse_quote};

/// The subscripts of a place, in the order of their evaluation.
pub fn subscripts_of(place: &mut Expr) -> Vec<&mut Expr> {
    match place {
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, op: UnOp::Deref(_), .. })
        | Expr::Field(syn::ExprField { base: expr, .. }) => subscripts_of(expr),
        Expr::Index(index) => {
            let mut subscripts = subscripts_of(&mut index.expr);
            subscripts.push(&mut index.index);
            subscripts
        }
        _ => Vec::new(),
    }
}

pub fn names(tokens: impl ToTokens, root: &Ident) -> bool {
    identifiers(tokens.into_token_stream()).contains(root)
}

/// Refuses an array of vectors that has a stale one, since nothing can stand in for it.
pub fn current_rows(rows: &Mention) -> TokenStream {
    let ((support, span), place) = (support(rows.root.span()), &rows.base.expr);
    quote_spanned!(span=> #support::Whole(&#place).require_current_rows();)
}

/// Operands that are evaluated before the expression that they were taken from.
#[derive(Default)]
pub struct Hoisted(Vec<(Ident, Expr)>);

impl Hoisted {
    pub fn take(&mut self, operand: &mut Expr) {
        let name = hidden(format!("operand_{}", self.0.len()));
        self.0.push((name.clone(), std::mem::replace(operand, parse_quote!(#name))));
    }

    /// Lets `place` be evaluated more than once.
    pub fn fix(&mut self, place: &mut Expr) {
        for subscript in subscripts_of(place) {
            self.take(subscript);
            *subscript = parse_quote!(::core::clone::Clone::clone(&#subscript));
        }
    }

    /// `match` keeps temporaries alive.
    pub fn before(self, expr: &mut Expr) {
        if !self.0.is_empty() {
            let (names, values): (Vec<_>, Vec<_>) = self.0.into_iter().unzip();
            *expr = parse_quote!((match (#(#values,)*) { (#(#names,)*) => #expr }));
        }
    }
}

impl Rewriter {
    /// Rewrites the parts of a place that are expressions of their own.
    pub(super) fn subscripts(&mut self, place: &mut Expr) {
        if self.names.mention(place).is_none() {
            return self.visit_expr_mut(place);
        }
        subscripts_of(place).into_iter().for_each(|subscript| _ = self.borrowing(subscript));
    }

    /// The mention that `place` is, with its subscripts rewritten. Anything else is rewritten whole.
    pub(super) fn place(&mut self, place: &mut Expr) -> Option<Mention> {
        let mention = self.names.mention(place);
        self.subscripts(place);
        mention
    }

    /// Makes `place` one with the current value, if it lies in a present array.
    pub(super) fn read(&mut self, place: &mut Expr) {
        if let Some(element) = self.element(place) {
            return self.read(element);
        }
        let (support, span) = support(place.span());
        self.replace(place, quote_spanned!(span=> (*#support::current(&#place))));
    }

    /// Makes `place` one with the current value, if it holds present arrays.
    pub(super) fn read_whole(&mut self, place: &mut Expr, mention: &Mention) {
        let (support, span) = support(place.span());
        let fetch = self.fetch_held(mention);
        let current = match mention.reference {
            Some(false) => quote_spanned!(span=> #support::Escaping(#place).get()),
            _ => quote_spanned!(span=> (*#support::Escaping(&#place).get())),
        };
        let current = match fetch.is_empty() {
            true => current,
            false => quote_spanned!(span=> (*#support::after({ #fetch }, &#place))),
        };
        self.replace(place, current);
    }

    /// Brings up to date the mapped places in something that need not be of a device's types.
    pub(super) fn fetch_held(&mut self, mention: &Mention) -> TokenStream {
        let (support, span) = support(mention.root.span());
        let fetch = |(base, is_writable): &(super::Base, bool)| match (&base.expr, is_writable) {
            (place, true) => {
                quote_spanned!(span=> #support::WholeMut((#place).__omp_mutable()).fetch();)
            }
            (place, false) => quote_spanned!(span=> #support::Whole(&#place).require_current();),
        };
        self.changes += mention.holds.len();
        mention.holds.iter().map(fetch).collect()
    }

    /// A place whose value is used, by something that the macro can't follow.
    pub(super) fn value(&mut self, place: &mut Expr) {
        let Some(mention) = self.place(place) else { return };
        let is_deref = matches!(peeled(place), Expr::Unary(_));
        if mention.is_indexed || (is_deref && mention.is_array && mention.is_behind_reference) {
            return self.read(place);
        }
        let is_held = !mention.holds.is_empty() && !mention.is_behind_reference;
        if !self.is_in_header && (mention.is_mapped || mention.is_array || is_held) {
            self.escaping_value(place, &mention);
        } else {
            self.field(place, &mention);
        }
    }

    /// What is turned into an iterator, and so may well be an array though that isn't evident.
    pub(super) fn iterated(&mut self, items: &mut Expr) {
        match self.names.mention(items) {
            Some(mention) if !self.is_in_header && matches!(items, Expr::Path(_)) => {
                self.escaping_value(items, &mention);
            }
            Some(_) => self.visit_expr_mut(items),
            None => _ = self.used_result(items, true),
        }
    }

    fn escaping_value(&mut self, place: &mut Expr, mention: &Mention) {
        let (support, span) = support(place.span());
        let (taken, lender) = (self.taken(place, mention), self.lend(mention));
        self.replace(place, quote_spanned!(span=> #support::Escaping(#taken.get(#lender)).get()));
    }

    /// The value of a field behind a reference, which may be a copy of a present array.
    pub(super) fn field(&mut self, place: &mut Expr, mention: &Mention) {
        if !self.is_in_header
            && mention.is_behind_reference
            && !matches!(peeled(place), Expr::Path(_))
        {
            self.copy(place);
        }
    }

    /// Brings up to date the copy that is made of `place`, which can be evaluated twice. The type that
    /// is expected of the call reborrows a `&mut`, as it did the place.
    pub(super) fn copy(&mut self, place: &mut Expr) {
        let (support, span) = support(place.span());
        let address = quote_spanned!(span=> #support::address(&raw const #place));
        self.replace(place, quote_spanned!(span=> #support::copied(#address, #place)));
    }

    /// The runtime's `Taken` of a place with no subscripts.
    pub(super) fn taken(&mut self, place: &Expr, mention: &Mention) -> TokenStream {
        self.names.set_moved(&mention.root, true);
        let (support, span) = support(place.span());
        let fetch = self.fetch_held(mention);
        let address = quote_spanned!(span=> { #fetch #support::address(&raw const #place) });
        quote_spanned!(span=> #support::Taken::new(#address, (#place).__omp_value()))
    }

    /// The lender, for a loan that lasts until the place is next handed on.
    pub(super) fn lend(&mut self, mention: &Mention) -> TokenStream {
        self.loans.push(mention.base.clone());
        self.lender()
    }

    /// What is formatted or compared, and so only borrowed for the moment.
    pub(super) fn operand(&mut self, expr: &mut Expr) {
        if let Expr::Reference(borrow) = expr
            && borrow.mutability.is_none()
        {
            return self.operand(&mut borrow.expr);
        }
        if self.names.mention(expr).is_none() {
            _ = self.used_result(expr, false);
            return;
        }
        let Some(mention) = self.place(expr) else { return };
        let (support, span) = support(expr.span());
        if !mention.holds.is_empty() {
            self.read_whole(expr, &mention);
        } else if mention.has_sequences && !mention.is_indexed {
            let rows = current_rows(&mention);
            self.replace(expr, quote_spanned!(span=> (*#support::after({ #rows }, &#expr))));
        } else if (mention.is_indexed && !mention.is_mapped && !mention.has_sequences)
            || self.element(expr).is_some()
        {
            self.read(expr);
        } else {
            self.replace(expr, quote_spanned!(span=> (*#support::Whole(&#expr).operand())));
        }
    }

    /// An operand of `==`. `is_last` says whether nothing runs between it and the comparison.
    pub(super) fn compared(&mut self, expr: &mut Expr, is_last: bool) {
        match self.names.mention(expr) {
            Some(mention) if is_last && fields::is_field(expr, &mention) && !mention.is_array => {
                let ((support, span), field) = (support(expr.span()), fields::aligned(expr));
                self.replace(expr, quote_spanned!(span=> (*#support::Whole(&#field).operand())));
            }
            _ => self.operand(expr),
        }
    }

    /// An operand of any other comparison, which is an array only if that is evident.
    pub(super) fn ordered(&mut self, expr: &mut Expr) {
        match self.names.mention(expr) {
            Some(mention) if mention.is_array || mention.is_mapped => self.operand(expr),
            Some(mention) if !mention.is_indexed => {}
            _ => self.visit_expr_mut(expr),
        }
    }

    /// What patterns are matched against. Gives what their bindings are, if they may be borrows of it.
    pub(super) fn matched(&mut self, expr: &mut Expr, patterns: &[&Pat]) -> Option<Alias> {
        let outer = self.carried.len();
        let alias = self.taken_apart(expr, patterns);
        let has_results = !self.carried.split_off(outer).is_empty();
        alias.or(has_results.then(Alias::default))
    }

    fn taken_apart(&mut self, expr: &mut Expr, patterns: &[&Pat]) -> Option<Alias> {
        let is_name = matches!(patterns, [pattern] if is_plain_name(pattern));
        let is_erased = matches!(patterns, [Pat::Type(it)] if matches!(pointee(&it.ty), syn::Type::TraitObject(_)));
        if patterns.iter().any(|pattern| reads_elements(pattern)) {
            match self.names.mention(expr) {
                None if patterns.iter().any(|it| matches!(it, Pat::Slice(_))) => {
                    self.used_result(expr, true);
                    return None;
                }
                Some(Mention { reference: None, .. }) => {}
                _ => {
                    self.visit_expr_mut(expr);
                    return None;
                }
            }
        } else if is_name && (is_erased || matches!(peeled(expr), Expr::Tuple(_) | Expr::Array(_)))
        {
            self.visit_expr_mut(expr);
            return None;
        } else if is_name || self.names.mention(expr).is_none() {
            return self.alias(expr);
        }
        let mention = self.place(expr)?;
        let mut all = patterns.iter().flat_map(|pattern| bindings(pattern));
        let is_mutable = all.any(|it| it.by_ref.is_some() && it.mutability.is_some());
        let is_read = mention.is_indexed || patterns.iter().any(|pattern| reads_elements(pattern));
        if !is_read {
            return Some(Alias::default());
        } else if is_mutable {
            let mut borrow = parse_quote!(&mut #expr);
            self.lend_borrow(&mut borrow, &mention);
            *expr = parse_quote!(*#borrow);
        } else if mention.is_indexed {
            self.read(expr);
        } else if mention.is_mapped || mention.is_behind_reference {
            self.read_whole(expr, &mention);
        }
        None
    }

    /// What `return` or `break` carries. A region moves its own variables only after its copies.
    pub(super) fn result(&mut self, expr: &mut Expr) {
        match expr {
            _ if self.loops_in_region.is_none() => self.visit_expr_mut(expr),
            Expr::Path(_) => {}
            Expr::Tuple(tuple) => tuple.elems.iter_mut().for_each(|part| self.result(part)),
            Expr::Call(call) if crate::region::is_constructor(&call.func) => {
                call.args.iter_mut().for_each(|part| self.result(part));
            }
            Expr::Struct(record) if record.rest.is_none() => {
                record.fields.iter_mut().for_each(|field| self.result(&mut field.expr));
            }
            _ => self.visit_expr_mut(expr),
        }
    }
}

/// Whether matching it against an array or a borrow of one looks at the elements.
fn reads_elements(pattern: &Pat) -> bool {
    match pattern {
        Pat::Type(syn::PatType { pat, .. })
        | Pat::Paren(syn::PatParen { pat, .. })
        | Pat::Guard(syn::PatGuard { pat, .. }) => reads_elements(pat),
        Pat::Ident(binding) => binding.subpat.is_some(),
        Pat::Tuple(tuple) => tuple.elems.iter().any(reads_elements),
        Pat::Struct(record) => record.fields.iter().any(|field| reads_elements(&field.pat)),
        Pat::Wild(_) | Pat::Rest(_) => false,
        Pat::TupleStruct(variant) => variant.elems.iter().any(reads_elements),
        Pat::Or(cases) => cases.cases.iter().any(reads_elements),
        other => matches!(other, Pat::Slice(_) | Pat::Reference(_)),
    }
}
