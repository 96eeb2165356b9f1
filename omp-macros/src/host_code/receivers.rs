//! Rewrites method calls.
//!
//! The methods that `methods` lists use the elements on the host, as does any other method of a
//! slice or a vector. A method of any other type is handed its receiver.

use super::mention::{Base, Mention, Route};
use super::methods::*;
use super::names::AliasInfo;
use super::operands::without_stale_fields;
use super::places::{Hoisted, names};
use super::results::{elements, is_part};
use super::serving::{has_raw, is_call};
use super::subscripts::type_probe;
use super::{HostCodeRewriter, fields, support};
use crate::generated::{hidden, runtime};
use crate::place::{FieldPath, identifiers, peeled};
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprMethodCall, parse_quote};

/// Whether `call` has a string literal for an argument. Such a `get` is not an array's, and its
/// result's type may be known only from its later use.
fn has_key(call: &ExprMethodCall) -> bool {
    call.args.iter().any(|it| matches!(it, Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. })))
}

/// Whether evaluating `arguments` may leave the function or a loop, so that the call never happens.
fn may_leave(arguments: &impl ToTokens) -> bool {
    let (tokens, is_exit) = (arguments.to_token_stream(), |it: &Ident| {
        lists("return break continue await", &it.to_string())
    });
    tokens.to_string().contains(['?', '!']) || identifiers(tokens).iter().any(is_exit)
}

/// What the result of `call`, whose receiver is a tracked place, may borrow.
fn borrowed_from(call: &ExprMethodCall, mention: &Mention, is_of_iterators: bool) -> Option<Base> {
    let is_shared = is_named(READING, call) || is_named("get first last as_ref as_slice", call);
    // A variable of another type may yield `&mut`s from `iter`, as a channel does.
    let is_mutable = !is_shared || !(mention.is_array || mention.base.depth() > 0);
    match () {
        _ if is_owners_array(call) => Some(mention.base.clone()),
        _ if is_named(NEUTRAL, call) || (mention.is_indexed && is_named(ON_NUMBERS, call)) => None,
        _ if is_of_iterators && !may_borrow(call) => mention.value(),
        _ => mention.items(is_mutable),
    }
}

impl HostCodeRewriter {
    /// Rewrites a method call. Returns the places that the receiver may borrow, beyond those handed
    /// to the call.
    pub(super) fn method_call(&mut self, expr: &mut Expr) -> Vec<Base> {
        let Expr::MethodCall(call) = expr else { return Vec::new() };
        let is_followed = std::mem::take(&mut self.is_followed);
        let mention = self.names.mention(&call.receiver);
        let is_any = |lists: &[&str]| lists.iter().any(|list| is_named(list, call));
        let has_closure = call.args.iter().any(|it| matches!(it, Expr::Closure(_)));
        let is_of_slices = is_any(&[READING, LENDING, PICKING]);
        let is_of_iterators = is_any(&[ITERATING, KEEPING_ITEMS, ADAPTING, SELECTING, OPENING])
            || (has_closure && is_any(&[SPENDING, FOLDING, MAPPING]));
        let is_mapping = has_closure && is_any(&[MAPPING]);
        // Whether the receiver's items go only to tracked variables.
        let is_followed = match is_any(&[ADAPTING]) || (is_of_slices && !is_any(&[PICKING])) {
            true => is_followed,
            false => (has_closure && is_of_iterators) || is_any(&[SELECTING, PICKING, VIEWS]),
        };
        let is_of_result = mention.is_none() && is_part(peeled(&call.receiver));
        let mut borrowed = match &mention {
            Some(mention) => {
                self.subscripts(&mut call.receiver);
                Vec::from_iter(borrowed_from(call, mention, is_of_iterators))
            }
            None => self.untracked_receiver(call, is_followed),
        };
        // A field of a call's result isn't tracked as a place, so in `f().cells.get(i)` the element
        // that is returned is brought up to date instead. So is the iterator of a user's `iter`.
        let picks = (is_of_result && is_named(PICKING, call) && !has_key(call))
            || (mention.is_none() && has_raw(&borrowed) && is_named("iter iter_mut", call));
        let picked = if picks { borrowed.clone() } else { Vec::new() };
        let before = self.handed.len();
        self.method_arguments(call, mention.as_ref(), is_followed);
        let is_known =
            is_of_iterators || is_of_slices || is_named(CHANGING, call) || is_named(RESIZING, call);
        // A method of slices has served the elements. Any other may pass any array to a closure.
        let is_raw =
            !is_known || self.handed.len() > before || (has_raw(&borrowed) && is_of_iterators);
        let items =
            mention.as_ref().and_then(|it| it.items(true)).into_iter().chain(borrowed.clone());
        let items = AliasInfo::borrowing(&Vec::from_iter(items))
            .map(|it| AliasInfo { is_item: true, ..it });
        let has_state = is_named(FOLDING, call);
        let passed = |from_last| match is_raw {
            true => Some(AliasInfo::default()),
            false => items.filter(|_| from_last == 0 || !has_state),
        };
        call.args.iter_mut().for_each(|argument| self.closure(argument, &passed, true));
        if is_mapping {
            borrowed.retain(|it| it.route == Route::Handed);
        }
        for place in &mut borrowed {
            if is_of_slices && !is_of_iterators || is_named("iter iter_mut", call) {
                place.is_cut = !is_named("iter iter_mut par_iter par_iter_mut", call)
                    && !is_named(PICKING, call);
                if place.route == Route::Handed && !is_owners_array(call) {
                    place.route = Route::Items;
                }
            } else if !is_of_iterators {
                place.route = Route::Handed;
            }
        }
        if let Some(mention) = mention.filter(|_| !is_named(NEUTRAL, call)) {
            self.method_of_place(expr, mention, is_followed);
        }
        if !picked.is_empty() {
            self.serve(expr, &picked);
        }
        borrowed
    }

