//! Euler angles, as in Shoemake, "Euler Angle Conversion", Graphics Gems IV.

use super::matrix::Matrix;
use super::number::Number;
use super::shape::Kind;
use super::transform::{of_quaternion, square};
use super::{GlamCall, Numbers};
use crate::code::{Flow, Stop};

/// The axes of the variants of `EulerRot`. They then come again, for extrinsic rotations.
const ORDERS: [&[u8; 3]; 12] = [
    b"zyx", b"zxy", b"yxz", b"yzx", b"xyz", b"xzy", b"zyz", b"zxz", b"yxy", b"yzy", b"xyx", b"xzx",
];

/// An order of rotations. An extrinsic one is the intrinsic one with its turns reversed.
struct Order {
    /// The role of each of x, y and z: 0 for the first turn's axis, 1 for the second's, and else 2.
    roles: [usize; 3],
    /// Whether the second axis follows the first, as y follows x.
    is_cyclic: bool,
    /// Whether the last turn is around the first axis again.
    repeats: bool,
    is_extrinsic: bool,
}

impl Order {
    fn of(order: Number<'_, '_>) -> Flow<Self> {
        let refusal = || Stop::construct("choose an `EulerRot` at run time", "write its variant");
        let position = order.scalar.code.evident_bits(order.scalar).ok_or_else(refusal)? as usize;
        let is_extrinsic = position >= ORDERS.len();
        let axes = ORDERS[position % ORDERS.len()].map(|axis| usize::from(axis - b'x'));
        let [first, second, last] = Self::reversed_if(is_extrinsic, axes);
        let role = |axis| [first, second].iter().position(|&it| it == axis).unwrap_or(2);
        let (is_cyclic, repeats) = (second == (first + 1) % 3, first == last);
        Ok(Self { roles: [0, 1, 2].map(role), is_cyclic, repeats, is_extrinsic })
    }

    fn reversed_if<T>(is_extrinsic: bool, [a, b, c]: [T; 3]) -> [T; 3] {
        if is_extrinsic { [c, b, a] } else { [a, b, c] }
    }

    /// The formulas are for axes that are not cyclic. For the others, they turn the other way.
    fn signed<'f, 'a>(&self, number: Number<'f, 'a>) -> Number<'f, 'a> {
        if self.is_cyclic { -number } else { number }
    }

    fn matrix<'f, 'a>(&self, angles: [Number<'f, 'a>; 3]) -> Matrix<'f, 'a> {
        let (sin, cos, [cc, cs, sc, ss], [first, last]) = terms(angles.map(|it| self.signed(it)));
        let by_role = if self.repeats {
            [
                [cos, sin * first.0, sin * first.1],
                [sin * last.0, cc - cos * ss, -cos * cs - sc],
                [-sin * last.1, cos * sc + cs, cos * cc - ss],
            ]
        } else {
            [
                [cos * last.1, sin * sc - cs, sin * cc + ss],
                [cos * last.0, sin * ss + cc, sin * cs - sc],
                [-sin, cos * first.0, cos * first.1],
            ]
        };
        square(3, |column, row| by_role[self.roles[column]][self.roles[row]])
    }

    fn quaternion<'f, 'a>(&self, [a, b, c]: [Number<'f, 'a>; 3]) -> Numbers<'f, 'a> {
        let (sin, cos, [cc, cs, sc, ss], _) = terms([a, self.signed(b), c].map(|it| it * 0.5));
        let [i, j, k, real] = if self.repeats {
            [cos * (cs + sc), sin * (cc + ss), sin * (cs - sc), cos * (cc - ss)]
        } else {
            [cos * sc - sin * cs, cos * ss + sin * cc, cos * cs - sin * sc, cos * cc + sin * ss]
        };
        self.roles.iter().map(|&role| [i, self.signed(j), k][role]).chain([real]).collect()
    }

    fn angles<'f, 'a>(&self, matrix: &Matrix<'f, 'a>) -> [Number<'f, 'a>; 3] {
        let axis = |role| self.roles.iter().position(|&it| it == role).expect("each has an axis");
        let m = |column, row| matrix.columns[axis(column)][axis(row)];
        let (p, q) = if self.repeats { (m(0, 1), m(0, 2)) } else { (m(0, 0), m(1, 0)) };
        let length = (p * p + q * q).sqrt();
        let [first, second, last] = match self.repeats {
            true => [(p, q), (length, m(0, 0)), (m(1, 0), -m(2, 0))],
            false => [(m(2, 1), m(2, 2)), (-m(2, 0), length), (q, p)],
        };
        // In gimbal lock, the first turn does the work of the last one too.
        let is_free = length.above(16.0 * length.epsilon());
        let first = is_free.select(first.0, -m(1, 2)).atan2(is_free.select(first.1, m(1, 1)));
        let angles = [first, second.0.atan2(second.1), is_free.select(last.0.atan2(last.1), 0.0)];
        Self::reversed_if(self.is_extrinsic, angles.map(|it| self.signed(it)))
    }
}

type SinCos<'f, 'a> = (Number<'f, 'a>, Number<'f, 'a>);

/// The middle angle's sine and cosine, the products of the outer ones' with the cosines first, and
/// the outer ones' own.
fn terms<'f, 'a>(
    angles: [Number<'f, 'a>; 3],
) -> (Number<'f, 'a>, Number<'f, 'a>, [Number<'f, 'a>; 4], [SinCos<'f, 'a>; 2]) {
    let [a, (sin, cos), c] = angles.map(Number::sin_cos);
    (sin, cos, [a.1 * c.1, a.1 * c.0, a.0 * c.1, a.0 * c.0], [a, c])
}

impl<'f, 'a> GlamCall<'_, 'f, 'a> {
    pub(super) fn rotation_by_euler_angles(&self) -> Flow<Numbers<'f, 'a>> {
        let order = Order::of(self.number(0))?;
        let angles = Order::reversed_if(order.is_extrinsic, [1, 2, 3].map(|at| self.number(at)));
        Ok(match self.owner.kind {
            Kind::Quaternion => order.quaternion(angles),
            _ => order.matrix(angles).resized(self.owner).numbers(),
        })
    }

    pub(super) fn euler_angles(&self) -> Flow<Numbers<'f, 'a>> {
        let matrix = match self.owner.kind {
            Kind::Quaternion => of_quaternion(self.vector(0)),
            _ => self.matrix(0),
        };
        Ok(Order::of(self.number(1))?.angles(&matrix).into())
    }
}
