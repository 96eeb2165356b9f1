//! The `reduction` and `scan` clauses.

use super::Clauses;
use crate::generated::{hidden, literally};
use crate::place::{FieldPath, spelling};
use omp_syntax::Combiner;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{BinOp, Error, Expr, Token};

/// How the source and the generated code write a [`Combiner`].
pub trait CombinerSyntax {
    /// Whether `op` or `op=` updates an accumulator of this operator.
    fn is_applied_by(&self, op: &BinOp) -> bool;

    /// The expression that combines `a` and `b`.
    fn applied(self, a: &impl ToTokens, b: &impl ToTokens) -> TokenStream;

    /// The marker type that stands for the operator. `checks` says whether overflow panics.
    fn marker_type(self, checks: TokenStream) -> TokenStream;

    /// An example of an update of `variable`, for error messages.
    fn example(self, variable: &str) -> String;
}

impl CombinerSyntax for Combiner {
    fn is_applied_by(&self, op: &BinOp) -> bool {
        match op {
            BinOp::Add(_) | BinOp::AddAssign(_) | BinOp::Sub(_) | BinOp::SubAssign(_) => {
                *self == Self::Sum
            }
            BinOp::Mul(_) | BinOp::MulAssign(_) => *self == Self::Product,
            BinOp::BitAnd(_) | BinOp::BitAndAssign(_) | BinOp::And(_) => {
                matches!(self, Self::BitAnd | Self::All)
            }
            BinOp::BitOr(_) | BinOp::BitOrAssign(_) | BinOp::Or(_) => {
                matches!(self, Self::BitOr | Self::Any)
            }
            BinOp::BitXor(_) | BinOp::BitXorAssign(_) => *self == Self::BitXor,
            _ => false,
        }
    }

    fn applied(self, a: &impl ToTokens, b: &impl ToTokens) -> TokenStream {
        let symbol: TokenStream = self.symbol().parse().expect("it is an operator or a name");
        match self {
            // A type of the user's may have `+=` alone.
            Self::Sum => {
                let sum = hidden("sum");
                quote!({ let mut #sum = #a; #sum += #b; #sum })
            }
            _ if self.is_method() => quote!(#a.#symbol(#b)),
            _ => quote!(#a #symbol #b),
        }
    }

    fn marker_type(self, checks: TokenStream) -> TokenStream {
        let name = literally(&self);
        let checks = matches!(self, Self::Sum | Self::Product).then(|| quote!(<{ #checks }>));
        quote!(::omp::__private::operator::#name #checks)
    }

    fn example(self, variable: &str) -> String {
        let symbol = self.symbol();
        match self {
            _ if self.is_method() => {
                format!("`{variable} = {}.{symbol}(..)`", variable.trim_start_matches('*'))
            }
            Self::All | Self::Any => format!("`{variable} = {variable} {symbol} ..`"),
            _ => format!("`{variable} {symbol}= ..`"),
        }
    }
}

/// One variable of a clause.
#[derive(Clone)]
pub struct Reduction {
    pub operator: Combiner,
    /// As the user wrote it, which may be `*total`.
    pub variable: Expr,
    pub place: FieldPath,
    /// Whether the clause is `scan`.
    pub scanned: bool,
    /// Whether the body indexes it.
    pub is_array: bool,
    /// The variables that it stands for, if it is the hidden accumulator of an `if` that keeps the
    /// least or the greatest candidate.
    pub targets: Vec<Expr>,
}

impl Reduction {
    /// Adds the variables of one clause to those of the earlier ones.
    pub(super) fn parse_clause(
        input: ParseStream<'_>,
        scanned: bool,
        all: &mut Vec<Self>,
    ) -> syn::Result<()> {
        let (span, mut symbol) = (input.span(), String::new());
        while !input.is_empty() && !input.peek(Token![:]) {
            symbol += &input.parse::<TokenTree>()?.to_string();
        }
        let operator = Combiner::ALL.into_iter().find(|known| known.symbol() == symbol);
        let (Some(operator), Ok(_)) = (operator, input.parse::<Token![:]>()) else {
            let known = Combiner::ALL.map(|known| format!("`{}`", known.symbol())).join(", ");
            let message = format!("write one of the operators {known} and a colon, as in `+: sum`");
            return Err(Error::new(span, message));
        };
        if input.is_empty() {
            return Err(Error::new(span, "name a variable after the colon, as in `+: sum`"));
        }
        for variable in Punctuated::<Expr, Token![,]>::parse_terminated(input)? {
            // A section reduces like the whole array, since other elements keep their values.
            let variable = match variable {
                Expr::Index(section) if matches!(*section.index, Expr::Range(_)) => *section.expr,
                whole => whole,
            };
            let Some(place) = FieldPath::of(&variable) else {
                return Err(Error::new_spanned(variable, "expected a variable, or a field of one"));
            };
            if all.iter().any(|earlier| earlier.place.overlaps(&place)) {
                let message = format!("`{}` is named twice; keep one", spelling(&variable));
                return Err(Error::new_spanned(variable, message));
            }
            all.push(Self {
                operator,
                variable,
                place,
                scanned,
                is_array: false,
                targets: Vec::new(),
            });
        }
        Ok(())
    }
}

impl Clauses {
    /// Notes which reductions are of arrays, and puts those last.
    pub fn find_reduced_arrays(&mut self, body: &syn::Block) -> syn::Result<()> {
        struct Indexed<'a>(&'a mut [Reduction]);

        impl Visit<'_> for Indexed<'_> {
            fn visit_expr_index(&mut self, index: &syn::ExprIndex) {
                let place = FieldPath::of(&index.expr);
                self.0
                    .iter_mut()
                    .for_each(|each| each.is_array |= place.as_ref() == Some(&each.place));
                visit::visit_expr_index(self, index);
            }
        }

        Indexed(&mut self.reductions).visit_block(body);
        self.reductions.sort_by_key(|each| each.is_array);
        match self
            .reductions
            .iter()
            .find(|each| each.is_array && (each.scanned || each.operator == Combiner::User))
        {
            Some(array) => {
                let message = "`scan` and `combine` take single values, not arrays; wrap the array in a \
                               struct that implements `omp::Reduce`";
                Err(Error::new_spanned(&array.variable, message))
            }
            None => Ok(()),
        }
    }

    /// The scalar variables of `reduction` and `scan`.
    pub fn accumulators(&self) -> impl Iterator<Item = &Reduction> {
        self.reductions.iter().filter(|each| !each.is_array)
    }
}
