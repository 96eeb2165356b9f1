//! The one small device.

use super::{Code, Out, reject, require};
use omp_stand_in::{device_memory, misuse, setting};
use std::ffi::c_int;
use std::ptr;

const NAME: &str = "CUDA stand-in (PTX interpreter, not a GPU)";

/// Not zero, so that an ordinal can't pass for a device.
const DEVICE: c_int = 0x5D;

pub const MAX_THREADS: u32 = 1024;
pub const MAX_BLOCKS: u32 = i32::MAX as u32;

pub fn memory() -> u64 {
    device_memory(2 << 30)
}

/// Ten times the major compute capability, plus the minor.
pub fn capability() -> u32 {
    match setting("OMP_STAND_IN_SM").unwrap_or_default().trim_start_matches("sm_") {
        "" => 75,
        number => number.parse().unwrap_or_else(|_| misuse("OMP_STAND_IN_SM is not like `75`")),
    }
}

pub fn check(device: c_int) {
    require(device == DEVICE, "the device is not from cuDeviceGet");
}

export! {
    fn cuDriverGetVersion(_, version: Out<c_int>) needs Nothing {
        version.set(11_040)
    }

    fn cuInit(driver, flags: u32) needs Nothing {
        require(flags == 0, "the flags must be zero");
        driver.initialized = !driver.failures.no_device();
        driver.initialized.then_some(()).ok_or(Code::NoDevice)
    }

    fn cuDeviceGetCount(_, count: Out<c_int>) needs Initialization {
        count.set(1)
    }

    fn cuDeviceGet(_, device: Out<c_int>, ordinal: c_int) needs Initialization {
        require(ordinal == 0, "there is only one device");
        device.set(DEVICE)
    }

    fn cuDeviceGetName(_, name: *mut u8, len: c_int, device: c_int) needs Initialization {
        check(device);
        require(!name.is_null() && len > 0, "there is no room for a name");
        // SAFETY: the caller provides `len` bytes.
        unsafe { write_string(NAME, name, len as usize) };
        Ok(())
    }

    fn cuDeviceTotalMem_v2(_, bytes: Out<usize>, device: c_int) needs Initialization {
        check(device);
        bytes.set(memory() as usize)
    }

    fn cuDeviceGetAttribute(_, value: Out<u32>, attribute: u32, device: c_int)
        needs Initialization
    {
        check(device);
        value.set(match attribute {
            5 => MAX_BLOCKS,         // MAX_GRID_DIM_X
            16 => 4,                 // MULTIPROCESSOR_COUNT
            18 | 20 => 0,            // INTEGRATED, COMPUTE_MODE
            75 => capability() / 10, // COMPUTE_CAPABILITY_MAJOR
            76 => capability() % 10, // COMPUTE_CAPABILITY_MINOR
            _ => reject(format_args!("the stand-in doesn't know attribute {attribute}")),
        })
    }
}

/// Writes as much of `text` as fits, and a zero. Gives the bytes of text that were written.
///
/// # Safety
/// `to` has `room` bytes, at least one.
pub unsafe fn write_string(text: &str, to: *mut u8, room: usize) -> usize {
    let len = text.len().min(room - 1);
    // SAFETY: `len + 1` is at most `room`.
    unsafe {
        ptr::copy_nonoverlapping(text.as_ptr(), to, len);
        to.add(len).write(0);
    }
    len
}
