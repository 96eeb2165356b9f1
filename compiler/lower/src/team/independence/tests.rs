//! Checks the test that two sweeps never meet against brute force.

use super::apart::{Distance, Motion, SIGNED, ScalarRange};
use crate::code::Code;
use crate::number::U32;
use omp_ir::{Address, Cell, Op, Statement, passes, visit};

/// A step, and how many of them can be taken down and up.
type Moves = [i64; 3];

/// The first two motions are the axes'.
fn is_proved_apart(offset: i64, size: i64, motions: &[Moves]) -> bool {
    let code = Code::new("test", 1);
    let number = |it: i64| code.constant(SIGNED, it.cast_unsigned());
    let motion =
        |it: &Moves| Motion::new(number(it[0]), [it[1], it[2]].map(number), code.bool(true));
    let distance = Distance {
        offset: number(offset),
        cells: ScalarRange { low: number(1 - size), high: number(size - 1) },
        motions: motions.iter().map(motion).collect(),
        axes: (0..2).map(|axis| (code.bool(motions[axis][1] == 0), Some(axis))).collect(),
    };
    let Ok(mut verdict) = distance.is_never_zero() else { panic!("the test is refused") };
    if offset == 0 && motions.iter().all(|it| it[1] == it[2]) {
        verdict = verdict | distance.is_never_zero_by_symmetry();
    }
    let (buffer, offset) = (code.buffer("verdict", true), code.usize(0).id);
    code.push(Statement::Store(
        Address::Buffer { buffer, offset, cell: Cell::I32 },
        verdict.cast(U32).id,
    ));
    let (mut kernel, mut ones, mut is_proved) = (code.finish(), Vec::new(), false);
    passes::optimize(&mut kernel);
    visit(&kernel.body, &mut |statement| match *statement {
        Statement::Let(value, Op::Constant(constant)) if constant.bits == 1 => ones.push(value),
        Statement::Store(_, value) => is_proved = ones.contains(&value),
        _ => {}
    });
    is_proved
}

fn can_meet(sum: i64, size: i64, motions: &[Moves], axes: usize, has_moved: bool) -> bool {
    let Some((&[step, down, up], rest)) = motions.split_first() else {
        return has_moved && sum.abs() < size;
    };
    (-down..=up).any(|steps| {
        can_meet(
            sum + step * steps,
            size,
            rest,
            axes.saturating_sub(1),
            has_moved || axes > 0 && steps != 0,
        )
    })
}

#[test]
fn sweeps_that_are_proved_apart_never_meet() {
    let (mut random, mut proofs, mut possible) = (fastrand::Rng::with_seed(5), 0, 0);
    for _ in 0..1500 {
        let motions = [true, true, false].map(|is_axis| {
            let (step, down) =
                (random.i64(-4..5) * [1, 4, 12][random.usize(..3)], random.i64(0..4));
            [step, down, if is_axis { down } else { random.i64(0..4) }]
        });
        let (offset, size) = (random.i64(-3..4) * [0, 1, 12][random.usize(..3)], random.i64(1..3));
        let (is_proved, meets) =
            (is_proved_apart(offset, size, &motions), can_meet(offset, size, &motions, 2, false));
        assert!(!(is_proved && meets), "{offset}, {size} and {motions:?} can meet");
        proofs += usize::from(is_proved);
        possible += usize::from(!meets);
    }
    assert!(2 * proofs > possible, "only {proofs} of {possible} were proved apart");
}
