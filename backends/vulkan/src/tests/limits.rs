//! Kernels at the limits of a device, and past them.

use super::*;
use crate::Vulkan;
use omp_backend::{Backend, Error, Image, MAX_PARAMETERS};
use omp_ir::{ArrayInfo, Binary, Compare, Space, Statement};
use rspirv::spirv::Capability;

fn store(b: &mut Builder, buffer: Buffer, index: u64, value: Value) {
    let index = b.i64(index);
    let address = word(b, buffer, index, Cell::I64);
    b.push(Statement::Store(address, value));
}

#[test]
fn launches_in_one_batch_each_get_their_own_parameters() {
    on_both_paths(|adapter| {
        let rig = Rig::new(adapter);
        for count in [14, 15, 16, MAX_PARAMETERS - 1] {
            let mut b = Builder::new("parameters", 1);
            let (out, mut hash) = (b.buffer("out", true), b.i64(0));
            for _ in 0..count {
                let (shifted, argument) = (b.binary_with(Binary::Mul, hash, 31), b.argument());
                hash = b.binary(Binary::Add, shifted, argument);
            }
            store(&mut b, out, 0, hash);
            let (program, out) = (rig.load(&b.finish()), rig.zeroed(24));
            let mut rng = fastrand::Rng::with_seed(count as u64);
            let expected = [0, 8, 16].map(|offset| {
                let arguments: Vec<_> = (0..count).map(|_| rng.u64(..)).collect();
                rig.launch(program, &[out.offset_by(offset)], &arguments);
                arguments
                    .iter()
                    .fold(0, |hash: u64, &word| hash.wrapping_mul(31).wrapping_add(word))
            });
            assert_eq!(rig.words(out, 3), expected, "{count} arguments");
        }
    });
}

/// Thread `t` stores to word `t` only if `t < depth`, from `t + 1` levels down an `else if` chain.
fn chain(depth: u64) -> Kernel {
    let mut b = Builder::new("chain", 128);
    let (out, thread) = (b.buffer("out", true), thread(&mut b));
    let mut rest = Vec::new();
    for arm in (0..depth).rev() {
        rest = b.block(|b| {
            let chosen = b.compare_with(Compare::Eq, thread, arm);
            let then = b.block(|b| {
                let mark = b.binary_with(Binary::Add, thread, 1);
                store(b, out, arm, mark);
            });
            b.push(Statement::If(chosen, then, rest));
        });
    }
    b.kernel.body.extend(rest);
    b.finish()
}

#[test]
fn a_deep_nest_is_right_or_refused() {
    on_devices(|adapter| {
        let rig = Rig::new(adapter);
        for depth in [adapter.target.max_nesting.min(100), 100] {
            let kernel = chain(depth as u64);
            if depth > adapter.target.max_nesting {
                assert!(rig.0.compile(&kernel).unwrap_err().to_string().contains("nested"));
            } else {
                let marks: Vec<_> = (1..=depth as u64).collect();
                assert_eq!(rig.run(rig.load(&kernel), depth, &[]), marks);
            }
        }
    });
}

#[test]
fn an_image_that_needs_more_than_the_device_has_is_refused() {
    on_devices(|adapter| {
        let mut modest = adapter.clone();
        let can = &mut modest.target.capabilities;
        (can.f64, can.subgroups, can.max_team_size, can.team_memory) = (false, false, 64, 1024);
        let rig = Rig::new(&modest);
        let refusal = |kernel: &Kernel, image: &Image| {
            // SAFETY: the image is the kernel's.
            match unsafe { rig.0.load(kernel, image) } {
                Err(Error::Unsupported(why)) => why,
                other => panic!("{other:?}"),
            }
        };
        let cases: [(_, fn(&mut Builder)); 4] = [
            ("f64", |b| _ = b.constant(Type::F64, 0)),
            ("subgroups", |b| _ = b.op(Op::Query(Query::Lane))),
            ("128 threads", |b| b.kernel.team_size = 128),
            ("1032 bytes", |b| {
                b.kernel.arrays.push(ArrayInfo {
                    space: Space::Team,
                    element: Type::I64,
                    len: 129,
                });
            }),
        ];
        for (need, write) in cases {
            let mut b = Builder::new("greedy", 64);
            write(&mut b);
            let kernel = b.finish();
            let why = refusal(&kernel, &Vulkan.compile(&kernel, "spirv").unwrap());
            assert!(why.contains("`greedy`") && why.contains(need), "{why}");
        }
        let foreign = Image { arch: "sm_90".into(), extension: "ptx", bytes: Vec::new() };
        let why = refusal(&Builder::new("empty", 1).finish(), &foreign);
        assert!(why.contains("sm_90") && why.contains("spirv"), "{why}");
    });
}

#[test]
fn a_module_declares_only_what_it_uses() {
    let mut b = Builder::new("plain", 64);
    b.variable(Type::F64);
    let (out, thread) = (b.buffer("out", true), thread(&mut b));
    store(&mut b, out, 0, thread);
    let image = Vulkan.compile(&b.finish(), "spirv").unwrap();
    let module = rspirv::dr::load_bytes(image.bytes).unwrap();
    let declared = module.capabilities.iter().map(|line| line.operands[0].unwrap_capability());
    let expected = [
        Capability::Shader,
        Capability::PhysicalStorageBufferAddresses,
        Capability::VulkanMemoryModel,
        Capability::Int64,
    ];
    assert_eq!(declared.collect::<Vec<_>>(), expected);
}
