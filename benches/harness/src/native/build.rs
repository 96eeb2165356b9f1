//! Compiles a peer's sources in a temporary folder, and links the host's with an OpenMP runtime.

use super::{Compiler, Library, is_limited_to_avx2};
use crate::Error;
use std::fmt::Display;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

/// None of these changes a result.
const C_FLAGS: [&str; 6] =
    ["-O3", "-march=native", "-fopenmp", "-fPIC", "-fno-math-errno", "-fno-trapping-math"];

/// A peer that has yet to be linked.
pub struct Build {
    peer: String,
    c: Compiler,
    folder: TempDir,
    objects: Vec<String>,
}

impl Build {
    /// Starts a peer that uses the C compiler `c` and its OpenMP runtime.
    pub fn new(peer: &str, c: Compiler) -> Result<Self, Error> {
        let folder = tempfile::tempdir().map_err(|cause| failure(peer, cause))?;
        let mut build = Self { peer: peer.into(), c, folder, objects: Vec::new() };
        if c == Compiler::CLANG {
            build.add_c(include_str!("spinning.c"), &[])?;
        }
        Ok(build)
    }

    /// Compiles C, with the C library's vector math. `flags` give its floating-point freedom.
    pub fn add_c(&mut self, source: &str, flags: &[&str]) -> Result<(), Error> {
        let mut all = [&C_FLAGS, flags, &["-c"]].concat();
        all.extend((self.c == Compiler::CLANG).then_some("-fveclib=libmvec"));
        all.extend(is_limited_to_avx2().then_some("-mno-avx512f"));
        self.add(self.c, &all, "c", source)
    }

    /// Compiles ISPC for one of its targets, with no fused multiply-add.
    pub fn add_ispc(&mut self, source: &str, target: &str) -> Result<(), Error> {
        let target = format!("--target={target}");
        let flags = ["-O3", "--pic", "--opt=disable-fma", "--wno-perf", &target];
        self.add(Compiler::ISPC, &flags, "ispc", source)
    }

    /// Links what was compiled, and loads it.
    pub fn load(self) -> Result<Library, Error> {
        // Linking with `-ffast-math` would make the whole process flush subnormals.
        let mut arguments = vec!["-shared", "-fopenmp", "-o", "peer.so"];
        arguments.extend(self.objects.iter().map(String::as_str).chain(["-lm"]));
        run(&self.peer, &self.folder, self.c, &arguments)?;
        let path = self.folder.path().join("peer.so");
        // SAFETY: the library is a benchmark's sources, which only set up their runtime when loaded.
        let loaded = unsafe { libloading::Library::new(path) };
        let loaded = loaded.map_err(|cause| failure(&self.peer, cause))?;
        Ok(Library::new(self.peer, loaded))
    }

    fn add(
        &mut self,
        compiler: Compiler,
        flags: &[&str],
        extension: &str,
        source: &str,
    ) -> Result<(), Error> {
        let [file, object] =
            [extension, "o"].map(|end| format!("part{}.{end}", self.objects.len()));
        let written = fs::write(self.folder.path().join(&file), source);
        written.map_err(|cause| failure(&self.peer, cause))?;
        run(&self.peer, &self.folder, compiler, &[flags, &[&file, "-o", &object]].concat())?;
        self.objects.push(object);
        Ok(())
    }
}

/// Compiles CUDA for an `architecture` such as `sm_90`. Unlike PTX, the result also loads on a
/// driver that is a little older than the toolkit.
pub fn cubin(
    peer: &str,
    source: &str,
    architecture: &str,
    flags: &[&str],
) -> Result<Vec<u8>, Error> {
    let folder = tempfile::tempdir().map_err(|cause| failure(peer, cause))?;
    fs::write(folder.path().join("peer.cu"), source).map_err(|cause| failure(peer, cause))?;
    let arguments = [flags, &["--cubin", "-arch", architecture, "peer.cu", "-o", "peer.cubin"]];
    run(peer, &folder, Compiler::NVCC, &arguments.concat())?;
    fs::read(folder.path().join("peer.cubin")).map_err(|cause| failure(peer, cause))
}

fn run(peer: &str, folder: &TempDir, compiler: Compiler, arguments: &[&str]) -> Result<(), Error> {
    let Compiler { program, origin } = compiler;
    let cause = match Command::new(program).args(arguments).current_dir(folder).output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim_end().to_owned(),
        Err(cause) => cause.to_string(),
    };
    Err(failure(peer, format!("{program} failed: {cause}\nIt needs {origin}.")))
}

fn failure(peer: &str, cause: impl Display) -> Error {
    Error::Peer { peer: peer.into(), cause: cause.to_string() }
}
