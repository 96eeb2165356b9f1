//! Has rustc confirm that macro hygiene resolves each name in a loop as `resolve` did.

use super::Analysis;
use super::resolve::is_host_macro;
use super::split::claim;
use crate::function::{Function, Mode};
use crate::generated::front;
use crate::kernel;
use crate::marker::change_arguments;
use crate::place::{FieldPath, identifiers};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Macro, Pat, Stmt, parse_quote};

/// A block that never runs, and compiles only if all uses of a captured name mean one variable.
pub fn check(function: &Function, Analysis { clauses, nest, resolved }: &Analysis) -> TokenStream {
    let captured = resolved.captures.iter().map(|capture| &capture.place);
    let assigned: Vec<_> =
        nest.sources.iter().filter_map(|cell| FieldPath::of(&cell.written)).collect();
    let places = captured.chain(&assigned).chain(clauses.reductions.iter().map(|each| &each.place));
    let variables = places
        .map(|place| &place.root)
        .filter(|&root| root != "self" && function.variables.get(root).is_some());
    let outside: Vec<Pat> = variables.map(|root| parse_quote!(#root)).collect();
    let mut body = nest.unresolved.clone();
    if function.mode == Mode::Parallel {
        let has_import = identifiers(body.to_token_stream()).iter().any(|name| name == "use");
        AsInAKernel { has_import }.visit_expr_mut(&mut body);
    }
    let bound = outside.iter().chain(nest.axes.iter().map(|axis| &axis.variable));
    let skeleton = kernel::skeleton::of(bound, &body, function.mode == Mode::Target);
    let claim = claim();
    let pointers =
        resolved.pointers.iter().map(|it| quote_spanned!(it.span()=> #claim::only_points(&#it);));
    let calls = resolved.sliced_calls.iter().map(is_of_the_slice);
    // Unreachable, since the body may move a pointer.
    let pointers =
        (!resolved.pointers.is_empty()).then(|| quote!(if false { loop {} #(#pointers)* }));
    let extremes = &resolved.extremes;
    quote!({ #pointers #(#calls)* #(#extremes)* #skeleton })
}

/// A block that compiles only if method lookup passes the array's own type, where a decoy waits.
fn is_of_the_slice(call: &syn::ExprMethodCall) -> TokenStream {
    let (claim, front, span) = (claim(), front(), call.method.span());
    let (array, method) = (&call.receiver, &call.method);
    let (arguments, values) = (call.args.iter().map(|_| quote!(_: ())), call.args.iter());
    let values = values.map(|_| quote!(loop {}));
    quote_spanned!(span=> {
        trait ThisBlockHasOnlyASliceSoSliceTheArray {
            fn #method(&mut self #(, #arguments)*) -> #front::lookup::Decoy { loop {} }
        }
        impl<T> ThisBlockHasOnlyASliceSoSliceTheArray for ::std::vec::Vec<T> {}
        impl<T, const N: usize> ThisBlockHasOnlyASliceSoSliceTheArray for [T; N] {}
        impl ThisBlockHasOnlyASliceSoSliceTheArray for #front::decoy::Nothing {}
        #claim::is_decoy((*#claim::owner_of(&#array)).#method(#(#values),*));
    })
}

/// Prepares a `#[parallel]` body for the skeleton: drops its items, which may need declarations
/// that the skeleton lacks, and replaces each host macro by a tuple of its arguments.
struct AsInAKernel {
    /// A `use` can shadow a variable, so the items of a body with one are kept.
    has_import: bool,
}

impl VisitMut for AsInAKernel {
    fn visit_block_mut(&mut self, block: &mut Block) {
        block.stmts.retain(|statement| self.has_import || !matches!(statement, Stmt::Item(_)));
        for statement in &mut block.stmts {
            if let Stmt::Macro(call) = statement
                && let Some(arguments) = arguments(&mut call.mac)
            {
                *statement = parse_quote!(#arguments;);
            }
        }
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Macro(call) = expr
            && let Some(arguments) = arguments(&mut call.mac)
        {
            *expr = arguments;
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}

fn arguments(call: &mut Macro) -> Option<Expr> {
    let mut values = Vec::new();
    let mut gather = |_, argument: &mut Expr| match argument {
        Expr::Assign(named) => values.push((*named.right).clone()),
        _ => values.push(argument.clone()),
    };
    (is_host_macro(call) && change_arguments(call, &mut gather))
        .then(|| parse_quote!((#(#values,)*)))
}
