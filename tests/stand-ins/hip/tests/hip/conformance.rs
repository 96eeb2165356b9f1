//! A device that works.

use crate::*;
use omp_backend::{DeviceKind, Error, Vendor};

fn conforms(release: &str, arch: &str) {
    if in_child().is_some() {
        return omp_conformance::check(&*Hip.adapters().unwrap()[0]);
    }
    let Some(child) = stand_in() else { return };
    let mut child = child("", "");
    child.env("OMP_STAND_IN_HIP", release).env("OMP_STAND_IN_ARCH", arch);
    assert_prints(&mut child, &["conformance tests passed on HIP stand-in", arch]);
}

/// This also runs the IR with typed pointers.
#[test]
fn wave64_on_hip_5() {
    conforms("5", "gfx90a:sramecc+:xnack-");
}

#[test]
fn wave32_on_hip_7() {
    conforms("7", "gfx1100");
}

/// The last chip is newer than our table.
#[test]
fn each_release_describes_its_device() {
    if let Some(arch) = in_child() {
        let adapters = Hip.adapters().unwrap();
        let [adapter] = &*adapters else { panic!("there is one device") };
        let info = adapter.info();
        assert_eq!((&*info.name, &info.arch), ("HIP stand-in (runs on the CPU)", &arch));
        assert_eq!((info.vendor, info.kind), (Vendor::Amd, DeviceKind::Discrete));
        assert_eq!((info.memory, info.compute_units, info.max_teams), (4 << 30, 2, (1 << 22) - 1));
        assert_eq!(Hip.architecture(&arch), Some(Ok(info.capabilities)));
        return assert_eq!(run(&*adapter.open().unwrap(), &counter()), Ok(129));
    }
    let Some(child) = stand_in() else { return };
    for (release, arch) in [("5", "gfx701"), ("6", "gfx942:sramecc+:xnack+"), ("7", "gfx1499")] {
        let mut child = child("", arch);
        assert_prints(child.env("OMP_STAND_IN_HIP", release).env("OMP_STAND_IN_ARCH", arch), &[]);
    }
}

#[test]
fn an_image_is_loaded_only_where_it_matches() {
    if in_child().is_none() {
        return drop(stand_in().map(|child| passes(&mut child("", ""))));
    }
    let (queue, kernel) = (open().unwrap(), counter());
    // SAFETY: each image is compiled from the kernel.
    let load = |arch| unsafe { queue.load(&kernel, &Hip.compile(&kernel, arch).unwrap()) };
    assert!(load("gfx90a").is_ok() && load("gfx90a:xnack-").is_ok());
    for arch in ["gfx90a:xnack+", "gfx1011"] {
        let Err(Error::Unsupported(error)) = load(arch) else { panic!("{arch} is not refused") };
        assert!(error.contains(arch) && error.contains("gfx90a:sramecc+:xnack-"), "{error}");
    }
}
