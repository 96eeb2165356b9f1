//! A memo gives what a fresh check would, whichever number has changed.

use omp_plan::{Memo, Numbers, verdict};

use crate::random::random_loop;

#[test]
fn a_remembered_verdict_is_the_fresh_one() {
    let mut random = fastrand::Rng::with_seed(1);
    for seed in 0..2000 {
        random_loop(seed).ask(|table, first| {
            let (mut axes, mut parameters) = (first.axes.to_vec(), first.parameters.to_vec());
            let (mut shape, memo) = (first.shapes[0].to_vec(), Memo::new());
            for _ in 0..8 {
                let (axis, parameter) = (random.usize(..axes.len()), random.usize(..4));
                match (random.u8(..5), parameters.get_mut(parameter)) {
                    (0, _) => axes[axis].count = axes[axis].count.saturating_sub(1),
                    (1, _) => shape[0] = random.usize(..=2 * shape[0]),
                    (2, Some(parameter)) => *parameter = parameter.map(|value| value ^ 1),
                    _ => {}
                }
                let numbers =
                    Numbers { axes: &axes, parameters: &parameters, shapes: &[&shape], ..*first };
                assert_eq!(memo.verdict(table, &numbers, false), verdict(table, &numbers));
            }
        });
    }
}
