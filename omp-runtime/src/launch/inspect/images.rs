//! Compiles images ahead of time: the variants that launches commonly pick, for each architecture.

use super::record::{Recorded, ThreadLimit};
use crate::error::Result;
use crate::settings::Architecture;
use omp_backend::Mutex;
use omp_backend::embedded::{self, Embedded};
use omp_inspect::{Instance, Omission};
use omp_ir::Kernel;
use omp_lower::{Checks, GridSize, Variant};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::thread;

/// The distinct kernels of one instance for one architecture, by their digests.
type KernelsByDigest = BTreeMap<String, (Variant, Kernel)>;

/// Gives each instance its images, or the reasons for having none.
pub(super) fn compile(
    recorded: &[&Recorded],
    instances: &mut [Instance],
    architectures: &[Architecture],
    shows_progress: bool,
) {
    if architectures.is_empty() {
        return;
    }
    // Lowering allocates the kernels' names, so it runs in order, under the queue's lock.
    let jobs = recorded.iter().zip(instances).enumerate().map(|(number, (&each, instance))| {
        let kernels: Vec<_> = architectures.iter().map(|it| lower(each, it)).collect();
        if shows_progress {
            let (site, total) = (each.constants.site, recorded.len());
            let place = format!("{}:{}", site.file, site.line).escape_debug().to_string();
            _ = writeln!(io::stderr(), "{:>12} {place} ({}/{total})", "Offloading", number + 1);
        }
        (each, instance, kernels)
    });
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().next();
    let work = || {
        while let Some((each, instance, kernels)) = next() {
            for (architecture, kernels) in architectures.iter().zip(kernels) {
                let images = match (each.constants.thread_limit, kernels) {
                    (ThreadLimit::Open, _) => Err(OPEN_LIMIT.into()),
                    (_, kernels) => kernels
                        .and_then(|kernels| build(each, architecture, &kernels))
                        .map_err(|error| error.to_string()),
                };
                match images {
                    Ok(images) => instance.images.extend(images),
                    Err(reason) => {
                        instance
                            .omissions
                            .push(Omission { arch: architecture.name.clone(), reason });
                    }
                }
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..thread::available_parallelism().map_or(1, usize::from) {
            _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
}

const OPEN_LIMIT: &str =
    "its `thread_limit` is known only at launch; write a literal or a constant";

fn lower(recorded: &Recorded, architecture: &Architecture) -> Result<KernelsByDigest> {
    let mut kernels = KernelsByDigest::new();
    // Other grids have room for a billion threads, but Vulkan's may end at 65,535 teams.
    let rooms = if architecture.has_large_grids { &[true][..] } else { &[true, false] };
    for checks in [Checks::None, Checks::Conditional, Checks::All] {
        for &has_room in rooms {
            let (instance, variant) = (&recorded.instance, recorded.variant(checks, has_room));
            let is_known = |lowered: omp_lower::Lowered| {
                lowered.stages.iter().all(|it| kernels.contains_key(&embedded::digest(&it.kernel)))
            };
            if is_known(instance.lower_as("kernel", architecture.capabilities, variant)?) {
                continue;
            }
            for stage in
                instance.lower(architecture.capabilities, variant, &Default::default())?.stages
            {
                kernels.entry(embedded::digest(&stage.kernel)).or_insert((variant, stage.kernel));
            }
        }
    }
    Ok(kernels)
}

fn build(
    recorded: &Recorded,
    architecture: &Architecture,
    all: &KernelsByDigest,
) -> Result<Vec<Vec<u8>>> {
    let site = recorded.constants.site;
    let build = |(digest, (variant, kernel)): (&String, &(Variant, Kernel))| {
        let image = architecture.compiler.compile(kernel, &architecture.name)?;
        let embedded = Embedded {
            backend: architecture.compiler.name(),
            arch: &architecture.name,
            extension: image.extension,
            kernel: &kernel.name,
            digest,
            source: &format!("{}:{}", site.file, site.line),
            variant: &describe(*variant),
            code: &image.bytes,
        };
        Ok(embedded.encode())
    };
    let mut kernels: Vec<_> = all.iter().collect();
    kernels.sort_by_key(|(_, (_, kernel))| (kernel.name.len(), &kernel.name));
    kernels.into_iter().map(build).collect()
}

fn describe(variant: Variant) -> String {
    let checks = match variant.checks {
        Checks::None => "in bounds",
        Checks::Conditional => "checked under conditions",
        Checks::All => "checked",
    };
    let size = if variant.grid_size == GridSize::Limited { ", large" } else { "" };
    format!("{checks}{size}")
}
