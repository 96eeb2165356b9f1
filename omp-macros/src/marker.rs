//! What name resolution has found out about a loop's body, written into the body itself.
//!
//! A marker is a call of a reserved name, so it survives being printed into a macro's arguments.

use omp_syntax::Planned;
use proc_macro2::Ident;
use syn::spanned::Spanned;
use syn::{Expr, parse_quote_spanned};

/// What a wrapped expression is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// A place outside the loop, as the user wrote it.
    Capture(u32),
    /// A `reduction` variable, as the user wrote it.
    Accumulator(u32),
    /// An index expression whose bounds the launch may have checked.
    Subscript(Planned),
    /// An access to a captured array, with its position among the loop's accesses. Kernels never
    /// see this one.
    Access(u32),
}

impl Marker {
    pub fn wrap(self, expr: &Expr) -> Expr {
        let name = match self {
            Self::Capture(number) => format!("__omp_capture_{number}"),
            Self::Accumulator(number) => format!("__omp_accumulator_{number}"),
            Self::Subscript(planned) => format!("__omp_subscript_{}", planned as u32),
            Self::Access(number) => format!("__omp_access_{number}"),
        };
        let span = expr.span();
        let name = Ident::new(&name, span);
        parse_quote_spanned!(span=> #name(#expr))
    }

    /// The marker that `expr` is, and what it wraps.
    pub fn read(expr: &Expr) -> Option<(Self, &Expr)> {
        let Expr::Call(call) = expr else { return None };
        let Expr::Path(function) = &*call.func else { return None };
        let name = function.path.get_ident()?.to_string();
        let (kind, number) = name.strip_prefix("__omp_")?.split_once('_')?;
        let number: u32 = number.parse().ok()?;
        let marker = match kind {
            "capture" => Self::Capture(number),
            "accumulator" => Self::Accumulator(number),
            "subscript" => {
                let all = [Planned::No, Planned::Conditional, Planned::Unconditional];
                Self::Subscript(*all.get(number as usize)?)
            }
            "access" => Self::Access(number),
            _ => return None,
        };
        Some((marker, call.args.first()?))
    }
}
