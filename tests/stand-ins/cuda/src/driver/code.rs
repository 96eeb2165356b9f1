//! The error codes that the stand-in gives, with the numbers and names of `cuda.h`.

use super::Out;
use std::ffi::c_char;

macro_rules! codes {
    ($($code:ident = $number:literal $name:literal,)+) => {
        #[derive(Clone, Copy)]
        pub enum Code {
            $($code = $number,)+
        }

        const NAMES: &[(Code, &str)] = &[$((Code::$code, concat!("CUDA_ERROR_", $name, "\0"))),+];
    };
}

codes! {
    InvalidValue = 1 "INVALID_VALUE",
    OutOfMemory = 2 "OUT_OF_MEMORY",
    NoDevice = 100 "NO_DEVICE",
    InvalidPtx = 218 "INVALID_PTX",
    NotFound = 500 "NOT_FOUND",
    IllegalAddress = 700 "ILLEGAL_ADDRESS",
    LaunchOutOfResources = 701 "LAUNCH_OUT_OF_RESOURCES",
    MisalignedAddress = 716 "MISALIGNED_ADDRESS",
    LaunchFailed = 719 "LAUNCH_FAILED",
    Unknown = 999 "UNKNOWN",
}

export! {
    fn cuGetErrorName(_, code: u32, name: Out<*const c_char>) needs Nothing {
        let known = NAMES.iter().find(|(known, _)| *known as u32 == code);
        name.set(known.map_or(std::ptr::null(), |(_, name)| name.as_ptr().cast()))?;
        known.map(drop).ok_or(Code::InvalidValue)
    }
}
