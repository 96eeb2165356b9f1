//! Converts index expressions to linear forms.
//!
//! Wrapping `+`, `-`, `*`, `<<` and `as` keep a value congruent to its form modulo a power of two.
//! The value equals the form if their ranges are so close that they can't differ by that modulus.

use crate::form::{FormVariable, LinearForm, product};
use crate::interval::Interval;
use crate::space::{Evaluated, IterationSpace, NoValue};
use crate::{IntType, Node, NodeId, Operator};

/// The count of matching low bits that means that a form is exact.
const ALL_BITS: u32 = 64;

impl IterationSpace<'_> {
    /// A form that equals the node's value.
    pub fn form(&self, id: NodeId, ty: IntType) -> Evaluated<LinearForm> {
        self.form_within(id, ty, self.interval(id, ty)?)
    }

    /// A form that equals the node's value whenever that is one of `values`.
    pub fn form_within(&self, id: NodeId, ty: IntType, values: Interval) -> Evaluated<LinearForm> {
        let mut form = LinearForm::zero();
        if !self.accumulate(id, ty, 1, &mut form).is_ok_and(|bits| self.equals(&form, bits, values))
        {
            form = LinearForm::zero();
            form.add_variable((FormVariable::Free, self.side), values, 1)?;
        }
        Ok(form)
    }

    /// Whether a number among `values` that shares its low `bits` with `form` must equal it.
    fn equals(&self, form: &LinearForm, bits: u32, values: Interval) -> bool {
        let period = 1i128 << bits;
        let near = Interval::new(values.high - period + 1, values.low + period - 1);
        near.contains(form.range()) || near.contains(self.tight_range(form))
    }

    /// Adds `scale` times the node to `form`. Returns the number of low bits in which the added
    /// form matches the node's value.
    fn accumulate(
        &self,
        id: NodeId,
        ty: IntType,
        scale: i128,
        form: &mut LinearForm,
    ) -> Evaluated<u32> {
        let bits = self.descend(|| match self.node(id) {
            Node::Axis(position) => {
                let axis = self.axes[usize::from(position)];
                let trips = Interval::new(0, i128::from(axis.count) - 1);
                form.add_constant(axis.start, scale)?;
                let variable = (FormVariable::Axis(position), self.side);
                form.add_variable(variable, trips, product(axis.step, scale)?).map(|()| ALL_BITS)
            }
            Node::Inner(position) => {
                let variable = (FormVariable::Inner(position, ty), self.side);
                form.add_variable(variable, self.interval(id, ty)?, scale).map(|()| ALL_BITS)
            }
            Node::Binary(operator, left, right) => {
                let linear = self.accumulate_binary(operator, [left, right], ty, scale, form)?;
                linear.map_or_else(|| self.accumulate_opaque(id, ty, scale, form), Ok)
            }
            Node::Cast { operand, source } => {
                self.accumulate_cast(operand, self.cast_source(source)?, scale, form)
            }
            Node::Literal(_) | Node::Parameter(_) => {
                form.add_constant(self.leaf(id)?, scale).map(|()| ALL_BITS)
            }
        })?;
        Ok(bits.min(ty.bits))
    }

    /// `accumulate` for a binary operation. Adds nothing and returns `None` if it is not linear.
    fn accumulate_binary(
        &self,
        operator: Operator,
        [left, right]: [NodeId; 2],
        ty: IntType,
        scale: i128,
        form: &mut LinearForm,
    ) -> Evaluated<Option<u32>> {
        let constant = |id| self.interval(id, ty).ok().and_then(Interval::as_point);
        let scaled = match operator {
            Operator::Add | Operator::Sub => {
                let right_scale = product(scale, if operator == Operator::Add { 1 } else { -1 })?;
                let bits = self.accumulate(left, ty, scale, form)?;
                return Ok(Some(bits.min(self.accumulate(right, ty, right_scale, form)?)));
            }
            Operator::Mul => constant(right)
                .map(|factor| (left, factor))
                .or_else(|| constant(left).map(|factor| (right, factor))),
            Operator::Shl => {
                let count = self.leaf(right)?;
                (0..ty.bits.into()).contains(&count).then(|| (left, 1 << count))
            }
            Operator::Rem => {
                let residue = constant(right).and_then(|divisor| self.residue(left, divisor, ty));
                let Some(residue) = residue else { return Ok(None) };
                return form.add_constant(residue, scale).map(|()| Some(ALL_BITS));
            }
            Operator::Div | Operator::Shr | Operator::Min | Operator::Max => None,
        };
        scaled
            .map(|(id, factor)| self.accumulate(id, ty, product(scale, factor)?, form))
            .transpose()
    }

    fn accumulate_cast(
        &self,
        operand: NodeId,
        source: IntType,
        scale: i128,
        form: &mut LinearForm,
    ) -> Evaluated<u32> {
        let mut inner = LinearForm::zero();
        let bits = self.accumulate(operand, source, 1, &mut inner)?;
        form.add(&inner, scale)?;
        let exact = bits == ALL_BITS || self.equals(&inner, bits, self.interval(operand, source)?);
        Ok(if exact { ALL_BITS } else { bits })
    }

    fn accumulate_opaque(
        &self,
        id: NodeId,
        ty: IntType,
        scale: i128,
        form: &mut LinearForm,
    ) -> Evaluated<u32> {
        let values = self.interval(id, ty)?;
        form.add_variable((FormVariable::Free, self.side), values, scale).map(|()| ALL_BITS)
    }

    /// `dividend % divisor`, if it is the same in every iteration.
    fn residue(&self, dividend: NodeId, divisor: i128, ty: IntType) -> Option<i128> {
        let form = self.form(dividend, ty).ok()?;
        let constant = divisor > 0
            && form.range().low >= 0
            && form.terms().iter().all(|term| i128::from(term.coefficient) % divisor == 0);
        constant.then(|| form.constant() % divisor)
    }

    /// `end - start`, if it is the same in every iteration.
    pub fn constant_distance(&self, start: NodeId, end: NodeId, ty: IntType) -> Evaluated<i128> {
        self.difference(end, start, ty)?.range().as_point().ok_or(NoValue::Unknown)
    }

    pub fn difference(&self, left: NodeId, right: NodeId, ty: IntType) -> Evaluated<LinearForm> {
        let mut difference = self.form(left, ty)?;
        difference.add(&self.form(right, ty)?, -1)?;
        Ok(difference)
    }
}
