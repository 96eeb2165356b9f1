//! The constructors of matrices and affine transforms that scale, rotate and translate.

use super::GlamCall;
use super::geometry::plane_of;
use super::matrix::Matrix;
use super::number::Number;
use super::shape::Kind;
use super::vector::Vector;
use crate::code::Flow;

impl<'f, 'a> GlamCall<'_, 'f, 'a> {
    pub(super) fn new_matrix(&self) -> Flow<Matrix<'f, 'a>> {
        let (name, translates) = match self.name.strip_suffix("_translation") {
            Some(name) => (name, true),
            None => (self.name, false),
        };
        let scaled = |mut matrix: Matrix<'f, 'a>| {
            let factors = self.vector(0);
            matrix.columns.iter_mut().zip(&*factors).for_each(|(it, &factor)| *it = *it * factor);
            matrix
        };
        let linear = match name {
            "from" => diagonal(self.vector(0).splat(1.0)),
            "from_diagonal" | "from_scale" => diagonal(self.vector(0)),
            "from_mat2" | "from_mat3" | "from_mat4" => self.matrix(0),
            "from_rows" => square(self.owner.rows, |column, row| self.vector(row)[column]),
            "from_angle" => in_plane(2, [0, 1], self.number(0)),
            "from_scale_angle" => scaled(in_plane(2, [0, 1], self.number(1))),
            "from_rotation_x" | "from_rotation_y" | "from_rotation_z" => {
                in_plane(3, plane_of(name), self.number(0))
            }
            "from_axis_angle" => around_axis(self.vector(0), self.number(1)),
            "from_quat" | "from_rotation" => of_quaternion(self.vector(0)),
            // glam scales the zeros of the last row too.
            "from_scale_rotation" => scaled(of_quaternion(self.vector(1)).resized(self.owner)),
            _ => return self.unknown(),
        };
        let mut matrix = linear.resized(self.owner);
        if translates {
            let offset = self.vector(self.operands.len() - 1);
            matrix.columns[offset.len()] = match self.owner.kind {
                Kind::Affine => offset,
                _ => offset.extended(offset[0].like(1.0)),
            };
        }
        Ok(matrix)
    }
}

pub fn square<'f, 'a>(
    size: usize,
    entry: impl Fn(usize, usize) -> Number<'f, 'a>,
) -> Matrix<'f, 'a> {
    let column = |column| (0..size).map(|row| entry(column, row)).collect::<Vec<_>>();
    (0..size).map(|at| Vector::new(&column(at), false)).collect()
}

fn diagonal<'f, 'a>(v: Vector<'f, 'a>) -> Matrix<'f, 'a> {
    square(v.len(), |column, row| if column == row { v[row] } else { v[0].like(0.0) })
}

/// The rotation that turns the axis `from` towards the axis `to`.
fn in_plane<'f, 'a>(size: usize, [from, to]: [usize; 2], angle: Number<'f, 'a>) -> Matrix<'f, 'a> {
    let (sin, cos) = angle.sin_cos();
    square(size, |column, row| match (column, row) {
        entry if entry == (from, to) => sin,
        entry if entry == (to, from) => -sin,
        _ if column == row && [from, to].contains(&row) => cos,
        _ => angle.like((column == row).into()),
    })
}

/// A rotation in space. Off the diagonal, it is the sum of a `symmetric` matrix and the matrix of
/// the cross product with `skew`.
fn rotation<'f, 'a>(
    diagonal: impl Fn(usize) -> Number<'f, 'a>,
    symmetric: impl Fn(usize, usize) -> Number<'f, 'a>,
    skew: Vector<'f, 'a>,
) -> Matrix<'f, 'a> {
    square(3, |column, row| {
        if column == row {
            return diagonal(row);
        }
        let (shared, twist) = (symmetric(column.min(row), column.max(row)), skew[3 - column - row]);
        if row == (column + 1) % 3 { shared + twist } else { shared - twist }
    })
}

fn around_axis<'f, 'a>(axis: Vector<'f, 'a>, angle: Number<'f, 'a>) -> Matrix<'f, 'a> {
    let (sin, cos) = angle.sin_cos();
    let outer = |i: usize, j: usize| axis[i] * axis[j] * (1.0 - cos);
    rotation(|at| outer(at, at) + cos, outer, axis * sin)
}

pub fn of_quaternion<'f, 'a>(q: Vector<'f, 'a>) -> Matrix<'f, 'a> {
    let doubled = q.truncated(3) + q.truncated(3);
    let outer = |i: usize, j: usize| q[i] * doubled[j];
    let squared = |at: usize| outer(at % 3, at % 3);
    rotation(|at| 1.0 - (squared(at + 1) + squared(at + 2)), outer, doubled * q[3])
}
