//! The device features and workarounds that the SPIR-V emitter compiles for.

use super::declares;
use omp_backend::{Error, MAX_PARAMETERS, Result};
use omp_ir::{Capabilities, Kernel};
use rspirv::spirv::{Capability, ExecutionMode};

/// Everything that the emitter knows about a device.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub capabilities: Capabilities,
    pub subgroup_size: u32,
    /// Whether a module may demand that a subgroup's lanes meet again after each branch and loop.
    /// Otherwise Vulkan promises that only where the whole team does.
    pub reconverges: bool,
    /// The float controls for `F32` and for `F64`.
    pub floats: [FloatControls; 2],
    /// Whether float operands must be made opaque, because the driver may otherwise optimize them
    /// as if they were real numbers.
    pub hide_floats: bool,
    /// Whether sign extensions must be disguised, because the driver miscompiles them.
    pub hide_sign_extension: bool,
    /// Whether uniform loads must look non-uniform, because the driver performs them even with no
    /// lane active.
    pub hide_uniform_loads: bool,
    /// Whether the driver needs [`avoid_nvidia_faults`](omp_ir::passes::avoid_nvidia_faults).
    pub avoid_nvidia_faults: bool,
    /// How deep control flow may nest, on a driver that keeps lane masks on a stack of fixed size.
    pub mask_levels: Option<u64>,
}

/// The execution modes that a device has for one float type.
#[derive(Clone, Copy, Debug)]
pub struct FloatControls {
    /// `SignedZeroInfNanPreserve`.
    pub special_values: bool,
    /// `RoundingModeRTE`.
    pub nearest_even: bool,
    /// `DenormPreserve`.
    pub subnormals: bool,
}

impl FloatControls {
    /// The execution modes to request, each with the capability that it requires.
    pub fn modes(self) -> impl Iterator<Item = (Capability, ExecutionMode)> {
        use {Capability as C, ExecutionMode as M};
        let controls = [
            (self.special_values, (C::SignedZeroInfNanPreserve, M::SignedZeroInfNanPreserve)),
            (self.nearest_even, (C::RoundingModeRTE, M::RoundingModeRTE)),
            (self.subnormals, (C::DenormPreserve, M::DenormPreserve)),
        ];
        controls.into_iter().filter_map(|(present, mode)| present.then_some(mode))
    }
}

impl Target {
    /// The target for an unknown device, as in an ahead-of-time build. Its images request no float
    /// controls.
    pub const PORTABLE: Self = Self {
        // Vulkan lets division and square roots be off by a few ULP, and lets `Fma` round twice.
        capabilities: Capabilities {
            exact_division: false,
            exact_sqrt: false,
            fused_mul_add: false,
            half_conversions: false,
            atomic_fadd: [false; 2],
            ..Capabilities::FULL
        },
        subgroup_size: 1,
        reconverges: false,
        floats: [FloatControls { special_values: false, nearest_even: false, subnormals: false };
            2],
        hide_floats: true,
        hide_sign_extension: false,
        hide_uniform_loads: false,
        avoid_nvidia_faults: false,
        mask_levels: None,
    };

    /// Checks that the device can run `module`, which was compiled from `kernel` for any target.
    pub fn admit(&self, kernel: &Kernel, module: &[u32]) -> Result<()> {
        let can = self.capabilities;
        let optional = [
            (Capability::Float64, can.f64, "f64"),
            (Capability::StorageBuffer8BitAccess, can.narrow_storage, "8-bit storage"),
            (Capability::StorageBuffer16BitAccess, can.narrow_storage, "16-bit storage"),
            (Capability::Int64Atomics, can.buffer_atomics64, "64-bit atomics"),
            (Capability::AtomicFloat32AddEXT, can.atomic_fadd[0], "atomic sums of f32"),
            (Capability::AtomicFloat64AddEXT, can.atomic_fadd[1], "atomic sums of f64"),
            (Capability::GroupNonUniform, can.subgroups, "full subgroups"),
        ];
        for (capability, present, name) in optional {
            if !present && declares(module, capability) {
                return Err(lacks(kernel, name));
            }
        }
        if super::uses_subgroups(module) && kernel.team_size < self.subgroup_size {
            return Err(lacks(kernel, &format!("subgroups of at most {}", kernel.team_size)));
        }
        if !can.team_atomics64 && kernel.has_team_atomics64() {
            return Err(lacks(kernel, "64-bit atomics in team memory"));
        }
        let parameters = kernel.buffers.len() as u64 + u64::from(kernel.arguments);
        within(kernel, "threads in a team", kernel.team_size.into(), can.max_team_size.into())?;
        within(kernel, "bytes of team memory", kernel.team_bytes(), can.team_memory.into())?;
        within(kernel, "parameters", parameters, MAX_PARAMETERS as u64)
    }
}

pub fn lacks(kernel: &Kernel, feature: &str) -> Error {
    Error::Unsupported(format!(
        "`{}` needs {feature}, which this Vulkan device lacks; run it on another device",
        kernel.name
    ))
}

pub fn within(kernel: &Kernel, what: &str, needed: u64, limit: u64) -> Result<()> {
    if needed <= limit {
        return Ok(());
    }
    Err(Error::Unsupported(format!(
        "`{}` needs {needed} {what}, but this Vulkan device allows {limit}; use fewer, or run it \
         on another device",
        kernel.name
    )))
}
