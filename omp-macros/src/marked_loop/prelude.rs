//! The values that a loop evaluates before it starts, and a guess at what its `for` iterates over.
//!
//! The guess, made from syntax, only picks the fastest normal form. Each form has rustc confirm the
//! type that it needs, and the fallback accepts a range, a slice or owned items alike.

use crate::function::{Function, Mode};
use crate::generated::hidden;
use crate::place::peeled;
use crate::variables::{Collection, Holding};
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, ExprPath};

/// A slice that a loop runs over, or a scalar that it assigns.
pub struct Source {
    /// The hidden variable that holds the slice.
    pub slice: Ident,
    /// The name that messages use.
    pub name: String,
    /// The user's iterator expression, or the scalar.
    pub written: Expr,
    /// The variable that holds the chunk size, if the last chunk may be shorter.
    pub chunk: Option<Ident>,
    /// Whether it is a `lastprivate` variable, which only the last iteration writes.
    pub is_result: bool,
}

/// Collects the bindings that one axis evaluates before the loop.
pub struct Prelude<'a> {
    pub function: &'a Function,
    pub number: usize,
    /// Whether another loop is collapsed into this one.
    pub is_outer: bool,
    /// Whether an item may be fetched more than once, or by a device.
    pub repeats_items: bool,
    pub lets: Vec<(Ident, TokenStream)>,
    pub sources: &'a mut Vec<Source>,
}

/// An expression that `for` or `zip` passes to `into_iter` (`is_converted`), or that is already an
/// iterator because an adaptor is called on it.
#[derive(Clone, Copy)]
pub struct Iterable<'e> {
    pub expr: &'e Expr,
    pub is_converted: bool,
}

/// What an [`Iterable`] seems to be.
pub enum Guess<'e> {
    /// A range with both its ends.
    Range,
    /// `start..`.
    Open(&'e Expr),
    /// A reference to an array. `reference` borrows `array` as the user's expression does.
    Borrowed {
        array: &'e Expr,
        reference: TokenStream,
        mutable: bool,
    },
    /// A vector or an array by value, in a kernel, whose elements are all `Copy`.
    Owned,
    /// `zip(a, b)`.
    Zip(&'e ExprPath, [&'e Expr; 2]),
    /// A method of slices or of iterators.
    Method(&'e ExprMethodCall),
    /// A method that gives one of `ndarray`'s own iterators.
    Strided(&'e ExprMethodCall),

    Unknown,
}

impl Prelude<'_> {
    pub fn evaluate(&mut self, value: TokenStream) -> Ident {
        let name = hidden(format!("axis_{}_{}", self.number, self.lets.len()));
        self.lets.push((name.clone(), value));
        name
    }

    /// Refuses a trait's `method` on `array`, if that is `ndarray`'s. Its own is not called.
    pub fn refuse_rivals(&mut self, array: &Expr, method: &Ident) {
        let check = crate::strided::refuse_rivals(&quote!(&(#array)), method);
        self.evaluate(quote!(if false { ::omp::__private::front::witness::never(); #check }));
    }

    pub fn size(&mut self, call: &ExprMethodCall) -> Ident {
        let argument = &call.args;
        self.evaluate(quote!(::core::convert::identity::<usize>(#argument)))
    }

    pub fn guess<'e>(&self, items: Iterable<'e>) -> Guess<'e> {
        match peeled(items.expr) {
            other if self.is_noncontiguous(other) => Guess::Unknown,
            Expr::Range(syn::ExprRange { start: Some(start), end: None, .. }) => Guess::Open(start),
            Expr::Range(_) => Guess::Range,
            Expr::MethodCall(call) if crate::strided::is_traversal(call) => Guess::Strided(call),
            Expr::MethodCall(call) if is_iterator_method(&call.method) => Guess::Method(call),

            Expr::Call(call) => zipped(call).unwrap_or(Guess::Unknown),
            Expr::Reference(borrow) if items.is_converted => {
                let (array, mutable) = (&*borrow.expr, borrow.mutability.is_some());
                Guess::Borrowed { array, reference: borrow.to_token_stream(), mutable }
            }
            array @ Expr::Path(path) => {
                let variable =
                    path.path.get_ident().and_then(|it| self.function.variables.find(it));
                match variable.map(|variable| (variable.holding, variable.collection)) {
                    Some((Holding::Other { .. }, Some(Collection::Range))) => Guess::Range,
                    _ if !items.is_converted => Guess::Unknown,
                    Some((Holding::SharedReference, _)) => {
                        Guess::Borrowed { array, reference: quote!(#array), mutable: false }
                    }
                    // A `map` clause needs the variable again after the loop, so it is reborrowed.
                    Some((Holding::MutableReference, _)) => {
                        let reference = quote_spanned!(array.span()=> ::core::convert::identity::<&mut _>(#array));
                        Guess::Borrowed { array, reference, mutable: true }
                    }
                    Some((_, Some(_))) if self.function.mode == Mode::Target => Guess::Owned,
                    _ => Guess::Unknown,
                }
            }
            _ => Guess::Unknown,
        }
    }

    /// Whether `items` names a collection whose declaration shows that it is not contiguous.
    fn is_noncontiguous(&self, items: &Expr) -> bool {
        match peeled(items) {
            Expr::Reference(borrow) => self.is_noncontiguous(&borrow.expr),
            Expr::MethodCall(call) if lists("iter iter_mut", &call.method.to_string()) => {
                self.is_noncontiguous(&call.receiver)
            }
            Expr::Path(path) => (path.path.get_ident())
                .and_then(|name| self.function.variables.find(name))
                .is_some_and(|variable| variable.collection == Some(Collection::Noncontiguous)),
            _ => false,
        }
    }
}

const ITERATOR_METHODS: &str = "iter iter_mut into_iter chunks chunks_mut chunks_exact \
    chunks_exact_mut windows zip enumerate copied cloned rev step_by skip take map filter filter_map \
    flat_map flatten chain cycle take_while skip_while scan rchunks rchunks_mut";

fn is_iterator_method(method: &Ident) -> bool {
    lists(ITERATOR_METHODS, &method.to_string())
}

fn zipped(call: &syn::ExprCall) -> Option<Guess<'_>> {
    let Expr::Path(function) = peeled(&call.func) else { return None };
    let arguments = call.args.iter().collect::<Vec<_>>().try_into().ok()?;
    (function.path.segments.last()?.ident == "zip").then_some(Guess::Zip(function, arguments))
}
