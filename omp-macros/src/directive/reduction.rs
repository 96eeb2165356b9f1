//! The `reduction` clause.

use crate::place::{Place, spelling};
use proc_macro2::TokenTree;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{BinOp, Error, Expr, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Sum,
    Product,
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
    All,
    Any,
}

const SYMBOLS: &[(&str, Operator)] = &[
    ("+", Operator::Sum),
    ("*", Operator::Product),
    ("min", Operator::Min),
    ("max", Operator::Max),
    ("&", Operator::BitAnd),
    ("|", Operator::BitOr),
    ("^", Operator::BitXor),
    ("&&", Operator::All),
    ("||", Operator::Any),
];

impl Operator {
    pub fn symbol(self) -> &'static str {
        SYMBOLS.iter().find(|(_, operator)| *operator == self).map_or("", |(symbol, _)| symbol)
    }

    /// Whether `op` or `op=` updates an accumulator of this operator.
    pub fn is_applied_by(self, op: &BinOp) -> bool {
        match op {
            BinOp::Add(_) | BinOp::AddAssign(_) | BinOp::Sub(_) | BinOp::SubAssign(_) => {
                self == Self::Sum
            }
            BinOp::Mul(_) | BinOp::MulAssign(_) => self == Self::Product,
            BinOp::BitAnd(_) | BinOp::BitAndAssign(_) | BinOp::And(_) => {
                matches!(self, Self::BitAnd | Self::All)
            }
            BinOp::BitOr(_) | BinOp::BitOrAssign(_) | BinOp::Or(_) => {
                matches!(self, Self::BitOr | Self::Any)
            }
            BinOp::BitXor(_) | BinOp::BitXorAssign(_) => self == Self::BitXor,
            _ => false,
        }
    }

    /// How to write an update of `variable`.
    pub fn example(self, variable: &str) -> String {
        let symbol = self.symbol();
        match self {
            Self::Min | Self::Max => format!("`{variable} = {variable}.{symbol}(..)`"),
            Self::All | Self::Any => format!("`{variable} = {variable} {symbol} ..`"),
            _ => format!("`{variable} {symbol}= ..`"),
        }
    }
}

/// One variable of a clause.
#[derive(Clone)]
pub struct Reduction {
    pub operator: Operator,
    /// As the user wrote it, which may be `*total`.
    pub variable: Expr,
    pub place: Place,
}

impl Reduction {
    /// Adds the variables of one clause to those of the earlier ones.
    pub(super) fn parse_clause(input: ParseStream<'_>, all: &mut Vec<Self>) -> syn::Result<()> {
        let (span, mut symbol) = (input.span(), String::new());
        while !input.is_empty() && !input.peek(Token![:]) {
            symbol += &input.parse::<TokenTree>()?.to_string();
        }
        let operator = SYMBOLS.iter().find(|(known, _)| *known == symbol);
        let (Some(&(_, operator)), Ok(_)) = (operator, input.parse::<Token![:]>()) else {
            let known: Vec<_> = SYMBOLS.iter().map(|(symbol, _)| format!("`{symbol}`")).collect();
            let known = known.join(", ");
            let message = format!("write one of the operators {known} and a colon, as in `+: sum`");
            return Err(Error::new(span, message));
        };
        if input.is_empty() {
            return Err(Error::new(span, "name a variable after the colon, as in `+: sum`"));
        }
        for variable in Punctuated::<Expr, Token![,]>::parse_terminated(input)? {
            let Some(place) = Place::of(&variable) else {
                return Err(Error::new_spanned(variable, "expected a variable, or a field of one"));
            };
            if all.iter().any(|earlier| earlier.place.overlaps(&place)) {
                let message = format!("`{}` is named twice; keep one", spelling(&variable));
                return Err(Error::new_spanned(variable, message));
            }
            all.push(Self { operator, variable, place });
        }
        Ok(())
    }
}
