//! Rewrites a method call as one link of a chain: what reaches it from its receiver, and what it
//! gives to its closures and to the next link.

use super::mention::{Base, Mention, Route};
use super::methods::*;
use super::names::AliasInfo;
use super::results::is_part;
use super::serving::{bare, has_raw, is_call};
use super::{HostCodeRewriter, support};
use crate::generated::hidden;
use crate::place::peeled;
use proc_macro2::Ident;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, parse_quote};

/// What becomes of a value's items. The default promises nothing.
#[derive(Clone, Copy, Default)]
pub struct Consumer {
    /// Whether they go only to tracked variables, so that the arrays behind them may stay stale.
    pub is_followed: bool,
    /// Whether the expression uses up the iterator, so that its type may be changed.
    pub is_spent: bool,
    /// Whether one item is returned, to be used in any way.
    pub is_selected: bool,
    /// Whether the value is that of a statement, and so is dropped unread.
    pub is_discarded: bool,
    /// Whether a pattern binds only parts of the value.
    pub is_taken_apart: bool,
}

impl Consumer {
    pub const LOOP: Self = Self {
        is_followed: true,
        is_spent: true,
        is_selected: false,
        is_discarded: false,
        is_taken_apart: false,
    };
    pub const READER: Self = Self { is_followed: false, ..Self::LOOP };

    /// The consumer of the receiver of `call`, if this one gets the call's result.
    pub fn before(self, call: &ExprMethodCall) -> Self {
        let is_any = |lists: &[&str]| is_any(lists, call);
        let is_followed = match is_any(&[ADAPTING, READING, LENDING]) {
            // No row can be served once it is in a tuple.
            true => self.is_followed && !(self.is_selected && is_any(&["enumerate zip"])),
            false => {
                (has_closure(call) && is_of_iterators(call)) || is_any(&[SELECTING, PICKING, VIEWS])
            }
        };
        let is_lazy = is_any(&[ADAPTING, OPENING, MAPPING, "scan"]);
        Self {
            is_followed,
            is_spent: is_any(&[ITERATING, COMPARING, "next nth is_sorted"])
                || (is_lazy && self.is_spent),
            is_selected: is_any(&[SELECTING, "find"]) || (is_any(&[ADAPTING]) && self.is_selected),
            ..Self::default()
        }
    }
}

/// What the result of `call`, whose receiver is a tracked place, may borrow.
fn borrowed_from(call: &ExprMethodCall, mention: &Mention) -> Option<Base> {
    let is_shared = is_any(&[READING, "get first last as_ref as_slice"], call);
    // A variable of another type may yield `&mut`s from `iter`, as a channel does.
    let is_mutable = !is_shared || !(mention.is_array || mention.base.depth() > 0);
    match () {
        _ if is_owners_array(call) => Some(mention.base.clone()),
        _ if is_named(NEUTRAL, call) || (mention.is_indexed && is_named(ON_NUMBERS, call)) => None,
        _ if is_of_iterators(call) && !may_borrow(call) => mention.value(),
        _ => mention.items(is_mutable),
    }
}

fn note_served(places: &mut [Base]) {
    places
        .iter_mut()
        .filter(|it| it.route == Route::Handed)
        .for_each(|it| it.route = Route::Served);
}

/// Updates how the result of `call` borrows a place that its receiver borrows.
fn pass_through(call: &ExprMethodCall, place: &mut Base) {
    if is_any(&[READING, LENDING], call) || is_picking(call) {
        place.is_cut = !is_any(&["iter iter_mut par_iter par_iter_mut", PICKING], call);
        if matches!(place.route, Route::Handed | Route::Served) {
            place.route = Route::Items;
        }
    } else if !is_of_iterators(call) || (place.route == Route::Served && is_named("flatten", call))
    {
        place.route = Route::Handed;
    }
}

