//! The functions of quaternions, which are vectors of `x`, `y`, `z` and the real part `w`.

use super::geometry::axis_of;
use super::matrix::Matrix;
use super::number::Number;
use super::vector::Vector;
use super::{GlamCall, Numbers};
use crate::code::Flow;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

impl<'f, 'a> GlamCall<'_, 'f, 'a> {
    pub(super) fn of_quaternion(&self) -> Flow<Numbers<'f, 'a>> {
        if self.name.starts_with("from_") {
            return self.new_quaternion().map(Numbers::from);
        }
        let (q, other) = (self.vector(0), || self.vector(1));
        let vector = match self.name {
            "xyz" => q.truncated(3),
            "conjugate" | "inverse" => (-q.truncated(3)).extended(q[3]),
            "mul_quat" => q.compose(other()),
            "mul_vec3" | "mul_vec3a" => q.turn(other()),
            "angle_between" => return Ok(vec![q.dot(other()).abs().acos() * 2.0]),
            "lerp" => {
                let cosine = q.dot(other());
                let end = match q.is_sse2 {
                    true => (-other()).or_else(cosine.has_sign(), other()),
                    false => other().or_else(cosine.at_least(0.0), -other()),
                };
                q.lerp(end, self.number(2)).normalize()
            }
            "slerp" => q.slerp(other(), self.number(2)),
            "to_axis_angle" | "to_scaled_axis" => {
                let imaginary = Vector::new(&q[..3], false);
                let length = imaginary.length();
                let turns = length.at_least(1e-8);
                let axis = (imaginary / length).or_else(turns, imaginary.axis(0));
                let angle = turns.select(length.atan2(q[3]) * 2.0, 0.0);
                if self.name == "to_axis_angle" { axis.extended(angle) } else { axis * angle }
            }
            _ => return self.geometry(),
        };
        Ok(vector.into())
    }

    fn new_quaternion(&self) -> Flow<Vector<'f, 'a>> {
        let first = self.number(0);
        let identity = || Vector::new(&[first; 4], self.owner.is_sse2()).axis(3);

        Ok(match self.name {
            "from_axis_angle" => self.vector(0).around(self.number(1)),
            "from_scaled_axis" => {
                let length = self.vector(0).length();
                identity().or_else(length.equals(0.0), (self.vector(0) / length).around(length))
            }
            "from_rotation_x" | "from_rotation_y" | "from_rotation_z" => {
                let (sin, cos) = (first * 0.5).sin_cos();
                let component = |at| if at == axis_of(self.name) { sin } else { sin.like(0.0) };
                identity().truncated(3).build(component).extended(cos)
            }
            "from_rotation_arc" => {
                let (from, to) = (self.vector(0), self.vector(1));
                let (cosine, limit) = (from.dot(to), 1.0 - 2.0 * first.epsilon());
                let between = from.cross(to).extended(cosine + 1.0);
                let between = Vector::new(&between, self.owner.is_sse2()).normalize();
                // The cosine of the nearest float to a right angle is not quite zero.
                let real = if first.is_single() {
                    (FRAC_PI_2 as f32).cos().into()
                } else {
                    FRAC_PI_2.cos()
                };
                let half_turn = from.orthonormal_pair()[1].extended(first.like(real));
                identity()
                    .or_else(cosine.above(limit), half_turn.or_else(cosine.below(-limit), between))
            }
            "from_mat3" | "from_mat4" => self.matrix(0).quaternion(),
            _ => return self.unknown(),
        })
    }
}

impl<'f, 'a> Vector<'f, 'a> {
    /// The quaternion of a rotation around this axis.
    pub fn around(self, angle: Number<'f, 'a>) -> Self {
        let (sin, cos) = (angle * 0.5).sin_cos();
        (self * sin).extended(cos)
    }

