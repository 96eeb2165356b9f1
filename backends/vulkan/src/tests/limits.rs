//! Kernels at the limits of a device, and past them.

use super::*;
use crate::Vulkan;
use omp_backend::{Backend, Error, Image, MAX_PARAMETERS};
use omp_ir::{ArrayInfo, Binary, Block, Compare, Label, Space, Statement};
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

/// Under `depth` branches that all threads take, thread `t` counts to `t` but at most to 30. A
/// driver that unrolls that loop nests each iteration inside the last.
fn nest(depth: u64) -> Kernel {
    let mut b = Builder::new("nest", 32);
    let (out, thread) = (b.buffer("out", true), thread(&mut b));
    let (zero, counter, label) = (b.argument(), b.variable(Type::I64), b.label());
    let body = b.block(|b| {
        let count = b.get(counter);
        let full = b.compare_with(Compare::Eq, count, 30);
        b.break_if(full, label);
        let done = b.compare(Compare::LeU, thread, count);
        b.break_if(done, label);
        let next = b.binary_with(Binary::Add, count, 1);
        b.set(counter, next);
        let address = word(b, out, thread, Cell::I64);
        b.push(Statement::Store(address, next));
    });
    let mut inner = vec![Statement::Loop(label, body)];
    for level in 0..depth {
        inner = b.block(|b| {
            let taken = b.compare_with(Compare::Ne, zero, level + 1);
            // The store keeps the driver from merging the levels.
            let otherwise = b.block(|b| store(b, out, level % 32, zero));
            b.push(Statement::If(taken, inner, otherwise));
        });
    }
    b.kernel.body.extend(inner);
    b.finish()
}

#[test]
fn a_deep_nest_is_right_or_refused() {
    on_devices(|adapter| {
        let rig = Rig::new(adapter);
        let counts: Vec<_> = (0..32).map(|thread| thread.min(30)).collect();
        for depth in [0, 14, 45, 60, 69, 100] {
            let kernel = nest(depth);
            if adapter.target.mask_levels.is_some_and(|levels| depth > levels) {
                assert!(rig.0.compile(&kernel).unwrap_err().to_string().contains("nested"));
            } else {
                assert_eq!(rig.run(rig.load(&kernel), 32, &[0]), counts, "at depth {depth}");
            }
        }
    });
}

#[test]
fn exits_in_a_row_are_not_a_deep_nest() {
    const EXITS: u64 = 120;
    type Shape = fn(Label, Block) -> Statement;
    let once: Shape =
        |label, body| Statement::Loop(label, [body, vec![Statement::Break(label)]].concat());
    on_devices(|adapter| {
        let rig = Rig::new(adapter);
        for (name, shape) in
            [("block", Statement::Block as Shape), ("loop", Statement::Loop), ("once", once)]
        {
            let mut b = Builder::new(name, 128);
            let (out, thread, label) = (b.buffer("out", true), thread(&mut b), b.label());
            let address = word(&mut b, out, thread, Cell::I64);
            let passed = b.variable(Type::I64);
            let body = b.block(|b| {
                let mut count = b.get(passed);
                for _ in 0..EXITS {
                    let done = b.compare(Compare::LeU, thread, count);
                    b.break_if(done, label);
                    count = b.binary_with(Binary::Add, count, 1);
                    b.push(Statement::Store(address, count));
                }
                b.set(passed, count);
            });
            b.push(shape(label, body));
            let most = if name == "loop" { u64::MAX } else { EXITS };
            let counts: Vec<_> = (0..128).map(|thread| most.min(thread)).collect();
            assert_eq!(rig.run(rig.load(&b.finish()), 128, &[]), counts, "{name}");
        }
    });
}

#[test]
fn neighbours_keep_their_bytes_without_narrow_storage() {
    on_devices(|adapter| {
        let mut wide = adapter.clone();
        wide.target.capabilities.narrow_storage = false;
        let rig = Rig::new(&wide);
        for cell in [Cell::U8, Cell::U16] {
            let mut b = Builder::new("increment", 64);
            let (buffer, thread) = (b.buffer("cells", true), thread(&mut b));
            let offset = b.binary_with(Binary::Mul, thread, cell.bytes());
            let address = Address::Buffer { buffer, offset, cell };
            let old = b.op(Op::Load(address));
            let new = b.binary_with(Binary::Add, old, 0x1_0001);
            b.push(Statement::Store(address, new));
            let mut kernel = b.finish();
            assert!(rig.0.compile(&kernel).unwrap_err().to_string().contains("-bit storage"));
            omp_ir::passes::widen_storage(&mut kernel);

            let (memory, size) = (rig.zeroed(256), cell.bytes() as usize);
            let mut bytes: Vec<u8> = (0..=255).collect();
            rig.write(memory, &bytes);
            rig.launch(rig.load(&kernel), &[memory.offset_by(size as i64)], &[]);
            bytes.iter_mut().step_by(size).skip(1).take(64).for_each(|low| *low += 1);
            assert_eq!(rig.read(memory, 256), bytes);
        }
    });
}

#[test]
fn an_image_that_needs_more_than_the_device_has_is_refused() {
    on_devices(|adapter| {
        let mut modest = adapter.clone();
        let can = &mut modest.target.capabilities;
        (can.f64, can.subgroups, can.max_team_size, can.team_memory) = (false, false, 64, 1024);
        modest.target.capabilities.team_atomics64 = false;
        let rig = Rig::new(&modest);
        let refusal = |kernel: &Kernel, image: &Image| {
            // SAFETY: the image is the kernel's.
            match unsafe { rig.0.load(kernel, image) } {
                Err(Error::Unsupported(why)) => why,
                other => panic!("{other:?}"),
            }
        };
        let cases: [(_, fn(&mut Builder)); 5] = [
            ("64-bit atomics", |b| {
                let array = b.kernel.arrays.push(ArrayInfo {
                    space: Space::Team,
                    element: Type::I64,
                    len: 1,
                });
                let (index, one) = (b.i32(0), b.i64(1));
                b.op(Op::Atomic(omp_ir::Atomic::Exchange, Address::Array { array, index }, one));
            }),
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
