//! Rewrites method calls.
//!
//! The methods that `methods` lists use the elements on the host, as does any other method of a
//! slice or a vector. A method of any other type is handed its receiver.

use super::methods::*;
use super::names::{AliasInfo, Base, Mention, Route};
use super::places::{Hoisted, current_rows, names};
use super::results::{indexes_input, is_part};
use super::subscripts::type_probe;
use super::{HostCodeRewriter, fields, support};
use crate::generated::{hidden, runtime};
use crate::place::{FieldPath, identifiers, peeled};
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::VisitMut;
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

impl HostCodeRewriter {
    /// Rewrites a method call. Returns the places that the receiver may borrow, beyond those handed
    /// to the call.
    pub(super) fn method_call(&mut self, expr: &mut Expr) -> Vec<Base> {
        let Expr::MethodCall(call) = expr else { return Vec::new() };
        let mention = self.names.mention(&call.receiver);
        let rows = self.rows_used_by(call);
        let is_any = |lists: &[&str]| lists.iter().any(|list| is_named(list, call));
        let reads = is_any(&[READING, READING_WHOLE, READING_IF_ARRAY]);
        let writes = is_any(&[PICKING, REPLACING, CHANGING, LENDING]);
        let is_shared = is_any(&[READING, "get first last as_ref as_slice"]);
        let mut borrowed = match &mention {
            Some(mention) => {
                self.subscripts(&mut call.receiver);
                // A variable of another type may yield `&mut`s from `iter`, as a channel does.
                let items =
                    mention.items(!is_shared || !(mention.is_array || mention.base.depth() > 0));
                Vec::from_iter(items.filter(|it| it.route == Route::Handed || may_borrow(call)))
            }
            None if is_owners_array(call) => {
                self.visit_expr_mut(&mut call.receiver);
                Vec::from_iter(self.names.base(&call.receiver))
            }
            None if is_named("concat join", call)
                && let Expr::Array(parts) = &mut *call.receiver =>
            {
                parts.elems.iter_mut().for_each(|part| self.iterated(part));
                Vec::new()
            }
            None if reads || writes => self.used_receiver(call, writes),
            None if is_named(ON_NUMBERS, call) => {
                self.pointer(&mut call.receiver);
                Vec::new()
            }
            None => self.borrowing(&mut call.receiver),
        };
        // A field of a call's result isn't tracked as a place, so in `f().cells.get(i)` the element
        // that is returned is brought up to date instead.
        let is_of_result = mention.is_none() && is_part(peeled(&call.receiver));
        let picks = is_of_result && is_named(PICKING, call) && !has_key(call);
        let picked = if picks { borrowed.clone() } else { Vec::new() };
        let before = self.handed.len();
        self.method_arguments(call, mention.as_ref());
        let is_handed = mention.as_ref().is_some_and(|it| !it.is_indexed && !it.is_sequence);
        let is_any_stale = (is_handed && !reads && !writes)
            || self.handed.len() > before
            || borrowed.iter().any(|it| it.route == Route::Handed);
        let is_of_std =
            [ITERATING, KEEPING_ITEMS, SPENDING, FOLDING, "map filter_map flat_map and_then"]
                .iter()
                .any(|list| is_named(list, call));
        // rustc may not know the type of a state yet, and the runtime's probes need it.
        let has_state = is_named(FOLDING, call);
        let passed = |from_last| match is_any_stale {
            true => Some(AliasInfo::default()),
            false => AliasInfo::borrowing(&borrowed).filter(|_| from_last == 0 || !has_state),
        };
        for argument in &mut call.args {
            // An unknown method may map an array itself, and pass it to the closure.
            match !is_of_std && indexes_input(argument) {
                true => self.closure(argument, &|_| Some(AliasInfo::default())),
                false => self.closure(argument, &passed),
            }
        }
        if mention.is_none() && !is_named(KEEPING_ITEMS, call) {
            borrowed.retain(|it| it.route == Route::Handed);
        }
        if let Some(mention) = mention.filter(|_| !is_named(NEUTRAL, call)) {
            self.method_of_place(expr, mention);
        }
        if !picked.is_empty() {
            self.serve(expr, "get", &picked);
        }
        self.precede(expr, &rows);
        borrowed
    }

