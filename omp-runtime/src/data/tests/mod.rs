//! The tests play the kernel themselves, on arrays of `u32` in the mock's memory.

mod loops;
mod mapped;
mod model;
mod nowait;
mod reach;
mod regions;
mod resident;
mod rules;
mod threads;

use super::*;
use crate::mock::{Machine, assert_mentions, assert_panics, warnings};
use MapType::{Alloc, From, Present, To, ToFrom};
use omp_backend::Pointer;
use omp_plan::Footprint;
use std::ops::Range;

fn reads(values: &[u32], touched: Range<usize>) -> LoopArray<'_> {
    let footprint = Footprint { touched, ..Footprint::default() };
    LoopArray { name: "input", host: HostArray::Shared(values.into()), footprint }
}

fn updates(values: &mut [u32], written: Range<usize>) -> LoopArray<'_> {
    let footprint = Footprint { touched: written.clone(), written, overwritten: false };
    LoopArray { name: "output", host: HostArray::Mutable(values.into()), footprint }
}

fn overwrites(values: &mut [u32], written: Range<usize>) -> LoopArray<'_> {
    let mut array = updates(values, written);
    array.footprint.overwritten = true;
    array
}

/// A region on the default device that maps one array.
fn region(name: &'static str, map_type: MapType, values: &[u32]) -> Region {
    let mut region = Region::new(None, true);
    region.enter(name, map_type, false, values.into());
    region
}

fn end(mut region: Region, map_type: MapType, values: &mut [u32]) {
    region.exit_mut("a", map_type, false, values.into());
    region.finish();
}

impl Machine {
    fn launch<const N: usize, R>(
        self,
        mut arrays: [LoopArray<'_>; N],
        kernel: impl FnOnce([Pointer; N]) -> R,
    ) -> R {
        let mapping = LoopMapping::new(self.open(), &mut arrays).unwrap();
        let result = kernel(mapping.pointers().collect::<Vec<_>>().try_into().unwrap());
        // SAFETY: any bytes of the mock's memory are valid `u32`s.
        unsafe { mapping.finish() }.unwrap();
        result
    }

    /// A loop that adds 1 to the elements that it writes.
    fn increment_array(self, array: LoopArray<'_>) {
        let written = array.footprint.written.clone();
        self.launch([array], |[a]| {
            written.for_each(|i| self.gpu.set(a, i, self.gpu.get(a, i) + 1))
        });
    }

    fn increment(self, values: &mut [u32]) {
        let all = 0..values.len();
        self.increment_array(updates(values, all));
    }

    /// What a loop sees in an array.
    fn read(self, values: &[u32]) -> Vec<u32> {
        let all = 0..values.len();
        self.launch([reads(values, all.clone())], |[a]| all.map(|i| self.gpu.get(a, i)).collect())
    }

    fn refusal(self, array: LoopArray<'_>) -> crate::error::Error {
        LoopMapping::new(self.open(), &mut [array]).err().unwrap()
    }
}
