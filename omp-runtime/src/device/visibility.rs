//! `CUDA_VISIBLE_DEVICES` and its like, for the back ends whose drivers ignore them.
//!
//! Without this, a rank would reach through Vulkan the GPUs that its scheduler gave to others.

use omp_backend::{Adapter, Error, Result, Vendor};
use std::ffi::OsString;

/// These are applied in order, each to the GPUs that the previous one left visible. Of each list of
/// names, the first that is set counts: HIP obeys CUDA's variable unless its own is set.
const VARIABLES: [(&[&str], Vendor); 3] = [
    (&["CUDA_VISIBLE_DEVICES"], Vendor::Nvidia),
    (&["ROCR_VISIBLE_DEVICES"], Vendor::Amd),
    (&["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"], Vendor::Amd),
];

type Adapters = Vec<Box<dyn Adapter>>;

/// The variables that are set. As for the vendors' drivers, an empty one hides all their GPUs.
#[derive(Clone, Debug, Default)]
pub(crate) struct VisibleDevices(Vec<(&'static str, Vendor, String)>);

impl VisibleDevices {
    pub(crate) fn parse(environment: impl Fn(&str) -> Option<OsString>) -> Self {
        let read = |&(names, vendor): &(&[&'static str], Vendor)| {
            let (variable, list) =
                names.iter().find_map(|&name| Some((name, environment(name)?)))?;
            Some((variable, vendor, list.to_string_lossy().into_owned()))
        };
        Self(VARIABLES.iter().filter_map(read).collect())
    }

    /// Filters out the hidden devices. It is an error if none is left.
    pub(super) fn apply(&self, mut adapters: Adapters) -> Result<Adapters> {
        let mut numbered = Vec::new();
        for (variable, vendor, list) in &self.0 {
            let place =
                adapters.iter().position(|adapter| adapter.info().vendor == *vendor).unwrap_or(0);
            let (mut gpus, others): (Adapters, Adapters) =
                adapters.into_iter().partition(|adapter| adapter.info().vendor == *vendor);
            if !numbered.contains(vendor) {
                gpus.sort_by_key(|gpu| gpu.location().pci_address);
                numbered.push(*vendor);
            }
            adapters = others;
            adapters.splice(place..place, pick(gpus, list));
            if adapters.is_empty() {
                return Err(Error::Unavailable(format!("{variable}={list:?} hides its GPUs")));
            }
        }
        Ok(adapters)
    }
}

/// The listed GPUs, in the list's order. An entry that names none ends the list.
fn pick(gpus: Adapters, list: &str) -> Adapters {
    let mut gpus: Vec<_> = gpus.into_iter().map(Some).collect();
    let take = |entry: &str| {
        let entry = entry.trim().to_ascii_lowercase();
        let index = match entry.strip_prefix("gpu-").filter(|digits| !digits.is_empty()) {
            Some(digits) => gpus.iter().position(|gpu| has_uuid(gpu.as_deref(), digits))?,
            None => entry.parse().ok()?,
        };
        gpus.get_mut(index)?.take()
    };
    list.split(',').map_while(take).collect()
}

/// Whether the GPU's UUID starts with `digits`, since users may abbreviate it.
fn has_uuid(gpu: Option<&dyn Adapter>, digits: &str) -> bool {
    let uuid = gpu.and_then(|gpu| gpu.location().uuid);
    uuid.is_some_and(|uuid| format!("{uuid:032x}").starts_with(&digits.replace('-', "")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mock::{environment, info};
    use omp_backend::{DeviceInfo, DeviceKind, Location, Queue};

    struct Card(DeviceInfo, Location);

    impl Adapter for Card {
        fn info(&self) -> &DeviceInfo {
            &self.0
        }

        fn location(&self) -> Location {
            self.1
        }

        fn open(&self) -> Result<Box<dyn Queue>> {
            Err(Error::Unavailable("it is only listed".into()))
        }
    }

    #[test]
    fn gpus_are_numbered_along_the_bus_or_named_by_uuid() {
        let visible = |list| {
            let card = |(name, bus, uuid): (&str, u32, u128)| -> Box<dyn Adapter> {
                let location = Location { pci_address: Some([0, bus, 0, 0]), uuid: Some(uuid) };
                Box::new(Card(info(name, Vendor::Nvidia, DeviceKind::Discrete), location))
            };
            let cards = [("far", 0x81, 0x0123_4567_89ab << 80), ("near", 0x17, 0xfe << 120)];
            let visibility = VisibleDevices::parse(environment(&[("CUDA_VISIBLE_DEVICES", list)]));
            let left = visibility.apply(cards.map(card).into()).unwrap_or_default();
            left.iter().map(|card| card.info().name.clone()).collect::<Vec<_>>()
        };
        assert_eq!(visible("0"), ["near"]);
        assert_eq!(visible("GPU-01234567-89AB,0"), ["far", "near"]);
        assert_eq!(visible("gpu-fe,GPU-77,1"), ["near"]);
    }
}
