//! Advice for the user on each HIP error: its likely cause and what to do.

#![expect(non_upper_case_globals)]

use super::sys::*;
use std::fs::OpenOptions;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::{env, fs};

/// The variables with which a user can hide GPUs from HIP.
const FILTERS: [&str; 4] =
    ["HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"];

/// Advice on a call that failed with `status`.
pub fn for_status(status: hipError_t) -> String {
    let advice = match status {
        hipErrorNoDevice | hipErrorInvalidDevice | hipErrorNotInitialized => {
            return for_startup(status);
        }
        hipErrorInsufficientDriver => {
            "the amdgpu kernel driver is older than the HIP runtime; update it, and reboot"
        }
        hipErrorOutOfMemory => {
            "the device's memory, or the host's pinned memory, is used up; end other programs that \
             use the GPU"
        }
        hipErrorInvalidImage
        | hipErrorNoBinaryForGpu
        | hipErrorInvalidKernelFile
        | hipErrorSharedObjectInitFailed => {
            "the HIP runtime is probably too old for this chip or for the compiler's code; update \
             ROCm"
        }
        hipErrorLaunchOutOfResources => {
            "the kernel needs more registers or scratch memory than there is; lower its \
             thread_limit, or shrink its local arrays"
        }
        hipErrorLaunchTimeOut => "a kernel ran for longer than the driver allows; split the loop",
        hipErrorIllegalAddress | hipErrorLaunchFailure | hipErrorECCNotCorrectable => {
            "a kernel faulted or the GPU was reset, and the device's data is lost; see the system \
             log (dmesg), and run the program again"
        }
        _ => {
            "the driver or the device is in a bad state; set AMD_LOG_LEVEL=1 for the runtime's own \
             account, and see the system log (dmesg)"
        }
    };
    advice.into()
}

/// Advice on a runtime that failed to start. HIP's error codes say little here, so this inspects
/// the device files and the environment.
pub fn for_startup(status: hipError_t) -> String {
    let has_device_files = cfg!(target_os = "linux");
    if has_device_files && let Some(advice) = for_device_files(Path::new("/dev"), open) {
        return advice;
    }
    if status == hipErrorInsufficientDriver {
        return for_status(status);
    }
    match FILTERS.into_iter().find_map(|name| Some((name, env::var_os(name)?))) {
        Some((name, value)) => {
            format!("there is no device, or {name}={value:?} hides it; unset it")
        }
        None => {
            "there is no AMD GPU, or the driver or the HIP runtime is too old for the chip; see \
                 whether rocminfo lists it, and update ROCm"
                .into()
        }
    }
}

fn open(path: &Path) -> io::Result<()> {
    OpenOptions::new().read(true).write(true).open(path).map(drop)
}

/// What is wrong with the files in `dev` through which the runtime reaches the kernel driver.
fn for_device_files(dev: &Path, open: impl Fn(&Path) -> io::Result<()>) -> Option<String> {
    let forbidden = |path: &Path| {
        format!(
            "this user may not open {}; join the groups render and video (sudo usermod -aG \
             render,video $USER), and log in again",
            path.display()
        )
    };
    let kfd = dev.join("kfd");
    match open(&kfd) {
        Ok(()) => {}
        // Under WSL, the runtime goes through the Windows driver.
        Err(_) if dev.join("dxg").exists() => return None,
        Err(error) if error.kind() == ErrorKind::PermissionDenied => return Some(forbidden(&kfd)),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Some(format!(
                "{} is missing, so there is no AMD GPU or its amdgpu kernel driver is not loaded; \
                 install the driver, or start the container with --device=/dev/kfd \
                 --device=/dev/dri",
                kfd.display()
            ));
        }
        Err(error) => {
            return Some(format!(
                "{} can't be opened ({error}), so the amdgpu kernel driver has no GPU that it \
                 supports; see the system log (dmesg), and update the driver",
                kfd.display()
            ));
        }
    }
    let nodes = fs::read_dir(dev.join("dri")).into_iter().flatten().flatten();
    let nodes = nodes.filter(|node| node.file_name().as_encoded_bytes().starts_with(b"renderD"));
    let denied = |path: &Path| open(path).is_err_and(|e| e.kind() == ErrorKind::PermissionDenied);
    nodes.map(|node| node.path()).find(|path| denied(path)).map(|path| forbidden(&path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn device_files_tell_the_cause() {
        let dev = tempfile::tempdir().unwrap();
        let dev = dev.path();
        let failing = |name: &str, kind: ErrorKind| {
            for_device_files(
                dev,
                |path| if path.ends_with(name) { Err(kind.into()) } else { Ok(()) },
            )
        };
        assert!(for_device_files(dev, open).unwrap().contains("kfd is missing"));
        assert!(failing("kfd", ErrorKind::PermissionDenied).unwrap().contains("kfd; join"));
        assert!(failing("kfd", ErrorKind::InvalidInput).unwrap().contains("update the driver"));

        fs::create_dir(dev.join("dri")).unwrap();
        fs::write(dev.join("dri/renderD128"), "").unwrap();
        assert!(failing("renderD128", ErrorKind::PermissionDenied).unwrap().contains("128; join"));
        fs::write(dev.join("kfd"), "").unwrap();
        assert_eq!(for_device_files(dev, open), None);

        fs::write(dev.join("dxg"), "").unwrap();
        assert_eq!(failing("kfd", ErrorKind::NotFound), None);
    }
}
