//! The back end, on a driver that works.

use crate::*;
use omp_backend::{DeviceKind, Error, Image, Vendor};
use omp_ir::{Binary, Compare, Statement, Type};
use std::thread;

/// Runs the calling test on a device of this compute capability.
fn on_device(capability: &str) {
    passes(child("", capability).env("OMP_STAND_IN_SM", capability));
}

#[test]
fn passes_the_conformance_suite_before_and_after_volta() {
    let Some(capability) = in_child() else {
        return ["60", "120"].into_iter().for_each(on_device);
    };
    let adapter = adapter().unwrap();
    let info = adapter.info();
    assert_eq!(info.arch, format!("sm_{capability}"));
    assert_eq!((info.vendor, info.kind), (Vendor::Nvidia, DeviceKind::Discrete));
    assert_eq!((info.memory, info.compute_units, info.max_teams), (2 << 30, 4, (1 << 31) - 1));
    omp_conformance::check(&*adapter);
}

#[test]
fn a_gpu_that_is_too_old_is_named() {
    if in_child().is_none() {
        return on_device("35");
    }
    let Err(Error::Unavailable(why)) = adapter() else { panic!("sm_35 was accepted") };
    assert_mentions(why, &["GPU 0", "sm_35", "sm_50"]);
}

#[test]
fn any_thread_may_use_and_drop_a_queue() {
    if in_child().is_none() {
        return on_device("75");
    }
    let queue = open();
    let program = load(&*queue, &sum_kernel()).unwrap();
    thread::scope(|scope| {
        for teams in 1..=4 {
            let queue = &*queue;
            scope.spawn(move || {
                for start in 0..20 {
                    assert_eq!(
                        run(queue, program, teams, &[start]),
                        Ok(vec![start + teams * 2016])
                    );
                }
            });
        }
    });
    thread::spawn(|| drop(queue)).join().unwrap();
}

#[test]
fn queues_give_back_their_pinned_memory() {
    if in_child().is_none() {
        return on_device("75");
    }
    let _keeps_the_context = open();
    // Each takes 4 MiB of the stand-in's 256.
    for _ in 0..70 {
        let queue = open();
        assert_eq!(run(&*queue, load(&*queue, &sum_kernel()).unwrap(), 1, &[1]), Ok(vec![2017]));
    }
}

#[test]
fn an_image_loads_only_on_its_own_architecture() {
    if in_child().is_none() {
        return on_device("75");
    }
    let (queue, kernel) = (open(), sum_kernel());
    for arch in ["sm_60", "sm_90", "gfx1011"] {
        let image = Image { arch: arch.into(), ..queue.compile(&kernel).unwrap() };
        // SAFETY: the code is this kernel's.
        let Err(Error::Unsupported(why)) = (unsafe { queue.load(&kernel, &image) }) else {
            panic!("{arch} was loaded")
        };
        assert_mentions(why, &[arch, "sm_75"]);
    }
    assert_eq!(run(&*queue, load(&*queue, &kernel).unwrap(), 1, &[0]), Ok(vec![2016]));
}

#[test]
fn a_kernel_may_have_no_parameters() {
    if in_child().is_none() {
        return on_device("75");
    }
    let queue = open();
    let program = load(&*queue, &Builder::new("empty", 32).finish()).unwrap();
    // SAFETY: the kernel does nothing.
    let launched =
        unsafe { queue.launch(Dispatch { program, teams: 1, buffers: &[], arguments: &[] }) };
    assert_eq!(launched.and_then(|()| queue.wait()), Ok(()));
}

#[test]
fn one_launch_runs_seventy_million_iterations() {
    const ITERATIONS: u32 = 70_000_001;
    const TEAMS: u32 = 16;
    if in_child().is_none() {
        return on_device("75");
    }
    let mut b = Builder::new("series", 256);
    let (buffer, done) = (b.buffer("total", true), b.label());
    let (index, total) = (b.variable(Type::I32), b.variable(Type::I32));
    let (team, thread) = (b.op(Op::Query(Query::Team)), b.op(Op::Query(Query::Thread)));
    let first = b.binary_with(Binary::Mul, team, 256);
    let first = b.binary(Binary::Add, first, thread);
    b.set(index, first);
    let body = b.block(|b| {
        let (i, before, end) = (b.get(index), b.get(total), b.i32(ITERATIONS));
        let finished = b.compare(Compare::LeU, end, i);
        b.break_if(finished, done);
        let after = b.binary(Binary::Add, before, i);
        b.set(total, after);
        let next = b.binary_with(Binary::Add, i, (TEAMS * 256).into());
        b.set(index, next);
    });
    b.push(Statement::Loop(done, body));
    let (offset, total) = (b.i64(0), b.get(total));
    b.op(Op::Atomic(Atomic::Add, Address::Buffer { buffer, offset, cell: Cell::I32 }, total));
    let queue = open();
    let sum = run(&*queue, load(&*queue, &b.finish()).unwrap(), TEAMS, &[0]);
    assert_eq!(sum, Ok(vec![ITERATIONS.wrapping_mul(ITERATIONS / 2)]));
}
