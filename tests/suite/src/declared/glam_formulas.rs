//! The feature `glam`: each function gives the same bits as glam's own code.

use glam::*;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

const COUNT: usize = 200;

/// Random numbers. In every second list, many are ties, zeros or not finite.
fn floats<const N: usize>(seed: usize) -> [f64; N] {
    const EDGES: [f64; 11] =
        [0.0, -0.0, -0.0, 0.5, -0.5, 1.0, -1.0, -2.5, 1e10, f64::INFINITY, f64::NAN];
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let edges = [0, 3, 0, EDGES.len()][seed % 4];
    std::array::from_fn(|_| match edges > 0 && random.u8(..) < 170 {
        true => EDGES[random.usize(..edges)],
        false => 6.0 * random.f64() - 3.0,
    })
}

/// A case that evaluates `$body` for many triples of what `$make` builds, and a number `$s`.
macro_rules! compared {
    (
        $name:ident: $F:ty, $make:expr,
        |$a:ident, $b:ident, $c:ident, $s:ident| -> $ty:ty $body:block
    ) => {
        #[case]
        fn $name() -> Vec<$ty> {
            let make = $make;
            let value = |seed| make(floats(seed).map(|it| it as $F));
            let triple = |i| (value(i), value(i + COUNT), value(i + 2 * COUNT));
            let inputs: Vec<_> = (0..COUNT).map(triple).collect();
            let numbers = floats::<COUNT>(3).map(|it| it as $F).to_vec();
            let mut results = vec![<$ty>::default(); COUNT];
            #[parallel_for]
            for i in 0..COUNT {
                let (($a, $b, $c), $s) = (inputs[i], numbers[i]);
                results[i] = $body;
            }
            results
        }
    };
}

macro_rules! float_vectors {
    ($($name:ident: $V:ident $F:ident;)*) => {$(
        compared!($name: $F, $V::from_array, |a, b, c, s|
            -> ([$V; 32], [$V; 20], [$F; 10], [u32; 11], Option<$V>)
        {
            let mut assigned = a;
            assigned += b;
            assigned *= s;
            assigned -= 0.3;
            assigned /= c;
            let (normal, length) = a.normalize_and_length();
            let componentwise = [
                a + b, a - s, s - a, a * b, s * a, a / b, s / a, a % b, a % s, -a, assigned,
                a.min(b), a.max(b), a.clamp(b, c), a.abs(), a.signum(), a.copysign(b), a.floor(),
                a.ceil(), a.round(), a.trunc(), a.fract(), a.fract_gl(), a.recip(), a.sqrt(),
                a.rem_euclid(b), a.mul_add(b, c), a.step(b), a.smoothstep(b, c), a.with_y(s),
                $V::select(a.cmplt(b) | !a.cmpge(c), b, c), $V::splat(s),
            ];
            let geometric = [
                a.normalize(), a.normalize_or(b), a.normalize_or_zero(), normal, a.lerp(b, s),
                a.midpoint(b), a.project_onto(b), a.reject_from(b), a.reject_from_normalized(b),
                a.reflect(b), a.refract(b, s), a.move_towards(b, s), a.clamp_length(s, 3.0),
                a.clamp_length_min(s), a.clamp_length_max(s), a.dot_into_vec(b),
                a.map(|it| it * s), [a, b, c].iter().sum(), [a, b, c].into_iter().product(),
                [b, c].into_iter().fold(a, $V::min),
            ];
            let numbers = [
                a.dot(b), a.length(), a.length_recip(), a.distance(b), a.distance_squared(b),
                a.min_element(), a.max_element(), a.element_sum(), a.element_product(), length,
            ];
            let tests = [
                a.min_position() as u32, a.max_position() as u32, a.is_negative_bitmask(),
                a.cmpeq(b).bitmask(), (a.cmpne(b) & a.cmple(c) ^ a.cmpgt(c)).bitmask(),
                a.is_nan_mask().any() as u32, a.is_finite_mask().all() as u32,
                a.is_finite() as u32, a.abs_diff_eq(b, s) as u32, (a == b) as u32,
                normal.is_normalized() as u32,
            ];
            (componentwise, geometric, numbers, tests, a.try_normalize())
        });
    )*};
}

