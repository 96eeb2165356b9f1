//! Turns Vulkan's result codes into errors with advice for the user.

use ash::prelude::VkResult;
use ash::vk;
use omp_backend::{Error, Result};

/// Converts a `VkResult` into our `Result`, naming the Vulkan function that failed.
pub trait During<T> {
    fn during(self, call: &'static str) -> Result<T>;
}

impl<T> During<T> for VkResult<T> {
    fn during(self, call: &'static str) -> Result<T> {
        self.map_err(|code| Error::Driver {
            call,
            code: name(code),
            advice: advice(call, code).into(),
        })
    }
}

/// The code as the specification spells it, and its number.
pub fn name(code: vk::Result) -> String {
    format!("VK_{code:?} ({})", code.as_raw())
}

fn advice(call: &str, code: vk::Result) -> &'static str {
    match code {
        vk::Result::ERROR_LAYER_NOT_PRESENT => {
            "a layer that the environment asks for is missing; check VK_INSTANCE_LAYERS"
        }
        // The loader's codes mislead: a garbled driver manifest is reported as out of memory.
        _ if matches!(call, "vkCreateInstance" | "vkEnumeratePhysicalDevices") => {
            "no driver is installed or none could start; install your GPU's Vulkan driver \
             (mesa-vulkan-drivers for AMD and Intel on Debian), and check that `vulkaninfo` lists \
             the GPU"
        }
        vk::Result::ERROR_DEVICE_LOST => {
            "the driver reset the device, as it does when a kernel runs for more than a few \
             seconds; split the loop into shorter launches, and restart the program"
        }
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
            "the device's memory is full; map less data at once, or close programs that use it"
        }
        vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_MEMORY_MAP_FAILED => {
            "the host is short of memory or address space; free some, or raise the process's limits"
        }
        _ => "update the Vulkan driver, or choose another device with OMP_DEFAULT_DEVICE",
    }
}
