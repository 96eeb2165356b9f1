//! Rewrites borrows of places that may be present.
//!
//! A borrow that goes straight to a call or a variable copies nothing, since the callee, or each
//! use of the variable, has its own checks. Any other borrow may be used at any time, so its place
//! is brought up to date.

use super::methods::{CUTS, ITERATOR_CUTS, VIEWS, is_named, is_owners_array};
use super::names::{AliasInfo, Base, Mention};
use super::places::Hoisted;
use super::token_paths::{TokenPath, field_paths};
use super::{HostCodeRewriter, fields, support};
use crate::place::{identifiers, peeled, peeled_mut, spelling};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprForLoop, Pat, Stmt, parse_quote};

const ADAPTORS: &str = "enumerate rev skip step_by take zip";

/// What is known of the variables of a `for`.
pub struct LoopVariables {
    /// `Some` if they may borrow a present array.
    pub alias: Option<AliasInfo>,
    /// The parts of the pattern that can't. rustc may not have inferred their types yet.
    pub unrelated: Vec<Pat>,
}

/// What is known of the variables of a `zip` of which only one side may be present.
fn mixed(side: AliasInfo) -> AliasInfo {
    AliasInfo { is_item: side.is_item, ..AliasInfo::default() }
}

fn either(one: Option<AliasInfo>, other: Option<AliasInfo>) -> Option<AliasInfo> {
    match (one, other) {
        (Some(one), Some(other)) => Some(AliasInfo {
            is_array: one.is_array && other.is_array,
            reference: one.reference.filter(|_| one.reference == other.reference),
            is_item: one.is_item && other.is_item,
            is_shared_item: one.is_shared_item && other.is_shared_item,
        }),
        _ => {
            one.or(other).map(|alias| AliasInfo { reference: None, is_shared_item: false, ..alias })
        }
    }
}

/// Whether `expr` is a call of one of the runtime's functions that give back their last argument.
fn is_wrapper(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::Call(call) => {
            identifiers(call.func.to_token_stream()).iter().any(|it| it == "host_code")
        }
        Expr::Match(hoisted) => matches!(&hoisted.arms[..], [arm] if is_wrapper(&arm.body)),
        _ => false,
    }
}

impl HostCodeRewriter {
    pub(super) fn escaping_borrow(&mut self, expr: &mut Expr) {
        let Expr::Reference(borrow) = expr else { return };
        let before = self.changes;
        let Some(mention) = self.place(&mut borrow.expr) else {
            return self.keep_deref_coercion(&mut borrow.expr, before);
        };
        self.carried.extend(mention.items(borrow.mutability.is_some()));
        if borrow.mutability.is_some() {
            return self.lend_borrow(expr, &mention);
        }
        if mention.is_indexed && !mention.is_mapped {
            self.read(&mut borrow.expr);
        } else {
            self.read_whole(&mut borrow.expr, &Mention { reference: None, ..mention });
        }
    }

