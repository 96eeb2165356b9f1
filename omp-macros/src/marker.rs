//! Markers, which record the results of name resolution in a loop's body itself.
//!
//! A marker is a call of a reserved name, so it survives being printed into a macro's arguments.

use crate::generated::PREFIX;
use crate::std_macro::{MacroKind, StdMacro};
use omp_syntax::{Planned, TouchKind};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parse;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprCall, parse_quote_spanned};

/// What a wrapped expression is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// A place outside the loop, as the user wrote it.
    Capture(u32),
    /// A `reduction` variable, as the user wrote it.
    Accumulator(u32),
    /// An index expression whose bounds the launch may have checked.
    Subscript(Planned),
    /// An access to a captured array, with its position among the loop's accesses. It also marks
    /// `*x = ..` where `x` borrows that access. Kernels ignore this marker.
    Access(u32),
    /// The subscript of `a[start..][rest]`, as the pair `(start, rest)`.
    Resliced,
    /// For the kernel: the part of a written capture that an access borrows.
    Touch(u32, TouchKind),
}

impl Marker {
    pub fn name(self) -> String {
        match self {
            Self::Capture(number) => format!("__omp_capture_{number}"),
            Self::Accumulator(number) => format!("__omp_accumulator_{number}"),
            Self::Subscript(planned) => format!("__omp_subscript_{}", planned as u32),
            Self::Access(number) => format!("__omp_access_{number}"),
            Self::Resliced => "__omp_resliced_0".to_owned(),
            Self::Touch(capture, kind) => format!("__omp_touch{}_{capture}", kind as u32),
        }
    }

    pub fn wrap(self, expr: &Expr) -> Expr {
        let span = expr.span();
        let name = Ident::new(&self.name(), span);
        let mut call: ExprCall = parse_quote_spanned!(span=> #name());
        call.args.push(expr.clone());
        Expr::Call(call)
    }

    /// The marker that `expr` is, and what it wraps.
    pub fn read(expr: &Expr) -> Option<(Self, &Expr)> {
        let Expr::Call(call) = expr else { return None };
        let Expr::Path(function) = &*call.func else { return None };
        Some((Self::named(function.path.get_ident()?)?, call.args.first()?))
    }

    fn named(name: &Ident) -> Option<Self> {
        let name = name.to_string();
        let (kind, number) = name.strip_prefix(PREFIX)?.split_once('_')?;
        let number: u32 = number.parse().ok()?;
        Some(match kind {
            "capture" => Self::Capture(number),
            "accumulator" => Self::Accumulator(number),
            "subscript" => {
                let all = [Planned::No, Planned::Conditional, Planned::Unconditional];
                Self::Subscript(*all.get(number as usize)?)
            }
            "resliced" => Self::Resliced,
            "access" => Self::Access(number),
            _ => Self::Touch(
                number,
                *TouchKind::ALL.get(kind.strip_prefix("touch")?.parse::<usize>().ok()?)?,
            ),
        })
    }
}

/// Refuses user code that could pass for a marker, and so for a checked access.
pub fn refuse_forgeries(tokens: TokenStream) -> syn::Result<()> {
    tokens.into_iter().try_for_each(|token| match token {
        TokenTree::Group(group) => refuse_forgeries(group.stream()),
        TokenTree::Ident(name) if Marker::named(&name).is_some() => Err(syn::Error::new(
            name.span(),
            "names that start with `__omp_` are reserved; rename this",
        )),
        _ => Ok(()),
    })
}

/// Replaces each expression for which `replace` returns a new one, outer ones first. That includes
/// the arguments of std's macros, and of others that hold markers.
pub fn rewrite_markers(body: &mut Expr, replace: &mut dyn FnMut(&Expr) -> Option<Expr>) {
    ExprReplacer { replace, changes: 0 }.visit_expr_mut(body);
}

struct ExprReplacer<'a> {
    replace: &'a mut dyn FnMut(&Expr) -> Option<Expr>,
    changes: usize,
}

impl VisitMut for ExprReplacer<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        while let Some(replacement) = (self.replace)(expr) {
            *expr = replacement;
            self.changes += 1;
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        let before = self.changes;
        self.visit_expr_mut(&mut field.expr);
        if self.changes > before {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let before = self.changes;
        if let Some(Ok(mut known)) = StdMacro::parse(call) {
            known.operands_mut().into_iter().for_each(|operand| self.visit_expr_mut(operand));
            if let MacroKind::Matches { pattern, .. } = &mut known.kind {
                self.visit_pat_mut(pattern);
            }
            if self.changes > before {
                call.tokens = known.to_macro().tokens;
            }
        } else if call.tokens.to_string().contains(PREFIX) {
            change_arguments(call, |_, argument| self.visit_expr_mut(argument));
        }
    }
}

/// Calls `change` with each argument of a macro and its position. Returns false if the arguments
/// are neither a list of expressions nor `value; length`.
pub fn change_arguments(call: &mut syn::Macro, mut change: impl FnMut(usize, &mut Expr)) -> bool {
    fn list<Separator: Parse + ToTokens>(
        call: &mut syn::Macro,
        change: &mut impl FnMut(usize, &mut Expr),
    ) -> bool {
        let parsed = call.parse_body_with(Punctuated::<Expr, Separator>::parse_terminated);
        let Ok(mut arguments) = parsed else { return false };
        arguments.iter_mut().enumerate().for_each(|(position, it)| change(position, it));
        call.tokens = arguments.into_token_stream();
        true
    }
    list::<syn::Token![,]>(call, &mut change) || list::<syn::Token![;]>(call, &mut change)
}
