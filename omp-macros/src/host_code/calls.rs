//! Rewrites function calls and struct literals. Functions of std use a place on the host, and any
//! other function is handed it.

use super::chains::Consumer;
use super::mention::{Base, Route};
use super::methods::*;
use super::names::AliasInfo;
use super::places::names;
use super::serving::has_raw;
use super::serving::is_call;
use super::serving::spell_out;
use super::shapes::{NUMBERS, is_array};
use super::{HostCodeRewriter, support};
use crate::kernel::source;
use crate::place::peeled;
use omp_syntax::builtin::lists;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, parse_quote};

/// The segments of the callee's path. Never empty: a callee that is no path gives one empty name.
fn path_of(call: &syn::ExprCall) -> Vec<String> {
    match peeled(&call.func) {
        Expr::Path(path) => path.path.segments.iter().map(|it| it.ident.to_string()).collect(),
        _ => vec![String::new()],
    }
}

/// Whether `function` is in `std::ptr`, by its path or by an import in its file.
fn is_of_ptr(function: &Expr) -> bool {
    let Expr::Path(function) = peeled(function) else { return false };
    match Vec::from_iter(&function.path.segments)[..] {
        [name] => source::imports("ptr", &name.ident),
        [.., module, _] => module.ident == "ptr",
        [] => false,
    }
}

fn is_of_mem(path: &[String]) -> bool {
    path.len() == 1 || path[path.len() - 2] == "mem"
}

/// The place that `argument` borrows mutably.
fn changed_by(argument: &Expr) -> Option<Expr> {
    let Expr::Reference(borrow) = peeled(argument) else { return None };
    borrow.mutability.map(|_| (*borrow.expr).clone())
}

/// Whether a method may keep an argument in its receiver.
fn may_store(call: &syn::ExprMethodCall) -> bool {
    let only_use = [READING, PICKING, COMPARING, ON_NUMBERS, ITERATING, ADAPTING, MAPPING];
    let is_copying = is_named("copy_from_slice write_all push_str contains_key", call);
    call.method == "extend" || !(is_copying || only_use.iter().any(|list| is_named(list, call)))
}

impl HostCodeRewriter {
    /// Rewrites a call or a struct literal, and adds what its result may borrow to `carried`.
    pub(super) fn call(&mut self, expr: &mut Expr) {
        let macros = self.place_macros.mark();
        if !self.method_of_field_of_result(expr) && !self.two_versions_of_chain(expr) {
            self.one_call(expr);
        }
        if is_call(expr) {
            self.end_place_macros(expr, macros);
        }
    }

    pub(super) fn one_call(&mut self, expr: &mut Expr) {
        if let Expr::Call(call) = expr
            && let Some(effect) = self.swap_call(call)
        {
            call.args.iter().filter_map(changed_by).for_each(|it| self.names.note_borrower(&it));
            return self.precede(expr, &effect);
        }
        let (outer, carried) = (self.handed.len(), self.carried.len());
        let keeps_types = matches!(&*expr, Expr::MethodCall(call)
            if (is_named(KEEPING_ITEMS, call) && call.method != "collect") || may_borrow(call));
        let is_owning = match &*expr {
            Expr::MethodCall(call) => self.owns_result(call),
            Expr::Call(call) => path_of(call).pop().is_some_and(|it| it == "with_capacity"),
            _ => false,
        };
        let changed: Vec<_> = match &*expr {
            Expr::Call(call) => call.args.iter().filter_map(changed_by).collect(),
            Expr::MethodCall(call) => {
                let receiver = may_store(call).then(|| (*call.receiver).clone());
                call.args.iter().filter_map(changed_by).chain(receiver).collect()
            }
            _ => Vec::new(),
        };
        let consumer = self.consumer;
        let may_return_borrows = !consumer.is_discarded && self.may_return_borrows(expr);
        let borrowed = self.arguments(expr);
        let handed = self.handed.split_off(outer);
        let is_handed = |it: &&Base| handed.iter().any(|handed| handed.holds(it));
        let others = self.carried[carried..].iter().chain(&borrowed).filter(|it| !is_handed(it));
        let has_others = has_raw(&others.cloned().collect::<Vec<_>>());
        if may_return_borrows && (has_others || !handed.is_empty()) {
            self.note_handed(expr, (&handed, has_others), consumer);
        }
        let effect = self.before_handing(&handed);
        self.precede(expr, &effect);
        let given: Vec<_> = self.carried[carried..].iter().chain(&handed).cloned().collect();
        self.carried.extend(borrowed.into_iter().chain(handed));
        self.carried[carried..].iter_mut().for_each(|it| it.is_typed &= keeps_types);
        // A callee may store what it is given in anything that it may change.
        for place in &changed {
            if self.names.base(place).is_some_and(|own| given.iter().any(|it| !own.has_root_of(it)))
            {
                self.names.note_borrower(place);
            }
        }
        if is_owning {
            self.carried.truncate(carried);
        }
    }

