//! What a thread has found out about ranges of addresses, so that host code which walks an array
//! takes no lock for each element.
//!
//! All of it is forgotten when any entry changes in a way that could make it untrue.

use super::activity;
use std::cell::Cell;
use std::ops::Range;
use std::ptr;

/// What host code may do with a range as it stands. Each allows what those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// Nothing, but a mirror has its current values.
    Mirrored,
    /// Read it.
    Current,
    /// Write it too, since the devices count on fetching it.
    Newer,
    /// Anything.
    Absent,
}

/// Where the values of one type can be read in a mirror.
#[derive(Clone, Copy)]
pub(super) struct Reflection {
    pub(super) start: *const u8,
    pub(super) type_name: &'static str,
    pub(super) size: usize,
    /// The address of one such value.
    pub(super) anchor: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Shortcut {
    start: usize,
    end: usize,
    standing: Standing,
    reflection: Reflection,
}

impl Shortcut {
    const NONE: Self = Self::new(0..0, Standing::Absent);

    pub(super) const fn new(Range { start, end }: Range<usize>, standing: Standing) -> Self {
        let reflection = Reflection { start: ptr::null(), type_name: "", size: 0, anchor: 0 };
        Self { start, end, standing, reflection }
    }

    pub(super) fn mirrored(addresses: Range<usize>, reflection: Reflection) -> Self {
        Self { reflection, ..Self::new(addresses, Standing::Mirrored) }
    }

    pub(super) fn addresses(&self) -> Range<usize> {
        self.start..self.end
    }

    #[inline]
    fn covers(&self, addresses: &Range<usize>) -> bool {
        self.start <= addresses.start && addresses.end <= self.end
    }

    /// Keeps it, if it was found out after `activity::changes()` gave `changes`.
    pub(super) fn remember(self, changes: u64) {
        KNOWN.with(|known| {
            if known.changes.replace(changes) != changes {
                known.shortcuts.iter().for_each(|slot| slot.set(Self::NONE));
                known.added.set(0);
            }
            let is_outdone = |slot: &&Cell<Self>| {
                let old = slot.get();
                old.standing == self.standing
                    && old.start < old.end
                    && self.covers(&old.addresses())
            };
            let next = || &known.shortcuts[known.added.replace(known.added.get() + 1) % SLOTS];
            known.shortcuts.iter().find(is_outdone).unwrap_or_else(next).set(self);
        });
    }
}

const SLOTS: usize = 8;

struct Known {
    changes: Cell<u64>,
    added: Cell<usize>,
    shortcuts: [Cell<Shortcut>; SLOTS],
    detours: Cell<u64>,
}

thread_local! {
    static KNOWN: Known = const {
        Known {
            changes: Cell::new(0),
            added: Cell::new(0),
            shortcuts: [const { Cell::new(Shortcut::NONE) }; SLOTS],
            detours: Cell::new(0),
        }
    };
}

#[inline]
fn find<R>(addresses: &Range<usize>, answer: impl Fn(&Shortcut) -> Option<R>) -> Option<R> {
    KNOWN.with(|known| {
        if known.changes.get() != activity::changes() {
            return None;
        }
        let used = known.shortcuts.iter().take(known.added.get());
        used.map(Cell::get).filter(|it| it.covers(addresses)).find_map(|it| answer(&it))
    })
}

/// Whether these addresses are known to have at least this standing.
#[inline]
pub(super) fn is_known(addresses: &Range<usize>, standing: Standing) -> bool {
    find(addresses, |it| (it.standing >= standing).then_some(())).is_some()
}

/// Where a mirror is known to have the value at these addresses.
#[inline]
pub(super) fn reflection_of(
    addresses: &Range<usize>,
    type_name: &'static str,
) -> Option<*const u8> {
    let found = find(addresses, |Shortcut { start, standing, reflection, .. }| {
        let is_value = *standing == Standing::Mirrored
            && ptr::eq(reflection.type_name, type_name)
            && addresses.len() == reflection.size
            && addresses.start.abs_diff(reflection.anchor).is_multiple_of(reflection.size);
        is_value.then(|| reflection.start.wrapping_add(addresses.start - start))
    });
    found.inspect(|_| note_detour())
}

/// Counts a use of present data that could not go straight to the host's memory.
#[inline]
pub(super) fn note_detour() {
    KNOWN.with(|known| known.detours.set(known.detours.get() + 1));
}

pub(super) fn detours() -> u64 {
    KNOWN.with(|known| known.detours.get())
}
