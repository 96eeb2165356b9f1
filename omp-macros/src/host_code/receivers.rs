//! Rewrites the methods that are called on a tracked place.
//!
//! The methods that `methods` lists use the elements on the host, as does any other method of a
//! slice or a vector. A method of any other type is handed its receiver.

use super::mention::{Base, Mention, Route};
use super::methods::*;
use super::operands::{is_inert, without_stale_fields};
use super::places::{Hoisted, names};
use super::results::elements;
use super::subscripts::type_probe;
use super::{HostCodeRewriter, fields, support};
use crate::generated::{hidden, runtime};
use crate::kernel::source;
use crate::place::{FieldPath, identifiers, peeled};
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprMethodCall, parse_quote};

/// Whether evaluating `arguments` may leave the function or a loop, so that the call never happens.
fn may_leave(arguments: &impl ToTokens) -> bool {
    let (tokens, is_exit) = (arguments.to_token_stream(), |it: &Ident| {
        lists("return break continue await", &it.to_string())
    });
    tokens.to_string().contains(['?', '!']) || identifiers(tokens).iter().any(is_exit)
}

/// Whether a receiver may be a present array of `ndarray` that this function doesn't map.
fn may_be_strided(mention: &Mention) -> bool {
    let is_other = mention.is_indexed || mention.is_array || !mention.holds.is_empty();
    mention.is_typed && mention.is_behind_reference && !is_other
}

