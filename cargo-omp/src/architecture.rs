//! Parses and validates the values of `--offload-arch`, by LLVM's rules.

use omp_hip::TargetId;
use omp_runtime::{Backend, survey};

const NATIVE: &str = "native";
const SPIRV: &str = "spirv";
/// Input is cut to this length, which exceeds any valid name and keeps edit distances cheap.
const MAX_LENGTH: usize = 64;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadArchitecture {
    #[error("--offload-arch is empty; list architectures such as sm_90,gfx1100,spirv, or native")]
    Empty,
    #[error("{name:?} is not a known architecture; the nearest is `{nearest}`")]
    Unknown { name: String, nearest: String },
    #[error("{name:?} is not valid: {cause}; the nearest valid spelling is `{nearest}`")]
    Invalid { name: String, cause: String, nearest: String },
    #[error(
        "`{first}` and `{second}` can't be built together: for one processor, a feature is set in \
         all target IDs or in none. Write {remedy}"
    )]
    Clash { first: String, second: String, remedy: String },
    #[error(
        "wgpu writes WGSL for each device at the first launch, and uses no image; leave out `wgsl`"
    )]
    Wgsl,
    #[error("--offload-arch=native found no device. {0}")]
    NoNative(String),
    #[error("this machine can't compile for `{name}`: {cause}")]
    NoCompiler { name: String, cause: String },
}

type Result<T> = std::result::Result<T, BadArchitecture>;

/// The canonical names of the architectures in `lists`, without duplicates. Fails if this machine
/// can't compile for one.
pub fn resolve(lists: &[String]) -> Result<Vec<String>> {
    let names = canonical_list(lists, native)?;
    for name in &names {
        survey::try_architecture(name)
            .map_err(|cause| BadArchitecture::NoCompiler { name: name.clone(), cause })?;
    }
    Ok(names)
}

