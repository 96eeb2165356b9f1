//! Loops whose output needs no upload, and those whose output does.

use omp_plan::{Footprint, Step};

use crate::model::*;

fn footprint(shape: &[usize], uses: &[Use]) -> Footprint {
    Loop::new(shape, uses).ask(|table, numbers| omp_plan::footprint(table, numbers, 0))
}

fn overwrites(shape: &[usize], path: &[Step<'static>]) -> bool {
    footprint(shape, &[write(path)]).overwritten
}

#[test]
fn hulls() {
    let i = axis(0..5);
    let uses = [write(&[at(i + 10)]), sometimes(read(&[at(i - 1)]))];
    let expected = Footprint { touched: 0..12, written: 10..12, overwritten: false };
    assert_eq!(footprint(&[12], &uses), expected);
    assert_eq!(footprint(&[12], &[write(&[at(axis(0..0))])]), Footprint::default());
}

#[test]
fn dense_writes() {
    assert!(overwrites(&[20], &[at(axis(3..9))]));
    assert!(overwrites(&[63], &[at(axis(0..9) + inner(0, 7) * 9)]));
    assert!(overwrites(&[9, 7], &[at(axis(0..9)), at(axis(0..7))]));
    assert!(overwrites(&[100], &[chunk(axis(0..13) * 8, 8)]));
    let i = axis(0..13);
    assert!(overwrites(&[100], &[range(i * 8, (i * 8 + 8).min(100))]));
    let i = axis(0..13);
    assert!(overwrites(&[104], &[at(inner(i * 8, i * 8 + 8))]));
    let i = axis(0..9);
    assert!(footprint(&[18], &[write(&[at(i * 2)]), write(&[at(i * 2 + 1)])]).overwritten);
}

#[test]
fn writes_with_gaps() {
    assert!(!overwrites(&[20], &[at(axis(0..9) * 2)]));
    assert!(!overwrites(&[9, 8], &[at(axis(0..9)), at(axis(0..7))]));
    assert!(!overwrites(&[9, 8], &[at(axis(0..9)), Step::Unknown]));
    assert!(!overwrites(&[9], &[at(axis(0..9)), Step::Field("x")]));
    let i = axis(0..9);
    assert!(!overwrites(&[81], &[at(i * 9 + inner(i, 9))]));
    assert!(!footprint(&[9], &[sometimes(write(&[at(axis(0..9))]))]).overwritten);
}
