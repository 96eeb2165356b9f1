//! The feature `glam`: its types as elements, fields, captures and totals.

use crate::case::panic_of;
use glam::*;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

/// Points whose sums are exact in any order.
fn points() -> Vec<Vec3> {
    (0..300).map(|i| vec3(i as f32, (i % 7) as f32 - 3.0, 0.25)).collect()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
struct Body {
    position: Vec3A,
    is_fixed: BVec3,
    attitude: Quat,
    inertia: Mat3,
}

const GRAVITY: Vec3A = Vec3A::new(0.0, -9.8, 0.0);

#[case]
fn fields_captures_and_constants() -> Vec<(Body, Body, bool)> {
    let (view, mask) = (DMat4::from_rotation_y(0.3), BVec4A::new(true, false, true, false));
    let body = |point: Vec3| Body { position: point.into(), ..Body::default() };
    let mut bodies: Vec<_> = points().into_iter().map(|it| (body(it), body(it), false)).collect();
    #[parallel_for]
    for (body, taken, is_same) in bodies.iter_mut() {
        body.position += GRAVITY * 0.5;
        body.position.z = Vec4::select(mask, Vec4::ONE, Vec4::W).element_sum();
        body.is_fixed = Vec3::from(body.position).cmpgt(Vec3::splat(2.0));
        body.attitude.x += 0.5;
        body.inertia.y_axis = view.transform_point3(DVec3::X).as_vec3();
        *is_same = std::mem::take(taken) == *body || *taken == Body::default();
    }
    bodies
}

#[case]
fn subscripts_and_slices() -> (Vec<Vec4>, Vec<f32>) {
    let (points, numbers) = (points(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let (mut results, mut flat) = (vec![Vec4::ZERO; points.len()], vec![0.0; 3 * points.len()]);
    #[parallel_for]
    for (i, (result, row)) in results.iter_mut().zip(flat.chunks_mut(3)).enumerate() {
        let mut local = Vec3::from_slice(&numbers[i % 4..]);
        local[i % 3] += points[i][(i + 1) % 3];
        for axis in 0..3 {
            result[axis] = local[axis];
        }
        result[i % 4] *= 2.0;
        let [x, y, z] = local.into();
        vec3(z, y, x).write_to_slice(row);
    }
    (results, flat)
}

#[case]
fn sums() -> (Vec3, DVec2, Vec4, Mat3) {
    let points = points();
    let (mut total, mut plane, mut wide, mut moment) =
        (Vec3::X, DVec2::ZERO, Vec4::ZERO, Mat3::IDENTITY);
    #[parallel_for(reduction(+: total, plane, wide, moment))]
    for point in &points {
        total += *point;
        plane -= point.truncate().as_dvec2();
        plane += 1.0;
        wide += point.extend(1.0);
        moment += Mat3::from_cols(*point, *point * point.y, Vec3::Z);
    }
    (total, plane, wide, moment)
}

#[case]
fn a_sum_of_integers() -> IVec3 {
    let (points, mut total) = (points(), IVec3::ONE);
    #[parallel_for(reduction(+: total))]
    for point in &points {
        total += point.as_ivec3();
    }
    total
}

#[case]
fn a_product_is_componentwise() -> Vec2 {
    let (mut factors, mut total) = ([Vec2::ONE; 20], vec2(1.0, 3.0));
    #[parallel_for]
    for (i, factor) in factors.iter_mut().enumerate() {
        *factor *= vec2(2.0, if i % 2 == 0 { -0.5 } else { 1.0 });
    }
    #[parallel_for(reduction(*: total))]
    for factor in factors.iter() {
        total *= *factor;
    }
    total
}

#[case]
fn products_in_a_team_and_a_scan() -> ([Vec2; 2], Vec<Vec2>) {
    let factor = |i: usize| if i.is_multiple_of(50) { vec2(2.0, -0.5) } else { Vec2::ONE };
    let (mut rows, mut running, mut seen) = ([vec2(1.0, 3.0); 2], Vec2::ONE, vec![Vec2::ONE; 600]);
    #[teams_distribute]
    for row in 0..2 {
        let mut product = rows[row];
        #[parallel_for(reduction(*: product))]
        for i in row..300 {
            product *= factor(i);
        }
        rows[row] = product;
    }
    #[parallel_for(scan(*: running))]
    for i in 0..600 {
        running *= factor(i);
        seen[i] = running;
    }
    seen.dedup();
    (rows, seen)
}

#[case]
fn atomic_sums_of_whole_vectors() -> (Vec<Vec3A>, Vec<(u32, IVec2)>, [Vec2; 2]) {
    let (mut forces, mut cells) = (vec![Vec3A::ONE; 7], vec![(9, IVec2::ZERO); 3]);
    #[parallel_for]
    for i in 0..3000 {
        let (force, step) = (vec3a(1.0, i as f32, -0.5), ivec2(i as i32, -1));
        #[atomic]
        forces[i % 7] += force;
        #[atomic]
        forces[i % 5] -= Vec3A::X;
        #[atomic]
        cells[i % 3].1 += step;
    }
    let mut rows = [Vec2::ZERO; 2];
    #[teams_distribute]
    for row in 0..2 {
        let mut total = Vec2::ONE;
        #[parallel_for]
        for i in row..300 {
            let term = vec2(i as f32, 1.0);
            #[atomic]
            total += term;
        }
        rows[row] = total;
    }
    (forces, cells, rows)
}

#[declare_target]
trait Planar {
    /// glam has this name for other vectors.
    fn cross(self, other: Self) -> f32;
}

#[declare_target]
impl Planar for Vec2 {
    fn cross(self, other: Self) -> f32 {
        self.x * other.x + 100.0
    }
}

#[case]
fn a_users_own_trait() -> Vec<(f32, Vec3)> {
    let points = points();
    let mut results = vec![(0.0, Vec3::ZERO); points.len()];
    #[parallel_for]
    for (result, point) in results.iter_mut().zip(&points) {
        *result = (point.truncate().cross(Vec2::ONE), point.cross(Vec3::ONE));
    }
    results
}

#[scenario]
fn panics_as_glam_does() {
    let mut results = vec![0; 8];
    let message = panic_of(|| {
        #[parallel_for]
        for (i, result) in results.iter_mut().enumerate() {
            *result = IVec3::X[i];
        }
    });
    assert_eq!(message, "index out of bounds");
    let message = panic_of(|| {
        #[parallel_for]
        for (i, result) in results.iter_mut().enumerate() {
            *result = (IVec2::ONE / ivec2(1, i as i32 - 5)).x;
        }
    });
    assert_eq!(message, "attempt to divide by zero");
}
