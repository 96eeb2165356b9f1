//! What the bounds of a kernel's type parameters mean for its calls.
//!
//! rustc treats a bound's methods as the parameter's own. They win over any other trait's with no
//! ambiguity, so no decoy notices them.

use super::{names, source};
use crate::place::identifiers;
use crate::variables::Callable;
use omp_syntax::builtin::{self, lists};
use proc_macro2::Span;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{Generics, Signature, Type, TypeParamBound, WherePredicate};

const NUMBERS: &str = "Num Float Int";
/// The other traits whose methods kernels know, or that have none.
const STANDARD: &str = "Copy Clone Default Debug Display Send Sync Sized DeviceCopy PartialEq Eq \
    PartialOrd Ord Fn FnMut FnOnce Iterator ExactSizeIterator DoubleEndedIterator IntoIterator From \
    Into Sum Product Add Sub Mul Div Rem Neg AddAssign SubAssign MulAssign DivAssign Signed Zero One \
    FloatConst PrimInt Bounded FromPrimitive ToPrimitive AsPrimitive NumCast NumAssign FloatCore \
    Euclid Pow MulAdd Unsigned LowerExp UpperExp Hash Unpin BitAnd BitOr BitXor Not Shl Shr RemAssign";

/// The built-in methods that every `omp::Num` has.
const OF_NUM: &str = "clone partial_cmp is_zero is_one to_f32 to_f64 to_i32 to_i64 to_u32 to_u64 \
    to_usize";

/// The built-in methods of the traits of std and num-traits, by their markers in `provided`.
const PROVIDERS: &[(&str, &str)] = &[
    ("Ord", "min max clamp cmp"),
    ("Signed", "abs signum abs_sub is_positive is_negative"),
    ("Real FloatCore", "min max abs signum floor ceil round trunc fract recip powi to_degrees"),
    ("Real FloatCore", "to_radians is_sign_positive is_sign_negative"),
    ("Real", builtin::ELEMENTARY_FUNCTIONS),
    ("Real", "abs_sub sqrt"),
    ("Real MulAdd", "mul_add"),
    ("Float FloatCore", "clamp classify is_nan is_infinite is_finite is_normal is_subnormal"),
    ("Float", "copysign"),
    ("PrimInt", "count_ones count_zeros leading_zeros leading_ones trailing_zeros trailing_ones"),
    ("PrimInt", "rotate_left rotate_right swap_bytes reverse_bits"),
    ("PrimInt Pow", "pow"),
    ("Euclid", "div_euclid rem_euclid"),
    ("CheckedEuclid", "checked_div_euclid checked_rem_euclid"),
    ("Saturating", "saturating_add saturating_sub"),
];

/// The methods that have a trait of their own name, as `wrapping_add` has `WrappingAdd`.
const NAMESAKES: &str = "wrapping_add wrapping_sub wrapping_mul wrapping_neg wrapping_shl \
    wrapping_shr checked_add checked_sub checked_mul checked_div checked_rem checked_neg checked_shl \
    checked_shr saturating_add saturating_sub saturating_mul overflowing_add overflowing_sub \
    overflowing_mul";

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

    /// The bounds of a `#[target]` function, and of any `impl` or trait that its file shows around it.
    pub fn of_function(signature: &Signature) -> Self {
        Self::of(&source::enclosing_generics(&signature.ident).unwrap_or_default(), signature)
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

    /// Whether any type may be a parameter, other than a closure's.
    pub fn has_parameters(&self) -> bool {
        self.0.iter().any(|(name, traits)| name.is_some() || !has_any(traits, "Fn FnMut FnOnce"))
    }

    /// What can be called, if `ty` is such a type or a pointer to one.
    pub fn callable(&self, ty: &Type) -> Option<Callable> {
        let mut own = Self::default();
        let traits = match ty {
            Type::Reference(syn::TypeReference { elem, .. })
            | Type::Paren(syn::TypeParen { elem, .. })
            | Type::Group(syn::TypeGroup { elem, .. }) => return self.callable(elem),
            Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
            | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => {
                own.add(None, bounds);
                &own.0[0].1
            }
            Type::Path(path) => {
                let name = path.path.get_ident()?;
                &self.0.iter().find(|(known, _)| known.as_ref() == Some(name))?.1
            }
            _ => return None,
        };
        match has_any(traits, "Fn") {
            true => Some(Callable::Shared),
            // Each call of an `FnOnce + Copy` takes a copy.
            false if has_any(traits, "FnOnce") && has_any(traits, "Copy") => Some(Callable::Shared),
            false => has_any(traits, "FnMut FnOnce").then_some(Callable::Exclusive),
        }
    }

    pub fn has_closures(&self) -> bool {
        self.0.iter().any(|(_, traits)| has_any(traits, "Fn"))
    }

    pub fn has_into(&self) -> bool {
        self.0.iter().any(|(_, traits)| has_any(traits, "Into") || has_users(traits))
    }

    /// Whether a kernel may need more of a type parameter than its bounds give.
    pub fn may_lack_bounds(&self) -> bool {
        self.0.iter().any(|(_, traits)| !has_any(traits, "Fn FnMut FnOnce"))
    }

    pub fn copies_closures(&self) -> bool {
        let copies = |it: &[String]| has_any(it, "FnOnce") && has_any(it, "Copy");
        self.0.iter().any(|(_, traits)| copies(traits))
    }

    /// Wraps the `fact` of a call of `method`, so that the call is refused if a bound may win it.
    /// `answer` is the slot variable of its callee type.
    pub fn checked(&self, method: &Ident, answer: &Ident, fact: &TokenStream) -> TokenStream {
        let (name, mut fact) = (names::text(method), fact.clone());
        let row = builtin::method(&name);
        let may_hide = |it: &&Vec<String>| {
            has_users(it) || row.is_some() && !has_any(it, "Fn FnMut FnOnce") && !it.is_empty()
        };
        let lists: Vec<_> =
            self.0.iter().map(|(_, it)| it).filter(may_hide).map(|it| it.join(" ")).collect();
        if !lists.is_empty() {
            fact = quote!(__omp_witness::unless_bound_hides(#fact, &[#(#lists),*]));
        }
        if row.is_some_and(|it| it.receivers & builtin::NUMBER != 0)
            && !builtin::lists(OF_NUM, &name)
        {
            let has = |marker: &str| {
                let marker = Ident::new(marker, Span::call_site());
                quote!(__omp_witness::provided::ask(__omp_witness::provided::#marker, #answer).is_implemented())
            };
            let (is_number, is_concrete) = (has("Number"), has("Concrete"));
            let providers = providers(&name).map(|it| has(&it));
            fact = quote!(__omp_witness::unless_bound_replaces(#fact, !#is_number || #is_concrete #(|| #providers)*));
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

/// The markers of the traits that have the built-in `method`.
fn providers(method: &str) -> impl Iterator<Item = String> {
    let rows = PROVIDERS.iter().filter(|(_, methods)| lists(methods, method));
    let namesake = method.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
    let namesake = lists(NAMESAKES, method).then(|| namesake.collect());
    rows.flat_map(|(markers, _)| markers.split(' ')).map(String::from).chain(namesake)
}