fn canonical_list(lists: &[String], native: fn() -> Result<Vec<String>>) -> Result<Vec<String>> {
    let mut names: Vec<String> = Vec::new();
    for word in lists.iter().flat_map(|list| list.split([',', ';'])) {
        let meant = match &*word.trim().to_ascii_lowercase() {
            "" => Vec::new(),
            NATIVE => native()?,
            word => vec![canonical(word)?],
        };
        for name in meant {
            names.iter().try_for_each(|earlier| check_pair(earlier, &name))?;
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
    if names.is_empty() { Err(BadArchitecture::Empty) } else { Ok(names) }
}

/// The architectures of this machine's devices.
fn native() -> Result<Vec<String>> {
    let mut devices = survey::survey().map_err(BadArchitecture::NoNative)?.devices;
    devices.retain(|(device, _)| device.backend() != Backend::Wgpu);
    if devices.is_empty() {
        let advice = "`cargo omp info` says why; to build for another machine, name its GPU";
        return Err(BadArchitecture::NoNative(advice.into()));
    }
    Ok(devices.iter().map(|(_, info)| info.arch.clone()).collect())
}

fn canonical(word: &str) -> Result<String> {
    let name: String = word.chars().take(MAX_LENGTH).collect();
    // An installed compiler may know a chip that is newer than our table.
    let is_known = |target: &TargetId| target.is_listed() || survey::try_architecture(word).is_ok();
    match TargetId::is_meant(word).then(|| TargetId::parse(word)) {
        Some(Ok(target)) if is_known(&target) => Ok(target.to_string()),
        Some(Err(cause)) => Err(BadArchitecture::Invalid {
            nearest: nearest(&name),
            name,
            cause: cause.to_string(),
        }),
        None if name == SPIRV || omp_cuda::spellings().contains(&name) => Ok(name),
        None if name == "wgsl" => Err(BadArchitecture::Wgsl),
        _ => Err(BadArchitecture::Unknown { nearest: nearest(&name), name }),
    }
}

/// The valid name closest to `name` by edit distance, comparing the processor first and then the
/// features.
fn nearest(name: &str) -> String {
    let processor = |name: &str| name.split(':').next().unwrap_or(name).to_owned();
    let features = |name: &str| name.split(':').skip(1).map(str::to_owned).collect::<Vec<_>>();
    let others = [SPIRV, NATIVE].map(String::from);
    let valid = TargetId::spellings().into_iter().chain(omp_cuda::spellings()).chain(others);
    let distance = |valid: &String| {
        let (given, offered) = (processor(name), processor(valid));
        let shared = given.chars().zip(offered.chars()).take_while(|(a, b)| a == b).count();
        // A suggestion shouldn't add a feature that resembles none that the user wrote.
        let resembles =
            |it: &String| features(name).iter().any(|given| strsim::osa_distance(given, it) < 3);
        let invented = features(valid).iter().filter(|it| !resembles(it)).count();
        let whole = strsim::osa_distance(name, valid);
        (strsim::osa_distance(&given, &offered), MAX_LENGTH - shared, invented, whole)
    };
    valid.min_by_key(distance).expect("there are valid spellings")
}

fn check_pair(first: &str, second: &str) -> Result<()> {
    let (Ok(a), Ok(b)) = (TargetId::parse(first), TargetId::parse(second)) else { return Ok(()) };
    if !a.clashes_with(&b) {
        return Ok(());
    }
    let specific = if first.len() > second.len() { first } else { second };
    let (processor, _) = specific.split_once(':').expect("one of them sets a feature");
    let (stem, sign) = specific.split_at(specific.len() - 1);
    let opposite = if sign == "+" { '-' } else { '+' };
    let remedy = format!("`{processor}` alone, or `{specific},{stem}{opposite}`");
    Err(BadArchitecture::Clash { first: first.into(), second: second.into(), remedy })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(text: &str) -> Result<Vec<String>> {
        canonical_list(&[text.into()], || Ok(vec!["gfx90a:sramecc+:xnack-".into()]))
    }

    #[test]
    fn names_become_canonical_and_come_once() {
        let names = list(" Kaveri,gfx700;SM_90a,,gfx942:xnack+:sramecc-,native,spirv").unwrap();
        let wanted = "gfx700 sm_90a gfx942:sramecc-:xnack+ gfx90a:sramecc+:xnack- spirv";
        assert_eq!(names.join(" "), wanted);
        assert!(list("gfx90a,gfx942:xnack+,gfx942:xnack-").is_ok());
    }

    #[test]
    fn a_mistake_gets_the_nearest_valid_spelling() {
        for (mistake, nearest) in [
            ("sm90", "sm_90"),
            ("sm_91", "sm_90"),
            ("sm_90f", "sm_90"),
            ("gfx9422", "gfx942"),
            ("gfx-1100", "gfx1100"),
            ("kavery", "kaveri"),
            ("spir-v", "spirv"),
            ("natvie", "native"),
            ("gfx942:xnack", "gfx942:xnack+"),
            ("gfx942:xnak-", "gfx942:xnack-"),
            ("gfx1100:xnack+", "gfx1100"),
            ("gfx900:sramecc+", "gfx900"),
            ("gfx900:sramecc+:xnack-", "gfx900:xnack-"),
        ] {
            let error = list(mistake).unwrap_err().to_string();
            assert!(error.ends_with(&format!("`{nearest}`")), "{error}");
        }
        assert!(list(&"x".repeat(100_000)).unwrap_err().to_string().len() < 200);
        assert_eq!(list(" , "), Err(BadArchitecture::Empty));
    }

    #[test]
    fn a_feature_is_set_everywhere_or_nowhere() {
        let error = list("gfx942,gfx942:xnack+").unwrap_err().to_string();
        assert!(error.ends_with("`gfx942` alone, or `gfx942:xnack+,gfx942:xnack-`"), "{error}");
        assert!(matches!(list("native,gfx90a"), Err(BadArchitecture::Clash { .. })));
    }
}