impl HostCodeRewriter {
    /// Rewrites a method call. Returns the places that the receiver may borrow, beyond those handed
    /// to the call.
    pub(super) fn method_call(&mut self, expr: &mut Expr) -> Vec<Base> {
        let Expr::MethodCall(call) = expr else { return Vec::new() };
        let owners = self.owners_by_path(call);
        let consumer = std::mem::take(&mut self.consumer).before(call);
        let mention = self.names.mention(&call.receiver);
        let is_of_result = mention.is_none() && is_part(peeled(&call.receiver));
        let mut borrowed = match &mention {
            Some(mention) => {
                self.subscripts(&mut call.receiver);
                Vec::from_iter(borrowed_from(call, mention))
            }
            None => self.untracked_receiver(call, consumer),
        };
        // A field of a call's result isn't tracked as a place, so in `f().cells.get(i)` the element
        // that is returned is brought up to date instead. So is the iterator of a user's `iter`.
        let picks = (is_of_result && is_picking(call))
            || (mention.is_none() && has_raw(&borrowed) && is_named("iter iter_mut last", call));
        let picked = if picks { borrowed.clone() } else { Vec::new() };
        let before = self.handed.len();
        self.method_arguments(call, mention.as_ref(), consumer);
        let is_handed = self.handed.len() > before;
        let carried = self.carried.len();
        self.closures(call, mention.as_ref(), &borrowed, is_handed);
        if has_closure(call) && is_named(MAPPING, call) {
            borrowed.retain(|it| it.route == Route::Handed && call.method != "map");
            if call.method == "map" {
                note_served(&mut self.carried[carried..]);
            }
        }
        borrowed.iter_mut().for_each(|place| pass_through(call, place));
        if let Some(mention) = mention.filter(|_| !is_named(NEUTRAL, call)) {
            self.method_of_place(expr, mention, consumer.is_followed);
        }
        if !picked.is_empty() {
            self.serve(expr, &picked);
        }
        borrowed.extend(owners);
        borrowed
    }

