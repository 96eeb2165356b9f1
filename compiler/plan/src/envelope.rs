//! The race check of a loop with many accesses, which would take too long pair by pair.
//!
//! An envelope is one linear form that covers several accesses. The accesses are sorted by position
//! into a binary tree, and only groups whose envelopes can overlap are compared further.

use crate::dependence::DependenceTest;
use crate::form::{FormVariable, LinearForm, LinearTerm, Side, product};
use crate::interval::Interval;
use crate::space::{Evaluated, IterationSpace, NoValue};
use crate::subscript::PositionSet;
use crate::{Access, AccessKind, Conflict, Numbers, Step, Table};

/// A node of the tree: some accesses to one array, and their envelope.
struct Group {
    /// Covers every member's positions, in innermost elements. `None` if they are unknown.
    envelope: Option<PositionSet>,
    writes: bool,
    members: Members,
}

enum Members {
    /// An index into `Table::accesses`.
    One(usize),
    Halves(Box<[Group; 2]>),
}

/// Searches a launch for a write and another access for which `conflicts` holds.
pub(crate) struct EnvelopeSearch<'a, F> {
    pub table: &'a Table<'a>,
    pub numbers: &'a Numbers<'a>,
    pub conflicts: F,
}

impl<F: Fn(&Access<'_>, &Access<'_>) -> bool> EnvelopeSearch<'_, F> {
    pub fn run(&self) -> Option<Conflict> {
        let mut arrays: Vec<Vec<Group>> = self.numbers.shapes.iter().map(|_| Vec::new()).collect();
        for (position, access) in self.table.accesses.iter().enumerate() {
            let envelope = match IterationSpace::new(self.table, self.numbers).flattened(access) {
                Err(NoValue::Never) => continue,
                known => known.ok(),
            };
            let (writes, members) = (access.kind != AccessKind::Read, Members::One(position));
            arrays[usize::from(access.array)].push(Group { envelope, writes, members });
        }
        arrays.into_iter().find_map(|mut groups| {
            groups.sort_by_key(|group| group.envelope.as_ref().map(|it| it.form.constant()));
            self.within(&Group::tree(&mut groups.into_iter(), usize::MAX)?)
        })
    }

    fn within(&self, group: &Group) -> Option<Conflict> {
        match &group.members {
            _ if !self.may_meet(group, group) => None,
            &Members::One(position) => self.pair(position, position),
            Members::Halves(halves) => (halves.iter().find_map(|half| self.within(half)))
                .or_else(|| self.between(&halves[0], &halves[1])),
        }
    }

    fn between(&self, left: &Group, right: &Group) -> Option<Conflict> {
        match (&left.members, &right.members) {
            _ if !self.may_meet(left, right) => None,
            (&Members::One(left), &Members::One(right)) => self.pair(left, right),
            // Swapping the arguments makes the two sides split alternately.
            (Members::Halves(halves), _) => halves.iter().find_map(|it| self.between(right, it)),
            (Members::One(_), Members::Halves(_)) => self.between(right, left),
        }
    }

    fn pair(&self, left: usize, right: usize) -> Option<Conflict> {
        let accesses = self.table.accesses;
        let reads = accesses[left].kind == AccessKind::Read;
        let (write, other) = if reads { (right, left) } else { (left, right) };
        (self.conflicts)(&accesses[write], &accesses[other]).then_some(Conflict { write, other })
    }

    fn may_meet(&self, left: &Group, right: &Group) -> bool {
        let space = |side| IterationSpace::over(self.table, self.numbers, self.numbers.axes, side);
        let meet = |(left, right)| {
            DependenceTest::new(space(Side::Writer), space(Side::Other), true)
                .can_overlap(left, right)
        };
        (left.writes || right.writes)
            && left.envelope.as_ref().zip(right.envelope.as_ref()).is_none_or(meet)
    }
}

impl Group {
    /// A balanced tree of the next `most` of `leaves`, or of all that are left.
    fn tree(leaves: &mut impl ExactSizeIterator<Item = Self>, most: usize) -> Option<Self> {
        let count = most.min(leaves.len());
        if count <= 1 {
            return leaves.next();
        }
        let halves = [Self::tree(leaves, count / 2)?, Self::tree(leaves, count - count / 2)?];
        let envelopes = halves[0].envelope.as_ref().zip(halves[1].envelope.as_ref());
        Some(Self {
            envelope: envelopes.and_then(|(left, right)| merged(left, right).ok()),
            writes: halves[0].writes || halves[1].writes,
            members: Members::Halves(halves.into()),
        })
    }
}

/// An envelope of both subscripts: the terms that they share, plus a free offset.
fn merged(left: &PositionSet, right: &PositionSet) -> Evaluated<PositionSet> {
    let is_shared = |term: &LinearTerm| {
        let has = |form: &LinearForm| form.terms().contains(term);
        term.variable != FormVariable::Free && has(&left.form) && has(&right.form)
    };
    let only = |form: &LinearForm, constant, shared: bool| {
        form.map(constant, |term| {
            if is_shared(&term) == shared { term } else { LinearTerm { span: 0, ..term } }
        })
    };
    let offsets = |form: &LinearForm| only(form, form.constant(), false).map(|rest| rest.range());
    let mut form = only(&left.form, 0, true)?;
    let offsets = offsets(&left.form)?.hull(offsets(&right.form)?);
    form.add_variable((FormVariable::Free, Side::Writer), offsets, 1)?;
    Ok(PositionSet { hull: left.hull.hull(right.hull), form })
}

impl IterationSpace<'_> {
    /// The innermost elements that an access can touch.
    fn flattened(&self, access: &Access<'_>) -> Evaluated<PositionSet> {
        let mut flat: Option<PositionSet> = None;
        // An unknown subscript may be a range, after which the dimensions no longer line up.
        let mut steps = access.path.iter().copied();
        for &length in self.numbers.shape(access.array) {
            let next = match self.subscript(steps.next().unwrap_or(Step::Unknown), length) {
                Err(NoValue::Unknown) if length > 0 => {
                    steps = [].iter().copied();
                    let (hull, mut form) = (Interval::below(length), LinearForm::zero());
                    form.add_variable((FormVariable::Free, self.side), hull, 1)?;
                    PositionSet { hull, form }
                }
                known => known?,
            };
            flat = Some(match flat {
                None => next,
                Some(outer) => next.inside(&outer, length as i128)?,
            });
        }
        flat.ok_or(NoValue::Unknown)
    }
}

impl PositionSet {
    /// Flattens this subscript into a row of `length` elements with the subscript of the `rows`.
    fn inside(mut self, rows: &Self, length: i128) -> Evaluated<Self> {
        self.form.add(&rows.form, length)?;
        let end = |row, column| product(row, length)?.checked_add(column).ok_or(NoValue::Unknown);
        let hull =
            Interval::new(end(rows.hull.low, self.hull.low)?, end(rows.hull.high, self.hull.high)?);
        Ok(Self { hull, form: self.form })
    }
}
