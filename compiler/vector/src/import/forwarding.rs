//! Remembers what an iteration has loaded and stored, so that it needn't load that again. A vector
//! load of what single lanes have just stored would wait for them to reach the cache.

use crate::build::Sum;
use crate::ir::{Function, Location, Memory, Value};

/// The most places that are remembered, which keeps the import linear.
const MOST_KNOWN: usize = 64;

#[derive(Default)]
pub struct KnownMemory {
    known: Vec<Known>,
    /// How many places have been remembered so far.
    clock: usize,
}

struct Known {
    location: Location,
    value: Value,
    since: usize,
}

impl KnownMemory {
    pub fn recall(&self, location: Location) -> Option<Value> {
        self.known.iter().find(|known| known.location == location).map(|known| known.value)
    }

    pub fn remember(&mut self, location: Location, value: Value) {
        if self.known.len() == MOST_KNOWN {
            self.known.remove(0);
        }
        self.known.push(Known { location, value, since: self.clock });
        self.clock += 1;
    }

    /// Forgets what a store to `location` may change.
    pub fn overwrite(&mut self, function: &Function, location: Location) {
        self.known.retain(|known| !may_overlap(function, known.location, location));
    }

    /// Forgets all of one memory, or with `None` everything.
    pub fn forget(&mut self, memory: Option<Memory>) {
        self.known.retain(|known| memory.is_some_and(|it| it != known.location.memory));
    }

    pub fn now(&self) -> usize {
        self.clock
    }

    /// Forgets what was learned after `time`, for the end of code that may be skipped.
    pub fn rewind(&mut self, time: usize) {
        self.known.retain(|known| known.since < time);
    }
}

/// Whether one iteration's accesses to two places may touch the same byte.
pub fn may_overlap(function: &Function, a: Location, b: Location) -> bool {
    let [(a_rest, a_start), (b_rest, b_start)] = [a, b].map(|it| Sum::split(function, it.offset));
    let [a_size, b_size] = [a, b].map(|it| match it.memory {
        Memory::Buffer(_) => it.cell.bytes() as i64,
        Memory::Array(_) => 1,
    });
    let distance = b_start.wrapping_sub(a_start);
    a.memory == b.memory && (a_rest != b_rest || (-b_size < distance && distance < a_size))
}
