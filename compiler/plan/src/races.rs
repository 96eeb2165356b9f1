//! The race check at launch, which shows that a loop's iterations are independent.

use crate::dependence::DependenceTest;
use crate::envelope::EnvelopeSearch;
use crate::form::Side;
use crate::space::IterationSpace;
use crate::{Access, AccessKind, Axis, Node, Numbers, Operator, Step, Table};

/// The most axes that are split into their even and odd trips.
const PARITY_AXES: usize = 3;

/// Up to this many accesses are compared pair by pair, which needs no allocation.
const MOST_PAIRED: usize = 16;

/// Two accesses that may touch the same place from different iterations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The index in [`Table::accesses`] of an access that writes.
    pub write: usize,
    /// The index of the other access. It equals `write` when a write conflicts with itself.
    pub other: usize,
}

/// Finds a possible conflict. Returns `None` only if no iteration touches what another one writes.
///
/// The cost does not depend on the trip count.
pub fn races(table: &Table<'_>, numbers: &Numbers<'_>) -> Option<Conflict> {
    if numbers.is_empty() || numbers.axes.iter().all(|axis| axis.count == 1) {
        return None;
    }
    let conflicts = |write: &Access<'_>, other: &Access<'_>| {
        (!write.is_atomic_with(other) || numbers.is_opaque(write.array))
            && !are_indexed_by_axes(table, numbers, write, other)
            && may_meet(table, numbers, write, other)
    };
    if table.accesses.len() <= MOST_PAIRED {
        table.find_conflict(conflicts)
    } else {
        EnvelopeSearch { table, numbers, conflicts }.run()
    }
}

impl Access<'_> {
    pub(crate) fn is_atomic_with(&self, other: &Access<'_>) -> bool {
        [self.kind, other.kind] == [AccessKind::Atomic; 2]
    }
}

impl Table<'_> {
    /// The first write and access to the same array for which `conflicts` holds.
    #[inline]
    pub(crate) fn find_conflict(
        &self,
        conflicts: impl Fn(&Access<'_>, &Access<'_>) -> bool,
    ) -> Option<Conflict> {
        let writes = |access: &Access<'_>| access.kind != AccessKind::Read;
        for (write, first) in self.accesses.iter().enumerate().filter(|(_, first)| writes(first)) {
            for (other, second) in self.accesses.iter().enumerate() {
                let seen = other < write && writes(second);
                if first.array == second.array && !seen && conflicts(first, second) {
                    return Some(Conflict { write, other });
                }
            }
        }
        None
    }
}

/// Fast path: whether both paths start with the same subscripts, which are exactly the axes, as in
/// `a[i]` or `t[i][j]`. Different iterations then touch different elements.
#[inline]
fn are_indexed_by_axes(
    table: &Table<'_>,
    numbers: &Numbers<'_>,
    write: &Access<'_>,
    other: &Access<'_>,
) -> bool {
    let mut pinned = 0u32;
    for steps in write.path.iter().zip(other.path).take(numbers.shape(write.array).len()) {
        let (&Step::Index(left), &Step::Index(right)) = steps else { break };
        match table.nodes[usize::from(left)] {
            Node::Axis(axis) if left == right => pinned |= 1 << axis,
            _ => break,
        }
    }
    pinned + 1 == 1 << numbers.axes.len()
}

#[inline(never)]
fn may_meet(
    table: &Table<'_>,
    numbers: &Numbers<'_>,
    write: &Access<'_>,
    other: &Access<'_>,
) -> bool {
    let between = |left: &[Axis], right: &[Axis], same_iterations| {
        let left = IterationSpace::over(table, numbers, left, Side::Writer);
        let right = IterationSpace::over(table, numbers, right, Side::Other);
        DependenceTest::new(left, right, same_iterations).is_possible(write, other)
    };
    if !between(numbers.axes, numbers.axes, true) {
        return false;
    }
    // Retries with even and odd trips apart. A red-black sweep starts each row at
    // `(i + colour) % 2`, which is constant among the even rows and among the odd ones.
    let rank = numbers.axes.len();
    let is_remainder = |node: &Node| matches!(node, Node::Binary(Operator::Rem, ..));
    if rank > PARITY_AXES || !table.nodes.iter().any(is_remainder) {
        return true;
    }
    let classes = || (0..1 << rank).filter_map(|odd| Some((odd, parity_class(numbers.axes, odd)?)));
    classes().any(|(left_odd, left)| {
        classes().any(|(odd, right)| between(&left[..rank], &right[..rank], odd == left_odd))
    })
}

/// The iterations whose trip numbers are odd along the axes in the mask `odd`, and even along the
/// others, if there are any.
fn parity_class(axes: &[Axis], odd: u32) -> Option<[Axis; PARITY_AXES]> {
    let mut class = [axes[0]; PARITY_AXES];
    for (position, (half, axis)) in class.iter_mut().zip(axes).enumerate() {
        let skip = odd >> position & 1;
        *half = Axis {
            start: axis.start.saturating_add(axis.step * i128::from(skip)),
            step: axis.step.saturating_mul(2),
            count: (axis.count - u64::from(skip)).div_ceil(2),
        };
    }
    class.iter().all(|half| half.count > 0).then_some(class)
}
