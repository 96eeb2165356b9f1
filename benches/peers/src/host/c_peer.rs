//! The C contenders, which are compiled for this very CPU when the benchmark starts.

use crate::Error;
use libloading::Library;
use std::ffi::c_void;
use std::fs;
use std::path::Path;
use std::process::Command;

/// Each compiler, and the Debian packages that it needs.
const COMPILERS: [(&str, &str); 2] = [("gcc", "gcc"), ("clang-22", "clang-22 libomp-22-dev")];
const FLAGS: [&str; 5] = ["-O3", "-march=native", "-fopenmp", "-fPIC", "-fno-math-errno"];

/// Each file, with the floating-point freedom that our kernels have.
const SOURCES: [(&str, &str, &str); 4] = [
    ("streams", include_str!("c/streams.c"), "-ffp-contract=off"),
    ("dense", include_str!("c/dense.c"), "-ffp-contract=off"),
    ("irregular", include_str!("c/irregular.c"), "-ffp-contract=off"),
    ("black_scholes", include_str!("c/black_scholes.c"), "-ffast-math"),
];

/// Takes the outputs, the size and the inputs.
pub type Function = unsafe extern "C" fn(*mut c_void, usize, *const *const c_void);

/// The kernels from one compiler, with its OpenMP runtime.
pub struct CPeer {
    pub name: &'static str,
    /// Never unloaded, since the runtime's threads live on.
    library: &'static Library,
}

impl CPeer {
    pub fn compile_all() -> Result<Vec<Self>, Error> {
        let peer = |(name, packages): (&'static str, &str)| match compile(name) {
            Ok(library) => Ok(Self { name, library: Box::leak(Box::new(library)) }),
            Err(cause) => {
                let cause = format!("{cause}\nOn Debian it needs these packages: {packages}");
                Err(Error::Peer { peer: name.into(), cause })
            }
        };
        COMPILERS.into_iter().map(peer).collect()
    }

    pub fn function(&self, name: &str) -> Result<Function, Error> {
        // SAFETY: every kernel of the sources has this type.
        let symbol = unsafe { self.library.get::<Function>(name) };
        symbol.map(|function| *function).map_err(|cause| Error::Peer {
            peer: self.name.into(),
            cause: format!("it has no kernel `{name}`: {cause}"),
        })
    }
}

fn compile(compiler: &str) -> Result<Library, Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let vector_math: &[&str] = if compiler == "gcc" { &[] } else { &["-fveclib=libmvec"] };
    for (name, source, floats) in SOURCES {
        let file = format!("{name}.c");
        fs::write(folder.join(&file), source)?;
        run(
            folder,
            Command::new(compiler).args(FLAGS).args(vector_math).args([floats, "-c", &file]),
        )?;
    }
    // Linking with `-ffast-math` would make the whole process flush subnormals.
    let objects = SOURCES.map(|(name, ..)| format!("{name}.o"));
    let mut link = Command::new(compiler);
    run(folder, link.args(["-shared", "-fopenmp", "-o", "peer.so"]).args(objects).arg("-lm"))?;
    // SAFETY: the library is the sources above, which only set up their runtime when loaded.
    Ok(unsafe { Library::new(folder.join("peer.so")) }?)
}

fn run(folder: &Path, command: &mut Command) -> Result<(), Box<dyn std::error::Error>> {
    let output = command.current_dir(folder).output()?;
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}
