//! The types of `glam` and `half`, `char`, `Wrapping` and `Saturating`.
//!
//! No rule shows a NaN's sign, calls an inexact math function, or panics inside another crate.

use super::Rules;
use crate::types::Type;

/// The rules for a library's type, or for what such types give.
pub fn expressions(ty: &Type) -> Vec<Rules> {
    let is = |name| *ty == Type::named(name);
    let sets = [
        (ty.fits('N'), NUMBER),
        (is("bool"), BOOL),
        (ty.fits('V') || ty.fits('K'), VECTOR),
        (ty.fits('V'), FLOAT_VECTOR),
        (is("Vec3"), VEC3),
        (is("Vec3A"), VEC3A),
        (is("Vec4"), VEC4),
        (ty.fits('K'), INTEGER_VECTOR),
        (ty.fits('M'), MATRIX),
        (ty.fits('Q'), QUATERNION),
        (ty.fits('H'), HALF),
        (ty.fits('C'), CHAR),
        (ty.fits('R'), WRAPPER),
    ];
    sets.into_iter().filter_map(|(applies, rules)| applies.then_some(rules)).collect()
}

pub const STATEMENTS: Rules = &[
    "$borrow_V ${+= -= *= /=} $V;",
    "$borrow_V[$usize % 2] = $part_V;",
    "$borrow_M *= $M;",
    "$borrow_H ${+= -= *= /=} $H;",
    "$borrow_R ${+= -= *= ^=} $R;",
];

pub const NUMBER: Rules = &[
    "($V.${dot distance distance_squared}($V) as #T)",
    "($V.${length length_recip element_sum element_product min_element max_element}() as #T)",
    "($K${.x .y [1] .max_element()} as #T)",
    "($M.determinant() as #T)",
    "(($Q * $Vec3).${x y z} as #T)",
    "($H.to_${f32 f64}() as #T)",
    "(($H ${+ - * /} $H).to_f32() as #T)",
    "($C as u32 as #T)",
    "($C.to_digit(${10 16 36}).unwrap_or(77) as #T)",
    "(($R ${+ - *} $R).0 as #T)",
];

const BOOL: Rules = &[
    "$V.cmp${lt le eq ne ge gt}($V).${any all}()",
    "($freeze$H ${== < <= >} $H)",
    "$H.is_${nan infinite finite normal}()",
    "$C.is_ascii${ _digit _alphabetic _uppercase _punctuation _whitespace}()",
    "matches!($C, 'a'..='z' | '\\0'..='\\u{3}' | '\\u{e000}'..)",
    "($freeze$O ${< <= > >=} $O)",
];

const VECTOR: Rules = &[
    "#T::${ZERO ONE X MAX}",
    "#T::splat($E)",
    "$T.${min max}($T)",
    "$T.with_${x y}($E)",
    "#T::select($T.cmp${lt ge}($T), $T, $T)",
    "$T.map(|@E| $closure$freeze$E)",
];

const FLOAT_VECTOR: Rules = &[
    "($T ${+ - * /} $T)",
    "($T ${+ - * /} $E)",
    "($E ${- * /} $T)",
    "(-$T)",
    "$T.${abs floor ceil round trunc fract recip normalize normalize_or_zero}()",
    "$T.lerp($T, $E)",
    "$T.mul_add($T, $T)",
    "$T.${reflect project_onto reject_from}($T)",
    "$freeze$iter_T.sum::<#T>()",
];

const VEC3: Rules = &[
    "$T.cross($T)",
    "($Quat * $T)",
    "($Mat3 * $T)",
    "$Mat4.transform_${point3 vector3}($T)",
    "$Vec4.${truncate zyx wxy}()",
    "$Vec2.extend($E)",
    "$DVec3.as_vec3()",
    "$IVec3.as_vec3()",
];

const VEC3A: Rules = &["$T.cross($T)", "($Quat * $T)", "Vec3A::from($Vec3)", "$T.${zxy yyx}()"];

const VEC4: Rules = &["($Mat4 * $T)", "$Vec3A.extend($E)", "Vec4::from($Quat)"];

const INTEGER_VECTOR: Rules = &[
    "$T.${wrapping saturating}_${add sub mul}($T)",
    "($T ${& | ^} $T)",
    "(!$T)",
    "($T >> ${1 7}u32)",
];

const MATRIX: Rules =
    &["($T ${+ - *} $T)", "($T * $f32)", "$T.${transpose inverse}()", "(#T::IDENTITY * $T)"];

const QUATERNION: Rules = &[
    "($T ${* * + -} $T)",
    "($T * $E)",
    "$T.${conjugate inverse normalize}()",
    "Quat::from_mat3(&$Mat3)",
];

const HALF: Rules = &[
    "($T ${+ - * / %} $T)",
    "(-$T)",
    "#T::from_f64($f64)",
    "#T::from_bits($u16)",
    "#T::from_f32($H.to_f32())",
    "#T::${MAX MIN_POSITIVE_SUBNORMAL EPSILON INFINITY NEG_ZERO}",
    "$T.${min max}($T)",
];

const CHAR: Rules = &[
    "($u8 as char)",
    "char::from_u32($u32).unwrap_or('${é ß 7}')",
    "char::from_digit($u32 % 40, 36).unwrap_or(char::MAX)",
    "$T.to_ascii_${lower upper}case()",
    "$T.${min max}($T)",
];

const WRAPPER: Rules = &[
    "($T ${+ - * & | ^} $T)",
    "?($T / $T)",
    "(!$T)",
    "$T.${min max}($T)",
    "({\nlet mut #n = $T;\n#n ${+= -= *= ^=} $E;\n#n\n})",
];
