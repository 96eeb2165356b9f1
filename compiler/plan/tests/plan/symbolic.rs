//! The verdicts that become compile errors.

use omp_plan::{Step, Table, affine_nodes, certain_conflict};

use crate::model::*;

/// With every axis counting by one.
fn conflicts(uses: &[Use]) -> bool {
    let conflict = |table: &Table<'_>| certain_conflict(table, &vec![false; table.axes]);
    Loop::new(&[], uses).ask(|table, _| conflict(table).is_some())
}

fn is_certain(indices: impl Fn(Expr) -> [Expr; 2]) -> bool {
    let [written, other] = indices(axis(0..0));
    conflicts(&[write(&[at(written)]), read(&[at(other)])])
}

#[test]
fn affine_expressions() {
    let (i, j, n) = (axis(0..0), inner(0, 0), parameter(None));
    let affine = [i, (i * n + j) * 3, (i + n / 2).cast_from(None) * (n % 4), n.min(3)];
    let others = [i * j, i / 2, i % n, n / i, i.min(n), (i * i).cast_from(None) + 1];
    Loop::new(&[], &[]).ask(|table, _| {
        assert!(affine.iter().all(|index| affine_nodes(table)[usize::from(index.0)]));
        assert!(!others.iter().any(|index| affine_nodes(table)[usize::from(index.0)]));
    });
}

#[test]
fn plain_conflicts() {
    assert!(is_certain(|i| [i, i - 1]));
    assert!(is_certain(|i| [i * 2, i * 2 + 2]));
    assert!(is_certain(|_| [0.into(); 2]));
    assert!(is_certain(|_| [inner(0, parameter(None)); 2]));
    assert!(is_certain(|_| [axis(0..0); 2]));
    assert!(is_certain(|i| [i + axis(0..0); 2]));
    assert!(is_certain(|i| {
        let (n, j) = (parameter(None), axis(0..0));
        [i * n + j, (i - 1) * n + j]
    }));
}

#[test]
fn what_is_left_to_the_launch() {
    assert!(!is_certain(|i| [i, 0.into()]));
    assert!(!is_certain(|i| [i, i + 512]));
    assert!(!is_certain(|i| [i, i + parameter(None)]));
    assert!(!is_certain(|i| [i * 2, i * 2 + 1]));
    assert!(!is_certain(|i| [i * parameter(None) + axis(0..0); 2]));
    assert!(!is_certain(|i| [inner(i * 4, i * 4 + 4); 2]));
    let i = axis(0..0);
    let uses = [write(&[at(i), Step::Field("a")]), read(&[at(i - 1), Step::Field("b")]), read(&[])];
    assert!(!conflicts(&uses));
}

#[test]
fn a_stepped_axis_skips_its_neighbours() {
    let i = axis(0..0);
    let sweep = Loop::new(&[], &[write(&[at(i)]), read(&[at(i - 1)])]);
    assert_eq!(sweep.ask(|table, _| certain_conflict(table, &[true])), None);
}