impl HostCodeRewriter {
    pub(super) fn method_of_place(&mut self, expr: &mut Expr, mention: Mention, is_followed: bool) {
        let Expr::MethodCall(call) = expr else { return };
        let is_element = mention.is_indexed && !mention.is_section;
        let (support, span) = support(call.method.span());
        let (receiver, is_evident) = (&call.receiver, mention.is_array || mention.is_section);
        let may_be_iterator = !is_evident && !mention.is_mapped && !mention.is_behind_reference;
        let reads_whole = is_named(READING_WHOLE, call)
            || (call.method == "concat" && !is_evident && call.args.is_empty())
            || (is_named(COMPARING, call) && (mention.is_indexed || !may_be_iterator));
        if is_element
            && is_named(ON_NUMBERS, call)
            && !(is_named(CHANGING, call) && mention.is_writable != Some(false))
        {
            self.read(&mut call.receiver);
        } else if is_named(SPLITTING, call) && self.may_be_consumed(receiver, &mention) {
            // The receiver can't be replaced by a borrow, so it is only checked.
            let begin = |it: &_| quote_spanned!(span=> #support::Receiver(#it).call(false));
            let begin = fields::with_address(receiver, false, begin);
            let check = quote_spanned!(span=>
                _ = #support::Watched::begin(#begin);
                #support::Wrapper(&#receiver).checked();
            );
            self.handed.push(mention.base);
            self.precede(expr, &check);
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
        } else if self.is_in_header && !mention.is_indexed && crate::strided::is_measuring(call) {
            // It reads no element, and `collapse` must be able to see that.
        } else if is_named(READING_IF_STRIDED, call) && may_be_strided(&mention) {
            self.strided_call(expr, mention, is_followed);
        } else if reads_whole {
            self.read_whole_receiver(call, &mention);
        } else if is_picking(call) {
            let is_mutable = call.method.to_string().ends_with("_mut");
            let lender = if is_mutable { self.lend(&mention) } else { self.lender() };
            self.replace(expr, quote_spanned!(span=> #support::Item(#expr).picked(#lender)));
        } else if !self.changing_call(expr, &mention, is_followed) {
            self.other_call(expr, mention, is_followed);
        }
    }

    /// Rewrites a call that reads an array of `ndarray`, if that is what its receiver is.
    fn strided_call(&mut self, expr: &mut Expr, mention: Mention, is_followed: bool) {
        let Expr::MethodCall(call) = expr else { return };
        let (support, span) = support(call.method.span());
        let (receiver, star) = (&call.receiver, mention.reference.map(|_| quote!(*)));
        // A namesake may take `&mut self`, so only these receivers are replaced by a `&`.
        let is_likely = source::declares(&["use"], &Ident::new("ndarray", call.method.span()))
            && !source::declares(&["fn"], &call.method)
            && (mention.base.depth() > 0 || self.names.shape_of(receiver).is_strided);
        if is_likely || (mention.is_writable == Some(false) && mention.reference.is_some()) {
            let current = quote_spanned!(span=> (*#support::Strided(&#star #receiver).current()));
            self.replace(&mut call.receiver, current);
            return self.handed.push(mention.base);
        }
        let place = if star.is_some() { quote!(*#receiver) } else { fields::aligned(receiver) };
        let check = quote_spanned!(span=> #support::Strided(&#place).require_current(););
        self.other_call(expr, mention, is_followed);
        self.precede(expr, &check);
    }

    /// Whether `receiver` is a variable of a user's type, whose methods may take it by value.
    fn may_be_consumed(&self, receiver: &Expr, mention: &Mention) -> bool {
        matches!(peeled(receiver), Expr::Path(_))
            && !mention.is_mapped
            && self.names.alias_of(&mention.root).is_some_and(|it| it.is_users)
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
            let may_grow = !is_named(SHRINKING, call);
            quote_spanned!(span=> #whole.resize(#may_grow);)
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
        let is_consumed = (is_array && is_named(CONSUMING, call))
            || (is_variable && is_named("into_iter into try_into", call));
        if is_consumed {
            let check = self.before_draining(&call.receiver);
            let outer = self.carried.len();
            self.value(&mut call.receiver);
            self.carried.truncate(outer);
            if !is_array {
                // Reborrows a `&mut`, as the call would.
                let receiver = &call.receiver;
                *call.receiver = parse_quote!((#receiver).__omp_value());
            }
            self.wrap(&mut call.receiver, if is_followed { "iterable" } else { "served" });
            return self.precede(expr, &if is_followed { TokenStream::new() } else { check });
        } else if mention.is_section && is_named(CONSUMING, call) {
            return self.read(&mut call.receiver);
        } else if !mention.is_indexed {
            // If the receiver turns out to be a `&mut` to an array, it can be served after all.
            let is_borrowable = is_variable || !is_named(ON_NUMBERS, call);
            let ((_, span), receiver) = (support(call.method.span()), &call.receiver);
            let is_served = (is_named(CHANGING, call) || is_named(REPLACING, call))
                && !self.names.is_captured(&mention.root);
            let rows =
                (call.method == "join" && call.args.len() == 1 && mention.is_typed).then(|| {
                    let (support, _) = support(span);
                    quote_spanned!(span=> #support::Whole(&#receiver).require_current_rows();)
                });
            let effect = (is_served && is_borrowable).then(|| {
                let (support, _) = support(span);
                match is_variable && mention.is_variable_mutable {
                    true => quote_spanned!(span=> #support::changed_inside(&mut #receiver);),
                    false => quote_spanned!(span=> (#receiver).__omp_changed();),
                }
            });
            let is_drained = !is_followed && (is_of_iterators(call) || is_named(COMPARING, call));
            let drained = is_drained.then(|| self.before_draining(receiver));
            self.call_on_whole(expr, mention);
            return self.precede(expr, &effect.or(rows).or(drained).unwrap_or_default());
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
        let has_accesses =
            identifiers(call.args.to_token_stream()).iter().any(|it| it == "host_code");
        let begin = match has_accesses {
            _ if is_of_std(call) && !call.args.iter().all(is_inert) => {
                quote_spanned!(span=> #support::of_std(#begin))
            }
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
        } else if let Some(place) = match mention.reference {
            _ if mention.is_array || !(is_path && is_reborrowed) => Some((**receiver).clone()),
            Some(_) => Some(parse_quote!(*#receiver)),
            None => is_of_std(call).then(|| parse_quote!(*(#receiver).__omp_shared())),
        } {
            let may_write = mention.is_writable != Some(false);
            let begin = |it: &_| quote_spanned!(span=> #support::Receiver(#it).call(#may_write));
            self.watch_call(expr, &fields::with_address(&place, false, begin));
        }
        self.handed.push(Base { route, ..mention.base });
    }
}
