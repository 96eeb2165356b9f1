//! Kernel versions of the elementary functions of `Complex`. They match num-complex's results on
//! the axes and at infinity.

use super::ComplexPart;
use super::arithmetic::{from_real, new};
use num_complex::Complex;
use num_traits::Float;
use omp_macros::declare_target;

#[declare_target]
pub fn norm<T: ComplexPart + Float>(z: Complex<T>) -> T {
    z.re.hypot(z.im)
}

#[declare_target]
pub fn arg<T: ComplexPart + Float>(z: Complex<T>) -> T {
    z.im.atan2(z.re)
}

#[declare_target]
pub fn to_polar<T: ComplexPart + Float>(z: Complex<T>) -> (T, T) {
    (norm(z), arg(z))
}

#[declare_target]
pub fn cis<T: ComplexPart + Float>(angle: T) -> Complex<T> {
    let (im, re) = angle.sin_cos();
    new(re, im)
}

#[declare_target]
pub fn from_polar<T: ComplexPart + Float>(radius: T, angle: T) -> Complex<T> {
    cis(angle) * radius
}

#[declare_target]
pub fn exp<T: ComplexPart + Float>(z: Complex<T>) -> Complex<T> {
    let (grows, turns_forever) = (z.re == T::infinity(), !z.im.is_finite());
    if z.im == T::zero() && (grows || z.re.is_nan()) {
        z
    } else if turns_forever && grows {
        new(z.re, T::nan())
    } else if turns_forever && z.re == T::neg_infinity() {
        from_real(T::zero())
    } else {
        from_polar(z.re.exp(), z.im)
    }
}

#[declare_target]
pub fn ln<T: ComplexPart + Float>(z: Complex<T>) -> Complex<T> {
    new(norm(z).ln(), arg(z))
}

#[declare_target]
pub fn sqrt<T: ComplexPart + Float>(z: Complex<T>) -> Complex<T> {
    let two = T::one() + T::one();
    let (re, im) = if z.im == T::zero() {
        let root = z.re.abs().sqrt();
        if z.re.is_sign_positive() { (root, T::zero()) } else { (T::zero(), root) }
    } else if z.re == T::zero() {
        let root = (z.im.abs() / two).sqrt();
        (root, root)
    } else {
        return from_polar(norm(z).sqrt(), arg(z) / two);
    };
    new(re, im.copysign(z.im))
}

#[declare_target]
pub fn powf<T: ComplexPart + Float>(z: Complex<T>, exponent: T) -> Complex<T> {
    if exponent == T::zero() {
        return from_real(T::one());
    }
    from_polar(norm(z).powf(exponent), arg(z) * exponent)
}

#[declare_target]
pub fn sin<T: ComplexPart + Float>(z: Complex<T>) -> Complex<T> {
    let turn = cis(z.re);
    new(turn.im * z.im.cosh(), turn.re * z.im.sinh())
}

#[declare_target]
pub fn cos<T: ComplexPart + Float>(z: Complex<T>) -> Complex<T> {
    let turn = cis(z.re);
    new(turn.re * z.im.cosh(), -turn.im * z.im.sinh())
}

#[declare_target]
pub fn is_nan<T: ComplexPart + Float>(z: Complex<T>) -> bool {
    z.re.is_nan() || z.im.is_nan()
}

#[declare_target]
pub fn is_finite<T: ComplexPart + Float>(z: Complex<T>) -> bool {
    z.re.is_finite() && z.im.is_finite()
}
