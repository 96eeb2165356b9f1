//! The algebra of square matrices and affine transforms.

use super::number::Number;
use super::shape::Shape;
use super::vector::Vector;
use super::{GlamCall, Numbers, componentwise};
use crate::code::Flow;
use omp_syntax::Operator;

/// A square matrix, or an affine transform, which has one more column than it has rows.
#[derive(Clone)]
pub(crate) struct Matrix<'f, 'a> {
    pub columns: Vec<Vector<'f, 'a>>,
}

impl<'f, 'a> FromIterator<Vector<'f, 'a>> for Matrix<'f, 'a> {
    fn from_iter<I: IntoIterator<Item = Vector<'f, 'a>>>(columns: I) -> Self {
        Self { columns: columns.into_iter().collect() }
    }
}

impl<'f, 'a> Matrix<'f, 'a> {
    pub fn new(numbers: &[Number<'f, 'a>], shape: Shape) -> Self {
        numbers.chunks(shape.rows).map(|column| Vector::new(column, shape.is_sse2())).collect()
    }

    pub fn numbers(&self) -> Numbers<'f, 'a> {
        self.columns.iter().flat_map(|column| column.to_vec()).collect()
    }

    fn rows(&self) -> usize {
        self.columns[0].len()
    }

    /// Cuts it, or pads it as the identity would be.
    pub fn resized(&self, to: Shape) -> Self {
        let entry = |column: usize, row: usize| {
            let own = self.columns.get(column).and_then(|it| it.get(row)).copied();
            own.unwrap_or_else(|| self.columns[0][0].like((column == row).into()))
        };
        let entries = (0..to.columns * to.rows).map(|at| entry(at / to.rows, at % to.rows));
        Self::new(&entries.collect::<Vec<_>>(), to)
    }

    fn transposed(&self) -> Self {
        let row = |row: usize| self.columns[0].build(|column| self.columns[column][row]);
        (0..self.rows()).map(row).collect()
    }

    /// The sum of the first columns, weighted by the components of `v`.
    pub fn apply(&self, v: Vector<'f, 'a>) -> Vector<'f, 'a> {
        (1..v.len()).fold(self.columns[0] * v[0], |sum, at| sum + self.columns[at] * v[at])
    }

    /// Transforms a point, whose missing last component is one.
    fn apply_to_point(&self, point: Vector<'f, 'a>) -> Vector<'f, 'a> {
        self.apply(point) + self.columns[point.len()]
    }

    pub fn product(&self, other: &Self) -> Self {
        let (size, is_affine) = (self.columns.len(), |it: &Self| it.columns.len() > it.rows());
        let square = |it: &Self| -> Self {
            let last_row = |at: usize| it.columns[0][0].like((at + 1 == size).into());
            let column = |at: usize| it.columns[at].extended(last_row(at));
            if is_affine(it) { (0..size).map(column).collect() } else { it.clone() }
        };
        if !(is_affine(self) && is_affine(other)) {
            let left = square(self);
            return square(other).columns.iter().map(|&column| left.apply(column)).collect();
        }
        let linear = other.columns[..size - 1].iter().map(|&column| self.apply(column));
        linear.chain([self.apply_to_point(other.columns[size - 1])]).collect()
    }

    /// The matrix of cofactors, of the square part.
    fn cofactors(&self) -> Self {
        let (m, size) = (&self.columns, self.rows());
        let without = |omitted: usize| (0..size).filter(|&at| at != omitted).collect::<Vec<_>>();
        let cofactor = |column: usize, row: usize| {
            let minor = match (&without(column)[..], &without(row)[..]) {
                (&[p, q, r], &[a, b, c]) => {
                    let pair = |i: usize, j: usize| m[q][i] * m[r][j] - m[r][i] * m[q][j];
                    m[p][a] * pair(b, c) - m[p][b] * pair(a, c) + m[p][c] * pair(a, b)
                }
                (columns, rows) => m[columns[0]][rows[0]],
            };
            if (column + row).is_multiple_of(2) { minor } else { -minor }
        };
        let column = |at: usize| match size {
            3 => m[(at + 1) % 3].cross(m[(at + 2) % 3]),
            _ => m[0].build(|row| cofactor(at, row)),
        };
        (0..size).map(column).collect()
    }

    fn inverse(&self) -> Self {
        let cofactors = self.cofactors();
        let scale = 1.0 / self.columns[0].dot(cofactors.columns[0]);
        let mut inverse: Self =
            cofactors.transposed().columns.iter().map(|&it| it * scale).collect();
        if let Some(&translation) = self.columns.get(self.rows()) {
            inverse.columns.push(-inverse.apply(translation));
        }
        inverse
    }
}

impl<'f, 'a> GlamCall<'_, 'f, 'a> {
    pub(super) fn of_matrix(&self) -> Flow<Numbers<'f, 'a>> {
        if self.name.starts_with("from_") {
            return self.new_matrix().map(|matrix| matrix.numbers());
        }
        let (m, v) = (self.matrix(0), || self.vector(1));
        let each = |operator| componentwise(operator, &self.operands[0], &self.operands[1]);
        Ok(match self.name.trim_end_matches('a').trim_end_matches(['2', '3', '4']) {
            "col" => self.chosen(m.columns)?.into(),
            "row" => self.chosen(m.transposed().columns)?.into(),
            "diagonal" => m.columns[0].build(|at| m.columns[at][at]).into(),
            "transpose" => m.transposed().numbers(),
            "abs" => self.as_in_std("abs")?,
            "add_mat" => each(Operator::Add),
            "sub_mat" => each(Operator::Sub),
            "mul_scalar" => each(Operator::Mul),
            "div_scalar" => each(Operator::Div),
            "mul_mat" => m.product(&self.matrix(1)).numbers(),
            "mul_vec" | "transform_vector" => m.apply(v()).truncated(v().len()).into(),
            "transform_point" => m.apply_to_point(v()).truncated(v().len()).into(),
            "project_point" => {
                let image = m.apply_to_point(v());
                (image.truncated(3) / image[3]).into()
            }
            "determinant" => vec![m.columns[0].dot(m.cofactors().columns[0])],
            "inverse" => m.inverse().numbers(),
            "try_inverse" | "inverse_or_zero" => {
                let inverse = m.inverse().numbers();
                let exists = Number::all(inverse.iter().map(|it| it.is_finite()));
                match self.name {
                    "try_inverse" => [vec![exists], inverse].concat(),
                    _ => inverse.iter().map(|&it| exists.select(it, 0.0)).collect(),
                }
            }
            _ => return self.unknown(),
        })
    }
}
