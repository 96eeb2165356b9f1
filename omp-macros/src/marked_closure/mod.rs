//! Expands *marked* closures: those with `#[declare_target]`, and those that a marked loop or
//! another marked closure names.
//!
//! Such a closure stays a real one, with Rust's rules for what it moves and borrows. But it reaches
//! the places that it captures, its *parts*, through one *environment*, and it registers a
//! description under its own type. The runtime's half is `view/closure`.
//!
//! `survey` finds and tags the closures while they are still as the user wrote them, which is what
//! a kernel runs. `expansion` replaces them last, so that the host runs them as `host_code` has
//! rewritten them. Both find the parts with `parts`, and follow names with `scopes`.

mod description;
mod expansion;
mod parts;
mod scopes;
mod survey;

pub use expansion::expand;
pub use survey::find;

use crate::generated::hidden;
use crate::kernel::Bounds;
use crate::variables::Variables;
use syn::{Attribute, ExprClosure, LitInt, parse_quote};

/// A marked closure, as the user wrote it.
pub struct MarkedClosure {
    written: ExprClosure,
    /// Its body as a kernel runs it.
    kernel: parts::Redirected,
    /// The variables that are in scope around it.
    outside: Variables,
    bounds: Bounds,
    /// Whether it is the value of a `let`, so that only later code may show its parameters' types.
    is_bound: bool,
}

/// The attribute that says which [`MarkedClosure`] a closure is.
fn tag(number: usize) -> Attribute {
    let name = hidden("marked_closure");
    parse_quote!(#[#name(#number)])
}

fn take_tag(closure: &mut ExprClosure) -> Option<usize> {
    let name = hidden("marked_closure");
    let at = closure.attrs.iter().position(|it| it.path().is_ident(&name))?;
    closure.attrs.remove(at).parse_args::<LitInt>().ok()?.base10_parse().ok()
}
