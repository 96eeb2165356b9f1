//! The sets of vector instructions that a loop is compiled for.

use omp_backend::fork::get_or_init;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static AVOIDS_AVX512: AtomicBool = AtomicBool::new(false);

/// Keeps the closures of all later launches from using AVX-512. Their results stay the same.
pub fn avoid_avx512() {
    AVOIDS_AVX512.store(true, Relaxed);
}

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

    /// The level at which closures run.
    #[inline]
    pub fn allowed() -> Self {
        if AVOIDS_AVX512.load(Relaxed) { Self::best().narrowed() } else { Self::best() }
    }

    /// This level, without AVX-512.
    #[inline]
    pub fn narrowed(self) -> Self {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => Self::Avx2,
            level => level,
        }
    }

    fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            let scalar = has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
            if scalar && has!("avx2") && has!("fma") && has!("f16c") {
                let wide =
                    has!("avx512f") && has!("avx512vl") && has!("avx512bw") && has!("avx512dq");
                return if wide { Self::Avx512 } else { Self::Avx2 };
            }
        }
        Self::Baseline
    }
}
