//! Numbers whose operators act as those of the user's code do, so that formulas read as formulas.

use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::number::{IntegerOp, Scalar};
use omp_front::Primitive;
use omp_ir::Unary;
use omp_syntax::Operator;
use std::cell::RefCell;
use std::num::FpCategory;
use std::ops;

/// The lowering of one formula. It keeps the first refusal, which an operator can't return.
pub(crate) struct Formula<'f, 'a> {
    pub frame: &'f Frame<'a>,
    refusal: RefCell<Option<Stop>>,
}

impl<'f, 'a> Formula<'f, 'a> {
    pub fn new(frame: &'f Frame<'a>) -> Self {
        Self { frame, refusal: RefCell::default() }
    }

    pub fn number(&'f self, scalar: Scalar<'a>) -> Number<'f, 'a> {
        Number { formula: self, scalar }
    }

    /// Gives the refusal, if any. The formula's results then mean nothing.
    pub fn finish(&self) -> Flow<()> {
        self.refusal.take().map_or(Ok(()), Err)
    }
}

/// A component, or a `bool`.
#[derive(Clone, Copy)]
pub(crate) struct Number<'f, 'a> {
    formula: &'f Formula<'f, 'a>,
    pub scalar: Scalar<'a>,
}

/// A number, or a literal that takes the other operand's type.
pub(crate) trait IntoNumber<'f, 'a>: Copy {
    fn beside(self, other: Number<'f, 'a>) -> Number<'f, 'a>;
}

impl<'f, 'a> IntoNumber<'f, 'a> for Number<'f, 'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'f, 'a> IntoNumber<'f, 'a> for f64 {
    fn beside(self, other: Number<'f, 'a>) -> Number<'f, 'a> {
        other.with(other.scalar.float(self))
    }
}

macro_rules! comparisons {
    ($($name:ident)*) => {$(
        pub fn $name(self, other: impl IntoNumber<'f, 'a>) -> Self {
            self.with(self.scalar.$name(other.beside(self).scalar))
        }
    )*};
}

impl<'f, 'a> Number<'f, 'a> {
    comparisons!(equals differs below at_most above at_least);

    pub fn frame(self) -> &'f Frame<'a> {
        self.formula.frame
    }

    pub fn with(self, scalar: Scalar<'a>) -> Self {
        Self { scalar, ..self }
    }

    /// A constant of the same float type.
    pub fn like(self, constant: f64) -> Self {
        constant.beside(self)
    }

    pub fn is_single(self) -> bool {
        self.scalar.ty == Primitive::F32
    }

    /// The `EPSILON` of its float type.
    pub fn epsilon(self) -> f64 {
        if self.is_single() { f32::EPSILON.into() } else { f64::EPSILON }
    }

    fn attempt(self, result: Flow<Scalar<'a>>) -> Self {
        self.with(result.unwrap_or_else(|refusal| {
            self.formula.refusal.borrow_mut().get_or_insert(refusal);
            self.scalar
        }))
    }

    pub fn unary(self, operator: Operator) -> Self {
        match self.scalar {
            x if operator == Operator::Not => self.with(!x),
            x if x.is_float() => self.with(-x),
            x => self.attempt(self.frame().integer(IntegerOp::Neg, x, x)),
        }
    }

    pub fn binary(self, operator: Operator, other: Self) -> Self {
        self.attempt(self.frame().arithmetic(operator, self.scalar, other.scalar))
    }

    /// `if self { then } else { otherwise }`.
    pub fn select(self, then: Self, otherwise: impl IntoNumber<'f, 'a>) -> Self {
        self.with(self.scalar.select(then.scalar, otherwise.beside(then).scalar))
    }

    pub fn all(flags: impl Iterator<Item = Self>) -> Self {
        flags.reduce(|a, b| a & b).expect("a value has components")
    }

    pub fn any(flags: impl Iterator<Item = Self>) -> Self {
        flags.reduce(|a, b| a | b).expect("a value has components")
    }

    /// glam's `min`, which gives `other` if either is NaN.
    pub fn lesser(self, other: Self) -> Self {
        self.below(other).select(self, other)
    }

    /// glam's `max`, which gives `other` if either is NaN.
    pub fn greater(self, other: Self) -> Self {
        self.above(other).select(self, other)
    }

    pub fn is_finite(self) -> Self {
        self.with(self.scalar.is_finite())
    }

    pub fn is_nan(self) -> Self {
        self.with(self.scalar.is(FpCategory::Nan))
    }