    /// The product of two quaternions.
    pub fn compose(self, other: Self) -> Self {
        let ([a, b, c, d], [x, y, z, w]) = (self.xyzw(), other.xyzw());
        let term = |factor, components: [_; 4]| Self::new(&components, self.is_sse2) * factor;
        let first = other * d + term(a, [w, -z, y, -x]);
        let (second, third) = (term(b, [z, w, -x, -y]), term(c, [-y, x, w, -z]));
        if self.is_sse2 { first + (third + second) } else { first + second + third }
    }

    /// Rotates `v` by this quaternion.
    pub fn turn(self, v: Self) -> Self {
        let (imaginary, real) = (self.truncated(3), self[3]);
        v * (real * real - imaginary.dot(imaginary))
            + imaginary * (v.dot(imaginary) * 2.0)
            + imaginary.cross(v) * (real * 2.0)
    }

    fn slerp(self, end: Self, fraction: Number<'f, 'a>) -> Self {
        let cosine = self.dot(end);
        let (end, cosine) = ((-end).or_else(cosine.below(0.0), end), cosine.abs());
        let angle = cosine.acos();
        let sine = if self.is_sse2 { Number::sse2_sin } else { Number::sin };
        let [of_start, of_end, whole] =
            [angle * (1.0 - fraction), angle * fraction, angle].map(sine);
        let sum = self.zip(end, |a, b| b.times_plus(of_end, a * of_start, self.is_sse2));
        let along_arc = if self.is_sse2 { sum / whole } else { sum * (1.0 / whole) };
        self.lerp(end, fraction)
            .normalize()
            .or_else(cosine.above(1.0 - cosine.epsilon()), along_arc)
    }
}

impl Number<'_, '_> {
    /// The polynomial that glam's SSE2 code has for the sine.
    fn sse2_sin(self) -> Self {
        const COEFFICIENTS: [f32; 6] =
            [-2.388_985_9e-8, 2.752_556_2e-6, -0.000_198_408_74, 0.008_333_331, -0.166_666_67, 1.0];
        let turns = (self * (1.0 / TAU)).whole("round_ties_even", true);
        let reduced = self.like(-TAU).times_plus(turns, self, true);
        let mirrored = reduced.has_sign().select(self.like(-PI), PI) - reduced;
        let x = reduced.abs().at_most(FRAC_PI_2).select(reduced, mirrored);
        (x * x).polynomial(&COEFFICIENTS, true) * x
    }
}

impl<'f, 'a> Matrix<'f, 'a> {
    /// The quaternion of a rotation. The diagonal tells of a component that is at least 1/2, and
    /// the others follow from their products with it.
    fn quaternion(&self) -> Vector<'f, 'a> {
        let m = &self.columns;
        let sum = |i: usize, j: usize| m[i][j] + m[j][i];
        let difference = |i: usize, j: usize| m[i][j] - m[j][i];
        let (xy, xz, yz) = (sum(0, 1), sum(0, 2), sum(1, 2));
        let (xw, yw, zw) = (difference(1, 2), difference(2, 0), difference(0, 1));
        let (y_over_x, w_over_z) = (m[1][1] - m[0][0], m[1][1] + m[0][0]);
        let (x_and_y, z_and_w) = (1.0 - m[2][2], m[2][2] + 1.0);
        let (xx, yy, zz, ww) =
            (x_and_y - y_over_x, x_and_y + y_over_x, z_and_w - w_over_z, z_and_w + w_over_z);
        let choose = |[x, y, z, w]: [Number<'f, 'a>; 4]| {
            let (of_x_and_y, of_z_and_w) = (y_over_x.at_most(0.0), w_over_z.at_most(0.0));
            m[2][2].at_most(0.0).select(of_x_and_y.select(x, y), of_z_and_w.select(z, w))
        };
        let products = [[xx, xy, xz, xw], [xy, yy, yz, yw], [xz, yz, zz, zw], [xw, yw, zw, ww]];
        Vector::new(&products.map(choose), false) * (0.5 / choose([xx, yy, zz, ww]).sqrt())
    }
}
