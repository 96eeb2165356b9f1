//! Maps each operator of `Complex` to the function that kernels run for it.
//!
//! One function serves operands by value and by reference, since lowering looks through references.

use super::{ComplexPart, arithmetic};
use crate::Callee;
use crate::overload::{self, Overload};
use crate::witness::in_place_of_foreign;
use num_complex::Complex;
use omp_macros::declare_target;
use std::ops::Neg;

macro_rules! overloads {
    ($generics:tt $operator:ident $function:path: $($left:ty, $right:ty;)*) => {$(
        overloads!(@one $generics $operator $function: $left, $right);
    )*};
    (@one [$($generics:tt)*] $operator:ident $function:path: $left:ty, $right:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Overload<overload::$operator, $right> for $left {
            fn callee() -> Callee {
                in_place_of_foreign($function)
            }
        }
    };
}

/// Implements an operator for all four combinations of operands by value and by reference.
macro_rules! binary {
    ($generics:tt $operator:ident $function:path: $left:ty, $right:ty) => {
        overloads! {
            $generics $operator $function:
            $left, $right; $left, &$right; &$left, $right; &$left, &$right;
        }
    };
}

macro_rules! operators {
    ($($operator:ident $assigning:ident: $complex:ident $real:ident $reversed:ident;)*) => {$(
        binary!([T: ComplexPart] $operator arithmetic::$complex::with_declare_target::<T>: Complex<T>, Complex<T>);
        binary!([T: ComplexPart] $operator arithmetic::$real::with_declare_target::<T>: Complex<T>, T);
        binary!([] $operator arithmetic::$reversed::with_declare_target::<f32>: f32, Complex<f32>);
        binary!([] $operator arithmetic::$reversed::with_declare_target::<f64>: f64, Complex<f64>);
        assigning!($assigning $complex: Complex<T>);
        assigning!($assigning $real: T);
    )*};
}

macro_rules! assigning {
    ($operator:ident $function:ident: $right:ty) => {
        const _: () = {
            #[declare_target]
            fn assign<T: ComplexPart>(target: &mut Complex<T>, operand: $right) {
                *target = arithmetic::$function(*target, operand);
            }

            overloads! {
                [T: ComplexPart] $operator assign::with_declare_target::<T>:
                Complex<T>, $right; Complex<T>, &$right;
            }
        };
    };
}

operators! {
    Add AddAssign: add add_real add_to_real;
    Sub SubAssign: subtract subtract_real subtract_from_real;
    Mul MulAssign: multiply multiply_by_real multiply_real;
    Div DivAssign: divide divide_by_real divide_real;
}

overloads! {
    [T: ComplexPart + Neg<Output = T>] Neg arithmetic::negate::with_declare_target::<T>:
    Complex<T>, (); &Complex<T>, ();
}

overloads! {
    [T: ComplexPart] From arithmetic::from_real::with_declare_target::<T>: Complex<T>, T;
}

overloads! {
    [T: ComplexPart] Sum arithmetic::sum::with_declare_target::<T>:
    Complex<T>, Complex<T>; Complex<T>, &Complex<T>;
}

overloads! {
    [T: ComplexPart] Product arithmetic::product::with_declare_target::<T>:
    Complex<T>, Complex<T>; Complex<T>, &Complex<T>;
}