    /// Handles `map(Mapped::device)` and its like. An array of the results borrows the place that is
    /// returned. For an iterator, the function becomes a closure, whose result is served.
    fn owners_by_path(&self, call: &mut ExprMethodCall) -> Option<Base> {
        if let Some(owners) = each_owner(call).and_then(|it| self.names.base(it)) {
            return Some(owners.handed_untyped());
        }
        let is_mapping = is_named(MAPPING, call);
        let function = call.args.last_mut().filter(|it| is_mapping && is_owners_path(it))?;
        let owner = hidden("owner");
        *function = parse_quote!(|#owner| #function(#owner));
        None
    }

    /// Rewrites the closures among a method's arguments. `is_handed` says that another argument may
    /// be a stale array.
    fn closures(
        &mut self,
        call: &mut ExprMethodCall,
        receiver: Option<&Mention>,
        borrowed: &[Base],
        is_handed: bool,
    ) {
        // A method of slices has served the elements. An unknown one may pass any array.
        let is_raw = match is_of_iterators(call) {
            true => borrowed.iter().any(|it| it.route == Route::Handed),
            false => !is_any(&[READING, LENDING, CHANGING, RESIZING], call),
        };
        let sources = receiver.and_then(|it| it.items(true)).into_iter().chain(borrowed.to_vec());
        let items = AliasInfo::borrowing(&Vec::from_iter(sources));
        let (has_state, is_iterator) = (is_named(FOLDING, call), is_of_iterators(call));
        let passed = |from_last| match is_raw || is_handed {
            true => Some(AliasInfo::default()),
            false if from_last > 0 && has_state => None,
            false if is_iterator => items,
            false => items.map(|it| AliasInfo { is_item: true, ..it }),
        };
        call.args.iter_mut().for_each(|argument| self.closure(argument, &passed, true));
    }

    /// Rewrites a receiver that is no tracked place, and returns the places that it may borrow.
    fn untracked_receiver(&mut self, call: &mut ExprMethodCall, consumer: Consumer) -> Vec<Base> {
        let reads = is_any(&[READING, READING_WHOLE, READING_IF_ARRAY], call);
        let writes = is_any(&[PICKING, REPLACING, CHANGING, LENDING], call);
        let is_std =
            reads || writes || is_any(&[NEUTRAL, RESIZING, OWNING, ON_NUMBERS, SELECTING], call);
        if is_owners_array(call) || (!is_std && self.names.owner(&call.receiver).is_some()) {
            // A `Mapped` or a `Resident`, or a struct that may own one.
            let mut borrowed = self.borrowing(&mut call.receiver);
            borrowed.extend(self.names.base(&call.receiver));
            return borrowed;
        } else if is_named("concat join", call)
            && let Expr::Array(parts) = &mut *call.receiver
        {
            self.array_elements(parts, |this, part| this.iterated(part, Consumer::default()));
            return Vec::new();
        } else if reads || writes {
            let moves_rows = is_any(&[REPLACING, CHANGING], call) && !is_named(SORTING, call);
            self.consumer = consumer;
            return self.used_receiver(call, writes, !consumer.is_followed && !moves_rows);
        }
        let is_result = is_call(&call.receiver);
        let is_value = is_result || matches!(peeled(&call.receiver), Expr::Reference(_));
        let is_read = !consumer.is_followed && !is_named(NEUTRAL, call);
        // These read the items of a user's iterator, wherever their result goes.
        let reads_items = is_named("copied cloned flatten", call)
            && self.may_be_users_iterator(&call.receiver) == Some(false);
        let is_spent = consumer.is_spent || reads_items;
        let consumer = Consumer { is_followed: !is_read, is_spent, ..consumer };
        let borrowed = self.source_of_items(&mut call.receiver, consumer);
        if borrowed.is_empty() || !is_value || self.is_in_header {
            return borrowed;
        }
        let ((support, span), receiver) = (support(call.method.span()), bare(&call.receiver));
        if is_named(RESIZING, call) {
            let resized = quote_spanned!(span=> #support::resized(#receiver));
            self.replace(&mut call.receiver, resized);
        } else if is_read {
            self.loans.extend_from_slice(&borrowed);
            self.probed(&mut call.receiver, "opened");
        } else if has_raw(&borrowed) && call.method == "into_iter" {
            self.serve(&mut call.receiver, &borrowed);
        } else if has_raw(&borrowed) && call.method == "map" {
            self.wrap(&mut call.receiver, "exchanged");
        }
        if call.method == "cloned" {
            let (receiver, method) =
                (bare(&call.receiver), if consumer.is_spent { "items" } else { "one" });
            let method = Ident::new(method, span);
            let checked = quote_spanned!(span=> #support::Cloned(#receiver).#method());
            self.replace(&mut call.receiver, checked);
        }
        borrowed
    }

    /// Rewrites what may be an iterator. If plain code may have made it, its items are served as
    /// they come. Returns the places that it may borrow.
    pub(super) fn source_of_items(&mut self, items: &mut Expr, consumer: Consumer) -> Vec<Base> {
        let is_users = self.may_be_users_iterator(items);
        self.consumer = consumer;
        let mut borrowed = self.borrowing(items);
        let is_unseen =
            is_users.is_some_and(|is_named_as_std| is_named_as_std || has_raw(&borrowed));
        if is_unseen && consumer.is_spent && !borrowed.is_empty() && !self.is_in_header {
            self.serve_items(items, consumer.is_followed);
            note_served(&mut borrowed);
        }
        borrowed
    }

    /// `None` if `items` is no call or one of std's adaptors, and true if it is named like a
    /// slice's method.
    pub(super) fn may_be_users_iterator(&self, items: &Expr) -> Option<bool> {
        let Expr::MethodCall(call) = peeled(items) else { return is_call(items).then_some(false) };
        let is_sequence = self.names.mention(&call.receiver).is_some_and(|it| it.is_sequence);
        match () {
            _ if is_named("iter iter_mut", call) => (!is_sequence).then_some(true),
            _ if is_named("into_iter unwrap expect flatten flat_map", call) => Some(false),
            _ if is_of_iterators(call) || may_borrow(call) => None,
            _ => Some(false),
        }
    }

    pub(super) fn serve_items(&mut self, items: &mut Expr, is_followed: bool) {
        let (support, span) = support(items.span());
        let iterator = bare(items);
        let served = quote_spanned!(span=>
            #support::Iterated(#iterator).classified().served(#is_followed)
        );
        self.replace(items, served);
    }

    fn method_arguments(
        &mut self,
        call: &mut ExprMethodCall,
        mention: Option<&Mention>,
        consumer: Consumer,
    ) {
        let is_lending = mention.is_some() && is_named(LENDING, call);
        // The arguments are evaluated after the receiver's loan has begun, and must not end it.
        let known_loans = is_lending.then(|| std::mem::take(&mut self.known_loans));
        for position in 0..call.args.len() {
            let argument = &call.args[position];
            if matches!(argument, Expr::Closure(_)) {
                continue;
            } else if is_named(SHARING_ARGUMENTS, call)
                && self.names.mention(argument).is_some_and(|it| it.reference == Some(true))
            {
                call.args[position] = parse_quote!(&*#argument);
            }
            match is_named(USING_ARGUMENTS, call) {
                true if is_named(ITERATING_ARGUMENTS, call) => {
                    let is_followed = consumer.is_followed && is_named(ADAPTING, call);
                    self.iterated(&mut call.args[position], Consumer { is_followed, ..consumer })
                }
                true if is_named(COMPARING, call) && is_call(&call.args[position]) => {
                    self.iterated(&mut call.args[position], Consumer::READER)
                }
                true if !self.is_named_later(&call.args, position) => {
                    self.served(&mut call.args[position])
                }
                _ if is_named(READING_STRIDED_ARGUMENTS, call) => {
                    self.strided_argument(&mut call.args, position)
                }
                _ => self.hand_argument(&mut call.args, position),
            }
        }
        self.known_loans.extend(known_loans.into_iter().flatten());
    }
}
