//! The optimizer as text in and text out, and against the interpreter.

use expect_test::expect_file;
use omp_conformance::Case;
use omp_ir::passes::{KeptParameters, optimize, prune_parameters};
use omp_ir::*;
use std::fs;

const SMALL_TEAMS: Capabilities = Capabilities { max_team_size: 16, ..Capabilities::FULL };

fn optimized(mut kernel: Kernel) -> Kernel {
    assert_eq!(validate(&kernel, &Capabilities::FULL), Ok(()), "{kernel}");
    optimize(&mut kernel);
    assert_eq!(validate(&kernel, &Capabilities::FULL), Ok(()), "{kernel}");
    kernel
}

/// Each file has a kernel, a line of dashes and the result. `UPDATE_EXPECT=1` rewrites the results.
#[test]
fn snapshots() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/optimize")).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let (input, _) = text.split_once("---\n").unwrap();
        let actual = optimized(input.parse().unwrap());
        expect_file![path].assert_eq(&format!("{input}---\n{actual}"));
    }
}

fn assert_same_results(before: &Case) {
    let mut after = before.clone();
    after.kernel = optimized(after.kernel);
    let outcome = (after.interpret(8).map_err(|error| error.to_string()))
        .and_then(|actual| before.compare(&before.interpret(8).unwrap(), &actual));
    if let Err(problem) = outcome {
        panic!("{problem}\n{}\n{}", before.kernel, after.kernel);
    }
}

#[test]
fn conformance_kernels_keep_their_results() {
    omp_conformance::cases(&Capabilities::FULL).iter().for_each(assert_same_results);
}

#[test]
fn random_kernels_keep_their_results() {
    (100..1100)
        .for_each(|seed| assert_same_results(&omp_conformance::random_case(seed, &SMALL_TEAMS)));
}

/// `(x op a) op b`, and a comparison of it with `c`, reach the merging of constants and the ranges.
#[test]
fn chains_with_constants_keep_their_results() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..20_000 {
        let ty = [Type::I32, Type::I64][round % 2];
        let number = |rng: &mut fastrand::Rng| {
            let near = [rng.u64(..70), 1 << rng.u32(..ty.bits()), 0, rng.u64(..)][rng.usize(..4)];
            near.wrapping_add_signed([0, 0, -1, 1][rng.usize(..4)])
        };
        let mut k = Builder::new("chain", 1);
        let (buffer, offset) = (k.buffer("x", true), k.i64(0));
        let cell = if ty == Type::I32 { Cell::I32 } else { Cell::I64 };
        let address = Address::Buffer { buffer, offset, cell };
        let mut value = k.op(Op::Load(address));
        let operations: Vec<_> = Binary::ALL.iter().filter(|op| op.accepts(ty)).collect();
        let pair = [(); 2].map(|()| *operations[rng.usize(..operations.len())]);
        for _ in 0..3 {
            value = k.binary_with(pair[rng.usize(..2)], value, number(&mut rng));
        }
        let (op, limit) = (Compare::ALL[rng.usize(..6)], k.constant(ty, number(&mut rng)));
        let (a, b) = if rng.bool() { (value, limit) } else { (limit, value) };
        let (condition, inverse) = (k.compare(op, a, b), k.unary(Unary::Not, value));
        let result = k.select(condition, value, inverse);
        k.push(Statement::Store(address, result));

        let before = k.finish();
        let after = optimized(before.clone());
        for x in [(); 4].map(|()| number(&mut rng)) {
            let run = |kernel| {
                let mut bytes = x.to_le_bytes();
                interpret(kernel, &Grid::new(1), &mut [Memory { bytes: &mut bytes, base: 0 }], &[])
                    .map(|()| bytes)
            };
            if let Ok(expected) = run(&before) {
                assert_eq!(run(&after), Ok(expected), "x = {x}\n{before}\n{after}");
            }
        }
    }
}

fn depth(block: &Block) -> usize {
    block.iter().flat_map(Statement::blocks).map(|inner| depth(inner) + 1).max().unwrap_or(0)
}

/// A long chain of values and of early exits must not become deep recursion or deep nesting.
#[test]
fn a_long_kernel_stays_flat() {
    let mut k = Builder::new("long", 32);
    let (buffer, offset, exit) = (k.buffer("out", true), k.argument(), k.label());
    let variable = k.variable(Type::I64);
    let body = k.block(|k| {
        for _ in 0..30_000 {
            let old = k.get(variable);
            let square = k.binary(Binary::Mul, old, old);
            let new = k.binary(Binary::Add, square, offset);
            k.set(variable, new);
            let done = k.compare(Compare::Eq, new, square);
            k.break_if(done, exit);
        }
    });
    k.push(Statement::Block(exit, body));
    let result = k.get(variable);
    k.push(Statement::Store(Address::Buffer { buffer, offset, cell: Cell::I64 }, result));
    assert_eq!(depth(&optimized(k.finish()).body), 2);
}

#[test]
fn pruning_keeps_the_order_of_parameters() {
    let mut kernel = optimized(
        r#"kernel k team_size 32 arguments 4 {
          buffer b0 "unused" writable
          buffer b1 "out" writable
          buffer b2 "read in vain"
          buffer b3 "measured"
          v0: i64 = argument 0
          v1: i64 = argument 3
          v2: i64 = argument 1
          v3: i64 = add v1, v2
          v4: i32 = load i32 b2[v0]
          v5: i32 = misalignment b3
          store i32 b1[v3], v5
        }"#
        .parse()
        .unwrap(),
    );
    assert_eq!(
        prune_parameters(&mut kernel),
        KeptParameters { buffers: vec![1, 3], arguments: vec![1, 3] }
    );
    let expected = r#"kernel k team_size 32 arguments 2 {
      buffer b0 "out" writable
      buffer b1 "measured"
      v0: i64 = argument 1
      v1: i64 = argument 0
      v2: i64 = add v0, v1
      v3: i32 = misalignment b1
      store i32 b0[v2], v3
    }"#;
    assert_eq!(Ok(kernel), expected.parse());
}
