//! The functions of glam's types that kernels can call, by how each takes `self`.

use crate::foreign::{ForeignType, companions};
use crate::{Callee, Foreign};
use glam::*;

/// Stands for the owner of a function whose last bits depend on the math library.
pub struct Trigonometry;

impl ForeignType for Trigonometry {
    fn callee() -> Callee {
        Callee::Foreign(Foreign::GlamTrigonometry)
    }
}

/// Adds to `$others` a cast to each family of vectors, from all other families of that length.
macro_rules! with_casts {
    ([$($done:ident)*] [] $others:tt) => { companions! $others };
    ([$($done:ident)*] [$to:ident $($rest:ident)*] { $($others:tt)* }) => {
        pastey::paste! {
            with_casts! { [$($done)* $to] [$($rest)*] {
                $($others)*
                [<To $to 2>] for [$([<$done 2>],)* $([<$rest 2>],)*] { value: [<as_ $to:lower 2>]; }
                [<To $to 3>] for [$([<$done 3>],)* $([<$rest 3>],)*] { value: [<as_ $to:lower 3>]; }
                [<To $to 4>] for [$([<$done 4>],)* $([<$rest 4>],)*] { value: [<as_ $to:lower 4>]; }
            } }
        }
    };
}

with_casts! { [] [Vec DVec IVec I64Vec UVec U8Vec U64Vec USizeVec] {
    Vectors for [Vec2, Vec3, Vec3A, Vec4, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, I64Vec2,
        I64Vec3, I64Vec4, UVec2, UVec3, UVec4, U8Vec2, U8Vec3, U8Vec4, U64Vec2, U64Vec3, U64Vec4,
        USizeVec2, USizeVec3, USizeVec4] {
        none: new splat select from_array from_slice;
        reference: to_array;
        value: write_to_slice with_x with_y dot dot_into_vec min max clamp min_element max_element
            min_position max_position element_sum element_product cmpeq cmpne cmpge cmpgt cmple
            cmplt length_squared;
    }
    Mapped for [Vec2, Vec3, Vec3A, Vec4, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, I64Vec2, I64Vec3,
        I64Vec4, UVec2, UVec3, UVec4, U8Vec2, U8Vec3, U8Vec4, U64Vec2, U64Vec3, U64Vec4, USizeVec2,
        USizeVec3, USizeVec4] { value: map; }
    SignedVectors for [Vec2, Vec3, Vec3A, Vec4, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, I64Vec2,
        I64Vec3, I64Vec4] {
        value: abs signum is_negative_bitmask is_negative_mask distance_squared div_euclid
            rem_euclid;
    }
    IntegerVectors for [IVec2, IVec3, IVec4, I64Vec2, I64Vec3, I64Vec4, UVec2, UVec3, UVec4, U8Vec2,
        U8Vec3, U8Vec4, U64Vec2, U64Vec3, U64Vec4, USizeVec2, USizeVec3, USizeVec4] {
        value: wrapping_add wrapping_sub wrapping_mul wrapping_div saturating_add saturating_sub
            saturating_mul saturating_div manhattan_distance chebyshev_distance;
    }
    FloatVectors for [Vec2, Vec3, Vec3A, Vec4, DVec2, DVec3, DVec4] {
        value: copysign is_finite is_finite_mask is_nan is_nan_mask length length_recip distance
            normalize try_normalize normalize_or normalize_or_zero normalize_and_length
            is_normalized project_onto reject_from project_onto_normalized reject_from_normalized
            round floor ceil trunc fract fract_gl step smoothstep saturate exp exp2 ln log2 powf
            sqrt sin cos sin_cos recip lerp move_towards midpoint abs_diff_eq clamp_length
            clamp_length_max clamp_length_min mul_add reflect refract;
    }
    Extended for [Vec2, Vec3, Vec3A, DVec2, DVec3, IVec2, IVec3, I64Vec2, I64Vec3, UVec2, UVec3,
        U8Vec2, U8Vec3, U64Vec2, U64Vec3, USizeVec2, USizeVec3] { value: extend; }
    Truncated for [Vec3, Vec3A, Vec4, DVec3, DVec4, IVec3, IVec4, I64Vec3, I64Vec4, UVec3, UVec4,
        U8Vec3, U8Vec4, U64Vec3, U64Vec4, USizeVec3, USizeVec4] { value: truncate with_z; }
    Vectors4 for [Vec4, DVec4, IVec4, I64Vec4, UVec4, U8Vec4, U64Vec4, USizeVec4] { value: with_w; }
    SignedVectors2 for [Vec2, DVec2, IVec2, I64Vec2] { value: perp perp_dot rotate; }
    Angles2 for [Vec2, DVec2] as Trigonometry {
        none: from_angle;
        value: to_angle angle_to rotate_angle;
    }
    Vectors3 for [Vec3, Vec3A, DVec3, IVec3, I64Vec3, UVec3, U8Vec3, U64Vec3, USizeVec3] {
        value: cross;
    }
    FloatVectors3 for [Vec3, Vec3A, DVec3] {
        value: any_orthogonal_vector any_orthonormal_vector any_orthonormal_pair;
    }
    Angles3 for [Vec3, Vec3A, DVec3] as Trigonometry {
        value: angle_between rotate_x rotate_y rotate_z rotate_axis;
    }
    Unaligned for [Vec3] { value: to_vec3a; }
    Aligned for [Vec3A] {
        value: to_vec3 as_dvec3 as_ivec3 as_i64vec3 as_uvec3 as_u8vec3 as_u64vec3 as_usizevec3;
    }
    Swizzles2 for [Vec2, Vec3, Vec3A, Vec4, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, I64Vec2,
        I64Vec3, I64Vec4, UVec2, UVec3, UVec4, U8Vec2, U8Vec3, U8Vec4, U64Vec2, U64Vec3, U64Vec4,
        USizeVec2, USizeVec3, USizeVec4] { value: xx xy yx yy xxx xxy xyx xyy yxx yxy yyx yyy; }
    Swizzles3 for [Vec3, Vec3A, Vec4, DVec3, DVec4, IVec3, IVec4, I64Vec3, I64Vec4, UVec3, UVec4,
        U8Vec3, U8Vec4, U64Vec3, U64Vec4, USizeVec3, USizeVec4] {
        value: xz yz zx zy zz xxz xyz xzx xzy xzz yxz yyz yzx yzy yzz zxx zxy zxz zyx zyy zyz zzx
            zzy zzz;
    }
    Swizzles4 for [Vec4, DVec4, IVec4, I64Vec4, UVec4, U8Vec4, U64Vec4, USizeVec4] {
        value: xw yw zw wx wy wz ww xyw xzw xwy xwz yxw yzw ywx ywz zxw zyw zwx zwy wxy wxz wyx wyz
            wzx wzy www xyzw xywz xzyw xzwy xwyz xwzy yxzw yxwz yzxw yzwx ywxz ywzx zxyw zxwy zyxw
            zywx zwxy zwyx wxyz wxzy wyxz wyzx wzxy wzyx;
    }
    Masks for [BVec2, BVec3, BVec4, BVec3A, BVec4A] {
        none: new splat from_array;
        value: bitmask any all test;
    }
    Quaternions for [Quat, DQuat] {
        none: from_xyzw from_array from_vec4 from_mat3 from_mat4 from_rotation_arc;
        reference: to_array;
        value: xyz conjugate inverse dot length length_squared length_recip normalize is_finite
            is_nan is_normalized abs_diff_eq lerp mul_vec3 mul_quat;
    }
    QuaternionAngles for [Quat, DQuat] as Trigonometry {
        none: from_scaled_axis;
        value: to_axis_angle to_scaled_axis to_euler angle_between slerp;
    }
    SingleQuaternion for [Quat] { value: as_dquat mul_vec3a; }
    DoubleQuaternion for [DQuat] { value: as_quat; }
    Rotations3 for [Quat, DQuat, Mat3, Mat3A, DMat3, Mat4, DMat4, Affine3, Affine3A, DAffine3] as
        Trigonometry { none: from_axis_angle from_rotation_x from_rotation_y from_rotation_z; }
    Transforms for [Mat2, DMat2, Mat3, Mat3A, DMat3, Mat4, DMat4, Affine2, DAffine2, Affine3,
        Affine3A, DAffine3] {
        none: from_cols from_cols_array from_cols_array_2d;
        reference: to_cols_array to_cols_array_2d is_finite is_nan abs_diff_eq inverse;
    }
    Matrices for [Mat2, DMat2, Mat3, Mat3A, DMat3, Mat4, DMat4] {
        none: from_diagonal from_rows;
        reference: col row transpose diagonal determinant try_inverse inverse_or_zero mul_scalar
            div_scalar abs;
    }
    Matrices2 for [Mat2, DMat2] { none: from_mat3; reference: mul_vec2 mul_mat2 add_mat2 sub_mat2; }
    Matrices3 for [Mat3, Mat3A, DMat3] {
        none: from_mat2 from_mat4;
        reference: mul_vec3 mul_mat3 add_mat3 sub_mat3;
    }
    Matrices4 for [Mat4, DMat4] { reference: mul_vec4 mul_mat4 add_mat4 sub_mat4 project_point3; }
    AlignedProducts for [Mat3, Mat3A] { reference: mul_vec3a; }
    ScaledRotations2 for [Mat2, DMat2] as Trigonometry { none: from_scale_angle; }
    ToFMat2 for [DMat2] { reference: as_mat2; }
    ToFMat3 for [DMat3] { reference: as_mat3; }
    ToFMat4 for [DMat4] { reference: as_mat4; }
    ToDMat2 for [Mat2] { reference: as_dmat2; }
    ToDMat3 for [Mat3, Mat3A] { reference: as_dmat3; }
    ToDMat4 for [Mat4] { reference: as_dmat4; }
    EulerAngles for [Quat, DQuat, Mat3, Mat3A, DMat3, Mat4, DMat4] as Trigonometry {
        none: from_euler;
    }
    MatrixAngles for [Mat3, Mat3A, DMat3, Mat4, DMat4] as Trigonometry { reference: to_euler; }
    Rotations2 for [Mat2, DMat2, Mat3, Mat3A, DMat3, Affine2, DAffine2] as Trigonometry {
        none: from_angle;
    }
    Placements for [Mat3, Mat3A, DMat3, Mat4, DMat4, Affine2, DAffine2, Affine3, Affine3A, DAffine3]
        { none: from_scale from_translation; }
    Placements2 for [Mat3, Mat3A, DMat3, Affine2, DAffine2] as Trigonometry {
        none: from_scale_angle_translation;
    }
    Affines2 for [Affine2, DAffine2] { none: from_mat2 from_mat2_translation; }
    AffineRotations2 for [Affine2, DAffine2] as Trigonometry { none: from_angle_translation; }
    Transforms2 for [Mat3, Mat3A, DMat3, Affine2, DAffine2] {
        reference: transform_point2 transform_vector2;
    }
    FromQuaternion for [Mat3, Mat3A, DMat3, Mat4, DMat4, Affine3, Affine3A, DAffine3] {
        none: from_quat;
    }
    Transforms3 for [Mat4, DMat4, Affine3, Affine3A, DAffine3] {
        none: from_mat3 from_mat3_translation from_rotation_translation
            from_scale_rotation_translation;
        reference: transform_point3 transform_vector3;
    }
    AlignedTransforms for [Mat4, Affine3A] { reference: transform_point3a transform_vector3a; }
} }
