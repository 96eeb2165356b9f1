//! The state that all threads share.

use crate::device::{Registration, Registry};
use crate::error::Result;
use crate::settings::{OffloadPolicy, Settings};

/// The settings, and the devices that they allow.
pub(crate) struct Runtime {
    pub(crate) settings: Settings,
    pub(crate) registry: Registry,
}

impl Runtime {
    /// The process's runtime. The first call reads the environment, and loads no driver.
    #[cfg(not(test))]
    #[inline]
    pub(crate) fn get() -> Result<&'static Self> {
        static RUNTIME: std::sync::OnceLock<Result<Runtime>> = std::sync::OnceLock::new();
        omp_backend::fork::get_or_init(&RUNTIME, Self::of_process).as_ref().map_err(Clone::clone)
    }

    /// Separate from the inlined `get`, so that it isn't compiled again in each crate that has a
    /// loop.
    #[cfg(not(test))]
    #[cold]
    fn of_process() -> Result<Self> {
        let runtime = Self::new(|variable| std::env::var_os(variable), crate::device::BACKENDS)?;
        if runtime.settings.simd.instructions == Some(omp_vector::InstructionSet::Avx2) {
            omp_host::avoid_avx512();
        }
        Ok(runtime)
    }

    /// Each test has a runtime of its own.
    #[cfg(test)]
    pub(crate) fn get() -> Result<&'static Self> {
        Ok(crate::mock::runtime())
    }

    pub(crate) fn new(
        environment: impl Fn(&str) -> Option<std::ffi::OsString>,
        backends: &[Registration],
    ) -> Result<Self> {
        let settings = Settings::parse(environment, backends)?;
        crate::observe::begin(&settings)?;
        let registry = Registry::new(backends, &settings);
        Ok(Self { settings, registry })
    }

    /// Whether work that a device can't do goes to the host.
    pub(crate) fn may_fall_back(&self) -> bool {
        self.settings.offload != OffloadPolicy::Mandatory
    }
}
