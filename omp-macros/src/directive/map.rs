//! The `map` and `create` clauses.

use crate::place::peeled;
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Token, UnOp};

/// Mirrors the runtime's `MapType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapType {
    To,
    From,
    ToFrom,
    Alloc,
    Present,
}

/// One array of a clause.
#[derive(Clone)]
pub struct Map {
    pub map_type: MapType,
    pub always: bool,
    /// A variable, with any fields and subscripts.
    pub array: Expr,
}

impl Map {
    pub(super) fn parse_clause(input: ParseStream<'_>) -> syn::Result<Vec<Self>> {
        let always = input.fork().parse::<Ident>().is_ok_and(|word| word == "always");
        if always {
            input.parse::<Ident>()?;
            input.parse::<Option<Token![,]>>()?;
        }
        let advice =
            "write a map type before the arrays: `to:`, `from:`, `tofrom:`, `alloc:` or `present:`";
        let word: Ident = input.parse().map_err(|error| Error::new(error.span(), advice))?;
        let map_type = match word.to_string().as_str() {
            "to" => Some(MapType::To),
            "from" => Some(MapType::From),
            "tofrom" => Some(MapType::ToFrom),
            "alloc" => Some(MapType::Alloc),
            "present" => Some(MapType::Present),
            _ => None,
        };
        match map_type {
            Some(map_type) if input.parse::<Token![:]>().is_ok() => arrays(input, map_type, always),
            _ => Err(Error::new(word.span(), advice)),
        }
    }

    pub(super) fn parse_created(input: ParseStream<'_>) -> syn::Result<Vec<Self>> {
        arrays(input, MapType::Alloc, false)
    }

    /// Whether the host's array may be written, so that it must be mutable.
    pub fn is_mutable(&self) -> bool {
        !matches!(self.map_type, MapType::To | MapType::Present)
    }
}

const ADVICE: &str =
    "expected an array or a section of one, such as `a`, `self.grid` or `a[start..end]`";

fn arrays(input: ParseStream<'_>, map_type: MapType, always: bool) -> syn::Result<Vec<Map>> {
    if let Some(section) = c_section(input.fork().parse()?) {
        return Err(Error::new(section, "write a section as a range, `a[start..start + length]`"));
    }
    let listed = Punctuated::<Expr, Token![,]>::parse_terminated(input);
    let listed = listed.map_err(|error| Error::new(error.span(), ADVICE))?;
    if listed.is_empty() {
        return Err(input.error(ADVICE));
    }
    let map = |array: Expr| match is_array(&array) {
        true => Ok(Map { map_type, always, array }),
        false => Err(Error::new_spanned(array, ADVICE)),
    };
    listed.into_iter().map(map).collect()
}

/// Finds OpenMP's own spelling of a section, `a[start:length]`.
fn c_section(tokens: TokenStream) -> Option<Span> {
    tokens.into_iter().find_map(|token| {
        let TokenTree::Group(subscript) = token else { return None };
        let has_colon = subscript.stream().to_string().replace("::", "").contains(':');
        (subscript.delimiter() == Delimiter::Bracket && has_colon).then(|| subscript.span())
    })
}

fn is_array(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::Path(_) => true,
        Expr::Field(field) => is_array(&field.base),
        Expr::Index(index) => is_array(&index.expr),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)) && is_array(&unary.expr),
        _ => false,
    }
}
