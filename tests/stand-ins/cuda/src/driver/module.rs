//! Loading and launching kernels.

use super::context::Context;
use super::stream::Work;
use super::{Code, Handle, Out, device, reject, require};
use crate::machine::Grid;
use crate::ptx::{self, Entry, Module, Space};
use omp_stand_in::LaunchFailure;
use std::ffi::{CStr, c_char};
use std::{ptr, slice};

const JIT_ERROR_LOG_BUFFER: u32 = 5;
const JIT_ERROR_LOG_BUFFER_SIZE_BYTES: u32 = 6;

impl Context {
    pub fn function(&self, function: Handle) -> &Entry {
        self.functions.get(&function).unwrap_or_else(|| reject("the function is not loaded"))
    }
}

fn compile(text: &CStr) -> Result<Module, String> {
    let module = ptx::parse(&text.to_string_lossy())?;
    let (target, device) = (module.target, device::capability());
    if target > device {
        return Err(format!("the target sm_{target} is newer than the device, sm_{device}"));
    }
    Ok(module)
}

/// The parameter space of a launch.
///
/// # Safety
/// `pointers` has a pointer to the value of each of the kernel's parameters.
unsafe fn gather(entry: &Entry, pointers: *const *const u8) -> Vec<u8> {
    let mut bytes = vec![0; entry.bytes_in(Space::Param)];
    require(bytes.is_empty() || !pointers.is_null(), "the kernel's parameters are missing");
    let parameters = entry.variables.iter().filter(|variable| variable.space == Space::Param);
    for (index, parameter) in parameters.enumerate() {
        let to = bytes[parameter.offset..].as_mut_ptr();
        // SAFETY: the caller vouches for the source, and the space was sized to hold it.
        unsafe { ptr::copy_nonoverlapping(*pointers.add(index), to, parameter.bytes) };
    }
    bytes
}

export! {
    fn cuModuleLoadDataEx(
        driver,
        module: Out<Handle>,
        image: *const c_char,
        count: u32,
        options: *const u32,
        values: *mut *mut u8,
    ) needs Context {
        require(!image.is_null(), "there is no image");
        let (mut log, mut room) = (ptr::null_mut(), None);
        if count > 0 {
            // SAFETY: the caller provides `count` options and values.
            let (options, values) = unsafe {
                let count = count as usize;
                (slice::from_raw_parts(options, count), slice::from_raw_parts_mut(values, count))
            };
            for (&option, value) in options.iter().zip(values) {
                match option {
                    JIT_ERROR_LOG_BUFFER => log = *value,
                    JIT_ERROR_LOG_BUFFER_SIZE_BYTES => room = Some(value),
                    _ => reject(format_args!("the stand-in doesn't know option {option}")),
                }
            }
        }
        // SAFETY: PTX ends in a zero.
        let compiled = compile(unsafe { CStr::from_ptr(image) });
        if let Some(room) = room.filter(|room| room.addr() > 0) {
            require(!log.is_null() && room.addr() >> 32 == 0, "the log or its size is bad");
            let message = compiled.as_ref().err().map_or("", String::as_str);
            // SAFETY: the caller provides that much room.
            let written = unsafe { device::write_string(message, log, room.addr()) };
            *room = ptr::without_provenance_mut(written);
        }
        let mut functions = Vec::new();
        for entry in compiled.map_err(|_| Code::InvalidPtx)?.entries {
            let function = *functions.push_mut(driver.new_handle());
            driver.current().functions.insert(function, entry);
        }
        let handle = driver.new_handle();
        driver.current().modules.insert(handle, functions);
        module.set(handle)
    }

    fn cuModuleGetFunction(driver, function: Out<Handle>, module: Handle, name: *const c_char)
        needs Context
    {
        require(!name.is_null(), "there is no name");
        // SAFETY: a name ends in a zero.
        let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
        let context = driver.current();
        let functions = context.modules.get(&module).unwrap_or_else(|| reject("it is not loaded"));
        let found = functions.iter().find(|&&function| context.function(function).name == name);
        function.set(*found.ok_or(Code::NotFound)?)
    }

    fn cuModuleUnload(driver, module: Handle) needs Context {
        let context = driver.current();
        let functions = context.modules.remove(&module);
        for function in functions.unwrap_or_else(|| reject("it is not loaded")) {
            context.functions.remove(&function);
        }
        Ok(())
    }

    fn cuLaunchKernel(
        driver,
        function: Handle,
        blocks: u32,
        blocks_y: u32,
        blocks_z: u32,
        threads: u32,
        threads_y: u32,
        threads_z: u32,
        dynamic_memory: u32,
        stream: Handle,
        parameters: *const *const u8,
        extra: usize,
    ) needs Context {
        let failure = driver.failures.launch();
        let context = driver.current();
        let entry = context.function(function);
        let flat = [blocks_y, blocks_z, threads_y, threads_z] == [1; 4];
        require(
            flat && dynamic_memory == 0 && extra == 0,
            "the stand-in knows only one dimension, static shared memory and `kernelParams`",
        );
        require((1..=device::MAX_BLOCKS).contains(&blocks), "the grid's size is out of range");
        require((1..=device::MAX_THREADS).contains(&threads), "the block's size is out of range");
        let required = entry.required_threads.unwrap_or(threads);
        require(threads == required, "the block's size is not that of `.reqntid`");
        // SAFETY: the caller provides the kernel's parameters.
        let parameters = unsafe { gather(entry, parameters) };
        context.stream(stream).push(match failure {
            Some(LaunchFailure::Refused) => return Err(Code::LaunchOutOfResources),
            Some(LaunchFailure::Lost) => Work::LoseDevice,
            None => Work::Launch { function, grid: Grid { blocks, threads }, parameters },
        });
        Ok(())
    }
}