float_vectors! {
    vectors_of_two: Vec2 f32;
    vectors_of_three: Vec3 f32;
    aligned_vectors: Vec3A f32;
    vectors_of_four: Vec4 f32;
    vectors_of_doubles: DVec4 f64;
}

compared!(in_space: f32, Vec3::from_array, |a, b, c, s| -> ([Vec3; 7], [Vec3A; 2], [Vec4; 3], f32) {
    let (first, second) = a.any_orthonormal_pair();
    let plain = [
        a.cross(b), a.any_orthogonal_vector(), first, second, c.zxy(), (a.xz(), s).into(),
        Vec3::from(a.cmplt(b)),
    ];
    let aligned = [Vec3A::from(a).cross(b.to_vec3a()), vec3a(s, 1.0, 2.0).yzx()];
    let wide = [a.extend(s).wzyx(), vec4(s, a.x, a.y, 0.0), (s, c).into()];
    (plain, aligned, wide, a.angle_between(b))
});

compared!(in_the_plane: f32, Vec2::from_array, |a, b, c, s| -> ([Vec2; 4], [f32; 2], IVec2, DVec2) {
    let vectors = [a.perp(), a.rotate(b), c.yx(), vec2(s, a.y).extend(1.0).truncate()];
    (vectors, [a.perp_dot(b), a.angle_to(b)], c.as_ivec2(), c.into())
});

compared!(integers: i16, |it: [i16; 3]| IVec3::from_array(it.map(i32::from)), |a, b, c, s|
    -> ([IVec3; 13], [u32; 3], i32, UVec3, Vec3)
{
    let (a, b, divisor) = (a % 100, b % 100, c.abs() + 1);
    let mut bits = a << 3;
    bits ^= b;
    bits = bits >> ivec3(0, 1, 2);
    let vectors = [
        a * b - 7, a / divisor, a.div_euclid(divisor), a.rem_euclid(divisor), -a, !a & b | 4, bits,
        a.cross(b), a.signum(), a.clamp(b, divisor), c.wrapping_mul(IVec3::MAX),
        c.saturating_add(IVec3::MAX), IVec3::select(a.cmplt(b), a, IVec3::splat(s.into())),
    ];
    let sizes = [a.manhattan_distance(b), a.chebyshev_distance(b), a.is_negative_bitmask()];
    (vectors, sizes, a.dot(b) + a.distance_squared(b) + a.max_element(), a.as_uvec3(), b.as_vec3())
});

compared!(bytes: f32, Vec4::from_array, |a, b, c, s| -> ([U8Vec4; 3], UVec4, BVec4) {
    let [a, b] = [a, b].map(|it| (it * 100.0).as_u8vec4());
    let signs = c.as_ivec4().is_negative_mask();
    let vectors = [a.saturating_add(b), a.wrapping_mul(b), a / 2 + u8vec4(1, 2, 3, s as u8 % 9)];
    (vectors, a.into(), signs)
});

macro_rules! quaternions {
    ($($name:ident: $Q:ident $V:ident $M3:ident $M4:ident $F:ident;)*) => {$(
        compared!($name: $F, $Q::from_array, |a, b, c, s|
            -> ([$Q; 12], [$V; 2], [$F; 2], $M3, [$M4; 2])
        {
            let (from, to) = (a.xyz().normalize(), b.xyz().normalize());
            // The sign of a NaN would choose the way round.
            let between = if a.dot(b).is_nan() { a } else { a.lerp(b, 0.3) };
            let quaternions = [
                a * b, a + b * s - c / s, -a, a.conjugate(), a.normalize(), between,
                $Q::from_xyzw(a.w, s, b.x, 1.0), $Q::from_rotation_arc(from, to),
                $Q::from_rotation_arc(from, -from), $Q::from_rotation_arc(to, to),
                $Q::from_mat3(&$M3::from_cols(a.xyz(), b.xyz(), c.xyz())),
                [a, b, c].iter().product(),
            ];
            let placed = $M4::from_scale_rotation_translation(b.xyz(), a, c.xyz());
            let matrices = [placed, $M4::from_rotation_translation(a, c.xyz())];
            let turned = [a * c.xyz(), b.inverse().mul_vec3(to)];
            (quaternions, turned, [a.dot(b), a.length()], $M3::from_quat(a), matrices)
        });
    )*};
}

