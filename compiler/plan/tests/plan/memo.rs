//! A memo gives what a fresh check would, whichever number has changed.

use omp_plan::{Checks, FootprintMemo, Memo, Numbers, Verdict, bounds, footprint, races};

use crate::model::{Loop, U8, at, axis, write};
use crate::random::random_loop;

#[test]
fn what_is_remembered_is_the_fresh_answer() {
    let (mut random, mut recalled) = (fastrand::Rng::with_seed(1), 0);
    for seed in 0..2000 {
        random_loop(seed).ask(|table, first| {
            let (mut axes, mut parameters) = (first.axes.to_vec(), first.parameters.to_vec());
            let (mut shape, mut sources) = (first.shapes[0].to_vec(), first.cast_sources.to_vec());
            let (memo, mut footprints) = (Memo::new(), FootprintMemo::new());
            for _ in 0..12 {
                let (axis, at) = (&mut axes[random.usize(..table.axes)], random.usize(..4));
                match random.u8(..8) {
                    0 => axis.count = axis.count.saturating_sub(1),
                    1 => axis.start ^= 1,
                    2 => axis.step = -axis.step,
                    3 => shape[0] = random.usize(..=2 * shape[0]),
                    4 if let Some(Some(value)) = parameters.get_mut(at) => *value ^= 1,
                    5 if let Some(source) = sources.get_mut(at) => *source = source.xor(Some(U8)),
                    _ => {}
                }
                let (axes, parameters, cast_sources) = (&*axes, &*parameters, &*sources);
                let numbers = Numbers {
                    axes,
                    parameters,
                    cast_sources,
                    shapes: &[&shape],
                    opaque: &[random.u8(..9) == 0],
                };
                recalled += u32::from(memo.recall(&numbers).is_some());
                let (conflict, checks) = (races(table, &numbers), bounds(table, &numbers));
                assert_eq!(
                    memo.verdict(table, &numbers, table.accesses.len()),
                    Verdict { conflict, checks }
                );
                let fresh = footprint(table, &numbers, 0);
                assert_eq!(*footprints.footprints(table, &numbers), [fresh]);
            }
        });
    }
    assert!(recalled > 1000, "only {recalled} verdicts were remembered");
}

#[test]
fn lengths_that_alternate_are_both_remembered() {
    let i = axis(0..9);
    Loop::new(&[9], &[write(&[at(i)])]).ask(|table, numbers| {
        let memo = Memo::new();
        let launches = [numbers, &Numbers { shapes: &[&[8]], ..*numbers }];
        let checks =
            launches.map(|numbers| Some(memo.verdict(table, numbers, table.accesses.len()).checks));
        assert_eq!(checks, [Some(Checks::None), Some(Checks::All)]);
        assert_eq!(launches.map(|numbers| memo.recall(numbers)), checks);
    });
}
