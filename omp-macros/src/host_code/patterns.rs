//! Rewrites the values that patterns are matched against.

use super::chains::Consumer;
use super::mention::{Base, Mention};
use super::methods::each_owner;
use super::names::{AliasInfo, is_plain_name};
use super::serving::{has_raw, is_call, is_owners_call};
use super::shapes::pointee;
use super::{HostCodeRewriter, support};
use crate::place::{is_place, peeled};
use crate::variables::bindings;
use proc_macro2::Ident;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Block, Expr, Member, Pat, Stmt, parse_quote};

impl HostCodeRewriter {
    /// Rewrites the scrutinee of `patterns`. Returns what is known of their bindings, if those may
    /// borrow a present array.
    pub(super) fn matched(&mut self, expr: &mut Expr, patterns: &[&Pat]) -> Option<AliasInfo> {
        let outer = self.carried.len();
        let is_tuple = |it: &&Pat| matches!(it, Pat::Tuple(_) | Pat::TupleStruct(_));
        self.consumer.is_taken_apart = is_call(expr) && patterns.iter().all(is_tuple);
        let (written, is_in_chain) = (expr.clone(), std::mem::take(&mut self.is_in_chain));
        let alias = self.taken_apart(expr, patterns);
        (self.consumer, self.is_in_chain) = (Consumer::default(), is_in_chain);
        let alias = alias.or(AliasInfo::borrowing(&self.carried.split_off(outer)));
        let is_whole = matches!(patterns, [pattern] if is_plain_name(pattern));
        if !is_whole && alias.is_some_and(|it| !it.is_item && !it.is_array) {
            self.serve_early_reads(expr, &written, patterns);
        }
        alias
    }

