//! Companions that map each method of `Complex` to the function that kernels run for it.

use super::{ComplexPart, arithmetic, elementary};
use crate::Callee;
use crate::witness::{Declared, Slot, any, in_place_of_foreign};
use num_complex::Complex;
use num_traits::Float;
use std::ops::Neg;

macro_rules! companions {
    ($($module:ident where T: $bound:path { $($name:ident $function:ident $arguments:ty => $result:ty;)* })*) => {
        /// The companions that `#[declare_target]` would have given `Complex`.
        pub trait ComplexCompanions<T: ComplexPart> {$($(
            #[doc(hidden)]
            #[allow(clippy::wrong_self_convention, reason = "each companion takes `&self`")]
            fn $name(&self, _: Slot<$arguments>) -> ($result, Declared<impl Fn() -> Callee + Copy>)
            where
                T: $bound,
            {
                (any(), Declared(|| in_place_of_foreign($module::$function::with_declare_target::<T>)))
            }
        )*)*}
    };
}

impl<T: ComplexPart> ComplexCompanions<T> for Complex<T> {}

companions! {
    arithmetic where T: ComplexPart {
        new_with_declare_target new (T, (T,)) => Complex<T>;
        i_with_declare_target imaginary_unit ((), ()) => Complex<T>;
        norm_sqr_with_declare_target norm_sqr (&Complex<T>, ()) => T;
        scale_with_declare_target multiply_by_real (&Complex<T>, (T,)) => Complex<T>;
        unscale_with_declare_target divide_by_real (&Complex<T>, (T,)) => Complex<T>;
        powu_with_declare_target unsigned_power (&Complex<T>, (u32,)) => Complex<T>;
    }
    arithmetic where T: Neg<Output = T> {
        conj_with_declare_target conjugate (&Complex<T>, ()) => Complex<T>;
        inv_with_declare_target invert (&Complex<T>, ()) => Complex<T>;
        powi_with_declare_target signed_power (&Complex<T>, (i32,)) => Complex<T>;
    }
    elementary where T: Float {
        norm_with_declare_target norm (Complex<T>, ()) => T;
        arg_with_declare_target arg (Complex<T>, ()) => T;
        to_polar_with_declare_target to_polar (Complex<T>, ()) => (T, T);
        cis_with_declare_target cis (T, ()) => Complex<T>;
        from_polar_with_declare_target from_polar (T, (T,)) => Complex<T>;
        exp_with_declare_target exp (Complex<T>, ()) => Complex<T>;
        ln_with_declare_target ln (Complex<T>, ()) => Complex<T>;
        sqrt_with_declare_target sqrt (Complex<T>, ()) => Complex<T>;
        powf_with_declare_target powf (Complex<T>, (T,)) => Complex<T>;
        sin_with_declare_target sin (Complex<T>, ()) => Complex<T>;
        cos_with_declare_target cos (Complex<T>, ()) => Complex<T>;
        is_nan_with_declare_target is_nan (Complex<T>, ()) => bool;
        is_finite_with_declare_target is_finite (Complex<T>, ()) => bool;
    }
}
