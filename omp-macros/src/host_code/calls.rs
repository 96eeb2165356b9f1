//! Rewrites function calls and struct literals. Functions of std use a place on the host, and any
//! other function is handed it.

use super::HostCodeRewriter;
use super::methods::*;
use super::names::{AliasInfo, Base};
use super::places::names;
use super::results::{has_inferred_inputs, indexes_input};
use super::shapes::{NUMBERS, is_array};
use crate::place::peeled;
use omp_syntax::builtin::lists;
use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Expr, parse_quote};

/// The segments of the callee's path. Never empty: a callee that is no path gives one empty name.
fn path_of(call: &syn::ExprCall) -> Vec<String> {
    match peeled(&call.func) {
        Expr::Path(path) => path.path.segments.iter().map(|it| it.ident.to_string()).collect(),
        _ => vec![String::new()],
    }
}

fn is_of_mem(path: &[String]) -> bool {
    path.len() == 1 || path[path.len() - 2] == "mem"
}

pub fn is_collect(expr: &Expr) -> bool {
    matches!(expr, Expr::MethodCall(call) if call.method == "collect")
}

impl HostCodeRewriter {
    /// Rewrites a call or a struct literal, and adds what its result may borrow to `carried`.
    pub(super) fn call(&mut self, expr: &mut Expr) {
        if !self.two_versions_of_chain(expr) {
            self.one_call(expr);
        }
    }

    pub(super) fn one_call(&mut self, expr: &mut Expr) {
        if let Expr::Call(call) = expr
            && let Some(effect) = self.swap_call(call)
        {
            return self.precede(expr, &effect);
        }
        let (outer, carried) = (self.handed.len(), self.carried.len());
        let is_owning = match &*expr {
            Expr::MethodCall(call) => is_named(OWNING, call),
            Expr::Call(call) => path_of(call).pop().is_some_and(|it| it == "with_capacity"),
            _ => false,
        };
        let is_lookup = matches!(&*expr, Expr::MethodCall(call)
            if is_named("get get_mut", call) && self.names.mention(&call.receiver).is_none());
        let is_collect = is_collect(expr);
        let borrowed = self.arguments(expr);
        let handed = self.handed.split_off(outer);
        let effect = self.before_handing(&handed);
        self.precede(expr, &effect);
        // A lookup's result borrows the collection and not the key. Its type may not be inferred
        // yet, so it isn't tracked for the key's sake.
        let keeps_arguments = !is_lookup || !borrowed.is_empty();
        self.carried
            .extend(borrowed.into_iter().chain(handed.into_iter().filter(|_| keeps_arguments)));
        if is_owning {
            self.has_collected_borrows = is_collect && self.carried.len() > carried;
            self.carried.truncate(carried);
        }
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
                    if !matches!(field.expr, Expr::Path(_)) {
                        field.colon_token.get_or_insert_default();
                    }
                }
                let Some(rest) = &mut record.rest else { return Vec::new() };
                let Some(mention) = self.names.mention(rest).filter(|it| !it.is_indexed) else {
                    self.visit_expr_mut(rest);
                    return Vec::new();
                };
                let (depth, given) = (mention.base.depth(), &record.fields);
                let is_copied =
                    |held: &Base| given.iter().all(|it| it.member != *held.field(depth));
                let fetch = self.fetch_copied(mention, is_copied);
                self.precede(expr, &fetch);
            }
            _ => {}
        }
        Vec::new()
    }

    fn function_call(&mut self, call: &mut syn::ExprCall) {
        let path = path_of(call);
        let closure = self.place(&mut call.func);
        self.carried.extend(closure.map(|it| it.base));
        let (first, last) = (&path[0], &path[path.len() - 1]);
        let is_of_array = matches!(peeled(&call.func), Expr::Path(path)
            if path.qself.as_ref().is_some_and(|it| is_array(&it.ty)));
        let is_of_std = is_of_array || lists(OF_STD, first) || lists(CONVERTING, last);
        let is_blind = self.names.shape_of(&call.func).is_untyped_closure;
        let before = self.handed.len();
        for position in 0..call.args.len() {
            let argument = &mut call.args[position];
            match (last.as_str(), position) {
                _ if matches!(argument, Expr::Closure(_)) => {}
                _ if is_blind => self.visit_expr_mut(argument),
                ("swap", 0 | 1) if is_of_mem(&path) => self.exchanged(argument, quote!(swapped)),
                ("replace" | "take", 0) if is_of_mem(&path) => {
                    self.exchanged(argument, quote!(emptied))
                }
                ("from_mut", _) if path.iter().any(|it| it == "Cell") => {
                    self.visit_expr_mut(argument)
                }
                ("zip", _) if is_of_std => self.iterated(argument),
                _ if lists(CONVERTING, last) && !path.iter().any(|it| lists(NUMBERS, it)) => {
                    self.iterated(argument)
                }
                _ if is_of_std && !lists(NOT_READING, last) => self.visit_expr_mut(argument),
                _ => self.hand_argument(&mut call.args, position),
            }
        }
        // A boxed closure may be called with any array later.
        let is_boxed = last == "new" && lists("Box Rc Arc", first);
        let is_handed = self.handed.len() > before;
        for argument in &mut call.args {
            let is_followed =
                is_handed || indexes_input(argument) || (is_boxed && has_inferred_inputs(argument));
            self.closure(argument, &|_| is_followed.then(AliasInfo::default));
        }
    }

    pub(super) fn hand_argument(&mut self, all: &mut Punctuated<Expr, syn::Token![,]>, at: usize) {
        // If a later argument names the same variable, wrapping this one would start its borrow too
        // early.
        if let Some(mention) = self.names.mention(&all[at]).filter(|it| !it.is_indexed)
            && all.iter().skip(at + 1).any(|other| names(other, &mention.root))
        {
            return self.handed.push(mention.base);
        }
        self.hand(&mut all[at], "");
    }

    /// Rewrites an argument of `mem::swap`, `replace` or `take`. `how` is the method of `WholeMut`
    /// to call.
    fn exchanged(&mut self, argument: &mut Expr, how: TokenStream) {
        let (mention, borrow) = match argument {
            Expr::Reference(borrow) if borrow.mutability.is_some() => {
                (self.place(&mut borrow.expr), quote!(#borrow))
            }
            _ => match self.names.mention(argument).filter(|it| it.reference == Some(true)) {
                None => {
                    self.hand(argument, "");
                    return;
                }
                mention => (mention, quote!(&mut *#argument)),
            },
        };
        if let Some(mention) = mention {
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
