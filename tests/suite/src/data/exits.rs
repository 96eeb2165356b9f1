//! Every way out of a region makes its copies.

use super::{add, assert_copies, either, is_mapped};
use crate::case::{assert_panics, catch};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::fmt::Debug;

#[case]
fn return_moves_a_mapped_vector_out() -> impl Debug {
    #[derive(Debug)]
    #[allow(dead_code)]
    enum Outcome {
        Plain(Vec<u32>),
        Named { values: Vec<u32>, way: u32 },
        Nested(Option<(u32, Vec<u32>)>),
    }
    #[target]
    fn leave(way: u32) -> Outcome {
        let mut values = vec![1; 3];
        #[target_data(map(tofrom: values))]
        {
            add(&mut values, 1);
            match way {
                0 => return Outcome::Plain(values),
                1 => return Outcome::Named { values, way: way + 1 },
                2 => return Outcome::Nested(Some((way, values))),
                _ => add(&mut values, 1),
            }
        }
        Outcome::Plain(values)
    }
    [0, 1, 2, 3].map(leave)
}

#[case]
fn the_question_mark_leaves_two_regions() -> impl Debug {
    #[target]
    fn parse(a: &mut [u32], b: &mut [u32], text: &str) -> Result<u32, Box<dyn std::error::Error>> {
        #[target_data(map(tofrom: a))]
        {
            #[target_data(map(tofrom: b))]
            {
                add(a, 1);
                add(b, 2);
                add(b, text.parse()?);
                assert!(text.parse::<u8>()? > 0);
            }
            Ok(7)
        }
    }
    let halve = |values: &mut [u32], number: u32| {
        #[target_data(map(tofrom: values))]
        {
            add(values, 1);
            number.checked_sub(1)?.checked_div(2)
        }
    };
    let (mut a, mut b) = ([0; 2], [0; 2]);
    let parsed = ["x", "300", "5"].map(|text| (parse(&mut a, &mut b, text).is_ok(), a, b));
    (parsed, [0, 9].map(|number| (halve(&mut a, number), a)))
}

#[case]
fn break_and_continue_with_and_without_labels() -> impl Debug {
    let (mut values, mut seen) = (vec![0; 2], Vec::new());
    'rounds: for round in 0..4 {
        for step in 0..4 {
            seen.push(values[0]);
            #[target_data(map(tofrom: values))]
            {
                add(&mut values, 1);
                for inner in 0.. {
                    if inner == step {
                        break;
                    }
                    add(&mut values, 100);
                }
                match (round, step) {
                    (0, 1) => continue,
                    (0, 2) => break,
                    (1, 1) => continue 'rounds,
                    (2, 2) => break 'rounds,
                    _ => add(&mut values, 10),
                }
            }
        }
    }
    let carried = loop {
        #[target_data(map(tofrom: values))]
        {
            add(&mut values, 1);
            if seen.pop().is_some_and(|last| last % 2 == 0) {
                break seen.len();
            }
        }
    };
    let moved = 'block: {
        #[target_data(map(tofrom: values))]
        {
            add(&mut values, 1);
            break 'block values;
        }
    };
    (seen, carried, moved)
}

#[scenario]
fn an_exit_in_a_macro_never_loses_results_silently() {
    macro_rules! leave {
        () => {
            if std::hint::black_box(true) {
                return;
            }
        };
    }
    let mut values = vec![0; 4];
    let mut run = |writes: bool| {
        #[target_data(map(tofrom: values))]
        {
            if writes {
                add(&mut values, 1);
            }
            leave!();
        }
    };
    run(false);
    if omp::default_device().is_host() {
        run(true);
    } else {
        assert_panics(&["`values`", "inside a macro"], || run(true));
    }
    assert!(!is_mapped(&values));
    assert_eq!(values, either([0; 4], [1; 4]));
}

#[scenario]
fn a_panic_releases_the_region() {
    let (mut values, device) = (vec![0; 4], omp::default_device());
    let panic = catch(|| {
        #[target_data(map(tofrom: values))]
        {
            add(&mut values, 1);
            #[target_data(device(omp::Device::host()))]
            {
                assert!(values.is_empty(), "the user's own");
            }
        }
    });
    assert_eq!(panic.unwrap_err().message, "the user's own");
    assert_eq!(omp::default_device(), device);
    values.fill(5);
    assert_copies(16, 16, || add(&mut values, 1));
    assert_eq!(values, [6; 4]);
}
