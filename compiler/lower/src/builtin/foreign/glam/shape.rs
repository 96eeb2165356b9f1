//! Tells glam's types apart by their names.

use omp_front::{Record, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Vector,
    Mask,
    Quaternion,
    Matrix,
    /// A square matrix, and one more column for the translation.
    Affine,
}

/// The instructions with which glam computes on a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Instructions {
    Scalar,
    Sse2,
    Other,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub kind: Kind,
    pub rows: usize,
    pub columns: usize,
    pub instructions: Instructions,
}

impl Shape {
    pub fn of(record: &Record) -> Option<Self> {
        let (module, name) = record.name.strip_prefix("glam::")?.rsplit_once("::")?;
        (module != "euler").then_some(())?;
        let first = record.fields.first().and_then(|field| Self::of_type(&field.ty));
        let count = record.fields.len();
        let (kind, rows, columns) = match first {
            Some(linear) if linear.is_matrix() => {
                return Some(Self { kind: Kind::Affine, columns: linear.columns + 1, ..linear });
            }
            Some(_) => (Kind::Matrix, count, count),
            None if name.ends_with("Quat") => (Kind::Quaternion, count, 1),
            None if name.starts_with("BVec") => (Kind::Mask, count, 1),
            None => (Kind::Vector, count, 1),
        };
        // A SIMD type lies in a module such as `f32::sse2::vec4`.
        let instructions = match module.split("::").collect::<Vec<_>>()[..] {
            [_, "sse2", _] => Instructions::Sse2,
            [_, _] | [_, "scalar", _] => Instructions::Scalar,
            _ => Instructions::Other,
        };
        Some(Self { kind, rows, columns, instructions })
    }

    pub fn of_type(ty: &Type) -> Option<Self> {
        Self::of(ty.as_record()?)
    }

    pub fn is_matrix(self) -> bool {
        matches!(self.kind, Kind::Matrix | Kind::Affine)
    }

    pub fn is_sse2(self) -> bool {
        self.instructions == Instructions::Sse2
    }
}
