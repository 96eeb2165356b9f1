//! What the bounds of a kernel's type parameters mean for its calls.
//!
//! rustc treats a bound's methods as the parameter's own. They win over any other trait's with no
//! ambiguity, so no decoy notices them.

use super::{names, source};
use crate::place::identifiers;
use omp_syntax::builtin::{self, lists};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{Generics, Signature, TypeParamBound, WherePredicate};

const NUMBERS: &str = "Num Float Int";
/// The other traits whose methods kernels know, or that have none.
const STANDARD: &str = "Copy Clone Default Debug Display Send Sync Sized DeviceCopy PartialEq Eq \
    PartialOrd Ord Fn FnMut FnOnce Iterator ExactSizeIterator DoubleEndedIterator IntoIterator From \
    Into Sum Product Add Sub Mul Div Rem Neg AddAssign SubAssign MulAssign DivAssign Signed Zero One \
    FloatConst PrimInt Bounded";

/// The traits that bound each type parameter. An `impl Trait` has no name.
#[derive(Clone, Default)]
pub struct Bounds(Vec<(Option<Ident>, Vec<String>)>);

impl Bounds {
    pub fn of(outer: &Generics, signature: &Signature) -> Self {
        let mut bounds = Self::default();
        for generics in [outer, &signature.generics] {
            generics.type_params().for_each(|it| bounds.add(Some(&it.ident), &it.bounds));
            for predicate in generics.where_clause.iter().flat_map(|it| &it.predicates) {
                if let WherePredicate::Type(it) = predicate {
                    let names = identifiers(it.bounded_ty.to_token_stream());
                    bounds.add(names.first().filter(|_| names.len() == 1), &it.bounds);
                }
            }
        }
        signature.inputs.iter().for_each(|input| bounds.visit_fn_arg(input));
        bounds
    }

    /// The bounds of a `#[target]` function. Those of an `impl` or a trait around it are read from
    /// its file, and so count as nameless.
    pub fn of_function(signature: &Signature) -> Self {
        let outer = source::enclosing_generics(&signature.ident).unwrap_or_default();
        let mut bounds = Self::of(&outer, signature);
        for (name, _) in &mut bounds.0 {
            name.take_if(|name| outer.type_params().any(|it| it.ident == *name));
        }
        bounds
    }

    fn add<'b>(&mut self, name: Option<&Ident>, all: impl IntoIterator<Item = &'b TypeParamBound>) {
        let traits = all.into_iter().filter_map(|bound| match bound {
            TypeParamBound::Trait(it) => it.path.segments.last().map(|it| names::text(&it.ident)),
            _ => None,
        });
        match self.0.iter_mut().find(|(known, _)| name.is_some() && known.as_ref() == name) {
            Some((_, known)) => known.extend(traits),
            None => self.0.push((name.cloned(), traits.collect())),
        }
    }

    pub fn is_generic(&self) -> bool {
        self.0.iter().any(|(_, traits)| !has_any(traits, "Fn FnMut FnOnce Num Float Int"))
    }

    pub fn copies_closures(&self) -> bool {
        let copies = |it: &[String]| has_any(it, "FnOnce") && has_any(it, "Copy");
        self.0.iter().any(|(_, traits)| copies(traits))
    }

    /// Wraps the `fact` of a call of `method`, so that the call is refused if a bound may win it.
    /// `answer` is the slot variable of its callee type.
    pub fn checked(&self, method: &Ident, answer: &Ident, fact: &TokenStream) -> TokenStream {
        let row = builtin::method(&names::text(method));
        let mut fact = fact.clone();
        if !self.0.is_empty() && (row.is_some() || self.0.iter().any(|(_, it)| has_users(it))) {
            let all = self.0.iter().flat_map(|(_, traits)| traits.clone());
            let all = all.collect::<Vec<_>>().join(" ");
            fact = quote!(__omp_witness::unless_bound_hides(#fact, #all));
        }
        let is_doubtful = |traits: &[String]| has_any(traits, NUMBERS) && traits.len() > 1;
        let numbers = self.0.iter().filter(|(_, traits)| is_doubtful(traits));
        let numbers: Vec<_> = numbers.filter_map(|(name, _)| name.as_ref()).collect();
        if row.is_some_and(|it| it.receivers & builtin::NUMBER != 0) {
            // With no such bound the path means the constant, whose type's name is no path.
            let functions = quote!({
                trait StandIn { const #method: u8 = 0; }
                impl<T: ?Sized> StandIn for T {}
                [#(::core::any::type_name_of_val(&<#numbers>::#method)),*]
            });
            let (name, functions) =
                (names::text(method), if numbers.is_empty() { quote!([]) } else { functions });
            let is_provided = quote!((&&&&&&&&#answer).provides(#name));
            fact = quote!(__omp_witness::unless_bound_replaces(#answer, #fact, #is_provided, &#functions));
        }
        fact
    }
}

impl Visit<'_> for Bounds {
    fn visit_type_impl_trait(&mut self, anonymous: &syn::TypeImplTrait) {
        self.add(None, &anonymous.bounds);
        visit::visit_type_impl_trait(self, anonymous);
    }
}

fn has_any(traits: &[String], names: &str) -> bool {
    traits.iter().any(|it| lists(names, it))
}

fn has_users(traits: &[String]) -> bool {
    traits.iter().any(|it| !lists(NUMBERS, it) && !lists(STANDARD, it))
}
