//! Parses and compares AMD target IDs, the architecture names like `gfx90a:sramecc+:xnack-`.

use crate::processor::{self, Feature};
use omp_ir::Capabilities;
use std::collections::BTreeMap;
use std::fmt;

/// A processor, and the features that are fixed as on or off.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TargetId {
    processor: String,
    generation: u32,
    features: BTreeMap<Feature, bool>,
}

/// Why text is not a [`TargetId`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadTargetId {
    #[error("{0:?} is not the name of an AMD processor, such as gfx90a or gfx1100")]
    Processor(String),
    #[error("{0:?} is not one of sramecc+, sramecc-, xnack+ and xnack-")]
    Setting(String),
    #[error("{0} has no {1} setting, so leave it out")]
    Lacking(String, &'static str),
    #[error("{0} is given twice")]
    Repeated(&'static str),
}

impl TargetId {
    /// Whether `text` names an AMD architecture at all, validly or not.
    pub fn is_meant(text: &str) -> bool {
        let name = text.split(':').next().unwrap_or(text);
        processor::canonical(name.trim()).starts_with("gfx")
    }

    /// Reads a lower-case ID that a user wrote.
    pub fn parse(text: &str) -> Result<Self, BadTargetId> {
        let (mut id, settings) = Self::split(text)?;
        for setting in settings {
            id.set(setting)?;
        }
        Ok(id)
    }

    /// Reads the ID that a device reports. A setting that we don't know is left out, which gives
    /// code that runs either way.
    pub fn of_device(text: &str) -> Result<Self, BadTargetId> {
        let (mut id, settings) = Self::split(text)?;
        for setting in settings {
            _ = id.set(setting);
        }
        Ok(id)
    }

    fn split(text: &str) -> Result<(Self, impl Iterator<Item = &str>), BadTargetId> {
        let mut parts = text.split(':').map(str::trim);
        let processor = processor::canonical(parts.next().unwrap_or(text)).to_owned();
        let Some(generation) = processor::generation(&processor) else {
            return Err(BadTargetId::Processor(processor));
        };
        Ok((Self { processor, generation, features: BTreeMap::new() }, parts))
    }

    fn set(&mut self, setting: &str) -> Result<(), BadTargetId> {
        let name = setting.strip_suffix(['+', '-']);
        let feature = Feature::ALL.into_iter().find(|feature| Some(feature.name()) == name);
        let feature = feature.ok_or_else(|| BadTargetId::Setting(setting.into()))?;
        if processor::features(&self.processor).is_some_and(|known| !known.contains(&feature)) {
            return Err(BadTargetId::Lacking(self.processor.clone(), feature.name()));
        }
        match self.features.insert(feature, setting.ends_with('+')) {
            Some(_) => Err(BadTargetId::Repeated(feature.name())),
            None => Ok(()),
        }
    }

    /// Whether the processor is in our table. An unlisted one is valid only if a compiler knows it.
    pub fn is_listed(&self) -> bool {
        processor::features(&self.processor).is_some()
    }

    /// Whether the ID names a generic processor, whose code runs on a whole family.
    pub fn is_generic(&self) -> bool {
        self.processor.ends_with("-generic")
    }

    /// Whether code for this ID runs on `device`. A feature that the code leaves out matches both
    /// settings.
    pub fn runs_on(&self, device: &Self) -> bool {
        (self.processor == device.processor
            || processor::belongs_to(&device.processor, &self.processor))
            && self.features.iter().all(|(feature, on)| device.features.get(feature) == Some(on))
    }

    /// Whether this device runs code for the architecture named `arch`.
    pub fn runs(&self, arch: &str) -> bool {
        Self::parse(arch).is_ok_and(|code| code.runs_on(self))
    }

    /// Whether one program can't have code for both, by LLVM's rule: for one processor, a feature
    /// is set in all IDs or in none.
    pub fn clashes_with(&self, other: &Self) -> bool {
        self.processor == other.processor && !self.features.keys().eq(other.features.keys())
    }

    /// Every valid ID of the listed processors, under each of their names.
    pub fn spellings() -> Vec<String> {
        let with = |ids: Vec<String>, feature: &Feature| {
            let settings = ["+", "-"].map(|sign| format!(":{}{sign}", feature.name()));
            let set = |setting| ids.iter().map(move |id| format!("{id}{setting}"));
            ids.iter().cloned().chain(settings.iter().flat_map(set)).collect()
        };
        let of = |name: &str| {
            let features = processor::features(processor::canonical(name)).unwrap_or_default();
            features.iter().fold(vec![name.to_owned()], with)
        };
        processor::names().flat_map(of).collect()
    }

    /// The number of lanes in a wavefront, which is each generation's default. RDNA also has a
    /// 64-lane mode, but there a shuffle reaches only half of the lanes.
    pub fn wave_size(&self) -> u32 {
        if self.generation >= 10 { 32 } else { 64 }
    }

    /// The IR features that every supported compiler implements correctly for this processor.
    pub fn capabilities(&self) -> Capabilities {
        Capabilities {
            // Up to version 16, LLVM lowers `sqrt` to the hardware's approximate instruction.
            exact_sqrt: false,
            // `ds_bpermute_b32` came with GFX8.
            subgroups: self.generation >= 8,
            subgroup_sizes: [self.wave_size(); 2],
            team_memory: if self.generation >= 7 { 64 << 10 } else { 32 << 10 },
            ..Capabilities::FULL
        }
    }
}

/// The canonical form: no alias, and features in alphabetical order.
impl fmt::Display for TargetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.processor)?;
        self.features.iter().try_for_each(|(feature, &on)| {
            write!(f, ":{}{}", feature.name(), if on { '+' } else { '-' })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(text: &str) -> TargetId {
        TargetId::parse(text).unwrap()
    }

    #[test]
    fn ids_become_canonical() {
        for (text, canonical, wave_size) in [
            ("kaveri", "gfx700", 64),
            ("hawaii", "gfx701", 64),
            ("carrizo:xnack+", "gfx801:xnack+", 64),
            ("gfx906 : xnack- : sramecc+", "gfx906:sramecc+:xnack-", 64),
            ("gfx9-4-generic:xnack+", "gfx9-4-generic:xnack+", 64),
            ("gfx1011", "gfx1011", 32),
            ("gfx11-generic", "gfx11-generic", 32),
            ("gfx13a0:xnack+", "gfx13a0:xnack+", 32),
        ] {
            assert!(TargetId::is_meant(text));
            assert_eq!((id(text).to_string(), id(text).wave_size()), (canonical.into(), wave_size));
        }
        assert!(!["sm_90", "spirv", ""].into_iter().any(TargetId::is_meant));
    }

    #[test]
    fn mistakes_are_named() {
        use BadTargetId::*;
        for name in ["gfx", "gfx90", "gfx90g", "gfx+900", "gfx9é", "gfx900 -o x", "gfx-generic"] {
            assert_eq!(TargetId::parse(name), Err(Processor(name.into())));
        }
        assert_eq!(TargetId::parse("gfx90a:xnack"), Err(Setting("xnack".into())));
        assert_eq!(TargetId::parse("gfx90a:"), Err(Setting(String::new())));
        assert_eq!(TargetId::parse("gfx90a:xnack+:xnack-"), Err(Repeated("xnack")));
        assert_eq!(TargetId::parse("fiji:xnack+"), Err(Lacking("gfx803".into(), "xnack")));
    }

    #[test]
    fn a_feature_is_set_in_all_ids_of_a_processor_or_in_none() {
        assert!(id("gfx942").clashes_with(&id("gfx942:xnack+")));
        assert!(id("gfx90a:sramecc+").clashes_with(&id("gfx90a:xnack+")));
        assert!(!id("gfx942:xnack-").clashes_with(&id("gfx942:xnack+")));
        assert!(!id("gfx90a").clashes_with(&id("gfx942:xnack+")));
    }

    #[test]
    fn the_listed_spellings_are_valid() {
        let spellings = TargetId::spellings();
        assert!(spellings.iter().all(|spelling| id(spelling).is_listed()));
        for wanted in ["kaveri", "stoney:xnack-", "gfx11-generic", "gfx942:sramecc-:xnack+"] {
            assert!(spellings.iter().any(|spelling| spelling == wanted), "{wanted}");
        }
    }

    #[test]
    fn a_device_may_report_new_features() {
        assert_eq!(TargetId::of_device("gfx900:novel+:sramecc-:xnack-"), Ok(id("gfx900:xnack-")));
    }

    #[test]
    fn code_runs_only_where_it_matches() {
        for (code, device, runs) in [
            ("gfx90a", "gfx90a:sramecc+:xnack-", true),
            ("gfx90a:xnack-", "gfx90a:sramecc+:xnack-", true),
            ("gfx90a:xnack+", "gfx90a:sramecc+:xnack-", false),
            ("gfx90a:xnack+", "gfx90a", false),
            ("hawaii", "gfx701", true),
            ("kaveri", "hawaii", false),
            ("gfx1010", "gfx1011", false),
            ("gfx9-generic", "gfx906:sramecc+:xnack-", true),
            ("gfx9-generic", "gfx90a", false),
            ("gfx1100", "gfx11-generic", false),
        ] {
            assert_eq!(id(code).runs_on(&id(device)), runs, "{code} on {device}");
        }
    }
}
