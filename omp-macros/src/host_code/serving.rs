//! The default for a value that may lead to stale memory: it is *served* where it is used.
//!
//! Only the contexts that call [`HostCodeRewriter::unserved`] leave that out, and each of them
//! either reads no element or has checks of its own.

use super::chains::Consumer;
use super::mention::{Base, Route};
use super::methods::is_owners_array;
use super::{HostCodeRewriter, support};
use crate::generated::hidden;
use crate::place::{is_place, peeled, peeled_mut, root_of};
use crate::region::is_constructor;
use proc_macro2::Ident;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, UnOp};

/// Whether the value of `expr` may contain the values of its operands, and so their borrows.
fn carries(expr: &Expr) -> bool {
    use Expr::*;
    match expr {
        Cast(cast) => !super::shapes::is_number(&cast.ty),
        Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => !matches!(expr, Binary(_) | Range(_) | Assign(_) | ForLoop(_) | While(_) | Return(_)),
    }
}

/// Whether `expr` is a call that may be wrapped. A constructor may not, since a `let` extends the
/// lives of its arguments' temporaries.
pub fn is_call(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::Call(call) => !is_constructor(&call.func),
        other => matches!(other, Expr::MethodCall(_) | Expr::Try(_) | Expr::Await(_)),
    }
}

pub fn is_owners_call(expr: &Expr) -> bool {
    matches!(peeled(expr), Expr::MethodCall(call) if is_owners_array(call))
}

pub fn has_raw(places: &[Base]) -> bool {
    places.iter().any(|it| matches!(it.route, Route::Handed | Route::Served))
}

