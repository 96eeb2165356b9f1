//! The device features and workarounds that the WGSL emitter compiles for.

use omp_backend::{Error, MAX_PARAMETERS, Result};
use omp_ir::{Capabilities, Kernel};
use wgpu::{AdapterInfo, Backend, Features, Limits};

/// Team memory that is reserved for padding, since each array is rounded up to 16 bytes.
const TEAM_PADDING: u32 = 256;

/// The vendor's PCI ID.
const NVIDIA: u32 = 0x10DE;

/// The oldest lavapipe that is known not to cut long loops short.
const SOUND_LAVAPIPE: (u32, u32) = (26, 2);

/// Everything that the emitter and the queue know about a device.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub capabilities: Capabilities,
    /// Whether the device has `u64`. If not, it is emulated with pairs of `u32`.
    pub wide_integers: bool,
    pub wide_atomics: WideAtomics,
    /// The most storage buffers that a kernel may bind.
    pub bindings: u32,
    /// Whether a compare-exchange may fail though the values are equal.
    pub weak_exchange: bool,
    /// Whether a barrier covers only the buffers that are marked as coherent.
    pub marks_coherence: bool,
    /// Whether work that the system aborted is reported as completed.
    pub silent_aborts: bool,
    /// Whether the driver needs [`avoid_nvidia_faults`](omp_ir::passes::avoid_nvidia_faults).
    pub avoid_nvidia_faults: bool,
    /// How deep control flow may nest, on a driver that keeps lane masks on a stack of fixed size.
    pub mask_levels: Option<u64>,
}

/// The 64-bit atomics that a device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WideAtomics {
    None,
    /// Minimum and maximum in buffers, with no result.
    Extremes,
    All,
}

impl Target {
    /// The optional features that kernels use.
    pub const FEATURES: Features = Features::SHADER_F64
        .union(Features::SHADER_INT64)
        .union(Features::SHADER_INT64_ATOMIC_MIN_MAX)
        .union(Features::SHADER_INT64_ATOMIC_ALL_OPS)
        .union(Features::MEMORY_DECORATION_COHERENT);

    /// The target for an unknown device. A real device refuses an image that uses a feature it
    /// lacks.
    pub const PORTABLE: Self = Self {
        // WGSL lets division and square roots be inexact, and lets `fma` round twice. It has no 8-
        // or 16-bit integers, and doesn't promise that subgroups are full.
        capabilities: Capabilities {
            narrow_storage: false,
            exact_division: false,
            exact_sqrt: false,
            fused_mul_add: false,
            half_conversions: false,
            subgroups: false,
            atomic_fadd: [false; 2],
            team_memory: Capabilities::FULL.team_memory - TEAM_PADDING,
            ..Capabilities::FULL
        },
        wide_integers: true,
        wide_atomics: WideAtomics::All,
        bindings: 2 * MAX_PARAMETERS as u32,
        weak_exchange: true,
        marks_coherence: false,
        silent_aborts: false,
        avoid_nvidia_faults: false,
        mask_levels: None,
    };

    /// A Mac from the M2 on. Older ones have no 64-bit atomics at all.
    pub const METAL: Self = Self {
        capabilities: Capabilities {
            f64: false,
            buffer_atomics64: false,
            team_atomics64: false,
            ..Self::PORTABLE.capabilities
        },
        wide_atomics: WideAtomics::Extremes,
        bindings: 28,
        silent_aborts: true,
        ..Self::PORTABLE
    };

    /// The target of an adapter that is opened with `features` and `limits`.
    pub fn new(info: &AdapterInfo, features: Features, limits: &Limits) -> Self {
        let wide_integers = features.contains(Features::SHADER_INT64);
        let has = |feature| wide_integers && features.contains(feature);
        let wide_atomics = if has(Features::SHADER_INT64_ATOMIC_ALL_OPS) {
            WideAtomics::All
        } else if has(Features::SHADER_INT64_ATOMIC_MIN_MAX) {
            WideAtomics::Extremes
        } else {
            WideAtomics::None
        };
        let threads =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        let is_lavapipe = info.driver == "llvmpipe";
        let cuts_loops = is_lavapipe && mesa_version(info).is_none_or(|it| it < SOUND_LAVAPIPE);
        // The parameters' uniform buffer counts against this limit too.
        let buffers = limits.max_buffers_and_acceleration_structures_per_shader_stage;
        Self {
            capabilities: Capabilities {
                f64: has(Features::SHADER_F64),
                buffer_atomics64: wide_atomics == WideAtomics::All,
                team_atomics64: wide_atomics == WideAtomics::All,
                max_team_size: 1 << threads.max(1).ilog2(),
                team_memory: limits.max_compute_workgroup_storage_size.saturating_sub(TEAM_PADDING),
                loop_budget: cuts_loops.then_some(65_535),
                ..Self::PORTABLE.capabilities
            },
            wide_integers,
            wide_atomics,
            bindings: limits.max_storage_buffers_per_shader_stage.min(buffers.saturating_sub(1)),
            weak_exchange: info.backend == Backend::Metal,
            marks_coherence: info.backend == Backend::Vulkan,
            // wgpu doesn't read the status of Metal's command buffers.
            silent_aborts: info.backend == Backend::Metal,
            // DX12's compiler comes in the same driver as Vulkan's, so it is taken to share its faults.
            avoid_nvidia_faults: wide_integers && info.vendor == NVIDIA,
            // Lavapipe silently ignores conditions nested over 80 deep, and its own lowering adds a
            // few.
            mask_levels: is_lavapipe.then_some(72),
        }
    }
}

/// Parses driver info like `Mesa 22.3.6 (LLVM 15.0.6)`.
fn mesa_version(info: &AdapterInfo) -> Option<(u32, u32)> {
    let (major, rest) = info.driver_info.strip_prefix("Mesa ")?.split_once('.')?;
    Some((major.parse().ok()?, rest.split('.').next()?.parse().ok()?))
}

pub fn lacks(kernel: &Kernel, feature: &str) -> Error {
    Error::Unsupported(format!(
        "`{}` needs {feature}, which this wgpu device lacks; run it on another device",
        kernel.name
    ))
}

pub fn within(kernel: &Kernel, what: &str, needed: u64, limit: u64) -> Result<()> {
    if needed <= limit {
        return Ok(());
    }
    Err(Error::Unsupported(format!(
        "`{}` needs {needed} {what}, but this wgpu device allows {limit}; use fewer, or run it on \
         another device",
        kernel.name
    )))
}