    fn taken_apart(&mut self, expr: &mut Expr, patterns: &[&Pat]) -> Option<AliasInfo> {
        let is_name = matches!(patterns, [pattern] if is_plain_name(pattern));
        let is_erased = matches!(patterns, [Pat::Type(it)] if matches!(pointee(&it.ty), syn::Type::TraitObject(_)));
        let goes_to_macro = is_name && self.goes_to_macro(patterns[0]);
        if let [Pat::Ident(variable)] = patterns
            && is_name
            && self.served_for_later(expr, &variable.ident)
        {
            return None;
        } else if goes_to_macro && !self.is_lendable(expr) {
            let (outer, is_result) = (self.carried.len(), is_call(expr));
            self.served_whole(expr);
            if is_result && has_raw(&self.carried[outer..]) && !self.is_in_header {
                self.require_readable(expr);
            }
            return None;
        }
        let reads = patterns.iter().any(|pattern| reads_elements(pattern));
        let has_slice = patterns.iter().any(|pattern| has_slice(pattern));
        match self.names.mention(expr) {
            None if is_place(expr) && !is_name => {
                let (outer, is_mutable) = (self.carried.len(), binds_mutably(patterns));
                // A subscript of a result has checks of its own.
                let is_indexed = matches!(peeled(expr), Expr::Index(_));
                self.unserved(expr);
                if has_slice && !is_indexed && self.carried.len() > outer {
                    let ((support, span), lender) = (support(expr.span()), self.lender());
                    let current = match is_mutable {
                        true => quote_spanned!(span=> *#support::served(&mut #expr, #lender)),
                        false => quote_spanned!(span=> *#support::inspected(&#expr)),
                    };
                    self.replace(expr, current);
                }
                return None;
            }
            None if matches!(expr, Expr::MethodCall(call) if each_owner(call).is_some()) => {
                return self.alias(expr);
            }
            None if reads => {
                let (outer, is_call) = (self.carried.len(), is_call(expr));
                match is_call && !has_slice {
                    true => self.pointer(expr),
                    false => self.served(expr),
                }
                let borrowed = &self.carried[outer..];
                return has_raw(borrowed).then(AliasInfo::default);
            }
            Some(mention @ Mention { reference: Some(_), .. }) if reads => {
                match has_slice || mention.is_array {
                    true if mention.is_typed && mention.is_array => self.unserved(expr),
                    true => self.reborrowed(expr),
                    false => {}
                }
                return mention.may_lead_to_arrays().then(|| AliasInfo::typed(mention.is_typed));
            }
            _ if is_name && (is_erased || is_aggregate(expr)) => {
                self.served(expr);
                return None;
            }
            mention if is_name || mention.is_none() => return self.alias(expr),
            _ => {}
        }
        let mention = self.place(expr)?;
        let is_mutable = binds_mutably(patterns);
        let is_read = mention.is_indexed || reads;
        // Nothing can be moved out of a pointer, and a variable that isn't `mut` is seldom an
        // owner.
        let is_copied = is_slice(patterns) && !mention.is_variable_mutable;
        let alias = AliasInfo {
            is_item: !mention.may_point_at_stale && !mention.is_mapped && mention.holds.is_empty(),
            ..AliasInfo::typed(mention.is_typed)
        };
        if !is_read {
            let is_place_behind_pointer =
                mention.is_pointed_at(expr) && !matches!(peeled(expr), Expr::Path(_));
            if let ([pattern], true) = (patterns, is_place_behind_pointer) {
                self.check_copied_fields(expr, pattern);
            }
            let depth = mention.base.depth();
            let is_copied = |held: &Base| patterns.iter().any(|it| copies(it, held.field(depth)));
            let fetch = self.fetch_copied(mention, is_copied);
            if !fetch.is_empty() {
                let (support, span) = support(expr.span());
                self.replace(expr, quote_spanned!(span=> (*#support::after({ #fetch }, &#expr))));
            }
            return Some(alias);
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
        } else if has_slice && matches!(expr, Expr::Path(_)) && is_slice(patterns) {
            self.reborrowed(expr);
        } else if mention.may_point_at_stale && (is_copied || copies_only(patterns)) {
            let (support, span) = support(expr.span());
            self.replace(expr, quote_spanned!(span=> *#support::inspected(&#expr)));
        }
        mention.may_lead_to_arrays().then_some(alias)
    }

    /// Whether `value` is evidently a `&mut` to an array, which a macro can be lent when it runs.
    fn is_lendable(&self, value: &Expr) -> bool {
        let Expr::Reference(borrow) = peeled(value) else { return false };
        let is_array = |it: Mention| it.is_array && !it.is_indexed;
        borrow.mutability.is_some() && self.names.mention(&borrow.expr).is_some_and(is_array)
    }

    /// Serves the value of a variable now, if a later use of it needs that. Returns whether it
    /// does.
    fn served_for_later(&mut self, value: &mut Expr, name: &Ident) -> bool {
        let is_opaque =
            |it: Mention| it.may_point_at_stale && !it.is_array && !it.is_behind_reference;
        let is_moved = matches!(peeled(value), Expr::Path(_))
            && self.names.mention(value).is_some_and(is_opaque);
        let outer = self.carried.len();
        if self.lookahead.is_matched(name) {
            self.served_whole(value);
            return true;
        } else if self.lookahead.is_drained(name) && is_moved && !self.is_in_header {
            self.unserved(value);
            self.serve_items(value, false);
        } else if self.lookahead.is_drained(name) && is_call(value) && !is_owners_call(value) {
            let borrowed = self.source_of_items(value, Consumer::READER);
            self.carried.extend(borrowed);
        } else {
            return false;
        }
        // What is drained may also be a collection, which a macro would read unseen.
        if self.lookahead.is_in_macro(name) && self.carried.len() > outer && !self.is_in_header {
            self.wrap(value, "served");
        }
        true
    }

    /// Serves a variable that a slice pattern is matched against, without moving a `&mut` out of
    /// it.
    fn reborrowed(&mut self, variable: &mut Expr) {
        let ((support, span), lender) = (support(variable.span()), self.lender());
        let value = quote_spanned!(span=> (#variable).__omp_value());
        self.replace(variable, quote_spanned!(span=> #support::served(#value, #lender)));
    }
}

/// Whether the value is a tuple or an array, whose parts no function can serve later.
fn is_aggregate(value: &Expr) -> bool {
    let ends_in_one = |block: &Block| matches!(block.stmts.last(), Some(Stmt::Expr(it, None)) if is_aggregate(it));
    match peeled(value) {
        Expr::Block(inner) => ends_in_one(&inner.block),
        Expr::If(branch) => ends_in_one(&branch.then_branch),
        Expr::Match(choice) => choice.arms.iter().any(|arm| is_aggregate(&arm.body)),
        other => matches!(other, Expr::Tuple(_) | Expr::Array(_)),
    }
}

fn binds_mutably(patterns: &[&Pat]) -> bool {
    let mut all = patterns.iter().flat_map(|pattern| bindings(pattern));
    all.any(|it| it.by_ref.is_some() && it.mutability.is_some())
}

fn is_slice(patterns: &[&Pat]) -> bool {
    patterns.iter().any(|it| matches!(it, Pat::Slice(_)))
}

pub fn has_slice(pattern: &Pat) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_pat_slice(&mut self, _: &syn::PatSlice) {
            self.0 = true;
        }
    }

    let mut finder = Finder(false);
    finder.visit_pat(pattern);
    finder.0
}

/// Whether each binding lies under a `&`, so that the patterns can match a borrowed copy.
fn copies_only(patterns: &[&Pat]) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_pat_reference(&mut self, pattern: &syn::PatReference) {
            self.0 &= pattern.mutability.is_none();
        }

        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.0 &= binding.ident.to_string().starts_with(char::is_uppercase);
        }
    }

    let mut finder = Finder(true);
    patterns.iter().for_each(|pattern| finder.visit_pat(pattern));
    finder.0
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
