//! `#[declare_target]` on an operator's `impl`. std's trait has no room for a companion, so the
//! `impl` is mirrored as an `impl` of `Overload`.

use super::companion::{self, DeclaredFunction, FunctionOwner};
use super::{bounds, signature};
use crate::diagnostics::Diagnostics;
use crate::generated::{front, hidden, quietly};
use crate::place::same_tokens;
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{
    FnArg, ImplItem, ImplItemFn, ItemImpl, Path, PathArguments, Type, TypePath, parse_quote,
};

const BINARY: &str = "Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr";
const OTHERS: &str =
    "Neg Not Index IndexMut From TryFrom PartialEq PartialOrd Sum Product Clone Default Iterator";
/// The provided methods of the comparison traits, which lowering derives from `eq` and
/// `partial_cmp`.
const PROVIDED: &str = "ne lt le gt ge";

/// The `impl` of `Overload` for `block`, if the trait at `path` is an operator.
pub fn mirror(block: &ItemImpl, path: &Path, errors: &mut Diagnostics) -> Option<TokenStream> {
    let name = path.segments.last()?.ident.to_string();
    if !lists(OTHERS, &name) && !lists(BINARY, name.strip_suffix("Assign").unwrap_or(&name)) {
        return None;
    }
    let mut mirrors = TokenStream::new();
    for item in &block.items {
        match item {
            ImplItem::Fn(method) if lists(PROVIDED, &method.sig.ident.to_string()) => errors.error(
                &method.sig.ident,
                "kernels compare by `eq` and `partial_cmp` alone; remove this method",
            ),
            // No built-in calls `clone_from`, so an override of it is harmless.
            ImplItem::Fn(method) if method.sig.ident == "clone_from" => {}
            // Nothing that kernels do with an iterator depends on its hint.
            ImplItem::Fn(method) if method.sig.ident == "size_hint" => {}
            ImplItem::Fn(method) if name == "Iterator" && method.sig.ident != "next" => errors
                .error(
                    &method.sig.ident,
                    "kernels run an iterator by `next` alone; remove this method",
                ),
            // There may be several versions of the method, under different `cfg`s.
            ImplItem::Fn(method) => mirrors.extend(mirror_of(method.clone(), block, path, errors)),
            ImplItem::Macro(call) => errors.error(
                &call.mac.path,
                "kernels can't see inside this macro; write its methods out",
            ),
            _ => {}
        }
    }
    mirrors.extend(summand(block, path));
    Some(mirrors)
}

