//! Borrows of a place.
//!
//! One that goes straight to a call or a variable moves nothing: the callee or the variable's uses
//! see to that. One that goes anywhere else may be used at any time, so it is brought up to date.

use super::methods::{CUTS, ITERATOR_CUTS, VIEWS, is_named};
use super::names::{Alias, Base, Mention};
use super::places::Hoisted;
use super::{Rewriter, fields, support};
use crate::place::{peeled, spelling};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, Stmt};

const ADAPTORS: &str = "enumerate rev skip step_by take zip";

fn either(one: Option<Alias>, other: Option<Alias>) -> Option<Alias> {
    match (one, other) {
        (Some(one), Some(other)) => Some(Alias {
            is_array: one.is_array && other.is_array,
            reference: one.reference.filter(|_| one.reference == other.reference),
        }),
        _ => one.or(other).map(|alias| Alias { reference: None, ..alias }),
    }
}

impl Rewriter {
    pub(super) fn escaping_borrow(&mut self, expr: &mut Expr) {
        let Expr::Reference(borrow) = expr else { return };
        let Some(mention) = self.place(&mut borrow.expr) else { return };
        if borrow.mutability.is_some() {
            return self.lend_borrow(expr, &mention);
        }
        if mention.is_indexed && !mention.is_mapped {
            self.read(&mut borrow.expr);
        } else {
            self.read_whole(&mut borrow.expr, &Mention { reference: None, ..mention });
        }
    }

    /// Lends what a `&mut` points to.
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

