//! A thread-local cache of what host code may do with ranges of addresses, so that walking an array
//! takes no lock for each element.
//!
//! The whole cache is invalidated when any entry changes in a way that could make it wrong.

use super::activity;
use std::cell::Cell;
use std::ops::Range;
use std::ptr;

/// What host code may do with a range without calling the runtime. Each variant allows what the
/// earlier ones do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Permission {
    /// The host's values are stale, but the current ones can be read in a mirror.
    Mirrored,
    /// The host's values are current, and may be read.
    Current,
    /// The devices already count the host's values as newer, so they may be written too.
    Newer,
    /// No device has the range, so anything is allowed.
    Absent,
}

/// Where the values of one type can be read in a mirror.
#[derive(Clone, Copy)]
pub(super) struct MirrorView {
    pub(super) start: *const u8,
    pub(super) type_name: &'static str,
    pub(super) size: usize,
    /// The host address of one such value, which fixes the boundaries between values.
    pub(super) anchor: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Shortcut {
    start: usize,
    end: usize,
    permission: Permission,
    view: MirrorView,
}

impl Shortcut {
    const NONE: Self = Self::new(0..0, Permission::Absent);

    pub(super) const fn new(Range { start, end }: Range<usize>, permission: Permission) -> Self {
        let view = MirrorView { start: ptr::null(), type_name: "", size: 0, anchor: 0 };
        Self { start, end, permission, view }
    }

    pub(super) fn mirrored(addresses: Range<usize>, view: MirrorView) -> Self {
        Self { view, ..Self::new(addresses, Permission::Mirrored) }
    }

    pub(super) fn addresses(&self) -> Range<usize> {
        self.start..self.end
    }

    #[inline]
    fn covers(&self, addresses: &Range<usize>) -> bool {
        self.start <= addresses.start && addresses.end <= self.end
    }

    /// Caches this shortcut. `changes` is the value of `activity::changes()` from before the
    /// shortcut was computed, so a change in between invalidates it.
    pub(super) fn remember(self, changes: u64) {
        CACHE.with(|cache| {
            if cache.changes.replace(changes) != changes {
                cache.shortcuts.iter().for_each(|slot| slot.set(Self::NONE));
                cache.added.set(0);
            }
            let is_outdone = |slot: &&Cell<Self>| {
                let old = slot.get();
                old.permission == self.permission
                    && old.start < old.end
                    && self.covers(&old.addresses())
            };
            let next = || &cache.shortcuts[cache.added.replace(cache.added.get() + 1) % SLOTS];
            cache.shortcuts.iter().find(is_outdone).unwrap_or_else(next).set(self);
        });
    }
}

const SLOTS: usize = 8;

struct ShortcutCache {
    changes: Cell<u64>,
    added: Cell<usize>,
    shortcuts: [Cell<Shortcut>; SLOTS],
    detours: Cell<u64>,
}

thread_local! {
    static CACHE: ShortcutCache = const {
        ShortcutCache {
            changes: Cell::new(0),
            added: Cell::new(0),
            shortcuts: [const { Cell::new(Shortcut::NONE) }; SLOTS],
            detours: Cell::new(0),
        }
    };
}

#[inline]
fn find<R>(addresses: &Range<usize>, answer: impl Fn(&Shortcut) -> Option<R>) -> Option<R> {
    CACHE.with(|cache| {
        if cache.changes.get() != activity::changes() {
            return None;
        }
        let used = cache.shortcuts.iter().take(cache.added.get());
        used.map(Cell::get).filter(|it| it.covers(addresses)).find_map(|it| answer(&it))
    })
}

/// Whether a cached shortcut allows at least `permission` on all of `addresses`.
#[inline]
pub(super) fn is_known(addresses: &Range<usize>, permission: Permission) -> bool {
    find(addresses, |it| (it.permission >= permission).then_some(())).is_some()
}

/// The mirror's copy of the value at `addresses`, if a cached shortcut locates it.
#[inline]
pub(super) fn find_in_mirror(
    addresses: &Range<usize>,
    type_name: &'static str,
) -> Option<*const u8> {
    let found = find(addresses, |Shortcut { start, permission, view, .. }| {
        let is_value = *permission == Permission::Mirrored
            && ptr::eq(view.type_name, type_name)
            && addresses.len() == view.size
            && addresses.start.abs_diff(view.anchor).is_multiple_of(view.size);
        is_value.then(|| view.start.wrapping_add(addresses.start - start))
    });
    found.inspect(|_| note_detour())
}

/// Counts a detour: a host access to present data that could not go straight to the host's memory.
#[inline]
pub(super) fn note_detour() {
    CACHE.with(|cache| cache.detours.set(cache.detours.get() + 1));
}

pub(super) fn detours() -> u64 {
    CACHE.with(|cache| cache.detours.get())
}
