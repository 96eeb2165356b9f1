//! `OMP_KEEP` for the host: writes a loop's vector code to files, and tells `perf` its name.

use crate::error::Result;
use crate::launch::kernel::keep_file;
use omp_host::Executable;
use omp_ir::Kernel;
use omp_vector::{InstructionSet, Program};
use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

pub fn keep(
    directory: &Path,
    kernel: &Kernel,
    instructions: InstructionSet,
    program: &Program,
    executable: &Executable,
) -> Result<()> {
    let file = |extension: &str, bytes| {
        keep_file(directory, &format!("{}.{instructions}.{extension}", kernel.name), bytes)
    };
    let ir = kernel.to_string();
    file("ir", ir.as_bytes())?;
    file("vir", program.listing.as_deref().unwrap_or_default().as_bytes())?;
    file("bin", &program.code[program.entry..])?;
    if cfg!(target_os = "linux") {
        // `perf` looks here, whatever `TMPDIR` says. Without the file it only shows addresses.
        let map = OpenOptions::new()
            .create(true)
            .append(true)
            .open(format!("/tmp/perf-{}.map", std::process::id()));
        let addresses = executable.addresses();
        let line = format!("{:x} {:x} {}\n", addresses.start, addresses.len(), kernel.name);
        _ = map.and_then(|mut map| map.write_all(line.as_bytes()));
    }
    Ok(())
}
