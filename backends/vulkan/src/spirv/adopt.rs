//! Adapts an embedded module, which was compiled for [`Target::PORTABLE`], to the actual device.

use super::varying::uniform_offsets;
use super::{Target, nesting, words};
use omp_backend::Image;
use omp_ir::{Convert, Kernel, Op, Statement, Type, visit};
use rspirv::spirv::{self, Capability, ExecutionMode, LoopControl};

const HEADER_WORDS: usize = 5;

/// Patches the device's float controls and loop hints into `image`. Returns `None` if the device
/// needs different instructions, so that the kernel must be compiled again.
pub fn adopt(kernel: &Kernel, image: Image, target: &Target) -> Option<Image> {
    if !has_the_same_code(kernel, target) {
        return None;
    }
    let portable = words(&image.bytes);
    let (header, mut rest) = portable.split_at_checked(HEADER_WORDS)?;
    if target.reconverges && super::uses_subgroups(&portable) {
        return None;
    }
    let mut instructions = Vec::new();
    while let Some(&opening) = rest.first() {
        instructions.push(rest.split_off(..(opening as usize >> 16).max(1))?.to_vec());
    }
    let is = |instruction: &[u32], op: spirv::Op| instruction[0] & 0xFFFF == op as u32;
    if target.mask_levels.is_some() {
        for merge in instructions.iter_mut().filter(|it| is(it, spirv::Op::LoopMerge)) {
            *merge.get_mut(3)? = LoopControl::DONT_UNROLL.bits();
        }
    }

    let floats = instructions.iter().filter(|it| is(it, spirv::Op::TypeFloat));
    let widths: Vec<u32> = floats.map(|it| it.get(2).copied()).collect::<Option<_>>()?;
    for width in widths {
        for (capability, mode) in target.floats[usize::from(width == 64)].modes() {
            let first = instructions.iter().position(|it| is(it, spirv::Op::ExecutionMode))?;
            let function = *instructions[first].get(1)?;
            instructions.insert(first, execution_mode(function, mode, width));
            let declaration = declaration(capability);
            if !instructions.contains(&declaration) {
                instructions.insert(0, declaration);
            }
        }
    }
    let module = header.iter().chain(instructions.iter().flatten());
    Some(Image { bytes: module.flat_map(|word| word.to_le_bytes()).collect(), ..image })
}

/// Whether `target` would get the same instructions for `kernel` as the portable target.
fn has_the_same_code(kernel: &Kernel, target: &Target) -> bool {
    let mut extends_signs = false;
    visit(&kernel.body, &mut |statement| {
        extends_signs |=
            matches!(statement, Statement::Let(_, Op::Convert(Convert::SignExtend, ..)));
    });
    let has_floats = kernel.values.iter().any(|(_, it)| matches!(it.0, Type::F32 | Type::F64));
    // Portable code hides its float operands, which would slow a device that doesn't need it.
    let hides_floats = target.hide_floats || target.hide_sign_extension;
    (hides_floats || !has_floats)
        && !(target.hide_sign_extension && extends_signs)
        && (!target.hide_uniform_loads || uniform_offsets(kernel).is_empty())
        && nesting::structure(kernel, target) == nesting::structure(kernel, &Target::PORTABLE)
}

fn declaration(capability: Capability) -> Vec<u32> {
    vec![2 << 16 | spirv::Op::Capability as u32, capability as u32]
}

fn execution_mode(function: u32, mode: ExecutionMode, width: u32) -> Vec<u32> {
    vec![4 << 16 | spirv::Op::ExecutionMode as u32, function, mode as u32, width]
}

#[test]
fn an_adopted_module_has_the_instructions_of_the_devices_own() {
    use super::{FloatControls, compile};

    let controls = FloatControls { special_values: true, nearest_even: true, subnormals: false };
    let device = Target {
        floats: [controls, FloatControls { subnormals: true, ..controls }],
        hide_sign_extension: true,
        mask_levels: Some(72),
        ..Target::PORTABLE
    };
    let sorted = |image: Image| {
        let mut words = words(&image.bytes);
        words.sort_unstable();
        words
    };
    let mut adopted = 0;
    for seed in 0..40 {
        let kernel = omp_conformance::random_case(seed, &device.capabilities).kernel;
        let portable = compile(&kernel, &Target::PORTABLE).unwrap();
        for target in [device, Target { hide_sign_extension: false, ..device }] {
            if let Some(image) = adopt(&kernel, portable.clone(), &target) {
                assert_eq!(sorted(image), sorted(compile(&kernel, &target).unwrap()), "{seed}");
                adopted += 1;
            }
        }
    }
    assert!(adopted > 10, "{adopted}");
}
