//! What a variable's declaration shows of its type.

use super::methods::{ADAPTING, ON_NUMBERS, OWNING, is_any, is_named, may_borrow};
use super::names::Names;
use crate::place::{identifiers, peeled};
use omp_syntax::builtin::lists;
use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Expr, GenericArgument, Pat, PathArguments, Type};

pub const NUMBERS: &str = "bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64";

#[derive(Clone, Copy, Default)]
pub struct TypeShape {
    /// Whether it is a slice or a vector, or a reference to one.
    pub is_sequence: bool,
    pub has_numbers: bool,
    /// Whether its elements are slices or vectors themselves.
    pub has_sequences: bool,
    /// Whether it is a number or text.
    pub is_scalar: bool,
    /// Whether it may own or borrow a `Mapped` or a `Resident`.
    pub is_opaque: bool,
    pub is_reference: bool,
    /// Whether its name is like that of an array of `ndarray`.
    pub is_strided: bool,
}

impl TypeShape {
    /// Whether no borrow can be stored in it.
    pub fn is_plain(self) -> bool {
        self.is_scalar || (self.has_numbers && !self.is_reference)
    }

    pub fn of_type(ty: &Type) -> Self {
        let (is_reference, ty) = (!std::ptr::eq(ty, pointee(ty)), pointee(ty));
        let element = element_of(ty);
        let name = if let Type::Path(path) = ty { path.path.segments.last() } else { None };
        Self {
            is_reference,
            is_strided: name.is_some_and(|it| it.ident.to_string().starts_with("Array")),
            is_sequence: element.is_some() && !matches!(ty, Type::Array(_)),
            has_numbers: element.is_some_and(is_number),
            has_sequences: element.is_some_and(|it| Self::of_type(it).is_sequence),
            is_scalar: is_number(ty) || is_one_of("str String", ty),
            is_opaque: !is_number(element.unwrap_or(ty)),
        }
    }

    fn of_value(value: &Expr, names: &Names) -> Self {
        Self { is_opaque: names.may_own_mapped(value), ..Self::outline_of(value, names) }
    }

    fn outline_of(value: &Expr, names: &Names) -> Self {
        let is_section = |it: &Expr| matches!(peeled(it), Expr::Index(it) if matches!(*it.index, Expr::Range(_)));
        let is_sequence = match peeled(value) {
            Expr::Lit(_) | Expr::Binary(_) => return Self { is_scalar: true, ..Self::default() },

            Expr::Path(_) => return names.shape_of(value),
            Expr::MethodCall(call) if call.method == "clone" => {
                return names.shape_of(&call.receiver);
            }
            Expr::Reference(borrow) if !is_section(&borrow.expr) => {
                return Self { is_reference: true, ..names.shape_of(&borrow.expr) };
            }
            Expr::Macro(call) => call.mac.path.is_ident("vec"),
            Expr::Call(call) => {
                let path = call.func.to_token_stream().to_string();
                let (is_sequence, is_scalar) =
                    (path.starts_with("Vec ::"), path.starts_with("String ::"));
                return Self { is_sequence, is_scalar, ..Self::default() };
            }
            Expr::MethodCall(call) => {
                let into = call.turbofish.iter().flat_map(|it| &it.args).next();
                is_named("to_vec", call)
                    || (call.method == "collect"
                        && matches!(into, Some(GenericArgument::Type(it)) if Self::of_type(it).is_sequence))
            }
            Expr::Reference(borrow) => {
                let Expr::Index(section) = peeled(&borrow.expr) else { return Self::default() };
                return Self { is_reference: true, ..names.shape_of(&section.expr) };
            }
            _ => false,
        };
        Self { is_sequence, ..Self::default() }
    }
}

impl Names {
    /// Whether `value` may own or borrow a `Mapped` or a `Resident`, so that a plain function can
    /// get a stale array out of it.
    pub fn may_own_mapped(&self, value: &Expr) -> bool {
        let any = |values: &Punctuated<Expr, _>| values.iter().any(|it| self.may_own_mapped(it));
        match peeled(value) {
            Expr::Lit(_) | Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) => false,
            Expr::Closure(_) => false,
            Expr::Path(_) => self.shape_of(value).is_opaque,
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Repeat(syn::ExprRepeat { expr, .. })
            | Expr::Index(syn::ExprIndex { expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. }) => self.may_own_mapped(expr),
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => any(elems),
            Expr::Macro(call) if call.mac.path.is_ident("vec") => {
                let elements = &call.mac.tokens;
                let is_empty = elements.is_empty();
                is_empty
                    || syn::parse2(quote!([#elements])).is_ok_and(|it| self.may_own_mapped(&it))
            }
            Expr::MethodCall(call) if is_any(&[OWNING, ON_NUMBERS], call) => false,
            Expr::MethodCall(call) if may_borrow(call) || is_named(ADAPTING, call) => {
                self.may_own_mapped(&call.receiver) || call.method == "zip" && any(&call.args)
            }
            _ => true,
        }
    }

    /// Notes that `pattern` is matched with `value`.
    pub fn note_origin(&mut self, pattern: &Pat, value: &Expr) {
        self.note_opaque(pattern, self.may_own_mapped(value));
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

/// Whether the type leaves nothing to be inferred.
pub fn is_complete(ty: &Type) -> bool {
    !identifiers(ty.to_token_stream()).iter().any(|it| it == "_")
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
