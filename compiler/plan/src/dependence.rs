//! The dependence test: whether two accesses can touch one element from different iterations.
//!
//! Equating their subscripts gives a linear equation. It is decomposed like a mixed-radix number,
//! one digit at a time, until a digit has no solution or every axis must be equal in both
//! iterations.

use crate::form::{Form, Side, Term, Variable};
use crate::interval::Interval;
use crate::scope::{Gap, Known, Scope};
use crate::subscript::Subscript;
use crate::{Access, Step};

/// The most equations that the test may solve for one pair of accesses.
const EQUATIONS: u32 = 256;

/// A search for two iterations that touch one element. [`Gap::Never`] means that there are none.
pub(crate) struct Dependence<'a> {
    writer: Scope<'a>,
    other: Scope<'a>,
    /// Whether the two scopes cover the same iterations. If not, they are disjoint.
    same_iterations: bool,
    /// One bit for each axis that has been shown to be equal in both iterations.
    pinned: u32,
    equations: u32,
}

impl<'a> Dependence<'a> {
    pub fn new(writer: Scope<'a>, other: Scope<'a>, same_iterations: bool) -> Self {
        let mut search = Self { writer, other, same_iterations, pinned: 0, equations: EQUATIONS };
        for (axis, values) in search.writer.axes.iter().enumerate() {
            search.pinned |= u32::from(same_iterations && values.count == 1) << axis;
        }
        search
    }

    pub fn is_possible(&mut self, write: &Access<'_>, other: &Access<'_>) -> bool {
        self.survives(|this| this.compare_paths(write, other))
    }

    /// Like `is_possible`, for two sets of positions instead of two accesses.
    pub fn can_overlap(&mut self, left: &Subscript, right: &Subscript) -> bool {
        self.survives(|this| this.compare_positions(left, right))
    }

    /// Whether a dependence remains possible, after repeating `compare` while it pins more axes.
    fn survives(&mut self, compare: impl Fn(&mut Self) -> Known<()>) -> bool {
        while !self.is_one_iteration() {
            let pinned = self.pinned;
            if compare(self) == Err(Gap::Never) {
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

    fn compare_paths(&mut self, write: &Access<'_>, other: &Access<'_>) -> Known<()> {
        let mut lengths = self.writer.numbers.shape(write.array);
        // An unknown subscript may be a range, after which the dimensions no longer line up.
        let mut aligned = true;
        for depth in 0..write.path.len().max(other.path.len()) {
            let steps = [write, other].map(|access| access.path.get(depth).copied());
            if let [Some(Step::Field(left)), Some(Step::Field(right))] = steps {
                if left != right && !self.writer.numbers.is_opaque(write.array) {
                    return Err(Gap::Never);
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
                    Err(Gap::Unknown) => aligned = false,
                    result => result?,
                }
            }
        }
        Ok(())
    }

    fn compare_steps(&mut self, [write, other]: [Step<'_>; 2], length: usize) -> Known<()> {
        let left = self.writer.subscript(write, length);
        let right = if self.same_iterations && write == other {
            None
        } else {
            Some(self.other.subscript(other, length))
        };
        match (&left, right.as_ref().unwrap_or(&left)) {
            (Ok(left), Ok(right)) => self.compare_positions(left, right),
            (Err(Gap::Never), _) | (_, Err(Gap::Never)) => Err(Gap::Never),
            _ => Err(Gap::Unknown),
        }
    }

    fn compare_positions(&mut self, left: &Subscript, right: &Subscript) -> Known<()> {
        left.hull.intersect(right.hull).ok_or(Gap::Never)?;
        let mut equation = left.form.clone();
        equation.add_constant(right.form.constant(), -1)?;
        for &term in right.form.terms() {
            equation.add_term(Term { side: Side::Other, ..term }, -1)?;
        }
        self.try_solve(&equation)
    }

    /// Like `solve`, but an equation that is too hard counts as solvable and doesn't end the test.
    fn try_solve(&mut self, equation: &Form) -> Known<()> {
        if self.solve(equation) == Err(Gap::Never) { Err(Gap::Never) } else { Ok(()) }
    }

    /// Pins the axes that `equation == 0` forces to be equal, or finds that it has no solution.
    fn solve(&mut self, equation: &Form) -> Known<()> {
        self.equations = self.equations.checked_sub(1).ok_or(Gap::Unknown)?;
        let mut equation = equation.map(equation.constant(), |term| match term.variable {
            Variable::Axis(axis) if self.pinned >> axis & 1 == 1 => {
                Term { side: Side::Writer, ..term }
            }
            _ => term,
        })?;
        equation.range().intersect(Interval::point(0)).ok_or(Gap::Never)?;
        if let Some(axis) = equated_axis(&equation).filter(|_| self.same_iterations) {
            self.pinned |= 1 << axis;
            return if self.is_one_iteration() { Err(Gap::Never) } else { Ok(()) };
        }
        if let Some([high, low]) = split(&equation)? {
            self.try_solve(&high)?;
            return self.solve(&low);
        }
        let expanded = self.writer.expand_innermost(&mut equation)?
            | self.other.expand_innermost(&mut equation)?;
        if expanded { self.solve(&equation) } else { Ok(()) }
    }
}

/// The axis, if the equation only says that one axis is equal in both iterations.
fn equated_axis(equation: &Form) -> Option<u8> {
    let [left, right] = equation.terms() else { return None };
    let Variable::Axis(axis) = left.variable else { return None };
    let opposite = left.variable == right.variable && left.coefficient == -right.coefficient;
    (opposite && equation.constant() == 0).then_some(axis)
}

/// Finds a radix such that the equation is `radix * high + low` and both parts must be zero.
fn split(equation: &Form) -> Known<Option<[Form; 2]>> {
    let strides = equation.terms().iter().map(|term| term.coefficient.abs());
    for radix in strides.filter(|&stride| stride > 1) {
        let remainder = |term: Term| Term { coefficient: term.coefficient % radix, ..term };
        let mut low = Interval::point(equation.constant());
        for extent in equation.terms().iter().map(|&term| remainder(term).extent()) {
            low = Interval::new(low.low + extent.min(0), low.high + extent.max(0));
        }
        // The low part must be a multiple of the radix, and `multiple` is the largest in its range.
        let carry = low.high.div_euclid(radix.into());
        let multiple = carry * i128::from(radix);
        if multiple < low.low {
            return Err(Gap::Never);
        }
        if multiple - i128::from(radix) < low.low {
            let quotient = |term: Term| Term { coefficient: term.coefficient / radix, ..term };
            let high = equation.map(carry, quotient)?;
            return Ok(Some([high, equation.map(equation.constant() - multiple, remainder)?]));
        }
    }
    let divisor = equation.terms().iter().fold(0, |all, term| gcd(all, term.coefficient.abs()));
    if divisor > 1 && equation.constant() % i128::from(divisor) != 0 {
        return Err(Gap::Never);
    }
    Ok(None)
}

fn gcd(left: i64, right: i64) -> i64 {
    if right == 0 { left } else { gcd(right, left % right) }
}
