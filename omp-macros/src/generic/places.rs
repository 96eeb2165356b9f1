//! What a function's declarations show of the types of its places.
//!
//! Only the subjects in a type matter, so a reference, an array and an element are not told apart.

use super::scope::{Scope, Substitution, last};
use crate::directive::DirectiveKind;
use crate::place::peeled;
use crate::variables::bindings;
use omp_syntax::builtin::{self, lists};
use quote::ToTokens;
use std::collections::BTreeMap;
use syn::parse::{ParseStream, Parser};
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{
    Expr, GenericArgument, Ident, ItemFn, Member, Pat, PathArguments, ReturnType, TraitItem, Type,
};

/// The methods of std whose result has the elements of their receiver.
const KEEP_ELEMENTS: &str = "clone to_vec to_owned as_slice as_mut_slice iter iter_mut into_iter \
    copied cloned collect rev skip take step_by chunks chunks_mut chunks_exact chunks_exact_mut windows";

pub struct PlaceTypes<'a> {
    scope: &'a Scope,
    /// `None` for a name whose declarations don't all show the same type.
    variables: BTreeMap<String, Option<Type>>,
}

impl<'a> PlaceTypes<'a> {
    pub fn of(function: &ItemFn, scope: &'a Scope) -> Self {
        let variables = [("self".into(), scope.self_type.clone())].into();
        let mut types = Self { scope, variables };
        function.sig.inputs.iter().for_each(|input| types.visit_fn_arg(input));
        types.visit_block(&function.block);
        types
    }

