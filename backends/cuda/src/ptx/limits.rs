//! Checks a kernel against the limits of PTX and the hardware, without needing a driver.

use super::register::element_bytes;
use crate::arch::CAPABILITIES;
use omp_backend::{Error, MAX_PARAMETERS, Result};
use omp_ir::{Kernel, Space};

/// The most local memory that one thread may have, in bytes.
const PRIVATE_MEMORY: u64 = 512 << 10;

/// Valid identifiers that the PTX assembler reserves.
const RESERVED: [&str; 4] = ["_", "WARP_SZ", "function_name", "inlined_at"];

pub fn check(kernel: &Kernel) -> Result<()> {
    let name = kernel.name.as_str();
    let is_symbol = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !RESERVED.contains(&name);
    if !is_symbol {
        return Err(Error::Unsupported(format!("{name:?} can't name a kernel in PTX; rename it")));
    }
    let bytes = |space| {
        let arrays = kernel.arrays.iter().filter(|(_, array)| array.space == space);
        arrays
            .map(|(_, array)| u64::from(array.len) * u64::from(element_bytes(array.element)))
            .sum()
    };
    let words = kernel.buffers.len() as u64 + u64::from(kernel.arguments);
    let needs: [(&str, u64, u64); 4] = [
        ("threads in a team", kernel.team_size.into(), CAPABILITIES.max_team_size.into()),
        ("bytes of team memory", bytes(Space::Team), CAPABILITIES.team_memory.into()),
        ("bytes of arrays in each thread", bytes(Space::Private), PRIVATE_MEMORY),
        ("buffers and arguments", words, MAX_PARAMETERS as u64),
    ];
    match needs.into_iter().find(|(_, needed, limit)| needed > limit) {
        Some((what, needed, limit)) => Err(Error::Unsupported(format!(
            "{name} needs {needed} {what}, but an NVIDIA GPU allows {limit}; use fewer"
        ))),
        None => Ok(()),
    }
}
