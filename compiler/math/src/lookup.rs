//! Finds a function by name, for lowering to inline.

use crate::{double, fast, rounded, single};
use omp_front::witness::callee_of;
use omp_front::{Callee, Describe, Primitive};

/// The function `name` of `f32` or `f64`. The names are std's, with `divide` for `/` and
/// `remainder` for `%`. `fused_divide` and `fused_sqrt` need a fused multiply-add.
pub fn describe(name: &str, ty: Primitive) -> Option<Describe> {
    macro_rules! table {
        ($($elementary:ident)*; $($name:literal: $single:ident $double:ident,)*) => {
            match (name, ty) {
                $(
                    (stringify!($elementary), Primitive::F32) => callee_of(single::$elementary::with_declare_target),
                    (stringify!($elementary), Primitive::F64) => callee_of(double::$elementary::with_declare_target),
                )*
                $(
                    ($name, Primitive::F32) => callee_of(rounded::$single::with_declare_target),
                    ($name, Primitive::F64) => callee_of(rounded::$double::with_declare_target),
                )*
                _ => return None,
            }
        };
    }
    let callee = table! {
        exp exp2 exp_m1 ln ln_1p log log2 log10 powf powi cbrt hypot remainder
        sin cos sin_cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh;
        "divide": divide_f32 divide_f64,
        "sqrt": sqrt_f32 sqrt_f64,
        "fused_divide": fused_divide_f32 fused_divide_f64,
        "fused_sqrt": fused_sqrt_f32 fused_sqrt_f64,
        "mul_add": mul_add_f32 mul_add_f64,
    };
    declared(callee)
}

/// The `f32` function of [`fast`] that has this name in std, if there is one.
pub fn describe_fast(name: &str) -> Option<Describe> {
    macro_rules! table {
        ($($function:ident)*) => {
            match name {
                $(stringify!($function) => callee_of(fast::$function::with_declare_target),)*
                _ => return None,
            }
        };
    }
    declared(table!(exp exp2 ln log2 log10 sin cos sin_cos tan))
}

fn declared(callee: Callee) -> Option<Describe> {
    let Callee::Declared(describe) = callee else { return None };
    Some(describe)
}

#[test]
fn each_precision_has_its_own_function() {
    let identity =
        |name, ty| describe(name, ty).and_then(|describe| Some(describe().identity?.name));
    assert_eq!(identity("divide", Primitive::F64), Some("omp_math::rounded::divide_f64"));
    let sine = identity("sin", Primitive::F32);
    assert_eq!(sine, Some("omp_math::single::algorithms::trigonometric::sin"));
    assert_eq!(identity("sin", Primitive::USIZE), None);
    assert_eq!(identity("floor", Primitive::F32), None);
}

#[test]
fn only_some_functions_have_a_fast_form() {
    let identity = |name| describe_fast(name).and_then(|describe| Some(describe().identity?.name));
    assert_eq!(identity("sin_cos"), Some("omp_math::fast::trigonometric::sin_cos"));
    assert_eq!(identity("powf"), None);
}
