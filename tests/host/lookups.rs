//! Indices that come from floats, and masks that are flipped, give the closure's bits and panics.

use crate::alike::{digest, floats, is_alike, succeeds};
use omp::prelude::*;

#[target]
fn interpolate(out: &mut [f32], positions: &[f32], table: &[f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        let left = positions[i] as usize;
        let right = left.saturating_add(1).min(table.len() - 1);
        out[i] = table[left.min(right)] + table[right] + left as f32;
    }
}

#[test]
fn a_cast_to_an_index_saturates() {
    const ODD: [f32; 7] = [f32::NAN, -0.5, -3e9, 2147483520.0, 2147483648.0, 1e19, f32::INFINITY];
    succeeds(|len| {
        ODD.map(|odd| {
            let (mut out, mut positions) = (vec![0.0; len], floats(len));
            positions[len / 2] = odd;
            interpolate(&mut out, &positions, &floats(30));
            digest(out.into_iter().map(f32::to_bits))
        })
    });
}

#[target]
fn look_up(out: &mut [f32], positions: &[f32], table: &[f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = table[positions[i] as usize];
    }
}

#[test]
fn a_saturated_index_is_out_of_bounds() {
    let outcomes = is_alike(|len| {
        let mut positions = floats(len);
        positions[len / 2] = 1e30;
        look_up(&mut vec![0.0; len], &positions, &floats(40));
    });
    assert!(outcomes.is_none_or(|it| it.contains(&format!("the index is {}", usize::MAX))));
}

#[target]
fn crossings(out: &mut [u32], heights: &[f32], path: &[f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        let (mut is_odd, mut stays) = (false, true);
        for step in path.windows(2) {
            if (step[0] > heights[i]) != (step[1] > heights[i]) && step[0] + heights[i] > 0.0 {
                is_odd = !is_odd;
            }
            stays = if (step[0] < heights[i]) == is_odd { stays } else { !stays };
        }
        out[i] = u32::from(is_odd) + 2 * u32::from(stays);
    }
}

#[test]
fn a_flag_is_flipped_under_a_condition() {
    succeeds(|len| {
        let mut out = vec![0; len];
        crossings(&mut out, &floats(len), &floats(23));
        digest(out)
    });
}
