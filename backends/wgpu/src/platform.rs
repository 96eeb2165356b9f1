//! Enumerates adapters on the platform's native API: Metal, DX12, or else Vulkan.

use omp_backend::{Error, Result};
use std::sync::LazyLock;
use wgpu::{Adapter, Backends, Instance, InstanceDescriptor, InstanceFlags};

/// No flags, because wgpu's default in a debug build is validation layers and unoptimized kernels.
const FLAGS: InstanceFlags = InstanceFlags::empty();

/// The platform's adapters, or an error that says why there are none.
pub fn adapters() -> Result<Vec<Adapter>> {
    static FOUND: LazyLock<Vec<Adapter>> = LazyLock::new(|| find().unwrap_or_default());
    if FOUND.is_empty() {
        let cause = "wgpu found no Metal, DX12 or Vulkan device; install the driver for your GPU";
        return Err(Error::Unavailable(cause.into()));
    }
    Ok(FOUND.clone())
}

fn instance(backends: Backends) -> Option<Instance> {
    let defaults = InstanceDescriptor::new_without_display_handle();
    let descriptor = InstanceDescriptor { backends, flags: FLAGS, ..defaults };
    // `Instance::new` panics on a platform for which wgpu has no back end.
    (!Instance::enabled_backend_features().is_empty()).then(|| Instance::new(descriptor))
}

#[cfg(not(target_os = "linux"))]
fn find() -> Option<Vec<Adapter>> {
    // Another crate may have enabled wgpu's Vulkan support, but our Vulkan back end serves those
    // devices.
    let has_own = cfg!(any(windows, target_vendor = "apple"));
    let backends = if has_own { Backends::METAL | Backends::DX12 } else { Backends::VULKAN };
    Some(crate::device::expect_ready(instance(backends)?.enumerate_adapters(backends)))
}

/// Creates the Vulkan instance without window-system extensions. With them, Mesa connects to the
/// display server, and prints an error if there is none.
#[cfg(target_os = "linux")]
fn find() -> Option<Vec<Adapter>> {
    use wgpu::hal::{self, Instance as _, vulkan};

    let descriptor = hal::InstanceDescriptor {
        name: "omp-offload",
        flags: FLAGS,
        memory_budget_thresholds: Default::default(),
        backend_options: Default::default(),
        telemetry: None,
        display: None,
    };
    let windowed = [c"VK_KHR_wayland_surface", c"VK_KHR_xcb_surface", c"VK_KHR_xlib_surface"];
    let headless = Box::new(move |instance: vulkan::CreateInstanceCallbackArgs<'_, '_, '_>| {
        instance.extensions.retain(|name| !windowed.contains(name));
    });
    let instance = instance(Backends::empty())?;
    // SAFETY: the removed extensions are needed only for surfaces, and we create none. Each adapter
    // keeps its Vulkan instance alive.
    unsafe {
        let vulkan = vulkan::Instance::init_with_callback(&descriptor, Some(headless)).ok()?;
        let exposed = vulkan.enumerate_adapters(None).into_iter();
        Some(exposed.map(|it| instance.create_adapter_from_hal::<vulkan::Api>(it)).collect())
    }
}