    pub fn has_sign(self) -> Self {
        self.with(self.scalar.has_sign())
    }

    /// The absolute value of a float.
    pub fn abs(self) -> Self {
        self.with(self.scalar.abs())
    }

    pub fn signum(self) -> Self {
        self.is_nan().select(self, self.with(self.like(1.0).scalar.copysign(self.scalar)))
    }

    pub fn sqrt(self) -> Self {
        self.attempt(self.frame().sqrt(self.scalar))
    }

    /// `floor`, `ceil`, `trunc`, `round` or `round_ties_even`. SSE2 code never gives `-0.0`.
    pub fn whole(self, name: &str, is_sse2: bool) -> Self {
        let whole = match name {
            "floor" => self.scalar.unary(Unary::Floor),
            "ceil" => self.scalar.unary(Unary::Ceil),
            "trunc" => self.scalar.unary(Unary::Trunc),
            "round" => self.scalar.round(),
            _ => self.scalar.unary(Unary::RoundEven),
        };
        self.with(if is_sse2 { whole.equals(0).select(whole.like(0), whole) } else { whole })
    }

    /// `self * factor + term`. glam's SSE2 code fuses them if the build's target can.
    pub fn times_plus(self, factor: Self, term: Self, is_sse2: bool) -> Self {
        match is_sse2 && cfg!(target_feature = "fma") {
            true => self.attempt(self.frame().mul_add(self.scalar, factor.scalar, term.scalar)),
            false => self * factor + term,
        }
    }

    fn elementary(self, name: &str, arguments: &[Scalar<'a>]) -> Self {
        self.attempt(self.frame().elementary(name, arguments).and_then(|it| it.scalar()))
    }

    pub fn sin(self) -> Self {
        self.elementary("sin", &[self.scalar])
    }

    pub fn sin_cos(self) -> (Self, Self) {
        match self.frame().elementary("sin_cos", &[self.scalar]).and_then(|it| it.leaves()) {
            Ok(both) => (self.with(both[0]), self.with(both[1])),
            Err(refusal) => (self.attempt(Err(refusal)), self),
        }
    }

    pub fn atan2(self, x: Self) -> Self {
        self.elementary("atan2", &[self.scalar, x.scalar])
    }

    /// The polynomial with these `f32` coefficients, from the highest power down.
    pub fn polynomial(self, coefficients: &[f32], is_sse2: bool) -> Self {
        let terms = coefficients.iter().map(|&it| self.like(it.into()));
        terms.reduce(|sum, term| sum.times_plus(self, term, is_sse2)).expect("there is a term")
    }

    /// The arccosine of the nearest number in `-1.0..=1.0`. For `f32`, glam has a polynomial.
    pub fn acos(self) -> Self {
        #[expect(clippy::approx_constant, reason = "the last is one step below `FRAC_PI_2`")]
        const COEFFICIENTS: [f32; 8] = [
            -0.001_262_491_1,
            0.006_670_09,
            -0.017_088_126,
            0.030_891_88,
            -0.050_174_303,
            0.088_978_99,
            -0.214_598_8,
            1.570_796_3,
        ];
        let size = self.like(1.0).lesser(self.abs());
        if !self.is_single() {
            return self.elementary("acos", &[size.scalar.copysign(self.scalar)]);
        }
        let acute = size.polynomial(&COEFFICIENTS, false) * (1.0 - size).sqrt();
        self.at_least(0.0).select(acute, std::f64::consts::PI - acute)
    }
}

macro_rules! operators {
    ($($operator:ident $name:ident)*) => {$(
        impl<'f, 'a, O: IntoNumber<'f, 'a>> ops::$operator<O> for Number<'f, 'a> {
            type Output = Self;

            fn $name(self, other: O) -> Self {
                self.binary(Operator::$operator, other.beside(self))
            }
        }
    )*};
}

operators!(Add add Sub sub Mul mul Div div BitAnd bitand BitOr bitor);

macro_rules! literal_first {
    ($($operator:ident $name:ident)*) => {$(
        impl<'f, 'a> ops::$operator<Number<'f, 'a>> for f64 {
            type Output = Number<'f, 'a>;

            fn $name(self, other: Self::Output) -> Self::Output {
                self.beside(other).binary(Operator::$operator, other)
            }
        }
    )*};
}

literal_first!(Sub sub Div div);

impl ops::Neg for Number<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Operator::Neg)
    }
}
