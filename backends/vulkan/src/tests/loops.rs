//! `detect_cut_loops` against the driver's own optimizer.

use super::*;
use omp_ir::{Binary, Compare, Label, Statement, Variable, passes};

const THREADS: u64 = 32;

/// Runs `body` `trips` times, in a loop that only `Break`s of `exit` leave, if there is one.
fn repeat(b: &mut Builder, trips: Value, exit: Option<Label>, body: impl FnOnce(&mut Builder)) {
    let (counter, label, zero) = (b.variable(Type::I64), b.label(), b.i64(0));
    b.set(counter, zero);
    let block = b.block(|b| {
        let count = b.get(counter);
        let done = b.compare(Compare::LeU, trips, count);
        b.break_if(done, exit.unwrap_or(label));
        let next = b.binary_with(Binary::Add, count, 1);
        b.set(counter, next);
        body(b);
    });
    b.push(Statement::Loop(label, block));
}

fn count(b: &mut Builder, total: Variable) {
    let so_far = b.get(total);
    let next = b.binary_with(Binary::Add, so_far, 1);
    b.set(total, next);
}

/// `shape` writes loops of `n` iterations that count in a variable, and `expected` gives a thread's
/// count. Either all counts are right or the cut is reported, and a driver without a budget or a
/// run well under it reports none.
fn check(shape: impl Fn(&mut Builder, Value, Variable), expected: impl Fn(u64, u64) -> u64) {
    on_devices(|adapter| {
        let mut b = Builder::new("loops", THREADS as u32);
        let (out, n, total) = (b.buffer("out", true), b.argument(), b.variable(Type::I64));
        shape(&mut b, n, total);
        let (index, total) = (thread(&mut b), b.get(total));
        let address = word(&mut b, out, index, Cell::I64);
        b.push(Statement::Store(address, total));
        let mut kernel = b.finish();
        passes::detect_cut_loops(&mut kernel, out, 8 * THREADS);

        let rig = Rig::new(adapter);
        let program = rig.load(&kernel);
        let budget = adapter.info.capabilities.loop_budget;
        for n in [0, 1, 5_000, 20_000].into_iter().chain(65_526..65_540).chain([200_000]) {
            let mut counts = rig.run(program, THREADS as usize + 1, &[n]);
            let reported = counts.pop().unwrap();
            let right = (0..THREADS).map(|thread| expected(n, thread)).eq(counts);
            println!("n = {n}: right: {right}, reported: {reported}");
            assert!(reported == 1 || (right && reported == 0), "an unreported cut at {n}");
            let over_budget = budget.is_some_and(|budget| 10 * n > budget.into());
            assert!(reported == 0 || over_budget, "a false alarm at {n}");
        }
    });
}

#[test]
fn one_loop() {
    check(|b, n, total| repeat(b, n, None, |b| count(b, total)), |n, _| n);
}

#[test]
fn loops_in_turn_share_the_budget() {
    let shape = |b: &mut Builder, n, total| {
        (0..4).for_each(|_| repeat(b, n, None, |b| count(b, total)));
    };
    check(shape, |n, _| 4 * n);
}

#[test]
fn nested_loops() {
    let shape = |b: &mut Builder, n, total| {
        let (outer, inner) = (b.binary_with(Binary::ShrU, n, 8), b.i64(256));
        repeat(b, outer, None, |b| repeat(b, inner, None, |b| count(b, total)));
    };
    check(shape, |n, _| n / 256 * 256);
}

#[test]
fn loops_left_by_a_break_over_several_levels() {
    let shape = |b: &mut Builder, n, total| {
        let (exit, forever) = (b.label(), b.i64(u64::MAX));
        let body = b.block(|b| {
            repeat(b, forever, None, |b| repeat(b, n, Some(exit), |b| count(b, total)));
        });
        b.push(Statement::Block(exit, body));
    };
    check(shape, |n, _| n);
}

#[test]
fn one_lane_loops_alone() {
    let shape = |b: &mut Builder, n, total| {
        let thread = thread(b);
        let chosen = b.compare_with(Compare::Eq, thread, 13);
        b.when(chosen, |b| repeat(b, n, None, |b| count(b, total)));
    };
    check(shape, |n, thread| if thread == 13 { n } else { 0 });
}

#[test]
fn lanes_that_each_keep_within_the_budget_spend_it_together() {
    let shape = |b: &mut Builder, n, total| {
        let thread = thread(b);
        let turn = b.binary_with(Binary::And, thread, 3);
        for lane in 0..4 {
            let chosen = b.compare_with(Compare::Eq, turn, lane);
            b.when(chosen, |b| repeat(b, n, None, |b| count(b, total)));
        }
    };
    check(shape, |n, _| n);
}

#[test]
fn a_loop_without_effects_before_one_with_them() {
    let shape = |b: &mut Builder, n, total| {
        repeat(b, n, None, |_| {});
        let few = b.binary_with(Binary::And, n, 7);
        repeat(b, few, None, |b| count(b, total));
    };
    check(shape, |n, _| n % 8);
}

#[test]
fn a_loop_with_barriers() {
    let shape = |b: &mut Builder, n, total| {
        repeat(b, n, None, |b| {
            count(b, total);
            b.push(Statement::Barrier);
        });
    };
    check(shape, |n, _| n);
}
