//! Kernels that are long or deep in one way each, and one that the compiler can't take.

use omp_ir::*;
use omp_vector::{Assumptions, Error, InstructionSet, Program, Request};

/// Compiles on a small stack. `fill` gets the team's number, and gives what the team stores.
fn compile(fill: impl FnOnce(&mut Builder, Value) -> Value) -> Result<Program, Error> {
    let mut out = Builder::new("large", 1);
    let (buffer, team) = (out.buffer("out", true), out.op(Op::Query(Query::Team)));
    let team = out.convert(Convert::ZeroExtend, team, Type::I64);
    let (value, offset) = (fill(&mut out, team), out.binary_with(Binary::Mul, team, 8));
    out.push(Statement::Store(Address::Buffer { buffer, offset, cell: Cell::I64 }, value));
    let kernel = &out.finish();
    let request = Request {
        kernel,
        assumptions: &Assumptions::none(kernel),
        faults: None,
        unshared: &[],
        instructions: InstructionSet::Avx2,
        has_gaps: false,
        wants_listing: false,
    };
    std::thread::scope(|scope| {
        let small = std::thread::Builder::new().stack_size(64 << 10);
        small.spawn_scoped(scope, || omp_vector::compile(&request)).unwrap().join().unwrap()
    })
}

#[test]
fn a_long_chain_needs_none_of_the_callers_stack() {
    let program = compile(|out, team| {
        let step = out.argument();
        let sum = (0..5000).fold(team, |sum, _| out.binary(Binary::Add, sum, step));
        out.binary_with(Binary::RemU, sum, 1000)
    });
    assert!(program.unwrap().group > 1);
}

#[test]
fn deep_branches_need_none_of_the_callers_stack() {
    let program = compile(|out, team| {
        let (result, square) = (out.variable(Type::I64), out.binary(Binary::Mul, team, team));
        let open = |level| {
            let (condition, next) =
                (out.compare_with(Compare::Ne, square, 3 * level + 5), out.i64(level));
            out.open();
            out.set(result, next);
            condition
        };
        for condition in Vec::from_iter((0..100).map(open)).into_iter().rev() {
            let then = out.close();
            out.push(Statement::If(condition, then, Block::new()));
        }
        out.get(result)
    });
    assert!(program.unwrap().group > 1);
}

#[test]
fn a_condition_that_shares_its_parts_is_not_followed_along_every_path() {
    let program = compile(|out, team| {
        let number = out.argument();
        let first = out.compare_with(Compare::Ne, number, 1);
        let flag = (0..100).fold(first, |flag, step| {
            let [a, b] = [2, 3].map(|it| out.compare_with(Compare::LtU, number, 4 * step + it));
            let [a, b] = [a, b].map(|it| out.binary(Binary::And, flag, it));
            out.binary(Binary::Or, a, b)
        });
        out.select(flag, team, number)
    });
    assert!(program.unwrap().group > 1);
}

#[test]
fn a_panic_in_the_compiler_is_an_error() {
    let program = compile(|out, _| {
        let lane = out.op(Op::Query(Query::Lane));
        out.convert(Convert::ZeroExtend, lane, Type::I64)
    });
    assert!(matches!(program, Err(Error::Internal(text)) if text.contains("subgroups")));
}
