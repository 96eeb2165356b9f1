//! `OMP_WGPU_MASK`, with which tests remove features and lower limits to imitate a weaker device.
//!
//! The device is opened with the reduced set, so wgpu itself rejects any use of what was removed.

use omp_backend::{Error, Result};
use std::env;
use wgpu::{AdapterInfo, Backend, Features, Limits};

const VARIABLE: &str = "OMP_WGPU_MASK";
const WORDS: &str = "metal, f64, i64, atomics64, buffers=N, binding=N, threads=N or team-memory=N";

/// A comma-separated list of what to remove from each adapter.
pub struct Mask(pub String);

impl Mask {
    pub fn from_environment() -> Self {
        let text = env::var_os(VARIABLE).unwrap_or_default();
        Self(text.to_string_lossy().to_ascii_lowercase())
    }

    pub fn apply(
        &self,
        info: &mut AdapterInfo,
        features: &mut Features,
        limits: &mut Limits,
    ) -> Result<()> {
        let atomics = Features::SHADER_INT64_ATOMIC_ALL_OPS | Features::SHADER_INT64_ATOMIC_MIN_MAX;
        for word in self.0.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            let limit = word.split_once('=').and_then(|(name, n)| Some((name, n.parse().ok()?)));
            match (word, limit) {
                ("metal", _) => {
                    info.backend = Backend::Metal;
                    features.remove(Features::SHADER_F64 | Features::SHADER_INT64_ATOMIC_ALL_OPS);
                }
                ("f64", _) => features.remove(Features::SHADER_F64),
                ("i64", _) => {
                    features.remove(Features::SHADER_INT64 | Features::SHADER_F64 | atomics)
                }
                ("atomics64", _) => features.remove(atomics),
                (_, Some(("buffers", n))) => {
                    lower(&mut limits.max_storage_buffers_per_shader_stage, n);
                }
                (_, Some(("binding", n))) => {
                    lower(&mut limits.max_storage_buffer_binding_size, n.into());
                }
                (_, Some(("threads", n))) => {
                    lower(&mut limits.max_compute_invocations_per_workgroup, n);
                }
                (_, Some(("team-memory", n))) => {
                    lower(&mut limits.max_compute_workgroup_storage_size, n);
                }
                _ => {
                    let cause = format!("{VARIABLE} has `{word}`; write {WORDS}, or unset it");
                    return Err(Error::Unavailable(cause));
                }
            }
        }
        Ok(())
    }
}

fn lower<T: Copy + Ord>(limit: &mut T, to: T) {
    *limit = to.min(*limit);
}
