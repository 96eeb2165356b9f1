//! What the stand-in passes itself off as.

use omp_stand_in::{device_memory, misuse, setting};
use std::sync::LazyLock;

pub static POSE: LazyLock<Pose> = LazyLock::new(Pose::from_env);

pub const NAME: &str = "HIP stand-in (runs on the CPU)";
pub const COMPUTE_UNITS: u32 = 2;
pub const MAX_TEAM_SIZE: u32 = 1024;
pub const TEAM_MEMORY: u64 = 64 << 10;

pub struct Pose {
    /// ROCm's major version.
    pub release: u32,
    pub target_id: String,
    /// The processor's major version.
    pub generation: u32,
    pub memory: u64,
}

impl Pose {
    fn from_env() -> Self {
        let release = match setting("OMP_STAND_IN_HIP").as_deref().unwrap_or("6") {
            "5" => 5,
            "6" => 6,
            "7" => 7,
            other => misuse(format_args!("OMP_STAND_IN_HIP={other:?} is not 5, 6 or 7")),
        };
        let target_id = setting("OMP_STAND_IN_ARCH").unwrap_or("gfx90a:sramecc+:xnack-".into());
        let version = processor(&target_id).strip_prefix("gfx");
        let generation = version
            .and_then(|version| version.get(..version.len().checked_sub(2)?)?.parse().ok())
            .unwrap_or_else(|| {
                misuse(format_args!("OMP_STAND_IN_ARCH={target_id:?} is not an ID like gfx1100"))
            });
        Self { release, target_id, generation, memory: device_memory(4 << 30) }
    }

    pub fn wave_size(&self) -> usize {
        if self.generation < 10 { 64 } else { 32 }
    }
}

/// A target ID without its features.
pub fn processor(target_id: &str) -> &str {
    target_id.split_once(':').map_or(target_id, |(processor, _)| processor)
}
