//! The suite that all back ends pass.

use super::*;
use crate::spirv::{self, FloatControls, Target};
use omp_conformance::{check, kernels};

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
    if require("spirv-val", Command::new("spirv-val").arg("--version").output()).is_none() {
        return;
    }
    let all = FloatControls { special_values: true, nearest_even: true, subnormals: true };
    let strict = Target { floats: [all; 2], hide_floats: false, ..Target::PORTABLE };
    let file = tempfile::NamedTempFile::new().unwrap();
    for kernel in kernels(&strict.capabilities) {
        for target in [Target::PORTABLE, strict] {
            std::fs::write(&file, spirv::compile(&kernel, &target).unwrap().bytes).unwrap();
            let mut spirv_val = Command::new("spirv-val");
            spirv_val.args(["--target-env", "vulkan1.2"]).arg(file.path());
            let output = spirv_val.output().unwrap();
            assert!(output.status.success(), "{}: {}", kernel.name, printed(&output));
        }
    }
}
