//! The suite that all back ends pass.

use super::*;
use crate::spirv::{self, FloatControls, Target};
use omp_conformance::{check, kernels};
use omp_test_tools::{exported_symbols, validate_spirv};

#[test]
fn each_device_conforms() {
    on_devices(|adapter| check(adapter));
}

#[test]
fn each_device_conforms_with_staged_copies() {
    on_devices(|adapter| check(&as_discrete(adapter)));
}

#[test]
fn spirv_val_accepts_every_module() {
    let all = FloatControls { special_values: true, nearest_even: true, subnormals: true };
    let strict = Target { floats: [all; 2], hide_floats: false, ..Target::PORTABLE };
    let folder = tempfile::tempdir().unwrap();
    for kernel in kernels(&strict.capabilities) {
        let file = folder.path().join(&kernel.name);
        for target in [Target::PORTABLE, strict] {
            std::fs::write(&file, spirv::compile(&kernel, &target).unwrap().bytes).unwrap();
            assert_eq!(exported_symbols(&file), [kernel.name.as_str()]);
            let Some(()) = validate_spirv(&file) else { return };
        }
    }
}
