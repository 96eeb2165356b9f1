//! The functions of vectors that concern lengths and angles.

use super::vector::Vector;
use super::{GlamCall, Numbers};
use crate::code::Flow;

impl<'f, 'a> GlamCall<'_, 'f, 'a> {
    pub(super) fn geometry(&self) -> Flow<Numbers<'f, 'a>> {
        let (v, other) = (self.vector(0), || self.vector(1));
        let angle = || (v.dot(other()) / (v.length() * other().length())).acos();
        Ok(vec![match self.name {
            "dot" => v.dot(other()),
            "perp_dot" => v.perp_dot(other()),
            "length" => v.length(),
            "length_squared" => v.dot(v),
            "length_recip" => 1.0 / v.length(),
            "distance" => (v - other()).length(),
            "distance_squared" => {
                let difference = v - other();
                difference.dot(difference)
            }
            "is_normalized" => (v.dot(v) - 1.0).abs().at_most(2e-4),
            "to_angle" => v[1].atan2(v[0]),
            "angle_between" => angle(),
            "angle_to" => angle() * v.perp_dot(other()).signum(),
            "try_normalize" | "normalize_or" | "normalize_or_zero" | "normalize_and_length" => {
                return Ok(self.checked_normal());
            }
            "any_orthonormal_pair" => return Ok(v.orthonormal_pair().map(Numbers::from).concat()),
            _ => return self.direction().map(Numbers::from),
        }])
    }

    /// The forms of `normalize` that allow for a length that is zero or not finite.
    fn checked_normal(&self) -> Numbers<'f, 'a> {
        let v = self.vector(0);
        let length = v.length();
        let scale = 1.0 / length;
        let (normal, exists) = (v * scale, scale.is_finite() & scale.above(0.0));
        match self.name {
            "try_normalize" => [&[exists], &normal[..]].concat(),
            "normalize_or" => normal.or_else(exists, self.vector(1)).into(),
            "normalize_or_zero" => normal.or_else(exists, v.splat(0.0)).into(),
            _ => [&normal.or_else(exists, v.axis(0))[..], &[exists.select(length, 0.0)]].concat(),
        }
    }

    fn direction(&self) -> Flow<Vector<'f, 'a>> {
        let (v, other) = (self.vector(0), || self.vector(1));
        let [x, y, z, _] = v.xyzw();
        let new = |components: &[_]| Vector::new(components, v.is_sse2);
        let projection = || match self.name.ends_with("normalized") {
            true => other() * v.dot(other()),
            false => other() * (v.dot(other()) / other().dot(other())),
        };
        Ok(match self.name {
            "dot_into_vec" => v.splat(v.dot(other())),
            "cross" => v.cross(other()),
            "normalize" => v.normalize(),
            "project_onto" | "project_onto_normalized" => projection(),
            "reject_from" | "reject_from_normalized" => v - projection(),
            "reflect" => v - other() * (v.dot(other()) * 2.0),
            "refract" => {
                let (normal, ratio) = (other(), self.number(2));
                let cosine = normal.dot(v);
                let square = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
                let bent = v * ratio - normal * (ratio * cosine + square.sqrt());
                bent.or_else(square.at_least(0.0), v.splat(0.0))
            }
            "move_towards" => {
                let (way, step) = (other() - v, self.number(2));
                let length = way.length();
                other()
                    .or_else(length.at_most(step) | length.at_most(1e-4), v + way / length * step)
            }
            "clamp_length" | "clamp_length_min" | "clamp_length_max" => {
                let (least, most) = (self.number(1), self.number(self.operands.len() - 1));
                let square = v.dot(v);
                let (is_short, is_long) = (square.below(least * least), square.above(most * most));
                let is_outside = match self.name {
                    "clamp_length_min" => is_short,
                    "clamp_length_max" => is_long,
                    _ => is_short | is_long,
                };
                (v / square.sqrt() * is_short.select(least, most)).or_else(is_outside, v)
            }
            "perp" => new(&[-y, x]),
            "rotate" | "rotate_angle" => {
                let (sin, cos) = if self.name == "rotate" {
                    (other()[1], other()[0])
                } else {
                    self.number(1).sin_cos()
                };
                new(&[x * cos - y * sin, y * cos + x * sin])
            }
            "rotate_axis" => other().around(self.number(2)).turn(v),
            "from_angle" => {
                let (sin, cos) = x.sin_cos();
                new(&[cos, sin])
            }
            "rotate_x" | "rotate_y" | "rotate_z" => {
                let ((sin, cos), [from, to]) = (self.number(1).sin_cos(), plane_of(self.name));
                v.build(|at| match at {
                    _ if at == from => v[from] * cos - v[to] * sin,
                    _ if at == to => v[from] * sin + v[to] * cos,
                    _ => v[at],
                })
            }
            "any_orthogonal_vector" => {
                let zero = x.like(0.0);
                new(&[-z, zero, x]).or_else(x.abs().above(y.abs()), new(&[zero, z, -y]))
            }
            "any_orthonormal_vector" => v.orthonormal_pair()[1],
            _ => return self.unknown(),
        })
    }
}

/// The axis that a name such as `rotate_x` ends in.
pub fn axis_of(name: &str) -> usize {
    ["x", "y"].iter().position(|axis| name.ends_with(axis)).unwrap_or(2)
}

/// The rotation with such a name turns the first of these axes towards the second.
pub fn plane_of(name: &str) -> [usize; 2] {
    [1, 2].map(|step| (axis_of(name) + step) % 3)
}

impl Vector<'_, '_> {
    /// Completes a unit vector to a basis, as in Duff et al., "Building an Orthonormal Basis,
    /// Revisited".
    pub fn orthonormal_pair(self) -> [Self; 2] {
        let [x, y, z, _] = self.xyzw();
        let sign = z.signum();
        let scale = -1.0 / (sign + z);
        let shared = x * y * scale;
        let first = [sign * x * x * scale + 1.0, sign * shared, -sign * x];
        [first, [shared, sign + y * y * scale, -y]].map(|it| Self::new(&it, self.is_sse2))
    }
}