    pub fn of_expr(&self, expr: &Expr) -> Option<Type> {
        match peeled(expr) {
            Expr::Path(path) => match path.path.get_ident() {
                Some(name) => self.variables.get(&name.to_string())?.clone(),
                None => self.associated(path),
            },
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Index(syn::ExprIndex { expr, .. })
            | Expr::Repeat(syn::ExprRepeat { expr, .. }) => self.of_expr(expr),
            Expr::Field(field) => self.field(&self.of_expr(&field.base)?, &field.member),
            Expr::Macro(call) if call.mac.path.is_ident("vec") => {
                let first = |input: ParseStream<'_>| {
                    let first = input.parse();
                    input.parse::<proc_macro2::TokenStream>().and(first)
                };
                self.of_expr(&first.parse2(call.mac.tokens.clone()).ok()?)
            }
            Expr::MethodCall(call) => {
                let receiver = self.of_expr(&call.receiver)?;
                match lists(KEEP_ELEMENTS, &call.method.to_string()) {
                    true if call.method == "clone" => Some(receiver),
                    true => self.items(receiver),
                    false => self.member(&self.scope.element(&receiver), &call.method),
                }
            }
            Expr::Call(call) if let Expr::Path(path) = &*call.func => self.associated(path),
            _ => None,
        }
    }

    /// `ty`, or if it is a subject itself, the `Item` that its bounds give.
    fn items(&self, ty: Type) -> Option<Type> {
        let mut bare = &ty;
        while let Type::Reference(reference) = bare {
            bare = &reference.elem;
        }
        let Some(subject) = self.scope.find(bare) else { return Some(ty) };
        let bounds = self.scope.subjects[subject].foreign.iter();
        let listed = bounds.filter_map(|bound| match &last(&bound.path).arguments {
            PathArguments::AngleBracketed(list) => Some(&list.args),
            _ => None,
        });
        listed.flatten().find_map(|argument| match argument {
            GenericArgument::AssocType(binding) if binding.ident == "Item" => {
                Some(binding.ty.clone())
            }
            _ => None,
        })
    }

    fn field(&self, ty: &Type, member: &Member) -> Option<Type> {
        match (self.scope.element(ty), member) {
            (Type::Tuple(tuple), Member::Unnamed(at)) => {
                tuple.elems.into_iter().nth(at.index as usize)
            }
            (ty, _) => {
                self.scope.fields(&ty)?.into_iter().find(|it| it.0 == *member).map(|it| it.1)
            }
        }
    }

    /// The type of `T::NAME`, or of the result of `T::name` or `Grid::<T>::new`.
    fn associated(&self, path: &syn::ExprPath) -> Option<Type> {
        let segments = Vec::from_iter(&path.path.segments);
        let (name, owner) = segments.split_last().filter(|it| !it.1.is_empty())?;
        let owner: Type = syn::parse2(quote::quote!(#(#owner)::*)).ok()?;
        let text = name.ident.to_string();
        let is_constructor = builtin::is_constant(&text) || lists("new with_capacity", &text);
        self.member(&owner, &name.ident).or(is_constructor.then_some(owner))
    }

    /// The type of a constant or of a method's result, which a trait of the subject `ty` declares.
    fn member(&self, ty: &Type, name: &Ident) -> Option<Type> {
        let subject = &self.scope.subjects[self.scope.find(ty)?];
        let plain = subject.declared.iter().filter(|it| it.generics.params.is_empty());
        let mut found = plain.flat_map(|it| &it.items).find_map(|member| match member {
            TraitItem::Const(it) if it.ident == *name => Some(it.ty.clone()),
            TraitItem::Fn(it) if it.sig.ident == *name && it.sig.generics.params.is_empty() => {
                let ReturnType::Type(_, result) = &it.sig.output else { return None };
                Some((**result).clone())
            }
            _ => None,
        })?;
        Substitution::of_self(ty.clone()).visit_type_mut(&mut found);
        Some(found)
    }

    fn declare(&mut self, pattern: &Pat, value: Option<&Expr>) {
        match (pattern, value.map(peeled)) {
            (Pat::Tuple(parts), Some(Expr::Tuple(values)))
                if parts.elems.len() == values.elems.len() =>
            {
                let pairs = parts.elems.iter().zip(&values.elems);
                pairs.for_each(|(part, value)| self.declare(part, Some(value)));
            }
            _ => self.bind(pattern, value.and_then(|value| self.of_expr(value))),
        }
    }

    fn bind(&mut self, pattern: &Pat, ty: Option<Type>) {
        match pattern {
            Pat::Type(typed) if crate::generic::words(&typed.ty).contains("_") => {
                self.bind(&typed.pat, ty);
            }
            Pat::Type(typed) => self.bind(&typed.pat, Some((*typed.ty).clone())),
            Pat::Reference(inner) => self.bind(&inner.pat, ty),
            Pat::Struct(record) => {
                for field in &record.fields {
                    self.bind(&field.pat, ty.as_ref().and_then(|ty| self.field(ty, &field.member)));
                }
            }
            _ => {
                let ty = ty.filter(|_| matches!(pattern, Pat::Ident(_)));
                let scope = self.scope;
                let text = |ty: &Option<Type>| {
                    ty.as_ref().map(|ty| scope.element(ty).to_token_stream().to_string())
                };
                for binding in bindings(pattern) {
                    let known = self.variables.entry(binding.ident.to_string());
                    let known = known.or_insert(ty.clone());
                    if text(known) != text(&ty) {
                        *known = None;
                    }
                }
            }
        }
    }
}

/// Whether a directive among `attributes` makes its statement a kernel.
fn is_kernel(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().filter_map(DirectiveKind::of).any(|it| it != DirectiveKind::TargetData)
}

impl Visit<'_> for PlaceTypes<'_> {
    fn visit_fn_arg(&mut self, input: &syn::FnArg) {
        if let syn::FnArg::Typed(typed) = input {
            self.bind(&typed.pat, Some((*typed.ty).clone()));
        }
    }

    fn visit_local(&mut self, local: &syn::Local) {
        local.init.iter().for_each(|init| self.visit_local_init(init));
        self.declare(&local.pat, local.init.as_ref().map(|init| &*init.expr));
    }

    fn visit_expr_for_loop(&mut self, each: &syn::ExprForLoop) {
        if !is_kernel(&each.attrs) {
            self.bind(&each.pat, self.of_expr(&each.expr).and_then(|ty| self.items(ty)));
            self.visit_block(&each.body);
        }
    }

    /// No loop of this function captures the parameters of a closure that holds none.
    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        if crate::generic::words(&closure.body).iter().any(|it| it.starts_with("parallel_for")) {
            visit::visit_expr_closure(self, closure);
        }
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        self.bind(pattern, None);
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