    /// Whether the result of `call` borrows no array.
    pub(super) fn owns_result(&self, call: &syn::ExprMethodCall) -> bool {
        let is_of_std = match peeled(&call.receiver) {
            Expr::MethodCall(earlier) => may_borrow(earlier) || is_of_iterators(earlier),
            other => self.names.mention(other).is_some_and(|it| it.is_sequence && !it.is_indexed),
        };
        is_named(OWNING, call) && (is_of_std || !is_named(ACCESSOR_NAMES, call))
    }

    /// Rewrites the operands of a call or a struct literal. Returns the places that a method's
    /// receiver may borrow.
    pub(super) fn arguments(&mut self, expr: &mut Expr) -> Vec<Base> {
        match expr {
            Expr::Call(call) => self.function_call(call),
            Expr::MethodCall(_) => return self.method_call(expr),
            Expr::Struct(record) => {
                for field in &mut record.fields {
                    self.hand(&mut field.expr, "");
                    spell_out(field);
                }
                let Some(rest) = &mut record.rest else { return Vec::new() };
                let Some(mention) = self.names.mention(rest).filter(|it| !it.is_indexed) else {
                    self.unserved(rest);
                    return Vec::new();
                };
                self.carried.extend(mention.value());
                let (depth, given) = (mention.base.depth(), &record.fields);
                let is_copied =
                    |held: &Base| given.iter().all(|it| it.member != *held.field(depth));
                let is_behind_pointer = mention.is_pointed_at(rest);
                let mut fetch = self.fetch_copied(mention, is_copied);
                if is_behind_pointer {
                    fetch.extend(self.with_preceding(|this| this.check_copy(rest)).0);
                }
                self.precede(expr, &fetch);
            }
            _ => {}
        }
        Vec::new()
    }

    fn function_call(&mut self, call: &mut syn::ExprCall) {
        let (path, consumer) = (path_of(call), std::mem::take(&mut self.consumer));
        let closure = self.place(&mut call.func);
        self.carried.extend(closure.map(|it| it.base));
        let (first, last) = (&path[0], &path[path.len() - 1]);
        let is_of_array = matches!(peeled(&call.func), Expr::Path(path)
            if path.qself.as_ref().is_some_and(|it| is_array(&it.ty)));
        if lists("eq addr_eq", last) && is_of_ptr(&call.func) {
            return call.args.iter_mut().for_each(|pointer| self.address(pointer, "original"));
        }
        let is_of_std = is_of_array || lists(OF_STD, first) || lists(CONVERTING, last);
        for position in 0..call.args.len() {
            let argument = &mut call.args[position];
            match (last.as_str(), position) {
                _ if matches!(argument, Expr::Closure(_)) => {}
                ("swap", 0 | 1) if is_of_mem(&path) => self.exchanged(argument, quote!(swapped)),
                ("replace" | "take", 0) if is_of_mem(&path) => {
                    self.exchanged(argument, quote!(emptied))
                }
                ("from_mut", _) if path.iter().any(|it| it == "Cell") => {
                    self.visit_expr_mut(argument)
                }
                ("zip", _) if is_of_std => self.iterated(argument, consumer),
                _ if lists(CONVERTING, last) && !path.iter().any(|it| lists(NUMBERS, it)) => self
                    .iterated(
                        argument,
                        Consumer { is_spent: last == "from_iter", ..Consumer::default() },
                    ),
                _ if is_of_std && !lists(NOT_READING, last) => self.visit_expr_mut(argument),
                _ => self.hand_argument(&mut call.args, position),
            }
        }
        // The callee may call a closure with any array, now or later.
        for argument in &mut call.args {
            self.closure(argument, &|_| Some(AliasInfo::default()), true);
        }
    }

