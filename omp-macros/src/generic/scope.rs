//! The subjects that some generic code has, with their traits, and those that a type holds.

use super::declarations::Declarations;
use super::words::words;
use crate::kernel::source;
use crate::place::same_tokens;
use omp_syntax::builtin::lists;
use proc_macro2::Span;
use quote::quote;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    BoundLifetimes, Field, GenericArgument, Generics, Ident, Item, ItemTrait, Member,
    PathArguments, PathSegment, Signature, TraitBound, TraitItem, Type, TypeParamBound,
    WherePredicate, parse_quote,
};

/// Other crates' types, apart from arrays and pointers, that hold their arguments.
const CONTAINERS: &str = "Option Result Complex";
/// How deep supertraits and fields are followed, since they may be circular.
const MAX_DEPTH: usize = 8;

pub struct Subject {
    pub ty: Type,
    /// The `for<'a>` of its predicate.
    pub lifetimes: Option<BoundLifetimes>,
    /// Its bounds and their supertraits, but for those in `declared`.
    pub foreign: Vec<TraitBound>,
    /// Those that the crate declares.
    pub declared: Vec<ItemTrait>,
    /// Whether it is an associated type.
    pub is_associated: bool,
}

impl Subject {
    /// Whether it has one of these traits of other crates.
    pub fn has_any(&self, names: &str) -> bool {
        self.foreign.iter().any(|it| lists(names, &last(&it.path).ident.to_string()))
    }

    /// Whether it has one of these traits of num-traits, which `omp` has namesakes of.
    pub fn has_of_num_traits(&self, names: &str) -> bool {
        self.foreign.iter().any(|bound| {
            let (first, name) = (&bound.path.segments[0].ident, &last(&bound.path).ident);
            let is_from = |it: &&str| first == it || first == name && source::imports(it, name);
            lists(names, &name.to_string()) && ["num_traits", "num"].iter().any(is_from)
        })
    }

    pub fn members(&self) -> impl Iterator<Item = &TraitItem> {
        self.declared.iter().flat_map(|it| &it.items)
    }

    /// Whether it is a closure, or has `?Sized`. No hidden bound helps with either.
    pub fn is_exempt(&self) -> bool {
        self.has_any("Fn FnMut FnOnce") || self.foreign.iter().any(|it| it.maybe.is_some())
    }
}

pub struct Scope {
    pub declarations: Declarations,
    pub subjects: Vec<Subject>,
    pub self_type: Option<Type>,
}

impl Scope {
    /// `None` if the code is not generic over types.
    pub fn new(all: &[&Generics], signature: Option<&Signature>, span: Span) -> Option<Self> {
        let mut written = Written(Vec::new());
        all.iter().for_each(|generics| written.visit_generics(generics));
        signature.iter().flat_map(|it| &it.inputs).for_each(|it| written.visit_fn_arg(it));
        written.0.first()?;
        let declarations = Declarations::around(span);
        let mut scope = Self { declarations, subjects: Vec::new(), self_type: None };
        for (ty, lifetimes, bounds) in written.0 {
            scope.add(ty, lifetimes, &bounds, 0);
        }
        for number in 0..scope.subjects.len() {
            scope.add_associated_types(number);
        }
        Some(scope)
    }

    pub fn find(&self, ty: &Type) -> Option<usize> {
        self.subjects.iter().position(|it| same_tokens(&it.ty, ty))
    }

    fn add(
        &mut self,
        ty: Type,
        lifetimes: Option<BoundLifetimes>,
        bounds: &[TypeParamBound],
        depth: usize,
    ) -> usize {
        let number = self.find(&ty).unwrap_or(self.subjects.len());
        if number == self.subjects.len() {
            let (foreign, declared) = Default::default();
            self.subjects.push(Subject { ty, lifetimes, foreign, declared, is_associated: false });
        }
        for bound in bounds.iter().filter(|_| depth < MAX_DEPTH) {
            let TypeParamBound::Trait(bound) = bound else { continue };
            let (segment, ty) = (last(&bound.path), self.subjects[number].ty.clone());
            let Some(Item::Trait(declared)) = self.declarations.item(&segment.ident) else {
                self.subjects[number].foreign.push(bound.clone());
                continue;
            };
            let mut values = Substitution::new(&declared.generics, segment);
            values.0.push((Ident::new("Self", Span::call_site()), ty.clone()));
            let mut inherited = Vec::from_iter(declared.supertraits.iter().cloned());
            inherited.iter_mut().for_each(|it| values.visit_type_param_bound_mut(it));
            self.subjects[number].declared.push(declared);
            self.add(ty, None, &inherited, depth + 1);
        }
        number
    }

