//! Real code objects, from whichever installed compiler knows each chip.

use object::elf::{EM_AMDGPU, ET_DYN};
use object::read::elf::{ElfFile64, FileHeader};
use object::{Endianness, LittleEndian, Object, ObjectSymbol};
use omp_backend::{Backend, Error, Image, MAX_PARAMETERS};
use omp_conformance::kernels;
use omp_hip::Hip;
use omp_ir::{Address, ArrayInfo, Builder, Cell, Kernel, Op, Query, Space, Statement, Type, Unary};
use omp_test_tools::require_ok;

/// `EF_AMDGPU_FEATURE_XNACK_*_V4` and `EF_AMDGPU_FEATURE_SRAMECC_*_V4`.
const XNACK_ANY: u32 = 0x100;
const XNACK_ON: u32 = 0x300;
const SRAMECC_ANY: u32 = 0x400;
const SRAMECC_OFF: u32 = 0x800;

fn empty() -> Kernel {
    Builder::new("empty", 64).finish()
}

fn has_compiler(arch: &str) -> bool {
    require_ok(&format!("a compiler for {arch}"), Hip.compile(&empty(), arch)).is_some()
}

/// Checks that the image is for the chip with these ELF `flags`, and needs nothing from outside.
fn check(image: &Image, name: &str, flags: u32) {
    let elf = ElfFile64::<LittleEndian>::parse(&*image.bytes).unwrap();
    let header = elf.elf_header();
    assert_eq!(elf.endianness(), Endianness::Little);
    assert_eq!((header.e_machine(LittleEndian), header.e_type(LittleEndian)), (EM_AMDGPU, ET_DYN));
    assert_eq!((header.e_flags(LittleEndian), image.extension), (flags, "co"), "{}", image.arch);
    let symbols =
        elf.dynamic_symbols().map(|symbol| (symbol.name().unwrap(), symbol.is_undefined()));
    let mut symbols: Vec<_> = symbols.collect();
    symbols.sort();
    assert_eq!(symbols, [(name, false), (&format!("{name}.kd"), false)], "{}", image.arch);
}

macro_rules! every_kernel_builds {
    ($($test:ident: $arch:literal => $flags:expr,)*) => {$(
        #[test]
        fn $test() {
            if has_compiler($arch) {
                for kernel in kernels(&Hip.architecture($arch).unwrap().unwrap()) {
                    check(&Hip.compile(&kernel, $arch).unwrap(), &kernel.name, $flags);
                }
            }
        }
    )*};
}

every_kernel_builds! {
    gfx700: "gfx700" => 0x22,
    gfx701: "gfx701" => 0x23,
    gfx900: "gfx900" => 0x2c | XNACK_ANY,
    gfx906: "gfx906" => 0x2f | XNACK_ANY | SRAMECC_ANY,
    gfx90a: "gfx90a" => 0x3f | XNACK_ANY | SRAMECC_ANY,
    gfx942: "gfx942:xnack+" => 0x4c | XNACK_ON | SRAMECC_ANY,
    gfx1011: "gfx1011" => 0x34 | XNACK_ANY,
    gfx1100: "gfx1100" => 0x41,
    gfx1201: "gfx1201" => 0x4e,
}

#[test]
fn every_spelling_reaches_the_compiler() {
    for (arch, canonical, flags) in [
        ("kaveri", "gfx700", 0x22),
        ("hawaii", "gfx701", 0x23),
        ("gfx90a:xnack+:sramecc-", "gfx90a:sramecc-:xnack+", 0x3f | XNACK_ON | SRAMECC_OFF),
        ("gfx11-generic", "gfx11-generic", 0x54 | 1 << 24),
    ] {
        if has_compiler(arch) {
            let image = Hip.compile(&empty(), arch).unwrap();
            assert_eq!(image.arch, canonical);
            check(&image, "empty", flags);
        }
    }
}

#[test]
fn a_name_that_no_compiler_knows_is_an_error() {
    let error = Hip.architecture("gfx9999").unwrap().unwrap_err().to_string();
    assert!(error.contains("no installed compiler builds code for gfx9999"), "{error}");
    assert!(error.contains("install a ROCm"), "{error}");
}

#[test]
fn odd_names_and_the_most_parameters_build() {
    let mut k = Builder::new("9_lives", 1024);
    let offset = k.i64(0);
    for _ in 0..MAX_PARAMETERS / 2 {
        let (buffer, word) = (k.buffer("\"x\"\n\0} größe %v0 ;", true), k.argument());
        k.push(Statement::Store(Address::Buffer { buffer, offset, cell: Cell::I64 }, word));
    }
    if has_compiler("gfx900") {
        check(&Hip.compile(&k.finish(), "gfx900").unwrap(), "9_lives", 0x2c | XNACK_ANY);
    }
}

/// A kernel that really needs an array of `len` words.
fn with_array(space: Space, len: u32) -> Kernel {
    let mut k = Builder::new("greedy", 64);
    let array = k.kernel.arrays.push(ArrayInfo { space, element: Type::I64, len });
    let (buffer, word) = (k.buffer("out", true), k.argument());
    let [thread, team] = [Query::Thread, Query::Team].map(|query| k.op(Op::Query(query)));
    k.push(Statement::Store(Address::Array { array, index: thread }, word));
    let loaded = k.op(Op::Load(Address::Array { array, index: team }));
    k.push(Statement::Store(Address::Buffer { buffer, offset: word, cell: Cell::I64 }, loaded));
    k.finish()
}

/// An error inside comgr must not end the process.
#[test]
fn what_the_chip_cannot_do_is_refused() {
    let with_op = |ty, op: fn(_) -> Op| {
        let mut k = Builder::new("demanding", 64);
        let value = k.constant(ty, 0);
        k.op(op(value));
        k.finish()
    };
    for (kernel, arch, reason) in [
        (with_array(Space::Team, 9000), "gfx900", "local memory"),
        (with_array(Space::Team, 9000), "gfx1201", "local memory"),
        (with_array(Space::Private, 1 << 20), "gfx900", "stack frame"),
        (with_array(Space::Private, 1 << 20), "gfx1201", "stack frame"),
        (with_op(Type::I32, |value| Op::ShuffleXor { value, mask: 1 }), "gfx700", "shuffles"),
        (with_op(Type::F32, |value| Op::Unary(Unary::Sqrt, value)), "gfx900", "square root"),
        (Builder::new("a\"b", 64).finish(), "gfx900", "its name"),
    ] {
        if has_compiler(arch) {
            let Err(Error::Unsupported(error)) = Hip.compile(&kernel, arch) else {
                panic!("{} is not refused for {arch}", kernel.name);
            };
            assert!(error.contains(reason) && error.contains(arch), "{error}");
        }
    }
}
