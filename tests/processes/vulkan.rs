//! The limits of Vulkan drivers never give a wrong answer.

use super::*;

const STEPS: u32 = 200_000;

/// Returns the sum of the results.
#[target]
fn stir(values: &mut [u32], steps: u32) -> u64 {
    let mut sum = 0;
    #[parallel_for(reduction(+: sum))]
    for i in 0..values.len() {
        // Only some threads run long, so the others finish and write.
        for step in 0..if i % 3 == 1 { steps } else { 9 } {
            values[i] = values[i].wrapping_mul(31) ^ step;
        }
        sum += u64::from(values[i]);
    }
    sum
}

/// Older versions of lavapipe end a long loop early, and newer ones run all of it.
#[test]
fn a_loop_that_the_driver_cuts_is_run_again_on_the_host() {
    if tools::in_child().is_none() {
        let Some(printed) = on_vulkan(&mut tools::rerun("")).map(tools::passes) else { return };
        let was_cut = usize::from(!printed.contains("0 loops fell back"));
        return assert_eq!(printed.matches("ends a thread's loops").count(), was_cut, "{printed}");
    }
    let (mut expected, mut absent, mut present) = (vec![1; 9], vec![1; 9], Mapped::to(vec![1; 9]));
    for steps in [5, STEPS, 5] {
        let sum = omp::Device::host().install(|| stir(&mut expected, steps));
        assert_eq!([stir(&mut absent, steps), stir(present.device_mut(), steps)], [sum; 2]);
    }
    assert!(absent == expected && present.into_vec() == expected);
    let [on_device, on_host] = launches();
    assert!([[6, 3], [4, 5]].contains(&[on_device, on_host]));
    println!("{} loops fell back", on_host - 3);
}

#[test]
#[target]
fn a_loop_may_be_longer_than_one_dimension_of_a_dispatch() {
    if tools::in_child().is_none() {
        return on_vulkan(&mut tools::rerun("")).map(mandatory).map_or((), assert_silent);
    }
    let mut bytes = vec![255u8; 70_000_001];
    #[parallel_for]
    for i in 0..bytes.len() {
        bytes[i] = (i % 251) as u8;
    }
    let period: Vec<u8> = (0..251).collect();
    assert!(bytes.chunks(251).all(|chunk| period.starts_with(chunk)));
    assert_eq!(launches(), [1, 0]);
}

#[target]
fn look_up(out: &mut [u32], table: &[u32], from: usize, step: usize) {
    #[parallel_for]
    for i in 0..out.len() {
        let [mut below_constant, mut below_length] = [from + i; 2];
        while below_constant >= 1000 {
            below_constant -= step;
        }
        while below_length >= table.len() {
            below_length -= step;
        }
        out[i] = table[below_constant] + table[below_length];
    }
}

#[test]
fn an_index_from_a_loop_that_was_cut_is_still_checked() {
    if tools::in_child().is_none() {
        return on_vulkan(&mut tools::rerun("")).map(tools::passes).map_or((), drop);
    }
    let (table, mut out) = (Vec::from_iter(0..1 << 20), [0; 4]);
    look_up(&mut out, &table, 1 << 38, 1 << 20);
    assert_eq!(out, [0, 2, 4, 6]);
}

#[test]
#[target]
fn large_locals_do_not_use_up_a_loop_budget() {
    if tools::in_child().is_none() {
        return on_vulkan(&mut tools::rerun("")).map(mandatory).map_or((), assert_silent);
    }
    let mut out = vec![0; 13_000];
    #[parallel_for]
    for i in 0..out.len() {
        let mut local = [1u32; 16_384];
        local[i] += i as u32;
        out[i] = local[i] + local[i + 1];
    }
    assert!(out.into_iter().eq(2..13_002));
}
