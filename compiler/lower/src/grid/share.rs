//! A thread's part of a total.

use super::Excursion;
use crate::code::{Code, Flow, Leaves, Registers};
use crate::memory::Place;
use crate::{Cause, Combiner, Dependence, Request};
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

/// How the body names a share.
pub enum Name<'a> {
    Accumulator(usize, Place<'a>),
    /// The elements of this capture.
    Array(usize),
    /// A variable of a team, in one of its inner loops.
    Local(Place<'a>),
}

pub struct Share<'a> {
    pub name: Name<'a>,
    pub combiner: Combiner,
    pub scanned: bool,
    pub identity: Leaves<'a>,
    /// What a scan's first pass has found so far.
    pub contribution: Registers<'a>,
    /// Present if an overflow must be a panic. A scan's second pass has the true total to check.
    pub excursion: Option<Excursion<'a>>,
}

/// The shares that the code which is being written can name.
#[derive(Default)]
pub struct Shares<'a> {
    pub known: RefCell<Vec<Rc<Share<'a>>>>,
    /// While a first pass is being written, its loads that check their own bounds.
    pub first_pass: RefCell<Option<HashSet<omp_ir::Value>>>,
    /// Whether an operand that the serial loop may skip can panic.
    pub skips_panics: Cell<bool>,
    /// How many of the user's `loop`s and `while`s have been met.
    pub open_loops: Cell<usize>,
    /// That number when the first pass began, and whether a contribution has come after more.
    pub loops_before_first_pass: Cell<usize>,
    pub loops_in_first_pass: Cell<bool>,
    /// Whether any share has had an excursion.
    pub watches_overflow: Cell<bool>,
}

impl<'a> Share<'a> {
    pub fn new(
        code: &'a Code,
        request: &Request<'_>,
        name: Name<'a>,
        (combiner, scanned): (Combiner, bool),
        identity: Leaves<'a>,
    ) -> Flow<Rc<Self>> {
        let is_watched = matches!(combiner, Combiner::Sum | Combiner::Product)
            && !scanned
            && identity.iter().all(|leaf| !leaf.is_float())
            && (request.body)().overflow_checks
            && !request.is_in_order();
        if is_watched && identity.len() > 1 {
            return Err(Cause::NeedsOrder(Dependence::Operator).into());
        }
        let excursion = is_watched.then(|| Excursion::new(code, combiner));
        let contribution = Registers::holding(&identity);
        Ok(Rc::new(Self { name, combiner, scanned, identity, contribution, excursion }))
    }
}

impl<'a> Shares<'a> {
    pub fn is_first_pass(&self) -> bool {
        self.first_pass.borrow().is_some()
    }

    /// Has the code that `fill` writes know `inner` too.
    pub fn with<T>(&self, inner: &[Rc<Share<'a>>], fill: impl FnOnce() -> T) -> T {
        let outer = self.known.borrow().len();
        self.known.borrow_mut().extend_from_slice(inner);
        let result = fill();
        self.known.borrow_mut().truncate(outer);
        result
    }

    /// Reads all that are single values.
    pub(super) fn load(&self) -> Flow<()> {
        self.known.borrow().iter().try_for_each(|share| match &share.name {
            Name::Accumulator(_, place) | Name::Local(place) => place.load().map(drop),
            Name::Array(_) => Ok(()),
        })
    }
}
