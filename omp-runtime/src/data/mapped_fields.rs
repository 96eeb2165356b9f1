//! Remembers where the fields that regions map lie, so that a struct of any type can be asked
//! whether it owns a stale array.

use super::mappable::ValueContents;
use super::{HostExtent, Region, activity, coherence};
use omp_backend::Mutex;
use omp_front::Capture;
use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// Each field with the arrays that it leads to, by its address and a unique number.
static FIELDS: Mutex<BTreeMap<(usize, u64), Field>> = Mutex::new(BTreeMap::new());
static COUNT: AtomicUsize = AtomicUsize::new(0);
static NEXT_NUMBER: AtomicU64 = AtomicU64::new(0);

struct Field {
    end: usize,
    arrays: Vec<HostExtent>,
}

/// Lists a field until it is dropped.
pub(super) struct MappedField((usize, u64));

impl Drop for MappedField {
    fn drop(&mut self) {
        FIELDS.lock().remove(&self.0);
        COUNT.fetch_sub(1, Relaxed);
    }
}

impl Region {
    /// Notes that `field` leads to the arrays of `mapped`, which the region has entered.
    pub fn note_field<T: ?Sized>(&mut self, field: &T, mapped: &impl Capture) {
        if !activity::is_idle() {
            let key = (ptr::from_ref(field).addr(), NEXT_NUMBER.fetch_add(1, Relaxed));
            let arrays = ValueContents::of(mapped).arrays.iter().map(|it| it.extent()).collect();
            FIELDS.lock().insert(key, Field { end: key.0 + size_of_val(field), arrays });
            COUNT.fetch_add(1, Relaxed);
            self.fields.push(MappedField(key));
        }
    }
}

/// Whether a mapped field within these addresses leads to a stale array.
pub(super) fn has_stale(addresses: &Range<usize>) -> bool {
    if COUNT.load(Relaxed) == 0 {
        return false;
    }
    let range = (addresses.start, 0)..(addresses.end, 0);
    let fields = FIELDS.lock();
    let inside = fields.range(range).map(|(_, field)| field).filter(|it| it.end <= addresses.end);
    let arrays: Vec<_> = inside.flat_map(|it| &it.arrays).copied().collect();
    drop(fields);
    arrays.iter().any(|array| coherence::has_results_in(&array.addresses()))
}
