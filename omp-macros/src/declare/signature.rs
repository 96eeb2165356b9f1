//! Reads and checks the signature of a `#[declare_target]` function.

use super::{bounds, iterator};
use crate::diagnostics::Diagnostics;
use crate::kernel::refusal;
use proc_macro2::Ident;
use quote::ToTokens;
use syn::{
    FnArg, GenericParam, Pat, ReceiverKind, ReturnType, Safety, Signature, Type, parse_quote,
};

/// The names of the function's type and const parameters.
pub fn parameters(signature: &Signature) -> impl Iterator<Item = &Ident> {
    signature.generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(parameter) => Some(&parameter.ident),
        GenericParam::Const(parameter) => Some(&parameter.ident),
        GenericParam::Lifetime(_) => None,
    })
}

/// The parameter types, as `(First, (Second, Third))`.
pub fn argument_types(signature: &Signature) -> Type {
    let mut types = inputs(signature).into_iter().map(|(_, ty)| ty);
    let first = types.next().unwrap_or_else(|| parse_quote!(()));
    parse_quote!((#first, (#(#types,)*)))
}

pub fn inputs(signature: &Signature) -> Vec<(Pat, Type)> {
    let input = |input: &FnArg| match input {
        FnArg::Typed(typed) => ((*typed.pat).clone(), (*typed.ty).clone()),
        FnArg::Receiver(receiver) => {
            let ty = match &receiver.kind {
                ReceiverKind::Reference(_, lifetime, mutability) => {
                    parse_quote!(&#lifetime #mutability Self)
                }
                ReceiverKind::Typed(_, ty) => (**ty).clone(),
                _ => parse_quote!(Self),
            };
            let ident = Ident::new("self", receiver.self_token.span);
            let pattern = syn::PatIdent {
                attrs: Vec::new(),
                by_ref: None,
                mutability: receiver.mutability,
                ident,
                subpat: None,
            };
            (Pat::Ident(pattern), ty)
        }
    };
    signature.inputs.iter().map(input).collect()
}

/// The result type, or `()` if a companion can't name it.
pub fn result(signature: &Signature) -> Type {
    match &signature.output {
        ReturnType::Type(_, ty) if is_describable(signature) => (**ty).clone(),
        _ => parse_quote!(()),
    }
}

/// Whether a companion can name the result's type.
fn is_describable(signature: &Signature) -> bool {
    let ReturnType::Type(_, ty) = &signature.output else { return true };
    !matches!(**ty, Type::Never(_)) && !bounds::mentions(&ty.to_token_stream(), "impl")
}

pub fn check(signature: &Signature) -> syn::Result<()> {
    let mut errors = Diagnostics::default();
    if let Some(keyword) = signature.asyncness {
        errors.error(keyword, refusal::ASYNC);
    }
    if let Safety::Unsafe(keyword) = signature.safety {
        errors.error(keyword, "a kernel can't call an `unsafe` function; make it a safe one");
    }
    if iterator::item(signature).is_some() {
        // The companion has an extra type parameter, so a call's turbofish wouldn't fit it.
        let inputs = signature.inputs.to_token_stream();
        for name in
            parameters(signature).filter(|name| !bounds::mentions(&inputs, &name.to_string()))
        {
            let message = "a function for kernels that returns an iterator can be generic only \
                           over its arguments; pass this as an argument";
            errors.error(name, message);
        }
    } else if let ReturnType::Type(_, ty) = &signature.output
        && !is_describable(signature)
    {
        let message = "a function for kernels can't return `!`, or any `impl Trait` but \
                       `impl Iterator<Item = ..>`; name a type, or return `()`";
        errors.error(ty, message);
    }
    signature.inputs.iter().for_each(|parameter| refusal::scan_parameter(parameter, &mut errors));
    let types = inputs(signature).into_iter().map(|(_, ty)| ty).chain([result(signature)]);
    types.for_each(|ty| refusal::scan_type(&ty, &mut errors));
    errors.finish(())
}
