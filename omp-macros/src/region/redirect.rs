//! Redirects `return`, `break`, `continue` and `?` in a region, so that they run its closing
//! copies.
//!
//! The copies must borrow the arrays, so a destructor can't make them. Instead each exit becomes a
//! `break` to its own label, after which the copies run and the exit resumes. Separate labels
//! preserve what rustc knows of moves and initialization on each path.

use crate::diagnostics::Diagnostics;
use crate::directive::Map;
use crate::exits::for_each_exit;
use crate::function::Function;
use crate::generated::{hidden, label, runtime};
use crate::place::{identifiers, root_of};
use crate::variables::declares;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Block, Expr, Lifetime, parse_quote};

/// One way out of a region.
pub struct Exit {
    pub label: Lifetime,
    /// Binds what the `break` carries.
    pub pattern: TokenStream,
    /// The original exit, to run once the copies are made.
    pub resume: TokenStream,
}

pub fn redirect_exits(
    function: &mut Function,
    maps: &[Map],
    block: &mut Block,
) -> syn::Result<Vec<Exit>> {
    let (mut exits, mut diagnostics) = (Vec::new(), Diagnostics::default());
    let (value, runtime) = (hidden("value"), runtime(Span::call_site()));
    let code = parse_quote!(#block);
    let roots = maps.iter().filter_map(|map| root_of(&map.array));
    let owners: Vec<_> = roots.filter(|root| !declares(&code, root)).cloned().collect();
    for_each_exit(block, |expr| {
        let label = label(format!("exit_{}_{}", function.regions, exits.len()), expr.span());
        let mut carried = Carried { owners: &owners, names: Vec::new(), values: Vec::new() };
        let resume = match expr {
            Expr::Return(leave) => {
                leave.expr.iter_mut().for_each(|result| carried.extract(result));
                quote!(#leave;)
            }
            Expr::Break(leave) => {
                leave.expr.iter_mut().for_each(|result| carried.extract(result));
                leave.label = leave.label.take().or_else(|| function.innermost_loop());
                quote!(#leave;)
            }
            Expr::Continue(leave) => {
                leave.label = leave.label.take().or_else(|| function.innermost_loop());
                quote!(#leave;)
            }
            Expr::Try(attempt) => {
                let (operand, mark) = (&attempt.expr, attempt.question_token);
                *expr = parse_quote!((match #runtime::branch(#operand) {
                    ::core::result::Result::Ok(#value) => #value,
                    ::core::result::Result::Err(#value) => break #label #value,
                }));
                let resume = quote!(match #value #mark {});
                return exits.push(Exit { label, pattern: quote!(#value), resume });
            }
            _ => {
                let message = "a data region belongs to one thread, so it can't hold `.await`; \
                               keep the array in a `Mapped` instead";
                return diagnostics.error(expr, message);
            }
        };
        let Carried { names, values, .. } = carried;
        let keyword = syn::Token![break](label.span());
        *expr = parse_quote!(#keyword #label (#(#values,)*));
        exits.push(Exit { label, pattern: quote!((#(#names,)*)), resume });
    });
    diagnostics.finish(exits)
}

/// The parts of an exit's value that are evaluated inside the region.
///
/// A mapped variable in `return Ok((grid, steps))` stays in the resumed exit, so that it is moved
/// only once it holds the device's results.
struct Carried<'a> {
    owners: &'a [Ident],
    names: Vec<Ident>,
    values: Vec<Expr>,
}

impl Carried<'_> {
    fn extract(&mut self, result: &mut Expr) {
        let holds_owner =
            identifiers(quote!(#result)).iter().any(|name| self.owners.contains(name));
        match result {
            Expr::Path(_) if holds_owner => {}
            Expr::Tuple(tuple) if holds_owner => {
                tuple.elems.iter_mut().for_each(|part| self.extract(part))
            }
            Expr::Call(call) if holds_owner && is_constructor(&call.func) => {
                call.args.iter_mut().for_each(|part| self.extract(part));
            }
            Expr::Struct(record) if holds_owner && record.rest.is_none() => {
                for field in &mut record.fields {
                    self.extract(&mut field.expr);
                    if !matches!(&field.expr, Expr::Path(path) if self.owners.iter().any(|owner| path.path.is_ident(owner)))
                    {
                        field.colon_token.get_or_insert_default();
                    }
                }
            }
            _ => {
                let name = hidden(format!("part_{}", self.names.len()));
                self.values.push(std::mem::replace(result, parse_quote!(#name)));
                self.names.push(name);
            }
        }
    }
}

pub fn is_constructor(function: &Expr) -> bool {
    let Expr::Path(function) = function else { return false };
    let name = function.path.segments.last().map(|segment| segment.ident.to_string());
    name.is_some_and(|name| name.starts_with(char::is_uppercase))
}
