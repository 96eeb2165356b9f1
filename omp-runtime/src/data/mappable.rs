//! The arrays that a name in a `map` clause stands for.

use super::{HostSlice, MapType, Region};
use crate::view::atomic::Primitive;
use omp_front::{Capture, DeviceCopy, Visitor};

/// Finds the slice behind a name whose map type may write it.
#[doc(hidden)]
pub trait Mappable {
    /// The name is what rustc shows when the name is not an array.
    #[track_caller]
    fn mutable_array_in_a_map_clause(
        &mut self,
        region: &mut Region,
        name: &'static str,
        map_type: MapType,
        always: bool,
    );
}

impl<T: DeviceCopy> Mappable for [T] {
    fn mutable_array_in_a_map_clause(
        &mut self,
        region: &mut Region,
        name: &'static str,
        map_type: MapType,
        always: bool,
    ) {
        region.exit_mut(name, map_type, always, self.into());
    }
}

/// OpenMP programs list their scalars too. Those are passed at each launch, so there is nothing to do.
impl<T: Primitive> Mappable for T {
    fn mutable_array_in_a_map_clause(
        &mut self,
        _: &mut Region,
        _: &'static str,
        _: MapType,
        _: bool,
    ) {
    }
}

#[cfg(feature = "ndarray")]
impl<T: DeviceCopy, D: ndarray::Dimension> Mappable for ndarray::ArrayRef<T, D> {
    fn mutable_array_in_a_map_clause(
        &mut self,
        region: &mut Region,
        name: &'static str,
        map_type: MapType,
        always: bool,
    ) {
        let Some(elements) = self.as_slice_memory_order_mut() else {
            omp_front::strided::not_contiguous()
        };
        elements.mutable_array_in_a_map_clause(region, name, map_type, always);
    }
}

impl Region {
    /// Enters each array that `value` holds.
    #[track_caller]
    pub fn enter_all(
        &mut self,
        name: &'static str,
        map_type: MapType,
        always: bool,
        value: &impl Capture,
    ) {
        for slice in arrays_of(value) {
            self.enter(name, map_type, always, slice);
        }
    }

    /// Exits each array that `value` holds, under a map type that copies nothing back.
    #[track_caller]
    pub fn exit_all(
        &mut self,
        name: &'static str,
        map_type: MapType,
        always: bool,
        value: &impl Capture,
    ) {
        for slice in arrays_of(value) {
            self.exit(name, map_type, always, slice);
        }
    }
}

pub(super) fn arrays_of(value: &impl Capture) -> Vec<HostSlice<'_>> {
    #[derive(Default)]
    struct Arrays<'a>(Vec<HostSlice<'a>>, Vec<u64>);

    impl<'a> Visitor<'a> for Arrays<'a> {
        fn words(&mut self) -> &mut Vec<u64> {
            &mut self.1
        }

        fn array<T: DeviceCopy>(&mut self, array: &'a [T]) {
            self.0.push(array.into());
        }
    }

    let mut arrays = Arrays::default();
    value.visit(&mut arrays);
    arrays.0
}