    /// Keeps `&call` coercing by `Deref` if the call was wrapped after the change count was
    /// `changes`. The tuple stops rustc from requiring the coerced type of the wrapper's argument.
    fn keep_deref_coercion(&self, borrowed: &mut Expr, changes: usize) {
        if self.changes > changes && is_wrapper(borrowed) {
            *borrowed = parse_quote!((#borrowed,).0);
        }
    }

    /// Rewrites the `&mut` borrow `expr` to start a loan.
    pub(super) fn lend_borrow(&mut self, expr: &mut Expr, mention: &Mention) {
        let ((support, span), lender) = (support(expr.span()), self.lend(mention));
        let lent = match mention.is_mapped {
            true => quote_spanned!(span=> #support::WholeMut(#expr).lend_all(#lender)),
            false if mention.is_indexed => {
                quote_spanned!(span=> #support::Lender::lent(#lender, #expr))
            }
            false => quote_spanned!(span=> #support::WholeMut(#expr).lend(#lender)),
        };
        self.replace(expr, quote_spanned!(span=> &mut *#lent));
    }

    /// Rewrites a `let`'s initializer. Returns what is known of its variables, if they may borrow a
    /// present array.
    pub(super) fn alias(&mut self, expr: &mut Expr) -> Option<AliasInfo> {
        let outer = self.handed.len();
        let alias = self.hand(expr, CUTS);
        let handed = self.handed.split_off(outer);
        if let Expr::Reference(borrow) = expr
            && let effect = self.before_handing(&handed)
            && !effect.is_empty()
        {
            let ((support, _), mutability) = (support(borrow.span()), borrow.mutability);
            self.replace(expr, quote!(&#mutability *#support::after({ #effect }, #expr)));
        }
        alias
    }

    /// Rewrites the iterator of an unmarked `for`, and returns what is known of its variables.
    pub(super) fn items(&mut self, inner: &mut ExprForLoop) -> LoopVariables {
        let unrelated = self.unrelated_variables(&inner.expr, &inner.pat);
        let alias = self.bound(&mut inner.expr, |this, expr| {
            let outer = this.handed.len();
            let alias = this.hand_items(expr);
            let handed = this.handed.split_off(outer);
            let effect = this.before_handing(&handed);
            this.precede(expr, &effect);
            alias.map(|alias| AliasInfo { reference: None, ..alias })
        });
        LoopVariables { alias, unrelated }
    }

    /// The parts of `pattern` that get the items of a side of a `zip` which names nothing present.
    fn unrelated_variables(&self, items: &Expr, pattern: &Pat) -> Vec<Pat> {
        let names_present =
            |path: &TokenPath| self.names.mention(&path.place).is_some() || path.is_owners();
        if !field_paths(items.to_token_stream()).iter().any(names_present) {
            return vec![pattern.clone()];
        }
        let (Expr::MethodCall(call), Pat::Tuple(pair)) = (peeled(items), pattern) else {
            return Vec::new();
        };
        match (
            call.method.to_string().as_str(),
            &Vec::from_iter(&pair.elems)[..],
            call.args.first(),
        ) {
            ("zip", [left, right], Some(other)) => [(&*call.receiver, left), (other, right)]
                .into_iter()
                .flat_map(|(side, part)| self.unrelated_variables(side, part))
                .collect(),
            ("enumerate", [_, item], None) => self.unrelated_variables(&call.receiver, item),
            ("rev" | "skip" | "step_by" | "take", ..) => {
                self.unrelated_variables(&call.receiver, pattern)
            }
            _ => Vec::new(),
        }
    }

    fn hand_items(&mut self, expr: &mut Expr) -> Option<AliasInfo> {
        match expr {
            Expr::Array(_) => self.hand(expr, ""),
            Expr::MethodCall(call) if is_named(ITERATOR_CUTS, call) => {
                self.hand(expr, ITERATOR_CUTS)
            }
            Expr::MethodCall(call)
                if is_named(ADAPTORS, call) && self.names.mention(&call.receiver).is_none() =>
            {
                let own = self.hand_items(&mut call.receiver);
                let is_zip = call.method == "zip";
                call.args.iter_mut().fold(own, |alias, argument| match self.hand_items(argument) {
                    None if is_zip => alias.map(mixed),
                    other if alias.is_none() => other.map(mixed),
                    other => either(alias, other),
                })
            }
            _ => {
                let is_field = matches!(expr, Expr::Field(_));
                let is_unseen =
                    self.names.mention(expr).is_some_and(|it| is_field && !it.is_mapped);
                if self.names.mention(expr).is_none() {
                    return AliasInfo::borrowing(&self.used_result(expr, true));
                }
                let may_lead_on =
                    self.names.mention(expr).is_some_and(|it| it.may_lead_to_arrays());
                self.iterated(expr);
                if is_unseen {
                    let (support, span) = support(expr.span());
                    self.replace(expr, quote_spanned!(span=> #support::Escaping(#expr).get()));
                }
                may_lead_on.then(|| AliasInfo { is_item: true, ..AliasInfo::default() })
            }
        }
    }

    /// Rewrites an expression whose value is handed to a call or a variable. `cuts` lists the
    /// methods that only split an array, and so need no current values.
    pub(super) fn hand(&mut self, expr: &mut Expr, cuts: &str) -> Option<AliasInfo> {
        if let Some(mention) = self.names.mention(expr) {
            return self.hand_value(expr, mention);
        }
        if self.directed(expr) {
            return None;
        }
        let mut all = |parts: &mut dyn Iterator<Item = &mut Expr>| {
            let aliases: Vec<_> = parts.map(|part| self.hand(part, cuts)).collect();
            aliases
                .into_iter()
                .reduce(either)
                .flatten()
                .map(|it| AliasInfo { reference: None, ..it })
        };
        match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.hand(expr, cuts)
            }
            Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                let len = elems.len();
                let aliases: Vec<_> =
                    elems.iter_mut().filter_map(|it| self.hand(it, cuts)).collect();
                let is_array = aliases.len() == len && aliases.iter().all(|it| it.is_array);
                (!aliases.is_empty()).then_some(AliasInfo {
                    is_array,
                    reference: None,
                    ..AliasInfo::default()
                })
            }
            Expr::Array(array) => all(&mut array.elems.iter_mut()),
            Expr::Struct(_) => {
                let before = self.handed.len();
                self.arguments(expr);
                (self.handed.len() > before).then(AliasInfo::default)
            }
            Expr::Reference(_) => self.hand_borrow(expr, cuts),
            Expr::MethodCall(call) if is_named(VIEWS, call) || is_named(cuts, call) => {
                let mention = self.names.mention(&call.receiver);
                let is_borrow = match mention {
                    Some(_) => self.place(&mut call.receiver).is_some(),
                    None => !self.borrowing(&mut call.receiver).is_empty(),
                };
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
                self.handed.extend(mention.iter().map(|it| it.base.clone()));
                let is_owners = is_owners_array(call);
                let is_array = mention.as_ref().is_some_and(|it| it.is_array && !is_owners);
                (is_borrow || is_owners).then_some(AliasInfo {
                    is_array,
                    reference: None,
                    ..AliasInfo::default()
                })
            }
            // The result may borrow what the callee was handed.
            Expr::Call(_) | Expr::MethodCall(_) => {
                let before = self.carried.len();
                self.call(expr);
                AliasInfo::borrowing(&self.carried[before..])
            }
            Expr::Try(attempt) => self.hand(&mut attempt.expr, cuts).map(|_| AliasInfo::default()),
            Expr::Block(block) if block.label.is_none() => self.hand_block(&mut block.block, cuts),
            Expr::If(branch) => {
                let (mut one, mut other) = (None, None);
                self.branches(
                    branch,
                    |this, block| one = this.hand_block(block, cuts),
                    |this, rest| other = this.hand_in_branch(rest, cuts),
                );
                either(one, other)
            }
            Expr::Match(choice) => {
                let mut aliases = Vec::new();
                self.arms(choice, |this, body| aliases.push(this.hand_in_branch(body, cuts)));
                aliases.into_iter().reduce(either).flatten()
            }
            _ => {
                self.visit_expr_mut(expr);
                None
            }
        }
    }

    /// Like [`Self::hand`], for a branch that may not run, whose borrows therefore can't end a
    /// loan.
    fn hand_in_branch(&mut self, expr: &mut Expr, cuts: &str) -> Option<AliasInfo> {
        let outer = self.handed.len();
        let alias = self.hand(expr, cuts);
        self.handed.truncate(outer);
        alias
    }

    fn hand_block(&mut self, block: &mut Block, cuts: &str) -> Option<AliasInfo> {
        let (mut alias, last) = (None, block.stmts.len().wrapping_sub(1));
        self.scoped(|this| {
            for (position, statement) in block.stmts.iter_mut().enumerate() {
                match statement {
                    Stmt::Expr(tail, None) if position == last => {
                        alias = this.hand_in_branch(tail, cuts)
                    }
                    _ => this.visit_stmt_mut(statement),
                }
            }
        });
        alias
    }

    fn hand_value(&mut self, place: &mut Expr, mention: Mention) -> Option<AliasInfo> {
        let (_, span) = support(place.span());
        let is_deref = matches!(peeled(place), Expr::Unary(_));
        let row = mention.has_sequences.then(AliasInfo::default);
        if mention.is_indexed && !mention.is_mapped && mention.is_writable != Some(false) {
            // The element may be a `&mut`, which can't be reborrowed through a `&`.
            self.subscripts(place);
            let mut hoisted = Hoisted::default();
            hoisted.fix(place);
            self.copy(place);
            hoisted.before(place);
            return row;
        } else if mention.is_indexed || (is_deref && mention.is_array) {
            self.value(place);
            return row;
        }
        self.handed.push(mention.base.clone());
        let is_owned = mention.reference.is_none() && !self.is_in_header;
        let is_held = !mention.holds.is_empty() && !mention.is_behind_reference;
        if is_owned && (mention.is_mapped || is_held) {
            let (taken, lender) = (self.taken(place, &mention), self.lend(&mention));
            self.replace(place, quote_spanned!(span=> #taken.handed(#lender)));
        } else {
            self.field(place, &mention);
        }
        Some(AliasInfo {
            is_array: mention.is_array && !mention.is_mapped,
            reference: mention.reference,
            is_item: !mention.may_point_at_stale && !mention.is_mapped && mention.holds.is_empty(),
            is_shared_item: false,
        })
    }

    fn hand_borrow(&mut self, expr: &mut Expr, cuts: &str) -> Option<AliasInfo> {
        let Expr::Reference(borrow) = expr else { return None };
        let is_mutable = borrow.mutability.is_some();
        let Some(mention) = self.names.mention(&borrow.expr) else {
            let before = self.changes;
            // In `&f(a)[lo..hi]`, hand on the call's result, since slicing it reads no element.
            let array = match peeled_mut(&mut borrow.expr) {
                Expr::Index(section) if matches!(peeled(&section.index), Expr::Range(_)) => {
                    self.visit_expr_mut(&mut section.index);
                    &mut *section.expr
                }
                _ => &mut *borrow.expr,
            };
            let alias = self.hand(array, cuts).map(|_| AliasInfo::default());
            self.keep_deref_coercion(&mut borrow.expr, before);
            return alias;
        };
        self.subscripts(&mut borrow.expr);
        self.handed.push(mention.base.clone());
        let is_whole = !mention.is_indexed || mention.is_section;
        if !is_whole {
            let (support, span) = support(expr.span());
            let handed = match is_mutable.then(|| self.lend(&mention)) {
                Some(lender) => {
                    quote_spanned!(span=> &mut *#support::Lender::handed(#lender, #expr))
                }
                None => quote_spanned!(span=> &*#support::handed(#expr)),
            };
            self.replace(expr, handed);
        }
        let is_array = mention.is_section || (mention.is_array && !mention.is_indexed);
        Some(AliasInfo { is_array, reference: Some(is_mutable), ..AliasInfo::default() })
    }

    /// The runtime calls that must run before `borrowed` are handed to a call or a loop.
    pub(super) fn before_handing(&mut self, borrowed: &[Base]) -> TokenStream {
        let mut effect = self.take_back(borrowed);
        // A callee may have reallocated a mapped vector, which frees its mapped addresses.
        for Base { expr: place, .. } in self.names.whole_maps_in(borrowed) {
            if self.loops_in_region.is_some() {
                let ((support, span), name) = (support(place.span()), spelling(&place));
                self.changes += 1;
                effect
                    .extend(quote_spanned!(span=> #support::Whole(&#place).require_mapped(#name);));
            }
        }
        effect
    }

    /// The calls that end the loans of places which are about to be borrowed. The new borrow proves
    /// that the lent `&mut` is no longer in use.
    fn take_back(&mut self, borrowed: &[Base]) -> TokenStream {
        if self.known_loans.is_empty() {
            return TokenStream::new();
        }
        let inside =
            self.known_loans.iter().filter(|lent| borrowed.iter().any(|it| it.holds(lent)));
        // Skip plain variables, whose type rustc may not have inferred yet.
        let is_evident = |base: &&Base| {
            let mention = self.names.mention(&base.expr);
            base.depth() > 0
                || mention
                    .is_none_or(|it| it.is_behind_reference || it.is_array || !it.holds.is_empty())
        };
        let mut places: Vec<Base> = Vec::new();
        for base in borrowed.iter().filter(is_evident).chain(inside) {
            if !places.iter().any(|known| known.holds(base) && base.holds(known)) {
                places.push(base.clone());
            }
        }
        let take_back = |Base { expr: place, .. }: &Base| {
            let ((support, span), lender) = (support(place.span()), self.lender());
            self.changes += 1;
            let place = match peeled(place) {
                Expr::Field(_) => fields::aligned(place),
                _ => quote!(#place),
            };
            quote_spanned!(span=> if #support::Lender::has_loans(#lender) {
                #support::Whole((#place).__omp_shared()).take_back(#lender);
                #support::Whole(&#place).take_all_back(#lender);
            })
        };
        places.iter().map(take_back).collect()
    }
}
