//! What each real compiler makes of our IR. No test here can run the code, so they read it.

use super::*;
use object::{Object, ObjectSection, ObjectSymbol};
use omp_ir::{Address, Atomic, Binary, Cell, Fusion, Op, Query, Statement, Type, Value};
use omp_test_tools::{require, require_ok};
use std::process::Command;

/// Each tool, for a chip with waves of 64 and one with waves of 32.
fn compilers(version: CodeObject) -> Vec<Compiler> {
    let targets = ["gfx90a", "gfx1030"].map(|name| TargetId::parse(name).unwrap());
    let compiler = |tool: &Tool, target: &TargetId| Compiler {
        trial: Vec::new(),
        tool: tool.clone(),
        target: target.clone(),
        version,
    };
    let trial = Builder::new("trial", 64).finish();
    let mut clangs = Clang::candidates().map(Tool::Clang);
    let clang = clangs.find(|tool| compiler(tool, &targets[0]).compile(&trial).is_ok());
    let tools = [
        require_ok("comgr", Comgr::get()).map(Tool::Comgr),
        require_ok("clang and lld", clang.ok_or("none builds for AMDGPU")),
    ];
    tools.iter().flatten().flat_map(|tool| targets.each_ref().map(|t| compiler(tool, t))).collect()
}

/// A kernel that replaces each thread's element with `compute` of it and of a read-only one. The
/// result passes through a variable.
fn kernel(cell: Cell, compute: impl Fn(&mut Builder, Address, Value, Value) -> Value) -> Kernel {
    let mut k = Builder::new("probe", 256);
    let thread = k.op(Op::Query(Query::Thread));
    let index = k.convert(omp_ir::Convert::ZeroExtend, thread, Type::I64);
    let offset = k.binary_with(Binary::Mul, index, cell.bytes());
    let addresses = [true, false].map(|writable| Address::Buffer {
        buffer: k.buffer("", writable),
        offset,
        cell,
    });
    let [a, b] = addresses.map(|address| k.op(Op::Load(address)));
    let (result, variable) = (compute(&mut k, addresses[0], a, b), k.variable(cell.register()));
    k.set(variable, result);
    let result = k.get(variable);
    k.push(Statement::Store(addresses[0], result));
    k.finish()
}

fn disassemble(image: &Image) -> Option<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &image.bytes).unwrap();
    let output = Command::new(require("llvm-objdump-22")?).arg("-d").arg(file.path()).output();
    Some(String::from_utf8(output.unwrap().stdout).unwrap())
}

/// The 32-bit words of the kernel descriptor.
fn descriptor(image: &Image) -> Vec<u32> {
    let elf = object::File::parse(&*image.bytes).unwrap();
    let symbol = elf.symbol_by_name("probe.kd").unwrap();
    let section = elf.section_by_index(symbol.section_index().unwrap()).unwrap();
    let bytes = section.data_range(symbol.address(), 64).unwrap().unwrap();
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

#[test]
fn the_descriptor_is_as_the_ir_assumes() {
    let kernel = kernel(Cell::I32, |k, _, a, _| {
        let teams = k.op(Op::Query(Query::Teams));
        k.binary(Binary::Add, a, teams)
    });
    for compiler in [CodeObject::V4, CodeObject::V5].into_iter().flat_map(compilers) {
        let image = compiler.compile(&kernel).unwrap();
        let (words, what) = (descriptor(&image), format!("{} {}", compiler.name(), image.arch));
        assert_eq!(image.bytes[8], compiler.version as u8 - 2, "{what}: the ABI version");
        assert_eq!(words[1], 0, "{what}: a variable is in scratch memory");
        assert_eq!(words[2], 3 * 8, "{what}: there are hidden parameters");
        assert_eq!(words[12] >> 12 & 0xff, 0xf0, "{what}: rounding or subnormals are wrong");
        let wave_size = if words[14] >> 10 & 1 == 1 { 32 } else { 64 };
        assert_eq!(wave_size, compiler.target.wave_size(), "{what}");
    }
}

#[test]
fn operations_become_the_right_instructions() {
    let mut cases = Vec::new();
    for (cell, one) in [(Cell::F32, 1_f32.to_bits().into()), (Cell::F64, 1_f64.to_bits())] {
        let reciprocal = kernel(cell, |k, _, a, _| {
            let one = k.constant(cell.register(), one);
            k.binary(Binary::FDiv, one, a)
        });
        let separate = kernel(cell, |k, _, a, b| {
            let product = k.binary(Binary::FMul, a, a);
            k.binary(Binary::FAdd, product, b)
        });
        let fused = kernel(cell, |k, _, a, b| k.op(Op::MulAdd(Fusion::Fused, a, a, b)));
        cases.extend([
            (reciprocal, "v_div_fixup", "s_denorm_mode"),
            (separate, "v_mul_f", "v_fma"),
            (fused, "v_fma", "v_mul_f"),
        ]);
    }
    let atomic = kernel(Cell::I64, |k, at, _, b| k.op(Op::Atomic(Atomic::MaxU, at, b)));
    cases.push((atomic, "global_atomic_umax", "cmpswap"));
    for compiler in compilers(CodeObject::V4) {
        for (kernel, wanted, unwanted) in &cases {
            let Some(code) = disassemble(&compiler.compile(kernel).unwrap()) else { return };
            assert!(code.contains(wanted) && !code.contains(unwanted), "{kernel}\n{code}");
        }
    }
}

/// With `noalias`, LLVM would drop the first store, which another thread reads.
#[test]
fn a_store_before_a_barrier_is_kept() {
    let kernel = kernel(Cell::I32, |k, at, a, b| {
        k.push(Statement::Store(at, b));
        k.push(Statement::Barrier);
        k.binary(Binary::Add, a, b)
    });
    for compiler in compilers(CodeObject::V4) {
        let Some(code) = disassemble(&compiler.compile(&kernel).unwrap()) else { return };
        let (before, after) = code.split_once("s_barrier").unwrap();
        assert!(before.contains("global_store") && after.contains("global_store"), "{code}");
    }
}
