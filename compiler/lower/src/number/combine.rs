//! The code of the built-in reduction operators.

use super::Scalar;
use crate::Combiner;
use crate::code::Scalars;

/// Emits a [`Combiner`] other than `User`, which has functions of its own.
pub trait Combine {
    /// The value that changes nothing, of the type of `zero`.
    fn identity(self, zero: Scalar<'_>) -> Scalar<'_>;

    /// Combines two numbers. Integers wrap.
    fn apply<'a>(self, a: Scalar<'a>, b: Scalar<'a>) -> Scalar<'a>;

    /// Combines each number with its counterpart.
    fn apply_to_leaves<'a>(self, a: Scalars<'a>, b: Scalars<'a>) -> Scalars<'a>;
}

impl Combine for Combiner {
    fn identity(self, zero: Scalar<'_>) -> Scalar<'_> {
        let bits = match self {
            Self::Sum if zero.is_float() => return zero.float(-0.0),
            Self::Product => return zero.like(1),
            Self::Min | Self::Max if zero.is_float() => return zero.float(f64::NAN),
            Self::Min => return zero.greatest(),
            Self::Max => return zero.least(),
            Self::BitAnd | Self::All => u64::MAX,
            _ => 0,
        };
        zero.with_bits(bits)
    }

    fn apply<'a>(self, a: Scalar<'a>, b: Scalar<'a>) -> Scalar<'a> {
        match self {
            Self::Sum => a + b,
            Self::Product => a * b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::BitAnd | Self::All => a & b,
            Self::BitOr | Self::Any => a | b,
            Self::BitXor => a ^ b,
            Self::User => unreachable!("it has a function of its own"),
        }
    }

    fn apply_to_leaves<'a>(self, a: Scalars<'a>, b: Scalars<'a>) -> Scalars<'a> {
        a.into_iter().zip(b).map(|(a, b)| self.apply(a, b)).collect()
    }
}
