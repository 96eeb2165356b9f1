//! Shapes that must run in parallel, and their near misses.

use omp_plan::{AccessKind, Conflict, Numbers, Step, Table};

use crate::model::*;

fn conflict(shape: &[usize], uses: &[Use]) -> Option<Conflict> {
    Loop::new(shape, uses).ask(omp_plan::races)
}

#[track_caller]
fn independent(shape: &[usize], uses: &[Use]) {
    assert_eq!(conflict(shape, uses), None);
}

#[track_caller]
fn racy(shape: &[usize], uses: &[Use]) {
    assert!(conflict(shape, uses).is_some());
}

/// A row's variable, as a second axis or as an inner loop.
const COLUMNS: [fn(i128, i128) -> Expr; 2] = [|low, high| axis(low..high), |a, b| inner(a, b)];

#[test]
fn elements() {
    let i = axis(0..1 << 40);
    independent(&[1 << 41], &[write(&[at(i * 2)]), write(&[at(i * 2 + 1)]), read(&[at(i * 2)])]);
    let i = stepped_axis(99, -3, 33);
    independent(&[100], &[write(&[at(i)]), read(&[at(i - 1)]), read(&[at(i - 2)])]);
    let i = axis(1..100);
    independent(&[100], &[write(&[at(i)]), read(&[at(0)])]);
    let i = axis(1..100);
    let uses = [read(&[at(i)]), read(&[at(i - 1)]), write(&[at(i)])];
    assert_eq!(conflict(&[100], &uses), Some(Conflict { write: 2, other: 1 }));
}

#[test]
fn halves() {
    for (count, is_racy) in [(50, false), (52, true)] {
        let (i, n) = (axis(0..count), parameter(101));
        let mirrored = [write(&[at(i)]), write(&[at(n - 1 - i)])];
        assert_eq!(conflict(&[101], &mirrored).is_some(), is_racy);
        let (i, half) = (axis(0..count), parameter(50));
        assert_eq!(conflict(&[200], &[write(&[at(i)]), read(&[at(i + half)])]).is_some(), is_racy);
    }
}

#[test]
fn rows_and_transposes() {
    for column in COLUMNS {
        for (width, is_racy) in [(7, false), (8, true)] {
            let (i, j) = (axis(0..9), column(0, width));
            assert_eq!(conflict(&[99], &[write(&[at(i * 7 + j)])]).is_some(), is_racy);
        }
        let (i, j) = (axis(0..9), column(0, 7));
        independent(&[63], &[write(&[at(j * 9 + i)]), read(&[at(i + j * 9)])]);
        let (i, j) = (axis(0..9), column(0, 7));
        independent(&[7, 9], &[write(&[at(j), at(i)]), read(&[at(j), at(i)])]);
        let (i, j) = (axis(0..9), column(0, 9));
        racy(&[9, 9], &[write(&[at(j), at(i)]), read(&[at(i), at(j)])]);
    }
}

#[test]
fn triangles() {
    let i = axis(0..9);
    let (below, above) = (inner(0, i), inner(i, 9));
    independent(&[81], &[write(&[at(i * 9 + above)]), write(&[at(i * 9 + below)])]);
    let (i, j) = (axis(0..9), inner(0, 9));
    independent(&[81], &[write(&[at(i * 9 + i)]), read(&[at(i * 9 + j)])]);
}

#[test]
fn blocks() {
    let blocks: [fn(Expr, Expr, Expr) -> Step<'static>; 7] = [
        |i, w, _| at(inner(i * w, (i + 1) * w)),
        |i, w, n| at(inner(i * w, ((i + 1) * w).min(n))),
        |i, w, n| at(inner((i * w).min(n), ((i + 1) * w).min(n))),
        |i, w, _| at(inner_loop(i * w, (i + 1) * w, false, Some(3.into()))),
        |i, w, _| range(i * w, (i + 1) * w),
        |i, w, n| range(i * w, n.min(i * w + w)),
        |i, w, _| chunk(i * w, w),
    ];
    for block in blocks {
        let (i, w, n) = (axis(0..13), parameter(8), parameter(100));
        independent(&[104], &[write(&[block(i, w, n)]), read(&[block(i, w, n)])]);
        let (i, w, n) = (axis(0..13), parameter(8), parameter(100));
        racy(&[104], &[write(&[block(i, w, n)]), read(&[at(i * w + w)])]);
    }
}

#[test]
fn tiles_that_overhang() {
    let (n, tiles) = (parameter(100), [axis(0..7), axis(0..7)]);
    let [i, j] = tiles.map(|tile| inner(tile * 16, (tile * 16 + 16).min(n)));
    independent(&[10_000], &[write(&[at(j * n + i)])]);
}

#[test]
fn red_black_sweeps() {
    for (n, colour, step) in [(10, 0, 2), (10, 1, 2), (11, 0, 2), (11, 1, 2), (11, 1, 1)] {
        let i = axis(1..n - 1);
        let first = (i + parameter(colour)) % 2 + 1;
        let j = inner_loop(first, (n - 1).into(), false, Some(step.into()));
        let here = i * n + j;
        let around = [here - 1, here + 1, here - n, here + n].map(|index| read(&[at(index)]));
        let uses = [&around[..], &[write(&[at(here)])]].concat();
        assert_eq!(conflict(&[121], &uses).is_some(), step == 1);
    }
}

