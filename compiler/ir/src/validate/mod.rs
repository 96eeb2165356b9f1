//! Checks a kernel, so that passes and back ends can trust it.

mod statements;

use crate::*;

/// Why a kernel can't go to a back end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum ValidationError {
    /// The kernel is valid in every other way, so it can run on another device.
    #[error("the kernel uses `f64`, which the device lacks")]
    NeedsF64,
    #[error("`{statement}` needs the capability `{capability}`, which the device lacks")]
    MissingCapability { statement: String, capability: &'static str },
    #[error("teams of {size} threads are over the device's limit of {limit}; use smaller teams")]
    TeamTooLarge { size: u32, limit: u32 },
    #[error("a team's arrays take {bytes} bytes and the device has {limit}; make them smaller")]
    TeamMemory { bytes: u64, limit: u32 },
    /// A rule of the IR is broken, on any device.
    #[error("invalid IR at `{place}`: {problem}")]
    Malformed { place: String, problem: String },
}

/// Checks types, scopes, labels and writes, and that a device with `capabilities` can run `kernel`.
///
/// [`ValidationError::NeedsF64`] is given only when nothing else is wrong. Any declaration of type
/// `F64` counts, used or not.
pub fn validate(kernel: &Kernel, capabilities: &Capabilities) -> Result<(), ValidationError> {
    check_declarations(kernel)?;
    statements::check(kernel, capabilities)?;
    check_limits(kernel, capabilities)
}

fn check_declarations(kernel: &Kernel) -> Result<(), ValidationError> {
    let malformed = |place: String, problem: &str| {
        Err(ValidationError::Malformed { place, problem: problem.to_owned() })
    };
    let Kernel { name, team_size, .. } = kernel;
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return malformed(format!("kernel {name:?}"), "a name is ASCII letters, digits and `_`");
    }
    if !team_size.is_power_of_two() {
        return malformed(format!("team_size {team_size}"), "it is not a power of two");
    }
    match kernel.arrays.iter().find(|(_, info)| info.element == Type::Bool || info.len == 0) {
        Some((array, _)) => malformed(format!("array {array}"), "it is empty or holds `bool`"),
        None => Ok(()),
    }
}

fn check_limits(kernel: &Kernel, capabilities: &Capabilities) -> Result<(), ValidationError> {
    let (size, limit) = (kernel.team_size, capabilities.max_team_size);
    if size > limit {
        return Err(ValidationError::TeamTooLarge { size, limit });
    }
    let bytes = kernel.team_bytes();
    if bytes > u64::from(capabilities.team_memory) {
        return Err(ValidationError::TeamMemory { bytes, limit: capabilities.team_memory });
    }
    let mut types = (kernel.values.iter().map(|(_, info)| info.0))
        .chain(kernel.variables.iter().map(|(_, info)| info.0))
        .chain(kernel.arrays.iter().map(|(_, info)| info.element));
    if !capabilities.f64 && types.any(|ty| ty == Type::F64) {
        return Err(ValidationError::NeedsF64);
    }
    Ok(())
}
