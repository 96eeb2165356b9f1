//! Calls of `omp_front::intrinsic`, in which atomics, scans and teams are spelled out.
//!
//! A kernel keeps them, and the host's closure replaces each by the runtime's counterpart.

use proc_macro2::{Ident, Span, TokenStream};
use syn::{Expr, ExprCall, parse_quote_spanned};

/// Not a function: it wraps a team's inner loop, with its number.
pub const INNER_LOOP: &str = "inner_loop";

/// Not a function: it holds a macro's call, or `()` before a statement that is one, and the
/// accesses that its arguments show.
pub const IN_MACRO: &str = "in_macro";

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
