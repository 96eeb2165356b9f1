//! Compiles the hand-written device kernels into the program, which then needs no tool to run them.
//!
//! Where a compiler is missing, the program is built without that peer, and says so.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SOURCES: &str = "src/device/peer";

/// Each compiled file, and its name.
type Compiled = Result<Vec<(String, PathBuf)>, String>;

fn main() {
    println!("cargo::rerun-if-changed={SOURCES}/glsl");
    println!("cargo::rerun-if-changed={SOURCES}/kernels.cu");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    for (file, compiled) in [("spirv.rs", shaders(&out)), ("ptx.rs", cuda(&out))] {
        let include = |(name, path): &(_, _)| format!("({name:?}, include_bytes!({path:?})),");
        let expression = match compiled {
            Ok(files) => format!("Ok(&[{}])", files.iter().map(include).collect::<String>()),
            Err(cause) => {
                println!("cargo::rerun-if-env-changed=PATH");
                format!("Err({cause:?})")
            }
        };
        fs::write(out.join(file), expression).expect("the build folder can be written");
    }
}

fn shaders(out: &Path) -> Compiled {
    let mut compiled = Vec::new();
    for entry in fs::read_dir(format!("{SOURCES}/glsl")).expect("it is there").flatten() {
        let (source, file) = (entry.path(), entry.file_name());
        let Some(stem) = file.to_str().and_then(|file| file.strip_suffix(".comp")) else {
            continue;
        };
        let is_generic = fs::read_to_string(&source).is_ok_and(|it| it.contains("streams.glsl"));
        for bits in if is_generic { &[32, 64][..] } else { &[32] } {
            let name = if is_generic { format!("{stem}_f{bits}") } else { stem.to_owned() };
            let mut command = Command::new("glslangValidator");
            command.args(["--quiet", "--target-env", "vulkan1.2", &format!("-DBITS={bits}")]);
            compiled.push(compile(command.arg(&source), out, name)?);
        }
    }
    Ok(compiled)
}

fn cuda(out: &Path) -> Compiled {
    let mut command = Command::new("clang-22");
    command.args(["-x", "cuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "-S", "-O3"]);
    command.args(["--cuda-gpu-arch=sm_60", "--cuda-feature=+ptx60", "-ffp-contract=off"]);
    Ok(vec![compile(command.arg(format!("{SOURCES}/kernels.cu")), out, "kernels".into())?])
}

fn compile(command: &mut Command, out: &Path, name: String) -> Result<(String, PathBuf), String> {
    let (tool, path) = (command.get_program().display().to_string(), out.join(&name));
    let status = command.arg("-o").arg(&path).status().map_err(|_| {
        format!("{tool} was missing at the build; install it, and run cargo clean -p omp-benchmark")
    })?;
    assert!(status.success(), "{tool} rejected {name}");
    Ok((name, path))
}
