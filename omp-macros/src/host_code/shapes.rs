//! What a variable's declaration shows of its type.

use super::methods::is_named;
use super::names::Names;
use crate::place::peeled;
use omp_syntax::builtin::lists;
use proc_macro2::Ident;
use quote::ToTokens;
use syn::{Expr, GenericArgument, Pat, PathArguments, Type};

pub const NUMBERS: &str = "bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64";

#[derive(Clone, Copy, Default)]
pub struct TypeShape {
    /// Whether it is a slice or a vector, or a reference to one.
    pub is_sequence: bool,
    pub has_numbers: bool,
    /// Whether its elements are slices or vectors themselves.
    pub has_sequences: bool,
    /// Whether it is a closure with an untyped parameter, whose uses therefore can't be tracked.
    pub is_untyped_closure: bool,
}

impl TypeShape {
    pub fn of_type(ty: &Type) -> Self {
        let ty = pointee(ty);
        let element = element_of(ty);
        Self {
            is_sequence: element.is_some() && !matches!(ty, Type::Array(_)),
            has_numbers: element.is_some_and(is_number),
            has_sequences: element.is_some_and(|it| Self::of_type(it).is_sequence),
            is_untyped_closure: false,
        }
    }

    fn of_value(value: &Expr, names: &Names) -> Self {
        let is_section = |it: &Expr| matches!(peeled(it), Expr::Index(it) if matches!(*it.index, Expr::Range(_)));
        let is_sequence = match peeled(value) {
            _ if is_untyped_closure(value) => {
                return Self { is_untyped_closure: true, ..Self::default() };
            }
            Expr::Path(_) => return names.shape_of(value),
            Expr::MethodCall(call) if call.method == "clone" => {
                return names.shape_of(&call.receiver);
            }
            Expr::Reference(borrow) if !is_section(&borrow.expr) => {
                return names.shape_of(&borrow.expr);
            }
            Expr::Macro(call) => call.mac.path.is_ident("vec"),
            Expr::Call(call) => call.func.to_token_stream().to_string().starts_with("Vec ::"),
            Expr::MethodCall(call) => {
                let into = call.turbofish.iter().flat_map(|it| &it.args).next();
                is_named("to_vec", call)
                    || (call.method == "collect"
                        && matches!(into, Some(GenericArgument::Type(it)) if Self::of_type(it).is_sequence))
            }
            Expr::Reference(borrow) => {
                let Expr::Index(section) = peeled(&borrow.expr) else { return Self::default() };
                return names.shape_of(&section.expr);
            }
            _ => false,
        };
        Self { is_sequence, ..Self::default() }
    }
}

/// Whether `value` is a closure with an untyped parameter, perhaps in a box or behind a `&`.
fn is_untyped_closure(value: &Expr) -> bool {
    match peeled(value) {
        Expr::Closure(closure) => closure.inputs.iter().any(|it| !matches!(it, Pat::Type(_))),
        Expr::Reference(borrow) => is_untyped_closure(&borrow.expr),
        Expr::Call(call) => call.args.len() == 1 && is_untyped_closure(&call.args[0]),
        _ => false,
    }
}

/// The shapes of the variables in `pattern` that `value` shows and no type annotation does.
pub fn of_variables<'p>(
    pattern: &'p Pat,
    value: &Expr,
    names: &Names,
) -> Vec<(&'p Ident, TypeShape)> {
    match (pattern, peeled(value)) {
        (Pat::Ident(binding), _) => vec![(&binding.ident, TypeShape::of_value(value, names))],
        (Pat::Type(typed), _) if is_untyped_closure(value) => {
            of_variables(&typed.pat, value, names)
        }
        (Pat::Tuple(patterns), Expr::Tuple(values))
            if patterns.elems.len() == values.elems.len() =>
        {
            let pairs = patterns.elems.iter().zip(&values.elems);
            pairs.flat_map(|(pattern, value)| of_variables(pattern, value, names)).collect()
        }
        _ => Vec::new(),
    }
}

/// The type behind any references.
pub fn pointee(ty: &Type) -> &Type {
    match ty {
        Type::Group(syn::TypeGroup { elem, .. })
        | Type::Reference(syn::TypeReference { elem, .. }) => pointee(elem),
        _ => ty,
    }
}

fn element_of(ty: &Type) -> Option<&Type> {
    match ty {
        Type::Group(group) => element_of(&group.elem),
        Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
            Some(elem)
        }
        Type::Path(path) => {
            let last = path.path.segments.last().filter(|it| it.ident == "Vec")?;
            let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
            let Some(GenericArgument::Type(element)) = arguments.args.first() else { return None };
            Some(element)
        }
        _ => None,
    }
}

pub fn is_array(ty: &Type) -> bool {
    element_of(ty).is_some()
}

pub fn is_number(ty: &Type) -> bool {
    is_one_of(NUMBERS, ty)
}

pub fn is_one_of(names: &str, ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_one_of(names, &group.elem),
        Type::Path(path) => path.path.get_ident().is_some_and(|it| lists(names, &it.to_string())),
        _ => false,
    }
}
