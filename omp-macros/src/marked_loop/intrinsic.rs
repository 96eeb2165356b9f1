//! Calls of the intrinsics that atomics and teams desugar to.
//!
//! A kernel keeps these calls, and the host closure replaces each by the runtime's counterpart.

use proc_macro2::{Ident, Span, TokenStream};
use syn::{Expr, ExprCall, parse_quote_spanned};

/// A pseudo-intrinsic, `inner_loop(number, for ..)`, that wraps an inner loop of a team.
pub const INNER_LOOP: &str = "inner_loop";

/// A pseudo-intrinsic, `in_macro(call, accesses..)`, that lists the array accesses in an unknown
/// macro's arguments. For a macro statement it comes first, with `()` for `call`.
pub const IN_MACRO: &str = "in_macro";

/// `skippable(value)`, which a thread may evaluate where the serial loop would not.
pub const SKIPPABLE: &str = "skippable";

pub fn call(name: &str, span: Span, arguments: TokenStream) -> Expr {
    let name = Ident::new(name, span);
    parse_quote_spanned!(span=> ::omp::__private::front::intrinsic::#name(#arguments))
}

/// The name of the intrinsic that `call` calls.
pub fn name_of(call: &ExprCall) -> Option<Ident> {
    let Expr::Path(function) = &*call.func else { return None };
    let names: Vec<_> = function.path.segments.iter().map(|segment| &segment.ident).collect();
    match names[..] {
        [_, private, _, module, name] if private == "__private" && module == "intrinsic" => {
            Some(name.clone())
        }
        _ => None,
    }
}

pub fn is_atomic(name: &Ident) -> bool {
    name.to_string().starts_with("atomic_")
}
