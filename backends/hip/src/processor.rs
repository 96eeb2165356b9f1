//! The table of AMD processors: aliases, features and generic families, from LLVM's AMDGPU guide.
//!
//! A processor that is missing here still works if an installed compiler knows it.

/// A setting of the device that code can be built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    /// Error correction in on-chip memory.
    Sramecc,
    /// Replay of memory accesses after a page fault.
    Xnack,
}

impl Feature {
    pub const ALL: [Self; 2] = [Self::Sramecc, Self::Xnack];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sramecc => "sramecc",
            Self::Xnack => "xnack",
        }
    }
}

const ALIASES: [(&str, &str); 18] = [
    ("tahiti", "gfx600"),
    ("pitcairn", "gfx601"),
    ("verde", "gfx601"),
    ("hainan", "gfx602"),
    ("oland", "gfx602"),
    ("kaveri", "gfx700"),
    ("hawaii", "gfx701"),
    ("kabini", "gfx703"),
    ("mullins", "gfx703"),
    ("bonaire", "gfx704"),
    ("carrizo", "gfx801"),
    ("iceland", "gfx802"),
    ("tonga", "gfx802"),
    ("fiji", "gfx803"),
    ("polaris10", "gfx803"),
    ("polaris11", "gfx803"),
    ("tongapro", "gfx805"),
    ("stoney", "gfx810"),
];

/// Processors with the same features, and the generic processor whose code they all run.
struct ProcessorFamily {
    features: &'static [Feature],
    generic: Option<&'static str>,
    members: &'static str,
}

const FAMILIES: [ProcessorFamily; 9] = {
    const fn family(
        features: &'static [Feature],
        generic: Option<&'static str>,
        members: &'static str,
    ) -> ProcessorFamily {
        ProcessorFamily { features, generic, members }
    }
    const XNACK: &[Feature] = &[Feature::Xnack];
    [
        family(
            &[],
            None,
            "gfx600 gfx601 gfx602 gfx700 gfx701 gfx702 gfx703 gfx704 gfx705 gfx802 gfx803 gfx805 \
             gfx1250 gfx1251",
        ),
        family(XNACK, None, "gfx801 gfx810"),
        family(&Feature::ALL, None, "gfx906 gfx908 gfx90a"),
        family(XNACK, Some("gfx9-generic"), "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"),
        family(&Feature::ALL, Some("gfx9-4-generic"), "gfx942 gfx950"),
        family(XNACK, Some("gfx10-1-generic"), "gfx1010 gfx1011 gfx1012 gfx1013"),
        family(
            &[],
            Some("gfx10-3-generic"),
            "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036",
        ),
        family(
            &[],
            Some("gfx11-generic"),
            "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153",
        ),
        family(&[], Some("gfx12-generic"), "gfx1200 gfx1201"),
    ]
};

impl ProcessorFamily {
    fn has(&self, processor: &str) -> bool {
        self.generic == Some(processor) || self.members.split(' ').any(|name| name == processor)
    }
}

/// Resolves an alias like `hawaii` to its `gfx` name. Other names are returned unchanged.
pub fn canonical(name: &str) -> &str {
    ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, processor)| processor)
}

/// The names of the listed processors, and their aliases.
pub fn names() -> impl Iterator<Item = &'static str> {
    let listed = FAMILIES.iter().flat_map(|family| family.members.split(' ').chain(family.generic));
    listed.chain(ALIASES.map(|(alias, _)| alias))
}

/// The features that `processor` can have, if it is known.
pub fn features(processor: &str) -> Option<&'static [Feature]> {
    FAMILIES.iter().find(|family| family.has(processor)).map(|family| family.features)
}

/// Whether `processor` runs the code of the generic processor `generic`.
pub fn belongs_to(processor: &str, generic: &str) -> bool {
    FAMILIES.iter().any(|family| family.generic == Some(generic) && family.has(processor))
}

/// The major version in a well-formed name: 9 for `gfx90a`, and 10 for `gfx10-3-generic`.
pub fn generation(processor: &str) -> Option<u32> {
    let version = processor.strip_prefix("gfx")?;
    let (major, minor) = match version.strip_suffix("-generic") {
        Some(version) => version.split_once('-').unwrap_or((version, "")),
        None => version.split_at_checked(version.len().checked_sub(2)?)?,
    };
    let digits = major.bytes().chain(minor.bytes()).all(|digit| digit.is_ascii_hexdigit());
    major.parse().ok().filter(|_| digits)
}
