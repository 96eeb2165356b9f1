//! The sets of vector instructions that a loop is compiled for.

use omp_backend::fork::get_or_init;
use std::sync::OnceLock;

/// A set of instructions. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CpuLevel {
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl CpuLevel {
    #[inline]
    pub fn best() -> Self {
        static BEST: OnceLock<CpuLevel> = OnceLock::new();
        *get_or_init(&BEST, CpuLevel::detect)
    }

    fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            let scalar = has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
            if scalar && has!("avx2") && has!("fma") {
                let wide =
                    has!("avx512f") && has!("avx512vl") && has!("avx512bw") && has!("avx512dq");
                return if wide { Self::Avx512 } else { Self::Avx2 };
            }
        }
        Self::Baseline
    }
}
