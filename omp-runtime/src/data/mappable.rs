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

impl<T: Capture> Mappable for [T] {
    fn mutable_array_in_a_map_clause(
        &mut self,
        region: &mut Region,
        name: &'static str,
        map_type: MapType,
        always: bool,
    ) {
        region.exit_all_mut(name, map_type, always, &mut &mut *self);
    }
}

/// Unlike a slice's, the vectors of a short array are mapped.
impl<T: Capture, const N: usize> Mappable for [T; N] {
    fn mutable_array_in_a_map_clause(
        &mut self,
        region: &mut Region,
        name: &'static str,
        map_type: MapType,
        always: bool,
    ) {
        region.exit_all_mut(name, map_type, always, self);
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
        region.exit_all_mut(name, map_type, always, self);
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
        for slice in ValueContents::mapped(value) {
            self.enter(name, map_type, always, slice);
        }
    }

    /// Exits each array that `value` holds, under a map type that may copy back.
    #[track_caller]
    fn exit_all_mut(
        &mut self,
        name: &'static str,
        map_type: MapType,
        always: bool,
        value: &mut impl Capture,
    ) {
        let mut shared: Vec<_> =
            ValueContents::mapped(value).iter().map(|array| array.extent()).collect();
        for (slice, _) in ValueContents::mutable(value) {
            if let Some(position) = shared.iter().position(|it| it.is_same_storage(slice.extent()))
            {
                shared.remove(position);
                self.exit_mut(name, map_type, always, slice);
            }
        }
        // No loop can have written an array behind a shared pointer.
        shared.into_iter().for_each(|extent| self.exit_unwritten(name, extent));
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
        for slice in ValueContents::mapped(value) {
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
    skips_nested: bool,
}

impl<'a> ValueContents<'a> {
    pub(super) fn of(value: &'a impl Capture) -> Self {
        let mut contents = Self::default();
        value.visit_parts(&mut contents);
        contents
    }

    /// The arrays that a `map` clause makes present. Nested data is packed at each launch instead.
    pub(super) fn mapped(value: &'a impl Capture) -> Vec<HostSlice<'a>> {
        let mut contents = Self { skips_nested: true, ..Self::default() };
        value.visit_parts(&mut contents);
        contents.arrays
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = HostSlice<'a>> {
        self.arrays.iter().chain(&self.values).chain(&self.runs).copied()
    }

    pub(super) fn is_stale(&self) -> bool {
        self.parts().any(|slice| coherence::is_stale(&slice.part()))
    }

    pub(super) fn mutable(value: &'a mut impl Capture) -> Vec<(HostSliceMut<'a>, bool)> {
        let mut contents = Self::default();
        value.visit_parts_mut(false, &mut contents);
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

    fn nested<T: Capture>(&mut self, nested: &'a [T]) {
        if !self.skips_nested {
            self.listed(nested);
        }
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