#[test]
fn lu_update() {
    for (column, k) in COLUMNS.into_iter().flat_map(|column| (0..10).map(move |k| (column, k))) {
        let (i, j, n, k) = (axis(k + 1..10), column(k + 1, 10), parameter(10), parameter(k));
        let pivots = [i * n + k, k * n + j, k * n + k].map(|index| read(&[at(index)]));
        independent(&[100], &[&pivots[..], &[write(&[at(i * n + j)])]].concat());
    }
}

#[test]
fn fields() {
    let [acc, pos] = ["acc", "pos"].map(Step::Field);
    let (i, j) = (axis(0..9), inner(0, 9));
    independent(&[9], &[write(&[at(i), acc]), read(&[at(j), pos]), read(&[Step::Unknown, pos])]);
    for path in [&[Step::Unknown, acc][..], &[Step::Unknown], &[]] {
        racy(&[9], &[write(&[at(axis(0..9)), acc]), read(path)]);
    }
}

#[test]
fn only_arrays_are_trusted() {
    racy(&[], &[write(&[at(axis(0..9))])]);
    racy(&[9], &[write(&[at(axis(0..9)), at(axis(0..9))])]);
    racy(&[9], &[write(&[at(axis(0..9) + parameter(None))])]);
}

#[test]
fn wrapping() {
    racy(&[999], &[write(&[at((axis(0..3) * 128).cast_from(U8))])]);
    racy(&[999], &[write(&[at(axis(0..257).cast_from(USIZE).cast_from(U8))])]);
    racy(&[999], &[write(&[at(axis(0..3) * (1 << 63))])]);
    independent(&[999], &[write(&[at(axis(0..256).cast_from(USIZE).cast_from(U8))])]);
    independent(&[999], &[sometimes(write(&[at(axis(0..9) - 1)]))]);
    for source in [U32, I32] {
        independent(&[999], &[sometimes(write(&[at((axis(0..9) - 1).cast_from(source))]))]);
    }
}

#[test]
fn accesses_that_touch_nothing() {
    independent(&[5], &[write(&[at(axis(0..9) + 2)]), write(&[at(5)])]);
    let (i, w) = (axis(0..9), parameter(0));
    independent(&[5], &[write(&[at(i * w + inner(0, w))])]);
}

#[test]
fn nothing_is_written_after_a_division_by_zero() {
    independent(&[9], &[write(&[at(axis(0..9) + parameter(4) / parameter(0))])]);
}

#[test]
fn large_tables() {
    let i = axis(0..1000);
    let uses: Vec<_> = (0..200).map(|lane| write(&[at(i * 200 + lane)])).collect();
    independent(&[200_000], &uses);
    let doubled = (0..5000).fold(axis(0..2), |sum, _| sum + sum);
    racy(&[9], &[write(&[at(doubled)])]);
}

#[test]
fn opaque_fields_and_atomics_conflict() {
    let fields = || {
        let i = axis(1..9);
        vec![write(&[at(i), Step::Field("x")]), read(&[at(i - 1), Step::Field("y")])]
    };
    let atomic = || vec![Use { kind: AccessKind::Atomic, ..write(&[at(axis(0..9) % 2)]) }];
    for uses in [fields as fn() -> _, atomic] {
        Loop::new(&[9], &uses()).ask(|table, numbers| {
            assert_eq!(omp_plan::races(table, numbers), None);
            assert!(omp_plan::races(table, &Numbers { opaque: &[true], ..*numbers }).is_some());
        });
    }
}

/// Pair by pair, each of these would take minutes.
#[test]
fn thousands_of_accesses() {
    const COUNT: i128 = 5000;
    let layouts: [fn(Expr, i128) -> Expr; 2] = [|i, k| i * COUNT + k, |i, k| i + k * 100];
    for layout in layouts {
        for (trips, last) in [(100, COUNT - 1), (101, COUNT)] {
            let i = axis(0..trips);
            let uses: Vec<_> = (0..=last).map(|k| write(&[at(layout(i, k))])).collect();
            assert_eq!(conflict(&[1 << 20], &uses).is_some(), last == COUNT);
        }
    }
}

#[test]
fn many_accesses_conflict_only_if_a_pair_does() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut found = 0;
    for _ in 0..300 {
        let (i, j) = (axis(0..random.i128(2..6)), inner(0, random.i128(1..3)));
        let (stride, rows) = (random.i128(20..60), random.bool());
        let uses: Vec<_> = (0..random.usize(17..30))
            .map(|_| {
                let column = j * random.i128(0..3) + random.i128(0..36);
                let row = i + i128::from(random.u8(..60) == 0);
                let path =
                    if rows { vec![at(row), at(column)] } else { vec![at(row * stride + column)] };
                if random.bool() { write(&path) } else { read(&path) }
            })
            .collect();
        Loop::new(if rows { &[9, 40] } else { &[400] }, &uses).ask(|table, numbers| {
            let pairs =
                table.accesses.iter().flat_map(|a| table.accesses.iter().map(move |b| [*a, *b]));
            let conflicts =
                |pair: [_; 2]| omp_plan::races(&Table { accesses: &pair, ..*table }, numbers);
            let expected = pairs.filter_map(conflicts).next().is_some();
            assert_eq!(omp_plan::races(table, numbers).is_some(), expected);
            found += u32::from(expected);
        });
    }
    assert!((50..250).contains(&found), "{found} of the loops have a conflict");
}