    /// The value of a `let`. Gives what the variables are, if they may borrow a present array.
    pub(super) fn alias(&mut self, expr: &mut Expr) -> Option<Alias> {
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

    /// What a host `for` runs over. Gives what its variables are, as `alias` does.
    pub(super) fn items(&mut self, expr: &mut Expr) -> Option<Alias> {
        let outer = self.handed.len();
        let alias = self.hand_items(expr);
        let handed = self.handed.split_off(outer);
        let effect = self.before_handing(&handed);
        self.precede(expr, &effect);
        alias.map(|alias| Alias { reference: None, ..alias })
    }

    fn hand_items(&mut self, expr: &mut Expr) -> Option<Alias> {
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
                    None if is_zip => alias.map(|_| Alias::default()),
                    other if alias.is_none() => other.map(|_| Alias::default()),
                    other => either(alias, other),
                })
            }
            _ => {
                let is_field = matches!(expr, Expr::Field(_));
                let is_unseen =
                    self.names.mention(expr).is_some_and(|it| is_field && !it.is_mapped);
                if self.names.mention(expr).is_none() {
                    return (!self.used_result(expr, true).is_empty()).then(Alias::default);
                }
                let has_sequences = self.names.mention(expr).is_some_and(|it| it.has_sequences);
                self.iterated(expr);
                if is_unseen {
                    let (support, span) = support(expr.span());
                    self.replace(expr, quote_spanned!(span=> #support::Escaping(#expr).get()));
                }
                has_sequences.then(Alias::default)
            }
        }
    }

    /// An expression whose value is handed on. `cuts` are the methods that only cut it in pieces.
    pub(super) fn hand(&mut self, expr: &mut Expr, cuts: &str) -> Option<Alias> {
        if let Some(mention) = self.names.mention(expr) {
            return self.hand_value(expr, mention);
        }
        if self.directed(expr) {
            return None;
        }
        let mut all = |parts: &mut dyn Iterator<Item = &mut Expr>| {
            let aliases: Vec<_> = parts.map(|part| self.hand(part, cuts)).collect();
            aliases.into_iter().reduce(either).flatten().map(|it| Alias { reference: None, ..it })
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
                (!aliases.is_empty()).then_some(Alias { is_array, reference: None })
            }
            Expr::Array(array) => all(&mut array.elems.iter_mut()),
            Expr::Struct(_) => {
                let before = self.handed.len();
                self.arguments(expr);
                (self.handed.len() > before).then(Alias::default)
            }
            Expr::Reference(_) => self.hand_borrow(expr, cuts),
            Expr::MethodCall(call) if is_named(VIEWS, call) || is_named(cuts, call) => {
                let mention = self.place(&mut call.receiver);
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
                self.handed.extend(mention.iter().map(|it| it.base.clone()));
                let is_owners = is_named("device device_mut", call);
                let is_array = mention.as_ref().is_some_and(|it| it.is_array && !is_owners);
                (mention.is_some() || is_owners).then_some(Alias { is_array, reference: None })
            }
            // The result may borrow what the callee was handed.
            Expr::Call(_) | Expr::MethodCall(_) => {
                let before = self.carried.len();
                self.call(expr);
                (self.carried.len() > before).then(Alias::default)
            }
            Expr::Try(attempt) => self.hand(&mut attempt.expr, cuts).map(|_| Alias::default()),
            Expr::Block(block) if block.label.is_none() => self.hand_block(&mut block.block, cuts),
            Expr::If(branch) => {
                let (mut one, mut other) = (None, None);
                self.branches(
                    branch,
                    |this, block| one = this.hand_block(block, cuts),
                    |this, rest| other = this.hand_apart(rest, cuts),
                );
                either(one, other)
            }
            Expr::Match(choice) => {
                let mut aliases = Vec::new();
                self.arms(choice, |this, body| aliases.push(this.hand_apart(body, cuts)));
                aliases.into_iter().reduce(either).flatten()
            }
            _ => {
                self.visit_expr_mut(expr);
                None
            }
        }
    }

    /// For a part that may not run, so that its borrows show nothing about the time before it.
    fn hand_apart(&mut self, expr: &mut Expr, cuts: &str) -> Option<Alias> {
        let outer = self.handed.len();
        let alias = self.hand(expr, cuts);
        self.handed.truncate(outer);
        alias
    }

    fn hand_block(&mut self, block: &mut Block, cuts: &str) -> Option<Alias> {
        let (mut alias, last) = (None, block.stmts.len().wrapping_sub(1));
        self.scoped(|this| {
            for (position, statement) in block.stmts.iter_mut().enumerate() {
                match statement {
                    Stmt::Expr(tail, None) if position == last => {
                        alias = this.hand_apart(tail, cuts)
                    }
                    _ => this.visit_stmt_mut(statement),
                }
            }
        });
        alias
    }

    fn hand_value(&mut self, place: &mut Expr, mention: Mention) -> Option<Alias> {
        let (_, span) = support(place.span());
        let is_deref = matches!(peeled(place), Expr::Unary(_));
        if mention.is_indexed && !mention.is_mapped && mention.is_writable != Some(false) {
            // The element may be a `&mut`, which can't be reborrowed through a `&`.
            self.subscripts(place);
            let mut hoisted = Hoisted::default();
            hoisted.fix(place);
            self.copy(place);
            hoisted.before(place);
            return None;
        } else if mention.is_indexed || (is_deref && mention.is_array) {
            self.value(place);
            return None;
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
        Some(Alias {
            is_array: mention.is_array && !mention.is_mapped,
            reference: mention.reference,
        })
    }

    fn hand_borrow(&mut self, expr: &mut Expr, cuts: &str) -> Option<Alias> {
        let Expr::Reference(borrow) = expr else { return None };
        let is_mutable = borrow.mutability.is_some();
        let Some(mention) = self.names.mention(&borrow.expr) else {
            return self.hand(&mut borrow.expr, cuts).map(|_| Alias::default());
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
        Some(Alias { is_array, reference: Some(is_mutable) })
    }

    /// What must come before places are handed to a call or a loop.
    pub(super) fn before_handing(&mut self, borrowed: &[Base]) -> TokenStream {
        let mut effect = self.take_back(borrowed);
        // Code that can't be seen may have given one new storage, whose old addresses are then free.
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

    /// Ends the loans of places that are about to be borrowed, which shows that those are over.
    fn take_back(&mut self, borrowed: &[Base]) -> TokenStream {
        if self.known_loans.is_empty() {
            return TokenStream::new();
        }
        let inside =
            self.known_loans.iter().filter(|lent| borrowed.iter().any(|it| it.holds(lent)));
        // rustc may not know the type of any other variable yet.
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
