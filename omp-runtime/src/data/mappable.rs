//! Finds the arrays that a variable in a `map` clause holds.

use super::{HostSlice, HostSliceMut, MapType, Mapped, Region, coherence};
use crate::view::atomic::Primitive;
use omp_front::{Capture, DeviceCopy, Placement, Scattered, ViewStruct, Visitor};

/// A variable that can have a map type under which the region's exit may write it.
#[doc(hidden)]
pub trait Mappable {
    /// Exits the variable's mapping. The method's name is chosen for rustc's "method not found"
    /// error, which users see if the variable is not an array.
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

impl<T: DeviceCopy> Mappable for Mapped<T> {
    fn mutable_array_in_a_map_clause(
        &mut self,
        region: &mut Region,
        name: &'static str,
        map_type: MapType,
        always: bool,
    ) {
        self.device_mut().mutable_array_in_a_map_clause(region, name, map_type, always);
    }
}

/// OpenMP programs often map scalars too. Those are passed at each launch, so this does nothing.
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
        // A view with gaps is never present: each launch packs it.
        if let Some(elements) = self.as_slice_memory_order_mut() {
            elements.mutable_array_in_a_map_clause(region, name, map_type, always);
        }
    }
}

/// [`Mappable`] for structs. It is a second trait because numbers have the first one's blanket
/// `impl`.
#[doc(hidden)]
pub trait MappableView: ViewStruct + Sized {
    /// Exits the mappings of all the struct's arrays.
    #[track_caller]
    fn mutable_array_in_a_map_clause(
        &mut self,
        region: &mut Region,
        name: &'static str,
        map_type: MapType,
        always: bool,
    ) {
        let mut shared: Vec<_> =
            ValueContents::of(self).arrays.iter().map(|array| array.extent()).collect();
        for (slice, _) in ValueContents::mutable(self) {
            if let Some(position) = shared.iter().position(|it| it.is_same_storage(slice.extent()))
            {
                shared.remove(position);
            }
            region.exit_mut(name, map_type, always, slice);
        }
        // No loop can have written an array behind a shared pointer.
        shared.into_iter().for_each(|extent| region.exit_unwritten(name, extent));
    }
}

impl<T: ViewStruct> MappableView for T {}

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
        for slice in ValueContents::of(value).arrays {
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
        for slice in ValueContents::of(value).arrays {
            self.exit(name, map_type, always, slice);
        }
    }
}

/// The arrays and plain values that a `Capture` value holds.
#[derive(Default)]
pub(super) struct ValueContents<'a> {
    pub(super) arrays: Vec<HostSlice<'a>>,
    pub(super) values: Vec<HostSlice<'a>>,
    /// The runs of the arrays with gaps, which may lie in present arrays but are never mapped.
    runs: Vec<HostSlice<'a>>,
    /// The mutable arrays, each with whether the value borrows it instead of owning it.
    pub(super) mutable: Vec<(HostSliceMut<'a>, bool)>,
    pub(super) skips_fields: bool,
    pub(super) words: Vec<u64>,
}

impl<'a> ValueContents<'a> {
    pub(super) fn of(value: &'a impl Capture) -> Self {
        let mut contents = Self::default();
        value.visit(&mut contents);
        contents
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = HostSlice<'a>> {
        self.arrays.iter().chain(&self.values).chain(&self.runs).copied()
    }

    pub(super) fn is_stale(&self) -> bool {
        self.parts().any(|slice| coherence::is_stale(&slice.part()))
    }

    pub(super) fn mutable(value: &'a mut impl Capture) -> Vec<(HostSliceMut<'a>, bool)> {
        let mut contents = Self::default();
        value.visit_mut(false, &mut contents);
        contents.mutable
    }
}

impl<'a> Visitor<'a> for ValueContents<'a> {
    fn copied<T: DeviceCopy>(&mut self, value: T) {
        value.to_words(&mut self.words);
    }

    fn array<T: DeviceCopy>(&mut self, array: &'a [T]) {
        self.arrays.push(array.into());
    }

    fn value<T: DeviceCopy>(&mut self, value: &'a T) {
        self.values.push(std::slice::from_ref(value).into());
    }

    fn array_mut<T: DeviceCopy>(&mut self, array: &'a mut [T], is_borrowed: bool) {
        self.mutable.push((array.into(), is_borrowed));
    }

    fn scattered<T: DeviceCopy>(&mut self, array: Scattered<'a, T>) -> Placement {
        array.for_each_run(|run| self.runs.push(run.into()));
        Placement::InPlace
    }

    fn skipped_field(&mut self) {
        self.skips_fields = true;
    }
}
