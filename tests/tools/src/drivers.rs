//! Choosing the GPU drivers that a child process finds.

use crate::require_ok;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs, iter, process};

const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

/// Makes the stand-in that interprets PTX the process's CUDA driver.
///
/// `OMP_STAND_IN_SM` sets its compute capability.
pub fn cuda_stand_in(command: &mut Command) -> &mut Command {
    search_first(command, &aliases("omp_cuda_stand_in", &["libcuda.so", "libcuda.so.1"]))
}

/// Puts a `libcuda.so` that is no driver in front of the process's, as a toolkit's `stubs` folder does.
pub fn cuda_toolkit_stub(command: &mut Command) -> &mut Command {
    static BUILT: LazyLock<PathBuf> =
        LazyLock::new(|| build_library("cuda_stub.c", "cuda_stub/libcuda.so"));
    search_first(command, BUILT.parent().expect("it is in a folder"))
}

/// Makes the stand-in that runs LLVM IR on the CPU the process's HIP runtime. It needs clang.
///
/// `OMP_STAND_IN_ARCH` sets its target ID, and `OMP_STAND_IN_HIP` its release.
#[track_caller]
pub fn hip_stand_in(command: &mut Command) -> Option<&mut Command> {
    require_ok("clang for the HIP stand-in", omp_hip_stand_in::host_compiler())?;
    forget_chosen_rocm(command).env("OMP_STAND_IN_BUILDS", beside_the_test("hip_stand_in.builds"));
    Some(search_first(command, &aliases("omp_hip_stand_in", &omp_hip_stand_in::FILES)))
}

/// Makes a stand-in fail. [`omp_stand_in::Failures`] lists the `failures`, such as `lost:2`.
pub fn inject<'a>(command: &'a mut Command, failures: &str) -> &'a mut Command {
    command.env(omp_stand_in::FAIL_VARIABLE, failures)
}

/// The function that [`inject`] made fail, from what the process `printed`.
pub fn failed_call(printed: &str) -> Option<&str> {
    printed.split_once(omp_stand_in::INJECTED)?.1.lines().next()
}

/// Lets [`inject`] fail one call of the machine's Vulkan driver, with `call:N`.
///
/// # Panics
/// Unless the calling process has loaded Vulkan.
pub fn failing_vulkan(command: &mut Command) -> &mut Command {
    static BUILT: LazyLock<PathBuf> =
        LazyLock::new(|| build_library("failing_vulkan.c", "failing_vulkan/libvulkan.so.1"));
    let maps = fs::read_to_string("/proc/self/maps").expect("Linux lists a process's libraries");
    let loader = maps.split_whitespace().find(|path| path.contains("/libvulkan.so"));
    command.env("OMP_STAND_IN_LOADER", loader.expect("Vulkan is loaded"));
    search_first(command, BUILT.parent().expect("it is in a folder"))
}

/// Hides the machine's Vulkan loader, CUDA driver and ROCm. A stand-in may be added afterwards.
pub fn no_drivers(command: &mut Command) -> &mut Command {
    static HIDER: LazyLock<PathBuf> =
        LazyLock::new(|| build_library("hide_drivers.c", "hide_drivers.so"));
    forget_chosen_rocm(command).env("LD_AUDIT", &*HIDER).env_remove(LIBRARY_PATH)
}

fn forget_chosen_rocm(command: &mut Command) -> &mut Command {
    command.env_remove("ROCM_PATH").env_remove("HIP_PATH")
}

/// Puts `folder` first among those where the process looks for libraries.
pub fn search_first<'a>(command: &'a mut Command, folder: &Path) -> &'a mut Command {
    let chosen = command.get_envs().find(|&(name, _)| name == LIBRARY_PATH);
    let rest = chosen.map_or(env::var_os(LIBRARY_PATH), |(_, value)| value.map(OsString::from));
    let folders = iter::once(folder.into()).chain(rest.iter().flat_map(env::split_paths));
    command.env(LIBRARY_PATH, env::join_paths(folders).expect("no folder's name has a colon"))
}

/// The stand-in library called `name`, which cargo built beside the running test.
pub fn built_library(name: &str) -> PathBuf {
    let path = beside_the_test(&format!("lib{name}.so"));
    assert!(path.exists(), "{} has not been built", path.display());
    path
}

fn beside_the_test(name: &str) -> PathBuf {
    env::current_exe().expect("the test has a path").with_file_name(name)
}

/// A folder in which each of `files` is the built library called `name`.
fn aliases(name: &str, files: &[&str]) -> PathBuf {
    let (library, folder) = (built_library(name), beside_the_test(&format!("{name}.aliases")));
    let target = Path::new("..").join(library.file_name().expect("a library has a name"));
    fs::create_dir_all(&folder).expect("the build folder can be written");
    for file in files {
        match symlink(&target, folder.join(file)) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => panic!("{file}: {error}"),
            _ => {}
        }
    }
    folder
}

fn build_library(source: &str, name: &str) -> PathBuf {
    let source = format!("{}/src/{source}", env!("CARGO_MANIFEST_DIR"));
    let library = beside_the_test(name);
    fs::create_dir_all(library.parent().expect("it is in a folder")).expect("that can be written");
    // Other test programs may be using the last one.
    let fresh = library.with_extension(process::id().to_string());
    let status = Command::new("cc").args(["-shared", "-fPIC", &source, "-o"]).arg(&fresh).status();
    assert!(status.expect("cc is installed, since it links Rust").success());
    fs::rename(fresh, &library).expect("the build folder can be written");
    library
}
