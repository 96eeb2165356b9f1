//! Decides when an unmarked loop may switch from its checked version, which calls the runtime for
//! each element, to its direct version, which doesn't.

use super::elements::SliceLike;
use super::{Lender, changed};
use crate::Mapped;
use crate::data::part::HostPart;
use crate::data::shortcut::{self, Permission};
use crate::data::{activity, coherence, region, type_names};
use omp_backend::thresholds::Threshold;
use omp_front::DeviceCopy;

/// A loop's first accesses transfer only their own elements. After this many, their rate predicts
/// how many more will follow.
const SAMPLE: Threshold = Threshold { real: 16, lowered: 2 };
/// An array is transferred whole if the loop is expected to use one in this many of its elements.
const SHARE: usize = 4;

/// How a loop's direct version uses an array, which decides the state that the array must be in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// It reads the array through [`Indexed::view`].
    View,
    /// It reads the array in place.
    Current,
    /// It writes the array after [`Claimed::changed`].
    Change,
    /// It borrows parts of the array mutably, after [`Claimed::lent`].
    Loan,
    /// It may pass parts of the array to a marked loop, so the array must not be present.
    Absent,
    /// It may resize the array, so no region of this thread may map it.
    Unmapped,
    /// It passes the array to a callee, which may give a vector other storage.
    Kept,
    /// The variable may come to refer to any other array, so nothing at all may be present.
    Idle,
}

/// The progress of a loop's checked version, from which its remaining accesses are estimated.
#[derive(Clone, Copy)]
pub struct Pace {
    iterations: usize,
    detours_before: u64,
    /// How often the enclosing loops will run this loop.
    runs: usize,
    /// How often this loop's body is expected to run, over all those runs.
    repeats: usize,
    /// How many more accesses to present elements the loop is expected to make.
    expected: usize,
}

impl Pace {
    /// The pace of the code around an outermost loop.
    pub const ONCE: Self =
        Self { iterations: 0, detours_before: 0, runs: 1, repeats: 1, expected: 0 };

    /// The initial pace of a loop nested in this one.
    #[inline(always)]
    pub fn inner(self) -> Self {
        Self { runs: self.repeats, repeats: self.repeats, ..Self::ONCE }
    }

    /// The pace of nested code that makes `elements` accesses, and that can't switch versions once
    /// it has begun.
    #[inline(always)]
    pub fn expecting(self, elements: usize) -> Self {
        let repeats = self.repeats.saturating_mul(elements.max(1));
        let is_many = elements > 0 && repeats as u64 >= 2 * SAMPLE.get();
        Self { repeats, expected: if is_many { repeats } else { 0 }, ..self.inner() }
    }

    /// Whether to test the guard before this iteration, which is so for iterations 0, 1, 2, 4 and
    /// so on. `remaining` gives a lower bound on the iterations that are left.
    #[inline(always)]
    pub fn is_due(&mut self, remaining: impl FnOnce() -> usize) -> bool {
        let done = self.iterations;
        self.iterations = done.wrapping_add(1);
        let is_due = done & done.wrapping_sub(1) == 0;
        if is_due && !activity::is_idle() {
            let detours = shortcut::detours();
            if done == 0 {
                self.detours_before = detours;
            }
            self.repeats = remaining().max(1).saturating_mul(self.runs);
            let uses = detours.wrapping_sub(self.detours_before);
            if uses >= SAMPLE.get() {
                self.expected = (uses as usize).saturating_mul(self.repeats) / done;
            }
        }
        is_due
    }
}

/// Probes the receiver of a method that takes a closure, for how often the closure may be called.
pub struct Calls<'a, T: ?Sized>(pub &'a T);

impl<T: Iterator + ?Sized> Calls<'_, T> {
    #[inline(always)]
    pub fn most_calls(self) -> usize {
        if activity::is_idle() { 0 } else { self.0.size_hint().1.unwrap_or(0) }
    }
}

pub trait ArrayCalls {
    fn most_calls(self) -> usize;
}

impl<P: SliceLike + ?Sized> ArrayCalls for Calls<'_, P> {
    #[inline(always)]
    fn most_calls(self) -> usize {
        self.0.elements().len()
    }
}

/// The fallback of [`Calls`]. It takes `&self`, so method lookup tries it last.
pub trait AnyCalls {
    #[inline(always)]
    fn most_calls(&self) -> usize {
        0
    }
}

impl<T: ?Sized> AnyCalls for Calls<'_, T> {}

/// Probes a place whose elements the loop uses.
pub struct Indexed<'a, T: ?Sized>(pub &'a T);

impl<P: SliceLike + ?Sized> Indexed<'_, P> {
    #[inline(always)]
    pub fn allows(self, need: Need, pace: &Pace) -> bool {
        match type_names::is_flat::<P::Element>() {
            true => Flat(self.0).allows(need, pace),
            false => AnyDirect::allows(self, need, pace),
        }
    }
}

/// Like [`Indexed`], for a loop that doesn't look inside the elements, so they may own arrays.
pub struct Flat<'a, T: ?Sized>(pub &'a T);