quaternions! {
    quaternions: Quat Vec3 Mat3 Mat4 f32;
    quaternions_of_doubles: DQuat DVec3 DMat3 DMat4 f64;
}

compared!(arcs_between_quaternions: f32, Quat::from_array, |a, b, c, s| -> ([Quat; 3], f32) {
    let (a, b) = (a.normalize(), b.normalize());
    ([a.slerp(b, s.clamp(-4.0, 4.0)), a.slerp(-a, 0.25), a.slerp(c, 0.7)], a.angle_between(b))
});

macro_rules! matrices {
    ($($name:ident: $M:ident $V:ident $F:ident;)*) => {$(
        compared!($name: $F, |it| $M::from_cols_array(&it), |a, b, c, s|
            -> ([$M; 9], [$V; 3], $F, Option<$M>)
        {
            let mut assigned = a;
            assigned *= b;
            assigned += c;
            let matrices = [
                a * b, s * a - b / s, -a, a.transpose(), a.inverse(), a.inverse_or_zero(), assigned,
                $M::from_diagonal(a.diagonal()), $M::from_cols_array(&c.abs().to_cols_array()),
            ];
            let index = (s > 0.0) as usize;
            (matrices, [a * b.y_axis, a.col(index), a.row(index)], a.determinant(), c.try_inverse())
        });
    )*};
}

matrices! {
    matrices_of_two: Mat2 Vec2 f32;
    matrices_of_three: Mat3 Vec3 f32;
    matrices_of_four: Mat4 Vec4 f32;
    matrices_of_doubles: DMat4 DVec4 f64;
}

compared!(transforms_in_space: f32, |it| Affine3A::from_cols_array(&it), |a, b, c, s|
    -> ([Affine3A; 4], [Mat4; 4], [Vec3; 6], Vec3A)
{
    let (m, p) = (Mat4::from(b).transpose(), Vec3::from(c.translation));
    let linear = Mat3::from(c.matrix3);
    let affine =
        [a * b, a.inverse(), Affine3A::from_scale(p), Affine3A::from_mat3_translation(linear, p)];
    let matrices =
        [m * a, a * m, Mat4::from_translation(p * s), Mat4::from_mat3(Mat3::from_mat4(m))];
    let points = [
        a.transform_point3(p), a.transform_vector3(p), m.transform_point3(p),
        m.transform_vector3(p), m.project_point3(p), a.matrix3.inverse() * p,
    ];
    (affine, matrices, points, linear * a.translation)
});

compared!(transforms_in_the_plane: f32, |it| Affine2::from_cols_array(&it), |a, b, c, s|
    -> ([Affine2; 2], [Mat3; 4], [Vec2; 2])
{
    let (m, p) = (Mat3::from(b), c.translation * s);
    let rows = Mat3::from_rows(m.z_axis, m.x_axis, m.y_axis).as_dmat3().as_mat3();
    let matrices =
        [Mat3::from_scale(p), Mat3::from_translation(p), Mat3::from_mat2(a.matrix2), rows];
    ([a * b, a.inverse()], matrices, [a.transform_point2(p), m.transform_point2(p)])
});

