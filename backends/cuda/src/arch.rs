//! NVIDIA architectures (`sm_90`): parsing their names, their capabilities and their PTX target.

use omp_backend::{Error, Result};
use omp_ir::Capabilities;
use std::fmt;

/// The capabilities of Volta and later. Team memory is capped at the 48 KiB that a kernel may
/// declare statically; more would need dynamic shared memory and an opt-in.
pub const CAPABILITIES: Capabilities = Capabilities {
    team_memory: 48 << 10,
    subgroup_sizes: [32; 2],
    wants_unrolling: true,
    ..Capabilities::FULL
};

/// Every architecture name that LLVM 22 knows and this back end supports.
pub fn spellings() -> Vec<String> {
    let plain = [50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89].map(|it| (it, &[""][..]));
    let recent = [100, 101, 103, 110, 120, 121].map(|it| (it, &["", "a", "f"][..]));
    let chips = plain.into_iter().chain([(90, &["", "a"][..])]).chain(recent);
    chips
        .flat_map(|(number, suffixes)| suffixes.iter().map(move |it| format!("sm_{number}{it}")))
        .collect()
}

/// A compute capability, as ten times its major number plus its minor number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arch(u32);

impl Arch {
    const MAXWELL: Self = Self(50);
    const VOLTA: Self = Self(70);

    /// Accepts any compute capability from Maxwell on, even an unknown one: the driver compiles our
    /// PTX for chips newer than this crate.
    pub fn new(number: u32) -> Result<Self> {
        let arch = Self(number);
        if arch < Self::MAXWELL {
            return Err(Error::Unsupported(format!(
                "{arch} is too old: the cuda back end needs {} (Maxwell) or later",
                Self::MAXWELL
            )));
        }
        Ok(arch)
    }

    /// Parses a name like `sm_90`. The suffix of `sm_90a` or `sm_100f` is ignored, since it only
    /// enables instructions that we don't emit.
    pub fn parse(name: &str) -> Result<Self> {
        let digits = name.strip_suffix(['a', 'f']).unwrap_or(name).strip_prefix("sm_");
        let digits = digits.filter(|digits| digits.len() <= 3 && !digits.starts_with(['0', '+']));
        Self::new(digits.and_then(|digits| digits.parse().ok()).ok_or_else(|| {
            Error::Unsupported(format!(
                "{name:?} is not an NVIDIA architecture: write `sm_` and the digits of the compute \
                 capability, such as sm_75 for 7.5 or sm_120 for 12.0"
            ))
        })?)
    }

    /// The IR features of this architecture. Chips before Volta get Maxwell PTX, which has no
    /// atomic addition of `f64`.
    pub fn capabilities(self) -> Capabilities {
        Capabilities { atomic_fadd: [true, self >= Self::VOLTA], ..CAPABILITIES }
    }

    /// The architecture to name in the `.target` directive: Maxwell or Volta. PTX runs on all later
    /// chips, and a newer target would need a PTX version that older drivers refuse. Volta is the
    /// exception, because `barrier.sync` and `shfl.sync` wait for diverged lanes only in code that
    /// targets it.
    pub fn ptx_target(self) -> Self {
        if self >= Self::VOLTA { Self::VOLTA } else { Self::MAXWELL }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}", self.0)
    }
}
