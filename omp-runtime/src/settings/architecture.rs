//! The values of `OMP_OFFLOAD_ARCH`.

use super::Parsed;
use crate::device::Registration;
use omp_ir::Capabilities;
use std::fmt;

/// An architecture to compile for, whether or not the machine has such a device.
pub(crate) struct Architecture {
    /// In lower case.
    pub(crate) name: String,
    pub(crate) capabilities: Capabilities,
    /// The back end that compiles for it.
    pub(crate) compiler: &'static dyn omp_backend::Backend,
}

impl Architecture {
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
        for &(_, compiler) in backends {
            if let Some(capabilities) = compiler.architecture(name) {
                let capabilities = capabilities.map_err(|error| format!("`{name}`: {error}"))?;
                return Ok(Self { name: name.to_owned(), capabilities, compiler });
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
