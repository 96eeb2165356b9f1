//! The process's connection to the Vulkan loader.

use crate::error::During;
use ash::vk;
use omp_backend::{Error, Result};
use std::sync::OnceLock;

/// The Vulkan loader library, and the instance created through it.
pub struct VulkanInstance {
    pub raw: ash::Instance,
    /// The newest API version that we may use on any device.
    pub version: u32,
    _loader: ash::Entry,
}

impl VulkanInstance {
    /// The process's one instance. It is never destroyed, because unloading a driver while its
    /// threads and exit handlers remain causes crashes.
    pub fn get() -> Result<&'static Self> {
        static INSTANCE: OnceLock<Result<VulkanInstance>> = OnceLock::new();
        INSTANCE.get_or_init(Self::create).as_ref().map_err(Error::clone)
    }

    fn create() -> Result<Self> {
        // SAFETY: we trust the system's Vulkan loader, and `_loader` keeps it loaded for as long as
        // the instance exists.
        let loader = unsafe { ash::Entry::load() }.map_err(|error| {
            Error::Unavailable(format!(
                "there is no Vulkan loader ({error}); install it (libvulkan1 on Debian) and your \
                 GPU's Vulkan driver"
            ))
        })?;
        // SAFETY: `vkEnumerateInstanceVersion` has no preconditions.
        let version = unsafe { loader.try_enumerate_instance_version() }
            .during("vkEnumerateInstanceVersion")?
            .filter(|&version| version >= vk::API_VERSION_1_2)
            .ok_or_else(|| {
                Error::Unavailable("the Vulkan loader is older than 1.2; update it".into())
            })?
            .min(vk::API_VERSION_1_3);
        let application =
            vk::ApplicationInfo::default().engine_name(c"omp-offload").api_version(version);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: `info` points only to `application`, which outlives the call, and asks for no
        // layer or extension.
        let raw = unsafe { loader.create_instance(&info, None) }.during("vkCreateInstance")?;
        Ok(Self { raw, version, _loader: loader })
    }
}
