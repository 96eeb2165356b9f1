//! Rewrites borrows of places that may be present.
//!
//! A borrow that goes straight to a call or a variable copies nothing, since the callee, or each
//! use of the variable, has its own checks. Any other borrow may be used at any time, so its place
//! is brought up to date.

use super::chains::Consumer;
use super::mention::{Base, Mention};
use super::methods::*;
use super::names::AliasInfo;
use super::places::Hoisted;
use super::serving::{bare, has_raw, is_call};
use super::{HostCodeRewriter, fields, support};
use crate::place::{identifiers, is_place, peeled, peeled_mut, spelling};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprForLoop, Pat, parse_quote};

const ADAPTORS: &str = "enumerate rev skip step_by take zip";

/// What is known of the variables of a `for`.
pub struct LoopVariables {
    /// `Some` if they may borrow a present array.
    pub alias: Option<AliasInfo>,
    /// The parts of the pattern that can't. rustc may not have inferred their types yet.
    pub unrelated: Vec<Pat>,
    /// As in `TypeShape`.
    pub are_opaque: bool,
}

/// What is known of the variables of a `zip` of which only one side may be present.
fn mixed(side: AliasInfo) -> AliasInfo {
    AliasInfo { is_array: false, reference: None, is_shared_item: false, ..side }
}

