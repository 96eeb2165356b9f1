//! Kernel versions of `Complex`'s operators, and of the methods that need only arithmetic.

use super::ComplexPart;
use num_complex::Complex;
use omp_macros::declare_target;
use std::array::IntoIter;
use std::ops::Neg;

#[declare_target]
pub fn new<T: ComplexPart>(re: T, im: T) -> Complex<T> {
    Complex { re, im }
}

#[declare_target]
pub fn from_real<T: ComplexPart>(re: T) -> Complex<T> {
    new(re, T::zero())
}

#[declare_target]
pub fn imaginary_unit<T: ComplexPart>() -> Complex<T> {
    new(T::zero(), T::one())
}

#[declare_target]
pub fn add<T: ComplexPart>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    new(a.re + b.re, a.im + b.im)
}

#[declare_target]
pub fn subtract<T: ComplexPart>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    new(a.re - b.re, a.im - b.im)
}

#[declare_target]
pub fn multiply<T: ComplexPart>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)
}

#[declare_target]
pub fn divide<T: ComplexPart>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    divide_by_real(new(a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im), norm_sqr(b))
}

#[declare_target]
pub fn add_real<T: ComplexPart>(a: Complex<T>, b: T) -> Complex<T> {
    new(a.re + b, a.im)
}

#[declare_target]
pub fn subtract_real<T: ComplexPart>(a: Complex<T>, b: T) -> Complex<T> {
    new(a.re - b, a.im)
}

#[declare_target]
pub fn multiply_by_real<T: ComplexPart>(a: Complex<T>, b: T) -> Complex<T> {
    new(a.re * b, a.im * b)
}

#[declare_target]
pub fn divide_by_real<T: ComplexPart>(a: Complex<T>, b: T) -> Complex<T> {
    new(a.re / b, a.im / b)
}

#[declare_target]
pub fn add_to_real<T: ComplexPart>(a: T, b: Complex<T>) -> Complex<T> {
    add_real(b, a)
}

#[declare_target]
pub fn subtract_from_real<T: ComplexPart>(a: T, b: Complex<T>) -> Complex<T> {
    subtract(from_real(a), b)
}

#[declare_target]
pub fn multiply_real<T: ComplexPart>(a: T, b: Complex<T>) -> Complex<T> {
    multiply_by_real(b, a)
}

#[declare_target]
pub fn divide_real<T: ComplexPart>(a: T, b: Complex<T>) -> Complex<T> {
    let quotient = divide_by_real(multiply_by_real(b, a), norm_sqr(b));
    new(quotient.re, T::zero() - quotient.im)
}

#[declare_target]
pub fn negate<T: ComplexPart + Neg<Output = T>>(z: Complex<T>) -> Complex<T> {
    new(-z.re, -z.im)
}

#[declare_target]
pub fn norm_sqr<T: ComplexPart>(z: Complex<T>) -> T {
    z.re * z.re + z.im * z.im
}

#[declare_target]
pub fn conjugate<T: ComplexPart + Neg<Output = T>>(z: Complex<T>) -> Complex<T> {
    new(z.re, -z.im)
}

#[declare_target]
pub fn invert<T: ComplexPart + Neg<Output = T>>(z: Complex<T>) -> Complex<T> {
    divide_by_real(conjugate(z), norm_sqr(z))
}

/// Exponentiation by squaring, from the lowest bit. It never multiplies by 1, which would change
/// infinities and signed zeros.
#[declare_target]
pub fn unsigned_power<T: ComplexPart>(z: Complex<T>, exponent: u32) -> Complex<T> {
    let (mut product, mut square, mut bits) = (from_real(T::one()), z, exponent);
    let mut started = false;
    while bits != 0 {
        if bits & 1 == 1 {
            product = if started { multiply(product, square) } else { square };
            started = true;
        }
        bits >>= 1;
        if bits != 0 {
            square = multiply(square, square);
        }
    }
    product
}

#[declare_target]
pub fn signed_power<T: ComplexPart + Neg<Output = T>>(z: Complex<T>, exponent: i32) -> Complex<T> {
    unsigned_power(if exponent < 0 { invert(z) } else { z }, exponent.unsigned_abs())
}

/// `Sum` for `Complex`. The parameter's type is a placeholder: lowering passes any iterator, and
/// looks through references to its items.
#[declare_target]
pub fn sum<T: ComplexPart>(terms: IntoIter<Complex<T>, 0>) -> Complex<T> {
    terms.fold(from_real(T::zero()), |sum, term| new(sum.re + term.re, sum.im + term.im))
}

/// `Product` for `Complex`. The parameter's type is a placeholder for any iterator.
#[declare_target]
pub fn product<T: ComplexPart>(factors: IntoIter<Complex<T>, 0>) -> Complex<T> {
    factors
        .fold(from_real(T::one()), |product, factor| multiply(product, new(factor.re, factor.im)))
}
