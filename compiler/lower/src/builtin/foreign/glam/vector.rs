//! The arithmetic of vectors of two to four components.

use super::Numbers;
use super::number::{IntoNumber, Number};
use omp_syntax::Operator;
use std::ops;

#[derive(Clone, Copy)]
pub(crate) struct Vector<'f, 'a> {
    /// Those past `len` mean nothing.
    components: [Number<'f, 'a>; 4],
    len: usize,
    /// Whether glam computes on its type with SSE2.
    pub is_sse2: bool,
}

impl<'f, 'a> Vector<'f, 'a> {
    pub fn new(components: &[Number<'f, 'a>], is_sse2: bool) -> Self {
        let len = components.len();
        Self { components: std::array::from_fn(|at| components[at.min(len - 1)]), len, is_sse2 }
    }

    /// A vector of the same family, with the numbers that `component` gives for each position.
    pub fn build(self, component: impl FnMut(usize) -> Number<'f, 'a>) -> Self {
        Self::new(&(0..self.len).map(component).collect::<Vec<_>>(), self.is_sse2)
    }

    pub fn map(self, function: impl Fn(Number<'f, 'a>) -> Number<'f, 'a>) -> Self {
        self.build(|at| function(self[at]))
    }

    pub fn zip(
        self,
        other: Self,
        function: impl Fn(Number<'f, 'a>, Number<'f, 'a>) -> Number<'f, 'a>,
    ) -> Self {
        self.build(|at| function(self[at], other[at]))
    }

    pub fn splat(self, number: impl IntoNumber<'f, 'a>) -> Self {
        self.map(|it| number.beside(it))
    }

    /// The unit vector along an axis, or zero if there is no such axis.
    pub fn axis(self, axis: usize) -> Self {
        self.build(|at| self[0].like((at == axis).into()))
    }

    /// Its first `len` components.
    pub fn truncated(self, len: usize) -> Self {
        Self { len, ..self }
    }

    pub fn extended(self, last: Number<'f, 'a>) -> Self {
        Self::new(&[&self[..], &[last]].concat(), self.is_sse2)
    }

    pub fn xyzw(self) -> [Number<'f, 'a>; 4] {
        self.components
    }

    /// `if condition { self } else { otherwise }`.
    pub fn or_else(self, condition: Number<'f, 'a>, otherwise: Self) -> Self {
        self.zip(otherwise, |then, otherwise| condition.select(then, otherwise))
    }

    /// Combines the components from first to last.
    pub fn fold(
        self,
        function: impl Fn(Number<'f, 'a>, Number<'f, 'a>) -> Number<'f, 'a>,
    ) -> Number<'f, 'a> {
        self[1..].iter().copied().fold(self[0], function)
    }

    /// Like [`fold`](Self::fold), but four components are first combined in pairs.
    pub fn fold_in_pairs(
        self,
        function: impl Fn(Number<'f, 'a>, Number<'f, 'a>) -> Number<'f, 'a>,
    ) -> Number<'f, 'a> {
        match self[..] {
            [x, y, z, w] => function(function(x, y), function(z, w)),
            _ => self.fold(function),
        }
    }

    pub fn dot(self, other: Self) -> Number<'f, 'a> {
        let product = |at: usize| self[at] * other[at];
        match self.is_sse2 && self.len == 4 {
            true => (product(0) + product(2)) + (product(1) + product(3)),
            false => (1..self.len).fold(product(0), |sum, at| sum + product(at)),
        }
    }

    pub fn cross(self, other: Self) -> Self {
        self.build(|at| {
            let (next, last) = ((at + 1) % 3, (at + 2) % 3);
            let first = self[next] * other[last];
            match self.is_sse2 {
                true => (-other[next]).times_plus(self[last], first, true),
                false => first - other[next] * self[last],
            }
        })
    }

    /// The cross product of two vectors in the plane.
    pub fn perp_dot(self, other: Self) -> Number<'f, 'a> {
        self[0] * other[1] - self[1] * other[0]
    }

    pub fn length(self) -> Number<'f, 'a> {
        self.dot(self).sqrt()
    }

    pub fn normalize(self) -> Self {
        if self.is_sse2 { self / self.length() } else { self * (1.0 / self.length()) }
    }

    pub fn lerp(self, end: Self, fraction: Number<'f, 'a>) -> Self {
        self * (1.0 - fraction) + end * fraction
    }

    pub fn clamp(self, least: Self, most: Self) -> Self {
        self.zip(least, Number::greater).zip(most, Number::lesser)
    }
}

impl<'f, 'a> ops::Deref for Vector<'f, 'a> {
    type Target = [Number<'f, 'a>];

    fn deref(&self) -> &Self::Target {
        &self.components[..self.len]
    }
}

impl<'f, 'a> From<Vector<'f, 'a>> for Numbers<'f, 'a> {
    fn from(vector: Vector<'f, 'a>) -> Self {
        vector.to_vec()
    }
}

macro_rules! operators {
    ($($operator:ident $name:ident)*) => {$(
        impl ops::$operator for Vector<'_, '_> {
            type Output = Self;

            fn $name(self, other: Self) -> Self {
                self.zip(other, |a, b| a.binary(Operator::$operator, b))
            }
        }

        impl<'f, 'a, O: IntoNumber<'f, 'a>> ops::$operator<O> for Vector<'f, 'a> {
            type Output = Self;

            fn $name(self, other: O) -> Self {
                self.$name(self.splat(other))
            }
        }
    )*};
}

operators!(Add add Sub sub Mul mul Div div);

impl ops::Neg for Vector<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(|it| -it)
    }
}
