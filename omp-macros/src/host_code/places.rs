//! Rewrites reads of places that may be present: values, operands and scrutinees.

use super::names::{AliasInfo, Base, Mention, is_plain_name};
use super::shapes::pointee;
use super::{HostCodeRewriter, fields, support};
use crate::generated::hidden;
use crate::place::{identifiers, peeled};
use crate::variables::bindings;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, Member, Pat, UnOp, parse_quote};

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

/// A run-time check that refuses an array of vectors with a stale row, since no mirror can replace
/// it.
pub fn current_rows(rows: &Mention) -> TokenStream {
    let ((support, span), place) = (support(rows.root.span()), &rows.base.expr);
    quote_spanned!(span=> #support::Whole(&#place).require_current_rows();)
}

/// Operands that are moved out of an expression, to be evaluated before it.
#[derive(Default)]
pub struct Hoisted(Vec<(Ident, Expr)>);

impl Hoisted {
    pub fn take(&mut self, operand: &mut Expr) {
        let name = hidden(format!("operand_{}", self.0.len()));
        self.0.push((name.clone(), std::mem::replace(operand, parse_quote!(#name))));
    }

    /// Hoists the subscripts of `place`, so that it can be evaluated more than once.
    pub fn fix(&mut self, place: &mut Expr) {
        for subscript in subscripts_of(place) {
            self.take(subscript);
            *subscript = parse_quote!(::core::clone::Clone::clone(&#subscript));
        }
    }

    /// Binds the hoisted operands around `expr`, with a `match` that keeps their temporaries alive.
    pub fn before(self, expr: &mut Expr) {
        if !self.0.is_empty() {
            let (names, values): (Vec<_>, Vec<_>) = self.0.into_iter().unzip();
            *expr = parse_quote!((match (#(#values,)*) { (#(#names,)*) => #expr }));
        }
    }
}

impl HostCodeRewriter {
    /// Rewrites the subscripts of a place that may be present, or all of any other expression.
    pub(super) fn subscripts(&mut self, place: &mut Expr) {
        if self.names.mention(place).is_none() {
            return self.visit_expr_mut(place);
        }
        subscripts_of(place).into_iter().for_each(|subscript| _ = self.borrowing(subscript));
    }

    /// Like [`Self::subscripts`], and describes `place` if it may be present.
    pub(super) fn place(&mut self, place: &mut Expr) -> Option<Mention> {
        let mention = self.names.mention(place);
        self.subscripts(place);
        mention
    }

    /// Wraps `place`, which may lie in a present array, so that it has the current value.
    pub(super) fn read(&mut self, place: &mut Expr) {
        if let Some(element) = self.element(place) {
            return self.read(element);
        }
        let (support, span) = support(place.span());
        self.replace(place, quote_spanned!(span=> (*#support::current(&#place))));
    }

    /// Wraps `place`, which may contain present arrays, so that they have their current values.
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

    /// The calls that bring up to date each mapped place inside `mention`, whose own type need not
    /// be a device type.
    pub(super) fn fetch_held(&mut self, mention: &Mention) -> TokenStream {
        let (support, span) = support(mention.root.span());
        let fetch = |(base, is_writable): &(Base, bool)| match (&base.expr, is_writable) {
            (place, true) => {
                quote_spanned!(span=> #support::WholeMut((#place).__omp_mutable()).fetch();)
            }
            (place, false) => quote_spanned!(span=> #support::Whole(&#place).require_current();),
        };
        self.changes += mention.holds.len();
        mention.holds.iter().map(fetch).collect()
    }

    /// The calls that fetch the mapped places in `holder` which are copied in a way that can't be
    /// wrapped.
    pub(super) fn fetch_copied(
        &mut self,
        holder: Mention,
        is_copied: impl Fn(&Base) -> bool,
    ) -> TokenStream {
        let copied = |(base, _): &&(Base, bool)| !holder.is_behind_reference && is_copied(base);
        let holds = holder.holds.iter().filter(copied).cloned().collect();
        self.fetch_held(&Mention { holds, ..holder })
    }

    /// Rewrites a place whose value goes somewhere that the macro can't follow.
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

    /// Rewrites an expression that is turned into an iterator. It may well be an array, even if its
    /// declaration doesn't show that.
    pub(super) fn iterated(&mut self, items: &mut Expr) {
        match self.names.mention(items) {
            Some(mention) if !self.is_in_header && matches!(items, Expr::Path(_)) => {
                self.escaping_value(items, &mention);
            }
            Some(mention) if mention.is_indexed && mention.has_sequences && !mention.is_section => {
                self.visit_expr_mut(items);
                let (support, span) = support(items.span());
                self.replace(items, quote_spanned!(span=> #support::Escaping(#items).get()));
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

    /// Rewrites a by-value use of a field behind a reference, which may copy a present array.
    pub(super) fn field(&mut self, place: &mut Expr, mention: &Mention) {
        if !self.is_in_header
            && mention.is_pointed_at(place)
            && !matches!(peeled(place), Expr::Path(_))
        {
            self.copy(place);
        }
    }

    /// Wraps a by-value use of `place`, so that the copy is brought up to date. `place` is
    /// evaluated twice. A `&mut` is still reborrowed, since the expected type passes through the
    /// call.
    pub(super) fn copy(&mut self, place: &mut Expr) {
        let (support, span) = support(place.span());
        let address = quote_spanned!(span=> #support::address(&raw const #place));
        self.replace(place, quote_spanned!(span=> #support::copied(#address, #place)));
    }

    /// An expression that moves `place`, which has no subscripts, into the runtime's `Taken`.
    pub(super) fn taken(&mut self, place: &Expr, mention: &Mention) -> TokenStream {
        self.names.set_moved(&mention.root, true);
        let (support, span) = support(place.span());
        let fetch = self.fetch_held(mention);
        let address = quote_spanned!(span=> { #fetch #support::address(&raw const #place) });
        quote_spanned!(span=> #support::Taken::new(#address, (#place).__omp_value()))
    }

    /// Records a loan of `mention`, which lasts until the place is next handed on, and returns the
    /// lender.
    pub(super) fn lend(&mut self, mention: &Mention) -> TokenStream {
        self.loans.push(mention.base.clone());
        self.lender()
    }

    /// Rewrites an operand that is formatted or compared, and so only borrowed briefly.
    pub(super) fn operand(&mut self, expr: &mut Expr) {
        if let Expr::Reference(borrow) = expr
            && borrow.mutability.is_none()
        {
            return self.operand(&mut borrow.expr);
        }
        if self.names.mention(expr).is_none() {
            if !self.used_result(expr, false).is_empty() && matches!(peeled(expr), Expr::Field(_)) {
                let current = self.vector(expr.to_token_stream(), expr.span());
                self.replace(expr, current);
            }
            return;
        }
        let Some(mention) = self.place(expr) else { return };
        let (support, span) = support(expr.span());
        if !mention.holds.is_empty() {
            self.read_whole(expr, &mention);
        } else if mention.has_sequences && !mention.is_indexed {
            let rows = current_rows(&mention);
            self.replace(expr, quote_spanned!(span=> (*#support::after({ #rows }, &#expr))));
        } else if mention.base.depth() > 0 && !mention.is_indexed {
            let (rows, whole) =
                (current_rows(&mention), quote_spanned!(span=> #support::Whole(&#expr)));
            self.replace(
                expr,
                quote_spanned!(span=> (*#support::after({ #rows }, #whole).operand())),
            );
        } else if (mention.is_indexed && !mention.is_mapped && !mention.has_sequences)
            || self.element(expr).is_some()
        {
            self.read(expr);
            self.vector_in_element(expr, &mention, expr.to_token_stream());
        } else {
            self.replace(expr, quote_spanned!(span=> (*#support::Whole(&#expr).operand())));
        }
    }

    /// Replaces `operand`, an element or its field, by the current value of `borrowable`, in case
    /// that is itself a present vector.
    fn vector_in_element(
        &mut self,
        operand: &mut Expr,
        mention: &Mention,
        borrowable: TokenStream,
    ) {
        if mention.may_lead_to_arrays() {
            let current = self.vector(borrowable, operand.span());
            self.replace(operand, current);
        }
    }

    /// Rewrites an operand of `==` or `!=`. `is_last` says that no code runs between it and the
    /// comparison.
    pub(super) fn compared(&mut self, expr: &mut Expr, is_last: bool) {
        match self.names.mention(expr) {
            Some(mention) if is_last && fields::is_field(expr, &mention) && !mention.is_array => {
                let ((support, span), field) = (support(expr.span()), fields::aligned(expr));
                self.replace(expr, quote_spanned!(span=> (*#support::Whole(&#field).operand())));
            }
            // An element's field may be packed, and a comparison of numbers doesn't borrow it.
            Some(mention) if self.element(expr).is_some() => {
                self.value(expr);
                if is_last {
                    self.vector_in_element(expr, &mention, fields::aligned(expr));
                }
            }
            None if matches!(peeled(expr), Expr::Field(_)) => _ = self.used_result(expr, false),
            _ => self.operand(expr),
        }
    }

    /// Like [`Self::compared`], for any other comparison. A variable counts as an array only if
    /// that is evident, and a field only if `may_be_arrays`.
    pub(super) fn ordered(&mut self, expr: &mut Expr, may_be_arrays: bool, is_last: bool) {
        match self.names.mention(expr) {
            Some(mention) if mention.is_array || mention.is_mapped => match mention.is_indexed {
                true => self.compared(expr, is_last && may_be_arrays),
                false => self.operand(expr),
            },
            Some(mention) if may_be_arrays && fields::is_field(expr, &mention) => {
                self.compared(expr, is_last)
            }
            Some(mention) if !mention.is_indexed => {}
            _ => self.visit_expr_mut(expr),
        }
    }

    /// Rewrites the scrutinee of `patterns`. Returns what is known of their bindings, if those may
    /// borrow a present array.
    pub(super) fn matched(&mut self, expr: &mut Expr, patterns: &[&Pat]) -> Option<AliasInfo> {
        let outer = self.carried.len();
        let alias = self.taken_apart(expr, patterns);
        let has_results = !self.carried.split_off(outer).is_empty();
        alias.or(has_results.then(AliasInfo::default))
    }

    fn taken_apart(&mut self, expr: &mut Expr, patterns: &[&Pat]) -> Option<AliasInfo> {
        let is_name = matches!(patterns, [pattern] if is_plain_name(pattern));
        let is_erased = matches!(patterns, [Pat::Type(it)] if matches!(pointee(&it.ty), syn::Type::TraitObject(_)));
        if patterns.iter().any(|pattern| reads_elements(pattern)) {
            match self.names.mention(expr) {
                None if patterns.iter().any(|it| matches!(it, Pat::Slice(_))) => {
                    return (!self.used_result(expr, true).is_empty()).then(AliasInfo::default);
                }
                Some(Mention { reference: None, .. }) => {}
                mention => {
                    self.visit_expr_mut(expr);
                    return mention
                        .filter(Mention::may_lead_to_arrays)
                        .map(|_| AliasInfo::default());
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
            let depth = mention.base.depth();
            let is_copied = |held: &Base| patterns.iter().any(|it| copies(it, held.field(depth)));
            let fetch = self.fetch_copied(mention, is_copied);
            if !fetch.is_empty() {
                let (support, span) = support(expr.span());
                self.replace(expr, quote_spanned!(span=> (*#support::after({ #fetch }, &#expr))));
            }
            return Some(AliasInfo::default());
        } else if is_mutable {
            let mut borrow = parse_quote!(&mut #expr);
            self.lend_borrow(&mut borrow, &mention);
            *expr = parse_quote!(*#borrow);
        } else if mention.is_indexed {
            self.read(expr);
        } else if mention.is_mapped || mention.is_behind_reference {
            self.read_whole(expr, &mention);
        } else if matches!(peeled(expr), Expr::Unary(_)) {
            self.read(expr);
        } else if matches!(expr, Expr::Path(_))
            && patterns.iter().any(|it| matches!(it, Pat::Slice(_)))
        {
            let ((support, span), lender) = (support(expr.span()), self.lend(&mention));
            let served = quote_spanned!(span=> #support::Item((#expr).__omp_value()).get(#lender));
            self.replace(expr, served);
        }
        mention.has_sequences.then(AliasInfo::default)
    }

    /// Rewrites the operand of `return` or `break`. In a region, plain variables are left alone,
    /// since the region moves them only after its copies.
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

/// Whether matching `pattern` against an array, or a borrow of one, reads the elements.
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

/// Whether `pattern` may bind all or some of this field by value.
fn copies(pattern: &Pat, member: &Member) -> bool {
    let binds_value = |pattern| bindings(pattern).iter().any(|it| it.by_ref.is_none());
    match pattern {
        Pat::Struct(record) => {
            record.fields.iter().any(|field| field.member == *member && binds_value(&field.pat))
        }
        other => binds_value(other),
    }
}
