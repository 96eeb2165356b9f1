//! The hidden bounds that follow from a subject's own bounds, and from the reach of a kernel's code.
//!
//! A caller has the bounds of its callee and reaches all that the callee does. So it gets the
//! callee's hidden bounds too.

use super::scope::{Scope, Subject, Substitution, arguments, last, name_of};
use super::words::{Words, words};
use crate::declare::{is_marked, mentions_whole};
use crate::generated::front;
use crate::kernel::names;
use crate::place::{identifiers, same_tokens};
use omp_syntax::builtin::{self, lists};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    BoundLifetimes, FnArg, Generics, ImplItem, ItemImpl, ReturnType, Signature, TraitBound,
    TraitItem, Type, parse_quote,
};

const BINARY: &str = "Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr";
const ARITHMETIC: &str = "add sub mul div add_assign sub_assign mul_assign div_assign";

#[derive(Clone, Default)]
pub struct HiddenBounds(Vec<(Option<BoundLifetimes>, Type, TokenStream)>);

impl HiddenBounds {
    /// Those of a companion, beyond `DeviceType` on its type parameters. `code` is what it runs.
    pub fn of_companion(outer: &Generics, signature: &Signature, code: impl ToTokens) -> Self {
        let all = [outer, &signature.generics];
        let Some(scope) = Scope::new(&all, Some(signature), signature.ident.span()) else {
            return Self::default();
        };
        let mut hidden = Self::for_reach(&scope, words(code));
        let held = types(signature).flat_map(|ty| scope.held_by(ty));
        for ty in held.filter(|ty| matches!(ty, Type::Path(_)) && name_of(ty).is_none()) {
            hidden.describe(&scope, ty);
        }
        hidden
    }

    pub(super) fn for_reach(scope: &Scope, words: Words) -> Self {
        let (mut hidden, reach) = (Self::default(), scope.declarations.reach(words));
        for subject in scope.subjects.iter().filter(|it| !it.is_exempt()) {
            let name = identifiers(subject.ty.to_token_stream()).pop();
            let is_reached = name.is_some_and(|name| reach.contains(&name.to_string()));
            if subject.is_associated && !is_reached {
                continue;
            }
            let known = hidden.0.len();
            for bound in needs(scope, subject, &reach) {
                hidden.0.push((subject.lifetimes.clone(), subject.ty.clone(), bound));
            }
            let is_value = hidden.0.len() > known || has_method(subject, &reach);
            if subject.is_associated || is_value && name_of(&subject.ty).is_some() {
                hidden.describe(scope, subject.ty.clone());
            }
        }
        hidden
    }

