//! Vulkan's validation layer.

use std::process::Command;

const SETTINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/vk_layer_settings.txt");

/// Turns on the validation layer, with its checks of synchronization. Any complaint is printed, and
/// stops the process.
///
/// The loader ignores a layer that is not installed. One test of the Vulkan back end makes a
/// mistake on purpose, so under `CI=true` that doesn't go unnoticed.
pub fn vulkan_validation(command: &mut Command) -> &mut Command {
    command
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
        .env("VK_LAYER_SETTINGS_PATH", SETTINGS)
}

/// Asserts that the layer had nothing to say in what a process `printed`.
#[track_caller]
pub fn assert_no_validation_messages(printed: &str) {
    let marks = ["Validation Error", "Validation Warning", "Validation Performance Warning"];
    assert!(!marks.iter().any(|mark| printed.contains(mark)), "the layer complained:\n{printed}");
}
