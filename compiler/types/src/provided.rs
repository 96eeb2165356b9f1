//! Tells whether a type parameter's bounds provide a built-in method of numbers.
//!
//! If they don't, the call means a method of one of the user's bounds, which may be a supertrait's
//! or stand on an enclosing `impl`, where no macro sees it.

use crate::callee::BuiltIn;
use crate::receiver::{NumberKind, Receiver, Standard};
use crate::witness::Slot;
use num_traits::{Float, Num, PrimInt, Signed, WrappingAdd};

const OF_NUM: &str = "clone partial_cmp is_zero is_one to_f32 to_f64 to_i32 to_i64 to_u32 to_u64 \
    to_usize";
const OF_ORD: &str = "min max clamp cmp";
const OF_SIGNED: &str = "abs signum abs_sub is_positive is_negative";
const OF_FLOAT: &str = "min max clamp abs signum abs_sub sqrt recip mul_add copysign to_degrees \
    to_radians floor ceil round trunc fract classify is_nan is_infinite is_finite is_normal \
    is_subnormal is_sign_positive is_sign_negative exp exp2 exp_m1 ln log log2 log10 ln_1p cbrt \
    hypot powi powf sin cos tan sin_cos asin acos atan atan2 sinh cosh tanh asinh acosh atanh";
const OF_INT: &str = "pow count_ones count_zeros leading_zeros leading_ones trailing_zeros \
    trailing_ones rotate_left rotate_right swap_bytes reverse_bits checked_add checked_sub \
    checked_mul checked_div saturating_add saturating_sub wrapping_add wrapping_sub wrapping_mul";

macro_rules! levels {
    ($($(#[$doc:meta])* $name:ident [$($bounds:tt)*] [$($borrow:tt)*] $lists:expr;)*) => {$(
        $(#[$doc])*
        pub trait $name {
            /// Whether the receiver is known to have std's or num-traits' method of this name.
            fn provides(&self, name: &str) -> bool {
                let lists: Option<&[&str]> = $lists;
                lists.is_none_or(|all| all.iter().any(|list| list.split(' ').any(|it| it == name)))
            }
        }

        impl<T: $($bounds)*> $name for $($borrow)* Slot<BuiltIn<T>> {}
    )*};
}

/// A number, or a type parameter that stands for one.
pub trait Number: Receiver<Kind = NumberKind> + Num {}

impl<T: Receiver<Kind = NumberKind> + Num> Number for T {}

// Autoref specialization: a call on `&&&&&&&&Slot` picks the first of these that applies.
levels! {
    /// A primitive type, whose own methods win.
    ProvidedByType [Standard] [&&&&&&&] None;
    /// A parameter that is a float.
    ProvidedByFloat [Number + Float] [&&&&&&] Some(&[OF_NUM, OF_FLOAT]);
    /// One that is a signed integer.
    ProvidedBySignedInt [Number + PrimInt + WrappingAdd + Signed] [&&&&&] Some(&[OF_NUM, OF_ORD, OF_INT, OF_SIGNED]);
    /// One that is an integer.
    ProvidedByInt [Number + PrimInt + WrappingAdd] [&&&&] Some(&[OF_NUM, OF_ORD, OF_INT]);
    /// One that has a sign.
    ProvidedBySigned [Number + Signed] [&&&] Some(&[OF_NUM, OF_SIGNED]);
    /// One that has a total order.
    ProvidedByOrd [Number + Ord] [&&] Some(&[OF_NUM, OF_ORD]);
    /// One that is any number.
    ProvidedByNum [Number] [&] Some(&[OF_NUM]);
}

/// The fallback, for a receiver that is no type parameter for numbers.
pub trait ProvidedOtherwise {
    /// Always true.
    fn provides(&self, _name: &str) -> bool {
        true
    }
}

impl<C> ProvidedOtherwise for Slot<C> {}