    fn describe(&mut self, scope: &Scope, ty: Type) {
        let subject = scope.find(&ty).map(|number| &scope.subjects[number]);
        let name = match subject {
            Some(it) if it.is_exempt() || it.has_any("DeviceCopy DeviceView") => return,
            Some(it) if it.has_any("Iterator ExactSizeIterator DoubleEndedIterator") => {
                quote!(KernelIterator)
            }
            _ => quote!(DeviceType),
        };
        let front = front();
        self.push(ty, quote!(#front::#name));
    }

    pub(super) fn push(&mut self, ty: Type, bound: TokenStream) {
        if !self.0.iter().any(|it| same_tokens(&it.1, &ty) && same_tokens(&it.2, &bound)) {
            self.0.push((None, ty, bound));
        }
    }

    /// Adds the bounds on named types. Those on an `impl Trait` are added by visiting its type.
    pub fn add_to(&self, generics: &mut Generics) {
        for (lifetimes, ty, bound) in self.0.iter().filter(|it| !words(&it.1).contains("impl")) {
            // clippy warns of a parameter that has bounds in two places.
            let is_it =
                |it: &&mut syn::TypeParam| name_of(ty) == Some(&it.ident) && !it.bounds.is_empty();
            if lifetimes.is_none()
                && let Some(parameter) = generics.type_params_mut().find(is_it)
            {
                parameter.bounds.push(parse_quote!(#bound));
            } else {
                generics.make_where_clause().predicates.push(parse_quote!(#lifetimes #ty: #bound));
            }
        }
    }
}

impl VisitMut for HiddenBounds {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let own = self.0.iter().filter(|it| same_tokens(&it.1, &*ty));
        let bounds: Vec<_> = own.map(|it| it.2.clone()).collect();
        visit_mut::visit_type_mut(self, ty);
        if matches!(ty, Type::ImplTrait(_)) && !bounds.is_empty() {
            *ty = parse_quote!((#ty #(+ #bounds)*));
        }
    }
}

/// Adds the hidden bounds to the `impl` of a trait, whose companions can't have their own.
pub fn bound_impl(block: &mut ItemImpl) {
    let span = block.impl_token.span();
    let Some(mut scope) = Scope::new(&[&block.generics], None, span) else { return };
    scope.self_type = Some((*block.self_ty).clone());
    let (mut code, mut held) = (Words::new(), Vec::new());
    for item in &block.items {
        if let ImplItem::Fn(method) = item {
            code.extend(words(&method.block));
            let receiver = method.sig.receiver().map(|_| &*block.self_ty);
            held.extend(types(&method.sig).chain(receiver).flat_map(|ty| scope.held_by(ty)));
        }
    }
    let mut hidden = HiddenBounds::for_reach(&scope, code);
    held.into_iter().for_each(|ty| hidden.describe(&scope, ty));
    hidden.add_to(&mut block.generics);
}

/// The types of the result, and of the parameters but for `self`.
fn types(signature: &Signature) -> impl Iterator<Item = &Type> {
    let inputs = signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(&*typed.ty),
        FnArg::Receiver(_) => None,
    });
    inputs.chain(match &signature.output {
        ReturnType::Type(_, ty) => Some(&**ty),
        ReturnType::Default => None,
    })
}

fn needs(scope: &Scope, subject: &Subject, reach: &Words) -> Vec<TokenStream> {
    let front = front();
    if subject.has_of_num_traits("Float Real PrimInt")
        && ARITHMETIC.split(' ').any(|it| reach.contains(it))
    {
        let receiver = quote!(#front::receiver::Receiver<Kind = #front::receiver::NumberKind>);
        return vec![quote!(#front::DeviceCopy), quote!(#front::overload::Plain), receiver];
    }
    let is_number = subject.has_any("Num Float Int");
    let of_bound = |bound| need_of_bound(subject, bound, is_number, reach);
    let mut needs: Vec<_> = subject.foreign.iter().filter_map(of_bound).collect();
    if !is_number && !subject.has_any("DeviceCopy") && has_constant(scope, subject, reach) {
        needs.push(quote!(#front::DeviceView));
    }
    needs
}

/// Whether a function takes or returns `Self`, which kernels must then know.
pub fn takes_self(signature: &Signature) -> bool {
    let is_self = |ty: &Type| mentions_whole(&ty.to_token_stream(), "Self");
    signature.receiver().is_some() || types(signature).any(is_self)
}

/// Whether the code may call a marked trait's method that takes or returns the subject.
fn has_method(subject: &Subject, reach: &Words) -> bool {
    let marked = subject.declared.iter().filter(|it| is_marked(&it.attrs));
    marked.flat_map(|it| &it.items).any(|member| {
        matches!(member, TraitItem::Fn(it) if reach.contains(&it.sig.ident.to_string()) && takes_self(&it.sig))
    })
}

/// Whether the code may use a value of the subject that the host computes, such as `T::default()`.
fn has_constant(scope: &Scope, subject: &Subject, reach: &Words) -> bool {
    let of_std = [("Default", "default"), ("Zero", "zero"), ("One", "one")];
    let is_in_member = |owner: &Subject, member: &TraitItem| {
        let (name, ty) = match member {
            TraitItem::Const(it) => (&it.ident, &it.ty),
            TraitItem::Fn(syn::TraitItemFn {
                sig: Signature { ident, inputs, output, .. },
                ..
            }) if inputs.is_empty()
                && builtin::is_constant(&ident.to_string())
                && let ReturnType::Type(_, ty) = output =>
            {
                (ident, &**ty)
            }
            _ => return false,
        };
        let mut ty = ty.clone();
        Substitution::of_self(owner.ty.clone()).visit_type_mut(&mut ty);
        reach.contains(&name.to_string())
            && scope.held_by(&ty).iter().any(|it| same_tokens(it, &subject.ty))
    };
    of_std.iter().any(|(name, function)| subject.has_any(name) && reach.contains(*function))
        || scope.subjects.iter().any(|owner| owner.members().any(|it| is_in_member(owner, it)))
}

/// The bound that tells kernels the function behind one of std's traits.
fn need_of_bound(
    subject: &Subject,
    bound: &TraitBound,
    is_number: bool,
    reach: &Words,
) -> Option<TokenStream> {
    let (segment, front) = (last(&bound.path), front());
    let (operator, name) = (&segment.ident, names::text(&segment.ident));
    let method = name.replace("Assign", "_assign").to_lowercase();
    let given = arguments(segment).next();
    let right = match &*name {
        "IntoIterator" if reach.contains("into_iter") => {
            return Some(quote!(::core::iter::IntoIterator<IntoIter: #front::KernelIterator>));
        }
        _ if is_number && given.is_none() => return None,
        "Into" if reach.contains("into") => return Some(quote!(#front::KernelInto<#given>)),
        "From" if reach.contains("into") => given?.clone(),
        _ if !reach.contains(&method) => return None,
        "Neg" | "Not" => parse_quote!(()),
        _ if lists("From Sum Product", &name) || lists(BINARY, name.trim_end_matches("Assign")) => {
            given.unwrap_or(&subject.ty).clone()
        }
        _ => return None,
    };
    let lifetimes = &bound.lifetimes;
    (!words(&right).contains("impl"))
        .then(|| quote!(#lifetimes #front::overload::Overload<#front::overload::#operator, #right>))
}
