//! Compiling LLVM IR for the CPU.

use std::error::Error;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};
use tempfile::NamedTempFile;

const OPTIONS: [&str; 7] = ["-O1", "-w", "-fPIC", "-shared", "-nostdlib", "-fuse-ld=lld", "-lm"];

/// The clang that compiles kernels for the CPU. It needs version 20 or later, and its `ld.lld`.
pub fn host_compiler() -> Result<&'static str, &'static str> {
    static FOUND: LazyLock<Option<String>> = LazyLock::new(|| {
        let path = env::var_os("PATH").unwrap_or_default();
        let mut names = (20..=32).rev().map(|version| format!("clang-{version}"));
        names.find(|name| env::split_paths(&path).any(|folder| folder.join(name).is_file()))
    });
    FOUND.as_deref().ok_or("there is no clang-20 or later in PATH")
}

/// Makes `module` the library `output`, whose folder is the caller's own.
pub fn build(module: &str, output: &Path) -> Result<(), Box<dyn Error>> {
    let Some(folder) = env::var_os("OMP_STAND_IN_BUILDS").map(PathBuf::from) else {
        return compile(module, output);
    };
    let key = (host_compiler()?, OPTIONS, module);
    let kept = folder.join(BuildHasherDefault::<DefaultHasher>::new().hash_one(key).to_string());
    if fs::copy(&kept, output).is_err() {
        compile(module, output)?;
        fs::create_dir_all(&folder)?;
        let draft = NamedTempFile::new_in(folder)?;
        fs::copy(output, &draft)?;
        draft.persist(kept)?;
    }
    Ok(())
}

fn compile(module: &str, output: &Path) -> Result<(), Box<dyn Error>> {
    let input = output.with_extension("ll");
    fs::write(&input, module)?;
    let mut clang = Command::new(host_compiler()?);
    let clang = clang.args(OPTIONS).arg("-o").args([output, &input]).output()?;
    if clang.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&clang.stderr).into()) }
}