impl<P: SliceLike + ?Sized> Flat<'_, P> {
    #[inline(always)]
    pub fn allows(self, need: Need, pace: &Pace) -> bool {
        let elements = self.0.elements();
        match need {
            Need::Idle => is_all_idle(),
            Need::Kept if !P::IS_FIXED => is_all_idle(),
            Need::Unmapped if region::is_on(&HostPart::of(elements).addresses) => false,
            _ if activity::is_idle() => true,
            // The direct version would copy a borrow out of an element without following it.
            _ if type_names::may_borrow::<P::Element>() => false,
            _ => allows(
                &HostPart::of(elements),
                need,
                pace.expected >= (elements.len() / SHARE).max(1),
            ),
        }
    }
}

impl<'a, P: SliceLike + ?Sized> Indexed<'a, P> {
    #[inline(always)]
    pub fn length(self) -> usize {
        self.0.elements().len()
    }

    #[inline(always)]
    #[track_caller]
    pub fn view(self) -> &'a P::Array {
        self.0.current()
    }
}

#[inline(never)]
fn allows(elements: &HostPart<'_>, need: Need, is_long: bool) -> bool {
    let permission = match need {
        Need::View | Need::Current => Permission::Current,
        Need::Change => Permission::Newer,
        _ => Permission::Absent,
    };
    if shortcut::is_known(&elements.addresses, permission) {
        return true;
    }
    let holders = coherence::holders(elements);
    // `OMP_CHECK` must see each access, so it keeps a present array in the checked version.
    if holders.is_empty() || crate::observe::checks() {
        return holders.is_empty();
    }
    coherence::learn(elements, |entry| entry.shortcut(elements, need == Need::Change));
    let only = holders.first().filter(|it| holders.len() == 1 && elements.lies_in(it));
    let is_worth_moving = is_long || only.is_some_and(|entry| entry.is_walked());
    match need {
        Need::View if is_worth_moving => true,
        Need::View if only.is_some_and(|entry| entry.is_cached(&elements.addresses)) => true,
        Need::View | Need::Current => !coherence::is_stale(elements),
        Need::Change => is_worth_moving || shortcut::is_known(&elements.addresses, permission),
        Need::Loan => is_worth_moving,
        _ => false,
    }
}

/// A `Mapped` keeps itself coherent through `Deref` and `DerefMut`.
impl<T: DeviceCopy> Indexed<'_, Mapped<T>> {
    #[inline(always)]
    pub fn allows(self, _: Need, _: &Pace) -> bool {
        true
    }
}

impl<T: DeviceCopy> Flat<'_, Mapped<T>> {
    #[inline(always)]
    pub fn allows(self, _: Need, _: &Pace) -> bool {
        true
    }
}

/// Probes a place whose elements the direct version writes, once `allows` has agreed.
pub struct Claimed<'a, T: ?Sized>(pub &'a mut T);

impl<P: SliceLike + ?Sized> Claimed<'_, P> {
    #[inline(always)]
    #[track_caller]
    pub fn changed(self) {
        self.0.elements_mut().map(changed);
    }

    #[inline(always)]
    #[track_caller]
    pub fn lent(self, lender: &Lender) {
        self.0.elements_mut().map(|elements| lender.lent(elements));
    }
}

/// Probes a place that the loop reads or assigns whole. It holds a raw pointer, since the place may
/// be a field of a packed struct.
pub struct Value<T: ?Sized>(pub *const T);

impl<T: DeviceCopy> Value<T> {
    #[inline(always)]
    pub fn allows(self, need: Need, _: &Pace) -> bool {
        let addresses = self.0.addr()..self.0.addr() + size_of::<T>();
        activity::is_idle() || (need != Need::Idle && coherence::is_absent(&addresses))
    }
}

#[inline(always)]
fn is_all_idle() -> bool {
    activity::is_idle() && region::holds_nothing()
}

/// The fallback for unknown types. They may own arrays anywhere, so nothing may be present.
pub trait AnyDirect: Sized {
    #[inline(always)]
    fn allows(self, need: Need, _: &Pace) -> bool {
        if matches!(need, Need::View | Need::Current) { activity::is_idle() } else { is_all_idle() }
    }
    #[inline(always)]
    fn length(self) -> usize {
        0
    }
    #[inline(always)]
    fn changed(self) {}
    #[inline(always)]
    fn lent(self, _: &Lender) {}
}

impl<T: ?Sized> AnyDirect for Indexed<'_, T> {}
impl<T: ?Sized> AnyDirect for Flat<'_, T> {}
impl<T: ?Sized> AnyDirect for Claimed<'_, T> {}

impl<T: ?Sized> AnyDirect for Value<T> {
    /// A copy takes only the value's own bytes, which lie in a present array if the first does.
    #[inline(always)]
    fn allows(self, need: Need, _: &Pace) -> bool {
        let first = self.0.addr()..self.0.addr() + 1;
        match need {
            Need::Current if activity::is_idle() => true,
            Need::Current => !type_names::may_borrow::<T>() && coherence::is_absent(&first),
            _ => is_all_idle(),
        }
    }
}

pub trait AnyView<'a, T: ?Sized> {
    fn view(self) -> &'a T;
}

impl<'a, T: ?Sized> AnyView<'a, T> for Indexed<'a, T> {
    #[inline(always)]
    fn view(self) -> &'a T {
        self.0
    }
}
