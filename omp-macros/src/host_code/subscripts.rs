//! Rewrites a call of an unknown method on an element, as in `self.bodies[i].kick()`.
//!
//! The method may take `&self` or `&mut self`. So the subscripts become the runtime's `At`, for
//! which rustc picks `Index` or `IndexMut`.

use super::mention::Mention;
use super::places::{Hoisted, names, subscripts_of};
use super::token_paths::field_paths;
use super::{HostCodeRewriter, fields, support};
use crate::generated::hidden;
use crate::place::{is_place, peeled, peeled_mut};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprField, ExprIndex, ExprUnary, parse_quote};

impl HostCodeRewriter {
    pub(super) fn call_on_element(&mut self, expr: &mut Expr, mention: &Mention) {
        let Expr::MethodCall(call) = expr else { return };
        let mut unchanged = (*call.receiver).clone();
        let subscripts = subscripts_of(&mut call.receiver);
        // A subscript such as `&key` indexes a map and not an array. Hoisting it would lose a
        // coercion.
        if subscripts.iter().all(|it| matches!(peeled(it), Expr::Reference(_))) {
            return;
        }
        let is_evident = mention.is_array && !matches!(peeled(subscripts[0]), Expr::Tuple(_));
        let is_enough = is_evident && subscripts.len() == 1 && !mention.may_lead_to_arrays();
        let is_read = self.may_use(&call.args, mention);
        // `At` may borrow the whole array mutably. That conflicts with an argument that reads the
        // array, and with a borrow of another element's field.
        let may_wrap = is_evident || !(is_read || self.names.has_borrowed_field(&mention.root));
        let mut hoisted = Hoisted::default();
        if !is_enough || is_read || subscripts.iter().any(|it| names(it, &mention.root)) {
            subscripts.into_iter().for_each(|subscript| hoisted.take(subscript));
            unchanged.clone_from(&call.receiver);
        }
        if is_read && is_evident {
            let operands = call.args.iter_mut().filter(|it| !matches!(it, Expr::Closure(_)));
            operands.for_each(|it| hoisted.take(it));
        }
        if !hoisted.is_empty() {
            // The result may borrow an argument's temporary, which must outlive the `match`.
            let is_temporary = |it: &Expr| matches!(it, Expr::Reference(it) if !is_place(&it.expr));
            let first = call.args.iter_mut().find(|it| !matches!(it, Expr::Lit(_) | Expr::Path(_)));
            first.filter(|it| is_temporary(it)).into_iter().for_each(|it| hoisted.take(it));
        }
        if may_wrap {
            wrap_subscripts(&mut call.receiver, is_evident);
        }
        self.changes += 1;
        if !is_enough && !mention.is_section {
            self.watch_call(expr, &begin_call(unchanged, may_wrap.then_some(is_evident)));
        }
        hoisted.before(expr);
    }

    /// Whether `arguments` may use the array of `mention`.
    fn may_use(&self, arguments: &impl ToTokens, mention: &Mention) -> bool {
        let overlaps =
            |other: Mention| other.base.holds(&mention.base) || mention.base.holds(&other.base);
        let paths = field_paths(arguments.to_token_stream());
        paths.iter().any(|it| self.names.mention(&it.place).is_some_and(overlaps))
    }
}

/// An expression that evaluates `element`, whose subscripts are variables, once more while anything
/// is present. It checks an element that no `At` serves, and watches one that is itself a vector.
///
/// `wrapping` is the argument for [`wrap_subscripts`], if the call's subscripts are wrapped.
fn begin_call(mut element: Expr, wrapping: Option<bool>) -> TokenStream {
    let (support, _) = support(Span::call_site());
    let keys: Vec<_> = subscripts_of(&mut element).into_iter().map(|it| it.clone()).collect();
    let is_unserved = wrapping.and_then(|is_evident| wrap_subscripts(&mut element, is_evident));
    let is_unserved = is_unserved.unwrap_or(quote!(true));
    let begin = fields::with_address(&element, false, |it| {
        quote!(
            if #is_unserved { #support::Receiver(#it).element() }
            #support::Receiver(#it).call(true)
        )
    });
    quote!(match (#(#support::Key(&#keys).copy_if_active(),)*) {
        (#(::core::option::Option::Some(#keys),)*) => #begin,
        _ => ::core::option::Option::None,
    })
}

/// Wraps each subscript of `place` in an `At`, if its container accepts one. `is_evident` says that
/// the outermost container is known to. Returns an expression that is true if the last subscript is
/// left unwrapped.
fn wrap_subscripts(place: &mut Expr, is_evident: bool) -> Option<TokenStream> {
    let (support, _) = support(Span::call_site());
    match peeled_mut(place) {
        Expr::Field(ExprField { base: inner, .. }) | Expr::Unary(ExprUnary { expr: inner, .. }) => {
            wrap_subscripts(inner, is_evident)
        }
        Expr::Index(ExprIndex { expr: container, index, .. }) => {
            let probe = type_probe(&quote!(&raw const #container));
            if wrap_subscripts(container, is_evident).is_none() && is_evident {
                **index = parse_quote!(#support::At(#index));
                return Some(quote!(false));
            }
            **index = parse_quote!(#probe.at(#index));
            Some(quote!(!#probe.takes_at()))
        }
        _ => None,
    }
}

/// The runtime's `Container` for what `pointer` points at. It neither evaluates nor borrows that.
pub fn type_probe(pointer: &TokenStream) -> TokenStream {
    let ((support, _), probe) = (support(Span::call_site()), hidden("container"));
    quote!(({
        #[allow(unreachable_code, clippy::all, clippy::pedantic)]
        let #probe = if false {
            loop {}
            #support::Container::of(#pointer)
        } else {
            #support::Container::INFERRED
        };
        #probe
    }))
}