#[declare_target]
fn rotations(angle: f32, axis: Vec3) -> [Mat4; 10] {
    let (turn, plane) = (Quat::from_scaled_axis(axis * angle), Vec2::from_angle(angle));
    let quaternion =
        Quat::from_rotation_x(angle) * Quat::from_rotation_y(0.3) * Quat::from_rotation_z(1.0);
    let (found, arc) = Quat::from_axis_angle(axis, angle).to_axis_angle();
    let doubles = DQuat::IDENTITY.slerp(turn.as_dquat(), 0.4);
    [
        Mat4::from_axis_angle(axis, angle),
        Mat4::from_rotation_x(angle) * Mat4::from_rotation_y(0.3) * Mat4::from_rotation_z(1.0),
        Mat4::from_quat(quaternion),
        Mat4::from_quat(doubles.as_quat()),
        Mat4::from_mat3(
            Mat3::from_angle(angle) * Mat3::from_mat2(Mat2::from_scale_angle(plane, 0.4)),
        ),
        Mat4::from_mat3(Mat3::from_scale_angle_translation(
            axis.xy().rotate_angle(0.2),
            angle,
            plane,
        )),
        Mat4::from_scale(axis.rotate_x(angle).rotate_y(0.3).rotate_z(1.0).rotate_axis(axis, 0.7)),
        Mat4::from_diagonal(found.extend(arc)),
        Mat4::from_diagonal(turn.to_scaled_axis().extend(plane.to_angle())),
        Mat4::from_scale(
            axis.exp() + axis.sin() * axis.cos() + axis.sin_cos().1 + axis.abs().powf(angle.abs()),
        ),
    ]
}

/// These call the math library, so their last bits may differ.
#[scenario]
fn rotations_are_close() {
    let input = |i: usize| {
        (0.1 * i as f32 - 2.95, Vec3::from_array(floats(4 * i).map(|it| it as f32)).normalize())
    };
    let inputs: Vec<_> = (0..60).map(input).collect();
    let mut results = vec![[Mat4::NAN; 10]; inputs.len()];
    #[parallel_for]
    for (result, &(angle, axis)) in results.iter_mut().zip(&inputs) {
        *result = rotations(angle, axis);
    }
    for (result, &(angle, axis)) in results.iter().zip(&inputs) {
        for (actual, expected) in result.iter().zip(rotations(angle, axis)) {
            assert!(actual.abs_diff_eq(expected, 1e-5), "{actual} should be {expected}");
        }
    }
}

/// Each kind of rotation by these angles, and the angles that are found in it again.
#[declare_target]
fn euler(order: EulerRot, Vec3 { x, y, z }: Vec3) -> [Mat4; 2] {
    let (matrix, quaternion) = (Mat4::from_euler(order, x, y, z), Quat::from_euler(order, x, y, z));
    let doubles = DMat3::from_euler(order, x.into(), y.into(), z.into()).to_euler(order);
    let found: [Vec3; 3] = [
        matrix.to_euler(order).into(),
        quaternion.to_euler(order).into(),
        DVec3::from(doubles).as_vec3(),
    ];
    let [a, b, c] = found.map(|it| it.extend(0.0));
    [matrix, Mat4::from_cols(a, b, c, Vec4::from_array(quaternion.to_array()))]
}

macro_rules! in_each_order {
    ($($name:ident: $($order:ident)*;)*) => {$(
        #[scenario]
        fn $name() {
            // With a zero in the middle, an order that repeats its axis is in gimbal lock.
            let inputs = [vec3(0.3, 0.7, -1.1), vec3(-2.0, -0.4, 2.5), vec3(0.5, 0.0, 0.25)];
            let mut results = [[[Mat4::NAN; 2]; 6]; 3];
            #[parallel_for]
            for (result, &angles) in results.iter_mut().zip(&inputs) {
                *result = [$(euler(EulerRot::$order, angles)),*];
            }
            for (result, angles) in results.iter().zip(inputs) {
                let expected = [$(euler(EulerRot::$order, angles)),*];
                for (actual, &expected) in result.as_flattened().iter().zip(expected.as_flattened()) {
                    assert!(actual.abs_diff_eq(expected, 1e-5), "{actual} should be {expected}");
                }
            }
        }
    )*};
}

in_each_order! {
    intrinsic_angles_are_close: ZYX ZXY YXZ YZX XYZ XZY;
    intrinsic_angles_that_repeat_an_axis: ZYZ ZXZ YXY YZY XYX XZX;
    extrinsic_angles_are_close: ZYXEx ZXYEx YXZEx YZXEx XYZEx XZYEx;
    extrinsic_angles_that_repeat_an_axis: ZYZEx ZXZEx YXYEx YZYEx XYXEx XZXEx;
}
