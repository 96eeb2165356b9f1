//! Lists concrete instances of a generic `impl`'s type, in which to look for rival methods.

use crate::kernel::source;
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{GenericParam, ItemImpl, Lifetime, Type, TypeParam, TypeParamBound, parse_quote};

const FLOATS: &str = "f32 f64";
const INTEGERS: &str = "u8 u16 u32 u64 usize i8 i16 i32 i64 isize";
/// The bounds that every number meets.
const BOUNDS: &str = "Num DeviceCopy Copy Clone Default Debug PartialEq PartialOrd Send Sync";

pub struct ImplInstances {
    /// The type of the `impl` behind any references, with `'static` for its lifetimes.
    pub ty: Type,
    /// For each instance, the aliases and constants that give the generic parameters concrete
    /// values.
    pub aliases: Vec<TokenStream>,
}

/// One instance for each primitive number that meets the type parameters' bounds. `None` if the
/// `impl` is for a bare type parameter.
pub fn of(block: &ItemImpl) -> Option<ImplInstances> {
    let (generics, mut ty) = (&block.generics, (*block.self_ty).clone());
    while let Type::Reference(syn::TypeReference { elem, .. })
    | Type::Group(syn::TypeGroup { elem, .. }) = ty
    {
        ty = *elem;
    }
    StaticLifetimes.visit_type_mut(&mut ty);
    if generics.type_params().any(|it| it.ident == ty.to_token_stream().to_string()) {
        return None;
    }
    let is_generic = generics.type_params().next().is_some();
    let numbers = FLOATS.split(' ').chain(INTEGERS.split(' '));
    let instance = |number| generics.params.iter().map(|it| alias(it, number)).collect();
    let mut aliases: Vec<TokenStream> = numbers.filter_map(instance).collect();
    aliases.dedup_by_key(|aliases| aliases.to_string());
    if is_generic && generics.where_clause.is_some() {
        aliases.clear();
    }
    Some(ImplInstances { aliases, ty })
}

/// The names of a parameter's trait bounds. A trait that the user declares gives `None`, even if it
/// is named like one of ours.
fn bound_names(parameter: &TypeParam) -> impl Iterator<Item = Option<String>> {
    let name = |it: &Ident| (!source::declares(&["trait"], it)).then(|| it.to_string());
    parameter.bounds.iter().filter_map(move |bound| match bound {
        TypeParamBound::Trait(bound) if let Some(plain) = bound.path.get_ident() => {
            Some(name(plain))
        }
        TypeParamBound::Trait(bound) => Some(Some(bound.path.segments.last()?.ident.to_string())),
        _ => None,
    })
}

/// An item that defines `parameter` as `number`, or a length as 1. `None` if that misses its
/// bounds.
fn alias(parameter: &GenericParam, number: &str) -> Option<TokenStream> {
    match parameter {
        GenericParam::Type(parameter) => {
            let is_met = bound_names(parameter).all(|bound| match bound.as_deref() {
                Some("Float") => lists(FLOATS, number),
                Some("Int") => lists(INTEGERS, number),
                other => other.is_some_and(|other| lists(BOUNDS, other)),
            });
            let (name, number): (_, Ident) = (&parameter.ident, format_ident!("{number}"));
            is_met.then(|| quote!(type #name = ::core::primitive::#number;))
        }
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
            (ty.to_token_stream().to_string() == "usize").then(|| quote!(const #ident: usize = 1;))
        }
        GenericParam::Lifetime(_) => Some(quote!()),
    }
}

struct StaticLifetimes;

impl VisitMut for StaticLifetimes {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        *lifetime = parse_quote!('static);
    }

    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime = Some(parse_quote!('static));
        self.visit_type_mut(&mut reference.elem);
    }
}
