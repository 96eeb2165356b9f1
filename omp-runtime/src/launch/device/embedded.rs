//! Uses the images that `cargo omp build` has embedded in the executable.

use crate::device::OpenDevice;
use omp_backend::{Image, Program, embedded};
use omp_ir::Kernel;

pub(super) fn has_images(open: &OpenDevice) -> bool {
    embedded::own_images(open.device.backend().name()).next().is_some()
}

/// Why no embedded image serves a kernel.
#[derive(Debug, thiserror::Error)]
pub(super) enum PassedOver {
    #[error("none is of this kernel, as a setting or the device's features have shaped it")]
    OtherKernel,
    #[error("the one for {0} doesn't suit the device")]
    Unsuited(String),
    #[error("the one for {0} can't be loaded: {1}")]
    Refused(String, omp_backend::Error),
}

/// Loads an image that was compiled from exactly this kernel, if the device takes one.
pub(super) fn load(
    open: &OpenDevice,
    kernel: &Kernel,
) -> Result<(Kernel, Image, Program), PassedOver> {
    let (digest, mut cause) = (embedded::digest(kernel), PassedOver::OtherKernel);
    for found in embedded::own_images(open.device.backend().name()).filter(|it| it.digest == digest)
    {
        let kernel = Kernel { name: found.kernel.into(), ..kernel.clone() };
        let image =
            Image { arch: found.arch.into(), extension: found.extension, bytes: found.code.into() };
        let Some(image) = open.queue().adopt(&kernel, image) else {
            cause = PassedOver::Unsuited(found.arch.into());
            continue;
        };
        // SAFETY: by the digest, this release of this back end compiled the image from this kernel.
        // The queue refuses it if it is for another architecture.
        match unsafe { open.queue().load(&kernel, &image) } {
            Ok(program) => return Ok((kernel, image, program)),
            Err(error) => cause = PassedOver::Refused(found.arch.into(), error),
        }
    }
    Err(cause)
}