    /// Rewrites a receiver that is no tracked place, and returns the places that it may borrow.
    fn untracked_receiver(&mut self, call: &mut ExprMethodCall, is_followed: bool) -> Vec<Base> {
        let is_any = |lists: &[&str]| lists.iter().any(|list| is_named(list, call));
        let reads = is_any(&[READING, READING_WHOLE, READING_IF_ARRAY]);
        let writes = is_any(&[PICKING, REPLACING, CHANGING, LENDING]);
        let reads_rows = !is_followed && (!is_any(&[REPLACING, CHANGING]) || is_any(&[SORTING]));
        let is_std = reads || writes || is_any(&[NEUTRAL, RESIZING, OWNING, ON_NUMBERS, SELECTING]);
        let is_read = !is_followed && !is_any(&[NEUTRAL]);
        let (is_result, is_resizing) = (is_call(&call.receiver), is_any(&[RESIZING]));
        if is_owners_array(call) || (!is_std && self.names.shape_of(&call.receiver).is_opaque) {
            // A `Mapped` or a `Resident`, or a struct that may own one.
            let mut borrowed = self.borrowing(&mut call.receiver);
            borrowed.extend(self.names.base(&call.receiver));
            return borrowed;
        } else if is_named("concat join", call)
            && let Expr::Array(parts) = &mut *call.receiver
        {
            self.array_elements(parts, |this, part| this.iterated(part, false));
            return Vec::new();
        } else if reads || writes {
            // These have namesakes on iterators, which may be what `is_followed` is about.
            self.is_followed = is_followed;
            return self.used_receiver(call, writes, reads_rows);
        }
        self.is_followed = !is_read;
        let borrowed = self.borrowing(&mut call.receiver);
        if !has_raw(&borrowed) || self.is_in_header {
            return borrowed;
        } else if is_resizing && is_result {
            let ((support, span), receiver) = (support(call.method.span()), &call.receiver);
            let resized = quote_spanned!(span=> #support::resized(#receiver));
            self.replace(&mut call.receiver, resized);
        } else if is_result && is_read {
            self.loans.extend_from_slice(&borrowed);
            self.wrap(&mut call.receiver, "served");
        } else if is_result && call.method == "into_iter" {
            self.serve(&mut call.receiver, &borrowed);
        }
        borrowed
    }

    fn method_arguments(
        &mut self,
        call: &mut ExprMethodCall,
        mention: Option<&Mention>,
        is_followed: bool,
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
                    let is_followed = is_followed && is_named(ADAPTING, call);
                    self.iterated(&mut call.args[position], is_followed)
                }
                true => self.served(&mut call.args[position]),
                false => self.hand_argument(&mut call.args, position),
            }
        }
        self.known_loans.extend(known_loans.into_iter().flatten());
    }

    fn method_of_place(&mut self, expr: &mut Expr, mention: Mention, is_followed: bool) {
        let Expr::MethodCall(call) = expr else { return };
        let is_element = mention.is_indexed && !mention.is_section;
        let (support, span) = support(call.method.span());
        let (receiver, is_evident) = (&call.receiver, mention.is_array || mention.is_section);
        let may_be_iterator = !is_evident && !mention.is_mapped && !mention.is_behind_reference;
        let reads_whole = is_named(READING_WHOLE, call)
            || (is_named(COMPARING, call) && (mention.is_indexed || !may_be_iterator));
        if is_element
            && is_named(ON_NUMBERS, call)
            && !(is_named(CHANGING, call) && mention.is_writable != Some(false))
        {
            self.read(&mut call.receiver);
        } else if is_named(READING, call)
            || (is_evident && !is_element && is_named(READING_IF_ARRAY, call))
            || (mention.is_mapped && !mention.is_indexed && is_named(READING_IF_MAPPED, call))
        {
            let borrow = match mention.reference {
                Some(_) => quote_spanned!(span=> &*#receiver),
                None => quote_spanned!(span=> (#receiver).__omp_shared()),
            };
            let mut elements = elements(&borrow, !is_followed && mention.may_lead_to_arrays());
            if is_named("to_vec contains", call) && mention.may_lead_to_arrays() {
                elements = quote_spanned!(span=> #support::Enclosing::new(#elements).checked());
            }
            if mention.is_sequence && !mention.is_indexed {
                self.replace(&mut call.receiver, elements);
            } else if call.method == "iter" {
                // This `iter` may be the user's. If it returns a slice's iterator, the runtime
                // redirects that to current values.
                self.replace(&mut call.receiver, elements);
                self.serve(expr, &[]);
            } else {
                let checked = quote_spanned!(span=> #support::Wrapper(#elements).checked());
                self.replace(&mut call.receiver, checked);
            }
        } else if reads_whole {
            self.read_whole_receiver(call, &mention);
        } else if is_named(PICKING, call) && !has_key(call) {
            let is_mutable = call.method.to_string().ends_with("_mut");
            let lender = if is_mutable { self.lend(&mention) } else { self.lender() };
            self.replace(expr, quote_spanned!(span=> #support::Item(#expr).get(#lender)));
        } else if !self.changing_call(expr, &mention, is_followed) {
            self.other_call(expr, mention, is_followed);
        }
    }

    /// Rewrites the receiver of a method that reads all of it, whatever its type.
    fn read_whole_receiver(&mut self, call: &mut ExprMethodCall, mention: &Mention) {
        let (support, span) = support(call.method.span());
        if mention.is_indexed && !mention.is_mapped {
            self.read(&mut call.receiver);
        }
        if !mention.is_indexed || mention.is_mapped || mention.may_lead_to_arrays() {
            self.read_whole(&mut call.receiver, mention);
        }
        let mut receiver = call.receiver.to_token_stream();
        if mention.is_mapped && !mention.is_sequence && mention.reference.is_none() {
            receiver = quote_spanned!(span=> (*#support::Wrapper(&#receiver).checked()));
        }
        // `as_ref` reads nothing, and its result is tracked.
        if mention.may_lead_to_arrays() && call.method != "as_ref" {
            receiver = quote_spanned!(span=> (*#support::inspected_variable(&#receiver)));
            receiver = without_stale_fields(&receiver, if mention.is_typed { 2 } else { 1 });
        }
        self.replace(&mut call.receiver, receiver);
    }

    /// Rewrites `expr` if it calls a method that changes an array. Returns whether it does.
    fn changing_call(&mut self, expr: &mut Expr, mention: &Mention, is_followed: bool) -> bool {
        let Expr::MethodCall(call) = expr else { return false };
        let is_mutable = takes_mutable(call, mention);
        let is_resizing = is_named(RESIZING, call) && (!mention.is_indexed || mention.is_mapped);
        let is_changing = is_named(REPLACING, call) || is_named(CHANGING, call);
        if !is_mutable || !(is_changing || is_resizing || is_named(LENDING, call)) {
            return false;
        }
        let reads_rows = mention.may_lead_to_arrays()
            && (is_named(SORTING, call) || (is_named(LENDING, call) && !is_followed));
        if mention.is_container && !mention.is_indexed && is_named(GROWING, call) {
            return true;
        }
        let mut hoisted = Hoisted::default();
        hoisted.fix(&mut call.receiver);
        let is_swap = call.method == "swap" && call.args.len() == 2;
        // Plain variables aren't hoisted, since one may be a `&mut` that must not be moved.
        if is_swap && call.args.iter().any(|it| FieldPath::of(it).is_none()) {
            call.args.iter_mut().for_each(|position| hoisted.take(position));
        }
        let ((support, span), receiver) = (support(call.method.span()), &call.receiver);
        let whole = quote_spanned!(span=> #support::WholeMut((#receiver).__omp_mutable()));
        let is_brief = is_swap || is_resizing || is_changing;
        let (for_call, is_iterator) = (hidden("for_call"), call.method == "iter_mut");
        let (replacing, mut kept) = (hidden("replacing"), vec![for_call.clone()]);
        let lender = if is_brief { quote!(&#for_call) } else { self.lend(mention) };
        let mut effect = if is_swap {
            let positions = call.args.iter();
            quote_spanned!(span=> #whole.swap(#(&#positions),*);)
        } else if is_resizing {
            quote_spanned!(span=> #whole.resize();)
        } else if is_named(REPLACING, call)
            && !names(&call.args, &mention.root)
            && !may_leave(&call.args)
        {
            let (method, runtime) = (&call.method, runtime(span));
            let result = type_probe(&quote!({
                use #runtime::SliceMethods as _;
                &#support::Whole((#receiver).__omp_shared()).sequence().#method(loop {})
            }));
            kept.push(replacing.clone());
            quote_spanned!(span=> let #replacing = #whole.replacing(#result.found_slice_method(), #lender);)
        } else {
            quote_spanned!(span=> #whole.lend(#lender);)
        };
        if reads_rows {
            effect.extend(quote_spanned!(span=> #support::lent_inside(#whole.0, #lender);));
        }
        let may_be_wrapper = !mention.is_sequence || mention.is_indexed;
        if may_be_wrapper {
            effect.extend(quote_spanned!(span=> #whole.wrapper().lend(#lender);));
        }
        if is_brief && (may_be_wrapper || reads_rows || !(is_swap || is_resizing)) {
            effect = quote_spanned!(span=> let #for_call = #support::Lender::new(); #effect (#(#kept,)*));
        }
        self.precede(expr, &effect);
        if may_be_wrapper && is_iterator {
            self.serve(expr, &[]);
        }
        hoisted.before(expr);
        true
    }

    /// Rewrites a call of a method that is not known to read or to change an array.
    fn other_call(&mut self, expr: &mut Expr, mention: Mention, is_followed: bool) {
        let Expr::MethodCall(call) = expr else { return };
        let is_variable = matches!(peeled(&call.receiver), Expr::Path(_));
        let is_array = mention.is_array && mention.is_typed && !mention.is_indexed;
        let is_consumed =
            (is_array && is_named(CONSUMING, call)) || (is_variable && is_named("into_iter", call));
        if is_consumed {
            let outer = self.carried.len();
            self.value(&mut call.receiver);
            self.carried.truncate(outer);
            if !is_array {
                // Reborrows a `&mut`, as the call would.
                let receiver = &call.receiver;
                *call.receiver = parse_quote!((#receiver).__omp_value());
            }
            return self.wrap(&mut call.receiver, if is_followed { "iterable" } else { "served" });
        } else if mention.is_section && is_named(CONSUMING, call) {
            return self.read(&mut call.receiver);
        } else if !mention.is_indexed {
            return self.call_on_whole(expr, mention);
        } else if mention.is_writable == Some(false) {
            return self.read(&mut call.receiver);
        } else if mention.is_section {
            self.handed.push(mention.base.clone());
        }
        self.call_on_element(expr, &mention);
    }

    /// Has the runtime check a call of an unknown method, once it returns. `begin` starts the
    /// check.
    pub(super) fn watch_call(&mut self, expr: &mut Expr, begin: &TokenStream) {
        let Expr::MethodCall(call) = expr else { return };
        let (support, span) = support(call.method.span());
        let begin =
            match identifiers(call.args.to_token_stream()).iter().any(|it| it == "host_code") {
                true => quote_spanned!(span=> #support::with_arguments(#begin)),
                false => begin.clone(),
            };
        self.replace(expr, quote_spanned!(span=> #support::called(#begin, #expr)));
    }

    fn call_on_whole(&mut self, expr: &mut Expr, mention: Mention) {
        let Expr::MethodCall(call) = expr else { return };
        let ((support, span), receiver) = (support(call.method.span()), &call.receiver);
        let is_path = matches!(peeled(receiver), Expr::Path(_));
        let keeps_items = is_named(KEEPING_ITEMS, call) || is_named(ADAPTING, call);
        let route =
            if keeps_items && !mention.may_point_at_stale { Route::Items } else { Route::Handed };
        // A closure would capture the variable itself, where the call may only reborrow it.
        let is_reborrowed = mention.is_behind_reference
            || (self.names.is_captured(&mention.root) && !mention.is_mapped);
        // A method of `&[u8]` may advance the variable, and a vector's method may consume it.
        let is_kept = !(mention.is_variable_mutable && mention.reference.is_some())
            && (mention.is_mapped || mention.reference.is_some());
        if mention.is_sequence && mention.is_array && is_kept {
            let mut hoisted = Hoisted::default();
            if names(&call.args, &mention.root) {
                let operands = call.args.iter_mut().filter(|it| !matches!(it, Expr::Closure(_)));
                operands.for_each(|it| hoisted.take(it));
            }
            let all = quote_spanned!(span=> (#receiver)[#support::All]);
            self.replace(&mut call.receiver, all);
            hoisted.before(expr);
        } else if mention.is_array || !(is_path && is_reborrowed) {
            let may_write = mention.is_writable != Some(false);
            let begin = |it: &_| quote_spanned!(span=> #support::Receiver(#it).call(#may_write));
            let begin = fields::with_address(receiver, false, begin);
            self.watch_call(expr, &begin);
        }
        self.handed.push(Base { route, ..mention.base });
    }
}
