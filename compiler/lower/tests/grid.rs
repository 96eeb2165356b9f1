//! The code around a body, on shapes of device that the suite's drivers don't have.

use omp_front::{Callee, Description, Fact, Primitive, Type};
use omp_ir::{Capabilities, Grid, Memory, interpret};
use omp_lower::*;
use omp_syntax::{Expr, Function, Operation, Operator, Parameter, Pattern};

const I16: Primitive = Primitive::Int { bits: 16, signed: true };
const TEAMS: u32 = 2;

/// `|a, b| total += a / b`, built with overflow checks.
fn body() -> Description {
    let operation = |operator, left, right, assigns| {
        let (right, overload) = (Some(right), Some(0));
        Expr::Operation(
            Operation {
                operator,
                left,
                right,
                assigns,
                overload,
                primitive_operands: None,
                line: 7,
            }
            .into(),
        )
    };
    let quotient = operation(Operator::Div, Expr::Local(0), Expr::Local(1), false);
    let function = Function {
        is_generic: false,
        mutable: Vec::new(),
        copies_closures: false,
        parameters: [0, 1].map(|it| Parameter { pattern: Pattern::Bind(it), ty: None }).into(),
        result: None,
        body: operation(Operator::Add, Expr::Accumulator(0), quotient, true),
        line: 6,
    };
    Description {
        identity: None,
        file: file!(),
        module: module_path!(),
        syntax: function.encode().leak(),
        facts: vec![Fact::Callee(Callee::BuiltIn)],
        overflow_checks: true,
        prints: false,
        calls_math: false,
        raise: |line, message| panic!("{line}: {message}"),
    }
}

fn axis(start: i16, step: i16, count: u64) -> AxisValues {
    AxisValues { start: start as u64, step: step as u64, count }
}

/// The sum of the teams' totals, if they can be trusted. The device has no subgroups if
/// `subgroup_size` is `None`.
fn launch(
    axes: [AxisValues; 2],
    subgroup_size: Option<u32>,
    short: bool,
) -> Result<Option<i64>, KernelPanic> {
    let lowered = lower(&Request {
        name: "quotients",
        body,
        axes: &[AxisType { ty: I16, unit_step: false }; 2],
        captures: &[],
        reductions: &[Reduction {
            ty: Type::Primitive(I16),
            combiner: Combiner::Sum,
            scanned: false,
        }],
        user: None,
        teams: false,
        floats: FloatMode::Exact,
        variant: Variant {
            checks: Checks::All,
            short,
            small_axes: short,
            small_arrays: short,
            grid_size: GridSize::Chosen,
            thread_limit: MAX_THREADS,
        },
        assumptions: &Default::default(),
        capabilities: Capabilities { subgroups: subgroup_size.is_some(), ..Capabilities::FULL },
        library: |_, _, _| None,
    })
    .unwrap();
    let [stage] = &lowered.stages[..] else { panic!("a reduction has one kernel") };
    assert_eq!(stage.buffers, [BufferRole::Status, BufferRole::Partials, BufferRole::Alarm]);
    let partials = vec![0; 8 * lowered.partial_words() * TEAMS as usize];
    let mut buffers = [vec![0xff; lowered.status_bytes()], partials, vec![0xff; 8]];
    let grid = Grid { subgroup_size: subgroup_size.unwrap_or(1), ..Grid::new(TEAMS) };
    let mut memories = buffers.each_mut().map(|bytes| Memory { bytes, base: 0 });
    let numbers = Numbers { axes: &axes, words: &[], lengths: &[], originals: &[0], teams: TEAMS };
    interpret(&stage.kernel, &grid, &mut memories, &stage.arguments(&numbers)).unwrap();

    let [status, partials, alarm]: [Vec<_>; 3] =
        buffers.map(|bytes| bytes.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it)).collect());
    assert_eq!(alarm == [u64::MAX], status.iter().all(|&word| word == u64::MAX));
    match lowered.outcome(&status) {
        Outcome::Done if lowered.demands_order(&status, &partials) => Ok(None),
        Outcome::Done => {
            Ok(Some(partials.chunks(lowered.partial_words()).map(|it| it[0].cast_signed()).sum()))
        }
        Outcome::Failed(failure) => Err(failure),
        Outcome::Cut => panic!("the interpreter cuts no loop"),
    }
}

fn shapes() -> impl Iterator<Item = (Option<u32>, bool)> {
    [None, Some(1), Some(8), Some(128)].into_iter().zip([true, false].into_iter().cycle())
}

fn message(failure: KernelPanic) -> String {
    *std::panic::catch_unwind(|| failure.raise()).unwrap_err().downcast().unwrap()
}

#[test]
fn each_iteration_counts_once() {
    let expected: i64 = (0..45).flat_map(|a| (1..=31).map(move |b| (20 - 3 * a) / b)).sum();
    for (size, short) in shapes() {
        assert_eq!(
            launch([axis(20, -3, 45), axis(1, 1, 31)], size, short).unwrap(),
            Some(expected)
        );
    }
}

#[test]
fn the_lowest_fault_is_reported_after_the_barriers() {
    for (size, short) in shapes() {
        let failure = launch([axis(1, 1, 3), axis(-600, 1, 700)], size, short).unwrap_err();
        assert_eq!(failure.iteration(), 600);
        assert_eq!(message(failure), "7: attempt to divide by zero");
    }
}

#[test]
fn a_possible_overflow_between_threads_asks_for_a_run_in_order() {
    for (size, short) in shapes() {
        assert_eq!(launch([axis(200, 0, 256), axis(1, 1, 1)], size, short).unwrap(), None);
    }
}
