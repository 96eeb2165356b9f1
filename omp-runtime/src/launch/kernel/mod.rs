//! A loop as IR, wherever it is to run.
//!
//! A [`LoopInstance`] is a loop with one set of types, and lowers to a kernel for each `variant`. A
//! device compiles that kernel, `check` interprets it, and the host asks it whether a split is
//! safe.

mod instance;
mod keep;
mod symbol;
mod variant;

pub(super) use instance::{LoopInstance, LoopInstances, Signature};
pub(super) use keep::{keep, keep_listed, write as keep_file};
pub(super) use variant::{usual_variant, variant};

use super::Launch;
use crate::data::LoopArray;
use crate::range_set::hull;
use omp_lower::{ArrayUse, AxisValues, Lowered};
use omp_plan::Footprint;

/// Shrinks the footprints of arrays that the lowered kernels never use, or never write.
pub(super) fn narrow_footprints(lowered: &Lowered, arrays: &mut [LoopArray<'_>]) {
    for (number, array) in arrays.iter_mut().enumerate() {
        match lowered.array_use(number) {
            ArrayUse::Unused => array.footprint = Footprint::default(),
            ArrayUse::Read => {
                let touched = hull(&array.footprint.touched, &array.footprint.written);
                array.footprint = Footprint { touched, ..Footprint::default() };
            }
            ArrayUse::Written => {}
        }
    }
}

/// A launch's axes as its kernel takes them.
pub(super) fn axes(launch: &Launch<'_>) -> Vec<AxisValues> {
    let axis = |axis: &omp_plan::Axis| AxisValues {
        start: axis.start as u64,
        step: axis.step as u64,
        count: axis.count,
    };
    launch.numbers.axes.iter().map(axis).collect()
}
