//! Floats of 124 bits whose exponent never overflows. Every operation truncates.

use std::ops::{Add, Div, Mul, Neg, Sub};

const BITS: i32 = 124;

/// `units * 2^scale`, where `units` has exactly [`BITS`] bits or is zero.
#[derive(Clone, Copy, Debug)]
pub struct Precise {
    pub units: i128,
    pub scale: i32,
}

pub const ONE: Precise = Precise::new(1, 0);

impl Precise {
    pub const fn new(units: i128, scale: i32) -> Self {
        if units == 0 {
            // Far below any other number, so that it loses every comparison of exponents.
            return Self { units, scale: -1_000_000 };
        }
        let size = units.unsigned_abs();
        let excess = 128 - size.leading_zeros() as i32 - BITS;
        let size = if excess > 0 { size >> excess } else { size << -excess };
        Self { units: size as i128 * units.signum(), scale: scale + excess }
    }

    /// The exact value of `x`. Infinity is 2^1024.
    pub fn of(x: f64) -> Self {
        let (field, fraction) = ((x.abs().to_bits() >> 52) as i32, x.to_bits() % (1 << 52));
        let units = i128::from(fraction) + (i128::from(field != 0) << 52);
        Self::new(if x < 0.0 { -units } else { units }, field.max(1) - 1075)
    }

    /// Close to the value, if that is of moderate size.
    pub fn estimate(self) -> f64 {
        self.units as f64 * 2f64.powi(-BITS) * 2f64.powi(self.scale + BITS)
    }

    /// The power of two of the leading bit.
    pub fn exponent(self) -> i32 {
        self.scale + BITS - 1
    }

    /// `self * 2^count`.
    pub fn doubled(self, count: i32) -> Self {
        Self::new(self.units, self.scale + count)
    }

    pub fn abs(self) -> Self {
        Self { units: self.units.abs(), ..self }
    }

    pub fn is_negative(self) -> bool {
        self.units < 0
    }

    pub fn with_sign_of(self, other: Self) -> Self {
        if other.is_negative() { -self.abs() } else { self.abs() }
    }

    /// `self^(-1/degree)` by Newton's method, for a positive number.
    pub fn inverse_root(self, degree: i32) -> Self {
        let shift = self.exponent().div_euclid(degree);
        let x = self.doubled(-shift * degree);
        let improve =
            |y: Self, _| y + (y * (0..degree).fold(-x, |p, _| p * y).plus_one()).over(degree);
        (0..2).fold(Self::of(x.estimate().powf(-1.0 / f64::from(degree))), improve).doubled(-shift)
    }

    pub fn sqrt(self) -> Self {
        if self.units == 0 { self } else { self * self.inverse_root(2) }
    }

    /// `self / n`, for a small `n`.
    pub fn over(self, n: i32) -> Self {
        Self::new((self.units << 3) / i128::from(n), self.scale - 3)
    }

    pub fn plus_one(self) -> Self {
        self + ONE
    }
}

impl Neg for Precise {
    type Output = Self;
    fn neg(self) -> Self {
        Self { units: -self.units, ..self }
    }
}

impl Add for Precise {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let (major, minor) = if self.scale > other.scale { (self, other) } else { (other, self) };
        Self::new(major.units + (minor.units >> (major.scale - minor.scale).min(127)), major.scale)
    }
}

impl Sub for Precise {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Precise {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        const HALF: i32 = BITS / 2;
        let halves = |x: Self| (x.units >> HALF, x.units & ((1 << HALF) - 1));
        let (a, b) = (halves(self), halves(other));
        let units = a.0 * b.0 + ((a.0 * b.1 + a.1 * b.0) >> HALF);
        Self::new(units, self.scale + other.scale + BITS)
    }
}

impl Div for Precise {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        self.mul(other.abs().inverse_root(1).with_sign_of(other))
    }
}
