//! `cargo omp build`: builds the executables, compiles their kernels, and embeds the images.

use crate::cargo::{self, Executable};
use crate::error::{Error, Result};
use crate::inspection::{InspectedLoop, Inspector};
use crate::output::{OutputMode, count, plain, size};
use crate::selection::{Selection, valued};
use crate::{architecture, delivered, elf};
use serde::Serialize;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

const UNCALLED: &str = "nothing in this executable calls it, so its types are not known";

#[derive(clap::Args)]
pub struct BuildOptions {
    /// The architectures, such as gfx942:xnack+,kaveri,sm_90,spirv, or native
    #[arg(long, value_name = "LIST", required = true)]
    offload_arch: Vec<String>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Serialize)]
pub struct Summary {
    architectures: Vec<String>,
    executables: Vec<Delivered>,
}

#[derive(Serialize)]
struct Delivered {
    path: PathBuf,
    /// The instantiations of loops that have images.
    kernels: usize,
    images: usize,
    bytes: usize,
    omitted: Vec<Omitted>,
}

/// A loop that is left to be compiled at its first launch.
#[derive(Serialize, PartialEq)]
struct Omitted {
    file: String,
    line: u32,
    function: String,
    architectures: Vec<String>,
    reason: String,
}

pub fn build(
    BuildOptions { offload_arch, selection }: &BuildOptions,
    output: OutputMode,
) -> Result<Summary> {
    let architectures = architecture::resolve(offload_arch)?;
    let inspector = Inspector::new(selection, output)?;
    let mut build = cargo::compiling("build", selection, output);
    build.args(selection.target_flags()).arg("--message-format=json-render-diagnostics");
    build
        .args(valued("target", &selection.target))
        .args(valued("target-dir", &selection.target_dir));
    let built = cargo::run(&mut build)?.executables;
    if built.is_empty() {
        return Err(Error::NoExecutable);
    }
    let programs = inspector.executables(&architectures)?;
    let deliver = |executable: &Executable| {
        let program = programs.iter().find(|program| program.target == executable.target);
        deliver(executable, program.map_or(&[], |program| &program.loops), &architectures)
    };
    let executables = built.iter().map(deliver).collect::<Result<_>>()?;
    Ok(Summary { architectures, executables })
}

fn deliver(
    executable: &Executable,
    loops: &[InspectedLoop],
    architectures: &[String],
) -> Result<Delivered> {
    let instances = || loops.iter().flat_map(|each| &each.instances);
    let images: Vec<&[u8]> = instances().flat_map(|it| &it.images).map(Vec::as_slice).collect();
    let (section, from) = (images.concat(), &executable.path);
    let mut path = from.clone();
    if !images.is_empty() {
        // A test exists only in cargo's cache, which must stay intact, so it gets a copy. Other
        // executables are links into the cache, which cargo recreates, and can be replaced.
        if executable.target.is_test {
            path.as_mut_os_string().push(delivered::COPY_SUFFIX);
        }
        let file = fs::read(from).map_err(Error::file(from, "read"))?;
        let contents = elf::with_images(&file, &section, from)?;
        replace(&path, &contents, from).map_err(Error::file(&path, "written"))?;
    }
    Ok(Delivered {
        path,
        kernels: instances().filter(|instance| !instance.images.is_empty()).count(),
        images: images.len(),
        bytes: section.len(),
        omitted: loops.iter().flat_map(|each| omitted(each, architectures)).collect(),
    })
}

/// Replaces `path` with a new file, so that other hard links keep the old contents.
fn replace(path: &Path, contents: &[u8], like: &Path) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().expect("it is in a folder"))?;
    draft.write_all(contents)?;
    draft.as_file().set_permissions(fs::metadata(like)?.permissions())?;
    Ok(draft.into_temp_path().persist(path)?)
}

fn omitted(
    InspectedLoop { source, instances }: &InspectedLoop,
    architectures: &[String],
) -> Vec<Omitted> {
    let entry = |architectures: &[String], reason: &str| Omitted {
        file: source.file.clone(),
        line: source.line,
        function: source.function.clone(),
        architectures: architectures.into(),
        reason: reason.into(),
    };
    let mut all = Vec::new();
    if source.offloads && instances.is_empty() {
        all.push(entry(architectures, UNCALLED));
    }
    for omission in instances.iter().flat_map(|instance| &instance.omissions) {
        match all.iter_mut().find(|known| known.reason == omission.reason) {
            Some(known) if known.architectures.contains(&omission.arch) => {}
            Some(known) => known.architectures.push(omission.arch.clone()),
            None => all.push(entry(std::slice::from_ref(&omission.arch), &omission.reason)),
        }
    }
    all
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Delivered { path, kernels, images, bytes, omitted } in &self.executables {
            let path = plain(&path.to_string_lossy());
            if *images == 0 {
                writeln!(f, "{path}: no kernel to embed")?;
            } else {
                let (images, kernels) = (count(*images, "image"), count(*kernels, "kernel"));
                let (size, architectures) = (size(*bytes as u64), self.architectures.join(", "));
                writeln!(f, "{path}: {images} ({size}) of {kernels} for {architectures}")?;
            }
            for Omitted { file, line, function, architectures, reason } in omitted {
                let is_all = *architectures == self.architectures;
                let which = if is_all {
                    String::new()
                } else {
                    format!(" for {}", architectures.join(", "))
                };
                let text = format!("no image{which} of {file}:{line} in `{function}`: {reason}");
                writeln!(f, "  {}", plain(&text))?;
            }
        }
        Ok(())
    }
}