    /// Adds those of the crate's own traits, unless two of the traits have one of the same name.
    fn add_associated_types(&mut self, number: usize) {
        let subject = &self.subjects[number];
        let Some(owner) = name_of(&subject.ty).cloned() else { return };
        let types = subject.members().filter_map(|member| match member {
            TraitItem::Type(it) if it.generics.params.is_empty() => Some(it.clone()),
            _ => None,
        });
        let types: Vec<_> = types.collect();
        for each in &types {
            if types.iter().filter(|it| it.ident == each.ident).count() == 1 {
                let (name, mut bounds) = (&each.ident, Vec::from_iter(each.bounds.iter().cloned()));
                let mut values = Substitution::of_self(parse_quote!(#owner));
                bounds.iter_mut().for_each(|it| values.visit_type_param_bound_mut(it));
                let added = self.add(parse_quote!(#owner::#name), None, &bounds, 0);
                self.subjects[added].is_associated = true;
            }
        }
    }

    /// The subjects that a kernel must know in order to know `ty`. Where the source doesn't show
    /// that, there are none.
    pub fn held_by(&self, ty: &Type) -> Vec<Type> {
        self.held_within(ty, false, MAX_DEPTH).into_iter().map(|(ty, _)| ty).collect()
    }

    /// Those that lie in a type that can be captured only if it is `DeviceCopy`.
    pub fn copied_by(&self, ty: &Type) -> Vec<Type> {
        let held = self.held_within(ty, false, MAX_DEPTH).into_iter();
        held.filter_map(|(ty, is_copied)| is_copied.then_some(ty)).collect()
    }

    fn held_within(&self, ty: &Type, mut is_copied: bool, depth: usize) -> Vec<(Type, bool)> {
        let ty = self.element(ty);
        let parts = match &ty {
            _ if depth == 0 => Vec::new(),
            _ if self.is_subject(&ty) => return vec![(ty, is_copied)],
            Type::Tuple(tuple) => tuple.elems.iter().cloned().collect(),
            Type::Path(path) => {
                let segment = last(&path.path);
                is_copied |= match self.declarations.item(&segment.ident) {
                    Some(Item::Struct(declared)) => derives_copy(&declared),
                    _ => true,
                };
                match self.fields(&ty) {
                    Some(fields) => fields.into_iter().map(|(_, ty)| ty).collect(),
                    None if lists(CONTAINERS, &segment.ident.to_string()) => {
                        arguments(segment).cloned().collect()
                    }
                    None => Vec::new(),
                }
            }
            _ => Vec::new(),
        };
        parts.iter().flat_map(|part| self.held_within(part, is_copied, depth - 1)).collect()
    }

    /// Whether `ty` is a type parameter, an `impl Trait`, or any associated type of a parameter.
    fn is_subject(&self, ty: &Type) -> bool {
        let is_parameter = |ty: &Type| name_of(ty).is_some() && self.find(ty).is_some();
        match ty {
            Type::Path(syn::TypePath { qself: Some(owner), .. }) => is_parameter(&owner.ty),
            Type::Path(path) if path.path.segments.iter().all(|it| it.arguments.is_none()) => {
                let first = &path.path.segments[0].ident;
                is_parameter(&parse_quote!(#first))
            }
            other => matches!(other, Type::ImplTrait(_)),
        }
    }

    /// `ty` without the references, arrays, vectors and aliases around it.
    pub fn element(&self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        for _ in 0..2 * MAX_DEPTH {
            ty = match ty {
                Type::Reference(syn::TypeReference { elem, .. })
                | Type::Paren(syn::TypeParen { elem, .. })
                | Type::Group(syn::TypeGroup { elem, .. })
                | Type::Slice(syn::TypeSlice { elem, .. })
                | Type::Array(syn::TypeArray { elem, .. }) => *elem,
                _ if let Some(inner) = self.meaning(&ty) => inner,
                _ => break,
            };
        }
        ty
    }

    fn meaning(&self, ty: &Type) -> Option<Type> {
        let Type::Path(path) = ty else { return None };
        let segment = last(&path.path);
        match self.declarations.item(&segment.ident) {
            _ if self.is_subject(ty) => None,
            _ if segment.ident == "Self" => self.self_type.clone(),
            Some(Item::Type(mut alias)) => {
                Substitution::new(&alias.generics, segment).visit_type_mut(&mut alias.ty);
                Some(*alias.ty)
            }
            None if lists("Vec Box Arc Mapped", &segment.ident.to_string()) => {
                arguments(segment).next().cloned()
            }
            _ => None,
        }
    }

    /// The fields that kernels see, if the crate declares `ty`.
    pub fn fields(&self, ty: &Type) -> Option<Vec<(Member, Type)>> {
        let Type::Path(path) = ty else { return None };
        let segment = last(&path.path);
        let (generics, lists) = match self.declarations.item(&segment.ident)? {
            Item::Struct(it) => (it.generics, vec![it.fields]),
            Item::Enum(it) => (it.generics, it.variants.into_iter().map(|it| it.fields).collect()),
            _ => return None,
        };
        let mut values = Substitution::new(&generics, segment);
        let is_seen = |field: &Field| !field.attrs.iter().any(|it| it.path().is_ident("omp"));
        let all = lists.iter().flat_map(|fields| fields.members().zip(fields));
        let typed = all.filter(|(_, field)| is_seen(field)).map(|(member, field)| {
            let mut ty = field.ty.clone();
            values.visit_type_mut(&mut ty);
            (member, ty)
        });
        Some(typed.collect())
    }
}

fn derives_copy(declared: &syn::ItemStruct) -> bool {
    let attributes = declared.attrs.iter().filter(|it| it.path().is_ident("derive"));
    let derives = words(quote!(#(#attributes)*));
    derives.contains("Copy")
        && !derives.contains("DeviceView")
        && declared.generics.lifetimes().count() == 0
}

pub fn last(path: &syn::Path) -> &PathSegment {
    path.segments.last().expect("a path has a segment")
}

pub fn name_of(ty: &Type) -> Option<&Ident> {
    match ty {
        Type::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// The types in a segment's angle brackets.
pub fn arguments(segment: &PathSegment) -> impl Iterator<Item = &Type> {
    let list = match &segment.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    };
    list.into_iter().flatten().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

/// The bounds that generics and parameters spell out.
struct Written(Vec<(Type, Option<BoundLifetimes>, Vec<TypeParamBound>)>);

impl Visit<'_> for Written {
    fn visit_type_param(&mut self, parameter: &syn::TypeParam) {
        let name = &parameter.ident;
        self.0.push((parse_quote!(#name), None, parameter.bounds.iter().cloned().collect()));
    }

    fn visit_where_predicate(&mut self, predicate: &WherePredicate) {
        if let WherePredicate::Type(it) = predicate {
            let bounds = it.bounds.iter().cloned().collect();
            self.0.push((it.bounded_ty.clone(), it.lifetimes.clone(), bounds));
        }
    }

    fn visit_type_impl_trait(&mut self, anonymous: &syn::TypeImplTrait) {
        let bounds = anonymous.bounds.iter().cloned().collect();
        self.0.push((Type::ImplTrait(anonymous.clone()), None, bounds));
        visit::visit_type_impl_trait(self, anonymous);
    }
}

/// Replaces a declaration's parameters by their values.
pub struct Substitution(Vec<(Ident, Type)>);

impl Substitution {
    /// A parameter without a value becomes `()`, since its name may mean something else here.
    fn new(generics: &Generics, segment: &PathSegment) -> Self {
        let mut values = arguments(segment).cloned();
        let mut pairs = Vec::new();
        for parameter in &generics.params {
            match parameter {
                syn::GenericParam::Type(it) => {
                    pairs.push((it.ident.clone(), values.next().unwrap_or(parse_quote!(()))));
                }
                // A constant's name is parsed as a type.
                syn::GenericParam::Const(_) => drop(values.next()),
                syn::GenericParam::Lifetime(_) => {}
            }
        }
        Self(pairs)
    }

    pub fn of_self(ty: Type) -> Self {
        Self(vec![(Ident::new("Self", Span::call_site()), ty)])
    }
}

impl VisitMut for Substitution {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let Type::Path(syn::TypePath { qself: None, path, .. }) = ty
            && let Some((_, value)) = self.0.iter().find(|it| it.0 == path.segments[0].ident)
        {
            match name_of(value) {
                _ if path.segments.len() == 1 => *ty = value.clone(),
                Some(name) => path.segments[0].ident = name.clone(),
                None => *ty = parse_quote!(()),
            }
        } else {
            visit_mut::visit_type_mut(self, ty);
        }
    }
}