impl HostCodeRewriter {
    /// Rewrites an expression whose value may go anywhere.
    pub(super) fn served(&mut self, expr: &mut Expr) {
        let (outer, is_tracked) = (self.carried.len(), self.names.mention(expr).is_some());
        let function = match peeled(expr) {
            Expr::Path(_) => Some("served_variable"),
            Expr::Reference(borrow) => match peeled(&borrow.expr) {
                Expr::Path(_) => Some("served_variable"),
                // A `let` may extend the life of a temporary that is borrowed from.
                place => {
                    let is_lasting = root_of(place).is_some()
                        || field_root(&mut place.clone()).is_some_and(|it| is_users_call(it));
                    is_lasting.then_some("served")
                }
            },
            other => (is_place(other) || is_call(other)).then_some("served"),
        };
        let borrow =
            if let Expr::Reference(it) = peeled(expr) { Some(it.mutability) } else { None };
        let (is_result, is_owners) = (is_call(expr), is_owners_call(expr));
        match is_place(expr) && !is_tracked {
            true => self.part_of_result(expr),
            false => self.unserved(expr),
        }
        let borrowed = &self.carried[outer..];
        let is_needed = if is_result { has_raw(borrowed) } else { !borrowed.is_empty() };
        if let Some(function) = function.filter(|_| is_needed && !self.is_in_header) {
            if is_owners {
                self.owners_result(expr);
            }
            self.wrap(expr, function);
            // A borrow keeps its own type, and is coerced only afterwards.
            if let Some(mutability) = borrow {
                self.replace(expr, quote!(&#mutability *#expr));
            }
        }
    }

    /// Rewrites `expr`, and adds what its value may borrow to `carried`. That value may still lead
    /// to stale memory.
    pub(super) fn unserved(&mut self, expr: &mut Expr) {
        let (outer, carries) = (self.carried.len(), carries(expr));
        if !matches!(peeled(expr), Expr::MethodCall(_) | Expr::Call(_)) {
            self.consumer = Consumer::default();
        }
        let (macros, is_value) =
            (self.place_macros.mark(), matches!(expr, Expr::Binary(_) | Expr::Assign(_)));
        if !self.directed(expr) && !self.two_versions(expr) {
            self.plain(expr);
        }
        if is_value {
            self.end_place_macros(expr, macros);
        }
        self.consumer = Consumer::default();
        if !carries {
            self.carried.truncate(outer);
        }
    }

    /// Like [`Self::unserved`], and returns the places that the value may borrow.
    pub(super) fn borrowing(&mut self, expr: &mut Expr) -> Vec<Base> {
        if matches!(expr, Expr::Path(it) if it.path.is_ident(&hidden("source"))) {
            self.consumer = Consumer::default();
            return self.chain_source.clone();
        }
        let outer = self.carried.len();
        self.unserved(expr);
        self.carried.split_off(outer)
    }

    /// Rewrites a subscript, a condition or an operand of arithmetic. A variable needs no more
    /// there, since it never refers to a stale element.
    pub(super) fn scalar(&mut self, expr: &mut Expr) {
        let (outer, macros) = (self.carried.len(), self.place_macros.mark());
        match peeled(expr) {
            Expr::Path(_) => self.unserved(expr),
            _ => self.served(expr),
        }
        self.end_place_macros(expr, macros);
        self.carried.truncate(outer);
    }

    /// Applies `rewrite` to the elements of an array literal. rustc expects each to have the type
    /// of the first, and a wrapping call would insist on that instead of finding a common type.
    pub(super) fn array_elements(
        &mut self,
        array: &mut syn::ExprArray,
        mut rewrite: impl FnMut(&mut Self, &mut Expr),
    ) {
        for element in &mut array.elems {
            let is_reborrowed =
                self.names.mention(element).is_some_and(|it| it.reference == Some(true));
            let before = self.changes;
            rewrite(self, element);
            if !is_reborrowed {
                self.keep_coercion(element, before);
            }
        }
    }

    /// Passes `value` through one of the runtime's serving functions.
    pub(super) fn wrap(&mut self, value: &mut Expr, function: &str) {
        let ((support, span), lender) = (support(value.span()), self.lender());
        let (function, inner) = (Ident::new(function, span), bare(value));
        // The value may be a call that never returns.
        let lender = quote_spanned!(span=> #[allow(unreachable_code)] #lender);
        self.replace(value, quote_spanned!(span=> #support::#function(#inner, #lender)));
    }

    /// Serves a value whose type rustc knows, and so also what a `Result` or a pair holds, by this
    /// method of `Item`.
    pub(super) fn probed(&mut self, value: &mut Expr, method: &str) {
        let ((support, span), lender, inner) = (support(value.span()), self.lender(), bare(value));
        let method = Ident::new(method, span);
        self.replace(value, quote_spanned!(span=> #support::Item(#inner).#method(#lender)));
    }

    /// Like [`Self::served`], for a value that is about to be read whole. If it is a struct literal
    /// or a constructor, its fields are served too, and not handed to it.
    pub(super) fn served_whole(&mut self, value: &mut Expr) {
        match peeled_mut(value) {
            Expr::Struct(record) if record.rest.is_none() => {
                for field in &mut record.fields {
                    self.served_whole(&mut field.expr);
                    spell_out(field);
                }
            }
            Expr::Call(call) if is_constructor(&call.func) => {
                call.args.iter_mut().for_each(|field| self.served_whole(field))
            }
            _ => self.served(value),
        }
    }

    /// Serves the result of `device()` or `device_mut()`, which may be any device type.
    pub(super) fn owners_result(&mut self, value: &mut Expr) {
        let ((support, span), lender) = (support(value.span()), self.lender());
        let taken = quote_spanned!(span=> #support::Taken::new(0, #value).get(#lender));
        self.replace(value, quote_spanned!(span=> #support::Escaping(#taken).get()));
    }

    /// Rewrites a by-value use of a place that lies in no tracked variable, such as `f(a).cells`.
    pub(super) fn part_of_result(&mut self, place: &mut Expr) {
        let (outer, root) = (self.carried.len(), hidden("result"));
        let is_copied = pointer_of(place).is_some_and(|it| is_users_call(it));
        let is_owners = pointer_of(place).is_some_and(|it| is_owners_call(it));
        let is_field = matches!(peeled(place), Expr::Field(_));
        // An element that is a `&mut` can't be reborrowed through a `&`.
        let is_read = matches!(peeled(place), Expr::Index(it) if !is_mutable_call(&it.expr));
        if let Expr::Unary(unary) = peeled_mut(place)
            && is_call(&unary.expr)
            && !is_owners
        {
            // What is copied out of a reference may be a whole array.
            self.unserved(&mut unary.expr);
            if has_raw(&self.carried[outer..]) && !self.is_in_header {
                self.wrap(&mut unary.expr, "iterable");
            }
            return;
        }
        self.unserved(place);
        if !has_raw(&self.carried[outer..]) || self.is_in_header {
            return;
        }
        let (support, span) = support(place.span());
        if is_read {
            self.replace(place, quote_spanned!(span=> (*#support::current(&#place))));
        } else if let Some(call) = pointer_of(place).filter(|_| is_owners || is_field && is_copied)
        {
            // The place may be a mapped array of a fixed size, whose copy needs its address.
            let call = std::mem::replace(call, syn::parse_quote!(#root));
            self.copy(place);
            self.replace(
                place,
                quote!((match (#call,) { #[allow(unused_mut)] (mut #root,) => #place })),
            );
        } else if let Some(element) = super::fields::element_of(place) {
            self.replace(element, quote_spanned!(span=> (*#support::current(&#element))));
        }
    }
}

/// The expression that `place` dereferences, or whose field it is.
fn pointer_of(place: &mut Expr) -> Option<&mut Expr> {
    match peeled_mut(place) {
        Expr::Unary(unary) => Some(&mut unary.expr),
        other => field_root(other),
    }
}

/// Whether `expr` is a call whose name shows that it returns a `&mut`.
pub fn is_mutable_call(expr: &Expr) -> bool {
    let name = match peeled(expr) {
        Expr::MethodCall(call) => call.method.to_string(),
        Expr::Call(call) => call.func.to_token_stream().to_string(),
        _ => return false,
    };
    name.ends_with("_mut")
}

/// The expression whose field `place` is, through any number of fields.
pub fn field_root(place: &mut Expr) -> Option<&mut Expr> {
    let Expr::Field(field) = peeled_mut(place) else { return None };
    match peeled(&field.base) {
        Expr::Field(_) => field_root(&mut field.base),
        _ => Some(&mut field.base),
    }
}

/// Whether `expr` is a call that isn't known to be std's, and so returns no guard of std's.
pub fn is_users_call(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::MethodCall(call) => !super::methods::is_named(super::methods::UNWRAPPING, call),
        other => matches!(other, Expr::Call(_)) && is_call(other),
    }
}

/// `value` without its parentheses, of which rustc would warn around an argument.
pub fn bare(value: &Expr) -> proc_macro2::TokenStream {
    match value {
        Expr::Paren(paren) => paren.expr.to_token_stream(),
        other => other.to_token_stream(),
    }
}

/// Names the field of a struct literal, if its shorthand has been rewritten.
pub fn spell_out(field: &mut syn::FieldValue) {
    if !matches!(field.expr, Expr::Path(_)) {
        field.colon_token.get_or_insert_default();
    }
}
