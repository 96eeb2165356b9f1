//! The values of `OMP_OFFLOAD_ARCH`.

use super::Parsed;
use crate::device::{Backend, Registration};
use omp_ir::Capabilities;
use std::fmt;

/// An architecture to compile for, whether or not the machine has such a device.
pub(crate) struct Architecture {
    /// In lower case.
    pub(crate) name: String,
    pub(crate) capabilities: Capabilities,
    /// The back end that compiles for it.
    pub(crate) compiler: &'static dyn omp_backend::Backend,
    /// Whether its devices allow enough teams to give each iteration of an ordinary loop a thread.
    pub(crate) has_large_grids: bool,
}

impl Architecture {
    /// The back ends in this build. Unit tests bring their own.
    #[cfg(not(test))]
    pub(crate) const BACKENDS: &[Registration] = crate::device::BACKENDS;
    #[cfg(test)]
    pub(crate) const BACKENDS: &[Registration] = &[];

    pub(crate) fn of_this_program(names: &[String]) -> Parsed<Vec<Self>> {
        names.iter().map(|name| Self::parse(name, Self::BACKENDS)).collect()
    }

    pub(super) fn parse_list(list: &str, backends: &[Registration]) -> Parsed<Vec<Self>> {
        let mut architectures: Vec<Self> = Vec::new();
        for name in list.split(|c: char| c == ',' || c == ';' || c.is_whitespace()) {
            if !name.is_empty() && architectures.iter().all(|known| known.name != name) {
                architectures.push(Self::parse(name, backends)?);
            }
        }
        Ok(architectures)
    }

    fn parse(name: &str, backends: &[Registration]) -> Parsed<Self> {
        for &(backend, compiler) in backends {
            if let Some(capabilities) = compiler.architecture(name) {
                let capabilities = capabilities.map_err(|error| format!("`{name}`: {error}"))?;
                let has_large_grids = matches!(backend, Backend::Cuda | Backend::Hip);
                return Ok(Self { name: name.to_owned(), capabilities, compiler, has_large_grids });
            }
        }
        let built: Vec<_> = backends.iter().map(|(backend, _)| backend.name()).collect();
        let built = if built.is_empty() { "none".into() } else { built.join(", ") };
        Err(format!(
            "no back end of this program ({built}) knows `{name}`; list architectures such as \
             sm_90 (cuda), gfx1011 (hip) or spirv (vulkan)"
        ))
    }
}

impl fmt::Debug for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
