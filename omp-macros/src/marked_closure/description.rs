//! Describes a marked closure's body, as a function of its parts and then its own parameters.

use super::MarkedClosure;

use crate::generated::{front, hidden, quietly};
use crate::kernel::{self, Declaration, Kernel, KernelParameter, Returns};
use crate::place::peeled;
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, Pat, ReturnType, Stmt, parse_quote};

/// The methods whose result may hold a closure.
const ADAPTORS: &str = "map filter filter_map flat_map take_while skip_while map_while scan inspect \
    zip chain enumerate rev skip take step_by flatten copied cloned fuse";

/// A statement that never runs, and ties the closure's description to the variable `marking`.
pub fn describe(closure: &MarkedClosure, marking: &Ident) -> syn::Result<TokenStream> {
    let MarkedClosure { written, kernel, .. } = closure;
    let parts = kernel.parts.iter().enumerate().map(|(position, part)| {
        let (reference, rest) = (&part.reference, (0..position).map(|_| quote!(.1)));
        let value = quote!((#marking.parts() #(#rest)*.0).0);
        KernelParameter { pattern: parse_quote!(#reference), value, typed: false }
    });
    let arguments: Vec<_> =
        (0..written.inputs.len()).map(|position| hidden(format!("argument_{position}"))).collect();
    let inputs = written.inputs.iter().zip(&arguments).map(|(input, argument)| {
        let pattern = if let Pat::Type(typed) = input { &*typed.pat } else { input };
        KernelParameter { pattern: pattern.clone(), value: quote!(#argument), typed: true }
    });
    let value = hidden("result");
    let result = match &written.output {
        ReturnType::Type(_, ty) if !may_hold_closure(&written.body) => {
            Returns::Value((**ty).clone())
        }
        // The witness has closures of its own, so its result would have another type.
        _ if may_hold_closure(&written.body) => Returns::Closure(parse_quote!(_)),
        _ => Returns::Like(quote!(#value)),
    };
    let description = kernel::describe_to(
        &Kernel {
            parameters: parts.chain(inputs).collect(),
            body: &kernel.body,
            span: written.inputs_begin.span(),
            declaration: Some(Declaration { result, path: None }),
            bounds: closure.bounds.clone(),
            arrays: Vec::new(),
        },
        &quote!(#marking.described_by),
    )?;
    let (front, quietly) = (front(), quietly());
    Ok(quote! {
        #quietly
        if false {
            #front::witness::never();
            #(let #arguments = #front::witness::any();)*
            let #value = (#marking.closure())(#(#arguments),*);
            #description
        };
    })
}

/// Whether the value of `body` may be a closure, or an iterator with one.
fn may_hold_closure(body: &Expr) -> bool {
    match peeled(body) {
        Expr::Block(block) => {
            matches!(block.block.stmts.last(), Some(Stmt::Expr(last, None)) if may_hold_closure(last))
        }
        Expr::MethodCall(call) if lists(ADAPTORS, &call.method.to_string()) => {
            call.args.iter().chain([&*call.receiver]).any(may_hold_closure)
        }
        other => matches!(other, Expr::Closure(_)),
    }
}