/// Lets `reduction(+: ..)` sum a type that adds its own values with `+=`.
fn summand(block: &ItemImpl, path: &Path) -> Option<TokenStream> {
    let (last, ty) = (path.segments.last().filter(|it| it.ident == "AddAssign")?, &block.self_ty);
    if let PathArguments::AngleBracketed(generics) = &last.arguments {
        let is_own = |right| same_tokens(right, ty) || same_tokens(right, quote!(Self));
        generics.args.iter().all(is_own).then_some(())?;
    }
    let (mut generics, front, allow) = (block.generics.clone(), front(), quietly());
    // With `for`, a bound that doesn't hold is no error.
    let marked = quote!(#front::overload::Overload<#front::overload::AddAssign, Self>);
    let bound = parse_quote!(for<'__omp> Self: #front::DeviceCopy + #marked);
    generics.make_where_clause().predicates.push(bound);
    let (parameters, _, clause) = generics.split_for_impl();
    let own_sum = quote!(::omp::__private::runtime::own_sum);
    let [term, is_whole] = ["term", "is_whole"].map(hidden);
    Some(quote! {
        #allow
        impl #parameters #own_sum::Summand for #ty #clause {
            const ZERO: Self = #front::variants::zero();

            #[inline(always)]
            fn plus(mut self, #term: Self, _: ::core::primitive::bool) -> Self {
                ::core::ops::AddAssign::add_assign(&mut self, #term);
                self
            }

            #[inline]
            fn adds_in_parts(self, #is_whole: ::core::primitive::bool) -> ::core::primitive::bool {
                #is_whole && #own_sum::may_split(self)
            }
        }
    })
}

fn mirror_of(
    mut method: ImplItemFn,
    block: &ItemImpl,
    path: &Path,
    errors: &mut Diagnostics,
) -> Option<TokenStream> {
    let last = path.segments.last()?;
    let (operator, name) = (&last.ident, last.ident.to_string());
    let right = match &last.arguments {
        PathArguments::AngleBracketed(generics) if !generics.args.is_empty() => {
            let right = &generics.args[0];
            quote!(#right)
        }
        _ if lists("Neg Not Clone Default Iterator", &name) => quote!(()),
        _ => quote!(Self),
    };
    if let ("Sum" | "Product", Some(FnArg::Typed(items))) = (&*name, method.sig.inputs.first_mut())
    {
        // Lowering doesn't use the iterator's type, so any concrete one will do.
        *items.ty = parse_quote!(::core::array::IntoIter<#right, 0>);
    }
    let with_output =
        if name == "IndexMut" { parse_quote!(::core::ops::Index<#right>) } else { path.clone() };
    let output = block.items.iter().find_map(|item| match item {
        ImplItem::Type(output) => Some(output.ty.clone()),
        _ => None,
    });
    QualifyOutput { operator: with_output, output }.visit_impl_item_fn_mut(&mut method);

    let function =
        DeclaredFunction { attributes: &method.attrs, signature: &method.sig, body: &method.block };
    let owner = FunctionOwner { generics: block.generics.clone(), ..FunctionOwner::unknown() };
    let mut callee = function.callee(&owner, errors);
    if name == "Index" {
        // Kernels index what lies behind all references.
        let (front, left) = (front(), &block.self_ty);
        callee = quote!({
            use #front::overload::{IndexedBehindReference as _, IndexedByReference as _};
            #front::witness::slot::<#front::overload::Operands<#left, #right>>().or_hidden(#callee)
        });
    }
    let (arguments, types) = (companion::arguments(), signature::argument_types(&method.sig));
    let mut bounded = block.clone();
    crate::generic::bound_impl(&mut bounded);
    let mut generics = bounded.generics;
    bounds::require_device_types(&mut generics, bounds::split_closures(&block.generics).1);
    let (parameters, _, clause) = generics.split_for_impl();
    let check = is_of_std(path, &method.sig.ident);
    let (allow, left, front) = (quietly(), &block.self_ty, front());
    let conditions = companion::conditions(&method.attrs);
    Some(quote! {
        #conditions
        #allow
        impl #parameters #front::overload::Overload<#front::overload::#operator, #right> for #left #clause {
            fn callee() -> #front::Callee {
                let #arguments = #front::witness::slot::<#types>();
                #check
                #callee
            }
        }
    })
}

/// A statement that compiles only if the trait at `path` is std's, and not another of its name.
fn is_of_std(path: &Path, function: &Ident) -> Option<TokenStream> {
    let last = path.segments.last()?;
    let (module, instance) = match last.ident.to_string().as_str() {
        "From" | "TryFrom" => (quote!(convert), None),
        "PartialEq" | "PartialOrd" => (quote!(cmp), None),
        "Clone" => (quote!(clone), None),
        "Default" => (quote!(default), None),
        "Iterator" => (quote!(iter), None),
        "Sum" | "Product" => (quote!(iter), Some(quote!(::<::core::iter::Empty<_>>))),
        _ => (quote!(ops), None),
    };
    let front = front();
    Some(quote!(#front::witness::same_function(
        &<Self as #path>::#function #instance,
        &<Self as ::core::#module::#last>::#function #instance,
    );))
}

/// Qualifies `Self::Output`, `Self::Error` or `Self::Item` with the operator's trait, since it is ambiguous
/// outside the original `impl`.
struct QualifyOutput {
    operator: Path,
    output: Option<Type>,
}

impl QualifyOutput {
    fn is_associated(&self, name: &Ident) -> bool {
        name == match self.operator.segments.last() {
            Some(last) if last.ident == "TryFrom" => "Error",
            Some(last) if last.ident == "Iterator" => "Item",
            _ => "Output",
        }
    }
}

impl VisitMut for QualifyOutput {
    fn visit_type_path_mut(&mut self, ty: &mut TypePath) {
        let mut names = ty.path.segments.iter().map(|segment| &segment.ident);
        if let (Some(first), Some(second), None) = (names.next(), names.next(), names.next())
            && first == "Self"
            && self.is_associated(second)
        {
            let operator = &self.operator;
            *ty = parse_quote!(<Self as #operator>::#second);
        } else {
            visit_mut::visit_type_path_mut(self, ty);
        }
    }

    fn visit_expr_path_mut(&mut self, path: &mut syn::ExprPath) {
        let segments: Vec<_> = path.path.segments.iter().collect();
        if let [first, second, item] = segments[..]
            && first.ident == "Self"
            && self.is_associated(&second.ident)
        {
            let operator = &self.operator;
            *path = parse_quote!(<<Self as #operator>::#second>::#item);
        } else {
            visit_mut::visit_expr_path_mut(self, path);
        }
    }

    /// A struct literal can't have a qualified path, so it gets the type itself.
    fn visit_expr_struct_mut(&mut self, literal: &mut syn::ExprStruct) {
        let mut names = literal.path.segments.iter().map(|segment| &segment.ident);
        if let Some(Type::Path(output)) = &self.output
            && names.next().is_some_and(|first| first == "Self")
            && names.next().is_some_and(|second| self.is_associated(second))
        {
            let variant = literal.path.segments.iter().nth(2).cloned();
            literal.path = output.path.clone();
            literal.path.segments.extend(variant);
        }
        visit_mut::visit_expr_struct_mut(self, literal);
    }
}
