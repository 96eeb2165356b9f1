//! Accesses whose checks must be dropped, and the array one element too short for that.

use omp_plan::{Checks, Operator, Step, bounds};

use crate::model::*;

#[track_caller]
fn needs_length(length: usize, step: impl Fn() -> Step<'static>) {
    assert_eq!(Loop::new(&[length], &[read(&[step()])]).ask(bounds), Checks::None);
    assert_eq!(Loop::new(&[length - 1], &[read(&[step()])]).ask(bounds), Checks::All);
}

#[test]
fn affine() {
    needs_length(10, || at(axis(0..10)));
    needs_length(63, || at(axis(0..9) * 7 + inner(0, 7)));
    needs_length(9, || at((axis(-4..5) + 4).cast_from(I32)));
    needs_length(10, || at(inner_loop(0.into(), 10.into(), false, Some(2.into())) + 1));
}

#[test]
fn dependent_inner_loops() {
    needs_length(9, || {
        let i = axis(0..9);
        at(i - inner_loop(0.into(), i, true, None))
    });
    needs_length(8, || {
        let i = axis(0..13);
        at(inner(i * 8, (i * 8 + 8).min(100)) - i * 8)
    });
}

#[test]
fn not_affine() {
    needs_length(7, || at(axis(0..70) % 7));
    needs_length(10, || at(axis(0..70) / 7));
    needs_length(18, || at(axis(0..70).apply(Operator::Shr, 2)));
    needs_length(70, || at((axis(0..70) + 1).min(69)));
    needs_length(69, || at(axis(0..70).apply(Operator::Max, 1) - 1));
}

#[test]
fn ranges() {
    needs_length(100, || {
        let i = axis(0..13);
        range(i * 8, (i * 8 + 8).min(100))
    });
    needs_length(97, || chunk(axis(0..13) * 8, 8));
    assert_eq!(Loop::new(&[99], &[read(&[range(axis(0..7), 5)])]).ask(bounds), Checks::All);
}

#[test]
fn conditions() {
    let i = axis(0..9);
    let uses = [sometimes(read(&[at(i - 1)])), read(&[at(i)]), read(&[Step::Unknown])];
    assert_eq!(Loop::new(&[9], &uses).ask(bounds), Checks::Conditional);
}

#[test]
fn only_arrays_are_proven() {
    assert_eq!(Loop::new(&[], &[read(&[at(axis(0..9))])]).ask(bounds), Checks::All);
}

#[test]
fn an_inclusive_end_that_wraps_is_checked() {
    for (last, checks) in [(2, omp_plan::Checks::None), (u64::MAX.into(), omp_plan::Checks::All)] {
        let (_, last) = (axis(0..3), parameter(last));
        assert_eq!(Loop::new(&[3], &[read(&[range(0, last + 1)])]).ask(omp_plan::bounds), checks);
    }
}
