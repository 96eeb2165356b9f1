//! Compile-time analysis of a table without its numbers, from which the macro reports errors.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use crate::{Conflict, Node, NodeId, Operator, Step, Table};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Degree {
    Invariant,
    Affine,
    Higher,
}

/// For each node, whether it is affine in the axes and inner variables, with loop-invariant
/// coefficients.
pub fn affine_nodes(table: &Table<'_>) -> Vec<bool> {
    let mut degrees: Vec<Degree> = Vec::new();
    for &node in table.nodes {
        let of = |id: NodeId| degrees[usize::from(id)];
        degrees.push(match node {
            Node::Literal(_) | Node::Parameter(_) => Degree::Invariant,
            Node::Axis(_) | Node::Inner(_) => Degree::Affine,
            Node::Cast { operand, .. } => of(operand),
            Node::Binary(operator, left, right) => match (operator, of(left), of(right)) {
                (Operator::Add | Operator::Sub, left, right) => left.max(right),
                (Operator::Mul | Operator::Shl, degree, Degree::Invariant)
                | (Operator::Mul, Degree::Invariant, degree) => degree,
                (_, Degree::Invariant, Degree::Invariant) => Degree::Invariant,
                _ => Degree::Higher,
            },
        });
    }
    degrees.into_iter().map(|degree| degree != Degree::Higher).collect()
}

/// Finds two accesses that meet in neighbouring iterations, whatever the numbers turn out to be.
///
/// `stepped` marks the axes that have a `step_by`, along which `a[i] = a[i - 1]` may be free of
/// races. As in [`races`](crate::races()), an access under a condition counts like any other.
pub fn certain_conflict(table: &Table<'_>, stepped: &[bool]) -> Option<Conflict> {
    let step = |axis: usize| if stepped[axis] { arbitrary(("step", axis)) } else { 1 };
    let here = fingerprints(table, |_| 0);
    let neighbours: Vec<_> = neighbours(table.axes)
        .iter()
        .map(|trips| fingerprints(table, |axis| step(axis).wrapping_mul(trips[axis] as u64)))
        .collect();
    table.find_conflict(|write, other| {
        let meets = |there: &Vec<u64>| {
            let same = |a: NodeId, b: NodeId| here[usize::from(a)] == there[usize::from(b)];
            write.path.iter().zip(other.path).all(|(&left, &right)| same_step(left, right, same))
        };
        !write.is_atomic_with(other)
            && !write.path.is_empty()
            && !other.path.is_empty()
            && neighbours.iter().any(meets)
    })
}

fn same_step(left: Step<'_>, right: Step<'_>, same: impl Fn(NodeId, NodeId) -> bool) -> bool {
    match (left, right) {
        (Step::Index(left), Step::Index(right))
        | (Step::Range { start: left, end: None }, Step::Range { start: right, end: None })
        | (Step::Chunk { start: left, .. }, Step::Chunk { start: right, .. }) => same(left, right),
        (Step::Range { start: a, end: Some(b) }, Step::Range { start: c, end: Some(d) }) => {
            same(a, c) && same(b, d)
        }
        (Step::Field(left), Step::Field(right)) => left == right,
        _ => false,
    }
}

/// The offsets, in trips along each axis, of the nearby iterations that any ordinary loop has.
fn neighbours(axes: usize) -> Vec<Vec<i64>> {
    // Only a single axis is searched two trips away, since a collapsed axis often has just two or
    // three.
    if axes == 1 {
        return [-1, 1, -2, 2].map(|trips| vec![trips]).into();
    }
    let all = (0..3usize.pow(axes as u32)).map(|digits| {
        (0..axes).map(|axis| (digits / 3usize.pow(axis as u32) % 3) as i64 - 1).collect::<Vec<_>>()
    });
    all.filter(|trips| matches!(trips.iter().filter(|&&trips| trips != 0).count(), 1 | 2)).collect()
}

/// Evaluates each node with pseudo-random 64-bit values for the unknowns, and each axis moved by
/// `shift`. Two polynomials that agree at such a point are almost certainly identical.
fn fingerprints(table: &Table<'_>, shift: impl Fn(usize) -> u64) -> Vec<u64> {
    let mut values: Vec<u64> = Vec::with_capacity(table.nodes.len());
    for &node in table.nodes {
        let of = |id: NodeId| values[usize::from(id)];
        values.push(match node {
            Node::Literal(value) => value as u64,
            Node::Parameter(_) => arbitrary(node),
            Node::Axis(axis) => arbitrary(node).wrapping_add(shift(axis.into())),
            Node::Inner(position) => {
                let inner = table.inner_loops[usize::from(position)];
                arbitrary((node, of(inner.start), of(inner.end), inner.step.map(of)))
            }
            Node::Cast { operand, .. } => of(operand),
            Node::Binary(operator, left, right) => match (operator, of(left), of(right)) {
                (Operator::Add, left, right) => left.wrapping_add(right),
                (Operator::Sub, left, right) => left.wrapping_sub(right),
                (Operator::Mul, left, right) => left.wrapping_mul(right),
                (Operator::Shl, left, count @ 0..64) => left << count,
                operation => arbitrary(operation),
            },
        });
    }
    values
}

/// A pseudo-random number that depends only on `name`, so that every build gives the same verdict.
fn arbitrary(name: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(name)
}
