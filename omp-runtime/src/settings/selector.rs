//! The values of `OMP_DEFAULT_DEVICE`.

use super::Parsed;
use crate::device::Backend;
use omp_backend::Vendor;
use std::fmt;

/// A device as the user names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Selector {
    Host,
    /// The device at `index` among those of `family`, best first, or else this rank's.
    Offload {
        family: DeviceFamily,
        index: Option<usize>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeviceFamily {
    Any,
    Backend(Backend),
    Vendor(&'static str, Vendor),
}

const VENDORS: [(&str, Vendor); 5] = [
    ("nvidia", Vendor::Nvidia),
    ("amd", Vendor::Amd),
    ("radeon", Vendor::Amd),
    ("intel", Vendor::Intel),
    ("apple", Vendor::Apple),
];

impl Selector {
    pub(super) fn parse(text: &str) -> Parsed<Self> {
        Self::recognize(text).ok_or_else(|| {
            let backends = Backend::OFFLOAD.map(Backend::name).join(", ");
            let vendors = VENDORS.map(|(name, _)| name).join(", ");
            format!(
                "use a device's number, host, a back end ({backends}) or a vendor ({vendors}); \
                 add :N for the Nth device of a back end or vendor"
            )
        })
    }

    fn recognize(text: &str) -> Option<Self> {
        if text == Backend::Host.name() {
            return Some(Self::Host);
        }
        if let Ok(index) = text.parse() {
            return Some(Self::Offload { family: DeviceFamily::Any, index: Some(index) });
        }
        let (name, index) = match text.split_once(':') {
            Some((name, index)) => (name, Some(index.trim().parse().ok()?)),
            None => (text, None),
        };
        let backends =
            Backend::OFFLOAD.map(|backend| (backend.name(), DeviceFamily::Backend(backend)));
        let vendors = VENDORS.map(|(name, vendor)| (name, DeviceFamily::Vendor(name, vendor)));
        let (_, family) = backends.into_iter().chain(vendors).find(|f| f.0 == name.trim())?;
        Some(Self::Offload { family, index })
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, index) = match *self {
            Self::Host => (Some(Backend::Host.name()), None),
            Self::Offload { family: DeviceFamily::Any, index } => (None, index),
            Self::Offload { family: DeviceFamily::Backend(it), index } => (Some(it.name()), index),
            Self::Offload { family: DeviceFamily::Vendor(name, _), index } => (Some(name), index),
        };
        let parts = [name.map(str::to_owned), index.map(|index| index.to_string())];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(":"))
    }
}
