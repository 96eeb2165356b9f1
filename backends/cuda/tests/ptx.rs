//! Compiling with no driver. NVIDIA's assembler, `ptxas`, must be on `PATH` to check the result.

use omp_backend::{Backend, Error};
use omp_conformance::kernels;
use omp_cuda::Cuda;
use omp_ir::{Address, ArrayInfo, Binary, Builder, Cell, Kernel, Op, Space, Statement, Type};
use omp_test_tools::assemble_ptx;
use std::fs;

fn text(kernel: &Kernel, arch: &str) -> String {
    String::from_utf8(Cuda.compile(kernel, arch).unwrap().bytes).unwrap()
}

/// Assembles the kernels, and finds each exported. Gives the report on their resources.
fn assemble(kernels: &[Kernel], arch: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let reports = kernels.iter().map(|kernel| {
        let source = folder.path().join(format!("{}.ptx", kernel.name));
        fs::write(&source, text(kernel, arch)).unwrap();
        let assembled = assemble_ptx(&source, arch)?;
        assert_eq!(assembled.symbols, [kernel.name.as_str()]);
        Some(assembled.report)
    });
    reports.collect()
}

fn assemble_the_suite(arch: &str) {
    assemble(&kernels(&Cuda.architecture(arch).unwrap().unwrap()), arch);
}

#[test]
fn the_suite_assembles_for_sm_60() {
    assemble_the_suite("sm_60");
}

#[test]
fn the_suite_assembles_for_sm_75() {
    assemble_the_suite("sm_75");
}

#[test]
fn the_suite_assembles_for_sm_90() {
    assemble_the_suite("sm_90");
}

#[test]
fn the_suite_assembles_for_sm_120() {
    assemble_the_suite("sm_120");
}

/// Loads `count` doubles from `input`, and only then stores their products and sums.
fn many_live_values(name: &str, team_size: u32, input: &str, count: u64) -> Kernel {
    let mut builder = Builder::new(name, team_size);
    let (input, output) = (builder.buffer(input, false), builder.buffer("output", true));
    let at = |builder: &mut Builder, buffer, index: u64| {
        let offset = builder.i64(8 * index);
        Address::Buffer { buffer, offset, cell: Cell::F64 }
    };
    let loads = (0..count).map(|index| {
        let address = at(&mut builder, if index == 0 { input } else { output }, index);
        builder.op(Op::Load(address))
    });
    let values: Vec<_> = loads.collect();
    builder.push(Statement::Barrier);
    for (index, &value) in (0..).zip(values.iter().rev()) {
        let product = builder.binary(Binary::FMul, value, values[0]);
        let sum = builder.binary(Binary::FAdd, product, value);
        let address = at(&mut builder, output, index);
        builder.push(Statement::Store(address, sum));
    }
    builder.finish()
}

#[test]
fn a_full_team_always_has_enough_registers() {
    if let Some(report) = assemble(&[many_live_values("greedy", 1024, "input", 100)], "sm_90") {
        let registers = report.split("Used ").nth(1).unwrap().split(' ').next().unwrap();
        assert!(registers.parse::<u32>().unwrap() * 1024 <= 65_536, "{report}");
    }
}

#[test]
fn the_text_asks_for_no_more_than_it_needs() {
    let kernel = many_live_values("plain", 128, "input", 2);
    assert!(text(&kernel, "sm_61").starts_with(".version 6.0\n.target sm_50\n"));
    let text = text(&kernel, "sm_120");
    assert!(text.starts_with(".version 6.0\n.target sm_70\n"));
    let count = |instruction| text.matches(instruction).count();
    assert_eq!(["ld.global.nc.f64", "ld.global.f64", ".reqntid 128,"].map(count), [1; 3]);
    assert_eq!(["mul.rn.f64", "add.rn.f64"].map(count), [2; 2]);
}

#[test]
fn a_buffers_name_stays_in_its_comment() {
    let plain = text(&many_live_values("p0", 32, "input", 1), "sm_75");
    let kernel = many_live_values("p0", 32, "größe\n\ttrap;\r\0\"/* \\", 1);
    let text = text(&kernel, "sm_75");
    assert!(text.bytes().all(|byte| byte.is_ascii_graphic() || b" \t\n".contains(&byte)));
    let is_code = |line: &&str| !line.starts_with("\t//");
    assert!(text.lines().filter(is_code).eq(plain.lines().filter(is_code)));
    assemble(&[kernel], "sm_75");
}

fn refusal(kernel: &Kernel) -> String {
    let Err(Error::Unsupported(why)) = Cuda.compile(kernel, "sm_75") else { panic!("compiled") };
    why
}

#[test]
fn what_ptx_cannot_hold_is_refused() {
    for name in ["", "_", "1st", "WARP_SZ", "a b", "é"] {
        assert!(refusal(&Builder::new(name, 32).finish()).contains("can't name a kernel"));
    }
    let with_array = |space, len| {
        let mut kernel = Builder::new("large", 32).finish();
        kernel.arrays.push(ArrayInfo { space, element: Type::F64, len });
        kernel
    };
    assert!(Cuda.compile(&with_array(Space::Team, 6144), "sm_75").is_ok());
    assert!(refusal(&with_array(Space::Team, 6145)).contains("49160 bytes of team memory"));
    assert!(refusal(&with_array(Space::Private, u32::MAX)).contains("allows 524288"));
    assert!(refusal(&Builder::new("wide", 2048).finish()).contains("allows 1024"));
}

#[test]
fn architectures_are_read_by_name() {
    for arch in ["sm_50", "sm_90a", "sm_100f", "sm_121"] {
        assert!(matches!(Cuda.architecture(arch), Some(Ok(_))), "{arch}");
    }
    for arch in ["sm_35", "sm90", "sm_", "sm_9.0", "sm_+90", "sm_075", "sm_9000", "sm_90x"] {
        assert!(Cuda.architecture(arch).unwrap().unwrap_err().to_string().contains(arch));
    }
    assert!(["spirv", "gfx1011", ""].iter().all(|arch| Cuda.architecture(arch).is_none()));
}

/// On an H100, `bar.sync` after a divergent branch let a warp pass before all its lanes had arrived.
#[test]
fn a_barrier_waits_for_each_lane() {
    let text = text(&many_live_values("waits", 64, "input", 1), "sm_90");
    assert!(text.contains("barrier.sync 0") && !text.contains("bar.sync"), "{text}");
}
