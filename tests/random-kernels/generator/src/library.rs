//! The types that come from std, `glam` and `half`.

use crate::types::Type;

#[derive(Debug, PartialEq)]
pub struct LibraryType {
    pub name: &'static str,
    /// What stands for its kind in a rule.
    pub letter: char,
    /// The type of its fields, which its rules call `E`.
    component: &'static str,
    fields: &'static str,
    /// The rule that makes one from its components.
    pub new: &'static str,
}

const fn row(
    name: &'static str,
    letter: char,
    component: &'static str,
    fields: &'static str,
    new: &'static str,
) -> LibraryType {
    LibraryType { name, letter, component, fields, new }
}

pub const LIBRARY_TYPES: &[LibraryType] = &[
    row("Vec2", 'V', "f32", "x y", "glam::vec2($E, $E)"),
    row("Vec3", 'V', "f32", "x y z", "Vec3::new($E, $E, $E)"),
    row("Vec3A", 'V', "f32", "x y z", "Vec3A::new($E, $E, $E)"),
    row("Vec4", 'V', "f32", "x y z w", "Vec4::from_array([$E, $E, $E, $E])"),
    row("DVec3", 'V', "f64", "x y z", "DVec3::from(($E, $E, $E))"),
    row("IVec3", 'K', "i32", "x y z", "IVec3::new($E, $E, $E)"),
    row("U64Vec2", 'K', "u64", "x y", "U64Vec2::new($E, $E)"),
    row("Quat", 'Q', "f32", "x y z w", "Quat::from_xyzw($E, $E, $E, $E)"),
    row("Mat2", 'M', "Vec2", "x_axis y_axis", "Mat2::from_cols($E, $E)"),
    row("Mat3", 'M', "Vec3", "x_axis y_axis z_axis", "Mat3::from_cols($E, $E, $E)"),
    row("Mat4", 'M', "Vec4", "x_axis y_axis z_axis w_axis", "Mat4::from_cols($E, $E, $E, $E)"),
    row("f16", 'H', "f32", "", "f16::from_f32($E)"),
    row("bf16", 'H', "f32", "", "bf16::from_f32($E)"),
    row("char", 'C', "u8", "", "char::from($E)"),
    row("Wrapping::<i32>", 'R', "i32", "0", "Wrapping($E)"),
    row("Wrapping::<u8>", 'R', "u8", "0", "Wrapping($E)"),
    row("Wrapping::<u64>", 'R', "u64", "0", "Wrapping($E)"),
    row("Saturating::<i16>", 'R', "i16", "0", "Saturating($E)"),
];

impl LibraryType {
    pub fn component(&self) -> Type {
        Type::named(self.component)
    }

    pub fn parts(&self) -> Vec<(String, Type)> {
        self.fields.split_whitespace().map(|name| (format!(".{name}"), self.component())).collect()
    }
}