    /// Whether a later argument names the variable that is passed `at` this position. Wrapping that
    /// one would start its borrow too early.
    pub(super) fn is_named_later(&self, all: &Punctuated<Expr, syn::Token![,]>, at: usize) -> bool {
        let mention = self.names.mention(&all[at]).filter(|it| !it.is_indexed);
        mention.is_some_and(|it| all.iter().skip(at + 1).any(|other| names(other, &it.root)))
    }

    pub(super) fn hand_argument(&mut self, all: &mut Punctuated<Expr, syn::Token![,]>, at: usize) {
        if self.is_named_later(all, at) {
            return self.handed.extend(self.names.mention(&all[at]).map(|it| it.base));
        }
        self.carried.extend(self.names.owner(&all[at]).map(|it| it.handed_untyped()));
        self.hand(&mut all[at], "");
    }

    /// Hands on an argument, unless it turns out to be a `&` to an array of `ndarray`.
    pub(super) fn strided_argument(
        &mut self,
        all: &mut Punctuated<Expr, syn::Token![,]>,
        at: usize,
    ) {
        let borrowed = match peeled(&all[at]) {
            Expr::Reference(borrow) if borrow.mutability.is_none() => {
                self.names.mention(&borrow.expr)
            }
            other => self.names.mention(other).filter(|it| it.reference == Some(false)),
        };
        self.hand_argument(all, at);
        if borrowed.is_some_and(|it| it.is_typed && !it.has_numbers) {
            let ((support, span), argument) = (support(all[at].span()), &all[at]);
            let current = quote_spanned!(span=> &*#support::Strided(#argument).current());
            self.replace(&mut all[at], current);
        }
    }

    /// Rewrites an argument of `mem::swap`, `replace` or `take`. `how` is the method of `WholeMut`
    /// to call.
    fn exchanged(&mut self, argument: &mut Expr, how: TokenStream) {
        let carried = self.carried.len();
        let (mention, borrow) = match argument {
            Expr::Reference(borrow) if borrow.mutability.is_some() => {
                (self.place(&mut borrow.expr), quote!(#borrow))
            }
            _ => match self.names.mention(argument).filter(|it| it.reference == Some(true)) {
                None => {
                    if self.hand(argument, "").is_some() {
                        self.wrap(argument, "exchanged");
                    }
                    return;
                }
                mention => (mention, quote!(&mut *#argument)),
            },
        };
        if mention.is_none() && has_raw(&self.carried[carried..]) {
            self.wrap(argument, "exchanged");
        } else if let Some(mention) = mention {
            // What is taken out may be a reference, or own arrays that no probe finds.
            self.carried.push(Base { route: Route::Handed, ..mention.base.clone() });
            self.replace(argument, Self::about_to_be(&how, &borrow, &mention));
        }
    }

    /// The runtime calls that must run first, if `call` is a `mem::swap` of two whole places.
    fn swap_call(&mut self, call: &syn::ExprCall) -> Option<TokenStream> {
        let pointee = |argument: &Expr| match argument {
            Expr::Reference(borrow) => borrow.mutability.map(|_| (*borrow.expr).clone()),
            _ => (self.names.mention(argument)?.reference?).then(|| parse_quote!((*#argument))),
        };
        let path = path_of(call);
        let is_swap = call.args.len() == 2 && is_of_mem(&path) && path[path.len() - 1] == "swap";
        let places = call.args.iter().map(pointee).collect::<Option<Vec<_>>>();
        self.swap(&places.filter(|_| is_swap)?)
    }
}
