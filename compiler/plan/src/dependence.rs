//! The dependence test: whether two accesses can touch one element from different iterations.
//!
//! Equating their subscripts gives a linear equation. It is decomposed like a mixed-radix number,
//! one digit at a time, until a digit has no solution or every axis must be equal in both
//! iterations.

use crate::form::{FormVariable, LinearForm, LinearTerm, Side};
use crate::interval::Interval;
use crate::space::{Evaluated, IterationSpace, NoValue};
use crate::subscript::PositionSet;
use crate::{Access, Step};

/// The most equations that the test may solve for one pair of accesses.
const EQUATIONS: u32 = 256;

/// A search for two iterations that touch one element. [`NoValue::Never`] means that there are
/// none.
pub(crate) struct DependenceTest<'a> {
    writer: IterationSpace<'a>,
    other: IterationSpace<'a>,
    /// Whether the two spaces cover the same iterations. If not, they are disjoint.
    same_iterations: bool,
    /// One bit for each axis that has been shown to be equal in both iterations.
    pinned: u32,
    equations: u32,
    /// The last digit that equated an inner loop's variable with an axis.
    crossing: Option<LinearForm>,
    /// Whether two such digits have been compared, which gives more of them.
    is_mirrored: bool,
}

impl<'a> DependenceTest<'a> {
    pub fn new(
        writer: IterationSpace<'a>,
        other: IterationSpace<'a>,
        same_iterations: bool,
    ) -> Self {
        let mut search = Self {
            writer,
            other,
            same_iterations,
            pinned: 0,
            equations: EQUATIONS,
            crossing: None,
            is_mirrored: false,
        };
        for (axis, values) in search.writer.axes.iter().enumerate() {
            search.pinned |= u32::from(same_iterations && values.count == 1) << axis;
        }
        search
    }

    pub fn is_possible(&mut self, write: &Access<'_>, other: &Access<'_>) -> bool {
        self.survives(|this| this.compare_paths(write, other))
    }

    /// Like `is_possible`, for two sets of positions instead of two accesses.
    pub fn can_overlap(&mut self, left: &PositionSet, right: &PositionSet) -> bool {
        self.survives(|this| this.compare_positions(left, right))
    }

    /// Whether a dependence remains possible, after repeating `compare` while it pins more axes.
    fn survives(&mut self, compare: impl Fn(&mut Self) -> Evaluated<()>) -> bool {
        while !self.is_one_iteration() {
            let pinned = self.pinned;
            (self.crossing, self.is_mirrored) = (None, false);
            if compare(self) == Err(NoValue::Never) {
                return false;
            }
            if self.pinned == pinned {
                return true;
            }
        }
        false
    }

    fn is_one_iteration(&self) -> bool {
        self.same_iterations && self.pinned.count_ones() as usize == self.writer.axes.len()
    }

    fn compare_paths(&mut self, write: &Access<'_>, other: &Access<'_>) -> Evaluated<()> {
        let mut lengths = self.writer.numbers.shape(write.array);
        // An unknown subscript may be a range, after which the dimensions no longer line up.
        let mut aligned = true;
        for depth in 0..write.path.len().max(other.path.len()) {
            let steps = [write, other].map(|access| access.path.get(depth).copied());
            if let [Some(Step::Field(left)), Some(Step::Field(right))] = steps {
                if left != right && !self.writer.numbers.is_opaque(write.array) {
                    return Err(NoValue::Never);
                }
                lengths = &[];
                continue;
            }
            // Past the known dimensions, a subscript may run a user's `Index`, which proves
            // nothing.
            let Some((&length, rest)) = lengths.split_first() else { break };
            lengths = rest;
            if aligned {
                let steps = steps.map(|step| step.unwrap_or(Step::Unknown));
                match self.compare_steps(steps, length) {
                    Err(NoValue::Unknown) => aligned = false,
                    result => result?,
                }
            }
        }
        Ok(())
    }

