//! `OMP_KEEP` and `OMP_OFFLOAD_ARCH`: writes each launched kernel's IR and code to files.

use super::{LoopInstance, variant};
use crate::error::{Error, Result};
use crate::launch::Launch;
use crate::launch::plan::Plan;
use crate::runtime::Runtime;
use crate::warning::warn_once;
use omp_backend::Image;
use omp_ir::{Capabilities, Kernel};
use omp_lower::{Assumptions, Stage};
use std::collections::HashMap;
use std::fs;
use std::path::Path;

/// Writes the IR and the image that a device is about to load.
pub fn keep(runtime: &Runtime, kernel: &Kernel, image: &Image) -> Result<()> {
    let Some(directory) = &runtime.settings.keep else { return Ok(()) };
    // Windows has no `:` in file names.
    let arch = if cfg!(windows) { image.arch.replace(':', "@") } else { image.arch.clone() };
    write(directory, &format!("{}.{arch}.ir", kernel.name), kernel.to_string().as_bytes())?;
    write(directory, &format!("{}.{arch}.{}", kernel.name, image.extension), &image.bytes)
}

/// Writes a loop's IR, and its code for each of `OMP_OFFLOAD_ARCH`, wherever the loop runs.
#[inline]
pub fn keep_listed(
    runtime: &Runtime,
    launch: &Launch<'_>,
    instance: &LoopInstance,
    plan: Plan,
) -> Result<()> {
    match &runtime.settings.keep {
        Some(directory) => compile_listed(runtime, directory, launch, instance, plan),
        None => Ok(()),
    }
}

#[cold]
fn compile_listed(
    runtime: &Runtime,
    directory: &Path,
    launch: &Launch<'_>,
    instance: &LoopInstance,
    plan: Plan,
) -> Result<()> {
    let (site, variant) = (launch.site, variant(launch, plan, None));
    let mut kept = instance.kept.lock();
    if kept.contains(&variant) {
        return Ok(());
    }
    // These files are only for reading, so a failure to compile one is a warning.
    let tolerate = |what: &str, result: Result<()>| match result {
        Err(error) if error.is_device_failure() => {
            let message = format_args!("OMP_KEEP has no {what} for {site}: {error}");
            warn_once((site.identity(), what), message);
            Ok(())
        }
        other => other,
    };
    let mut lowerings = HashMap::new();
    let mut lower = |capabilities| {
        lowerings
            .entry(capabilities)
            .or_insert_with(|| instance.lower(capabilities, variant, &Assumptions::default()))
            .clone()
    };
    let portable = lower(Capabilities::FULL).and_then(|lowered| {
        lowered.stages.iter().try_for_each(|Stage { kernel, .. }| {
            write(directory, &format!("{}.ir", kernel.name), kernel.to_string().as_bytes())
        })
    });
    tolerate("IR", portable)?;
    for architecture in &runtime.settings.architectures {
        let result = lower(architecture.capabilities).and_then(|lowered| {
            lowered.stages.iter().try_for_each(|Stage { kernel, .. }| {
                let image = architecture.compiler.compile(kernel, &architecture.name)?;
                keep(runtime, kernel, &Image { arch: architecture.name.clone(), ..image })
            })
        });
        tolerate(&format!("{} code", architecture.name), result)?;
    }
    kept.push(variant);
    Ok(())
}

pub fn write(directory: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let written =
        fs::create_dir_all(directory).and_then(|()| fs::write(directory.join(name), bytes));
    written.map_err(|error| Error::BadSetting {
        variable: "OMP_KEEP",
        value: directory.display().to_string(),
        cause: format!("{name} can't be written there: {error}"),
    })
}
