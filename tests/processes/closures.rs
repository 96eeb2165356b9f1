//! Closures that kernels can't see.

use super::*;
use std::cell::Cell;

#[target]
fn apply(values: &mut [u32], f: impl Fn(u32) -> u32) {
    #[parallel_for]
    for value in values.iter_mut() {
        *value = f(*value);
    }
}

#[test]
#[target]
fn an_unmarked_closure_runs_on_the_host_and_in_order_unless_it_is_sync() {
    if tools::in_child().is_none() {
        for command in &mut on_stand_ins("") {
            assert_warns_once(command, &["`#[declare_target] move |x| ..`", "using the host"]);
        }
        return;
    }
    let (mut values, calls) = (vec![0; 1 << 18], Cell::new(0));
    let next = |_| calls.replace(calls.get() + 1);
    apply(&mut values, next);
    apply(
        &mut values,
        #[declare_target]
        |x| x + 1,
    );
    assert!(values.iter().copied().eq(1..=1 << 18));
    assert_eq!(launches(), [1, 1]);
}

#[test]
#[target]
fn a_function_pointer_is_not_taken_for_the_closure_that_it_was_made_from() {
    if tools::in_child().is_none() {
        for command in &mut on_stand_ins("") {
            assert_warns_once(command, &["kernels can't see"]);
        }
        return;
    }
    let double: fn(u32) -> u32 = #[declare_target]
    |x| x * 2;
    let mut values = [9, 16];
    apply(&mut values, u32::isqrt as fn(u32) -> u32);
    apply(&mut values, double);
    assert_eq!((values, launches()), ([6, 8], [0, 2]));
}