    /// The check that must run before a call that reads every row of an array of vectors.
    fn rows_used_by(&mut self, call: &ExprMethodCall) -> TokenStream {
        let (rows, has_rows) = match peeled(&call.receiver) {
            Expr::MethodCall(items)
                if is_named("flatten", call) && is_named("iter iter_mut", items) =>
            {
                (&*items.receiver, true)
            }
            rows if is_named("concat join to_vec to_owned clone", call) => {
                (rows, is_named("concat", call))
            }
            _ => return TokenStream::new(),
        };
        let mention = self
            .names
            .mention(rows)
            .filter(|it| has_rows || it.has_sequences || it.base.depth() > 0);
        mention.filter(|it| !it.is_indexed).map(|it| current_rows(&it)).unwrap_or_default()
    }

    fn method_arguments(&mut self, call: &mut ExprMethodCall, mention: Option<&Mention>) {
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
                    self.iterated(&mut call.args[position])
                }
                true => {
                    let borrowed = self.borrowing(&mut call.args[position]);
                    let is_borrow = borrowed.iter().any(|it| it.route == Route::Handed);
                    if is_borrow
                        && is_named("push push_back push_front insert", call)
                        && mention.is_none()
                    {
                        self.names.note_borrower(&call.receiver);
                    }
                }
                false => self.hand_argument(&mut call.args, position),
            }
        }
        self.known_loans.extend(known_loans.into_iter().flatten());
    }

    fn method_of_place(&mut self, expr: &mut Expr, mention: Mention) {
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
            let elements = quote_spanned!(span=> #support::Whole(#borrow).elements());
            if mention.is_sequence && !mention.is_indexed {
                self.replace(&mut call.receiver, elements);
            } else if call.method == "iter" {
                // This `iter` may be the user's. If it returns a slice's iterator, the runtime
                // redirects that to current values.
                self.replace(&mut call.receiver, elements);
                self.serve(expr, "get", &[]);
            } else {
                let checked = quote_spanned!(span=> #support::Wrapper(#elements).checked());
                self.replace(&mut call.receiver, checked);
            }
        } else if reads_whole && is_element && !mention.is_mapped && !mention.has_sequences {
            self.read(&mut call.receiver);
            if mention.may_lead_to_arrays() {
                self.read_whole(&mut call.receiver, &Mention { holds: Vec::new(), ..mention });
            }
        } else if reads_whole {
            self.read_whole(&mut call.receiver, &mention);
            if mention.is_mapped && !mention.is_sequence && mention.reference.is_none() {
                let receiver = &call.receiver;
                let checked = quote_spanned!(span=> (*#support::Wrapper(&#receiver).checked()));
                self.replace(&mut call.receiver, checked);
            }
        } else if is_named(PICKING, call) && !has_key(call) {
            let is_mutable = call.method.to_string().ends_with("_mut");
            let lender = if is_mutable { self.lend(&mention) } else { self.lender() };
            self.replace(expr, quote_spanned!(span=> #support::Item(#expr).get(#lender)));
        } else if !self.changing_call(expr, &mention) {
            self.other_call(expr, mention);
        }
    }

    /// Rewrites `expr` if it calls a method that changes an array. Returns whether it does.
    fn changing_call(&mut self, expr: &mut Expr, mention: &Mention) -> bool {
        let Expr::MethodCall(call) = expr else { return false };
        let is_mutable = takes_mutable(call, mention);
        let is_resizing = is_named(RESIZING, call) && (!mention.is_indexed || mention.is_mapped);
        let is_changing = is_named(REPLACING, call) || is_named(CHANGING, call);
        if !is_mutable || !(is_changing || is_resizing || is_named(LENDING, call)) {
            return false;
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
        let may_be_wrapper = !mention.is_sequence || mention.is_indexed;
        if may_be_wrapper {
            effect.extend(quote_spanned!(span=> #whole.wrapper().lend(#lender);));
        }
        if is_brief && (may_be_wrapper || !(is_swap || is_resizing)) {
            effect = quote_spanned!(span=> let #for_call = #support::Lender::new(); #effect (#(#kept,)*));
        }
        self.precede(expr, &effect);
        if may_be_wrapper && is_iterator {
            self.serve(expr, "get", &[]);
        }
        hoisted.before(expr);
        true
    }

    /// Rewrites a call of a method that is not known to read or to change an array.
    fn other_call(&mut self, expr: &mut Expr, mention: Mention) {
        let Expr::MethodCall(call) = expr else { return };
        if !mention.is_indexed && mention.is_array && is_named(CONSUMING, call) {
            return self.value(&mut call.receiver);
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
        } else if mention.is_array || !(is_path && mention.is_behind_reference) {
            let may_write = mention.is_writable != Some(false);
            let begin = |it: &_| quote_spanned!(span=> #support::Receiver(#it).call(#may_write));
            let begin = fields::with_address(receiver, false, begin);
            self.watch_call(expr, &begin);
        }
        self.handed.push(mention.base);
    }
}
