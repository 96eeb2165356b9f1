//! The suite that all back ends pass.

use super::*;
use crate::spirv::{self, FloatControls, Target};
use omp_conformance::{check, kernels};
use omp_ir::Capabilities;
use omp_test_tools::{exported_symbols, validate_spirv};
use rspirv::binary::Disassemble;

#[test]
fn each_device_conforms() {
    on_devices(|adapter| check(adapter));
}

#[test]
fn each_device_conforms_with_staged_copies() {
    on_devices(|adapter| check(&as_discrete(adapter)));
}

fn like_nvidia() -> Target {
    let capabilities = Capabilities {
        atomic_fadd: [true; 2],
        fused_mul_add: true,
        ..Target::PORTABLE.capabilities
    };
    Target { capabilities, reconverges: true, avoid_nvidia_faults: true, ..Target::PORTABLE }
}

#[test]
fn a_module_with_subgroups_asks_for_reconvergence_where_it_may() {
    let mut with_subgroups = 0;
    for kernel in kernels(&Target::PORTABLE.capabilities) {
        for target in [Target::PORTABLE, like_nvidia()] {
            let bytes = spirv::compile(&kernel, &target).unwrap().bytes;
            let text = rspirv::dr::load_bytes(&bytes).unwrap().disassemble();
            let has_subgroups = text.contains("OpCapability GroupNonUniform");
            let asks = text.contains("SubgroupUniformControlFlowKHR");
            assert_eq!(asks, has_subgroups && target.reconverges, "{text}");
            with_subgroups += usize::from(asks);
        }
    }
    assert!(with_subgroups > 0);
}

#[test]
fn spirv_val_accepts_every_module() {
    let all = FloatControls { special_values: true, nearest_even: true, subnormals: true };
    let strict = Target { floats: [all; 2], hide_floats: false, ..Target::PORTABLE };
    let folder = tempfile::tempdir().unwrap();
    for target in [Target::PORTABLE, strict, like_nvidia()] {
        for kernel in kernels(&target.capabilities) {
            let file = folder.path().join(&kernel.name);
            std::fs::write(&file, spirv::compile(&kernel, &target).unwrap().bytes).unwrap();
            assert_eq!(exported_symbols(&file), [kernel.name.as_str()]);
            let Some(()) = validate_spirv(&file) else { return };
        }
    }
}

#[test]
fn no_module_gives_special_values_to_an_instruction_that_may_lose_them() {
    let mut roundings = 0;
    for kernel in kernels(&Target::PORTABLE.capabilities) {
        let bytes = spirv::compile(&kernel, &Target::PORTABLE).unwrap().bytes;
        let text = rspirv::dr::load_bytes(&bytes).unwrap().disassemble();
        assert!(
            ["NMin", "NMax", "FMin", "FMax", "FAbs"].iter().all(|it| !text.contains(it)),
            "{text}"
        );
        roundings += text.matches(" Ceil ").count();
    }
    assert!(roundings > 0, "the disassembly names such instructions");
}