    fn compare_steps(&mut self, [write, other]: [Step<'_>; 2], length: usize) -> Evaluated<()> {
        let left = self.writer.subscript(write, length);
        let right = if self.same_iterations && write == other {
            None
        } else {
            Some(self.other.subscript(other, length))
        };
        match (&left, right.as_ref().unwrap_or(&left)) {
            (Ok(left), Ok(right)) => self.compare_positions(left, right),
            (Err(NoValue::Never), _) | (_, Err(NoValue::Never)) => Err(NoValue::Never),
            _ => Err(NoValue::Unknown),
        }
    }

    fn compare_positions(&mut self, left: &PositionSet, right: &PositionSet) -> Evaluated<()> {
        left.hull.intersect(right.hull).ok_or(NoValue::Never)?;
        let mut equation = left.form.clone();
        equation.add_constant(right.form.constant(), -1)?;
        for &term in right.form.terms() {
            equation.add_term(LinearTerm { side: Side::Other, ..term }, -1)?;
        }
        self.try_solve(&equation)
    }

    /// Like `solve`, but an equation that is too hard counts as solvable and doesn't end the test.
    fn try_solve(&mut self, equation: &LinearForm) -> Evaluated<()> {
        if self.solve(equation) == Err(NoValue::Never) { Err(NoValue::Never) } else { Ok(()) }
    }

    /// Pins the axes that `equation == 0` forces to be equal, or finds that it has no solution.
    fn solve(&mut self, equation: &LinearForm) -> Evaluated<()> {
        self.equations = self.equations.checked_sub(1).ok_or(NoValue::Unknown)?;
        let mut equation = equation.map(equation.constant(), |term| match term.variable {
            FormVariable::Axis(axis) if self.pinned >> axis & 1 == 1 => {
                LinearTerm { side: Side::Writer, ..term }
            }
            _ => term,
        })?;
        equation.range().intersect(Interval::point(0)).ok_or(NoValue::Never)?;
        if let Some(axis) = equated_axis(&equation).filter(|_| self.same_iterations) {
            self.pinned |= 1 << axis;
            return if self.is_one_iteration() { Err(NoValue::Never) } else { Ok(()) };
        }
        if let Some([high, low]) = split(&equation)? {
            self.try_solve(&high)?;
            return self.solve(&low);
        }
        self.compare_mirrored(&equation)?;
        let expanded = self.writer.expand_innermost(&mut equation)?
            | self.other.expand_innermost(&mut equation)?;
        if expanded { self.solve(&equation) } else { Ok(()) }
    }

    /// Tells `m[i][j]` from `m[j][i]` in a triangular nest. Their two digits say `i = j'` and
    /// `j = i'`, so `j - i` would have opposite signs in the two iterations.
    fn compare_mirrored(&mut self, digit: &LinearForm) -> Evaluated<()> {
        let is_inner = |term: &LinearTerm| matches!(term.variable, FormVariable::Inner(..));
        if self.is_mirrored || !matches!(digit.terms(), [a, b] if is_inner(a) != is_inner(b)) {
            return Ok(());
        }
        let Some(first) = self.crossing.take() else {
            self.crossing = Some(digit.clone());
            return Ok(());
        };
        self.is_mirrored = true;
        let mut both = first.clone();
        both.add(digit, -1)?;
        let part = |side| {
            both.map(0, |term| LinearTerm {
                span: if term.side == side { term.span } else { 0 },
                ..term
            })
        };
        let own = part(Side::Writer)?;
        let (mine, theirs) =
            (self.writer.tight_range(&own), self.other.tight_range(&part(Side::Other)?));
        let (low, high) =
            (mine.low + theirs.low + both.constant(), mine.high + theirs.high + both.constant());
        let diagonal = match (low, high) {
            (1.., _) | (_, ..0) => return Err(NoValue::Never),
            (0, _) => mine.low,
            (_, 0) => mine.high,
            _ => return Ok(()),
        };
        // Both lie on the diagonal, where each digit also equates the other pair of variables.
        for (mut equation, sign) in [(first, -1), (digit.clone(), 1)] {
            equation.add(&own, sign)?;
            equation.add_constant(diagonal, -sign)?;
            self.try_solve(&equation)?;
        }
        Ok(())
    }
}

/// The axis, if the equation only says that one axis is equal in both iterations.
fn equated_axis(equation: &LinearForm) -> Option<u8> {
    let [left, right] = equation.terms() else { return None };
    let FormVariable::Axis(axis) = left.variable else { return None };
    let opposite = left.variable == right.variable && left.coefficient == -right.coefficient;
    (opposite && equation.constant() == 0).then_some(axis)
}

/// Finds a radix such that the equation is `radix * high + low` and both parts must be zero.
fn split(equation: &LinearForm) -> Evaluated<Option<[LinearForm; 2]>> {
    let strides = equation.terms().iter().map(|term| term.coefficient.abs());
    for radix in strides.filter(|&stride| stride > 1) {
        let remainder =
            |term: LinearTerm| LinearTerm { coefficient: term.coefficient % radix, ..term };
        let mut low = Interval::point(equation.constant());
        for extent in equation.terms().iter().map(|&term| remainder(term).extent()) {
            low = Interval::new(low.low + extent.min(0), low.high + extent.max(0));
        }
        // The low part must be a multiple of the radix, and `multiple` is the largest in its range.
        let carry = low.high.div_euclid(radix.into());
        let multiple = carry * i128::from(radix);
        if multiple < low.low {
            return Err(NoValue::Never);
        }
        if multiple - i128::from(radix) < low.low {
            let quotient =
                |term: LinearTerm| LinearTerm { coefficient: term.coefficient / radix, ..term };
            let high = equation.map(carry, quotient)?;
            return Ok(Some([high, equation.map(equation.constant() - multiple, remainder)?]));
        }
    }
    let divisor = equation.terms().iter().fold(0, |all, term| gcd(all, term.coefficient.abs()));
    if divisor > 1 && equation.constant() % i128::from(divisor) != 0 {
        return Err(NoValue::Never);
    }
    Ok(None)
}

fn gcd(left: i64, right: i64) -> i64 {
    if right == 0 { left } else { gcd(right, left % right) }
}