fn either(one: Option<AliasInfo>, other: Option<AliasInfo>) -> Option<AliasInfo> {
    match (one, other) {
        (Some(one), Some(other)) => Some(AliasInfo {
            is_users: one.is_users && other.is_users,
            is_array: one.is_array && other.is_array,
            reference: one.reference.filter(|_| one.reference == other.reference),
            is_item: one.is_item && other.is_item,
            is_shared_item: one.is_shared_item && other.is_shared_item,
            is_served: one.is_served && other.is_served,
            is_chunk: one.is_chunk && other.is_chunk,
            is_typed: one.is_typed && other.is_typed,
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

fn is_view(expr: &Expr, cuts: &str) -> bool {
    matches!(peeled(expr), Expr::MethodCall(call) if is_named(VIEWS, call) || is_named(cuts, call))
}

impl HostCodeRewriter {
    pub(super) fn escaping_borrow(&mut self, expr: &mut Expr) {
        let Expr::Reference(borrow) = expr else { return };
        let before = self.changes;
        if !is_place(&borrow.expr) {
            self.served(&mut borrow.expr);
            return self.keep_coercion(&mut borrow.expr, before);
        }
        let Some(mention) = self.place(&mut borrow.expr) else { return };
        self.carried.extend(mention.items(borrow.mutability.is_some()));
        if !mention.is_typed && !mention.is_indexed {
            // No probe takes it, so it is left to the serving functions.
            self.loans.extend(borrow.mutability.map(|_| mention.base.clone()));
            return self.carried.push(mention.value().unwrap_or(mention.base));
        } else if borrow.mutability.is_some() {
            return self.lend_borrow(expr, &mention);
        }
        if mention.is_indexed && !mention.is_mapped {
            self.read(&mut borrow.expr);
        } else {
            self.read_whole(&mut borrow.expr, &Mention { reference: None, ..mention });
        }
    }

    /// Keeps the value of a call coercible if the call was wrapped after the change count was
    /// `changes`. The tuple stops rustc from requiring the coerced type of the wrapper's argument.
    pub(super) fn keep_coercion(&self, borrowed: &mut Expr, changes: usize) {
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
            false if mention.is_typed => {
                quote_spanned!(span=> #support::WholeMut(#expr).lend(#lender))
            }
            false => quote_spanned!(span=> #support::served(#expr, #lender)),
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
        let are_opaque = self.names.may_own_mapped(&inner.expr);
        let alias = self.bound(&mut inner.expr, |this, expr| {
            let outer = this.handed.len();
            let carried = this.carried.len();
            let alias = this.hand_items(expr, true);
            this.carried.truncate(carried);
            let handed = this.handed.split_off(outer);
            let effect = this.before_handing(&handed);
            this.precede(expr, &effect);
            alias.map(|alias| AliasInfo { reference: None, ..alias })
        });
        LoopVariables { alias, unrelated, are_opaque }
    }

    /// The parts of `pattern` that get the items of a side of a `zip` which names nothing present.
    fn unrelated_variables(&self, items: &Expr, pattern: &Pat) -> Vec<Pat> {
        if !self.names_tracked(items) {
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

    /// `is_iterable` says that `expr` surely implements `IntoIterator`.
    fn hand_items(&mut self, expr: &mut Expr, is_iterable: bool) -> Option<AliasInfo> {
        match expr {
            Expr::Array(_) => self.hand(expr, ""),
            Expr::MethodCall(call) if is_named(ITERATOR_CUTS, call) => {
                self.hand(expr, ITERATOR_CUTS)
            }
            Expr::MethodCall(call)
                if is_named(ADAPTORS, call) && self.names.mention(&call.receiver).is_none() =>
            {
                let is_zip = call.method == "zip";
                let is_iterator = is_zip || is_named("enumerate step_by", call);
                let own = self.hand_items(&mut call.receiver, is_iterator);
                if !is_zip {
                    call.args.iter_mut().for_each(|argument| self.scalar(argument));
                    return own;
                }
                call.args.iter_mut().fold(own, |alias, it| match self.hand_items(it, true) {
                    None => alias.map(mixed),
                    other if alias.is_none() => other.map(mixed),
                    other => either(alias, other),
                })
            }
            _ => {
                let (outer, mention) = (self.carried.len(), self.names.mention(expr));
                let is_typed_field = matches!(expr, Expr::Field(_))
                    && mention.as_ref().is_some_and(|it| it.is_typed && !it.is_mapped);
                // Whether plain code may have made the value, and whether it may have the user's
                // own `IntoIterator`.
                let (is_opaque, is_converted) = match (&mention, peeled(expr)) {
                    (Some(it), _) => {
                        (!it.is_typed && !it.is_array, !it.is_sequence && !it.is_array)
                    }
                    (None, Expr::MethodCall(call)) => {
                        let is_std = may_borrow(call)
                            || (is_of_iterators(call) && !is_named(SELECTING, call));
                        (!may_borrow(call), !is_std)
                    }
                    (None, Expr::Reference(borrow)) => {
                        let borrowed = self.names.mention(&borrow.expr);
                        (false, borrowed.is_none_or(|it| !it.is_sequence && !it.is_section))
                    }
                    (None, _) => (true, true),
                };
                self.iterated(
                    expr,
                    Consumer { is_spent: !(is_converted && is_iterable), ..Consumer::LOOP },
                );
                let (alias, (support, span)) =
                    (AliasInfo::borrowing(&self.carried[outer..]), support(expr.span()));
                if is_typed_field {
                    self.replace(expr, quote_spanned!(span=> #support::Escaping(#expr).get()));
                }
                if is_converted && is_iterable && alias.is_some_and(|it| !it.is_item || !is_opaque)
                {
                    let (lender, items) = (self.lender(), bare(expr));
                    self.replace(
                        expr,
                        quote_spanned!(span=> #support::Iterated(#items).items(#lender)),
                    );
                }
                // The elements of a slice are current by now, whatever they lead to.
                alias.map(|it| AliasInfo { is_item: it.is_item || !is_opaque, ..it })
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
        match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.hand(expr, cuts)
            }
            Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                let len = elems.len();
                let aliases: Vec<_> =
                    elems.iter_mut().filter_map(|it| self.hand(it, cuts)).collect();
                let all =
                    |is: fn(&AliasInfo) -> bool| aliases.len() == len && aliases.iter().all(is);
                let (is_array, is_typed) = (all(|it| it.is_array), all(|it| it.is_typed));
                (!aliases.is_empty())
                    .then_some(AliasInfo { is_array, ..AliasInfo::typed(is_typed) })
            }
            Expr::Array(array) => {
                let mut aliases = Vec::new();
                self.array_elements(array, |this, it| aliases.push(this.hand(it, cuts)));
                let alias = aliases.into_iter().reduce(either).flatten();
                alias.map(|it| AliasInfo { reference: None, ..it })
            }
            Expr::Struct(_) => {
                let before = (self.handed.len(), self.carried.len());
                self.arguments(expr);
                let handed = self.handed[before.0..].to_vec();
                if !handed.is_empty() && self.may_return_borrows(expr) {
                    self.note_handed(expr, (&handed, false), Consumer::default());
                }
                ((self.handed.len(), self.carried.len()) != before).then(|| AliasInfo::typed(true))
            }
            Expr::Reference(_) => self.hand_borrow(expr, cuts),
            Expr::MethodCall(call) if is_named(VIEWS, call) || is_named(cuts, call) => {
                let mention = self.names.mention(&call.receiver);
                let borrowed = match mention {
                    Some(_) => Vec::from_iter(self.place(&mut call.receiver).map(|it| it.base)),
                    None => self.borrowing(&mut call.receiver),
                };
                call.args.iter_mut().for_each(|argument| self.scalar(argument));
                self.handed.extend(mention.iter().map(|it| it.base.clone()));
                let is_owners = is_owners_array(call);
                let is_array = mention.as_ref().is_some_and(|it| it.is_array && !is_owners);
                let is_typed = is_owners || mention.is_some_and(|it| it.is_typed);
                let is_borrow = !borrowed.is_empty() || is_owners;
                self.carried.extend(borrowed);
                self.carried.extend(self.names.base(&call.receiver).filter(|_| is_owners));
                is_borrow.then_some(AliasInfo { is_array, ..AliasInfo::typed(is_typed) })
            }
            // The result may borrow what the callee was handed.
            Expr::Call(_) | Expr::MethodCall(_) | Expr::Try(_) => {
                let (before, is_call) = (self.carried.len(), is_call(expr));
                match expr {
                    Expr::Try(attempt) => {
                        let handed = self.handed.len();
                        self.hand(&mut attempt.expr, cuts);
                        self.carried.extend_from_slice(&self.handed[handed..]);
                    }
                    _ => self.call(expr),
                }
                if is_call && has_raw(&self.carried[before..]) && !self.is_in_header {
                    self.wrap(expr, "element");
                }
                AliasInfo::borrowing(&self.carried[before..])
            }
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
                let (before, is_part) = (self.carried.len(), is_place(expr));
                if is_part {
                    self.part_of_result(expr)
                } else {
                    self.served(expr)
                }
                if is_part && has_raw(&self.carried[before..]) && !self.is_in_header {
                    self.wrap(expr, "element");
                }
                AliasInfo::borrowing(&self.carried[before..])
            }
        }
    }

    /// Like [`Self::hand`], for a branch that may not run, whose borrows therefore can't end a
    /// loan.
    fn hand_in_branch(&mut self, expr: &mut Expr, cuts: &str) -> Option<AliasInfo> {
        let outer = self.handed.len();
        let alias = self.hand(expr, cuts);
        let handed = self.handed.split_off(outer);
        self.carried.extend(handed);
        alias
    }

    fn hand_block(&mut self, block: &mut Block, cuts: &str) -> Option<AliasInfo> {
        let mut alias = None;
        self.block(block, |this, tail| alias = this.hand_in_branch(tail, cuts));
        alias
    }

    fn hand_value(&mut self, place: &mut Expr, mention: Mention) -> Option<AliasInfo> {
        let (_, span) = support(place.span());
        let is_deref = matches!(peeled(place), Expr::Unary(_));
        let row = mention.may_lead_to_arrays().then(|| AliasInfo::typed(mention.is_typed));
        if mention.is_indexed && !mention.is_mapped && mention.is_writable != Some(false) {
            // The element may be a `&mut`, which can't be reborrowed through a `&`.
            self.subscripts(place);
            let mut hoisted = Hoisted::default();
            hoisted.fix(place);
            self.copy(place);
            hoisted.before(place);
            self.carried.extend(row.map(|_| mention.base));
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
            let is_part = mention.base.depth() > 0 && mention.may_point_at_stale;
            self.field(place, &mention);
            if is_part && !self.is_in_header {
                self.wrap(place, "element");
            }
        }
        Some(AliasInfo {
            is_array: mention.is_array && !mention.is_mapped,
            reference: mention.reference,
            is_item: !mention.may_point_at_stale && !mention.is_mapped && mention.holds.is_empty(),
            is_chunk: self.names.alias_of(&mention.root).is_some_and(|it| it.is_chunk),
            ..AliasInfo::typed(mention.is_typed)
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
                    self.scalar(&mut section.index);
                    &mut *section.expr
                }
                _ => &mut *borrow.expr,
            };
            let alias = match is_place(array) || (is_call(array) && !is_view(array, cuts)) {
                true => {
                    let borrowed = self.borrowing(array);
                    self.carried.extend_from_slice(&borrowed);
                    AliasInfo::borrowing(&borrowed)
                }
                false => self.hand(array, cuts),
            };
            let alias = alias.map(|_| AliasInfo::default());
            self.keep_coercion(&mut borrow.expr, before);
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
        Some(AliasInfo {
            is_array,
            reference: Some(is_mutable),
            ..AliasInfo::typed(mention.is_typed)
        })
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
        // The loan of a macro that is a place must last while the rest of its statement runs.
        if self.known_loans.is_empty() || !self.place_macros.is_empty() {
            return TokenStream::new();
        }
        let inside =
            self.known_loans.iter().filter(|lent| borrowed.iter().any(|it| it.holds(lent)));
        // Skip the places whose type rustc may not have inferred yet.
        let is_evident = |base: &&Base| {
            let mention = self.names.mention(&base.expr);
            mention.is_none_or(|it| {
                let is_borrow = it.is_behind_reference || it.is_array || !it.holds.is_empty();
                // A closure would capture the variable itself, where it had only reborrowed it.
                let is_captured = self.names.is_captured(&it.root) && !it.is_mapped;
                let is_variable = is_borrow && (it.is_behind_reference || !is_captured);
                it.is_typed && (base.depth() > 0 || is_variable)
            })
        };
        let mut places: Vec<Base> = Vec::new();
        for base in borrowed.iter().chain(inside).filter(is_evident) {
            let is_claimed = self.claimed.iter().any(|it| it.holds(base) || base.holds(it));
            if !is_claimed
                && !self.names.may_lie_in_item(base)
                && !self.known_loans.iter().any(|lent| self.names.may_come_from(base, lent))
                && !places.iter().any(|known| known.holds(base) && base.holds(known))
            {
                places.push(base.clone());
            }
        }
        let take_back = |Base { expr: place, .. }: &Base| {
            let ((support, span), lender) = (support(place.span()), self.lender());
            self.changes += 1;
            let place = match peeled(place) {
                Expr::Field(_) => fields::aligned(place),
                _ if self.names.mention(place).is_some_and(|it| it.reference.is_some()) => {
                    quote_spanned!(span=> (*#place))
                }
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
