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
use crate::kernel;
use nest::Nest;
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprForLoop, Pat, parse_quote};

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
    let (skeleton, quietly) = (skeleton(function, clauses, &resolved, &serial), quietly());
    Ok(Expr::Verbatim(quote!(
        #(#conditions)*
        {
            if false {
                #[allow(clippy::needless_range_loop, clippy::manual_memcpy, clippy::manual_slice_fill)]
                #serial
                #quietly
                #skeleton;
            } else {
                #quietly
                { #launch };
            }
        }
    )))
}

/// Has rustc confirm that each name means what it was taken for, and each capture one variable.
fn skeleton(
    function: &Function,
    clauses: &Clauses,
    resolved: &resolve::Resolved,
    serial: &ExprForLoop,
) -> TokenStream {
    let captured = resolved.captures.iter().map(|capture| &capture.place.root);
    let roots = captured.chain(clauses.reductions.iter().map(|reduction| &reduction.place.root));
    let variables = roots.filter(|&root| root != "self" && function.variables.get(root).is_some());
    let bound: Vec<Pat> = variables.map(|root| parse_quote!(#root)).collect();
    kernel::skeleton::of(&bound, &Expr::ForLoop(serial.clone()))
}
