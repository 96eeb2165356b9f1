//! `#[parallel_for]`.
//!
//! `nest` brings the loops to one normal form, `resolve` marks what the body captures and lists its
//! accesses, and `races` refuses what can't be parallel. From that one tree come the access table,
//! the host's closure and the kernel, which `launch` puts together.

mod host;
mod items;
mod launch;
mod nest;
mod races;
mod resolve;
mod table;
mod term;

use crate::directive::Clauses;
use crate::function::{Function, StripDirectives};
use crate::generated::quietly;
use nest::Nest;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprForLoop};

pub fn expand(function: &Function, clauses: &Clauses, marked: &ExprForLoop) -> syn::Result<Expr> {
    let mut nest = Nest::new(function, clauses, marked)?;
    let mut resolved = resolve::resolve(function, clauses, &mut nest)?;
    races::check(clauses, &nest, &mut resolved)?;
    let launch = launch::generate(function, clauses, &nest, &resolved)?;

    // The serial loop never runs. It gets the user's warnings and type errors, and has rustc check
    // the borrows that the views hide from it. The allowed lints would advise removing the loop.
    let mut serial = marked.clone();
    StripDirectives.visit_expr_for_loop_mut(&mut serial);
    let conditions = serial.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    let quietly = quietly();
    Ok(Expr::Verbatim(quote!(
        #(#conditions)*
        {
            if false {
                #[allow(clippy::needless_range_loop, clippy::manual_memcpy, clippy::manual_slice_fill)]
                #serial
            } else {
                #quietly
                { #launch };
            }
        }
    )))
}
