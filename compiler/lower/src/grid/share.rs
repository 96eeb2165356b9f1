//! Shares: each thread's partial result of a reduction or a scan.

use super::Excursion;
use super::lane::LaneUpdates;
use super::totals::TotalKind;
use crate::code::{Code, Flow, RegisterList, Scalars};
use crate::memory::Place;
use crate::{Cause, Combiner, Request, SerialDependence};
use omp_front::Type;
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

/// What the body assigns to when it updates a share.
pub enum ShareTarget<'a> {
    /// A variable in the marked loop's `reduction` or `scan` clause.
    Accumulator(usize, Place<'a>),
    /// An element of the reduced array with this number among the captures.
    Array(usize),
    /// A team's local in the `reduction` or `scan` clause of an inner loop.
    Local(Place<'a>),
}

/// One thread's partial result for one reduction or scan.
pub struct ThreadShare<'a> {
    pub target: ShareTarget<'a>,
    pub combiner: Combiner,
    pub scanned: bool,
    pub ty: Type,
    /// For a sum of the program's own type, how the body adds to it.
    pub addition: Cell<Option<omp_front::Describe>>,
    pub identity: Scalars<'a>,
    /// In a scan's first pass, what the current iteration has added so far.
    pub contribution: RegisterList<'a>,
    /// Whether the total's overflow must be found from its parts. A scan's needn't, since its
    /// second pass checks the true running total.
    pub is_checked: bool,
    /// How a device finds that overflow.
    pub excursion: Option<Excursion<'a>>,
    /// Used only for the host's vector code.
    pub lane_updates: LaneUpdates<'a>,
}

/// The shares that are in scope, and what lowering has learned about their updates.
#[derive(Default)]
pub struct Shares<'a> {
    pub known: RefCell<Vec<Rc<ThreadShare<'a>>>>,
    /// Present while a scan's first pass is lowered. It holds the loads that check their own
    /// bounds.
    pub first_pass: RefCell<Option<HashSet<omp_ir::Value>>>,
    /// Whether an operand that the serial loop may skip can panic.
    pub skips_panics: Cell<bool>,
    /// How many of the user's `loop`s and `while`s have been lowered. Unlike a `for`, these may
    /// never end.
    pub open_loops: Cell<usize>,
    /// The value of `open_loops` when the first pass began.
    pub loops_before_first_pass: Cell<usize>,
    /// Whether the first pass lowered such a loop before a contribution.
    pub loops_in_first_pass: Cell<bool>,
    /// Whether any update has been tracked for overflow.
    pub watches_overflow: Cell<bool>,
    /// Whether an inner loop tests that zero is the identity of its sum.
    pub checks_identity: Cell<bool>,
    /// For the host's vector code, whether each accumulator has one running total, and no lanes.
    pub runs_in_order: Cell<bool>,
}

impl<'a> ThreadShare<'a> {
    pub fn new(
        code: &'a Code,
        request: &Request<'_>,
        target: ShareTarget<'a>,
        (combiner, scanned): (Combiner, bool),
        (ty, identity): (Type, Scalars<'a>),
    ) -> Flow<Rc<Self>> {
        let is_checked = matches!(combiner, Combiner::Sum | Combiner::Product)
            && !scanned
            && TotalKind::of(&ty) != TotalKind::Own
            && !super::totals::wraps(&ty)
            && identity.iter().all(|leaf| !leaf.is_float())
            && (request.body)().overflow_checks
            && !request.is_in_order();
        if is_checked && identity.len() > 1 {
            return Err(Cause::NeedsOrder(SerialDependence::Operator).into());
        }
        let excursion =
            (is_checked && !request.is_for_lanes()).then(|| Excursion::new(code, combiner));
        let (contribution, lane_updates) = (RegisterList::holding(&identity), Default::default());
        Ok(Rc::new(Self {
            target,
            combiner,
            scanned,
            ty,
            addition: Cell::new(None),
            identity,
            contribution,
            is_checked,
            excursion,
            lane_updates,
        }))
    }

    pub fn is_own_sum(&self) -> bool {
        TotalKind::is_own_sum(self.combiner, &self.ty)
    }

    /// Whether any order of the terms gives the same bits.
    pub fn is_exact(&self) -> bool {
        self.combiner != Combiner::User
            && !self.is_own_sum()
            && !self.identity.iter().any(|leaf| leaf.is_float())
    }
}

impl<'a> Shares<'a> {
    pub fn is_first_pass(&self) -> bool {
        self.first_pass.borrow().is_some()
    }

    /// Runs `fill` with an inner loop's shares in scope too.
    pub fn with<T>(&self, inner: &[Rc<ThreadShare<'a>>], fill: impl FnOnce() -> T) -> T {
        let outer = self.known.borrow().len();
        self.known.borrow_mut().extend_from_slice(inner);
        let result = fill();
        self.known.borrow_mut().truncate(outer);
        result
    }

    /// Emits a load of every share that is not an array.
    pub(super) fn load(&self) -> Flow<()> {
        self.known.borrow().iter().try_for_each(|share| match &share.target {
            ShareTarget::Accumulator(_, place) | ShareTarget::Local(place) => {
                place.load().map(drop)
            }
            ShareTarget::Array(_) => Ok(()),
        })
    }
}
