//! Decides how much team memory a kernel's locals and caches may take.
//!
//! They draw on a budget. Beyond it, a local spills to a workspace buffer and a cache is left out.
//! Reductions and fault reporting also need team memory, and can't spill. Their need is known only
//! after optimization, so the budget starts as the device's whole team memory and shrinks to fit.

use omp_ir::{Capabilities, Kernel};

/// The budget for another attempt, if the optimized `kernel` asks too much of the device's team
/// memory and there is something left to spill. It is below `spent`, so the attempts end.
pub fn smaller_budget(kernel: &Kernel, spent: usize, device: &Capabilities) -> Option<usize> {
    if spent == 0 {
        return None;
    }
    if !device.team_atomics64 && kernel.has_team_atomics64() {
        // Spilling every local turns these into atomics on a buffer.
        return Some(0);
    }
    let excess = kernel.team_bytes().saturating_sub(device.team_memory.into());
    (excess > 0).then(|| spent.saturating_sub(excess as usize))
}
