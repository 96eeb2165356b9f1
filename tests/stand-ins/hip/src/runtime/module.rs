//! Loading and launching kernels.

use super::*;
use crate::image::Image;
use crate::pose::{POSE, processor};
use omp_stand_in::LaunchFailure;
use std::ffi::{CStr, c_char, c_uint, c_void};

/// Whether the real loader would take the image.
fn fits_device(image: &Image<'_>) -> bool {
    let device = &POSE.target_id;
    processor(image.target_id) == processor(device)
        && image.target_id.split(':').all(|part| device.split(':').any(|other| other == part))
        && (4..POSE.release).contains(&image.version)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleLoadData(module: &mut Handle, image: *const c_char) -> Status {
    // SAFETY: both our images and ELF files hold a NUL.
    let image = Image::parse(unsafe { CStr::from_ptr(image) }).ok_or(INVALID_IMAGE);
    // Other threads go on while this one compiles.
    let program = image.and_then(|image| {
        fits_device(&image).then(|| Program::build(image.source)).ok_or(NO_BINARY_FOR_GPU)
    });
    enter_on_device("hipModuleLoadData", |state| {
        let program = program?;
        *module = state.new_handle();
        state.modules.insert(*module, program);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleGetFunction(
    function: &mut Handle,
    module: Handle,
    name: *const c_char,
) -> Status {
    // SAFETY: the caller passes a C string.
    let name = unsafe { CStr::from_ptr(name) };
    enter("hipModuleGetFunction", |state| {
        if live(&mut state.modules, module, "module").signature.name.as_bytes() != name.to_bytes() {
            return Err(NOT_FOUND);
        }
        *function = module + 1;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipModuleUnload(module: Handle) -> Status {
    enter("hipModuleUnload", |state| {
        live(&mut state.modules, module, "module");
        state.modules.remove(&module);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleLaunchKernel(
    function: Handle,
    teams: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    threads: c_uint,
    block_y: c_uint,
    block_z: c_uint,
    dynamic_shared_bytes: c_uint,
    stream: Handle,
    parameters: *const &u64,
    extra: *const c_void,
) -> Status {
    enter_on_device("hipModuleLaunchKernel", |state| {
        let module = function.wrapping_sub(1);
        let signature = &live(&mut state.modules, module, "function's module").signature;
        if [threads, block_y, block_z, grid_y, grid_z] != [signature.team_size, 1, 1, 1, 1] {
            misuse(format_args!("{} is launched in a shape it wasn't built for", signature.name));
        }
        if parameters.is_null() || !extra.is_null() || dynamic_shared_bytes != 0 {
            misuse("the stand-in knows only kernelParams, and no dynamic shared memory");
        }
        if teams == 0 || teams.checked_mul(threads).is_none() {
            return Err(INVALID_CONFIGURATION);
        }
        // SAFETY: the caller passes a pointer to each parameter, and all are 64 bits wide.
        let word = |index| unsafe { **parameters.add(index) };
        let words = (0..signature.parameters).map(word).collect();
        match state.failures.launch() {
            Some(LaunchFailure::Refused) => Err(LAUNCH_OUT_OF_RESOURCES),
            Some(LaunchFailure::Lost) => state.submit(stream, Work::LoseDevice),
            None => state.submit(stream, Work::Launch { module, teams, words }),
        }
    })
}
