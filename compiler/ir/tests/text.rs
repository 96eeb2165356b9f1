//! Printing and parsing.

use omp_ir::*;

#[test]
fn kernels_round_trip() {
    for kernel in omp_conformance::kernels(&Capabilities::FULL) {
        assert_eq!(kernel.to_string().parse().as_ref(), Ok(&kernel), "{kernel}");
    }
}

#[test]
fn any_name_any_constant_and_unused_declarations_round_trip() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut k = Builder::new("0_k", 1);
    k.buffer((0..0x400).filter_map(char::from_u32).collect::<String>() + "// \\u{41}", false);
    for &ty in Type::ALL.repeat(500).iter() {
        k.constant(ty, rng.u64(..) >> (rng.u32(..2) * 20));
    }
    k.constant(Type::F32, 0xff80_0001);
    k.label();
    k.kernel.values.push(ValueInfo(Type::F64));
    let kernel = k.finish();
    assert_eq!(kernel.to_string().parse(), Ok(kernel));
}

#[test]
fn errors_give_the_line_and_what_was_expected() {
    let deep = "block l0 {".repeat(10_000);
    for (body, expected) in [
        ("v0: i32 = frob v1 }", "an operation, found `frob`"),
        ("v0: i16 = thread }", "a type, found `i16`"),
        ("v0: i32 = const 4294967296 }", "a constant of the value's type, found `4294967296`"),
        ("v0: bool = const 0x2 }", "a constant of the value's type, found `0x2`"),
        ("v99999999999: i32 = thread }", "`v` and a number below 16777216, found `v99999999999`"),
        ("buffer b1 \"x\" }", "`b0`, found `b1`"),
        ("buffer b0 \"x }", "text in quotes, found `\"`"),
        ("store b0[v0], v0 }", "an address such as `f32 b0[v0]` or `a0[v0]`, found `b0`"),
        ("barrier", "a statement or `}`, found the end of the text"),
        ("} é", "the end of the text, found `é`"),
        (&deep, "at most 256 nested blocks, found `block`"),
    ] {
        let text = format!("kernel k team_size 1 arguments 0 {{ // a comment\n{body}");
        let error = text.parse::<Kernel>().unwrap_err();
        assert_eq!(error.to_string(), format!("line 2: expected {expected}"));
    }
}
