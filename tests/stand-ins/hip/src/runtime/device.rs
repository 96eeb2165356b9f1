//! Finding and describing the device.

use super::*;
use crate::pose::{COMPUTE_UNITS, MAX_TEAM_SIZE, NAME, POSE, TEAM_MEMORY};
use omp_stand_in::GARBAGE;
use std::ffi::{c_char, c_int, c_uint};

#[unsafe(no_mangle)]
extern "C" fn hipInit(flags: c_uint) -> Status {
    enter("hipInit", |_| if flags == 0 { Ok(()) } else { Err(INVALID_VALUE) })
}

#[unsafe(no_mangle)]
extern "C" fn hipRuntimeGetVersion(version: &mut c_int) -> Status {
    enter("hipRuntimeGetVersion", |_| {
        *version = POSE.release as c_int * 10_000_000 + 200_000;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorName(status: Status) -> *const c_char {
    let name = match status {
        0 => c"hipSuccess",
        INVALID_VALUE => c"hipErrorInvalidValue",
        OUT_OF_MEMORY => c"hipErrorOutOfMemory",
        INVALID_CONFIGURATION => c"hipErrorInvalidConfiguration",
        NO_DEVICE => c"hipErrorNoDevice",
        INVALID_DEVICE => c"hipErrorInvalidDevice",
        INVALID_IMAGE => c"hipErrorInvalidImage",
        NO_BINARY_FOR_GPU => c"hipErrorNoBinaryForGpu",
        NOT_FOUND => c"hipErrorNotFound",
        LAUNCH_OUT_OF_RESOURCES => c"hipErrorLaunchOutOfResources",
        LAUNCH_FAILURE => c"hipErrorLaunchFailure",
        _ => c"hipErrorUnknown",
    };
    name.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDeviceCount(count: &mut c_int) -> Status {
    enter("hipGetDeviceCount", |_| {
        *count = 1;
        Ok(())
    })
}

fn exists(device: c_int) -> Outcome {
    if device == 0 { Ok(()) } else { Err(INVALID_DEVICE) }
}

#[unsafe(no_mangle)]
extern "C" fn hipSetDevice(device: c_int) -> Status {
    enter("hipSetDevice", |_| exists(device).map(|()| HAS_DEVICE.set(true)))
}

/// The struct of HIP 5, which later releases keep for old programs.
#[unsafe(no_mangle)]
extern "C" fn hipGetDeviceProperties(properties: &mut [u64; 99], device: c_int) -> Status {
    enter("hipGetDeviceProperties", |_| {
        exists(device).map(|()| describe(properties, [256, 264, 280, 336, 652, 396]))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDevicePropertiesR0600(properties: &mut [u64; 184], device: c_int) -> Status {
    if POSE.release == 5 {
        misuse("HIP 5 has no hipGetDevicePropertiesR0600");
    }
    enter("hipGetDevicePropertiesR0600", |_| {
        exists(device).map(|()| describe(properties, [288, 296, 320, 388, 396, 1160]))
    })
}

/// Writes the fields at their `offsets`, and garbage between them.
fn describe(properties: &mut [u64], offsets: [usize; 6]) {
    let [memory, team_memory, team_size, units, integrated, target_id] = offsets;
    let mut bytes = vec![GARBAGE; size_of_val(properties)];
    let mut put = |at: usize, field: &[u8]| bytes[at..][..field.len()].copy_from_slice(field);
    put(0, format!("{NAME}\0").as_bytes());
    put(memory, &POSE.memory.to_ne_bytes());
    put(team_memory, &TEAM_MEMORY.to_ne_bytes());
    put(team_size, &MAX_TEAM_SIZE.to_ne_bytes());
    put(units, &COMPUTE_UNITS.to_ne_bytes());
    put(integrated, &[0; 4]);
    put(target_id, format!("{}\0", POSE.target_id).as_bytes());
    for (word, bytes) in properties.iter_mut().zip(bytes.as_chunks().0) {
        *word = u64::from_ne_bytes(*bytes);
    }
}
