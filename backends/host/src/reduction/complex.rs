//! Sums and products of complex numbers.

use crate::{Arithmetic, Grouping, Overflow};
use num_complex::Complex;

#[inline(always)]
fn multiply<T: Arithmetic>(
    a: Complex<T>,
    b: Complex<T>,
    times: impl Fn(T, T) -> T,
    plus: impl Fn(T, T) -> T,
) -> Complex<T> {
    let re = times(a.re, b.re).modular_sub(times(a.im, b.im));
    Complex::new(re, plus(times(a.re, b.im), times(a.im, b.re)))
}

#[diagnostic::do_not_recommend]
impl<T: Arithmetic> Arithmetic for Complex<T> {
    const SUM_IDENTITY: Self = Self::new(T::SUM_IDENTITY, T::SUM_IDENTITY);
    const PRODUCT_IDENTITY: Self = Self::new(T::PRODUCT_IDENTITY, T::SUM_IDENTITY);
    const ARITHMETIC_GROUPING: Grouping = T::ARITHMETIC_GROUPING;
    const OVERFLOW: Overflow = match T::OVERFLOW {
        Overflow::Never => Overflow::Never,
        _ => Overflow::Otherwise,
    };

    fn to_wide(self) -> i128 {
        self.re.to_wide()
    }

    fn from_wide(wide: i128) -> Self {
        Self::new(T::from_wide(wide), T::SUM_IDENTITY)
    }

    #[inline(always)]
    fn modular_add(self, other: Self) -> Self {
        Self::new(self.re.modular_add(other.re), self.im.modular_add(other.im))
    }

    #[inline(always)]
    fn modular_sub(self, other: Self) -> Self {
        Self::new(self.re.modular_sub(other.re), self.im.modular_sub(other.im))
    }

    #[inline(always)]
    fn modular_mul(self, other: Self) -> Self {
        multiply(self, other, T::modular_mul, T::modular_add)
    }

    #[inline(always)]
    fn guarded_add(self, other: Self) -> Self {
        Self::new(self.re.guarded_add(other.re), self.im.guarded_add(other.im))
    }

    #[inline(always)]
    fn guarded_mul(self, other: Self) -> Self {
        multiply(self, other, T::guarded_mul, T::guarded_add)
    }
}
