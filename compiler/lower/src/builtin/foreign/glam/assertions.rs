//! The functions whose arguments glam checks under its feature `glam-assert`.

use super::shape::Kind;
use crate::code::{Flow, Stop};

/// How the names of such functions start, or of those that call them.
fn checked(owner: Kind) -> &'static str {
    match owner {
        Kind::Mask => "",
        Kind::Vector => {
            "angle_ any_orthonormal_ clamp project_onto reflect refract reject_from rotate_axis \
             smoothstep"
        }
        Kind::Quaternion => {
            "angle_between from_axis_angle from_mat from_rotation_arc from_scaled_axis lerp \
             mul_vec3 slerp"
        }
        Kind::Matrix | Kind::Affine => {
            "from_axis_angle from_quat from_rotation_translation from_scale transform_"
        }
    }
}

/// Refuses a function that would check its arguments on the host, since the formulas don't.
pub fn require_none(name: &str, owner: Kind) -> Flow<()> {
    let is_checked = checked(owner).split_whitespace().any(|start| name.starts_with(start))
        || matches!(name, "normalize" | "inverse" | "to_euler");
    match is_checked && omp_front::glam_has_assertions() {
        true => Err(Stop::construct(
            "make the checks of glam's feature `glam-assert`",
            "turn it off, and `debug-glam-assert` too",
        )),
        false => Ok(()),
    }
}
