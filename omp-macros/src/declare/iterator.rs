//! Supports functions that return `impl Iterator`.
//!
//! Callers see only the bounds of such a type, so we add `KernelIterator` to them. A companion
//! can't name the type, and takes a type parameter in its place.

use super::bounds;
use syn::{
    GenericArgument, PathArguments, ReturnType, Signature, Type, TypeParamBound, parse_quote,
};

/// The item type, if the function returns `impl Iterator`.
pub fn item(signature: &Signature) -> Option<&Type> {
    let ReturnType::Type(_, result) = &signature.output else { return None };
    let Type::ImplTrait(result) = &**result else { return None };
    result.bounds.iter().find_map(|bound| {
        let TypeParamBound::Trait(bound) = bound else { return None };
        let last = bound.path.segments.last()?;
        let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
        let GenericArgument::AssocType(item) = arguments.args.first()? else { return None };
        bounds::ITERATORS.iter().any(|name| last.ident == name).then_some(&item.ty)
    })
}

/// Adds the `KernelIterator` bound, if the function returns `impl Iterator`.
pub fn reveal(signature: &mut Signature) {
    if item(signature).is_some()
        && let ReturnType::Type(_, result) = &mut signature.output
        && let Type::ImplTrait(result) = &mut **result
    {
        let bound = bounds::kernel_iterator();
        result.bounds.push(parse_quote!(#bound));
    }
}
