//! Uses the images that `cargo omp build` has embedded in the executable.

use crate::device::OpenDevice;
use omp_backend::{Image, Program, embedded};
use omp_ir::Kernel;

pub(super) fn has_images(open: &OpenDevice) -> bool {
    embedded::own_images(open.device.backend().name()).next().is_some()
}

/// Loads an image that was compiled from exactly this kernel, if the device takes one.
pub(super) fn load(open: &OpenDevice, kernel: &Kernel) -> Option<(Kernel, Image, Program)> {
    let (images, digest) =
        (embedded::own_images(open.device.backend().name()), embedded::digest(kernel));
    images.filter(|image| image.digest == digest).find_map(|found| {
        let kernel = Kernel { name: found.kernel.into(), ..kernel.clone() };
        let image =
            Image { arch: found.arch.into(), extension: found.extension, bytes: found.code.into() };
        let image = open.queue().adopt(&kernel, image)?;
        // SAFETY: by the digest, this release of this back end compiled the image from this kernel.
        // The queue refuses it if it is for another architecture.
        let program = unsafe { open.queue().load(&kernel, &image) }.ok()?;
        Some((kernel, image, program))
    })
}
